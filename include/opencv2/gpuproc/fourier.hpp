#pragma once

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

enum class DftAxes {
    Both,     //!< A 2-D transform.
    Rows,     //!< Each row on its own, as cv::DFT_ROWS.
    Columns,  //!< Each column on its own.
};

enum class DftSpectrum {
    Full,  //!< Every bin, as cv::DFT_COMPLEX_OUTPUT.
    Half,  //!< The first n / 2 + 1 columns of a real array's spectrum; with DftAxes::Columns, as many rows.
};

struct DftOptions {
    DftAxes axes = DftAxes::Both;
    DftSpectrum spectrum = DftSpectrum::Full;
    bool scale = false;       //!< Divides by the number of values in one transform, as cv::DFT_SCALE.
    int batch = 1;            //!< The array holds this many images of equal height, one below the other.
    bool realOutput = false;  //!< idft() of a full spectrum keeps only the real part. A half spectrum implies it.
    int length = 0;           //!< idft() of a half spectrum: the n that was halved. 0 means the even one.
};

/** Computes X[k] = sum of x[n] * exp(-2 pi i k n / N) along the chosen axes, in O(N log N) at any size.
 *
 * @param src 32F or 64F; real (one channel) or complex (two). It is never changed, unless it is also `dst`.
 * @param dst Complex, of the same depth.
 */
CV_EXPORTS void dft(InputArray src, OutputArray dst, const DftOptions& options = {}, const Executor& executor = {});

/** Computes x[n] = sum of X[k] * exp(2 pi i k n / N). As with cv::idft, it undoes dft() if one of the two scales.
 *
 * Bins of a half spectrum that are their own mirror's, or whose mirror is in the half too, count with their
 * Hermitian part: the result is the real part of the full inverse.
 *
 * @param src 32FC2 or 64FC2. It is never changed, unless it is also `dst`.
 * @param dst Of the same depth: real for a half spectrum or with `realOutput`, else complex.
 */
CV_EXPORTS void idft(InputArray src, OutputArray dst, const DftOptions& options = {}, const Executor& executor = {});

/** cv::DFT_INVERSE, cv::DFT_SCALE and the like. It is no plain int, so that `{}` still means DftOptions. */
struct DftFlagBits {
    DftFlagBits(int flags) : value(flags) {}
    int value;
};

/** cv::dft, with its arguments and results: without cv::DFT_COMPLEX_OUTPUT a real array's spectrum is packed (CCS).
 *
 * `flags` has no default, since dft(src, dst) gives the full spectrum. Pass 0 for what cv::dft(src, dst) gives.
 *
 * @param nonzeroRows If positive, later rows of `src` count as 0; for a real inverse, later rows of `dst` are 0.
 */
CV_EXPORTS void dft(InputArray src, OutputArray dst, DftFlagBits flags, int nonzeroRows = 0,
                    const Executor& executor = {});

/** cv::idft: the same with cv::DFT_INVERSE. */
CV_EXPORTS void idft(InputArray src, OutputArray dst, DftFlagBits flags, int nonzeroRows = 0,
                     const Executor& executor = {});

/** The size of the array that is transformed. It is no plain Size, for the same reason. */
struct DftSize {
    DftSize(Size size) : value(size) {}
    DftSize(int width, int height) : value(width, height) {}
    Size value;
};

/** cv::cuda::dft, with its arguments and results, and for 64F too.
 *
 * A real array gives its half spectrum, and cv::DFT_REAL_OUTPUT turns a half spectrum back into an array of `dftSize`.
 * cv::DFT_SCALE divides by the area of `dftSize`, even with cv::DFT_ROWS.
 */
CV_EXPORTS void dft(InputArray src, OutputArray dst, DftSize dftSize, int flags = 0, const Executor& executor = {});

/** cv::mulSpectrums and cv::cuda::mulSpectrums: c = a * b bin by bin, or with `conjB` a * conj(b).
 *
 * @param a 32F or 64F: complex with two channels, or packed (CCS) with one.
 * @param b Of the same size and type.
 * @param c It may be `a` or `b`.
 * @param flags cv::DFT_ROWS if each row is a spectrum of its own. Other flags of cv::dft change nothing.
 */
CV_EXPORTS void mulSpectrums(InputArray a, InputArray b, OutputArray c, int flags, bool conjB = false,
                             const Executor& executor = {});

struct FftShiftOptions {
    DftAxes axes = DftAxes::Both;
    int batch = 1;  //!< As in DftOptions.
};

/** Moves frequency zero from the corner to (cols / 2, rows / 2), as numpy.fft.fftshift. It takes any type. */
CV_EXPORTS void fftShift(InputArray src, OutputArray dst, const FftShiftOptions& options = {},
                         const Executor& executor = {});

/** Undoes fftShift(), from which it differs at odd sizes. */
CV_EXPORTS void ifftShift(InputArray src, OutputArray dst, const FftShiftOptions& options = {},
                          const Executor& executor = {});

struct SpectrumOptions {
    bool window = false;  //!< Applies a Hann window first, which removes the cross that the image's edges cause.
};

/** Computes log(1 + |X|) of each channel's unscaled DFT, for looking at.
 *
 * Pixel (x, y) shows the frequency ((x - cols / 2) / cols, (y - rows / 2) / rows), with the halves rounded down.
 *
 * @param src 8U, 16U, 16S, 32F or 64F, with 1 to 4 channels. A cv::Mat that holds NaN or infinity is refused.
 * @param dst 32F, with the same size and channels.
 */
CV_EXPORTS void spectrum(InputArray src, OutputArray dst, const SpectrumOptions& options = {},
                         const Executor& executor = {});

}  // namespace cv::gpuproc
