// Bluestein's DFT of any length: multiply by a chirp, convolve with its conjugate, and multiply by the chirp again.
#pragma once

#include <vector>

#include "core/complex.hpp"

namespace cv::gpuproc::spectral {

struct Chirp {
    Chirp(int length, int paddedLength);

    std::vector<Complex<double>> values;  ///< exp(-iπ n² / length)
    /// The DFT of their conjugates on both sides of 0, at the padded length and divided by it.
    std::vector<Complex<double>> gain;
};

template <class T>
Complex<T> narrowed(Complex<double> value) {
    return {T(value.re), T(value.im)};
}

}  // namespace cv::gpuproc::spectral
