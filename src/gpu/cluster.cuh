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

#ifdef GPUPROC_HAS_CLUSTERS
/// Where `local`, in this block's shared memory, is in that of the cluster's block `rank`.
__device__ __forceinline__ unsigned addressInBlock(const void* local, unsigned rank) {
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(unsigned(__cvta_generic_to_shared(local))), "r"(rank));
    return address;
}
#endif

/// Reads what block `rank` has where this one has `local`.
__device__ __forceinline__ float2 loadFromBlock(float2* local, [[maybe_unused]] unsigned rank) {
#ifdef GPUPROC_HAS_CLUSTERS
    float2 value;
    asm volatile("ld.shared::cluster.v2.f32 {%0, %1}, [%2];"
                 : "=f"(value.x), "=f"(value.y)
                 : "r"(addressInBlock(local, rank)));
    return value;
#elif !defined(__CUDACC__)
    return *static_cast<float2*>(emulator::inBlock(local, rank));
#else
    return *local;
#endif
}

__device__ __forceinline__ void storeInBlock(float2* local, [[maybe_unused]] unsigned rank, float2 value) {
#ifdef GPUPROC_HAS_CLUSTERS
    asm volatile("st.shared::cluster.v2.f32 [%0], {%1, %2};" ::"r"(addressInBlock(local, rank)), "f"(value.x),
                 "f"(value.y));
#elif !defined(__CUDACC__)
    *static_cast<float2*>(emulator::inBlock(local, rank)) = value;
#else
    *local = value;
#endif
}

}  // namespace cv::gpuproc::gpu
