#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

/** Returns a Gaussian point spread function (PSF), cut off at 4 sigma.
 *
 * Like the other two it is 32FC1 with odd sides, is centred, and sums to 1.
 */
CV_EXPORTS Mat gaussianPsf(double sigma);

/** Returns the PSF of defocus: a disk, each pixel weighted by how much of it is covered. */
CV_EXPORTS Mat diskPsf(double diameter);

/** Returns the PSF of steady motion over `length` pixels, at `angle` degrees from +x towards +y (down). */
CV_EXPORTS Mat motionPsf(double length, double angle);

/** How to recover x from y = h * x + noise. Capitals are Fourier transforms. */
enum class DeconvolveMethod {
    /** Minimises |h * x - y|^2 plus a total variation of x, by ADMM (Almeida and Figueiredo 2013). The variation is
     *  that of the structure tensor, shared by the colours, which keeps edges sharp and flat areas free of ringing.
     *  The strength is the noise to allow for, as a fraction of y's standard deviation: 0.01 is little, 0.2 much. */
    TotalVariation,
    /** X = conj(H) Y / (|H|^2 + strength * L^2), with the Laplacian L = 4 - 2 cos(2 pi fx) - 2 cos(2 pi fy), as in
     *  scikit-image. */
    Wiener,
    /** Richardson-Lucy, for photon noise. Negative samples count as 0, and the result is never negative. It has no
     *  strength: fewer iterations give a smoother result. */
    Lucy,
    /** X = Y / H, and 0 where |H| <= strength: by default 1e-5 with the Wrap border and 0.01 with Unknown. It is
     *  for data with next to no noise. */
    Inverse,
};

enum class DeconvolveBorder {
    Unknown,  //!< The scene goes on outside the frame, and what lies there is estimated with the rest.
    Wrap,     //!< The image is periodic: the circulant model.
};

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
};

/** Thrown when a progress callback returns false. The output is untouched. */
class CV_EXPORTS Cancelled : public Exception {
public:
    Cancelled();
    ~Cancelled() noexcept override;
};

/** Undoes a known blur.
 *
 * @param src 8U, 16U, 16S or 32F, with 1 to 4 channels. The last of 2 or 4 channels is alpha, and is copied. Samples
 *            that are not finite count as missing, and are filled in.
 * @param dst The result, with the same size, type and units, rounded and saturated once. It may be `src`.
 * @param psf One channel, no larger than the image, finite and with a positive sum. It is normalised to sum 1, and
 *            its origin is (cols / 2, rows / 2), rounded down. A PSF on the GPU makes the call wait for the stream.
 */
CV_EXPORTS void deconvolve(InputArray src, OutputArray dst, InputArray psf, const DeconvolveOptions& options = {},
                           const Executor& executor = {});

/** deconvolve(), prepared for frames of one size and type.
 *
 * On device arrays apply() allocates nothing, never waits unless it reports progress, and can be captured in a CUDA
 * graph. Threads may share an object; they take turns.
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

enum class BlurKind { Motion, Defocus };

/** The likeliest blur of an image. Check isReliable() before using it. */
struct CV_EXPORTS BlurEstimate {
    BlurKind kind = BlurKind::Defocus;
    double size = 1;        //!< The motion's length or the disk's diameter, in pixels.
    double angle = 0;       //!< Of the motion, in degrees from 0 up to 180.
    double confidence = 0;  //!< From 0 to 1. It is low for sharp images and for other kinds of blur.

    bool isReliable() const { return confidence >= 0.5; }
    /** Returns motionPsf(size, angle) or diskPsf(size). */
    Mat psf() const;
};

/** Finds linear motion or defocus from the zeros that they leave in an image's spectrum.
 *
 * @param src As for deconvolve(), and at least 64x64. Blurs from 5 pixels to a fifth of the shorter side, and at
 *            most 100, can be found.
 */
CV_EXPORTS BlurEstimate estimateBlur(InputArray src, const Executor& executor = {});

}  // namespace cv::gpuproc
