#include "spectral/column_plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace cv::gpuproc::spectral {
namespace {

int knob(const char* name, int fallback) {
    const char* v = getenv(name);
    return v && *v ? atoi(v) : fallback;
}

/// Returns `passes` radices, largest first, whose smallest is as large as can be; or none.
std::vector<int> factor(int length, int passes, int largest = 16) {
    std::vector<int> best;
    for (const int radix : {16, 15, 12, 10, 9, 8, 6, 5, 4, 3}) {
        if (radix > largest || length % radix != 0) continue;
        if (passes == 1 && radix == length) return {radix};
        std::vector<int> rest = passes > 1 ? factor(length / radix, passes - 1, radix) : std::vector<int>();
        if (rest.empty() || (!best.empty() && rest.back() <= best.back())) continue;
        rest.insert(rest.begin(), radix);
        best = rest;
    }
    return best;
}

std::vector<int> chooseRadices(int length) {
    std::vector<int> radices;
    for (int passes = 2; passes <= ColumnPlan::kMaxPasses && radices.empty(); ++passes) {
        radices = factor(length, passes);
    }
    // An odd last radix needs no padding.
    std::stable_partition(radices.begin(), radices.end(), [](int radix) { return radix % 2 == 0; });
    return radices;
}

unsigned inverseOf(int divisor) { return unsigned(divideUp<uint64_t>(uint64_t{1} << 32, divisor)); }

/// The block size that leaves the fewest threads idle in the passes' last rounds.
int chooseThreads(const std::vector<int>& radices, int values, int most) {
    constexpr int kWarp = 32;
    int best = kWarp;
    double leastCost = 1e30;
    for (int threads = kWarp; threads <= most; threads += kWarp) {
        double cost = 0;
        for (const int radix : radices) cost += divideUp(values / radix, threads) * radix * (threads + most / 4.0);
        if (cost < leastCost) best = threads;
        leastCost = std::min(cost, leastCost);
    }
    return best;
}

}  // namespace

std::optional<ColumnPlan> planColumns(int width, int height, int planes, const gpu::DeviceLimits& device) {
    constexpr int kSectorColumns = 4;
    constexpr int kMostColumns = 32;
    const std::vector<int> radices = chooseRadices(height);
    if (radices.empty() || width < 2 * kSectorColumns) return std::nullopt;

    ColumnPlan plan;
    plan.width = width;
    plan.height = height;
    const int run = radices.back();
    const bool padded = run % 2 == 0;
    const auto sharedRows = [&](int rows) { return rows + (padded ? rows / run : 0); };
    const int columnBytes = sharedRows(height) * int(sizeof(Complex<float>));
    int fitting = kMostColumns;
    while (fitting * columnBytes > device.sharedBytesPerBlock) fitting /= 2;
    if (fitting < 2) return std::nullopt;

    // cuFFT's real rows take an extra pass unless the width is a power of two. Packing avoids that, but halves the
    // length of a tile's runs in memory.
    const bool powerOfTwo = (width & (width - 1)) == 0;
    plan.packed = width % 2 == 0 && fitting >= kSectorColumns && !powerOfTwo;
    if (width % 2 == 0) plan.packed = knob("K_PACKED", plan.packed);
    plan.pitch = plan.packed ? width / 2 : roundUp(width / 2 + 1, 4 * kSectorColumns);

    const auto tilesOf = [&](int columns) {
        return plan.packed ? divideUp(width / 4 + 1, columns / 2) : divideUp(width / 2 + 1, columns);
    };
    plan.tileColumns = std::min(fitting, plan.packed ? 2 * kSectorColumns : kSectorColumns);
    constexpr int kEnoughValues = 8192;
    while (2 * plan.tileColumns <= fitting && 2 * plan.tileColumns * height <= kEnoughValues &&
           int64_t{tilesOf(2 * plan.tileColumns)} * planes >= device.multiprocessors) {
        plan.tileColumns *= 2;
    }
    plan.tileColumns = std::min(fitting, knob("K_COLS", plan.tileColumns));
    while (1 << plan.tileShift < plan.tileColumns) ++plan.tileShift;
    plan.tiles = tilesOf(plan.tileColumns);
    plan.sharedBytes = columnBytes * plan.tileColumns;
    plan.threads = chooseThreads(radices, height * plan.tileColumns, knob("K_THREADS", 512));
    plan.paddingInverse = padded ? inverseOf(run) : 0;
    plan.prefetch = knob("K_PREFETCH", 0);
    plan.resident = device.multiprocessors;

    int span = height;
    for (const int radix : radices) {
        const int stride = span / radix;
        plan.passes[plan.passCount++] = {radix, stride, sharedRows(stride) * plan.tileColumns, inverseOf(stride),
                                         -2.0F / span};
        span = stride;
    }
    return plan;
}

}  // namespace cv::gpuproc::spectral
