#pragma once

#include <cstdint>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** The order of the basis functions along each axis. */
enum class WalshOrder {
    Sequency,  //!< Function k changes sign k times (Walsh).
    Natural,   //!< Function k at x is (-1)^popcount(k & x) (Hadamard).
    Dyadic,    //!< Natural order with the bits of k reversed (Paley).
};

/** Which direction carries the factor 1/N. N is the number of values in one transform. */
enum class WalshNorm {
    Ortho,     //!< 1/sqrt(N) each way.
    Forward,   //!< 1/N forward, as in MATLAB.
    Backward,  //!< Unscaled forward.
};

enum class WalshAxes {
    Both,
    Rows,     //!< Each row on its own. The height is then free.
    Columns,  //!< Each column on its own. The width is then free.
};

/** What fills the right and the bottom of an image whose size the transform cannot take. */
enum class WalshPadding {
    None,  //!< The image is refused.
    Zero,
    Replicate,  //!< Its last column and row, which for a photo leaves fewer large coefficients.
};

/** One set of options serves a transform and its inverse. */
struct WalshOptions {
    WalshOrder order = WalshOrder::Sequency;
    WalshNorm norm = WalshNorm::Ortho;
    WalshAxes axes = WalshAxes::Both;
    int block = 0;       //!< 4, 8, 16, 32 or 64 transforms each block of that side on its own; 0 the whole image.
    int count = 1;       //!< How many images the array holds, one below the other.
    int depth = CV_32F;  //!< The result's depth.
    WalshPadding padding = WalshPadding::None;  //!< Read by walsh() alone.
    Size crop{};  //!< Read by inverseWalsh() alone: the size of each image before padding. Empty keeps everything.
};

/** The Walsh-Hadamard transform of each channel: dst = s * W_h * src * W_w^T, with W_n the n x n matrix of ±1 in
 * `options.order` and s set by `options.norm`.
 *
 * Sums are in double if either array is 32S or 64F, and otherwise in float.
 *
 * An integer `options.depth` asks for exact integer coefficients. That takes integer input and WalshNorm::Backward,
 * and is refused if any image of this type and size could overflow. CV_64F is exact up to 2^53.
 *
 * @param src 8U, 16U, 16S, 32S, 32F or 64F, with 1 to 4 channels. A transformed side is a power of two up to 32,768,
 *            or in block mode any multiple of the block, unless `options.padding` allows others.
 * @param dst `options.count` images of walshSize(), in `options.depth`: 32F, 64F, 32S or 16S. It may be `src`.
 */
CV_EXPORTS void walsh(InputArray src, OutputArray dst, const WalshOptions& options = {}, const Executor& executor = {});

/** Undoes walsh() with the same options, and crops each image to `options.crop`.
 *
 * `options.depth` is 8U, 16U, 16S, 32S, 32F or 64F. Integers are rounded and saturated once, and exact integer
 * coefficients give back exactly the image they came from.
 */
CV_EXPORTS void inverseWalsh(InputArray src, OutputArray dst, const WalshOptions& options = {},
                             const Executor& executor = {});

/** Returns the size that padding gives one image: the smallest from `size` up that these options can transform. */
CV_EXPORTS Size walshSize(Size size, const WalshOptions& options = {});

/** Keeps the values of largest magnitude, over all channels together, and sets the rest to zero.
 *
 * Values that tie with the smallest kept one are kept too. NaN counts as the largest. The call waits for the stream.
 *
 * @param coefficients 16S, 32S, 32F or 64F, with 1 to 4 channels.
 * @param dst The result, of the same size and type. It may be `coefficients`.
 * @param fraction The share to keep: above 0 and at most 1. The count is rounded, and is at least 1.
 * @return How many values of `dst` are not zero.
 */
CV_EXPORTS int64_t keepLargest(InputArray coefficients, OutputArray dst, double fraction,
                               const Executor& executor = {});

}  // namespace cv::gpuproc
