#pragma once

#include <cuda_runtime_api.h>

namespace cv::gpuproc::gpu {

/// Throws a cv::Exception that names `action` unless `status` is success.
void check(cudaError_t status, const char* action);

/// Loads a trivial kernel, which fails if the library holds no code for the current device.
cudaError_t probeKernel(cudaFuncAttributes* attributes);

}  // namespace cv::gpuproc::gpu
