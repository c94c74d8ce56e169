// Cubic and Lanczos filters of 8-bit pixels whose taps lie well within the source. The L1 cache bounds them, so a row's
// taps are read as whole words.
#pragma once

#include "ops/warp/blends.cuh"

namespace cv::gpuproc::ops::warp {

/// Writes what the Sampler would. It returns false, having done nothing, for a point near the source's edge.
template <int Taps, int Channels>
__device__ __forceinline__ bool blendWideWords(const View& source, GridPoint point, const GridWeights& weights,
                                               uint8_t* to) {
    constexpr int kWords = Taps * Channels / 4;
    constexpr int kBefore = Taps / 2 - 1;
    constexpr int kSpare = divideUp(4, Channels);  // pixels that the first and the last word may reach into
    const Spot<unsigned> spot = spotOf(point);
    if (spot.x < kBefore + kSpare || spot.x > source.width + kBefore - Taps - kSpare || spot.y < kBefore ||
        spot.y > source.height + kBefore - Taps) {
        return false;
    }
    const auto across = *reinterpret_cast<const Pack<float, Taps>*>(weights.ofFraction[spot.across]);
    const auto down = *reinterpret_cast<const Pack<float, Taps>*>(weights.ofFraction[spot.down]);
    const uint8_t* corner = source.row<uint8_t>(spot.y - kBefore) + (spot.x - kBefore) * Channels;
    int sums[Channels] = {};
    int excess = -kWholeWeight;
    GPUPROC_UNROLL
    for (int line = 0; line < Taps; ++line) {
        const uint8_t* start = corner + line * source.step;
        const auto lead = unsigned(reinterpret_cast<uintptr_t>(start) % 4);
        const auto* words = reinterpret_cast<const unsigned*>(start - lead);
        unsigned bytes[kWords];
        GPUPROC_UNROLL
        for (int i = 0; i < kWords; ++i) bytes[i] = pixels::bytesFrom(words[i], words[i + 1], lead);
        GPUPROC_UNROLL
        for (int tap = 0; tap < Taps; ++tap) {
            const int weight = wholeWeightOf(times(down[line], across[tap]));
            excess += weight;
            GPUPROC_UNROLL
            for (int at = tap * Channels; at < (tap + 1) * Channels; ++at)
                sums[at % Channels] += int(pixels::byteOf(bytes[at / 4], at % 4)) * weight;
        }
    }
    const int tap = tapToCorrect(&across[Taps / 2], &down[Taps / 2], excess);
    const uint8_t* corrected = corner + (Taps / 2 + tap / 2) * source.step + (Taps / 2 + tap % 2) * Channels;
    GPUPROC_UNROLL
    for (int channel = 0; channel < Channels; ++channel) sums[channel] -= corrected[channel] * excess;
    GPUPROC_UNROLL
    for (int channel = 0; channel < Channels; ++channel) to[channel] = byteOfSum(sums[channel]);
    return true;
}

__device__ __forceinline__ bool blendWideWords(const View& source, Interpolation interpolation, GridPoint point,
                                               const GridWeights& weights, uint8_t* to) {
    const auto blend = [&](auto taps) {
        constexpr int kTaps = decltype(taps)::value;
        switch (source.channels) {
        case 1: return blendWideWords<kTaps, 1>(source, point, weights, to);
        case 3: return blendWideWords<kTaps, 3>(source, point, weights, to);
        case 4: return blendWideWords<kTaps, 4>(source, point, weights, to);
        default: return false;
        }
    };
    return interpolation == Interpolation::Cubic ? blend(std::integral_constant<int, 4>())
                                                 : blend(std::integral_constant<int, kMostTaps>());
}

}  // namespace cv::gpuproc::ops::warp
