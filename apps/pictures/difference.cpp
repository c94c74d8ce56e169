#include "pictures/difference.hpp"

#include <cmath>
#include <limits>

namespace app {

void Difference::add(const cv::Mat& reference, const cv::Mat& image, double white) {
    peak_ = std::max(peak_, white);
    for (int y = 0; y < image.rows; ++y) {
        const cv::Mat_<double> expected = reference.row(y).reshape(1);
        const cv::Mat_<double> actual = image.row(y).reshape(1);
        for (int x = 0; x < actual.cols; ++x) {
            const double a = expected(0, x);
            const double b = actual(0, x);
            if (white == 1 && std::isfinite(a)) peak_ = std::max(peak_, std::abs(a));
            if (a == b || (std::isnan(a) && std::isnan(b))) continue;
            const double distance = std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
            largest_ = std::max(largest_, distance);
            squares_ += distance * distance;
            ++differing_;
        }
        values_ += actual.cols;
    }
}

double Difference::psnr() const { return 10 * std::log10(peak_ * peak_ * static_cast<double>(values_) / squares_); }

}  // namespace app
