// The six scores of matchTemplate.
//
// Each channel of the template and of the image under it is split into its level and what varies about that. With N
// pixels, levels a and b, energies A and B, and C for the sum of the products of the varying parts:
//
//     sum of products             C + N a b
//     sum of squares              A + N a²
//     sum of squared differences  A + B - 2 C + N (a - b)²
//
// So no large sums cancel, and only C needs a correlation.
#pragma once

#include "ops/match/exact_tiling.hpp"
#include "ops/match/windows.hpp"
#include "spectral/quick_math.hpp"

namespace cv::gpuproc::ops::match {

/// What a score needs to know about its method and template.
struct Scoring {
    bool isDifference;
    bool isNormalised;
    bool hasMask;
    int channels;
    WindowMeasure measure;
    float weight[kMaxChannels];  ///< As in `measure`.
    WindowStats of[kMaxChannels];
    float norm;  ///< The root of the template's sum of squares.
    float perNorm;
    float deviation;  ///< Over all channels.
    float unit;       ///< A power of two near its largest value, which keeps squares within a float's range.
};

/// Adds up the channels at one position.
class Tally {
public:
    /// Of a normalised score to errors in C. Differences count C twice, and so have the lesser one.
    static constexpr float kLeastTolerance = 5e-5F;

    float covariation = 0;  ///< C

    /// `products` is the channel's share of C.
    GPUPROC_HD void add(const Scoring& scoring, int channel, WindowStats window, float products) {
        const WindowStats pattern = scoring.of[channel];
        const float count = scoring.weight[channel];
        const float gap = window.level - pattern.level;
        if (window.energy != 0) covariation += products;
        varies_ |= window.energy != 0;
        squares_ += window.energy + count * window.level * window.level;
        rest_ += scoring.isDifference ? window.energy + pattern.energy + count * gap * gap
                                      : count * window.level * pattern.level;
    }

    /// Whether a normalised score would suffer from this error in C.
    GPUPROC_HD bool isSpoiledBy(const Scoring& scoring, float error) const {
        const float bearable = (scoring.isDifference ? kLeastTolerance : 2 * kLeastTolerance) * scoring.norm;
        return varies_ && error * error > bearable * bearable * squares_;
    }

    GPUPROC_HD float score(const Scoring& scoring) const {
        const float sum = scoring.isDifference ? greater(rest_ - 2 * covariation, 0.F) : rest_ + covariation;
        if (!scoring.isNormalised) return sum * scoring.unit * scoring.unit;
        // These cases, and capping only the differences that have no mask, are OpenCV's.
        if (scoring.norm == 0 && scoring.measure.subtractsMean) return 1;
        if (scoring.norm == 0 || squares_ == 0) return scoring.isDifference ? 1 : 0;
        const float score = sum * scoring.perNorm * spectral::quickInverseSqrt(squares_);
        return scoring.isDifference && scoring.hasMask ? score : clamped(score, -1.F, 1.F);
    }

private:
    float rest_ = 0;
    float squares_ = 0;
    bool varies_ = false;
};

/// Up to this many pixels, direct sums are faster than the DFT, and floats are exact enough for them.
inline constexpr int kMostSmallPixels = 49;

/// Scores a small template that has no mask. It runs over the positions' columns x strips of kRows, which share the
/// pixels that they load. Those are taken relative to a window's first, so a flat window's sums are exactly 0.
template <class Pixel>
struct ScoreSmall {
    static constexpr int kRows = 4;

    Scoring scoring;
    View image;
    View result;
    int width;  ///< Of the template.
    int height;
    float perUnit;
    float perPixel;
    float varying[kMaxChannels * kMostSmallPixels];  ///< The template's, in its unit: [channel][x][y].

    GPUPROC_HD void operator()(int x, int strip) const {
        const int top = strip * kRows;
        Tally tallies[kRows];
        GPUPROC_ROLLED
        for (int channel = 0; channel < scoring.channels; ++channel) addChannel(x, top, channel, tallies);
        GPUPROC_UNROLL
        for (int row = 0; row < kRows; ++row) {
            if (top + row < result.height) result.at<float>(x, top + row) = tallies[row].score(scoring);
        }
    }

    GPUPROC_HD void addChannel(int x, int top, int channel, Tally (&tallies)[kRows]) const {
        const auto at = [&](int i, int j) {
            return float(image.at<Pixel>((x + i) * scoring.channels + channel, lesser(top + j, image.height - 1)));
        };
        float pivots[kRows];
        GPUPROC_UNROLL
        for (int row = 0; row < kRows; ++row) pivots[row] = at(0, row) * perUnit;
        Sums<float> sums[kRows] = {};
        float products[kRows] = {};
        int tap = channel * width * height;
        GPUPROC_ROLLED
        for (int i = 0; i < width; ++i) {
            float pixels[kRows + 1];  // the last is one step ahead
            GPUPROC_UNROLL
            for (int row = 0; row < kRows; ++row) pixels[row] = at(i, row);
            GPUPROC_ROLLED
            for (int j = 0; j < height; ++j) {
                const float weight = varying[tap++];
                pixels[kRows] = at(i, j + kRows);
                GPUPROC_UNROLL
                for (int row = 0; row < kRows; ++row) {
                    const float value = pixels[row] * perUnit - pivots[row];
                    sums[row] = sums[row] + Sums<float>::of(value);
                    products[row] += value * weight;
                    pixels[row] = pixels[row + 1];
                }
            }
        }
        GPUPROC_UNROLL
        for (int row = 0; row < kRows; ++row) {
            const float mean = sums[row].values * perPixel;
            const WindowStats window{scoring.measure.subtractsMean ? 0 : pivots[row] + mean,
                                     sums[row].squares - sums[row].values * mean};
            tallies[row].add(scoring, channel, window, products[row]);
        }
    }
};

/// A DFT in float errs alike everywhere, by a share of its largest sum and of the image's contrast. That would show in
/// the normalised score of a nearly flat window, which is then called spoiled.
struct ErrorBound {
    float error;  ///< Of any of a Correlator's sums.
};

/// A reduction to the greatest magnitude among a Correlator's sums. It runs over all of their runs of four.
struct LargestSum {
    using Result = float;
    using Run = Pack<float, 4>;

    const Run* runs;

    GPUPROC_HD static float identity() { return 0; }
    GPUPROC_HD static float combine(float a, float b) { return greater(a, b); }

    GPUPROC_HD float operator()(int index, int /*y*/) const {
        const Run run = runs[index];
        return greater(greater(std::abs(run[0]), std::abs(run[1])), greater(std::abs(run[2]), std::abs(run[3])));
    }
};

/// It runs over the tiles, whose marks it clears.
struct BoundError {
    /// The worst of millions of errors: a few roundings in each pass, and five standard deviations.
    static constexpr float kOfLargestSum = 1e-6F;
    static constexpr float kOfContrast = 2e-6F;

    const float* largestSum;
    const ImageLevels* levels;
    float templateDeviation;
    ErrorBound* bound;
    uint8_t* marks;

    GPUPROC_HD void operator()(int tile, int /*y*/) const {
        marks[tile] = 0;
        if (tile != 0) return;
        bound->error = kOfLargestSum * *largestSum + kOfContrast * levels->deviation * templateDeviation;
    }
};

/// Scores from the WindowStats and a Correlator's sums, and marks the tiles of spoiled windows for an ExactCorrelator.
/// It runs over the positions' columns x strips of kBatch rows.
struct ScoreFromSums {
    static constexpr int kBatch = 4;  // loads that a GPU thread has in flight
    static constexpr int kBlocksAtOnce = 4;
    /// Stands in the result until the ExactCorrelator replaces it. No normalised score without a mask is over 1.
    static constexpr float kSpoiled = 2;

    Scoring scoring;
    WindowMap windows;
    View sums;  ///< C times the unit, and dense.
    int planeRows;
    float perUnit;
    View result;
    const ErrorBound* bound = nullptr;  ///< Null if the error does not matter.
    ExactTiling tiling = {};

    GPUPROC_HD void operator()(int x, int strip) const {
        const int top = strip * kBatch;
        const float error = bound ? bound->error * perUnit : 0;
        Tally tallies[kBatch];
        tally(x, top, 0, 1, tallies);
        GPUPROC_UNROLL
        for (int row = 0; row < kBatch; ++row) {
            if (top + row >= result.height) break;
            const bool isSpoiled = tallies[row].isSpoiledBy(scoring, error);
            result.at<float>(x, top + row) = isSpoiled ? kSpoiled : tallies[row].score(scoring);
            if (isSpoiled) tiling.mark(x, top + row);
        }
    }

    /// Of (x, y) and the positions at steps of (dx, dy) from it. One beyond the result gets the nearest within it.
    GPUPROC_HD void tally(int x, int y, int dx, int dy, Tally (&tallies)[kBatch]) const {
        GPUPROC_ROLLED
        for (int channel = 0; channel < scoring.channels; ++channel) {
            WindowStats found[kBatch];
            float products[kBatch];
            const size_t first = windows.energies.indexOf(0, channel);
            const float* energies = gpu::opaque(windows.energies.values + first);
            const auto load = [&](auto real) {
                const auto* plane = gpu::opaque(sums.row<decltype(real)>(channel * planeRows));
                GPUPROC_UNROLL
                for (int i = 0; i < kBatch; ++i) {
                    const unsigned column = clamped(x + i * dx, 0, result.width - 1);
                    const unsigned row = lesser(y + i * dy, result.height - 1);
                    const unsigned index = row * result.width + column;
                    found[i] = {windows.levels ? (windows.levels + first)[index] : 0, energies[index]};
                    products[i] = float(plane[row * sums.width + column]);
                }
            };
            sums.depth == k32F ? load(float()) : load(double());
            GPUPROC_UNROLL
            for (int i = 0; i < kBatch; ++i) tallies[i].add(scoring, channel, found[i], products[i] * perUnit);
        }
    }
};

}  // namespace cv::gpuproc::ops::match
