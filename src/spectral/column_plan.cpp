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
    // A cluster divides the first radix among its blocks, and an odd last one needs no padding.
    std::stable_sort(radices.begin(), radices.end(), [](int a, int b) { return (a & -a) > (b & -b); });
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

std::optional<ColumnPlan> planColumns(int width, int height, [[maybe_unused]] int planes,
                                      const gpu::DeviceLimits& device) {
    constexpr int kLeastWidth = 8;
    constexpr int kPairBytes = 2 * sizeof(Complex<float>);
    constexpr int kLineValues = 16;
    const std::vector<int> radices = chooseRadices(height);
    if (radices.empty() || width < kLeastWidth) return std::nullopt;

    ColumnPlan plan;
    plan.width = width;
    plan.height = height;
    plan.packed = width % 2 == 0;
    plan.pitch = plan.packed ? width / 2 : roundUp(width / 2 + 1, kLineValues);
    const int run = radices.back();
    bool padded = false;
    const auto sharedRows = [&](int rows) { return rows + (padded ? rows / run : 0); };
    for (plan.laneBits = knob("K_BITS", 3);; --plan.laneBits) {
        if (plan.laneBits < 0) return std::nullopt;
        padded = run % 2 == 0 && plan.laneBits < 3;
        const auto bytes = [&] { return sharedRows(height / plan.cluster) * plan.lanes() * kPairBytes; };
        plan.cluster = 1;
        while (device.runsHopperCode && plan.cluster < 8 && radices[0] % (2 * plan.cluster) == 0 &&
               bytes() > knob("K_KB", 75) * 1024)
            plan.cluster *= 2;
        plan.sharedBytes = bytes();
        if (plan.sharedBytes <= device.sharedBytesPerBlock) break;
    }
    plan.tiles = divideUp(plan.lastPair() + 1, plan.lanes());
    plan.threads = chooseThreads(radices, height / plan.cluster * plan.lanes(),
                                 knob("K_THREADS", plan.sharedBytes > 112 * 1024 ? 512 : 256));
    plan.paddingInverse = padded ? inverseOf(run) : 0;
    plan.tileGains = roundUp(height / run * plan.lanes(), kGainRun) * run;
    plan.prefetch = knob("K_PREFETCH", 0);
    const uint64_t policies[] = {0x1000000000000000, 0x12F0000000000000, 0x14F0000000000000};
    plan.dataPolicy = policies[knob("K_DPOL", 0)];
    plan.regs = knob("K_REGS", 128);
    plan.resident = (plan.cluster > 2 ? 120 : 132) *
                    std::max(1, std::min(228 * 1024 / (plan.sharedBytes + 1024), 65536 / (plan.threads * plan.regs)));
    plan.stagger = knob("K_STAGGER", 0) / 12;
    for (int output = 0; output < radices[0]; ++output) {
        const int perBlock = radices[0] / plan.cluster;
        plan.ownerOf[output] = output / perBlock;
        plan.offsetOf[output] = output % perBlock * sharedRows(height / radices[0]) * plan.lanes();
    }

    int span = height;
    for (const int radix : radices) {
        const int stride = span / radix;
        plan.passes[plan.passCount++] = {radix,
                                         stride,
                                         sharedRows(stride) * plan.lanes(),
                                         inverseOf(stride),
                                         -2.0F / span,
                                         divideUp(height / radix, plan.cluster)};
        span = stride;
    }
    return plan;
}

}  // namespace cv::gpuproc::spectral
