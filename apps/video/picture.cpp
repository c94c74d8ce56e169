#include "video/picture.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include <opencv2/core.hpp>

extern "C" {
#include <libavcodec/version.h>
#include <libavutil/pixdesc.h>
}

namespace app {
namespace {

/// swscale would take any other for BT.601, which is also its guess for a video that names none.
void requireKnownMatrix(AVColorSpace matrix) {
    if (matrix < AVCOL_SPC_YCGCO || matrix == AVCOL_SPC_BT2020_NCL || av_color_space_name(matrix) == nullptr) return;
    throw std::runtime_error(std::string("its colour matrix is ") + av_color_space_name(matrix) +
                             ", which cannot be decoded; convert it to BT.709 or to RGB");
}

const int32_t* displayMatrixOf(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData* entry = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return entry != nullptr ? reinterpret_cast<const int32_t*>(entry->data) : nullptr;
#else
    return reinterpret_cast<const int32_t*>(av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#endif
}

}  // namespace

cv::Mat RgbConverter::convert(const AVFrame& frame) {
    const auto format = static_cast<AVPixelFormat>(frame.format);
    const int bits = av_pix_fmt_desc_get(format)->comp[0].depth;
    const bool isDeep = bits > 8;
    // Without the last two, swscale takes short cuts that are off by several levels.
    constexpr int kFlags = SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT;
    scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, format, frame.width, frame.height,
                                       isDeep ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24, kFlags, nullptr, nullptr,
                                       nullptr));
    if (!scaler_) throw std::runtime_error(std::string("cannot decode pixels of ") + av_get_pix_fmt_name(format));

    requireKnownMatrix(frame.colorspace);
    int* matrix = nullptr;
    int isFull = 0;
    int ignored = 0;
    sws_getColorspaceDetails(scaler_.get(), &matrix, &isFull, &matrix, &ignored, &ignored, &ignored, &ignored);
    if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) isFull = frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
    // swscale widens samples with zeros, which would leave white short of 65535. The contrast makes up for that.
    constexpr int kUnchanged = 1 << 16;
    const int whiteBits = isFull != 0 ? std::min(bits, 16) : 8;
    const int contrast = isDeep ? cvRound(65535.0 * kUnchanged / (65536 - (65536 >> whiteBits))) : kUnchanged;
    const int* own = sws_getCoefficients(frame.colorspace);
    sws_setColorspaceDetails(scaler_.get(), own, isFull, own, 1, 0, contrast, kUnchanged);

    // Its vector code may write beyond a row's end.
    constexpr int kAlignment = 64;
    const cv::Mat padded(frame.height, int(cv::alignSize(frame.width + 1, kAlignment)), isDeep ? CV_16UC3 : CV_8UC3);
    uint8_t* const planes[4] = {padded.data};
    const int steps[4] = {int(padded.step[0])};
    if (sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes, steps) < 0) {
        throw std::runtime_error("cannot convert its pixels to RGB");
    }
    return padded.colRange(0, frame.width);
}

cv::Mat upright(cv::Mat picture, const AVStream& stream) {
    const int32_t* matrix = displayMatrixOf(stream);
    if (matrix == nullptr) return picture;
    // The pixel (x, y) is shown at (m0 x + m3 y, m1 x + m4 y).
    const bool swapsAxes = std::llabs(matrix[1]) > std::llabs(matrix[0]);
    if (swapsAxes) picture = cv::Mat(picture.t());
    if (matrix[swapsAxes ? 3 : 0] < 0) cv::flip(picture, picture, 1);
    if (matrix[swapsAxes ? 1 : 4] < 0) cv::flip(picture, picture, 0);
    return picture;
}

}  // namespace app
