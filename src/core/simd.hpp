// Host loops that use AVX2 where the processor has it, in a library built for any x86-64.
#pragma once

#include <opencv2/core/utility.hpp>

namespace cv::gpuproc {

// Under AddressSanitizer, inlining everything takes minutes to compile.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define GPUPROC_HAS_AVX2_PATH
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void runWithAvx2(const Work& work) {
    work();
}
#endif

/// Calls `work`, compiled with all that it calls for the widest vectors at hand. The results are the same either way.
template <class Work>
void runVectorised(const Work& work) {
#ifdef GPUPROC_HAS_AVX2_PATH
    if (checkHardwareSupport(CV_CPU_AVX2)) return runWithAvx2(work);
#endif
    work();
}

}  // namespace cv::gpuproc
