#pragma once

#include "core/retry.hpp"
#include "gpu/launch.cuh"

namespace cv::gpuproc {

/// How operations launch their kernels. A kernel's code is loaded at its first launch, which may find the GPU full.
template <class Kernel, class... Arguments>
void launchKernel(Kernel* kernel, const gpu::LaunchShape& grid, gpu::StreamHandle stream,
                  const Arguments&... arguments) {
    retryAfterDroppingCaches([&] { gpu::launch(kernel, grid, stream, arguments...); }, stream);
}

}  // namespace cv::gpuproc
