#pragma once

#include <opencv2/core.hpp>

#include "core/array.hpp"
#include "resize/job.hpp"

namespace cv::gpuproc::resizing {

inline constexpr Accepts kResizable{depthSet(k8U, k16U, k16S, k32F, k64F), CV_CN_MAX};

/// A checked request to resize an image of some size and type.
class Geometry {
public:
    /// Takes the arguments of cv::resize. `sizeName` is what errors call `size`.
    Geometry(Size source, int type, Size size, Point2d factors, int interpolation, const char* sizeName);

    Size size() const { return size_; }
    Job job(const View& src, const View& dst) const;
    void runOnCpu(const Mat& src, OutputArray dst) const;

private:
    Method chooseMethod(int type) const;

    Size source_;
    Size size_;
    Point2d ratio_;
    bool fromFactors_;
    int interpolation_;
    Method method_;
};

}  // namespace cv::gpuproc::resizing
