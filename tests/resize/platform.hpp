#pragma once

#include "support/routes.hpp"

namespace gpuproc_test {

/// The kernels give the bits of cv::resize on x86-64. Elsewhere it has its own, and platform_test.cpp judges them.
#if defined(__x86_64__) || defined(_M_X64)
inline constexpr bool kOpenCvIsTheReference = true;
#else
inline constexpr bool kOpenCvIsTheReference = false;
#endif

/// For tests that hold a back end to the bits of this machine's cv::resize.
template <class Fixture>
class JudgedByOpenCv : public Fixture {
protected:
    void SetUp() override {
        if (!kOpenCvIsTheReference && runsKernels()) GTEST_SKIP() << "cv::resize is no reference for the GPU here";
        Fixture::SetUp();
    }

private:
    static bool runsKernels() {
        if constexpr (std::is_same_v<Fixture, RouteTest>) {
            return Fixture::GetParam().backend != gp::Backend::Cpu;
        } else {
            return true;
        }
    }
};

}  // namespace gpuproc_test
