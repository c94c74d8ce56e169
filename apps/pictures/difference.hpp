#pragma once

#include <opencv2/core/mat.hpp>

namespace app {

/// How far images are from their references, value by value.
class Difference {
public:
    /// Takes two images of one size and channel count. NaN equals NaN, and is infinitely far from any number.
    /// `white` is that of their integer type, or 1 for floats.
    void add(const cv::Mat& reference, const cv::Mat& image, double white);

    double largest() const { return largest_; }
    size_t differing() const { return differing_; }
    size_t values() const { return values_; }
    double differingShare() const { return static_cast<double>(differing_) / static_cast<double>(values_); }

    /// The white of an integer depth. Between floats it is the reference's largest magnitude, and at least 1.
    double peak() const { return peak_; }
    double psnr() const;

private:
    double largest_ = 0;
    double squares_ = 0;
    double peak_ = 1;
    size_t differing_ = 0;
    size_t values_ = 0;
};

}  // namespace app
