#pragma once

#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/gpuproc/video_frame.hpp>
#include <opencv2/imgproc.hpp>

namespace cv::gpuproc {

/** Interpolations that give the pixels of Pillow's Image.resize, whose filters widen when they shrink an image.
 *
 * 8-bit results differ in no bit. As in Pillow's RGBA mode, the filters weight the colours of 8UC4 by its alpha.
 */
enum PillowInterpolation {
    INTER_PILLOW_NEAREST = 64,
    INTER_PILLOW_BOX,
    INTER_PILLOW_BILINEAR,
    INTER_PILLOW_HAMMING,
    INTER_PILLOW_BICUBIC,
    INTER_PILLOW_LANCZOS,
    /** Add this with | for the rounding of Pillow 12 and earlier, which filter across the rows first. Pillow 13 goes
     * down the columns first if the height shrinks, and by more than twice as many pixels as the width.
     */
    INTER_PILLOW_ACROSS_FIRST = 128,
};

/** Resizes an image exactly as cv::resize does on x86-64 with IPP off, or as Pillow does.
 *
 * On device arrays a call can be captured in a CUDA graph. Once `dst` has its size it allocates nothing, but for
 * Pillow's filters on other images than 8-bit ones of up to 4 channels, or shrinking by a factor in the hundreds.
 *
 * @param src 8U, 16U, 16S, 32F or 64F, with any number of channels (at most 4 where INTER_AREA shrinks by a ratio
 *            that is not a whole number, as in OpenCV). The nearest interpolations take every depth.
 * @param dst The result, of the same type. It may be `src`.
 * @param dsize The result's size. If it is empty, the size is `src`'s times `fx` and `fy`, rounded.
 * @param interpolation INTER_NEAREST, INTER_LINEAR, INTER_LINEAR_EXACT, INTER_AREA, INTER_CUBIC, INTER_LANCZOS4, or
 *                      a PillowInterpolation.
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

/** How an image meets a blob of another aspect ratio. What it leaves free is padded, and what sticks out is cut off. */
enum class BlobFit {
    Stretch,
    Letterbox,     //!< Scale until it fits.
    CenterCrop,    //!< Scale until it covers.
    DnnCrop,       //!< Cover, with the rounding of cv::dnn::blobFromImage's `crop`.
    DnnLetterbox,  //!< Fit, with the rounding of cv::dnn's DNN_PMODE_LETTERBOX.
    ShortSide,     //!< As torchvision's Resize(BlobOptions::shortSide) followed by its CenterCrop.
};

enum class BlobAnchor { Center, TopLeft };

enum class BlobLayout { NCHW, NHWC };

struct BlobOptions {
    BlobFit fit = BlobFit::Stretch;
    BlobLayout layout = BlobLayout::NCHW;
    int depth = CV_32F;                //!< CV_8U, CV_16F or CV_32F.
    bool swapRB = false;               //!< Swaps channels 0 and 2. The three scalars are in the order after the swap.
    Scalar mean;                       //!< A value v becomes (v - mean) * scale, in float.
    Scalar scale = Scalar::all(1);     //!< One factor for each channel: write Scalar::all(1 / 255.).
    Scalar padValue;                   //!< The padding's colour, before `mean` and `scale`.
    int interpolation = INTER_LINEAR;  //!< Any that resize() takes.
    std::vector<Rect> crops;           //!< None; one for each image; or any number of crops of a single image.
    BlobAnchor anchor = BlobAnchor::Center;  //!< Where the scaled image lies in the blob.
    bool truncate = false;  //!< Letterbox and CenterCrop round the scaled sides down, rather than to the nearest.
    bool enlarge = true;    //!< If false, an image that would grow keeps its size; with Stretch, each side by itself.
    int shortSide = 0;      //!< For BlobFit::ShortSide. 0 means the blob's shorter side.
};

/** A rectangle of one of several frames. */
struct BlobRegion {
    int frame;
    Rect rect;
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
 *             input in a GpuMat to write into it. An array that wraps other memory is refused if the blob does not
 *             fit it exactly.
 * @param size The blob's W and H.
 * @return For each of the N images, what maps points and boxes back to the uncropped source.
 */
CV_EXPORTS std::vector<BlobMapping> blobFromImages(const InputList& images, OutputArray blob, Size size,
                                                   const BlobOptions& options = {}, const Executor& executor = {});

/** The same for frames, as if convertFrame() came first. Their formats may differ, but not the type they stand for. */
CV_EXPORTS std::vector<BlobMapping> blobFromFrames(const std::vector<VideoFrame>& frames, OutputArray blob, Size size,
                                                   const BlobOptions& options = {}, const Executor& executor = {});

/** The same for one image or frame. `options.crops` holds at most one rectangle. */
CV_EXPORTS BlobMapping blobFromImage(const VideoFrame& image, OutputArray blob, Size size,
                                     const BlobOptions& options = {}, const Executor& executor = {});

/** The same for any number of rectangles from any number of frames. `options.crops` must be empty.
 *
 * A rectangle may leave its frame, which then counts as surrounded by `options.padValue`, saturated to its depth.
 * With no regions `blob` becomes empty, unless it is fixed or wraps other memory: then it is left as it is.
 */
CV_EXPORTS std::vector<BlobMapping> blobFromRegions(const std::vector<VideoFrame>& frames,
                                                    const std::vector<BlobRegion>& regions, OutputArray blob, Size size,
                                                    const BlobOptions& options = {}, const Executor& executor = {});

}  // namespace cv::gpuproc
