#pragma once

#include <memory>

#include "core/buffer.hpp"
#include "spectral/fft.hpp"

namespace cv::gpuproc::spectral {

/// A frequency response in the order and scale that one shape of Convolver wants, on that Convolver's site.
struct Gain {
    Buffer values;
    bool isComplex = false;

    size_t bytes() const { return values.bytes(); }
};

/// Multiplying by the conjugate gain correlates instead of convolving.
enum class GainUse { Plain, Conjugate };

/// Periodic convolution in float: real FFT, gain, inverse. It is a plan in the sense of core/plans.hpp.
///
/// On a GPU, images whose height has only the factors 2, 3 and 5 take three passes over memory: cuFFT along the rows,
/// one kernel for the column transform, the gain and its inverse, and cuFFT back. Other shapes go through an Fft.
class Convolver {
public:
    enum class Path { Fastest, Plain };

    /// Each of the `shape.batch` planes gets the same gain. `shape.lanes` is 1.
    Convolver(const Site& site, const Shape& shape, Path path = Path::Fastest);
    ~Convolver();

    /// Takes a response as an Fft lays out a half spectrum: halfWidth() x planeRows() on the site, 32FC1 or 32FC2,
    /// and Hermitian where bins are their own mirror's. A response of 1 leaves an image as it is.
    Gain makeGain(const Site& site, const View& response) const;
    /// Room for a real gain, for the length of one call.
    Gain scratchGain(const Site& site) const;
    /// As makeGain() with no allocation, into a gain of the same type.
    void updateGain(const Site& site, const View& response, Gain& gain) const;

    /// `src` and `dst` are 32FC1, width x rows(), with any step; dense ones are fastest. They may be the same.
    void apply(const Site& site, const View& src, const View& dst, const Gain& gain, GainUse use = GainUse::Plain);

    /// Convolves the first `shape.batch` channels of an 8U, 16U, 16S or 32F image, and copies any others.
    /// Results are capped at `maximum`, then rounded and saturated to the type, which `src` and `dst` share.
    void applyToImage(const Site& site, const View& src, const View& dst, const Gain& gain, float maximum);

    bool isFused() const { return fused_; }
    size_t bytes() const;

    class Engine;

private:
    Shape shape_;
    bool fused_ = false;
    std::unique_ptr<Engine> engine_;
};

}  // namespace cv::gpuproc::spectral
