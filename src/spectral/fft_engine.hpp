#pragma once

#include "spectral/fft.hpp"

namespace cv::gpuproc::spectral {

class Fft::Engine {
public:
    virtual ~Engine() = default;
    virtual void run(const Site& site, const void* in, void* out, bool inverse) = 0;
    virtual size_t bytes() const = 0;
};

std::unique_ptr<Fft::Engine> makeCpuFft(const Shape& shape, int depth, Domain domain);
std::unique_ptr<Fft::Engine> makeGpuFft(const Site& site, const Shape& shape, int depth, Domain domain);

}  // namespace cv::gpuproc::spectral
