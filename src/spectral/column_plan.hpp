// How the fused column kernel divides a half spectrum into tiles and a column's FFT into passes.
#pragma once

#include <optional>

#include "core/complex.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::spectral {

template <class... Radices>
GPUPROC_HD constexpr unsigned radixSet(Radices... radices) {
    return ((1U << radices) | ...);
}

inline constexpr unsigned kRadices = radixSet(3, 4, 5, 6, 8, 9, 10, 12, 15, 16);
inline constexpr unsigned kBinaryRadices = radixSet(8, 16);
/// Only for the outer passes, where a thread holds one column. They save a pass at heights such as 3000 and 4320.
inline constexpr unsigned kLargeRadices = radixSet(20, 24);
inline constexpr unsigned kRadicesAfterLarge = radixSet(10, 12, 15, 16);

/// Each butterfly joins `radix` rows that are `stride` apart.
struct ColumnPass {
    int radix = 0;
    unsigned radixBit = 0;  ///< radixSet(radix), which the kernel tests without a jump table.
    int stride = 0;
    int sharedStride = 0;        ///< The same in shared memory, in pairs of values.
    unsigned strideInverse = 0;  ///< ceil(2^32 / stride), to divide by.
    float halfTurnsPerRow = 0;   ///< Of the twiddle factors.
    int share = 0;               ///< A block's butterflies in each column.
};

struct ColumnPlan {
    static constexpr int kMaxPasses = 5;
    static constexpr int kMaxRadix = 24;
    static constexpr int kMaxThreads = 512;
    static constexpr int kFewThreads = 128;

    int width = 0;  ///< Of the real image.
    int height = 0;
    /// Whether rows went through a complex FFT of half the width, even samples as real parts and odd as imaginary.
    bool packed = false;
    int pitch = 0;         ///< Complex values from row to row.
    int globalStride = 0;  ///< The same between the rows of a butterfly of the first pass.
    int laneBits = 0;      ///< A tile has 2^laneBits pairs of columns, k and width/2 - k.
    int tiles = 0;
    /// Blocks that share a tile. The first pass splits each column into `radix` shorter ones, and deals them out.
    int cluster = 1;
    int threads = 0;
    int passCount = 0;
    ColumnPass passes[kMaxPasses];
    /// Shared memory skips a row after every run of the last radix if that is even, against bank conflicts.
    /// This is ceil(2^32 / run), or 0.
    unsigned paddingInverse = 0;
    int sharedBytes = 0;
    /// Which block gets each output of the first pass, and at how many values from the first of its own.
    int ownerOf[kMaxRadix] = {};
    int offsetOf[kMaxRadix] = {};
    int tileGains = 0;       ///< Pairs of them.
    int staggeredTiles = 0;  ///< Those that start at once, if more follow.
    int staggerCycles = 0;   ///< Over which their starts are spread.

    GPUPROC_HD int lanes() const { return 1 << laneBits; }
    GPUPROC_HD int lastPair() const { return width / 4; }
    GPUPROC_HD int lastRadix() const { return passes[passCount - 1].radix; }

    /// The frequency that ends up in `row` after the forward passes, which reverse its digits.
    GPUPROC_HD int frequencyDown(int row) const {
        int frequency = 0;
        for (int pass = 0, weight = 1; pass < passCount; weight *= passes[pass++].radix) {
            frequency += row / passes[pass].stride * weight;
            row %= passes[pass].stride;
        }
        return frequency;
    }
};

/// Returns nothing if the height has a factor above 5, or is too small or too large for shared memory.
std::optional<ColumnPlan> planColumns(int width, int height, int planes, const gpu::DeviceLimits& device);

/// A tile's slots are its last pass's butterflies, lane by lane. A warp's slots have their gains together, a run for
/// each output.
inline constexpr int kGainRun = 32;
GPUPROC_HD int gainIndex(unsigned slot, int radix) { return int(slot / kGainRun * kGainRun * radix + slot % kGainRun); }

struct ColumnGain {
    const void* values;  ///< Float or complex, in pairs, tile after tile.
    bool isComplex;
    bool conjugated;
};

/// Column FFT, gain and inverse column FFT, in place on `planes` half spectra.
void filterColumns(gpu::StreamHandle stream, const ColumnPlan& plan, Complex<float>* spectra, int planes,
                   const ColumnGain& gain);

/// Puts a response in the order that filterColumns reads it. It runs over tileGains x tiles.
struct ArrangeColumnGain {
    ColumnPlan plan;
    View response;
    View gain;
    float scale;

    GPUPROC_HD void operator()(int index, int tile) const {
        const int radix = plan.lastRadix();
        const int slot = index / (kGainRun * radix) * kGainRun + index % kGainRun;
        const int row = (slot >> plan.laneBits) * radix + index / kGainRun % radix;
        const int k = (tile << plan.laneBits) + (slot & (plan.lanes() - 1));
        const bool used = row < plan.height && k <= plan.lastPair();
        const int y = plan.frequencyDown(row);
        // The mirror column is transformed as its conjugate, which reverses and conjugates its bins.
        const int mirrorY = y == 0 ? 0 : plan.height - y;
        const int parts = response.channels;
        float* pair = &gain.at<float>(2 * index * parts, tile);
        for (int part = 0; part < parts; ++part) {
            pair[part] = used ? response.at<float>(k * parts + part, y) * scale : 0;
            pair[parts + part] =
                used ? response.at<float>((plan.width / 2 - k) * parts + part, mirrorY) * (part == 0 ? scale : -scale)
                     : 0;
        }
    }
};

}  // namespace cv::gpuproc::spectral
