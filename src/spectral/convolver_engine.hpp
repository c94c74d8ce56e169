#pragma once

#include "spectral/convolver.hpp"

namespace cv::gpuproc::spectral {

class Convolver::Engine {
public:
    virtual ~Engine() = default;

    virtual size_t gainValues() const = 0;
    virtual void arrangeGain(const Site& site, const View& response, Gain& gain) const = 0;

    /// Room for all planes, dense. run() may use it for anything unless it is `src` or `dst`.
    virtual float* staging() const = 0;
    /// Both are dense and have complex alignment.
    virtual void run(const Site& site, const float* src, float* dst, const Gain& gain, GainUse use) = 0;

    virtual size_t bytes() const = 0;
};

/// Returns null for a shape that it does not serve.
std::unique_ptr<Convolver::Engine> makeFusedEngine(const Site& site, const Shape& shape);

}  // namespace cv::gpuproc::spectral
