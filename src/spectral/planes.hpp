// What Sources and Sinks share: how a caller's array divides into planes, and the units of its values.
#pragma once

#include "spectral/shape.hpp"
#include "spectral/unroll.hpp"

namespace cv::gpuproc::spectral {

inline constexpr int kMaxChannels = 4;

/// An image's sample is a plane's value times `scale` plus that plane's `offset`. They live on the site, so that a
/// kernel may work them out.
struct Units {
    float mean[kMaxChannels];  ///< In the image's units.
    float offset[kMaxChannels];
    float scale;
};

/// An array seen as planes: its first channels if it has several, or else images that lie one below the other.
struct Planes {
    View image;
    int count = 1;
    Extent size;  ///< Of each.

    Planes() = default;
    Planes(const View& array, int planes, int slices = 1)
        : image(array),
          count(planes),
          size{array.width, array.height / slices / (array.channels == 1 ? planes : 1), slices} {}

    static Planes dense(const float* values, const Extent& extent, int planes) {
        return {View::dense(const_cast<float*>(values), extent.width, extent.rows() * planes, k32F), planes,
                extent.slices};
    }

    GPUPROC_HD int channelOf(int plane) const { return image.channels == 1 ? 0 : plane; }
    GPUPROC_HD int rowOf(int y, int z, int plane) const {
        return ((image.channels == 1 ? plane * size.slices : 0) + z) * size.height + y;
    }
    /// Pixel `x` of the row is `image.channels * x` values on.
    template <class T>
    GPUPROC_HD T* row(int y, int z, int plane) const {
        return image.row<T>(rowOf(y, z, plane)) + channelOf(plane);
    }
    GPUPROC_HD float load(int x, int y, int z, int plane) const {
        return loadValue(image, x * image.channels + channelOf(plane), rowOf(y, z, plane));
    }
    GPUPROC_HD bool holds(int x, int y, int z) const { return x < size.width && y < size.height && z < size.slices; }

    GPUPROC_HD bool fills(const Extent& grid) const {
        return size.width == grid.width && size.height == grid.height && size.slices == grid.slices;
    }
    /// Whether an Fft can take the memory as it is.
    bool suitsFft() const {
        return image.depth == k32F && image.channels == 1 && image.isDense() &&
               image.rows(0, 1).isAligned(2 * sizeof(float));
    }
};

/// The depths that have loops of their own. `visit` gets a value of the type.
template <class Visit>
GPUPROC_HD void visitImageDepth(int depth, const Visit& visit) {
    switch (depth) {
    case k8U: return visit(uint8_t{0});
    case k16U: return visit(uint16_t{0});
    case k16S: return visit(int16_t{0});
    default: return visit(0.F);
    }
}

/// `mask` is 8UC1, or has no data.
GPUPROC_HD bool isHole(const View& mask, int x, int y) { return mask.data != nullptr && mask.at<uint8_t>(x, y) != 0; }

}  // namespace cv::gpuproc::spectral
