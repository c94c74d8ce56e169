// Whole DFTs of arrays as callers have them, with any pitch. Real images and volumes in float take a Pipeline;
// complex arrays, doubles and single axes take an Fft.
#pragma once

#include "core/site.hpp"
#include "spectral/shape.hpp"

namespace cv::gpuproc::spectral {

/// `signal` is real or complex, 32F or 64F, and `bins` complex of the same depth: for a real signal, the half spectrum.
/// Complex arrays may be the same.
void forward(const Site& site, const Shape& shape, const View& signal, const View& bins, double scale = 1);

/// It is unscaled but for `scale`. If spendsBins(), the half spectrum must be Hermitian and suit an Fft, and is
/// overwritten.
void inverse(const Site& site, const Shape& shape, const View& bins, const View& signal, double scale = 1);

bool spendsBins(const Shape& shape, const View& signal);

}  // namespace cv::gpuproc::spectral
