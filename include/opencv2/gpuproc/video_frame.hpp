#pragma once

#include <variant>
#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

/** How a frame's planes hold its pixels. Every format but Plain stands for a BGR image of the planes' depth. */
enum class PixelFormat {
    Plain,      //!< An image as it is: 8U, 16U or 32F, with 1 to 4 channels.
    Gray,       //!< One channel of those depths, which is repeated three times.
    BGRA,       //!< Four channels of those depths, of which the last is dropped.
    NV12,       //!< 8U: luma, and at half its width and height pairs of U and V.
    I420,       //!< 8U: luma, and at half its width and height a plane of U and one of V.
    P010,       //!< NV12 in 16U, with each sample in the high bits. White becomes 65535.
    YUYV,       //!< 8UC2 of an even width.
    UYVY,       //!< 8UC2 of an even width.
    BayerRGGB,  //!< 8UC1 or 16UC1 of at least 3x3, named by its top left 2x2 cell, row by row.
    BayerGRBG,
    BayerGBRG,
    BayerBGGR,
};

/** What the numbers of a YUV format mean. In 8 bits, limited luma runs from 16 to 235 and chroma from 16 to 240. */
enum class YuvEncoding {
    BT601,  //!< Limited range, exactly as cv::cvtColor.
    BT709,  //!< Limited range, as in most HD video.
    BT601Full,
    BT709Full,
};

/** A decoder's or camera's frame: its planes and how to read them.
 *
 * It shares the planes' pixels as a copy of their headers would, and checks nothing until it is used. Each plane has
 * its own address and pitch, and may be a cv::Mat, GpuMat or DeviceMat.
 */
class CV_EXPORTS VideoFrame {
public:
    /** A plain image. */
    VideoFrame(const Mat& image) : VideoFrame(PixelFormat::Plain, image) {}
    VideoFrame(const cuda::GpuMat& image) : VideoFrame(PixelFormat::Plain, image) {}

    /** A frame in one array. NV12, P010 and I420 then have their chroma below the luma, as cv::cvtColor takes them. */
    VideoFrame(PixelFormat format, InputArray pixels, YuvEncoding encoding = YuvEncoding::BT601);
    /** NV12 or P010. `uv` has two channels, or one and twice the width. Half of an odd side is rounded up. */
    VideoFrame(PixelFormat format, InputArray y, InputArray uv, YuvEncoding encoding = YuvEncoding::BT601);
    /** I420. */
    VideoFrame(PixelFormat format, InputArray y, InputArray u, InputArray v, YuvEncoding encoding = YuvEncoding::BT601);

    PixelFormat format() const { return format_; }
    YuvEncoding encoding() const { return encoding_; }
    size_t planeCount() const { return planes_.size(); }
    _InputArray plane(size_t index) const;

private:
    void add(InputArray plane);

    PixelFormat format_;
    YuvEncoding encoding_;
    std::vector<std::variant<Mat, cuda::GpuMat, DeviceMat, std::vector<Mat>>> planes_;
};

/** Gives the image that a frame stands for. Where cv::cvtColor has the conversion, no bit differs from its result.
 *
 * As there, chroma is repeated rather than interpolated, and a Bayer mosaic is interpolated linearly.
 */
CV_EXPORTS void convertFrame(const VideoFrame& frame, OutputArray dst, const Executor& executor = {});

}  // namespace cv::gpuproc
