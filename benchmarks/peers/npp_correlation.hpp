// NPP's counterparts of filter2D and matchTemplate, for 8UC1 and 32FC1. Both are empty if the toolkit has no NPP.
#pragma once

#include <functional>

#include <opencv2/gpuproc/device_mat.hpp>

namespace gpuproc_bench {

using NppCall = std::function<void(const cv::cuda::GpuMat& src, cv::cuda::GpuMat& dst)>;

/// With a replicated border, which is the only one that NPP has. The kernel's sides are odd.
NppCall nppFilter(const cv::Mat1f& kernel, const cv::gpuproc::Stream& stream);

/// TM_CCOEFF_NORMED or TM_CCORR_NORMED, over images of this size.
NppCall nppMatch(cv::Size image, const cv::Mat& templ, int method, const cv::gpuproc::Stream& stream);

}  // namespace gpuproc_bench
