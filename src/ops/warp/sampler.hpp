// A source's value at a point, to the bit as OpenCV has it on x86-64. This is the plain reference: it serves every
// case on both back ends, and the tiled kernel falls back on it at the source's edges.
#pragma once

#include "ops/warp/weights.hpp"
#include "pixels/code_size.hpp"
#include "pixels/source.hpp"

namespace cv::gpuproc::ops::warp {

using pixels::Pixel;
using pixels::Source;

/// What BORDER_TRANSPARENT makes of a point whose taps leave the source. OpenCV's releases and filters differ.
enum class Transparency : unsigned char {
    None,
    NeedsAllTaps,  ///< The old pixel stays.
    ScalesUp,      ///< If the point's own pixel is inside, the taps that are inside share the weight.
    Mirrors,       ///< If the point's own pixel is inside, the others follow Border::Reflect101.
    BlendsOld,     ///< Taps outside have the old pixel's value.
};

struct Sampling {
    Interpolation interpolation;
    Transparency transparency;
    Border border;  ///< For taps outside, if they are read at all.
};

GPUPROC_HD float between(float first, float second, float fraction) {
    return std::fma(fraction, second - first, first);
}

/// The pixel of a coordinate on the grid. OpenCV 4 keeps it in a short, which shows in the borders that repeat, and
/// takes no larger source.
GPUPROC_HD int pixelOf(int at, const View& source) {
    const bool isLarge = greater(source.width, source.height) >= SHRT_MAX;
    return isLarge ? at >> kGridBits : clamped(at >> kGridBits, SHRT_MIN, SHRT_MAX);
}

struct Split {
    int whole;
    float fraction;
};

/// OpenCV 5's releases disagree on NaN, which counts as far to the left or top, as in OpenCV 4.
GPUPROC_HD Split splitOf(float at) {
    const float bounded = at > -float(kFarthest) ? lesser(at, float(kFarthest)) : -float(kFarthest);
    const float whole = std::floor(bounded);
    return {int(whole), bounded - whole};
}

/// `sample` takes the result's old pixel, which only a transparent border looks at, and returns the new one.
template <class T, bool kConverts>
class Sampler {
public:
    /// Only cubic and Lanczos filters on the grid need `weights`.
    GPUPROC_HD Sampler(const Source& source, const Sampling& sampling, const GridWeights* weights = nullptr)
        : source_(source), sampling_(sampling), weights_(weights) {}

    GPUPROC_HD Pixel<T> sample(const Map& map, int x, int y, const Pixel<T>& old) const {
        if (map.kind == MapKind::Nowhere) return isTransparent() ? old : outside();
        if (map.rounding == Rounding::None) {
            const bool isLinear = sampling_.interpolation == Interpolation::Linear;
            return isLinear ? linear(map.floatPoint(x, y), old) : cubic(map.pointForCubic(x, y), old);
        }
        const GridPoint point = map.gridPoint(x, y);
        switch (sampling_.interpolation) {
        case Interpolation::Nearest: return nearest(point, old);
        case Interpolation::Linear: return linear(point, old);
        case Interpolation::Cubic: return wide<4>(point, old);
        default: return wide<kMostTaps>(point, old);
        }
    }

    /// Replaces the pixel at `to`.
    GPUPROC_HD void write(const Map& map, int x, int y, T* to) const {
        Pixel<T> pixel{};
        if (isTransparent()) forChannels([&](int channel) { pixel.values[channel] = to[channel]; });
        pixel = sample(map, x, y, pixel);
        forChannels([&](int channel) { to[channel] = pixel.values[channel]; });
    }

    GPUPROC_HD Pixel<T> nearest(GridPoint point, const Pixel<T>& old) const {
        const int x = wholeOf(point.x);
        const int y = wholeOf(point.y);
        return isTransparent() && !holds(x, y, 1) ? old : read(column(x), row(y));
    }

    GPUPROC_HD Pixel<T> linear(GridPoint point, const Pixel<T>& old) const {
        const int x = wholeOf(point.x);
        const int y = wholeOf(point.y);
        const bool isCut = isTransparent() && !holds(x, y, 2);
        if (isCut && (sampling_.transparency == Transparency::NeedsAllTaps || !holds(x, y, 1))) return old;
        if (sampling_.border == Border::Constant && !meets(x, y, 2)) return outside();
        Sum sums[4] = {};
        Sum weightInside = 0;
        for (int tap = 0; tap < 4; ++tap) {
            if (isCut && !holds(x + tap % 2, y + tap / 2, 1)) continue;
            const auto share = [](int at, bool second) {
                return second ? at & (kGrid - 1) : kGrid - (at & (kGrid - 1));
            };
            const Sum weight = weightOf(float(share(point.x, tap % 2) * share(point.y, tap / 2)) / (kGrid * kGrid));
            const Pixel<T> pixel = read(column(x + tap % 2), row(y + tap / 2));
            forChannels([&](int channel) { sums[channel] += times(Sum(pixel.values[channel]), weight); });
            weightInside += weight;
        }
        if (isCut) {
            forChannels(
                [&](int channel) { sums[channel] = Sum(float(sums[channel]) * float(kOne) / float(weightInside)); });
        }
        return resultOf(sums);
    }

    GPUPROC_HD Pixel<T> linear(FloatPoint point, const Pixel<T>& old) const {
        const Split x = splitOf(point.x);
        const Split y = splitOf(point.y);
        if (sampling_.border == Border::Constant && !meets(x.whole, y.whole, 2))
            return isTransparent() ? old : outside();
        float rows[2][4] = {};
        for (int down = 0; down < 2; ++down) {
            const Pixel<T> left = readOrOld(column(x.whole), row(y.whole + down), old);
            const Pixel<T> right = readOrOld(column(x.whole + 1), row(y.whole + down), old);
            forChannels([&](int channel) {
                rows[0][channel] = rows[1][channel];
                rows[1][channel] = between(left.values[channel], right.values[channel], x.fraction);
            });
        }
        Pixel<T> result{};
        forChannels([&](int channel) {
            result.values[channel] = saturate<T>(between(rows[0][channel], rows[1][channel], y.fraction));
        });
        return result;
    }

private:
    static constexpr bool kHasWholeWeights = std::is_same_v<T, uint8_t>;
    using Sum = std::conditional_t<kHasWholeWeights, int, float>;
    static constexpr Sum kOne = kHasWholeWeights ? kWholeWeight : 1;

    GPUPROC_HD Pixel<T> cubic(FloatPoint point, const Pixel<T>& old) const {
        // OpenCV 5 lets a border repeat only once with this filter.
        const auto nearby = [](float at, int length) {
            const auto reach = float(greater(length, 16));
            return splitOf(at > -reach ? lesser(at, 2 * reach) : -reach);
        };
        const Split x = nearby(point.x, source_.frame.width);
        const Split y = nearby(point.y, source_.frame.height);
        if (sampling_.border == Border::Constant && !meets(x.whole - 1, y.whole - 1, 4))
            return isTransparent() ? old : outside();
        float across[4];
        float down[4];
        cubicWeights(x.fraction, across);
        cubicWeights(y.fraction, down);
        int columns[4];
        GPUPROC_UNROLL
        for (int tap = 0; tap < 4; ++tap) columns[tap] = column(x.whole - 1 + tap);
        float sums[4] = {};
        GPUPROC_KEEP_LOOP
        for (int line = 0; line < 4; ++line) {
            const int at = row(y.whole - 1 + line);
            const float weight = line < 2 ? (line == 0 ? down[0] : down[1]) : (line == 2 ? down[2] : down[3]);
            GPUPROC_UNROLL
            for (int tap = 0; tap < 4; ++tap) {
                const Pixel<T> pixel = readOrOld(columns[tap], at, old);
                forChannels([&](int channel) {
                    sums[channel] = std::fma(float(pixel.values[channel]), across[tap] * weight, sums[channel]);
                });
            }
        }
        Pixel<T> result{};
        forChannels([&](int channel) { result.values[channel] = saturate<T>(sums[channel]); });
        return result;
    }

    /// Within the source OpenCV adds up each row by itself. At an edge it makes one sum of the taps' differences from
    /// the border's value.
    template <int Taps>
    GPUPROC_HD Pixel<T> wide(GridPoint point, const Pixel<T>& old) const {
        if (isTransparent() && !holds(wholeOf(point.x), wholeOf(point.y), 1)) return old;
        const int left = wholeOf(point.x) - (Taps / 2 - 1);
        const int top = wholeOf(point.y) - (Taps / 2 - 1);
        if (sampling_.border == Border::Constant && !meets(left, top, Taps)) return outside();
        const float* across = weights_->ofFraction[point.x & (kGrid - 1)];
        const float* down = weights_->ofFraction[point.y & (kGrid - 1)];
        const bool byRows = kHasWholeWeights || holds(left, top, Taps);
        int columns[Taps];
        GPUPROC_UNROLL
        for (int tap = 0; tap < Taps; ++tap) columns[tap] = column(left + tap);
        Sum bases[4] = {};
        Sum running[4] = {};
        Sum sums[4] = {};
        Sum excess = -kOne;
        if (!byRows)
            forChannels([&](int channel) { running[channel] = bases[channel] = Sum(source_.outside[channel]); });
        GPUPROC_KEEP_LOOP
        for (int line = 0; line < Taps; ++line) {
            const int at = row(top + line);
            GPUPROC_UNROLL
            for (int tap = 0; tap < Taps; ++tap) {
                const Sum weight = weightOf(times(down[line], across[tap]));
                const Pixel<T> pixel = read(columns[tap], at);
                forChannels([&](int channel) {
                    running[channel] += times(Sum(pixel.values[channel]) - bases[channel], weight);
                });
                excess += weight;
            }
            if (!byRows && line < Taps - 1) continue;
            forChannels([&](int channel) {
                sums[channel] += running[channel];
                running[channel] = 0;
            });
        }
        if constexpr (kHasWholeWeights) {
            const int tap = tapToCorrect(across + Taps / 2, down + Taps / 2, excess);
            const Pixel<T> pixel =
                read(tap % 2 == 0 ? columns[Taps / 2] : columns[Taps / 2 + 1], row(top + Taps / 2 + tap / 2));
            forChannels([&](int channel) { sums[channel] -= pixel.values[channel] * excess; });
        }
        return resultOf(sums);
    }

    GPUPROC_HD static Sum weightOf(float share) {
        if constexpr (kHasWholeWeights) {
            return wholeWeightOf(share);
        } else {
            return share;
        }
    }

    GPUPROC_HD Pixel<T> resultOf(const Sum* sums) const {
        Pixel<T> result{};
        forChannels([&](int channel) {
            if constexpr (kHasWholeWeights) {
                result.values[channel] = byteOfSum(sums[channel]);
            } else {
                result.values[channel] = saturate<T>(sums[channel]);
            }
        });
        return result;
    }

    template <class Visit>
    GPUPROC_HD void forChannels(const Visit& visit) const {
        GPUPROC_UNROLL
        for (int channel = 0; channel < 4; ++channel) {
            if (channel == 0 || channel < source_.channels) visit(channel);
        }
    }

    GPUPROC_HD bool isTransparent() const { return sampling_.transparency != Transparency::None; }
    GPUPROC_HD int wholeOf(int at) const { return pixelOf(at, source_.frame); }

    // Whether all, or any, of a square of taps lie in the source.
    GPUPROC_HD bool holds(int left, int top, int taps) const {
        return left >= 0 && top >= 0 && left + taps <= source_.frame.width && top + taps <= source_.frame.height;
    }
    GPUPROC_HD bool meets(int left, int top, int taps) const {
        return left > -taps && top > -taps && left < source_.frame.width && top < source_.frame.height;
    }

    // These give -1 for the border's value.
    GPUPROC_HD int column(int x) const { return placed(x, source_.frame.width); }
    GPUPROC_HD int row(int y) const { return placed(y, source_.frame.height); }
    GPUPROC_HD int placed(int at, int length) const {
        return unsigned(at) < unsigned(length) ? at : placedBeyond(at, length, sampling_.border);
    }
    GPUPROC_SHARED_CODE static int placedBeyond(int at, int length, Border border) {
        return placeWithin(at, length, border);
    }

    GPUPROC_HD Pixel<T> outside() const {
        return {{T(source_.outside[0]), T(source_.outside[1]), T(source_.outside[2]), T(source_.outside[3])}};
    }

    GPUPROC_HD Pixel<T> read(int x, int y) const {
        if constexpr (kConverts) {
            return converted(source_, x, y);
        } else {
            if ((x | y) < 0) return outside();
            const T* values = source_.frame.template row<T>(y) + x * source_.channels;
            Pixel<T> pixel{};
            forChannels([&](int channel) { pixel.values[channel] = values[channel]; });
            return pixel;
        }
    }
    GPUPROC_SHARED_CODE static Pixel<T> converted(const Source& source, int x, int y) { return source.pixel<T>(x, y); }

    GPUPROC_HD Pixel<T> readOrOld(int x, int y, const Pixel<T>& old) const {
        return isTransparent() && (x | y) < 0 ? old : read(x, y);
    }

    const Source& source_;
    Sampling sampling_;
    const GridWeights* weights_;
};

}  // namespace cv::gpuproc::ops::warp
