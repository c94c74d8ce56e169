#pragma once

#include "batch/operation.hpp"

namespace app {

inline const Flag kMask = {"--mask", "FILE|nan", "Pixels to leave out: non-zero in FILE, or not finite"};

/// The pixels that --mask leaves out.
class Mask {
public:
    Mask() = default;
    explicit Mask(const Arguments& arguments);

    bool isGiven() const { return marksNan_ || !marked_.empty(); }

    /// Returns an 8UC1 mask of them, or an empty one without the flag. Throws if its size is another.
    cv::Mat over(const cv::Mat& image) const;

    /// The same with the file's own holes. A pixel is a hole if any of its bands is.
    cv::Mat withHolesOf(const Task& task) const;

private:
    bool marksNan_ = false;
    cv::Mat marked_;
};

}  // namespace app
