#include "files/pixels.hpp"

#include <limits>
#include <stdexcept>
#include <vector>

#include "text/parse.hpp"
#include "text/text.hpp"

namespace app {
namespace {

std::vector<cv::Mat> planesOf(const cv::Mat& image) {
    std::vector<cv::Mat> planes;
    cv::split(image, planes);
    return planes;
}

cv::Mat merged(const std::vector<cv::Mat>& planes) {
    cv::Mat image;
    cv::merge(planes, image);
    return image;
}

}  // namespace

cv::Mat allocateImage(uint32_t width, uint32_t height, int type) {
    constexpr uint64_t kMaxPixels = uint64_t{1} << 31;
    if (width == 0 || height == 0 || width > kMaxSide || height > kMaxSide || uint64_t{width} * height > kMaxPixels) {
        throw std::runtime_error(
            text("the image is ", width, 'x', height, "; sides from 1 to ", kMaxSide, " and 2^31 pixels are accepted"));
    }
    return cv::Mat(cv::Size(width, height), type);
}

cv::Mat withoutAlpha(const cv::Mat& image) {
    if (!hasAlpha(image)) return image;
    auto planes = planesOf(image);
    planes.pop_back();
    return merged(planes);
}

cv::Mat withAlphaOf(const cv::Mat& original, const cv::Mat& color) {
    if (!hasAlpha(original)) return color;
    cv::Mat alpha;
    cv::extractChannel(original, alpha, original.channels() - 1);
    return merged({color, converted(alpha, color.depth())});
}

cv::Mat unpremultiplied(const cv::Mat& image) {
    if (!hasAlpha(image)) return image;
    auto planes = planesOf(image);
    for (size_t i = 0; i + 1 < planes.size(); ++i) {
        cv::divide(planes[i], planes.back(), planes[i], fullScale(image.depth()));
    }
    return merged(planes);
}

double fullScale(int depth) {
    switch (depth) {
    case CV_8U: return std::numeric_limits<uint8_t>::max();
    case CV_16U: return std::numeric_limits<uint16_t>::max();
    case CV_16S: return std::numeric_limits<int16_t>::max();
    case CV_32S: return std::numeric_limits<int32_t>::max();
    default: return 1;
    }
}

cv::Mat converted(const cv::Mat& image, int depth, double scale) {
    if (image.depth() == depth && scale == 1) return image;
    cv::Mat result;
    image.convertTo(result, depth, scale);
    return result;
}

size_t countClipped(const cv::Mat& image, int depth, double scale) {
    if (depth != CV_8U && depth != CV_16U) return 0;
    cv::Mat fits;
    cv::inRange(converted(image.reshape(1), CV_32F, scale), -0.5, fullScale(depth) + 0.5, fits);
    return fits.total() - cv::countNonZero(fits);
}

}  // namespace app
