// What phase correlation does to a bin, between the forward and the inverse transform.
#pragma once

#include "spectral/quick_math.hpp"
#include "spectral/shape.hpp"

namespace cv::gpuproc::spectral {

/// Turns a bin P into P / |P| · |P|² / (|P|² + floor) · exp(-(falloffX · kx)² - (falloffY · ky)²), where kx and ky are
/// its signed frequency in cycles per image.
struct PhaseWeights {
    float floor = 0;
    float falloffX = 0;
    float falloffY = 0;

    /// Weights that blur the result with a Gaussian of `sigma` pixels.
    static PhaseWeights blurring(double sigma, const Extent& grid) {
        const double perCycle = std::sqrt(2.0) * kPi * sigma;
        return {0, float(perCycle / grid.width), float(perCycle / grid.height)};
    }

    /// Of the bin (x, y) in a half spectrum of this height.
    GPUPROC_HD Complex<float> operator()(Complex<float> bin, int x, int y, int height) const {
        // The squares of a large image's bins overflow, so the bin is brought near 1 first.
        const float larger = greater(std::abs(bin.re), std::abs(bin.im));
        if (larger < std::numeric_limits<float>::min()) return {0, 0};
        const Complex<float> direction = bin * quickQuotient(1, larger);
        const float square = squaredMagnitude(direction);
        float weight = quickInverseSqrt(square);
        if (floor != 0) weight = quickQuotient(weight, 1 + quickQuotient(floor, square * larger * larger));
        if (falloffX != 0) {
            const float across = falloffX * float(x);
            const float down = falloffY * float(lesser(y, height - y));
            weight *= quickExp(-across * across - down * down);
        }
        return direction * weight;
    }
};

}  // namespace cv::gpuproc::spectral
