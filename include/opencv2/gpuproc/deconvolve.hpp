/** @file
 * @brief Undoing a known blur in an image or a volume.
 */
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/gpuproc/psf.hpp>

namespace cv::gpuproc {

/** @defgroup gpuproc_deconvolve Deconvolution
 * @brief Undoing a known blur in an image or a volume.
 *
 * The blur is given by its point spread function (PSF): see @ref gpuproc_psf for how to get one. Call deconvolve() for
 * one image, use a Deconvolver for video, and call deconvolveTiles() for an image that does not fit in memory.
 */

//! @addtogroup gpuproc_deconvolve
//! @{

/** @brief How the sharp image is recovered, and what DeconvolveOptions::strength then means.
 *
 * The blurred image y is taken to be the sharp image x, convolved with the PSF h, plus noise. X, Y and H are their
 * Fourier transforms.
 */
enum class DeconvolveMethod {
    /** @brief For photographs and text: it keeps edges sharp and flat areas free of ringing. It takes no volumes.
     *
     * It minimises `|h * x - y|^2` plus a total variation of x, which is a penalty on its gradients, by ADMM (Almeida
     * and Figueiredo 2013). The variation is that of the structure tensor, shared by the colours. The strength is the
     * noise to allow for, as a fraction of the standard deviation of y: 0.01 is little and 0.2 much.
     */
    TotalVariation,
    /** @brief A linear filter, which is fast but may ring near edges.
     *
     * As in scikit-image, `X = conj(H) Y / (|H|^2 + strength * L^2)`, where L is the Laplacian
     * `4 - 2 cos(2 pi fx) - 2 cos(2 pi fy)`.
     */
    Wiener,
    /** @brief Richardson-Lucy, for counts of photons, as in microscopy and astronomy.
     *
     * Negative samples count as 0, and the result is never negative. Fewer iterations give a smoother result. The
     * strength, 0 by default and under 0.1, is the weight of a total variation (Dey et al. 2006) that keeps noise from
     * breaking up into speckle: try 0.003.
     */
    Lucy,
    /** @brief Plain division, for data with next to no noise.
     *
     * `X = Y / H`, and 0 where `|H| <= strength`. The strength is under 1: by default 1e-5 with the Wrap border and
     * 0.01 with Unknown.
     */
    Inverse,
};

/** What is taken to lie beyond the edges of the image. */
enum class DeconvolveBorder {
    Unknown,  //!< The scene goes on outside the frame, and what lies there is estimated with the rest.
    Wrap,     //!< The image repeats. This is right only if it was blurred that way, as by a plain DFT.
};

/** Give this as DeconvolveOptions::background to have the level measured from the image. */
constexpr double BACKGROUND_AUTO = std::numeric_limits<double>::infinity();

/** Settings of deconvolve(), deconvolveTiles() and Deconvolver. The defaults suit a photograph. */
struct DeconvolveOptions {
    DeconvolveMethod method = DeconvolveMethod::TotalVariation;  //!< The algorithm.
    DeconvolveBorder border = DeconvolveBorder::Unknown;         //!< What lies beyond the edges.
    /** @brief How much to smooth. It is not negative, and does not depend on the image's units.
     *
     * Each #DeconvolveMethod says what it means. If it is not set, TotalVariation and Wiener choose one that suits
     * each image's noise.
     */
    std::optional<double> strength;
    /** @brief How many iterations to run, from 1 to a million.
     *
     * The default is 50 for TotalVariation and 30 for Lucy. Wiener and Inverse iterate only to find what lies outside
     * an Unknown border, by default 12 times.
     */
    std::optional<int> iterations;
    /** For a volume, how many slices the array holds, one below the other. TotalVariation refuses more than 1. */
    int slices = 1;
    /** How many slices the PSF's array holds, one below the other. */
    int psfSlices = 1;
    /** Caps the result, such as at 4095 for a 12-bit sensor. */
    std::optional<double> maximum;

    /** @brief Called after each iteration has finished, with `done` counting up to `total`.
     *
     * Setting it makes the call wait for the GPU. Returning false ends the call by throwing Cancelled.
     */
    std::function<bool(int done, int total)> progress;
    /** @brief How samples encode light: #GAMMA_LINEAR, #GAMMA_SRGB, or an exponent from 0.2 to 5, such as 2.2.
     *
     * Blur happens to light, so samples are decoded before the work and encoded again after it.
     */
    double gamma = GAMMA_LINEAR;
    /** @brief The sample value of full light, at which the sensor clips.
     *
     * TotalVariation and Lucy take a sample from here up to say only that the light was at least as bright. By default
     * it is an integer type's largest value. Floats by default have 1 for white, and never count as clipped.
     */
    std::optional<double> white = {};
    /** @brief Speeds Lucy up by extrapolating from each iteration to the next. Other methods refuse it.
     *
     * n iterations then go about as far as `n * n / 7` plain ones.
     */
    bool accelerate = false;
    /** @brief For Lucy, the sample value that means no light. Other methods refuse it.
     *
     * Give a camera's offset, 0 if the sky was subtracted, or #BACKGROUND_AUTO for the image's darkest level. The
     * level is lowered past the noise around it, so that no sample is cut off. The result keeps the background, and
     * each object all its light, including any that the blur carried out of the frame.
     */
    std::optional<double> background = {};
    /** @brief The bytes to work in, besides `src` and `dst`.
     *
     * By default it is three quarters of the GPU's memory or half of the host's, less the arrays that lie there.
     * An image that needs more is done in overlapping tiles. A limit too small for any tile is refused, with the
     * number of bytes needed.
     */
    std::optional<size_t> memoryLimit = {};
    /** @brief How many images or volumes of equal height the array holds, one below the other.
     *
     * Each is restored as if alone. `progress` counts through all of them, and those that were finished before a
     * cancellation may be in `dst`. To a #TileAccess, each image's slices follow the last one's.
     */
    int batch = 1;
    /** @brief For a PSF that is not exact, the least strength that TotalVariation chooses by itself.
     *
     * Pass PsfEstimate::uncertainty. It is from 0 to 1. A given `strength`, and the other methods, ignore it.
     */
    double psfUncertainty = 0;
};

/** @brief Undoes a known blur.
 *
 * @param src 8U, 16U, 16S or 32F, with 1 to 4 channels. The last of 2 or 4 channels is alpha, and is copied. NaN and
 *     infinite samples count as missing, and are filled in.
 * @param dst The result, with the same size, type and units, rounded and saturated once. It may be `src`.
 * @param psf The blur: one channel of any size, finite and with a positive sum. It is normalised to sum 1, and its
 *     origin is `(cols / 2, rows / 2)`, rounded down. A PSF on the GPU makes the call wait for the stream.
 * @param options The method, the border and the strength.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void deconvolve(InputArray src, OutputArray dst, InputArray psf, const DeconvolveOptions& options = {},
                           const Executor& executor = {});

/** A function of yours through which deconvolveTiles() reads or writes `pixels`: this area of this slice. */
using TileAccess = std::function<void(int slice, Rect area, Mat& pixels)>;

/** @brief Does what deconvolve() does for an image that need not fit in memory, such as one on disk.
 *
 * @param size The size of the whole array, with all images and slices one below the other.
 * @param type The type of its pixels, which deconvolve() must take.
 * @param read Must copy a part of the image into `pixels`, which is allocated already and must not be replaced. A part
 *     may be asked for more than once.
 * @param write Receives a part of the result. Each pixel comes once. It must not overwrite what `read` reads.
 * @param psf As for deconvolve().
 * @param options As for deconvolve(). `memoryLimit` decides the size of the tiles.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void deconvolveTiles(Size size, int type, const TileAccess& read, const TileAccess& write, InputArray psf,
                                const DeconvolveOptions& options = {}, const Executor& executor = {});

/** @brief The prepared form of deconvolve(), for many frames of one size and type with one PSF.
 *
 * On device arrays apply() allocates nothing, never waits unless it reports progress, and can be captured in a CUDA
 * graph. Threads may share an object; they take turns. It makes no tiles, and refuses a `memoryLimit` that would need
 * them.
 *
 * With the Wrap border, two cases are a single filter pass: Inverse, and Wiener with a given strength. On device
 * arrays apply() then does not look for missing samples, so one NaN makes its whole channel NaN.
 */
class CV_EXPORTS Deconvolver {
public:
    /** @brief Transforms the PSF, and makes the plans and work areas.
     *
     * @param size The size of the whole array, with all images and slices one below the other.
     * @param type Its type: 8U, 16U, 16S or 32F, with 1 to 4 channels.
     * @param psf As for deconvolve().
     * @param options As for deconvolve().
     * @param executor The back end to prepare for.
     */
    Deconvolver(Size size, int type, InputArray psf, const DeconvolveOptions& options = {},
                const Executor& executor = {});
    /** Takes over the state of another deconvolver, which must not be used afterwards. */
    Deconvolver(Deconvolver&& other) noexcept;
    /** Frees its own state and takes over that of another deconvolver. */
    Deconvolver& operator=(Deconvolver&& other) noexcept;
    /** Frees what it holds. That is safe while its work is still queued on a stream. */
    ~Deconvolver();

    /** Restores one frame as deconvolve() does. A `src` of another size or type is refused. `dst` may be `src`. */
    void apply(InputArray src, OutputArray dst, const Executor& executor = {});

    /** Returns the size of the arrays that it was prepared for. */
    Size size() const;
    /** Returns the type of the arrays that it was prepared for. */
    int type() const;
    /** Returns the memory that it holds, which is all that apply() needs. */
    size_t bytes() const;

private:
    class Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

//! @}

}  // namespace cv::gpuproc
