// How the fused column kernel divides a half spectrum into tiles and a column's FFT into passes.
#pragma once

#include <optional>

#include "core/complex.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::spectral {

/// Each butterfly joins `radix` rows that are `stride` apart.
struct ColumnPass {
    int radix = 0;
    int stride = 0;
    int sharedStride = 0;        ///< The same in shared memory, in values.
    unsigned strideInverse = 0;  ///< ceil(2^32 / stride), to divide by.
    float halfTurnsPerRow = 0;   ///< Of the twiddle factors.
    int share = 0;               ///< A block's butterflies in each column.
};

struct ColumnPlan {
    static constexpr int kMaxPasses = 5;
    static constexpr int kMaxRadix = 16;

    int width = 0;  ///< Of the real image.
    int height = 0;
    /// Whether rows went through a complex FFT of half the width, even samples as real parts and odd as imaginary.
    /// Columns k and width/2 - k then share a tile, which untangles them.
    bool packed = false;
    int pitch = 0;  ///< Complex values from row to row.
    int tileColumns = 0;
    int tileShift = 0;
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
    int prefetch = 0;
    int resident = 0;
    int regs = 0;
    int stagger = 0, groups = 1, distance = 0, aheadAt = -1, group = 1;
    uint64_t dataPolicy = 0, gainPolicy = 0;
    int tileGains = 0;

    GPUPROC_HD int lastRadix() const { return passes[passCount - 1].radix; }

    /// The frequency, from 0 to width/2, that a lane of a tile works on; -1 for none.
    GPUPROC_HD int frequencyAcross(int tile, int lane) const {
        const int half = tileColumns / 2;
        const int k = packed ? tile * half + (lane & (half - 1)) : tile * tileColumns + lane;
        if (k > (packed ? width / 4 : width / 2)) return -1;
        return packed && lane >= half ? width / 2 - k : k;
    }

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
    const void* values;  ///< Float or complex, tile after tile.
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
        const int row = (slot >> plan.tileShift) * radix + index / kGainRun % radix;
        const int x = row < plan.height ? plan.frequencyAcross(tile, slot & (plan.tileColumns - 1)) : -1;
        const int y = plan.frequencyDown(row);
        for (int part = 0; part < gain.channels; ++part) {
            gain.at<float>(index * gain.channels + part, tile) =
                x < 0 ? 0 : response.at<float>(x * gain.channels + part, y) * scale;
        }
    }
};

}  // namespace cv::gpuproc::spectral
