// Where core/steps.hpp meets the kernels of core/steps.cuh.
#pragma once

#include "gpu/portable.hpp"

namespace cv::gpuproc {

inline constexpr int kReductionSlots = 1024;

template <class Step>
void launchStep(gpu::StreamHandle stream, int width, int height, const Step& step);

template <class Reduction>
void launchReduction(gpu::StreamHandle stream, int width, int height, const Reduction& reduction,
                     typename Reduction::Result* slots);

}  // namespace cv::gpuproc
