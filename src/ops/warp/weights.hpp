// The weights of a point's taps along one axis, for the fraction by which it lies past a pixel.
#pragma once

#include "ops/warp/map.hpp"

namespace cv::gpuproc::ops::warp {

enum class Interpolation : unsigned char { Nearest, Linear, Cubic, Lanczos };

inline constexpr int kMostTaps = 8;

/// Keys' cubic convolution with a = -0.75. On the grid no operation rounds.
GPUPROC_HD void cubicWeights(float fraction, float* weights) {
    const auto inner = [](float distance) {
        return std::fma(std::fma(1.25F, distance, -2.25F) * distance, distance, 1.0F);
    };
    const float rest = 1 - fraction;
    weights[0] = times(-0.75F * fraction, times(rest, rest));
    weights[1] = inner(fraction);
    weights[2] = inner(rest);
    weights[3] = 1 - weights[0] - weights[1] - weights[2];
}

/// A sinc in a sinc window of four lobes, scaled to a sum of 1 in float. `fraction` is on the grid.
GPUPROC_HD void lanczosWeights(int fraction, float* weights) {
    constexpr double kPi = 3.14159265358979323846;
    float sum = 0;
    for (int tap = 0; tap < kMostTaps; ++tap) {
        // The sinc's own sine differs from tap to tap only in its sign.
        const double angle = (tap - 3 - double(fraction) / kGrid) * (kPi / 4);
        const double window = fraction == 0 ? (tap == 3 ? 1 : 0) : std::sin(angle) / (angle * angle);
        weights[tap] = float(tap % 2 == 0 ? window : -window);
        sum += weights[tap];
    }
    const float factor = 1 / sum;
    for (int tap = 0; tap < kMostTaps; ++tap) weights[tap] *= factor;
}

// 8-bit pixels have whole weights.
inline constexpr int kWeightBits = 15;
inline constexpr int kWholeWeight = 1 << kWeightBits;

GPUPROC_HD int wholeWeightOf(float share) { return pixels::nearestSmallInt(share * kWholeWeight); }
GPUPROC_HD uint8_t byteOfSum(int sum) { return uint8_t(clamped((sum + kWholeWeight / 2) >> kWeightBits, 0, 255)); }

/// Rounded weights may not add up to one. Of 2x2 taps, the first greatest gets what is missing, and the first least
/// loses what is over.
GPUPROC_HD int tapToCorrect(const float* across, const float* down, int excess) {
    int chosen = 0;
    int best = INT_MIN;
    GPUPROC_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
        const int weight = wholeWeightOf(times(down[tap / 2], across[tap % 2]));
        const int merit = excess < 0 ? weight : -weight;
        chosen = merit > best ? tap : chosen;
        best = greater(merit, best);
    }
    return chosen;
}

/// For every fraction on the grid.
struct alignas(16) GridWeights {
    float ofFraction[kGrid][kMostTaps + 4];  // the gap spreads them over the banks of shared memory

    GPUPROC_HD void fill(Interpolation interpolation, int fraction) {
        if (interpolation == Interpolation::Cubic) cubicWeights(float(fraction) / kGrid, ofFraction[fraction]);
        if (interpolation == Interpolation::Lanczos) lanczosWeights(fraction, ofFraction[fraction]);
    }
};

}  // namespace cv::gpuproc::ops::warp
