#pragma once

#include <memory>

#include "core/site.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::spectral {

/// A dense array [batch][slices][height][width][lanes], transformed along slices, height and width.
struct Shape {
    int width = 1;
    int height = 1;
    int slices = 1;
    int batch = 1;
    int lanes = 1;  ///< More than one only with a single axis: the columns of an image are `lanes` transforms.

    int halfWidth() const { return width / 2 + 1; }
    /// Rows of one transform, and of the whole array.
    int planeRows() const { return height * slices; }
    int rows() const { return planeRows() * batch; }
    /// Values in one transform.
    size_t length() const { return size_t(width) * planeRows(); }
    size_t values() const { return size_t(width) * rows() * lanes; }
    size_t halfValues() const { return size_t(halfWidth()) * rows() * lanes; }
};

/// A real array's spectrum is its non-redundant half: halfWidth() complex values where it had `width`.
enum class Domain { Real, Complex };

/// An unscaled DFT of any size in O(n log n), through cuFFT or cv::dft. It is a plan in the sense of core/plans.hpp.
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

/// The least even size from `size` up that a Convolver is fastest at, for callers that are free to pad.
int fastSize(int size);

}  // namespace cv::gpuproc::spectral
