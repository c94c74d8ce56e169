#include "files/pixel_map.hpp"

#include <cmath>

#include <opencv2/core.hpp>

namespace app {

PixelMap PixelMap::ofResize(cv::Point2d factors) {
    return {{factors.x, 0, (factors.x - 1) / 2, 0, factors.y, (factors.y - 1) / 2}};
}

PixelMap PixelMap::ofNearest(cv::Point2d factors, cv::Size result) {
    const auto meanShift = [](double factor, int length) {
        const double step = 1 / factor;  // rounded as in cv::resize
        double sum = 0;
        for (int at = 0; at < length; ++at) sum += at - std::floor(at * step) * factor;
        return sum / length;
    };
    return {{factors.x, 0, meanShift(factors.x, result.width), 0, factors.y, meanShift(factors.y, result.height)}};
}

cv::Matx33d PixelMap::homogeneous() const {
    return {matrix(0, 0), matrix(0, 1), matrix(0, 2), matrix(1, 0), matrix(1, 1), matrix(1, 2), 0, 0, 1};
}

bool PixelMap::keepsAxes() const {
    return matrix(0, 1) == 0 && matrix(1, 0) == 0 && matrix(0, 0) > 0 && matrix(1, 1) > 0;
}

cv::Point2d PixelMap::zoom(double aspect) const {
    if (keepsAxes()) return {matrix(0, 0), matrix(1, 1)};
    const cv::Matx22d back = cv::Matx22d::diag({1, aspect}) * matrix.get_minor<2, 2>(0, 0).inv();
    return {1 / cv::norm(back.col(0)), aspect / cv::norm(back.col(1))};
}

}  // namespace app
