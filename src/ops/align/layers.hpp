// Frames as they are measured: one float for each pixel, NaN where it is left out, at full size and halved in turn.
#pragma once

#include "core/complex.hpp"
#include "ops/align/pose.hpp"
#include "spectral/planes.hpp"
#include "spectral/quick_math.hpp"

namespace cv::gpuproc::ops::align {

/// The range of a frame's finite pixels, and of the steps between them.
struct Tones {
    float least = std::numeric_limits<float>::infinity();
    float greatest = -std::numeric_limits<float>::infinity();
    float meanStep = 0;  ///< Both are halved, so that they cannot overflow.
    float largestStep = 0;

    /// Brings differences near 1 in any unit, so that their squares neither overflow nor vanish.
    GPUPROC_HD float scale() const {
        const float halfRange = greatest / 2 - least / 2;
        return halfRange >= std::numeric_limits<float>::min() ? 1 / halfRange : 0;
    }
};

/// Some frames at one level of the pyramid.
struct Layer {
    float* values = nullptr;
    Extent size;    ///< Of each.
    int scale = 1;  ///< A pixel's side in the frame's pixels.

    GPUPROC_HD float* row(int y, int item) const { return values + item * size.points() + size.index(0, y); }
    GPUPROC_HD Planar toFrame(Planar point) const { return point * float(scale) + corner(); }
    GPUPROC_HD Planar fromFrame(Planar point) const { return (point - corner()) * (1 / float(scale)); }
    GPUPROC_HD Planar corner() const { return Planar{0.5F, 0.5F} * float(scale - 1); }
    View view(int items) const { return View::dense(values, size.width, size.rows() * items, k32F); }
};

/// A reduction of each frame's columns x strips, which also writes its layer of full size.
struct FlattenFrames {
    using Result = Tones;

    View frames;
    int firstChannel;
    int channels;
    View holes;  ///< 8UC1 of one slice, or none.
    View grain;  ///< 32FC1 of one slice, or none. It is subtracted.
    Layer layer;

    GPUPROC_HD static Tones identity() { return {}; }
    GPUPROC_HD static Tones combine(Tones a, Tones b) {
        return {lesser(a.least, b.least), greater(a.greatest, b.greatest), a.meanStep + b.meanStep,
                greater(a.largestStep, b.largestStep)};
    }

    GPUPROC_HD Tones operator()(int x, int index, int item) const {
        const Extent& size = layer.size;
        const PixelStrip strip(size, item * stripsOf(size) + index);
        const int top = (item * size.slices + strip.z) * size.height;
        float values[kStripRows];
        load(
            x, top, [&](int i) { return strip.y(i); }, values);
        float* column = layer.row(top + strip.top, 0) + x;
        const float share = 1 / float(size.points());
        Tones tones;
        bool hasGaps = false;
        GPUPROC_UNROLL
        for (int i = 0; i < kStripRows; ++i) {
            const float value = values[i];
            const float step = std::abs(value / 2 - values[greater(i - 1, 0)] / 2);
            if (i < strip.rows) column[i * size.width] = value;
            if (isFinite(value)) tones = combine(tones, {value, value, 0, 0});
            if (isFinite(step)) tones = combine(tones, {value, value, step * share, step});
            hasGaps |= !isFinite(value);
        }
        GPUPROC_ROLLED
        for (int i = 0; hasGaps && i < strip.rows; ++i) {
            if (!isFinite(column[i * size.width])) column[i * size.width] = fromNeighbours(x, strip.top + i, top);
        }
        return tones;
    }

    /// Reads the rows `yOf(i)` of the slice that starts at the row `top`.
    template <int N, class Row>
    GPUPROC_HD void load(int x, int top, const Row& yOf, float (&values)[N]) const {
        GPUPROC_UNROLL
        for (int i = 0; i < N; ++i) values[i] = grain.data ? -grain.at<float>(x, yOf(i)) : 0;
        GPUPROC_ROLLED
        for (int channel = firstChannel; channel < firstChannel + channels; ++channel) {
            spectral::visitImageDepth(frames.depth, [&, share = 1 / float(channels)](auto zero) {
                GPUPROC_UNROLL
                for (int i = 0; i < N; ++i)
                    values[i] += float(frames.at<decltype(zero)>(x * frames.channels + channel, top + yOf(i))) * share;
            });
        }
        if (!holes.data) return;
        GPUPROC_UNROLL
        for (int i = 0; i < N; ++i) values[i] = holes.at<uint8_t>(x, yOf(i)) != 0 ? kMissing : values[i];
    }

    GPUPROC_HD float valueAt(int x, int y, int top) const {
        float value[1];
        load(
            x, top, [y](int /*i*/) { return y; }, value);
        return value[0];
    }

    /// Dead pixels and lines are filled, since fading a frame around each would leave little of it.
    GPUPROC_HD float fromNeighbours(int x, int y, int top) const {
        constexpr int kLeastNeighbours = 3;
        float mean = 0;
        int count = 0;
        for (int v = greater(y - 1, 0); v <= lesser(y + 1, layer.size.height - 1); ++v) {
            for (int u = greater(x - 1, 0); u <= lesser(x + 1, layer.size.width - 1); ++u) {
                if (const float value = valueAt(u, v, top); isFinite(value)) mean += (value - mean) / float(++count);
            }
        }
        return count >= kLeastNeighbours ? mean : kMissing;
    }
};

/// Over the strips of full size: cuts down one or two that stand far above all around them, as after a cosmic ray.
/// They could outweigh the whole scene. The tip of a sharp star stays, since its neighbours differ too.
struct ClipSpikes {
    FlattenFrames source;
    const Tones* tones;

    static constexpr float kMeanSteps = 30;

    GPUPROC_HD void operator()(int x, int index) const {
        const Extent& size = source.layer.size;
        const PixelStrip strip(size, index);
        const Tones tone = tones[strip.item];
        if (tone.largestStep <= kMeanSteps * tone.meanStep) return;
        GPUPROC_ROLLED
        for (int y = strip.top; y < strip.top + strip.rows; ++y)
            clip(x, y, (strip.item * size.slices + strip.z) * size.height, tone);
    }

    GPUPROC_HD void clip(int x, int y, int top, const Tones& tone) const {
        constexpr float kSpreads = 3;
        const Extent& size = source.layer.size;
        const float allowed = 2 * kMeanSteps * tone.meanStep;
        float& value = source.layer.row(top + y, 0)[x];
        if (!(value > tone.least + allowed)) return;
        float highest = tone.least;
        float second = tone.least;
        float lowest = tone.greatest;
        for (int v = greater(y - 1, 0); v <= lesser(y + 1, size.height - 1); ++v) {
            for (int u = greater(x - 1, 0); u <= lesser(x + 1, size.width - 1); ++u) {
                const float other = source.valueAt(u, v, top);
                if (!isFinite(other) || (u == x && v == y)) continue;
                second = greater(second, lesser(highest, other));
                highest = greater(highest, other);
                lowest = lesser(lowest, other);
            }
        }
        value = lesser(value, second + allowed + kSpreads * greater(second - lowest, 0.F));
    }
};

/// Over the smaller layer's pixels, in all slices of all frames. The weights are 1, 3, 3, 1.
struct HalveLayer {
    Layer from;
    Layer to;

    GPUPROC_HD void operator()(int x, int row) const {
        const int y = row % to.size.height;
        const int top = row / to.size.height * from.size.height;
        const int left = greater(2 * x - 1, 0);
        const int right = lesser(2 * x + 2, from.size.width - 1);
        float sum = 0;
        GPUPROC_UNROLL
        for (int j = 0; j < 4; ++j) {
            const float* line = from.row(top + clamped(2 * y + j - 1, 0, from.size.height - 1), 0);
            const float share = (j % 3 == 0 ? 1.F : 3.F) / 64;
            sum += line[left] * share + line[right] * share + (line[2 * x] * share + line[2 * x + 1] * share) * 3;
        }
        to.row(row, 0)[x] = sum;
    }
};

/// A pixel less the mean of eight around it. Shading under a window would otherwise look like an edge that stays put.
/// The two distances have no common factor, so that no lattice vanishes.
struct DetailFilter {
    int distance;  ///< Along the axes. Along the diagonals it is one less.
    int margin;    ///< The rim of a layer that is not used, since the filter is lopsided there.

    static DetailFilter suiting(const Extent& layer) {
        const int side = lesser(layer.width, layer.height);
        return side >= 96 ? DetailFilter{4, 4} : DetailFilter{2, side >= 48 ? 2 : 0};
    }

    /// The part of its response that the frequency along one axis decides.
    struct Cosines {
        double far;
        double near;
    };
    Cosines cosinesAt(double frequency) const {
        return {std::cos(2 * kPi * frequency * distance), std::cos(2 * kPi * frequency * (distance - 1))};
    }
    /// The share of a wave's power that is left.
    static double passed(Cosines across, Cosines down) {
        const double response = 1 - (across.far + down.far) / 4 - across.near * down.near / 2;
        return response * response;
    }
};

/// Over a layer's strips. The result is 0 where a pixel is missing.
struct KeepDetail {
    Layer from;
    const Tones* tones;
    DetailFilter filter;
    float* to;

    GPUPROC_HD void operator()(int x, int index) const {
        const Extent& size = from.size;
        const PixelStrip strip(size, index);
        const float* slice = gpu::opaque(from.values + strip.start(size));
        const float scale = tones[strip.item].scale();
        const int far = filter.distance;
        const int near = far - 1;
        strip.fill(to, size, x, [&](int y) {
            const auto eighth = [&](int right, int down) {
                return slice[clamped(y + down, 0, size.height - 1) * size.width +
                             clamped(x + right, 0, size.width - 1)] /
                       8;
            };
            const auto step = [&, own = eighth(0, 0)](int right, int down) {
                const float difference = own - eighth(right, down);
                return isFinite(difference) ? difference : 0;
            };
            return (step(-far, 0) + step(far, 0) + step(0, -far) + step(0, far) + step(-near, -near) +
                    step(near, -near) + step(-near, near) + step(near, near)) *
                   scale;
        });
    }
};

/// Interpolates `value(x, y)` linearly. Beyond the size, or at NaN, it repeats the edge.
template <class Value>
GPUPROC_HD float bilinear(Planar at, int width, int height, const Value& value) {
    const float u = at.x > 0 ? lesser(at.x, float(width - 1)) : 0;
    const float v = at.y > 0 ? lesser(at.y, float(height - 1)) : 0;
    const int x = lesser(int(u), width - 2);
    const int y = lesser(int(v), height - 2);
    const float right = u - float(x);
    const float below = v - float(y);
    return (value(x, y) * (1 - right) + value(x + 1, y) * right) * (1 - below) +
           (value(x, y + 1) * (1 - right) + value(x + 1, y + 1) * right) * below;
}

/// How much a point counts, so that a DFT sees no edges that stay put.
struct Fade {
    static constexpr float kRim = 1 / 8.F;  ///< The share of a side over which a frame fades at each end.

    View aroundHoles;  ///< 32FC1 of one slice, or none.

    /// Along an axis, on which the pixels' centres run from `first` to `last`.
    GPUPROC_HD static float between(float at, float first, float last, float leastRim = 0) {
        const float length = last - first + 1;
        return smoothStep(spectral::quickQuotient(lesser(at - first, last - at) + 0.5F,
                                                  clamped(leastRim, kRim * length, length / 2)));
    }

    GPUPROC_HD float nearHoles(Planar at) const {
        if (!aroundHoles.data) return 1;
        return bilinear(at, aroundHoles.width, aroundHoles.height,
                        [this](int x, int y) { return aroundHoles.at<float>(x, y); });
    }
};

}  // namespace cv::gpuproc::ops::align
