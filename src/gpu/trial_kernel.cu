#include "gpu/launch.cuh"

namespace cv::gpuproc::gpu {
namespace {

__global__ void emptyKernel() {}

}  // namespace

std::vector<int> compiledArchitectures() { return {__CUDA_ARCH_LIST__}; }

cudaError_t loadTrialKernel(cudaFuncAttributes* attributes) {
    return loadKernel(reinterpret_cast<const void*>(emptyKernel), attributes);
}

}  // namespace cv::gpuproc::gpu
