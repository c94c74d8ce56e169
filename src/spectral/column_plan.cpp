#include "spectral/column_plan.hpp"

#include <algorithm>
#include <vector>

namespace cv::gpuproc::spectral {
namespace {

constexpr int kSectorLaneBits = 2;
/// Three tiles of this size share one of Hopper's multiprocessors.
constexpr int kSmallTileBytes = 75 * 1024;

/// Returns `passes` radices, largest first, whose smallest is as large as can be; or none.
std::vector<int> factor(int length, int passes, unsigned firstRadices, unsigned laterRadices) {
    std::vector<int> best;
    for (int radix = ColumnPlan::kMaxRadix; radix > 1; --radix) {
        if ((firstRadices & radixSet(radix)) == 0 || length % radix != 0) continue;
        if (passes == 1 && radix == length) return {radix};
        const unsigned noLarger = laterRadices % radixSet(radix + 1);
        std::vector<int> rest =
            passes > 1 ? factor(length / radix, passes - 1, noLarger, noLarger) : std::vector<int>();
        if (rest.empty() || (!best.empty() && rest.back() <= best.back())) continue;
        rest.insert(rest.begin(), radix);
        best = rest;
    }
    return best;
}

bool isLarge(int radix) { return (kLargeRadices & radixSet(radix)) != 0; }

std::vector<int> chooseRadices(int length) {
    constexpr int kLongestForRadix8First = 2048;
    std::vector<int> radices;
    for (int passes = 2; passes <= ColumnPlan::kMaxPasses && radices.empty(); ++passes) {
        radices = factor(length, passes, kRadices, kRadices);
        if (radices.empty()) radices = factor(length, passes, kLargeRadices, kRadicesAfterLarge);
    }
    if (radices.empty()) return {};
    // A cluster divides the first radix among its blocks, and an odd last one needs no padding.
    std::stable_sort(radices.begin() + (isLarge(radices[0]) ? 1 : 0), radices.end(),
                     [](int a, int b) { return (a & -a) > (b & -b); });
    // Radix 8 starts computing sooner after the first loads, and only tall columns need a cluster of 16.
    if (radices.front() == 16 && radices.back() == 8 && length <= kLongestForRadix8First)
        std::swap(radices.front(), radices.back());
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

/// The shapes that a tile can take, for one height.
struct Tile {
    int height;
    int run;  // the last radix
    int laneBits;
    int cluster;

    /// Rows of 128 bytes have no bank conflicts, and neither have odd runs.
    bool padded() const { return run % 2 == 0 && laneBits <= kSectorLaneBits; }
    int pairsIn(int rows) const { return (rows + (padded() ? rows / run : 0)) << laneBits; }
    int bytes() const { return pairsIn(height / cluster) * int(2 * sizeof(Complex<float>)); }
};

std::optional<Tile> chooseTile(const std::vector<int>& radices, int height, int pairs,
                               const gpu::DeviceLimits& device) {
    constexpr int kTallTile = 2048;
    const Tile plain{height, radices.back(), kSectorLaneBits, 1};
    const int largest = std::min(radices[0] & -radices[0], device.largestCluster);
    const int pairsAtOnce = device.multiprocessors << kSectorLaneBits;
    if (plain.bytes() <= device.sharedBytesPerBlock && pairs <= pairsAtOnce) {
        // Every tile has a multiprocessor. Only tall ones repay the barriers of two blocks, which either fill the GPU
        // or double the tile's width. That halves the partial sectors which mirror columns write, being off by one.
        if (height < kTallTile || largest == 1) return plain;
        return Tile{height, plain.run, 2 * pairs <= pairsAtOnce ? kSectorLaneBits : kSectorLaneBits + 1, 2};
    }
    for (const auto& [laneBits, bytes] : {std::pair(kSectorLaneBits + 1, kSmallTileBytes),
                                          std::pair(kSectorLaneBits + 1, device.sharedBytesPerBlock / 2),
                                          std::pair(kSectorLaneBits, kSmallTileBytes)}) {
        for (Tile tile{height, plain.run, laneBits, 1}; tile.cluster <= largest; tile.cluster *= 2) {
            if (tile.bytes() <= std::min(bytes, device.sharedBytesPerBlock)) return tile;
        }
    }
    // With a single pair of columns a tile, every access would move a quarter of a sector, and cuFFT is faster.
    for (Tile tile{height, plain.run, kSectorLaneBits, largest}; tile.laneBits >= 1; --tile.laneBits) {
        if (tile.bytes() <= device.sharedBytesPerBlock) return tile;
    }
    return std::nullopt;
}

/// How many tiles the GPU works on at once. Large clusters leave a few multiprocessors out.
int tilesAtOnce(const Tile& tile, int blocksPerMultiprocessor, const gpu::DeviceLimits& device) {
    const int sixteenthsUsed = tile.cluster > gpu::kPortableCluster ? 14 : tile.cluster > 2 ? 15 : 16;
    const int multiprocessors = device.multiprocessors * sixteenthsUsed / 16;
    return std::max(multiprocessors * blocksPerMultiprocessor / tile.cluster, 1);
}

/// Two or three where they fit, whichever leaves less idle in the last wave. Three have more registers a thread, which
/// is worth an eighth to radix 16, but too few threads for a larger one.
int chooseBlocksPerMultiprocessor(const Tile& tile, int tiles, int largestRadix, const gpu::DeviceLimits& device) {
    const int fitting = device.sharedBytesPerBlock / tile.bytes();
    if (fitting == 1 || tiles <= tilesAtOnce(tile, 1, device)) return 1;
    if (fitting == 2 || isLarge(largestRadix)) return 2;
    const auto time = [&](int blocks) { return blocks * divideUp(tiles, tilesAtOnce(tile, blocks, device)); };
    const int slack = largestRadix == 16 ? time(2) / 8 + 1 : 0;
    return time(3) < time(2) + slack ? 3 : 2;
}

}  // namespace

std::optional<ColumnPlan> planColumns(int width, int height, int planes, const gpu::DeviceLimits& device) {
    constexpr int kLeastWidth = 8;
    constexpr int kLineValues = 16;
    constexpr int kStaggerCyclesPerWave = 14'000;
    ColumnPlan plan;
    plan.width = width;
    plan.height = height;
    plan.packed = width % 2 == 0;
    plan.pitch = plan.packed ? width / 2 : roundUp(width / 2 + 1, kLineValues);
    const std::vector<int> radices = chooseRadices(height);
    if (radices.empty() || width < kLeastWidth) return std::nullopt;
    const std::optional<Tile> tile = chooseTile(radices, height, (plan.lastPair() + 1) * planes, device);
    if (!tile) return std::nullopt;

    plan.globalStride = height / radices[0] * plan.pitch;
    plan.laneBits = tile->laneBits;
    plan.cluster = tile->cluster;
    plan.sharedBytes = tile->bytes();
    plan.paddingInverse = tile->padded() ? inverseOf(tile->run) : 0;
    plan.tiles = divideUp(plan.lastPair() + 1, plan.lanes());
    plan.tileGains = roundUp(height / tile->run * plan.lanes(), kGainRun) * tile->run;

    const int blocks = chooseBlocksPerMultiprocessor(*tile, plan.tiles * planes,
                                                     *std::max_element(radices.begin(), radices.end()), device);
    const int atOnce = tilesAtOnce(*tile, blocks, device);
    plan.threads = chooseThreads(radices, height / plan.cluster * plan.lanes(),
                                 blocks == 3 ? ColumnPlan::kFewThreads : ColumnPlan::kMaxThreads / blocks);
    plan.staggeredTiles = plan.tiles * planes > atOnce * 3 / 2 ? atOnce : 0;
    // The delay is repaid by each later wave.
    plan.staggerCycles = kStaggerCyclesPerWave * std::min(divideUp(plan.tiles * planes, atOnce) - 1, 3);

    const int outputsPerBlock = radices[0] / plan.cluster;
    for (int output = 0; output < radices[0]; ++output) {
        plan.ownerOf[output] = output / outputsPerBlock;
        plan.offsetOf[output] = output % outputsPerBlock * 2 * tile->pairsIn(height / radices[0]);
    }
    int span = height;
    for (const int radix : radices) {
        const int stride = span / radix;
        plan.passes[plan.passCount++] = {radix,
                                         radixSet(radix),
                                         stride,
                                         tile->pairsIn(stride),
                                         inverseOf(stride),
                                         -2.0F / span,
                                         divideUp(height / radix, plan.cluster)};
        span = stride;
    }
    return plan;
}

}  // namespace cv::gpuproc::spectral
