// Hopper's clusters: neighbouring blocks that run at the same time and reach each other's shared memory. A launch may
// have them if DeviceLimits::runsHopperCode.
#pragma once

#include "gpu/kernel.cuh"

namespace cv::gpuproc::gpu {

/// A barrier for all threads of the cluster.
__device__ __forceinline__ void syncCluster() {
#if !defined(__CUDACC__) || __CUDA_ARCH__ >= 900
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
#endif
}

/// The same place in the shared memory of another block. That block must have started, and may not have ended.
template <class T>
__device__ __forceinline__ T& inBlock([[maybe_unused]] unsigned rank, T& own) {
#if !defined(__CUDACC__) || __CUDA_ARCH__ >= 900
    return *static_cast<T*>(__cluster_map_shared_rank(&own, rank));
#else
    return own;
#endif
}

}  // namespace cv::gpuproc::gpu
