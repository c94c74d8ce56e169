// Where core/steps.hpp meets the kernels of core/steps.cuh.
#pragma once

#include "gpu/portable.hpp"

namespace cv::gpuproc {

/// The most blocks of a reduction: enough to fill a GPU, and few enough for one block to combine their results.
inline constexpr int kReductionSlots = 1024;

/// The base of reductions that add up their points' values.
template <class T>
struct Adding {
    using Result = T;

    GPUPROC_HD static Result identity() { return {}; }
    GPUPROC_HD static Result combine(Result a, Result b) { return a + b; }
};

template <class Step>
void launchStep(gpu::StreamHandle stream, int width, int height, const Step& step);

template <class Reduction>
void launchReduction(gpu::StreamHandle stream, int width, int height, const Reduction& reduction,
                     typename Reduction::Result* slots);

}  // namespace cv::gpuproc
