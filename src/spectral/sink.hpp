// How a float on a transform's grid becomes a pixel: the reverse of a Source.
#pragma once

#include "spectral/planes.hpp"

namespace cv::gpuproc::spectral {

/// The image takes the grid's top left corner. Values are capped, then rounded and saturated to its depth.
struct Sink : Planes {
    const Units* units = nullptr;
    float maximum = std::numeric_limits<float>::infinity();
    /// Has the channels that have no plane, such as alpha, and the pixels at the holes of `mask`. It may be the image.
    View original;
    View mask;
    /// Dense planes of the image's size to add, with their sign flipped at every other pixel: see spectral/cosine.hpp.
    const float* chequered = nullptr;

    Sink() = default;
    Sink(const Planes& planes) : Planes(planes) {}

    /// Whether each pixel is just a capped value, so that rows can be written by a loop for their depth.
    GPUPROC_HD bool takesValuesAsTheyAre() const { return !units && !mask.data && !chequered; }
    GPUPROC_HD bool isPlain(const Extent& grid) const { return takesValuesAsTheyAre() && fills(grid); }

    template <class T>
    GPUPROC_HD T pixelOf(float value) const {
        return saturate<T>(lesser(value, maximum));
    }

    /// Takes any point of the grid.
    GPUPROC_HD void put(int x, int y, int z, int plane, float value) const {
        if (!holds(x, y, z)) return;
        const int index = x * image.channels + channelOf(plane);
        const int imageRow = rowOf(y, z, plane);
        if (chequered) value += ((x + y) % 2 == 0 ? 1.F : -1.F) * chequered[plane * size.points() + size.index(x, y)];
        if (units) value = value * units->scale + units->offset[plane];
        storeValue(image, index, imageRow,
                   isHole(mask, x, y) ? loadValue(original, index, imageRow) : lesser(value, maximum));
    }

    GPUPROC_HD bool hasOtherChannels() const { return image.channels > count && original.data != image.data; }

    /// Whoever writes a pixel's first plane does this too, if hasOtherChannels().
    GPUPROC_HD void copyOtherChannels(int x, int y, int z) const {
        if (!holds(x, y, z)) return;
        GPUPROC_ROLLED
        for (int index = x * image.channels + count; index < (x + 1) * image.channels; ++index) {
            storeValue(image, index, rowOf(y, z, 0), loadValue(original, index, rowOf(y, z, 0)));
        }
    }
};

}  // namespace cv::gpuproc::spectral
