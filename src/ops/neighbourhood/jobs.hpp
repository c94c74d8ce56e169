// What the host asks of the tile kernels. No OpenCV header is included.
#pragma once

#include "core/border.hpp"

namespace cv::gpuproc::ops::neighbourhood {

/// The pixel that holds a row's value, which may lie before the row.
GPUPROC_HD int pixelOf(int value, int channels) {
    return channels == 3 ? (value < 0 ? value - 2 : value) / 3 : value >> (channels / 2);
}

/// A source whose point (0, 0) is the first corner of the window of the result's first pixel.
struct PaddedSource {
    BorderedImage source;
    /// One pixel of the source's type, for Border::Constant.
    Pack<unsigned char, 16> constant{};
};

/// Turns a weighted sum into a result: `(sum + offset) * factor`, rounded to nearest or else down.
struct Scaling {
    double offset = 0;
    double factor = 1;
    /// For fixed point, where the weights are whole and not negative, and the result cannot leave the source's range.
    bool roundsDown = false;
};

struct TapList {
    const double* weights;
    int count;
};

inline constexpr int kMostTileTaps = 256;
/// The values that a window may reach past its first. With more, little of a tile would be left for results.
inline constexpr int kMostTileReach = 448;

inline bool suitsSeparableTiles(int width, int height, int channels) {
    return greater(width, height) <= kMostTileTaps && (width - 1) * channels <= kMostTileReach;
}

/// Sums in float, or in integers if `scaling.roundsDown`. Then the source is 8U with weights of at most 255 across that
/// add up to at most 257 down, or 16U with a power of two as the factor and at most 65537 down.
void launchSeparable(gpu::StreamHandle stream, const PaddedSource& padded, TapList across, TapList down,
                     const Scaling& scaling, const View& dst);

/// A structuring element, or a part of a larger one.
struct Element {
    static constexpr int kMostSide = 32;

    int width;
    int height;
    bool isFull;
    uint32_t rows[kMostSide];  ///< Bit x of row y. The first row is not empty.
};

enum class Extreme { Least, Greatest };

void launchExtreme(gpu::StreamHandle stream, const PaddedSource& padded, const Element& element, Extreme extreme,
                   const View& dst);

/// Weighs integers by 1 4 6 4 1 both ways, at every other pixel.
void launchHalving(gpu::StreamHandle stream, const PaddedSource& padded, const View& dst);

/// `side` is 3 or 5.
void launchMedian(gpu::StreamHandle stream, const PaddedSource& padded, int side, const View& dst);

}  // namespace cv::gpuproc::ops::neighbourhood
