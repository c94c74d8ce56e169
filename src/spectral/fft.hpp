#pragma once

#include <memory>

#include "core/site.hpp"
#include "spectral/shape.hpp"

namespace cv::gpuproc::spectral {

/// A real array's spectrum is its non-redundant half: halfWidth() complex values where it had `width`.
enum class Domain { Real, Complex };

/// An unscaled DFT of any size in O(n log n), by cuFFT or on the CPU. It is a plan in the sense of core/plans.hpp.
class Fft {
public:
    /// `depth` is k32F or k64F.
    Fft(const Site& site, const Shape& shape, int depth, Domain domain);
    ~Fft();

    /// Pointers need complex alignment. Complex transforms may be in place, real ones not.
    void forward(const Site& site, const void* in, void* out);
    /// A real inverse overwrites `in`, which must be the half of a Hermitian spectrum.
    void inverse(const Site& site, void* in, void* out);

    size_t bytes() const;

    class Engine;

private:
    std::unique_ptr<Engine> engine_;
};

/// The least even size from `size` up that transforms are fastest at, for callers that are free to pad.
int fastSize(int size);

}  // namespace cv::gpuproc::spectral
