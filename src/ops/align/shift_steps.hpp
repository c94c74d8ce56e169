// The steps of shift_fit.hpp. A table has an entry for each column of a grid, then for each row, then for each slice.
#pragma once

#include "ops/align/correlation_steps.hpp"
#include "ops/align/layers.hpp"

namespace cv::gpuproc::ops::align {

GPUPROC_HD int tableLength(const Extent& grid) { return grid.width + grid.height + grid.slices; }

struct TableEntry {
    int axis;
    int index;

    GPUPROC_HD TableEntry(int at, const Extent& grid)
        : axis(int(at >= grid.width) + int(at >= grid.width + grid.height)),
          index(at - (axis > 0 ? grid.width : 0) - (axis > 1 ? grid.height : 0)) {}
};

/// Over a table for each frame: the window over the overlap, in the reference (x) and in the frame (y).
struct TabulateOverlap {
    Extent size;
    int margin;
    Extent grid;
    const Pose* poses;
    Planar* windows;

    GPUPROC_HD void operator()(int at, int item) const {
        const TableEntry entry(at, grid);
        const float shift = poses[item].along(entry.axis);
        // A narrow overlap keeps a gentle rim, since a steep one would be a feature of its own.
        const float leastRim = lesser(14.F, float(sideOf(size, entry.axis)) / 7);
        const float rim = entry.axis < 2 ? float(margin) : 0;
        const float first = greater(-shift, 0.F) + rim;
        const float last = greater(float(sideOf(size, entry.axis) - 1) - greater(shift, 0.F) - rim, first);
        windows[item * tableLength(grid) + at] = {Fade::between(float(entry.index), first, last, leastRim),
                                                  Fade::between(float(entry.index) - shift, first, last, leastRim)};
    }
};

/// Over a grid's strips: takes the reference's part of the overlap, or the frame's.
struct CutOverlap {
    Layer layer;
    bool isReference;
    Fade fade;
    const Pose* poses;
    const Planar* windows;
    Extent grid;
    float* planes;

    GPUPROC_HD void operator()(int x, int index) const {
        const Extent& size = layer.size;
        const PixelStrip strip(grid, index);
        const Planar* table = gpu::opaque(windows + strip.item * tableLength(grid));
        const auto window = [&](int at) {
            const Planar both = table[at];
            return isReference ? both.x : both.y;
        };
        const float weight =
            x < size.width && strip.z < size.slices ? window(x) * window(grid.width + grid.height + strip.z) : 0;
        const float* column =
            gpu::opaque(layer.row(lesser(strip.z, size.slices - 1) * size.height, isReference ? 0 : strip.item) +
                        lesser(x, size.width - 1));
        strip.fill(planes, grid, x, [&](int y) {
            return column[lesser(y, size.height - 1) * size.width] * window(grid.width + y) *
                   (y < size.height ? weight : 0);
        });
        if (!fade.aroundHoles.data) return;
        const Planar toOther = poses[strip.item].shift * (isReference ? 1.F : -1.F);
        GPUPROC_ROLLED
        for (int y = strip.top; y < strip.top + strip.rows; ++y) {
            const Planar at{float(x), float(y)};
            planes[strip.start(grid) + grid.index(x, y)] *= fade.nearHoles(at) * fade.nearHoles(at + toOther);
        }
    }
};

/// What a bin's place along one axis means for the correlation at a shift.
struct alignas(16) Slope {
    Bin phase;
    float rate;  ///< In radians per pixel.
    float damping;
};

/// Over a table for each frame.
struct TabulateSlopes {
    Extent grid;
    float blur;  ///< A standard deviation along x and y, which widens the peak while the shift is still far from it.
    const Pose* poses;
    Slope* slopes;

    GPUPROC_HD void operator()(int at, int item) const {
        const TableEntry entry(at, grid);
        const int side = sideOf(grid, entry.axis);
        const float rate = 2 * float(kPi) * float(shiftAt(entry.index, side)) / float(side);
        const float angle = rate * poses[item].along(entry.axis);
        const float damping = entry.axis < 2 ? std::exp(-rate * rate * blur * blur / 2) : 1;
        slopes[item * tableLength(grid) + at] = {{std::cos(angle), std::sin(angle)}, rate, damping};
    }
};

/// A reduction of each half spectrum's columns x strips: the correlation at the shift and its derivatives there.
struct SumSlopes : Adding<FloatSums<12>> {
    /// The gradient has three sums, and the negated Hessian six: xx, xy, xz, yy, yz, zz.
    enum { kHeight, kOfReference, kOfFrame, kGradient, kBend = kGradient + 3 };

    Extent grid;
    const float* weights;
    const Bin* references;
    const Bin* frames;
    const Slope* slopes;

    GPUPROC_HD Result operator()(int x, int index, int item) const {
        const PixelStrip strip(grid, index);
        const size_t pitch = grid.width / 2 + 1;
        const Slope* table = slopes + item * tableLength(grid);
        const Slope across = table[x];
        const Slope deep = table[grid.width + grid.height + strip.z];
        const Bin phase = across.phase * deep.phase;
        const float share = across.damping * copiesOf(x, grid.width);
        Result sums{};
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) {
            const Slope down = table[grid.width + strip.y(i)];
            const size_t place = (strip.z * grid.height + strip.y(i)) * pitch + x;
            const Bin frame = frames[item * pitch * grid.rows() + place];
            const Bin reference = references[item * pitch * grid.rows() + place];
            const float weight = weights[place] * down.damping * (i < strip.rows ? share : 0);
            const Bin term = frame * conjugate(reference) * (phase * down.phase * weight);
            sums[kHeight] += term.re;
            sums[kOfReference] += squaredMagnitude(reference) * weight;
            sums[kOfFrame] += squaredMagnitude(frame) * weight;
            sums[kGradient] -= term.im;
            sums[kGradient + 1] -= term.im * down.rate;
            sums[kBend + 1] += term.re * down.rate;
            sums[kBend + 3] += term.re * down.rate * down.rate;
        }
        // The rates across and along z are the same for the whole strip.
        sums[kGradient + 2] = sums[kGradient] * deep.rate;
        sums[kBend + 2] = sums[kHeight] * deep.rate;
        sums[kBend + 4] = sums[kBend + 1] * deep.rate;
        sums[kBend + 5] = sums[kBend + 2] * deep.rate;
        sums[kGradient] *= across.rate;
        sums[kBend] = sums[kHeight] * across.rate * across.rate;
        sums[kBend + 1] *= across.rate;
        sums[kBend + 2] *= across.rate;
        return sums;
    }
};

/// Over frames: one step of Newton's method on the correlation's logarithm, which reaches a Gaussian's top at once.
struct ClimbPeak {
    const SumSlopes::Result* sums;
    float longestStep;
    float convincing;  ///< A response on the real overlap that removes the search's doubts.
    Pose* poses;

    GPUPROC_HD void operator()(int item, int /*y*/) const {
        const SumSlopes::Result& sum = sums[item];
        const float height = sum[SumSlopes::kHeight];
        if (!(height > 0)) return;
        float gradient[3];
        float step[3];
        for (int i = 0; i < 3; ++i) step[i] = gradient[i] = sum[SumSlopes::kGradient + i] / height;
        float bend[3][3];
        for (int i = 0, next = SumSlopes::kBend; i < 3; ++i) {
            for (int j = i; j < 3; ++j) bend[i][j] = bend[j][i] = sum[next++] / height + gradient[i] * gradient[j];
        }
        // Stripes say nothing of a shift along them, nor a single slice of one along z.
        const float firmness = 1e-3F * (bend[0][0] + bend[1][1]);
        for (int i = 0; i < 3; ++i) bend[i][i] += firmness;
        if (!solveNormal(bend, step)) return;
        float rise = 0;
        for (int i = 0; i < 3; ++i) {
            step[i] = clamped(step[i], -longestStep, longestStep);
            rise += gradient[i] * step[i] / 2;
        }
        Pose& pose = poses[item];
        pose.shift = pose.shift + Planar{step[0], step[1]};
        pose.dz += step[2];
        const float unit = std::sqrt(sum[SumSlopes::kOfReference]) * std::sqrt(sum[SumSlopes::kOfFrame]);
        pose.response = lesser(height * std::exp(rise) / unit, 1.F);
        pose.isTrusted |= pose.response > greater(pose.responseByChance, convincing);
    }
};

}  // namespace cv::gpuproc::ops::align
