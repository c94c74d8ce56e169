// Kernel launches. They are calls rather than <<<>>>, so that the tests' emulator can compile kernels as plain C++.
#pragma once

#include <cstddef>

#include <cuda_runtime.h>

#include "gpu/check.hpp"
#include "gpu/kernel.cuh"

namespace cv::gpuproc::gpu {

/// For __launch_bounds__: as many of the `wanted` blocks as a multiprocessor has room for.
constexpr int blocksAtOnce(int threads, int wanted) {
#if __CUDA_ARCH__ == 750
    constexpr int kMostThreads = 1024;
#else
    constexpr int kMostThreads = 1536;  // some GPUs have more
#endif
    return wanted * threads <= kMostThreads ? wanted : kMostThreads / threads;
}

struct LaunchShape {
    dim3 blocks;
    dim3 threads;
    size_t sharedBytes = 0;
    unsigned clusterBlocks = 1;  ///< Along x. See gpu/cluster.cuh.
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const LaunchShape& grid, StreamHandle stream,
            const Arguments&... arguments) {
    constexpr size_t kSharedBytesWithoutOptIn = 48 * 1024;
    const DeviceLimits& device = limits();
    if (grid.sharedBytes > size_t(device.sharedBytesPerBlock)) {
        check(cudaErrorInvalidConfiguration, "launching a kernel");  // so that imposed limits bind as real ones do
    }
    const auto* address = reinterpret_cast<const void*>(kernel);
    loadKernelOnce(address);
    if (grid.sharedBytes > kSharedBytesWithoutOptIn) {
        // Always the maximum, so that threads which launch one kernel cannot lower each other's setting.
        // Such a kernel therefore has no static shared memory.
        check(cudaFuncSetAttribute(address, cudaFuncAttributeMaxDynamicSharedMemorySize, device.sharedBytesPerBlock),
              "raising a kernel's shared memory");
    }
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.sharedBytes, stream, attributes, 0};
    if (device.runsHopperCode && takesOverlap(stream)) {
        cudaLaunchAttribute& overlap = attributes[config.numAttrs++];
        overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        overlap.val.programmaticStreamSerializationAllowed = 1;
    }
    if (grid.clusterBlocks > 1) {
        cudaLaunchAttribute& cluster = attributes[config.numAttrs++];
        cluster.id = cudaLaunchAttributeClusterDimension;
        cluster.val.clusterDim = {grid.clusterBlocks, 1, 1};
    }
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace cv::gpuproc::gpu
