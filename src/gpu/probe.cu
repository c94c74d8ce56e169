#include "gpu/launch.cuh"

namespace cv::gpuproc::gpu {
namespace {

__global__ void emptyKernel() {}

}  // namespace

std::vector<int> compiledArchitectures() { return {__CUDA_ARCH_LIST__}; }

cudaError_t probeKernel(cudaFuncAttributes* attributes) {
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(emptyKernel));
}

int probeLargestCluster(int sharedBytes) {
    const char* action = "finding the largest cluster";
    const auto* kernel = reinterpret_cast<const void*>(emptyKernel);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), action);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes), action);
    const cudaLaunchConfig_t config{dim3(2 * kPortableCluster), dim3(kWarp), size_t(sharedBytes), nullptr, nullptr, 0};
    int blocks = 0;
    check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config), action);
    return blocks < 2 * kPortableCluster ? blocks : 2 * kPortableCluster;
}

}  // namespace cv::gpuproc::gpu
