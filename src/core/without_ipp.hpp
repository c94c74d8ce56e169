#pragma once

#include <opencv2/core.hpp>

namespace cv::gpuproc {

/// IPP's results differ from OpenCV's own. The switch is the calling thread's.
class WithoutIpp {
public:
    WithoutIpp() : wasOn_(ipp::useIPP()) {
        if (wasOn_) ipp::setUseIPP(false);
    }
    WithoutIpp(const WithoutIpp&) = delete;
    WithoutIpp& operator=(const WithoutIpp&) = delete;
    ~WithoutIpp() {
        if (wasOn_) ipp::setUseIPP(true);
    }

private:
    bool wasOn_;
};

}  // namespace cv::gpuproc
