// An image that goes on beyond its edges.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc {

/// What lies beyond an image: cv::BorderTypes, for files that do not include OpenCV.
enum class Border { Constant, Replicate, Reflect, Wrap, Reflect101 };

/// Returns the coordinate within `length` whose pixel stands at `at`, or -1 for the constant.
GPUPROC_HD int placeWithin(int at, int length, Border border) {
    if (unsigned(at) < unsigned(length)) return at;
    if (border == Border::Constant) return -1;
    if (border == Border::Replicate || length == 1) return clamped(at, 0, length - 1);
    const int repeatsEdge = border == Border::Reflect ? 1 : 0;
    const int period = border == Border::Wrap ? length : 2 * (length - 1 + repeatsEdge);
    const int rest = at % period;
    const int phase = rest < 0 ? rest + period : rest;
    return phase < length ? phase : period - phase - repeatsEdge;
}

/// The same for the N coordinates from `first` on. Finding them before any load lets a GPU have all in flight at once.
template <int N>
GPUPROC_HD void placeRunWithin(int first, int length, Border border, int (&places)[N]) {
    GPUPROC_UNROLL
    for (int i = 0; i < N; ++i) places[i] = first + i;
    if (first >= 0 && first <= length - N) return;
    GPUPROC_UNROLL
    for (int& place : places) place = placeWithin(place, length, border);
}

struct BorderedImage {
    View image;
    /// The image's coordinates of the point (0, 0). They may lie outside it.
    int left = 0;
    int top = 0;
    Border border = Border::Constant;

    GPUPROC_HD int column(int x) const { return placeWithin(left + x, image.width, border); }
    GPUPROC_HD int row(int y) const { return placeWithin(top + y, image.height, border); }
    template <int N>
    GPUPROC_HD void rowsFrom(int y, int (&rows)[N]) const {
        placeRunWithin(top + y, image.height, border, rows);
    }
};

}  // namespace cv::gpuproc
