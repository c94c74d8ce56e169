// Kernels for the steps and reductions of core/steps.hpp.
#pragma once

#include "core/launch.cuh"
#include "core/step_launch.hpp"
#include "core/view.hpp"

namespace cv::gpuproc {

/// A power of two, as the halving in reductionKernel needs.
inline constexpr int kStepThreads = 256;

/// A block as wide as the rectangle needs, so that thin rectangles still fill their warps.
inline dim3 stepBlock(int width) {
    unsigned across = 1;
    while (across < unsigned(lesser(width, kStepThreads / 2))) across *= 2;
    return {across, kStepThreads / across};
}

/// 0 leaves the registers to the compiler.
template <class Step, class = void>
struct BlocksAtOnce : std::integral_constant<int, 0> {};
template <class Step>
struct BlocksAtOnce<Step, std::void_t<decltype(Step::kBlocksAtOnce)>>
    : std::integral_constant<int, Step::kBlocksAtOnce> {};

template <class Step>
__global__ void __launch_bounds__(kStepThreads, BlocksAtOnce<Step>::value)
    stepKernel(int width, int height, const __grid_constant__ Step step) {
    gpu::awaitPredecessor();
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= unsigned(width)) return;
    for (unsigned y = blockIdx.y * blockDim.y + threadIdx.y; y < unsigned(height); y += gridDim.y * blockDim.y) {
        step(int(x), int(y));
    }
}

template <class Step>
void launchStep(gpu::StreamHandle stream, int width, int height, const Step& step) {
    if (width == 0 || height == 0) return;
    // Blocks are started too slowly to saturate memory with one point a thread, so large rectangles get fewer.
    constexpr unsigned kBlocksPerMultiprocessor = 32;
    const dim3 block = height == 1 ? dim3(kStepThreads) : stepBlock(width);
    const unsigned across = divideUp(unsigned(width), block.x);
    const unsigned enough = divideUp(kBlocksPerMultiprocessor * gpu::limits().multiprocessors, across);
    const dim3 blocks(across, lesser(divideUp(unsigned(height), block.y), enough));
    launchKernel(stepKernel<Step>, {blocks, block}, stream, width, height, step);
}

template <class Reduction>
__global__ void __launch_bounds__(kStepThreads)
    reductionKernel(int width, int height, const __grid_constant__ Reduction reduction,
                    typename Reduction::Result* slots) {
    using Result = typename Reduction::Result;
    gpu::awaitPredecessor();
    Result result = Reduction::identity();
    for (unsigned y = blockIdx.y * blockDim.y + threadIdx.y; y < unsigned(height); y += gridDim.y * blockDim.y) {
        for (unsigned x = blockIdx.x * blockDim.x + threadIdx.x; x < unsigned(width); x += gridDim.x * blockDim.x) {
            result = Reduction::combine(result, reduction(int(x), int(y)));
        }
    }
    Result* partial = gpu::dynamicShared<Result>();
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    partial[thread] = result;
    for (unsigned half = kStepThreads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (thread < half) partial[thread] = Reduction::combine(partial[thread], partial[thread + half]);
    }
    if (thread == 0) slots[blockIdx.y * gridDim.x + blockIdx.x] = partial[0];
}

/// The second pass of a reduction: over the blocks' results.
template <class Reduction>
struct CombineSlots {
    using Result = typename Reduction::Result;
    const Result* slots;

    GPUPROC_HD static Result identity() { return Reduction::identity(); }
    GPUPROC_HD static Result combine(Result a, Result b) { return Reduction::combine(a, b); }
    GPUPROC_HD Result operator()(int x, int /*y*/) const { return slots[x]; }
};

template <class Reduction>
void launchReduction(gpu::StreamHandle stream, int width, int height, const Reduction& reduction,
                     typename Reduction::Result* slots) {
    const size_t sharedBytes = kStepThreads * sizeof(*slots);
    const dim3 block = height == 1 ? dim3(kStepThreads) : stepBlock(width);
    const unsigned across = clamped(divideUp(unsigned(width), block.x), 1U, unsigned(kReductionSlots));
    const unsigned down = clamped(divideUp(unsigned(height), block.y), 1U, kReductionSlots / across);
    launchKernel(reductionKernel<Reduction>, {dim3(across, down), block, sharedBytes}, stream, width, height, reduction,
                 slots);
    launchKernel(reductionKernel<CombineSlots<Reduction>>, {dim3(1), dim3(kStepThreads), sharedBytes}, stream,
                 int(across * down), 1, CombineSlots<Reduction>{slots}, slots);
}

}  // namespace cv::gpuproc

#define GPUPROC_STEP(...) template void launchStep(gpu::StreamHandle, int, int, const __VA_ARGS__&)
#define GPUPROC_REDUCTION(...) \
    template void launchReduction(gpu::StreamHandle, int, int, const __VA_ARGS__&, __VA_ARGS__::Result*)
