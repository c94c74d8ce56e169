// Keeps address arithmetic short. Left alone, the compiler takes a sum apart and redoes it in 64 bits for each value,
// which costs more than the value's share of a butterfly.
#pragma once

#include "gpu/kernel.cuh"
#include "spectral/butterflies.hpp"
#include "spectral/tiled/line_plan.hpp"

namespace cv::gpuproc::spectral::tiled {

using gpu::opaque;

/// The same number, but the compiler no longer knows how it came about.
__device__ __forceinline__ int opaque(int number) {
#ifdef __CUDA_ARCH__
    if (!kPlanIsFixed) asm("" : "+r"(number));
#endif
    return number;
}

/// threadIdx.x, such that nothing that follows from it stays in a register from one pass to the next.
__device__ __forceinline__ int freshThreadIndex() {
    int index = int(threadIdx.x);
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    if (kPlanIsFixed) __builtin_assume(unsigned(index) < 1024);
#endif
    return index;
}

__device__ __forceinline__ uint3 freshBlockIndex() {
    uint3 index = blockIdx;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(index.x));
    asm volatile("mov.u32 %0, %%ctaid.y;" : "=r"(index.y));
    asm volatile("mov.u32 %0, %%ctaid.z;" : "=r"(index.z));
#endif
    return index;
}

/// A butterfly's values in shared memory. With a stride in bytes, each address is one instruction.
struct Strided {
    Complexf* first;
    int bytes;

    __device__ __forceinline__ Complexf& operator[](int index) const {
        return *reinterpret_cast<Complexf*>(reinterpret_cast<char*>(first) + index * bytes);
    }

    /// A large butterfly has no registers to spare for its addresses, so it works them out anew for its results.
    template <int Radix>
    __device__ __forceinline__ Strided again() const {
        return {first, Radix > 14 && !kPlanIsFixed ? bytes + (freshThreadIndex() >> 10)
                                                   : bytes};  // no block has over 2^10 threads
    }
};

/// Calls `visit` with every `stride`-th number from `first`, which is less than that, up to `end`.
template <class Visit>
__device__ __forceinline__ void forEachIndex(int first, int end, int stride, const Visit& visit) {
    if constexpr (kPlanIsFixed) {
        GPUPROC_ROLLED
        for (int start = 0; start < end; start += stride) {
            if (end % stride == 0 || start + first < end) visit(start + first);
        }
    } else {
        GPUPROC_ROLLED
        for (int index = first; index < end; index += stride) visit(index);
    }
}

struct Iteration {
    int at;
    int count;   ///< Of the steps before it.
    bool leads;  ///< Its batch, which the compiler knows.
};

/// Runs `use(step, fetch(step))` from `first` up to `end`. The fetches of a batch are all in flight at once, those of
/// the last and shorter one too.
template <int Batch, class Fetch, class Use>
__device__ __forceinline__ void inBatches(int first, int end, int stride, const Fetch& fetch, const Use& use) {
    GPUPROC_ROLLED
    for (int count = 0; first < end; first += Batch * stride, count += Batch) {
        const int start = opaque(first);
        const int before = opaque(count);
        const int left = opaque(end - first);
        // A value that is not always set would hold its register from the kernel's start.
        decltype(fetch(Iteration())) fetched[Batch] = {};
        GPUPROC_UNROLL
        for (int i = 0; i < Batch; ++i) {
            if (i == 0 || i * stride < left) fetched[i] = fetch(Iteration{start + i * stride, before + i, i == 0});
        }
        GPUPROC_UNROLL
        for (int i = 0; i < Batch; ++i) {
            // Leaving early, rather than skipping, lets each step reuse what the ones before it worked out.
            if (i > 0 && i * stride >= left) break;
            use(Iteration{start + i * stride, before + i, i == 0}, fetched[i]);
        }
    }
}

/// The same for fetches from shared memory, which are quick enough for the last few to go one by one.
template <class Fetch, class Use>
__device__ __forceinline__ void inFours(int first, int end, int stride, const Fetch& fetch, const Use& use) {
    constexpr int kBatch = 4;
    int count = 0;
    GPUPROC_ROLLED
    for (; first + (kBatch - 1) * stride < end; first += kBatch * stride, count += kBatch) {
        const int start = opaque(first);
        const int before = opaque(count);
        decltype(fetch(Iteration())) fetched[kBatch];
        GPUPROC_UNROLL
        for (int i = 0; i < kBatch; ++i) fetched[i] = fetch(Iteration{start + i * stride, before + i, i == 0});
        GPUPROC_UNROLL
        for (int i = 0; i < kBatch; ++i) use(Iteration{start + i * stride, before + i, i == 0}, fetched[i]);
    }
    GPUPROC_ROLLED
    for (; first < end; first += stride, ++count)
        use(Iteration{first, count, true}, fetch(Iteration{first, count, true}));
}

/// The same with no loop left. `first` is less than `stride`, which like `bound` is a constant.
template <int Batch, class Fetch, class Use>
__device__ __forceinline__ void unrolled(int first, int end, int stride, int bound, const Fetch& fetch,
                                         const Use& use) {
    const auto isWithin = [&](int count) {
        return count * stride < bound && ((count + 1) * stride <= end || first + count * stride < end);
    };
    GPUPROC_UNROLL
    for (int before = 0; before * stride < bound; before += Batch) {
        const auto step = [&](int i) { return Iteration{first + (before + i) * stride, before + i, before + i == 0}; };
        decltype(fetch(Iteration())) fetched[Batch] = {};
        GPUPROC_UNROLL
        for (int i = 0; i < Batch; ++i) {
            if (isWithin(before + i)) fetched[i] = fetch(step(i));
        }
        GPUPROC_UNROLL
        for (int i = 0; i < Batch; ++i) {
            if (isWithin(before + i)) use(step(i), fetched[i]);
        }
    }
}

/// In place of a batch's size, it chooses inFours().
inline constexpr int kFromShared = 0;

/// `bound` follows from the plan alone, and is at least `end`.
template <int Batch, bool kUnrolls = kPlanIsFixed, class Fetch, class Use>
__device__ __forceinline__ void forEachIteration(int first, int end, int stride, [[maybe_unused]] int bound,
                                                 const Fetch& fetch, const Use& use) {
    if constexpr (kUnrolls) {
        unrolled<Batch == kFromShared ? 4 : Batch>(first, end, stride, bound, fetch, use);
    } else if constexpr (Batch == kFromShared) {
        inFours(first, end, stride, fetch, use);
    } else {
        inBatches<Batch>(first, end, stride, fetch, use);
    }
}

}  // namespace cv::gpuproc::spectral::tiled
