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
