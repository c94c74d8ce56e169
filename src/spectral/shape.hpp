#pragma once

#include "core/view.hpp"

namespace cv::gpuproc::spectral {

/// The size of an image or a volume. Slices lie one below the other, so a point's row is z * height + y.
struct Extent {
    int width = 1;
    int height = 1;
    int slices = 1;

    GPUPROC_HD int rows() const { return height * slices; }
    GPUPROC_HD size_t points() const { return size_t(width) * rows(); }
    GPUPROC_HD size_t index(int x, int row) const { return size_t(row) * width + x; }
};

/// A dense array [batch][slices][height][width][lanes], transformed along slices, height and width.
struct Shape {
    int width = 1;
    int height = 1;
    int slices = 1;
    int batch = 1;
    int lanes = 1;  ///< More than one only with a single axis: the columns of an image are `lanes` transforms.

    GPUPROC_HD Extent extent() const { return {width, height, slices}; }
    GPUPROC_HD int halfWidth() const { return width / 2 + 1; }
    /// Rows of one transform, and of the whole array.
    GPUPROC_HD int planeRows() const { return height * slices; }
    GPUPROC_HD int rows() const { return planeRows() * batch; }
    /// Values in one transform.
    size_t length() const { return size_t(width) * planeRows(); }
    size_t values() const { return size_t(width) * rows() * lanes; }
    size_t halfValues() const { return size_t(halfWidth()) * rows() * lanes; }
};

/// The bin that holds the opposite frequency.
GPUPROC_HD int mirrorBin(int bin, int length) { return bin == 0 ? 0 : length - bin; }

}  // namespace cv::gpuproc::spectral
