#include "files/pixels.hpp"

#include <cfloat>
#include <stdexcept>

#include "text/parse.hpp"
#include "text/text.hpp"

namespace app {

cv::Mat allocateImage(uint32_t width, uint32_t height, int depth, uint32_t bands) {
    constexpr uint64_t kMaxPixels = uint64_t{1} << 31;
    if (width == 0 || height == 0 || width > kMaxSide || height > kMaxSide || uint64_t{width} * height > kMaxPixels) {
        throw std::runtime_error(
            text("the image is ", width, 'x', height, "; sides from 1 to ", kMaxSide, " and 2^31 pixels are accepted"));
    }
    if (bands == 0 || bands > CV_CN_MAX) {
        throw std::runtime_error(text("the image has ", bands, " bands; from 1 to ", CV_CN_MAX, " are accepted"));
    }
    return cv::Mat(cv::Size(width, height), CV_MAKETYPE(depth, bands));
}

std::vector<cv::Mat> bandsOf(const cv::Mat& image) {
    if (image.channels() == 1) return {image};
    std::vector<cv::Mat> bands;
    cv::split(image, bands);
    return bands;
}

cv::Mat selectBands(const cv::Mat& image, cv::Range bands) {
    if (image.empty() || bands.size() == image.channels()) return image;
    std::vector<int> fromTo;
    for (int band = 0; band < bands.size(); ++band) fromTo.insert(fromTo.end(), {bands.start + band, band});
    cv::Mat some(image.size(), CV_MAKETYPE(image.depth(), bands.size()));
    cv::mixChannels(&image, 1, &some, 1, fromTo.data(), bands.size());
    return some;
}

cv::Mat merged(const std::vector<cv::Mat>& bands) {
    if (bands.size() == 1) return bands[0];
    cv::Mat image;
    cv::merge(bands, image);
    return image;
}

cv::Mat swapRedAndBlue(const cv::Mat& image) {
    if (image.channels() < 3) return image;
    std::vector<cv::Mat> bands = bandsOf(image);
    std::swap(bands[0], bands[2]);
    return merged(bands);
}

cv::Mat withoutAlpha(const cv::Mat& image) {
    return selectBands(image, {0, image.channels() - (hasAlpha(image) ? 1 : 0)});
}

bool isBlackAndWhite(const cv::Mat& image) {
    return image.type() == CV_8UC1 && cv::countNonZero((image != 0) & (image != 255)) == 0;
}

cv::Mat packedBits(const cv::Mat& mask) {
    cv::Mat1b bits = cv::Mat1b::zeros(mask.rows, (mask.cols + 7) / 8);
    for (int y = 0; y < mask.rows; ++y) {
        for (int x = 0; x < mask.cols; ++x) bits(y, x / 8) |= mask.at<uchar>(y, x) & 0x80 >> x % 8;
    }
    return bits;
}

cv::Mat converted(const cv::Mat& image, int depth, double scale) {
    if (image.depth() == depth && scale == 1) return image;
    cv::Mat result;
    image.convertTo(result, depth, scale);
    return result;
}

cv::Mat meanOfChannels(const cv::Mat& image) {
    cv::Mat values = converted(image, CV_32F);
    if (values.channels() == 1) return values;
    cv::Mat mean;
    cv::transform(values, mean, cv::Mat1f(1, values.channels(), 1.F / float(values.channels())));
    return mean;
}

cv::Mat nonFinitePixels(const cv::Mat& image) {
    cv::Mat finite;
    cv::inRange(converted(image, CV_32F), cv::Scalar::all(-FLT_MAX), cv::Scalar::all(FLT_MAX), finite);
    return ~finite;
}

}  // namespace app
