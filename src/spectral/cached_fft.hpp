#pragma once

#include "core/plans.hpp"
#include "spectral/fft.hpp"

namespace cv::gpuproc::spectral {

/// Lends an Fft from the library's cache.
inline Lease<Fft> cachedFft(const Site& site, const Shape& shape, int depth, Domain domain) {
    const std::string key = planKey(shape.width, shape.height, shape.slices, shape.batch, shape.lanes, depth, domain);
    return cachedPlan<Fft>(site, key, shape, depth, domain);
}

}  // namespace cv::gpuproc::spectral
