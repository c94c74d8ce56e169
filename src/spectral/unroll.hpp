// Hints for loops that both sides compile.
#pragma once

#include "core/compiler.hpp"
#include "gpu/portable.hpp"

#ifdef __CUDACC__
#define GPUPROC_ROLLED _Pragma("unroll 1")
#define GPUPROC_BUTTERFLY_UNROLL GPUPROC_UNROLL
#elif defined(__CUDA_ARCH_LIST__)  // the tests' emulator, where build time counts for more than speed
#define GPUPROC_ROLLED
#define GPUPROC_BUTTERFLY_UNROLL
#else
#define GPUPROC_ROLLED
#define GPUPROC_BUTTERFLY_UNROLL GPUPROC_HOST_UNROLL
#endif
