// The mean and the variation of the image under the template, at each of its positions.
#pragma once

#include "core/moments.hpp"
#include "spectral/planes.hpp"

namespace cv::gpuproc::ops::match {

using spectral::kMaxChannels;

/// One channel of a template, or of the image under it, in the template's unit. Pixels count with the mask's square.
struct WindowStats {
    float level;   ///< Their mean, less what the method subtracts from each.
    float energy;  ///< The sum of their squared distances from their mean. Exactly 0 if they are flat.
};

template <class T>
struct alignas(2 * sizeof(T)) Sums {
    T values;
    T squares;

    friend GPUPROC_HD Sums operator+(Sums a, Sums b) { return {a.values + b.values, a.squares + b.squares}; }
    friend GPUPROC_HD Sums operator-(Sums a, Sums b) { return {a.values - b.values, a.squares - b.squares}; }

    GPUPROC_HD static Sums of(T value) { return {value, value * value}; }
    GPUPROC_HD Sums<double> widened() const { return {double(values), double(squares)}; }
};

/// What sums along one side of a template are taken in. For 8U they are exact up to kLongestByteTemplate.
template <class Pixel>
using Wide = std::conditional_t<std::is_integral_v<Pixel>, int, double>;
inline constexpr int kLongestByteTemplate = 1 << 15;

/// Rough facts about a whole image. Its values are taken relative to `offset`, so that a bright background costs no
/// digits.
struct ImageLevels {
    float offset[kMaxChannels];
    double variance[kMaxChannels];
    float deviation;  ///< Over all channels.
};

/// It runs once.
struct SetLevels {
    const SumMoments::Result* moments;
    bool isWhole;  ///< Whether the pixels are, and the offsets must be.
    ImageLevels* levels;

    GPUPROC_HD void operator()(int /*x*/, int /*y*/) const {
        double total = 0;
        for (int channel = 0; channel < kMaxChannels; ++channel) {
            const Moments sums = (*moments)[channel];
            const double share = 1 / greater(sums.count, 1.0);
            const double mean = sums.sum * share;
            levels->offset[channel] = float(isWhole ? std::floor(mean + 0.5) : mean);
            total += levels->variance[channel] = greater(sums.squares * share - mean * mean, 0.0);
        }
        levels->deviation = float(std::sqrt(total));
    }
};

/// Turns sums into WindowStats, for one template.
struct WindowMeasure {
    double weight[kMaxChannels];  ///< The sum of the mask's squares: without a mask, the number of pixels.
    double perWeight[kMaxChannels];
    double perUnit;
    bool subtractsMean;

    /// `sums` are of the pixels less `offset`. Their rounding errors came from pixels of this variance. `skew` is how
    /// far their mean lies above the one that TM_CCOEFF subtracts, which is weighted by the mask itself.
    GPUPROC_HD WindowStats operator()(int channel, Sums<double> sums, double offset, double variance,
                                      double skew = 0) const {
        constexpr double kRounding = 1e-13;  // of sums over thousands of doubles
        const double noise = kRounding * (sums.squares + weight[channel] * variance);
        const double mean = sums.values * perWeight[channel];
        const double energy = sums.squares - sums.values * mean;
        const double level = subtractsMean ? skew : mean + offset;
        if (energy <= noise || weight[channel] == 0) {
            return {subtractsMean || weight[channel] * level * level <= noise ? 0 : float(level * perUnit), 0};
        }
        return {float(level * perUnit), float(energy * perUnit * perUnit)};
    }
};

/// A dense array [channel][y][x].
template <class T>
struct Stacked {
    T* values = nullptr;
    int width = 0;
    int height = 0;

    GPUPROC_HD size_t indexOf(int y, int channel) const { return (size_t(channel) * height + y) * width; }
    GPUPROC_HD T* row(int y, int channel) const { return values + indexOf(y, channel); }
};

/// The WindowStats of all positions and channels.
struct WindowMap {
    Stacked<float> energies;
    float* levels;  ///< Laid out alike. Null if all are 0, which spares half of the memory traffic.

    GPUPROC_HD void set(int x, int y, int channel, WindowStats window) const {
        const size_t index = energies.indexOf(y, channel) + x;
        energies.values[index] = window.energy;
        if (levels) levels[index] = window.level;
    }
};

/// Without a mask, windows are summed down the columns and then along the rows. Each sum is the one before it, plus
/// what enters and less what leaves. This step runs over the values of an image's row x strips().
template <class Pixel>
struct SumColumns {
    using T = Wide<Pixel>;

    View image;
    const ImageLevels* levels;
    int length;
    Stacked<Sums<T>> columns;

    /// Each strip starts with a whole sum, so shorter ones cost more work, and longer ones leave a GPU too few threads.
    GPUPROC_HD int stripRows() const { return greater(64, length / 4); }
    GPUPROC_HD int strips() const { return divideUp(columns.height, stripRows()); }

    GPUPROC_HD void operator()(int index, int strip) const {
        constexpr int kBatch = 16;  // loads that a GPU thread has in flight
        const int channel = index % image.channels;
        const T offset = T(levels->offset[channel]);
        const auto at = [&, first = gpu::opaque(image.data + index * sizeof(Pixel))](int y) {
            return T(*reinterpret_cast<const Pixel*>(first + unsigned(lesser(y, image.height - 1)) * image.step)) -
                   offset;
        };
        const int top = strip * stripRows();
        const int end = lesser(top + stripRows(), columns.height);
        Sums<T> sums{};
        for (int y = top; y < top + length - 1; y += kBatch) {
            GPUPROC_UNROLL
            for (int i = 0; i < kBatch; ++i) {
                const T value = at(y + i);
                sums = sums + Sums<T>::of(y + i < top + length - 1 ? value : 0);
            }
        }
        Sums<T>* to = gpu::opaque(columns.row(top, channel) + index / image.channels);
        for (int y = top; y < end; y += kBatch) {
            T entering[kBatch];
            T leaving[kBatch];
            GPUPROC_UNROLL
            for (int i = 0; i < kBatch; ++i) {
                entering[i] = at(y + i + length - 1);
                leaving[i] = at(y + i);
            }
            GPUPROC_UNROLL
            for (int i = 0; i < kBatch; ++i) {
                sums = sums + Sums<T>::of(entering[i]);
                if (y + i < end) to[size_t(y + i - top) * columns.width] = sums;
                sums = sums - Sums<T>::of(leaving[i]);
            }
        }
    }
};

/// The second half of that. The CPU takes a row at a time, and the GPU has slideAlongRows().
template <class T>
struct SumRows {
    Stacked<Sums<T>> columns;
    int channels;
    int length;
    int columnLength;
    const ImageLevels* levels;
    WindowMeasure measure;
    WindowMap windows;

    void slide(int y, int channel) const {
        const Sums<T>* row = columns.row(y, channel);
        Sums<double> sums{};
        for (int x = 0; x < length - 1; ++x) sums = sums + row[x].widened();
        for (int x = 0; x < windows.energies.width; ++x) {
            sums = sums + row[x + length - 1].widened();
            windows.set(x, y, channel, measure(channel, sums, levels->offset[channel], levels->variance[channel]));
            sums = sums - row[x].widened();
        }
    }
};

template <class T>
void slideAlongRows(gpu::StreamHandle stream, const SumRows<T>& job);

/// With a mask, the sums are correlations in double, each laid out as a Correlator's. It runs over the positions.
struct MeasureMasked {
    View values;
    View squares;
    View byMask;  ///< The values weighted by the mask rather than its square. No data if those are the same.
    double perMaskSum[kMaxChannels];
    int channels;
    const ImageLevels* levels;
    WindowMeasure measure;
    WindowMap windows;

    GPUPROC_HD void operator()(int x, int y) const {
        for (int channel = 0; channel < channels; ++channel) {
            const int row = channel * (values.height / channels) + y;
            const Sums<double> sums{values.at<double>(x, row), squares.at<double>(x, row)};
            const double skew =
                byMask.data ? sums.values * measure.perWeight[channel] - byMask.at<double>(x, row) * perMaskSum[channel]
                            : 0;
            windows.set(x, y, channel,
                        measure(channel, sums, levels->offset[channel], levels->variance[channel], skew));
        }
    }
};

}  // namespace cv::gpuproc::ops::match
