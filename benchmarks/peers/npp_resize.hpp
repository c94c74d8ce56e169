#pragma once

#include <opencv2/gpuproc/device_mat.hpp>

namespace gpuproc_bench {

/// Whether the toolkit has NPP, and NPP has a counterpart of this resize.
bool nppServes(int mode, cv::Size from, cv::Size to);

/// Both linear modes map to NPP's linear, area to its super-sampling, and Lanczos4 to its cheaper 3-lobe Lanczos.
void nppResize(const cv::cuda::GpuMat& src, cv::cuda::GpuMat& dst, int mode, const cv::gpuproc::Stream& stream);

}  // namespace gpuproc_bench
