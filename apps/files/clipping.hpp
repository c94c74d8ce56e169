#pragma once

#include "files/image.hpp"

namespace app {

/// Converts results to their file's sample type, and keeps count of what does not fit.
class Clipping {
public:
    /// Multiplies by `scale`, rounds, and clips to the range of such samples.
    cv::Mat convert(const cv::Mat& values, const Samples& samples, double scale);

    /// Returns a warning for all conversions so far, or nothing.
    std::string warning() const;

private:
    size_t clipped_ = 0;
    double lost_ = 0;
    double total_ = 0;
    std::string range_;
};

}  // namespace app
