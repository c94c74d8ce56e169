// What host code and kernels both need to know about CUDA. No CUDA or OpenCV header is included.
#pragma once

#ifdef __CUDACC__
#define GPUPROC_HD __host__ __device__ __forceinline__
#define GPUPROC_UNROLL _Pragma("unroll")
#else
#define GPUPROC_HD inline
#define GPUPROC_UNROLL
#endif

struct CUstream_st;

namespace cv::gpuproc::gpu {

using StreamHandle = CUstream_st*;

inline constexpr int kWarp = 32;

/// Calls into .cu files stand under `if constexpr (gpu::kBuilt)`, so a build without CUDA needs no stubs for them.
inline constexpr bool kBuilt = GPUPROC_WITH_CUDA != 0;

/// The same pointer to global memory, but the compiler no longer knows how it came about. A 32-bit index into it then
/// takes one instruction, where the compiler would redo the whole sum in 64 bits.
template <class T>
GPUPROC_HD T* opaque(T* pointer) {
#ifdef __CUDA_ARCH__
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
#endif
    return pointer;
}

/// What launches are sized by.
struct DeviceLimits {
    int multiprocessors = 0;
    int sharedBytesPerBlock = 0;        ///< With the opt-in, which launch() takes care of.
    bool runsHopperCode = false;        ///< Or newer: launches overlap, and may have clusters.
    bool hasMemoryPools = false;        ///< Some virtual GPUs have none.
    bool takesLargeParameters = false;  ///< Kernel parameters of over 4 KB, which need driver 530.
};

/// Of the current context's GPU.
const DeviceLimits& limits();

}  // namespace cv::gpuproc::gpu
