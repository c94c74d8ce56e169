// Blocks that reach each other's dynamic shared memory. On a GPU before Hopper every cluster is a single block.
#pragma once

#include "gpu/launch.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define GPUPROC_HAS_CLUSTERS
#endif

namespace cv::gpuproc::gpu {

/// The two halves of a barrier for all threads of the cluster, which orders their shared memory.
__device__ __forceinline__ void arriveAtCluster() {
#ifdef GPUPROC_HAS_CLUSTERS
    asm volatile("barrier.cluster.arrive;" ::: "memory");
#endif
}

/// An arrival that publishes nothing, and so does not wait for the thread's earlier stores.
__device__ __forceinline__ void signalCluster() {
#ifdef GPUPROC_HAS_CLUSTERS
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

__device__ __forceinline__ void awaitCluster() {
#ifdef GPUPROC_HAS_CLUSTERS
    asm volatile("barrier.cluster.wait;" ::: "memory");
#elif !defined(__CUDACC__)
    emulator::clusterBarrier();
#endif
}

/// Returns where `local`, in this block's shared memory, is in that of the cluster's block `rank`.
template <class T>
__device__ __forceinline__ T* inBlock(T* local, [[maybe_unused]] unsigned rank) {
#ifdef GPUPROC_HAS_CLUSTERS
    return static_cast<T*>(__cluster_map_shared_rank(local, rank));
#elif !defined(__CUDACC__)
    return static_cast<T*>(emulator::inBlock(local, rank));
#else
    return local;
#endif
}

}  // namespace cv::gpuproc::gpu
