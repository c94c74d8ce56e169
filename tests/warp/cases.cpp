#include "warp/cases.hpp"

#include "core/opencv_geometry.hpp"

namespace gpuproc_test {
namespace {

template <class T>
T oneOf(cv::RNG& rng, std::initializer_list<T> choices) {
    return choices.begin()[rng.uniform(0, int(choices.size()))];
}

cv::Size someSize(cv::RNG& rng) {
    const int width = rng.uniform(0, 8) == 0 ? rng.uniform(1, 6) : rng.uniform(6, 150);
    return {width, rng.uniform(0, 8) == 0 ? rng.uniform(1, 4) : rng.uniform(4, isEmulated() ? 36 : 140)};
}

double weightAt(double distance, int interpolation) {
    if (interpolation == cv::INTER_LINEAR) return std::max(1 - distance, 0.0);
    constexpr double kA = -0.75;
    if (distance <= 1) return (kA + 2) * std::pow(distance, 3) - (kA + 3) * distance * distance + 1;
    return kA * (std::pow(distance, 3) - 5 * distance * distance + 8 * distance - 4);
}

}  // namespace

WarpCase::WarpCase(int seed) : seed(seed), rng(0x9e3779b97f4a7c15ULL * (seed + 1)) {
    const int depth = oneOf(rng, {CV_8U, CV_8U, CV_8U, CV_16U, CV_16S, CV_32F});
    const int channels = oneOf(rng, {1, 2, 3, 3, 4});
    image = randomImage(someSize(rng), CV_MAKETYPE(depth, channels), seed + 1);
    size = someSize(rng);
    interpolation = oneOf(rng, {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_LINEAR, cv::INTER_AREA, cv::INTER_CUBIC,
                                cv::INTER_LANCZOS4});
    border = std::max(rng.uniform(-2, cv::BORDER_TRANSPARENT + 1), 0);
    if (CV_VERSION_MAJOR == 5 && interpolation == cv::INTER_CUBIC)
        border %= cv::BORDER_TRANSPARENT;  // see docs/warp.md
    if (depth == CV_32F) value /= 300;
}

cv::Mat WarpCase::matrix(bool isAffine) {
    const cv::Point2f middle = cv::Point2f(cv::Point(image.size())) / 2;
    const double angle = rng.uniform(-180.0, 180.0);
    cv::Mat1d result = cv::Mat1d::eye(3, 3);
    cv::getRotationMatrix2D(middle, angle, std::exp(rng.uniform(-1.0, 1.0))).copyTo(result.rowRange(0, 2));
    result(0, 1) += rng.uniform(-0.2, 0.2);
    result(2, 0) = rng.uniform(-2e-3, 2e-3);
    result(2, 1) = rng.uniform(-2e-3, 2e-3);
    if (rng.uniform(0, 4) == 0)
        result = cv::Mat1d(cv::Matx33d(0.5, 0, rng.uniform(-64, 64) / 64.0, 1.0 / 64, 2, -1.5, 0, 0, 1));
    return result.rowRange(0, isAffine ? 2 : 3);
}

cv::Mat WarpCase::points() {
    const cv::Matx23d slope = matrix(true);
    const bool jumps = rng.uniform(0, 3) == 0;
    cv::Mat2f result(size);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            result(y, x) = slope * cv::Vec3d(x, y, 1) + 3 * cv::Vec2d(std::sin(y / 5.0), std::sin(x / 7.0));
            if (jumps && rng.uniform(0, 50) == 0) result(y, x)[0] = rng.uniform(-3000.0F, 3000.0F);
        }
    }
    return result;
}

std::ostream& operator<<(std::ostream& out, const WarpCase& test) {
    return out << "seed " << test.seed << ": " << cv::typeToString(test.image.type()) << ' ' << test.image.size()
               << " to " << test.size << ", interpolation " << test.interpolation << ", border " << test.border;
}

void warpInOpenCv(const cv::Mat& src, cv::Mat& dst, const cv::Mat& matrix, cv::Size size, int flags, int border,
                  const cv::Scalar& value) {
    // OpenCV 4.13 hands deeper images to IPP even when that is off, unless they have two channels.
    constexpr bool kForcesIpp = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 13;
    if (kForcesIpp && src.depth() != CV_8U && src.channels() != 2) {
        dst.create(size.empty() ? src.size() : size, src.type());
        for (int channel = 0; channel < src.channels(); ++channel) {
            cv::Mat from(src.size(), CV_MAKETYPE(src.depth(), 2));
            cv::Mat to(dst.size(), from.type());
            const int twice[] = {channel, 0, channel, 1};
            cv::mixChannels(&src, 1, &from, 1, twice, 2);
            cv::mixChannels(&dst, 1, &to, 1, twice, 2);
            warpInOpenCv(from, to, matrix, size, flags, border, cv::Scalar::all(value[channel]));
            cv::mixChannels(&to, 1, &dst, 1, std::array{0, channel}.data(), 1);
        }
    } else if (matrix.rows == 2) {
        cv::warpAffine(src, dst, matrix, size, flags, border, value);
    } else {
        cv::warpPerspective(src, dst, matrix, size, flags, border, value);
    }
}

cv::Mat exactWarp(const WarpCase& test, const cv::Mat& inverse) {
    const int channels = test.image.channels();
    cv::Mat image;
    cv::Mat outside(1, 1, test.image.type(), test.value);
    test.image.convertTo(image, CV_64F);
    outside.convertTo(outside, CV_64F);
    cv::Mat result = cv::Mat::zeros(test.size, image.type());
    cv::Matx33d matrix = cv::Matx33d::eye();
    std::copy(inverse.begin<double>(), inverse.end<double>(), matrix.val);
    for (int at = 0; at < test.size.area(); ++at) {
        const int line = at / test.size.width;
        const cv::Vec3d moved = matrix * cv::Vec3d(at % test.size.width, line, 1);
        const cv::Point2d point(moved[0] / moved[2], moved[1] / moved[2]);
        for (int tap = 0; tap < 16; ++tap) {
            const cv::Point pixel(cvFloor(point.x) - 1 + tap % 4, cvFloor(point.y) - 1 + tap / 4);
            const double weight = weightAt(std::abs(pixel.x - point.x), test.interpolation) *
                                  weightAt(std::abs(pixel.y - point.y), test.interpolation);
            const int x = cv::borderInterpolate(pixel.x, image.cols, test.border);
            const int y = cv::borderInterpolate(pixel.y, image.rows, test.border);
            const double* values = x < 0 || y < 0 ? outside.ptr<double>() : image.ptr<double>(y, x);
            for (int channel = 0; channel < channels; ++channel)
                result.ptr<double>()[at * channels + channel] += weight * values[channel];
        }
    }
    const int depth = test.image.depth();
    if (depth == CV_32F) return result;
    const double lowest = depth == CV_16S ? INT16_MIN : 0;
    cv::Mat values = result.reshape(1);
    values = cv::min(cv::max(values, lowest), lowest + (depth == CV_8U ? UINT8_MAX : UINT16_MAX));
    return result;
}

testing::AssertionResult likeOpenCv(const cv::Mat& actual, const cv::Mat& expected) {
    const int depth = expected.depth();
    const bool sumsAlike = depth == CV_8U || CV_VERSION_MINOR < 14;
    if (CV_VERSION_MAJOR == 4 && sumsAlike && cv::checkHardwareSupport(CV_CPU_SSE2)) return within(actual, expected, 0);
    return within(actual, expected, depth == CV_8U ? 1 : depth == CV_32F ? 2e-4 : 13);
}

}  // namespace gpuproc_test
