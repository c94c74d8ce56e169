#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gpu/context.hpp"

namespace cv::gpuproc::gpu {

enum class FftKind { RealToComplex, ComplexToReal, ComplexToComplex };

/// Where the values of a batch of transforms lie, counted in that side's own elements.
struct FftStrides {
    long long value = 1;
    long long transform = 0;  ///< 0 on both sides: dense.
};

struct FftLayout {
    FftKind kind = FftKind::ComplexToComplex;
    bool isDouble = false;
    std::vector<long long> lengths;  ///< Slowest axis first. Strides other than dense need a single axis.
    long long batch = 1;
    FftStrides in;
    FftStrides out;
};

/// A cuFFT plan in the current context. It serves one stream at a time; the caller brings the work area.
class CufftPlan {
public:
    explicit CufftPlan(const FftLayout& layout);
    CufftPlan(const CufftPlan&) = delete;
    CufftPlan& operator=(const CufftPlan&) = delete;
    ~CufftPlan();

    size_t workBytes() const { return workBytes_; }

    /// Both pointers need complex alignment. ComplexToReal overwrites `in`.
    void run(StreamHandle stream, const void* in, void* out, bool inverse, void* work);

private:
    int handle_ = 0;
    const Context& context_;
    int type_ = 0;
    size_t workBytes_ = 0;
};

std::string cufftVersion();

}  // namespace cv::gpuproc::gpu
