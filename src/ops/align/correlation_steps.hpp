// Weighted cross-correlation over all shifts, and its highest peaks. Planes and half spectra are dense.
#pragma once

#include "core/complex.hpp"
#include "core/step_launch.hpp"
#include "ops/align/pose.hpp"
#include "spectral/quick_math.hpp"

namespace cv::gpuproc::ops::align {

using Bin = Complex<float>;

/// How many bins of a whole spectrum a half spectrum's column stands for.
GPUPROC_HD float copiesOf(int x, int width) { return x == 0 || 2 * x == width ? 1 : 2; }

/// A reduction of each half spectrum's columns x strips, which it turns into the correlation's. It gives the weighted
/// energies of the reference and of the frame.
struct CrossSpectra : Adding<FloatSums<2>> {
    Extent grid;
    const float* weights;
    const Bin* reference;
    Bin* spectra;

    GPUPROC_HD Result operator()(int x, int index, int item) const {
        const PixelStrip strip(grid, index);
        const int pitch = grid.width / 2 + 1;
        const auto indexOf = [&](int i) { return size_t(strip.z * grid.height + strip.y(i)) * pitch + x; };
        Bin* own = spectra + size_t(item) * pitch * grid.rows();
        Bin products[kStripRows];
        Result energies{};
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) {
            const float weight = weights[indexOf(i)];
            const float share = weight * (i < strip.rows ? copiesOf(x, grid.width) : 0);
            energies[0] += squaredMagnitude(reference[indexOf(i)]) * share;
            energies[1] += squaredMagnitude(own[indexOf(i)]) * share;
            products[i] = own[indexOf(i)] * conjugate(reference[indexOf(i)]) * weight;
        }
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) own[indexOf(i)] = products[i];
        return energies;
    }
};

/// A local maximum of a correlation.
struct Crest {
    float merit = 0;  ///< 0 if there is none.
    int x = 0;
    int row = 0;

    GPUPROC_HD bool beats(const Crest& other) const {
        return merit != other.merit ? merit > other.merit : row != other.row ? row < other.row : x < other.x;
    }
};

struct Crests {
    static constexpr int kCount = 3;

    Crest best[kCount];

    GPUPROC_HD void add(Crest crest) {
        GPUPROC_UNROLL
        for (Crest& held : best) {
            if (!crest.beats(held)) continue;
            const Crest displaced = held;
            held = crest;
            crest = displaced;
        }
    }
};

/// Periodic correlations, one for each frame.
struct CorrelationMaps {
    const float* values;
    Extent grid;

    GPUPROC_HD static int wrap(int index, int period) { return index < 0 ? period - 1 : index >= period ? 0 : index; }

    /// The coordinates may be one beyond the grid.
    GPUPROC_HD float at(int x, int y, int z, int item) const {
        return values[item * grid.points() +
                      grid.index(wrap(x, grid.width), wrap(z, grid.slices) * grid.height + wrap(y, grid.height))];
    }

    /// Returns a bit for each row of a strip in which the value is positive, and none of the eight around it higher.
    GPUPROC_HD unsigned crestsIn(const PixelStrip& strip, int x, int item) const {
        const float* slice = values + item * grid.points() + strip.start(grid);
        float own[kStripRows + 2];
        float highest[kStripRows + 2];  // of three in a row
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows + 2; ++i) {
            const float* line = gpu::opaque(slice + grid.index(0, wrap(strip.top + i - 1, grid.height)));
            own[i] = line[x];
            highest[i] = greater(own[i], greater(line[wrap(x - 1, grid.width)], line[wrap(x + 1, grid.width)]));
        }
        unsigned crests = 0;
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) {
            const float around = greater(highest[i], greater(highest[i + 1], highest[i + 2]));
            crests |= own[i + 1] > 0 && own[i + 1] >= around ? 1U << i : 0;
        }
        return crests & ((1U << strip.rows) - 1);
    }

    /// Writes the shift at a crest, by a parabola along each axis, and returns the height there.
    GPUPROC_HD float locate(const Crest& crest, int item, float (&shift)[3]) const {
        const int place[3] = {crest.x, crest.row % grid.height, crest.row / grid.height};
        const float top = at(place[0], place[1], place[2], item);
        float height = top;
        for (int axis = 0; axis < 3; ++axis) {
            const auto beside = [&](int step) {
                return at(place[0] + (axis == 0) * step, place[1] + (axis == 1) * step, place[2] + (axis == 2) * step,
                          item);
            };
            const float slope = (beside(1) - beside(-1)) / 2;
            const float bend = 2 * top - beside(1) - beside(-1);
            const float fraction = bend > 0 ? slope / bend : 0;
            shift[axis] = float(shiftAt(place[axis], sideOf(grid, axis))) + fraction;
            height += slope * fraction / 2;
        }
        return height;
    }
};

/// The share of a faded frame that overlaps itself after a shift.
struct Overlapping {
    float side[3];  ///< Infinite for what is periodic.

    GPUPROC_HD float operator()(const float (&shift)[3]) const {
        // A frame that fades over eighths has the energy of one that is 0.84 as long.
        float share = 1;
        for (int axis = 0; axis < 3; ++axis)
            share *=
                clamped((0.875F - spectral::quickQuotient(std::abs(shift[axis]), side[axis])) * (1 / 0.84F), 0.F, 1.F);
        return share;
    }
};

/// A reduction of each map's columns x strips. Chance grows with the root of the overlap, so a crest's merit is its
/// height over that root. Overlap beyond the expected shift's earns nothing more, and nearness to that shift a little.
struct FindCrests {
    using Result = Crests;
    static constexpr float kLeastOverlap = 0.08F;
    static constexpr float kHalfPullDistance = 4;

    CorrelationMaps maps;
    float reach[3];
    Overlapping overlap;
    const Pose* expected;  ///< Or null.
    float scale;           ///< Of a map's pixel, in the frame's.

    GPUPROC_HD static Crests identity() { return {}; }
    GPUPROC_HD static Crests combine(Crests a, const Crests& b) {
        if (b.best[0].merit == 0) return a;
        GPUPROC_UNROLL
        for (const Crest& crest : b.best) a.add(crest);
        return a;
    }

    GPUPROC_HD Crests operator()(int x, int index, int item) const {
        const Extent& grid = maps.grid;
        Crests found;
        if (float(lesser(x, grid.width - x)) > reach[0]) return found;
        const PixelStrip strip(grid, index);
        unsigned crests = maps.crestsIn(strip, x, item);
        GPUPROC_ROLLED
        for (int y = strip.top; crests != 0; crests >>= 1, ++y) {
            // Threads skip to their crests apart, and then judge them together.
            for (; (crests & 1) == 0; crests >>= 1) ++y;
            found.add({meritAt(x, y, strip.z, item), x, strip.z * grid.height + y});
        }
        return found;
    }

    /// It also writes the expected shift. All are in a map's pixels.
    GPUPROC_HD float distanceFromExpected(const float (&shift)[3], int item, float (&likeliest)[3]) const {
        const Planar inMap = expected[item].linear.inverse() * expected[item].shift * (1 / scale);
        likeliest[0] = inMap.x;
        likeliest[1] = inMap.y;
        likeliest[2] = expected[item].dz;
        const Planar away = Planar{shift[0], shift[1]} - inMap;
        return std::sqrt(dot(away, away) + (shift[2] - likeliest[2]) * (shift[2] - likeliest[2]));
    }

    /// Of a crest within its slice. It is 0 if the slices on either side have a higher neighbour.
    GPUPROC_HD float meritAt(int x, int y, int z, int item) const {
        const Extent& grid = maps.grid;
        const float value = maps.at(x, y, z, item);
        const float shift[3] = {float(shiftAt(x, grid.width)), float(shiftAt(y, grid.height)),
                                float(shiftAt(z, grid.slices))};
        if (std::abs(shift[1]) > reach[1] || std::abs(shift[2]) > reach[2]) return 0;
        GPUPROC_ROLLED
        for (int i = 0; grid.slices > 1 && i < 18; ++i) {
            if (value < maps.at(x + i % 3 - 1, y + i / 3 % 3 - 1, z + i / 9 * 2 - 1, item)) return 0;
        }
        if (!expected) return value;
        const float share = overlap(shift);
        if (share < kLeastOverlap) return 0;
        float likeliest[3];
        const float distance = distanceFromExpected(shift, item, likeliest);
        const float nearness = 1 - expected[item].pull * distance / (distance + kHalfPullDistance);
        return value / share * std::sqrt(lesser(share, greater(overlap(likeliest), kLeastOverlap))) * nearness;
    }
};

}  // namespace cv::gpuproc::ops::align
