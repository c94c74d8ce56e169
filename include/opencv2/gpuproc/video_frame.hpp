/** @file
 * @brief Frames in the formats of video decoders and cameras, and their conversion to BGR.
 */
#pragma once

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

/** @defgroup gpuproc_frames Video frames
 * @brief Describing a decoder's or camera's frame, and converting it to BGR.
 *
 * A YUV frame stores brightness (luma, Y) apart from colour (chroma, U and V), often in separate arrays called planes.
 * A Bayer frame is a sensor's raw mosaic, with one colour at each pixel. Pass a VideoFrame to convertFrame() for a BGR
 * image, or to blobFromFrames() for a network's input.
 */

//! @addtogroup gpuproc_frames
//! @{

/** How a frame's planes hold its pixels. Every format but Plain stands for a BGR image of the planes' depth. */
enum class PixelFormat {
    Plain,      //!< An ordinary image, taken as it is: 8U, 16U or 32F, with 1 to 4 channels.
    Gray,       //!< One channel of 8U, 16U or 32F, which is repeated three times.
    BGRA,       //!< Four channels of 8U, 16U or 32F, of which the last is dropped.
    NV12,       //!< 8U: a luma plane, and a plane of U and V pairs at half its width and height.
    I420,       //!< 8U: a luma plane, and a U plane and a V plane at half its width and height.
    P010,       //!< NV12 in 16U, with each sample in the high bits. White becomes 65535.
    YUYV,       //!< 8UC2 of an even width. Each two pixels are stored as Y, U, Y, V.
    UYVY,       //!< 8UC2 of an even width. Each two pixels are stored as U, Y, V, Y.
    BayerRGGB,  //!< An 8UC1 or 16UC1 mosaic of at least 3x3, whose top left 2x2 cell is R G above G B.
    BayerGRBG,  //!< Such a mosaic whose top left cell is G R above B G.
    BayerGBRG,  //!< Such a mosaic whose top left cell is G B above R G.
    BayerBGGR,  //!< Such a mosaic whose top left cell is B G above G R.
    RGBA,       //!< As BGRA, with red first, as from a screen or a graphics API.
};

/** @brief The standard by which YUV numbers stand for colours.
 *
 * In the limited range, 8-bit luma runs from 16 to 235 and chroma from 16 to 240. The full range is 0 to 255.
 * BT.2020 means its usual matrix, of non-constant luminance. The result keeps the video's primaries and transfer curve,
 * so HDR is not tone-mapped.
 */
enum class YuvEncoding {
    BT601,       //!< BT.601 in the limited range, exactly as cv::cvtColor.
    BT709,       //!< BT.709 in the limited range, as in most HD video.
    BT601Full,   //!< BT.601 in the full range.
    BT709Full,   //!< BT.709 in the full range.
    BT2020,      //!< BT.2020 in the limited range, as in most UHD and HDR video.
    BT2020Full,  //!< BT.2020 in the full range.
};

/** @brief A decoder's or camera's frame: its planes and how to read them.
 *
 * It shares the planes' pixels, as a copy of a cv::Mat does. Each plane has its own address and pitch, and may be a
 * cv::Mat, GpuMat or DeviceMat. Planes that do not suit the format are refused when the frame is used, not when it is
 * made.
 */
class CV_EXPORTS VideoFrame {
public:
    /** Wraps an ordinary image on the host, as PixelFormat::Plain. */
    VideoFrame(const Mat& image) : VideoFrame(PixelFormat::Plain, image) {}
    /** Wraps an ordinary image on the GPU, as PixelFormat::Plain. */
    VideoFrame(const cuda::GpuMat& image) : VideoFrame(PixelFormat::Plain, image) {}

    /** @brief Describes a frame that lies in one array.
     *
     * @param format Any format.
     * @param pixels For NV12, P010 and I420, one channel with the chroma below the luma, as cv::cvtColor takes it.
     *     That array has an even width, and three rows for every two of the picture.
     * @param encoding Matters only for the YUV formats.
     */
    VideoFrame(PixelFormat format, InputArray pixels, YuvEncoding encoding = YuvEncoding::BT601);

    /** @brief Describes a frame that lies in two planes.
     *
     * @param format PixelFormat::NV12 or PixelFormat::P010.
     * @param y The luma: one channel, of the picture's size.
     * @param uv The chroma, at half the width and height, rounded up. It has two channels, or one and twice that
     *     width.
     * @param encoding How the numbers stand for colours.
     */
    VideoFrame(PixelFormat format, InputArray y, InputArray uv, YuvEncoding encoding = YuvEncoding::BT601);
    /** Describes a PixelFormat::I420 frame in three 8UC1 planes. `u` and `v` have half the sides of `y`, rounded up. */
    VideoFrame(PixelFormat format, InputArray y, InputArray u, InputArray v, YuvEncoding encoding = YuvEncoding::BT601);

    /** Returns the format that it was made with. */
    PixelFormat format() const { return format_; }
    /** Returns the YUV encoding that it was made with. */
    YuvEncoding encoding() const { return encoding_; }
    /** Returns the number of arrays that it was made from: 1, 2 or 3. */
    size_t planeCount() const { return planeCount_; }
    /** Returns one of those arrays. An `index` from planeCount() up is refused. */
    _InputArray plane(size_t index) const;

private:
    void add(InputArray plane);

    PixelFormat format_;
    YuvEncoding encoding_;
    std::array<std::optional<std::variant<Mat, cuda::GpuMat, DeviceMat, std::vector<Mat>>>, 3> planes_;
    size_t planeCount_ = 0;
};

/** @brief Converts a frame to the ordinary image that it stands for.
 *
 * Where cv::cvtColor has the conversion, no bit differs from its result. As there, chroma is repeated rather than
 * interpolated, and a Bayer mosaic is interpolated linearly.
 *
 * @param frame The frame. Planes whose number, type or size does not suit its format are refused.
 * @param dst A BGR image of the planes' depth, or a copy of a PixelFormat::Plain image.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void convertFrame(const VideoFrame& frame, OutputArray dst, const Executor& executor = {});

//! @}

}  // namespace cv::gpuproc
