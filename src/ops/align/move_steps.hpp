// Moving frames back. These do not go through the warps, which take one matrix for a call, know nothing of slices,
// and round a point to a 32nd of a pixel as OpenCV does.
#pragma once

#include "core/border.hpp"
#include "ops/align/pose.hpp"
#include "spectral/planes.hpp"
#include "spectral/quick_math.hpp"

namespace cv::gpuproc::ops::align {

/// Keeps a coordinate within what an int holds. NaN lands far outside.
GPUPROC_HD float tamed(float at) {
    constexpr float kFar = 1 << 24;
    return at >= -kFar ? lesser(at, kFar) : -kFar;
}

/// Lanczos' filter around a point. A point on a pixel takes that pixel alone.
struct alignas(16) Lanczos {
    static constexpr int kTaps = 8;
    static constexpr int kOwn = 3;  ///< The tap of the pixel at or before the point.

    float weights[kTaps];
    int first;
    bool isWhole;
    char padding[11] = {};  ///< Written too, since a GPU's wide loads read it.

    GPUPROC_HD explicit Lanczos(float at) {
        constexpr float kNoFraction = 5e-4F;  // below what can be measured
        at = tamed(at);
        const float before = std::floor(at + kNoFraction);
        const float fraction = at - before;
        first = int(before) - kOwn;
        isWhole = fraction < kNoFraction;
        // The sine of the sinc only changes sign from tap to tap, and that of the window turns by an eighth.
        constexpr float kRoot = 0.70710678F;
        const Complex<float> nextTap = {kRoot, kRoot};
        Complex<float> window = spectral::quickRoot(float(kPi) / 4 * (fraction + kOwn));
        float sum = 0;
        GPUPROC_UNROLL
        for (int i = 0; i < kTaps; ++i) {
            const float distance = fraction + float(kOwn - i);
            weights[i] = isWhole ? float(i == kOwn) : spectral::quickQuotient(window.im, distance * distance);
            sum += weights[i];
            window = window * conjugate(nextTap) * -1;
        }
        const float share = spectral::quickQuotient(1, sum);
        GPUPROC_UNROLL
        for (float& weight : weights) weight *= share;
    }

    GPUPROC_HD bool uses(int tap) const { return !isWhole || tap == kOwn; }
};

/// A Lanczos filter at one place of a row, with no branch between its loads. A tap that has the border's constant
/// reads the nearest pixel instead, with no weight.
class RowTaps {
public:
    GPUPROC_HD RowTaps(const Lanczos& filter, int x, const View& src, Border border, float outside)
        : outside_(outside) {
        int columns[kTaps];
        placeRunWithin(x + filter.first, src.width, border, columns);
        GPUPROC_UNROLL
        for (int i = 0; i < kTaps; ++i) {
            const bool isOutside = columns[i] < 0;
            offsets_[i] = (isOutside ? clamped(x + filter.first + i, 0, src.width - 1) : columns[i]) * src.pixelBytes();
            weights_[i] = isOutside ? 0 : filter.weights[i];
            if (isOutside) constant_ += filter.weights[i] * outside;
        }
        const int first = x + filter.first;
        const bool isBeyond = border == Border::Constant && (first <= -kTaps || first >= src.width);
        isConstant_ = filter.isWhole ? columns[Lanczos::kOwn] < 0 : isBeyond;
        isWhole_ = filter.isWhole;
    }

    /// `first` is a channel's value in row 0 and column 0. A negative row has the constant.
    template <class T>
    GPUPROC_HD float operator()(const T* first, size_t step, int row) const {
        const auto* line = gpu::opaque(reinterpret_cast<const char*>(first) + unsigned(greater(row, 0)) * step);
        float values[kTaps];
        float sum = constant_;
        GPUPROC_UNROLL
        for (int i = 0; i < kTaps; ++i) {
            values[i] = spectral::quickFloat(*reinterpret_cast<const T*>(line + offsets_[i]));
            sum += values[i] * weights_[i];
        }
        return row < 0 || isConstant_ ? outside_ : isWhole_ ? values[Lanczos::kOwn] : sum;
    }

private:
    static constexpr int kTaps = Lanczos::kTaps;

    unsigned offsets_[kTaps];
    float weights_[kTaps];
    float outside_;
    float constant_ = 0;
    bool isConstant_;
    bool isWhole_;
};

/// What the steps that move frames share. Rows count through all slices of all frames.
struct Transport {
    View src;
    View dst;
    Extent size;
    Border border;
    double outside;
    const Pose* poses;
    Fields fields;

    /// Returns the row that stands at (y, z) in a frame, or -1 for the constant.
    GPUPROC_HD int rowAt(int y, int z, int item) const {
        y = placeWithin(y, size.height, border);
        z = placeWithin(z, size.slices, border);
        return y < 0 || z < 0 ? -1 : (item * size.slices + z) * size.height + y;
    }

    GPUPROC_HD RowTaps tapsAt(int x, const Lanczos& across) const { return {across, x, src, border, float(outside)}; }
    /// A channel's first value in a slice.
    template <class T>
    GPUPROC_HD const T* cornerOf(int item, int z, int channel) const {
        return src.row<T>((item * size.slices + z) * size.height) + channel;
    }
};

/// Over the three axes of each frame.
struct TabulateFilters {
    const Pose* poses;
    Lanczos* filters;

    GPUPROC_HD void operator()(int axis, int item) const {
        filters[3 * item + axis] = Lanczos(poses[item].along(axis));
    }
};

/// Over the values of a row x the strips. A strip's pixels share the rows that they filter.
struct ShiftFrames {
    static constexpr int kTaps = Lanczos::kTaps;
    static constexpr int kLines = kStripRows + kTaps - 1;
    static constexpr int kBlocksAtOnce = 3;

    Transport job;
    const Lanczos* filters;

    GPUPROC_HD void operator()(int index, int strips) const {
        const PixelStrip strip(job.size, strips);
        const Lanczos* own = filters + 3 * strip.item;
        const RowTaps taps = job.tapsAt(index / job.src.channels, own[0]);
        int rows[kLines];
        placeRunWithin(strip.top + own[1].first, job.size.height, job.border, rows);
        float lines[kLines] = {};
        const Lanczos& deep = own[2];
        GPUPROC_ROLLED
        for (int k = deep.isWhole ? Lanczos::kOwn : 0; k < kTaps && deep.uses(k); ++k) {
            const int z = placeWithin(strip.z + deep.first + k, job.size.slices, job.border);
            spectral::visitImageDepth(job.src.depth, [&, weight = deep.weights[k]](auto zero) {
                const auto* corner = job.cornerOf<decltype(zero)>(strip.item, greater(z, 0), index % job.src.channels);
                GPUPROC_UNROLL
                for (int j = 0; j < kLines; ++j) lines[j] += taps(corner, job.src.step, z < 0 ? -1 : rows[j]) * weight;
            });
        }
        const Lanczos down = own[1];
        float sums[kStripRows] = {};
        GPUPROC_UNROLL
        for (int y = 0; y < kStripRows; ++y) {
            GPUPROC_UNROLL
            for (int j = 0; j < kTaps; ++j) sums[y] += lines[y + j] * down.weights[j];
            if (down.isWhole) sums[y] = lines[y + Lanczos::kOwn];
        }
        const int top = (strip.item * job.size.slices + strip.z) * job.size.height + strip.top;
        spectral::visitImageDepth(job.dst.depth, [&](auto zero) {
            GPUPROC_UNROLL
            for (int y = 0; y < kStripRows; ++y) {
                if (y < strip.rows) job.dst.at<decltype(zero)>(index, top + y) = saturate<decltype(zero)>(sums[y]);
            }
        });
    }
};

/// Over the strips, for any motion.
struct WarpFrames {
    static constexpr int kBlocksAtOnce = 3;

    Transport job;
    bool takesNearest;

    GPUPROC_HD void operator()(int x, int index) const {
        const PixelStrip strip(job.size, index);
        const Pose pose = job.poses[strip.item];
        FieldColumn field(job.fields, strip.item, float(x));
        GPUPROC_ROLLED
        for (int y = strip.top; y < strip.top + strip.rows; ++y) {
            // As a difference, so that a shift is rounded alike at every pixel.
            const Planar fromMiddle = field.bend(float(y)) - middleOf(job.size);
            const Planar step =
                pose.linear * fromMiddle - (Planar{float(x), float(y)} - middleOf(job.size)) + pose.shift;
            takesNearest ? pick(x, y, strip, step, pose.dz) : blend(x, y, strip.item, step);
        }
    }

    GPUPROC_HD void pick(int x, int y, const PixelStrip& strip, Planar step, float dz) const {
        const auto nearest = [](float at) { return int(std::floor(tamed(at) + 0.5F)); };
        const int column = placeWithin(x + nearest(step.x), job.size.width, job.border);
        const int from = job.rowAt(y + nearest(step.y), strip.z + nearest(dz), strip.item);
        const bool isInside = column >= 0 && from >= 0;
        GPUPROC_ROLLED
        for (int channel = 0; channel < job.src.channels; ++channel) {
            storeValue(job.dst, x * job.src.channels + channel, job.rowAt(y, strip.z, strip.item),
                       isInside ? loadValue<double>(job.src, column * job.src.channels + channel, from) : job.outside);
        }
    }

    /// Only for frames of one slice.
    GPUPROC_HD void blend(int x, int y, int item, Planar step) const {
        const RowTaps taps = job.tapsAt(x, Lanczos(step.x));
        const Lanczos down(step.y);
        int rows[Lanczos::kTaps];
        placeRunWithin(y + down.first, job.size.height, job.border, rows);
        GPUPROC_ROLLED
        for (int channel = 0; channel < job.src.channels; ++channel) {
            spectral::visitImageDepth(job.src.depth, [&](auto zero) {
                using T = decltype(zero);
                float sum = 0;
                GPUPROC_UNROLL
                for (int j = 0; j < Lanczos::kTaps; ++j) {
                    const float line = taps(job.cornerOf<T>(item, 0, channel), job.src.step, rows[j]);
                    sum += down.uses(j) ? line * down.weights[j] : 0;
                }
                job.dst.at<T>(x * job.src.channels + channel, item * job.size.height + y) = saturate<T>(sum);
            });
        }
    }
};

}  // namespace cv::gpuproc::ops::align
