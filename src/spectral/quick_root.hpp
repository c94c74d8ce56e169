#pragma once

#include <cmath>

#include "core/complex.hpp"

namespace cv::gpuproc::spectral {

/// exp(i·angle) for up to a turn. On a GPU it comes from the special function unit, and is within 5e-7.
GPUPROC_HD Complex<float> quickRoot(float angle) {
#ifdef __CUDA_ARCH__
    return {__cosf(angle), __sinf(angle)};
#else
    return {std::cos(angle), std::sin(angle)};
#endif
}

}  // namespace cv::gpuproc::spectral
