#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/gpuproc/psf.hpp>

namespace cv::gpuproc {

/** How to recover x from y = h * x + noise. Capitals are Fourier transforms. */
enum class DeconvolveMethod {
    /** Minimises |h * x - y|^2 plus a total variation of x, by ADMM (Almeida and Figueiredo 2013). The variation is
     *  that of the structure tensor, shared by the colours, which keeps edges sharp and flat areas free of ringing.
     *  The strength is the noise to allow for, as a fraction of y's standard deviation: 0.01 is little, 0.2 much. */
    TotalVariation,
    /** X = conj(H) Y / (|H|^2 + strength * L^2), with the Laplacian L = 4 - 2 cos(2 pi fx) - 2 cos(2 pi fy), as in
     *  scikit-image. */
    Wiener,
    /** Richardson-Lucy, for photon noise. Negative samples count as 0, and the result is never negative. Fewer
     *  iterations give a smoother result. The strength, 0 by default and under 0.1, is the weight of a total variation
     *  (Dey et al. 2006) that keeps noise from breaking up into speckle: try 0.003. */
    Lucy,
    /** X = Y / H, and 0 where |H| <= strength: by default 1e-5 with the Wrap border and 0.01 with Unknown. It is
     *  for data with next to no noise. */
    Inverse,
};

enum class DeconvolveBorder {
    Unknown,  //!< The scene goes on outside the frame, and what lies there is estimated with the rest.
    Wrap,     //!< The image is periodic: the circulant model.
};

/** As DeconvolveOptions::background, it has the level measured. */
constexpr double BACKGROUND_AUTO = std::numeric_limits<double>::infinity();

struct DeconvolveOptions {
    DeconvolveMethod method = DeconvolveMethod::TotalVariation;
    DeconvolveBorder border = DeconvolveBorder::Unknown;
    /** More is smoother; see DeconvolveMethod. It does not depend on the image's units. If none is given, each image
     *  gets one that suits its noise. */
    std::optional<double> strength;
    /** The default is 50 for TotalVariation and 30 for Lucy. Wiener and Inverse iterate only to find what lies outside
     *  an Unknown border. */
    std::optional<int> iterations;
    /** A volume is this many slices, one below the other. TotalVariation takes none. */
    int slices = 1;
    /** The same for the PSF. */
    int psfSlices = 1;
    /** Caps the result, such as at 4095 for a 12-bit sensor. */
    std::optional<double> maximum;
    /** Called after each iteration has finished, which makes the call wait for the GPU. `done` counts up to `total`.
     *  Returning false ends the call with Cancelled. */
    std::function<bool(int done, int total)> progress;
    /** How samples encode light: GAMMA_LINEAR, GAMMA_SRGB or an exponent. They are decoded before and encoded after. */
    double gamma = GAMMA_LINEAR;
    /** The sample of full light. TotalVariation and Lucy take samples from here up as clipped: the light was at least
     *  as bright. By default it is an integer type's largest value; floats have 1 for white, and are never clipped. */
    std::optional<double> white = {};
    /** Lucy extrapolates from each iteration to the next. n iterations then go as far as n * n / 7 plain ones. */
    bool accelerate = false;
    /** For Lucy, the sample that means no light: a camera's offset, 0 after a sky was subtracted, or BACKGROUND_AUTO
     * for the image's darkest level. It is lowered past the noise around it, so that no sample is cut off. The result
     *  keeps the background, and the sum of the light. */
    std::optional<double> background = {};
    /** The bytes to work in, besides `src` and `dst`. An image that needs more is done in overlapping tiles. By default
     *  it is what the GPU or the host has free. */
    std::optional<size_t> memoryLimit = {};
};

/** Undoes a known blur.
 *
 * @param src 8U, 16U, 16S or 32F, with 1 to 4 channels. The last of 2 or 4 channels is alpha, and is copied. Samples
 *            that are not finite count as missing, and are filled in.
 * @param dst The result, with the same size, type and units, rounded and saturated once. It may be `src`.
 * @param psf One channel of any size, finite and with a positive sum. It is normalised to sum 1, and
 *            its origin is (cols / 2, rows / 2), rounded down. A PSF on the GPU makes the call wait for the stream.
 */
CV_EXPORTS void deconvolve(InputArray src, OutputArray dst, InputArray psf, const DeconvolveOptions& options = {},
                           const Executor& executor = {});

/** Fills or takes `pixels`, which are this area of this slice. */
using TileAccess = std::function<void(int slice, Rect area, Mat& pixels)>;

/** deconvolve() for an image that need not fit in memory, such as one on disk.
 *
 * @param size Of the whole array, all slices included.
 * @param type Of its pixels.
 * @param read Copies a part of the image into `pixels`, which has its size already. Parts are asked for more than once.
 * @param write Takes a part of the result. Each pixel comes once, and must not replace what `read` reads.
 */
CV_EXPORTS void deconvolveTiles(Size size, int type, const TileAccess& read, const TileAccess& write, InputArray psf,
                                const DeconvolveOptions& options = {}, const Executor& executor = {});

/** deconvolve(), prepared for frames of one size and type.
 *
 * On device arrays apply() allocates nothing, never waits unless it reports progress, and can be captured in a CUDA
 * graph. Threads may share an object; they take turns. It makes no tiles, and refuses a `memoryLimit` that needs them.
 *
 * With the Wrap border, Inverse, and Wiener with a given strength, are a single filter pass. On device arrays apply()
 * does not look for missing samples then, so one NaN makes its whole channel NaN.
 */
class CV_EXPORTS Deconvolver {
public:
    /** `size` is the whole array's, all slices included. `executor` says which side to get ready for. */
    Deconvolver(Size size, int type, InputArray psf, const DeconvolveOptions& options = {},
                const Executor& executor = {});
    Deconvolver(Deconvolver&& other) noexcept;
    Deconvolver& operator=(Deconvolver&& other) noexcept;
    ~Deconvolver();

    void apply(InputArray src, OutputArray dst, const Executor& executor = {});

    Size size() const;
    int type() const;
    /** Returns the memory that it holds, which is all that apply() needs. */
    size_t bytes() const;

private:
    class Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

}  // namespace cv::gpuproc
