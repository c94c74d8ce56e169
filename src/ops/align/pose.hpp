// A frame's motion as steps see it. Coordinates are those of whole frames, unless they are a layer's.
#pragma once

#include "core/peak.hpp"
#include "spectral/shape.hpp"
#include "spectral/unroll.hpp"

namespace cv::gpuproc::ops::align {

using spectral::Extent;

inline constexpr int kStripRows = 8;  // loads that a GPU thread has in flight

GPUPROC_HD int stripsOf(const Extent& size) { return divideUp(size.height, kStripRows) * size.slices; }

/// A few rows of one slice. Most steps run over the columns x the strips of all frames, which share their indexing.
struct PixelStrip {
    int item;
    int z;
    int top;
    int rows;

    GPUPROC_HD PixelStrip(const Extent& size, unsigned index) {
        const unsigned inSlice = divideUp(size.height, kStripRows);
        const unsigned slice = index / inSlice;
        item = int(size.slices == 1 ? slice : slice / size.slices);
        z = int(slice) - item * size.slices;
        top = int(index - slice * inSlice) * kStripRows;
        rows = lesser(kStripRows, size.height - top);
    }

    /// Beyond the strip's end it repeats the last row, so that loads need no condition.
    GPUPROC_HD int y(int i) const { return top + lesser(i, rows - 1); }
    /// Where its slice starts among dense frames.
    GPUPROC_HD size_t start(const Extent& size) const { return size.index(0, (item * size.slices + z) * size.height); }

    /// Writes `valueAt(y)` to a column of dense frames, once all values are found.
    template <class Value>
    GPUPROC_HD void fill(float* frames, const Extent& size, int x, const Value& valueAt) const {
        float values[kStripRows];
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) values[i] = valueAt(y(i));
        float* to = gpu::opaque(frames + start(size) + size.index(x, top));
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) {
            if (i < rows) to[i * size.width] = values[i];
        }
    }
};

GPUPROC_HD int sideOf(const Extent& size, int axis) {
    return axis == 0 ? size.width : axis == 1 ? size.height : size.slices;
}

/// Rises smoothly from 0 to 1 as `share` does.
GPUPROC_HD float smoothStep(float share) {
    share = clamped(share, 0.F, 1.F);
    return share * share * (3 - 2 * share);
}

struct alignas(8) Planar {
    float x = 0;
    float y = 0;

    friend GPUPROC_HD Planar operator+(Planar a, Planar b) { return {a.x + b.x, a.y + b.y}; }
    friend GPUPROC_HD Planar operator-(Planar a, Planar b) { return {a.x - b.x, a.y - b.y}; }
    friend GPUPROC_HD Planar operator*(Planar a, float b) { return {a.x * b, a.y * b}; }
    friend GPUPROC_HD float dot(Planar a, Planar b) { return a.x * b.x + a.y * b.y; }
};

GPUPROC_HD Planar middleOf(const Extent& size) { return {float(size.width - 1) / 2, float(size.height - 1) / 2}; }

/// A 2x2 matrix by its rows.
struct LinearPart {
    Planar first = {1, 0};
    Planar second = {0, 1};

    GPUPROC_HD static LinearPart turn(float angle, float zoom) {
        const Planar axis = Planar{std::cos(angle), std::sin(angle)} * zoom;
        return {{axis.x, -axis.y}, {axis.y, axis.x}};
    }

    GPUPROC_HD Planar operator*(Planar point) const { return {dot(first, point), dot(second, point)}; }
    GPUPROC_HD LinearPart operator*(const LinearPart& other) const {
        return {other.first * first.x + other.second * first.y, other.first * second.x + other.second * second.y};
    }
    GPUPROC_HD LinearPart inverse() const {
        const float share = 1 / (first.x * second.y - first.y * second.x);
        return {Planar{second.y, -first.y} * share, Planar{-second.x, first.x} * share};
    }
};

/// The reference's point p is at `middle + linear * (p - middle) + shift` in the frame.
struct Pose {
    LinearPart linear;
    Planar shift;
    float dz = 0;
    float response = 0;
    float responseByChance = 1;  ///< What unrelated frames might reach at this shift.
    /// Of a pose that is expected: the share of its merit that a match loses by being far from it.
    float pull = 0.25F;
    bool isTrusted = false;
    bool isAmbiguous = false;  ///< Another match is nearly as good.

    GPUPROC_HD float along(int axis) const { return axis == 0 ? shift.x : axis == 1 ? shift.y : dz; }
    GPUPROC_HD Planar map(Planar point, Planar middle) const { return middle + (linear * (point - middle) + shift); }
};

/// Keys' cubic weights for the four samples around a point that is `fraction` beyond the second. A `sharpness` of 0.5
/// is Catmull and Rom's spline.
GPUPROC_HD void cubicWeights(float fraction, float sharpness, float (&weights)[4]) {
    const float rest = 1 - fraction;
    weights[0] = -sharpness * fraction * rest * rest;
    weights[3] = -sharpness * rest * fraction * fraction;
    weights[1] = rest * rest * (1 + 2 * fraction) - weights[3];
    weights[2] = fraction * fraction * (1 + 2 * rest) - weights[0];
}

/// Each frame's Motion::field, one after the other.
struct Fields {
    Planar* nodes = nullptr;  ///< Null if there are none.
    int columns = 0;
    int rows = 0;
    Planar perPixel;  ///< The nodes that pass in one pixel.

    static Fields over(const Extent& frame, int columns, int rows, Planar* nodes) {
        const Planar perPixel{float(columns - 1) / float(greater(frame.width - 1, 1)),
                              float(rows - 1) / float(greater(frame.height - 1, 1))};
        return {nodes, columns, rows, perPixel};
    }

    GPUPROC_HD int perFrame() const { return columns * rows; }
    GPUPROC_HD Planar* of(int item) const { return nodes + size_t(item) * perFrame(); }
};

/// Interpolates one frame's field down a column. It keeps the sums across the nearest four rows of nodes.
class FieldColumn {
public:
    GPUPROC_HD FieldColumn(const Fields& fields, int item, float x) : fields_(fields), item_(item), x_(x) {}

    /// Returns the point with the field added.
    GPUPROC_HD Planar bend(float y) {
        if (!fields_.nodes) return {x_, y};
        const float v = clamped(y * fields_.perPixel.y, 0.F, float(fields_.rows - 1));
        if (int(v) != row_) sumAcross(int(v));
        float down[4];
        cubicWeights(v - float(row_), 0.5F, down);
        return Planar{x_, y} + (sums_[0] * down[0] + sums_[1] * down[1] + sums_[2] * down[2] + sums_[3] * down[3]);
    }

private:
    GPUPROC_HD void sumAcross(int row) {
        row_ = row;
        const float u = clamped(x_ * fields_.perPixel.x, 0.F, float(fields_.columns - 1));
        float across[4];
        cubicWeights(u - float(int(u)), 0.5F, across);
        GPUPROC_UNROLL
        for (int j = 0; j < 4; ++j) {
            const Planar* nodes =
                gpu::opaque(fields_.of(item_) + clamped(row + j - 1, 0, fields_.rows - 1) * fields_.columns);
            sums_[j] = {};
            GPUPROC_UNROLL
            for (int i = 0; i < 4; ++i)
                sums_[j] = sums_[j] + nodes[clamped(int(u) + i - 1, 0, fields_.columns - 1)] * across[i];
        }
    }

    const Fields& fields_;
    int item_;
    float x_;
    int row_ = -1;
    Planar sums_[4];
};

/// Solves the first `count` normal equations in place, by Gauss' elimination. Fails unless they are positive definite.
template <int N>
GPUPROC_HD bool solveNormal(float (&matrix)[N][N], float (&values)[N], int count = N) {
    for (int i = 0; i < count; ++i) {
        if (!(matrix[i][i] > 0)) return false;
        for (int j = 0; j < count; ++j) {
            const float share = j == i ? 0 : matrix[j][i] / matrix[i][i];
            for (int k = i; k < count; ++k) matrix[j][k] -= share * matrix[i][k];
            values[j] -= share * values[i];
        }
    }
    for (int i = 0; i < N; ++i) values[i] = i < count ? values[i] / matrix[i][i] : 0;
    return true;
}

/// Sums of floats that a reduction adds up together.
template <int N>
struct FloatSums {
    float values[N];

    GPUPROC_HD float& operator[](int index) { return values[index]; }
    GPUPROC_HD float operator[](int index) const { return values[index]; }
    friend GPUPROC_HD FloatSums operator+(FloatSums a, const FloatSums& b) {
        GPUPROC_UNROLL
        for (int i = 0; i < N; ++i) a[i] += b[i];
        return a;
    }
};

}  // namespace cv::gpuproc::ops::align
