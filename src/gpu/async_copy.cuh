// Copies from global to shared memory that need no registers and do not stall the thread. Before Ampere they are
// plain copies. A thread waits only for its own; others need a barrier after that.
#pragma once

#include "gpu/launch.cuh"

namespace cv::gpuproc::gpu {

template <class T>
__device__ __forceinline__ void startCopy(const T& global, T& shared) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    [[maybe_unused]] const auto address = unsigned(__cvta_generic_to_shared(&shared));
    if constexpr (sizeof(T) == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(&global) : "memory");
    } else if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(&global), "n"(sizeof(T))
                     : "memory");
    } else {
        shared = global;
    }
#else
    shared = global;
#endif
}

/// Makes a batch of the copies started since the last call, even of none.
__device__ __forceinline__ void endCopyBatch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all batches but the latest `kUnfinished`.
template <int kUnfinished = 0>
__device__ __forceinline__ void awaitCopies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(kUnfinished) : "memory");
#endif
}

}  // namespace cv::gpuproc::gpu
