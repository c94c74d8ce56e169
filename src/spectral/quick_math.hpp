// Arithmetic that a GPU does in a few instructions if it may be wrong in the last bits. The exact kinds call
// subroutines, which cost a whole kernel half of its uniform registers.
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

GPUPROC_HD float quickQuotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
    asm("div.full.f32 %0, %0, %1;" : "+f"(dividend) : "f"(divisor));  // within 2 ulp, over the whole range
    return dividend;
#else
    return dividend / divisor;
#endif
}

/// Exact. A GPU converts whole words at least twice as fast as narrower integers.
template <class T>
GPUPROC_HD float quickFloat(T value) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) < sizeof(int)) {
        float result;
        asm("cvt.rn.f32.s32 %0, %1;" : "=f"(result) : "r"(int(value)));
        return result;
    }
#endif
    return float(value);
}

GPUPROC_HD float quickInverseSqrt(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / std::sqrt(value);
#endif
}

GPUPROC_HD float quickExp(float power) {
#ifdef __CUDA_ARCH__
    return __expf(power);
#else
    return std::exp(power);
#endif
}

}  // namespace cv::gpuproc::spectral
