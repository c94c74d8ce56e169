#include "support/checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace gpuproc_test {
namespace {

cv::Mat_<double> valuesOf(const cv::Mat& mat) {
    const cv::Mat plain = mat.clone().reshape(1);
    cv::Mat_<double> values;
    plain.convertTo(values, CV_64F);
    // On ARM, OpenCV takes these through float.
    if (plain.depth() == CV_32S) std::copy(plain.begin<int>(), plain.end<int>(), values.begin());
    return values;
}

bool sameShape(const cv::Mat& a, const cv::Mat& b) { return a.size() == b.size() && a.channels() == b.channels(); }

testing::AssertionResult shapeFailure(const cv::Mat& actual, const cv::Mat& expected) {
    return testing::AssertionFailure() << actual.size() << ' ' << cv::typeToString(actual.type()) << " instead of "
                                       << expected.size() << ' ' << cv::typeToString(expected.type());
}

/// Fails with the first value, and the count of values, for which `differs(y, index)` holds.
template <class Differs>
testing::AssertionResult noneDiffers(const cv::Mat& actual, const cv::Mat& expected, const Differs& differs) {
    size_t count = 0;
    cv::Point first;
    for (int y = 0; y < actual.rows; ++y) {
        for (int index = 0; index < actual.cols * actual.channels(); ++index) {
            if (differs(y, index) && count++ == 0) first = {index, y};
        }
    }
    if (count == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << count << " of " << actual.total() * actual.channels()
                                       << " values differ; the first, at x=" << first.x / actual.channels()
                                       << " y=" << first.y << " channel " << first.x % actual.channels() << ", is "
                                       << valuesOf(actual)(first) << " instead of " << valuesOf(expected)(first);
}

}  // namespace

cv::Mat randomImage(cv::Size size, int type, uint64_t seed) {
    cv::Mat image(size, type);
    cv::Mat values = image.reshape(1);
    cv::RNG random(seed);
    switch (image.depth()) {
    case CV_8U: random.fill(values, cv::RNG::UNIFORM, 0, 256); break;
    case CV_8S: random.fill(values, cv::RNG::UNIFORM, -128, 128); break;
    case CV_16U: random.fill(values, cv::RNG::UNIFORM, 0, 65536); break;
    case CV_16S: random.fill(values, cv::RNG::UNIFORM, -32768, 32768); break;
    case CV_32S: random.fill(values, cv::RNG::UNIFORM, -1000, 1001); break;
    default: random.fill(values, cv::RNG::UNIFORM, 0, 1);
    }
    return image;
}

testing::AssertionResult identical(const cv::Mat& actual, const cv::Mat& expected) {
    if (!sameShape(actual, expected) || actual.type() != expected.type()) return shapeFailure(actual, expected);
    int row = 0;
    while (row < actual.rows && std::memcmp(actual.ptr(row), expected.ptr(row), actual.cols * actual.elemSize()) == 0) {
        ++row;
    }
    if (row == actual.rows) return testing::AssertionSuccess();
    const size_t bytes = actual.elemSize1();
    return noneDiffers(actual, expected, [&](int y, int index) {
        return std::memcmp(actual.ptr(y) + index * bytes, expected.ptr(y) + index * bytes, bytes) != 0;
    });
}

testing::AssertionResult within(const cv::Mat& actual, const cv::Mat& expected, double tolerance) {
    if (actual.empty() || !sameShape(actual, expected)) return shapeFailure(actual, expected);
    const cv::Mat_<double> a = valuesOf(actual);
    const cv::Mat_<double> b = valuesOf(expected);
    return noneDiffers(actual, expected,
                       [&](int y, int index) { return !(std::abs(a(y, index) - b(y, index)) <= tolerance); });
}

double relativeError(const cv::Mat& actual, const cv::Mat& expected) {
    if (actual.empty() || !sameShape(actual, expected)) return NAN;
    const cv::Mat_<double> reference = valuesOf(expected);
    const double difference = cv::norm(valuesOf(actual), reference);
    return difference == 0 ? 0 : difference / cv::norm(reference);
}

cv::Vec2d spreadOf(const cv::Mat& light) {
    const cv::Mat1d shares = valuesOf(light) / cv::sum(light)[0];
    cv::Vec2d mean;
    cv::Vec2d meanSquare;
    for (int y = 0; y < shares.rows; ++y) {
        for (int x = 0; x < shares.cols; ++x) {
            mean += shares(y, x) * cv::Vec2d(x, y);
            meanSquare += shares(y, x) * cv::Vec2d(x * x, y * y);
        }
    }
    const cv::Vec2d variance = meanSquare - mean.mul(mean);
    return {std::sqrt(std::max(variance[0], 0.0)), std::sqrt(std::max(variance[1], 0.0))};
}

testing::AssertionResult refused(const std::function<void()>& call, std::initializer_list<const char*> words) {
    try {
        call();
    } catch (const cv::Exception& error) {
        for (const char* word : words) {
            if (error.err.find(word) == std::string::npos) {
                return testing::AssertionFailure() << '"' << error.err << "\" does not mention \"" << word << '"';
            }
        }
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace gpuproc_test
