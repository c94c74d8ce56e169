#pragma once

#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/imgproc.hpp>

namespace cv::gpuproc {

/** Resizes an image exactly as cv::resize does on x86-64 with IPP off.
 *
 * On device arrays a call allocates nothing once `dst` has its size, and can be captured in a CUDA graph.
 *
 * @param src 8U, 16U, 16S, 32F or 64F, with any number of channels (at most 4 where INTER_AREA shrinks by a ratio
 *            that is not a whole number, as in OpenCV).
 * @param dst The result, of the same type. It may be `src`.
 * @param dsize The result's size. If it is empty, the size is `src`'s times `fx` and `fy`, rounded.
 * @param interpolation INTER_NEAREST, INTER_LINEAR, INTER_LINEAR_EXACT, INTER_AREA, INTER_CUBIC or INTER_LANCZOS4.
 */
CV_EXPORTS void resize(InputArray src, OutputArray dst, Size dsize, double fx = 0, double fy = 0,
                       int interpolation = INTER_LINEAR, const Executor& executor = {});

/** Resizes images of one type and any sizes together. Each result equals resize()'s.
 *
 * @param sizes One size for all results, or one for each.
 */
CV_EXPORTS void resizeBatch(const InputList& images, const OutputList& dst, const std::vector<Size>& sizes,
                            int interpolation = INTER_LINEAR, const Executor& executor = {});

/** Resizes many crops of one image together. Result i equals resize() of `image(crops[i])`. */
CV_EXPORTS void resizeBatch(InputArray image, const std::vector<Rect>& crops, const OutputList& dst,
                            const std::vector<Size>& sizes, int interpolation = INTER_LINEAR,
                            const Executor& executor = {});

/** How an image meets a blob of another aspect ratio. Scaled sides are rounded to the nearest pixel. */
enum class BlobFit {
    Stretch,
    Letterbox,   //!< Scale until it fits, centre it, and pad the rest.
    CenterCrop,  //!< Scale until it covers, and keep the centre.
};

enum class BlobLayout { NCHW, NHWC };

struct BlobOptions {
    BlobFit fit = BlobFit::Stretch;
    BlobLayout layout = BlobLayout::NCHW;
    int depth = CV_32F;                //!< CV_8U, CV_16F or CV_32F.
    bool swapRB = false;               //!< Swaps channels 0 and 2. The three scalars are in the order after the swap.
    Scalar mean;                       //!< A value v becomes (v - mean) * scale, in float.
    Scalar scale = Scalar::all(1);     //!< One factor for each channel: write Scalar::all(1 / 255.).
    Scalar padValue;                   //!< The letterbox's colour, before `mean` and `scale`.
    int interpolation = INTER_LINEAR;  //!< Any that resize() takes.
    std::vector<Rect> crops;           //!< None; one for each image; or any number of crops of a single image.
};

/** Where a source image lies in its blob: blob = source * scale + offset, on each axis. */
struct BlobMapping {
    Point2d scale;
    Point2d offset;

    Point2d toSource(Point2d point) const { return {(point.x - offset.x) / scale.x, (point.y - offset.y) / scale.y}; }
    Rect2d toSource(const Rect2d& box) const { return {toSource(box.tl()), toSource(box.br())}; }
};

/** Crops, resizes, swaps channels, normalises and lays out a network's input, fused on the GPU.
 *
 * The result equals resize() followed by those steps.
 *
 * @param images 8U, 16U or 32F, with 1 to 4 channels, all of one type.
 * @param blob A cv::Mat gets four dimensions, as from cv::dnn. A device array has only two, so it gets one channel
 *             and N*C*H rows of W values (NCHW) or N*H rows of W*C values (NHWC). A continuous array of any shape
 *             that already has the right depth and number of values keeps its memory: wrap an inference engine's
 *             input in a GpuMat to write into it.
 * @param size The blob's W and H.
 * @return For each of the N images, what maps points and boxes back to the uncropped source.
 */
CV_EXPORTS std::vector<BlobMapping> blobFromImages(const InputList& images, OutputArray blob, Size size,
                                                   const BlobOptions& options = {}, const Executor& executor = {});

}  // namespace cv::gpuproc
