// Reductions within a block, and the kernel of core/reduce_each.hpp.
#pragma once

#include <cstring>

#include "core/reduce_each_launch.hpp"
#include "core/steps.cuh"

namespace cv::gpuproc {

/// Combines the values of each `kLanes` neighbouring lanes, a power of two, and gives all of them the result.
template <class Reduction, int kLanes>
__device__ __forceinline__ typename Reduction::Result reduceLanes(typename Reduction::Result value) {
    constexpr int kWords = sizeof(value) / sizeof(unsigned);
    static_assert(kWords * sizeof(unsigned) == sizeof(value));
    GPUPROC_UNROLL
    for (int flip = kLanes / 2; flip > 0; flip /= 2) {
        unsigned words[kWords];
        memcpy(words, &value, sizeof(value));
        GPUPROC_UNROLL
        for (unsigned& word : words) word = __shfl_xor_sync(gpu::kAllLanes, word, flip);
        typename Reduction::Result other;
        memcpy(static_cast<void*>(&other), words, sizeof(value));
        value = Reduction::combine(value, other);
    }
    return value;
}

/// Gives every thread of a block the combination of their values, which must not depend on the order of its two
/// arguments. It passes one barrier. `ofWarps` is shared memory with an entry for each warp.
template <class Reduction, int kWarps>
__device__ __forceinline__ typename Reduction::Result reduceBlock(typename Reduction::Result value,
                                                                  typename Reduction::Result (&ofWarps)[kWarps]) {
    constexpr int kLanes = kWarps > 16 ? 32 : kWarps > 8 ? 16 : kWarps > 4 ? 8 : kWarps > 2 ? 4 : kWarps;
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    value = reduceLanes<Reduction, gpu::kWarp>(value);
    if (thread % gpu::kWarp == 0) ofWarps[thread / gpu::kWarp] = value;
    __syncthreads();
    return reduceLanes<Reduction, kLanes>(thread % kLanes < kWarps ? ofWarps[thread % kLanes] : Reduction::identity());
}

/// Each item has `shares` blocks, which take runs of its points in turn, whatever the rows.
template <class Reduction>
__global__ void __launch_bounds__(kStepThreads)
    reductionsKernel(int width, int height, unsigned shares, const __grid_constant__ Reduction reduction,
                     typename Reduction::Result* slots) {
    using Result = typename Reduction::Result;
    gpu::awaitPredecessor();
    const int item = int(blockIdx.x / shares);
    Result result = Reduction::identity();
    for (unsigned point = blockIdx.x % shares * kStepThreads + threadIdx.x; point < unsigned(width) * height;
         point += shares * kStepThreads) {
        result = Reduction::combine(result, reduction(int(point % width), int(point / width), item));
    }
    result = reduceBlock<Reduction>(result, *gpu::dynamicShared<Result[kStepThreads / gpu::kWarp]>());
    if (threadIdx.x == 0) slots[blockIdx.x] = result;
}

/// The second pass: over the results of each item's blocks.
template <class Reduction>
struct CombineShares : CombineSlots<Reduction> {
    int shares;

    GPUPROC_HD typename Reduction::Result operator()(int x, int /*y*/, int item) const {
        return this->slots[size_t(item) * shares + x];
    }
};

template <class Reduction>
void launchReductions(gpu::StreamHandle stream, int width, int height, int items, const Reduction& reduction,
                      typename Reduction::Result* slots) {
    const size_t sharedBytes = kStepThreads / gpu::kWarp * sizeof(*slots);
    const int shares = blocksOfEach(width, height);
    auto* ofBlocks = shares == 1 ? slots : slots + items;
    launchKernel(reductionsKernel<Reduction>, {dim3(items * shares), dim3(kStepThreads), sharedBytes}, stream, width,
                 height, unsigned(shares), reduction, ofBlocks);
    if (shares == 1) return;
    launchKernel(reductionsKernel<CombineShares<Reduction>>, {dim3(items), dim3(kStepThreads), sharedBytes}, stream,
                 shares, 1, 1U, CombineShares<Reduction>{{ofBlocks}, shares}, slots);
}

}  // namespace cv::gpuproc

#define GPUPROC_REDUCTION_OF_EACH(...) \
    template void launchReductions(gpu::StreamHandle, int, int, int, const __VA_ARGS__&, __VA_ARGS__::Result*)
