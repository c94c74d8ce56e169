/** @file
 * @brief The Walsh-Hadamard transform, and keeping its largest coefficients.
 */
#pragma once

#include <cstdint>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** @defgroup gpuproc_walsh Walsh transform
 * @brief Writing an image as a sum of square waves, and back.
 *
 * The Walsh-Hadamard transform is like the Fourier transform, but its basis functions take only the values 1 and -1.
 * It needs only additions and subtractions, so it can be exact in integers.
 */

//! @addtogroup gpuproc_walsh
//! @{

/** The order of the basis functions along each axis. */
enum class WalshOrder {
    Sequency,  //!< Function k changes sign k times (Walsh).
    Natural,   //!< Function k at x is `(-1)^popcount(k & x)` (Hadamard).
    Dyadic,    //!< Natural order with the bits of k reversed (Paley).
};

/** How the transform and its inverse share the factor 1/N, where N is the number of values in one transform. */
enum class WalshNorm {
    Ortho,     //!< Each is scaled by 1/sqrt(N), which keeps the sum of squares.
    Forward,   //!< walsh() is scaled by 1/N, as in MATLAB, and inverseWalsh() is not scaled.
    Backward,  //!< walsh() is not scaled, and inverseWalsh() is scaled by 1/N.
};

/** The axes along which an image is transformed. */
enum class WalshAxes {
    Both,     //!< A 2-D transform.
    Rows,     //!< Each row on its own. The image may then have any height.
    Columns,  //!< Each column on its own. The image may then have any width.
};

/** What fills the right and the bottom of an image whose size the transform cannot take. */
enum class WalshPadding {
    None,       //!< Nothing: the image is refused.
    Zero,       //!< Zeros.
    Replicate,  //!< Copies of the last column and row, which for a photo leaves fewer large coefficients.
};

/** Settings of walsh() and inverseWalsh(). Give the inverse the same ones, changing only `depth` and `crop`. */
struct WalshOptions {
    WalshOrder order = WalshOrder::Sequency;  //!< The order of the coefficients.
    WalshNorm norm = WalshNorm::Ortho;        //!< How they are scaled.
    WalshAxes axes = WalshAxes::Both;         //!< The axes to transform along.
    /** With 4, 8, 16, 32 or 64, each block of that side is transformed on its own. 0 transforms the whole image. */
    int block = 0;
    int count = 1;       //!< How many images the array holds, one below the other.
    int depth = CV_32F;  //!< The result's depth; walsh() and inverseWalsh() list the choices.
    /** How walsh() extends an image to a size that it can transform. inverseWalsh() does not use it. */
    WalshPadding padding = WalshPadding::None;
    /** The size that inverseWalsh() cuts each image back to, to undo padding. If it is empty, nothing is cut. */
    Size crop{};
};

/** @brief Computes the Walsh-Hadamard transform of each channel.
 *
 * The result is `s * W_h * src * transpose(W_w)`. Here `W_n` is the n x n matrix whose rows are the basis functions in
 * `options.order`, h and w are the height and width, and s is the factor that `options.norm` sets. Sums are in double
 * if either array is 32S or 64F, and otherwise in float.
 *
 * An integer `options.depth` asks for exact integer coefficients. That needs integer input and WalshNorm::Backward,
 * and is refused if any image of this type and size could overflow. CV_64F is exact up to 2^53.
 *
 * @param src 8U, 16U, 16S, 32S, 32F or 64F, with 1 to 4 channels. A transformed side must be a power of two up to
 *     32,768, or with `options.block` any multiple of the block. Other sizes need `options.padding`.
 * @param dst The coefficients: `options.count` images of walshSize(), one below the other. It may be `src`.
 * @param options The settings. `depth` is CV_32F, CV_64F, CV_32S or CV_16S.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void walsh(InputArray src, OutputArray dst, const WalshOptions& options = {}, const Executor& executor = {});

/** @brief Turns the coefficients that walsh() gave back into an image.
 *
 * Integer results are rounded and saturated once. Exact integer coefficients give back exactly the image that they
 * came from.
 *
 * @param src The coefficients, of a type and size that walsh() takes without padding.
 * @param dst The images, each cut to `options.crop` if that is set. It may be `src`.
 * @param options The settings that walsh() was given, but `depth` may also be CV_8U or CV_16U.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void inverseWalsh(InputArray src, OutputArray dst, const WalshOptions& options = {},
                             const Executor& executor = {});

/** Returns the size that padding gives one image: the smallest from `size` up that these options can transform. */
CV_EXPORTS Size walshSize(Size size, const WalshOptions& options = {});

/** @brief Keeps the values of largest magnitude, over all channels together, and sets the rest to zero.
 *
 * Between walsh() and inverseWalsh(), this shows what compression would leave of an image. Values that tie with the
 * smallest kept one are kept too, and NaN counts as the largest. The call waits for the stream.
 *
 * @param coefficients 16S, 32S, 32F or 64F, with 1 to 4 channels.
 * @param dst The result, of the same size and type. It may be `coefficients`.
 * @param fraction The share to keep: above 0 and at most 1. The count is rounded, and is at least 1.
 * @param executor The back end and the stream to use.
 * @return How many values of `dst` are not zero.
 */
CV_EXPORTS int64_t keepLargest(InputArray coefficients, OutputArray dst, double fraction,
                               const Executor& executor = {});

//! @}

}  // namespace cv::gpuproc
