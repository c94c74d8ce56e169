// Each way of cutting the work into blocks gets an estimated time, in the time that a thread takes for one value of a
// pass. The weights were fitted to timings of all the ways at 31 sizes on an H200, where the choice is 3% slower than
// the best one on average.
//
// Few lines to a block let many blocks share a multiprocessor, so that one computes while another waits for memory.
// Many lines make the pieces that a block moves longer. For example, a filter of 4032x3024 gets:
//
//   GPU                 Kernel    Radices         Lines   Threads   Shared memory   Blocks on a multiprocessor
//   Hopper, 227 KB      rows      16 x 18 x 14    2       256       63 KB           3
//                       columns   18 x 12 x 14    2       192       48 KB           4
//   Turing, 64 KB       rows      16 x 18 x 14    2       512       63 KB           1
//                       columns   18 x 12 x 14    1       256       25 KB           2
//
// A line of the row kernel is a pair of rows. So on Hopper a group of RowSpectra has 4 rows, and a column block moves
// pieces of 2 columns x 4 rows, or 64 bytes. On Turing it has one column, and groups of 8 rows make up for that.
#include "spectral/tiled/plans.hpp"

#include <algorithm>

namespace cv::gpuproc::spectral::tiled {
namespace {

/// A block has up to 8 pairs of rows, 16 columns or 32 lines through the slices. More would only help short lines, and
/// these fill a warp already.
constexpr int kMostRowBits = 3;
constexpr int kMostColumnBits = 4;
constexpr int kMostSliceBits = 5;

struct Choice {
    LinePlan plan;
    double time = std::numeric_limits<double>::infinity();
};

/// The blocks of a kernel run in waves, and each takes as long as its threads' rounds of butterflies.
/// A last wave that is not full still counts with the share `ofEmpty` of its empty places.
double timeOf(const LinePlan& plan, int64_t blocks, const gpu::DeviceLimits& device, double ofEmpty = 1) {
    constexpr int kPerButterfly = 8;  // finding its place and its root, whatever the radix
    constexpr double kAlone = 0.6;    // what a block loses with no other to compute while it waits for memory
    int rounds = 0;
    for (int index = 0; index < plan.passCount; ++index) {
        const LinePass& pass = plan.passes[index];
        const int perWarp = pass.radix > kLargestRadix ? gpu::kWarp / teamSize(pass.radix) : gpu::kWarp;
        rounds += divideUp(pass.butterflies << plan.lineBits, plan.threads / gpu::kWarp * perWarp) *
                  (pass.radix + kPerButterfly);
    }
    const double filled = greater(double(blocks) / plan.blocksAtOnce, 1.0);
    const double waves = filled + ofEmpty * (std::ceil(filled) - filled);
    const auto inBusiest = double(divideUp<int64_t>(blocks, device.multiprocessors));
    return waves * rounds * (1 + kAlone * device.multiprocessors / plan.blocksAtOnce) +
           inBusiest * (plan.paddedLength << plan.lineBits) * plan.passCount / kMostThreads;
}

/// In a multiprocessor's shared memory.
int blocksThatFit(const LinePlan& plan, const gpu::DeviceLimits& device) {
    constexpr int kReservedBytes = 1024;  // by the driver for each block
    return (device.sharedBytesPerBlock + kReservedBytes) / (int(plan.sharedBytes()) + kReservedBytes);
}

/// The lines that one kernel transforms.
struct LineSet {
    int length;
    LineUse use;
    int lines;       ///< In a sheet, which no block leaves.
    int64_t sheets;  ///< Slices or planes.
    bool hasWarpsPerLine = false;
};

/// The best threads for each number of lines to a block, as far as those fit.
std::vector<Choice> choicesFor(const LineSet& set, int mostBits, const gpu::DeviceLimits& device) {
    // A little of shared memory is left for the gaps against bank conflicts.
    const int longest = device.sharedBytesPerBlock / int(sizeof(Complex<float>)) * 63 / 64;
    const std::vector<int> radices = chooseRadices(set.length, longest, set.use);
    std::vector<Choice> choices;
    for (int bits = 0; bits <= mostBits; ++bits) {
        std::optional<LinePlan> plan = planLines(set.length, radices, bits, device);
        if (!plan) break;
        const int fitting = blocksThatFit(*plan, device);
        // A few for each cluster of multiprocessors, which share an instruction cache.
        plan->warmUpBlocks = device.runsHopperCode ? device.multiprocessors / 4 : 0;
        Choice& best = choices.emplace_back();
        // These divide kMostThreads, but for 512, which suits a block that is alone on its multiprocessor.
        for (const int threads : {128, 192, 256, 384, 512}) {
            if (set.hasWarpsPerLine && threads % (gpu::kWarp << bits) != 0) continue;
            plan->threads = threads;
            plan->blocksAtOnce = lesser(fitting, kMostThreads / threads) * device.multiprocessors;
            const double time = timeOf(*plan, divideUp(set.lines, 1 << bits) * set.sheets, device);
            if (time < best.time) best = {*plan, time};
        }
    }
    return choices;
}

/// What it costs to move all of the spectra in pieces of 2^bits values rather than in long runs.
double scatteringTime(const Shape& shape, int bits, const gpu::DeviceLimits& device) {
    constexpr double kPerPiece = 24;  // the time of starting a piece, fitted to timings
    return kPerPiece * double(shape.halfValues()) / (1 << bits) / (device.multiprocessors * kMostThreads);
}

int largestRadix(const LinePlan& plan) {
    int largest = 0;
    for (const LinePass& pass : plan.passes) largest = greater(largest, pass.radix);
    return largest;
}

/// Fixed kernels filter large images fastest with a block for each column, in groups of 8 rows that two blocks share.
/// That does not hold if a block of `rows` is then alone on its multiprocessor, and is bound by arithmetic.
bool suitsSingleColumns(const LinePlan& rows, const LinePlan& columns, const gpu::DeviceLimits& device) {
    constexpr int kTall = 3500;
    const bool computesMuch = rows.isPadded() || largestRadix(rows) > kLargestRadix;
    return device.runsHopperCode && columns.paddedLength >= kTall && rows.length >= kTall / 2 &&
           (blocksThatFit(rows, device) > 1 || !computesMuch);
}

std::optional<TilePlans> planRowsAndColumns(const Shape& shape, LineUse columnUse, bool emits,
                                            const gpu::DeviceLimits& device) {
    constexpr double kColumnsForRows = 0.85;  // their five passes against the rows' twice three, and staging
    const int64_t sheets = int64_t{shape.batch} * shape.slices;
    const auto rowChoices =
        choicesFor({shape.width, LineUse::Transform, divideUp(shape.height, 2), sheets, true}, kMostRowBits, device);
    const auto columnChoices =
        choicesFor({shape.height, columnUse, shape.halfWidth(), sheets}, kMostColumnBits, device);
    const auto together = [&](const LinePlan& rows, const LinePlan& columns, int groupBits) {
        const int pitch = roundUp(shape.halfWidth(), columns.lines());
        return TilePlans{rows, columns, {}, {nullptr, groupBits, divideUp(shape.height, 1 << groupBits), pitch}};
    };
    if (!emits && rowChoices.size() > 1 && !columnChoices.empty() &&
        suitsSingleColumns(rowChoices[1].plan, columnChoices[0].plan, device)) {
        return together(rowChoices[1].plan, columnChoices[0].plan, 3);
    }

    std::optional<TilePlans> best;
    double least = std::numeric_limits<double>::infinity();
    for (const Choice& rows : rowChoices) {
        for (const Choice& columns : columnChoices) {
            // Two blocks may share a group. That widens the columns' pieces, but leaves the rows with pieces too.
            for (const int sharing : {0, 1}) {
                const int groupBits = rows.plan.lineBits + 1 + sharing;
                const double time = 2 * (rows.time + kColumnsForRows * columns.time) +
                                    scatteringTime(shape, groupBits + columns.plan.lineBits, device) +
                                    sharing * scatteringTime(shape, groupBits + 1, device) * 3 / 2 +
                                    (emits ? scatteringTime(shape, columns.plan.lineBits, device) : 0);
                if (time >= least) continue;
                least = time;
                best = together(rows.plan, columns.plan, groupBits);
            }
        }
    }
    return best;
}

bool isPowerOfTwo(int length) { return (length & (length - 1)) == 0; }

/// With one block on each multiprocessor nothing hides the waits for memory. In two such cases cuFFT was measured
/// ahead.
bool losesToCufft(const TilePlans& plans, bool emits, const gpu::DeviceLimits& device) {
    const LinePlan& rows = plans.rows;
    const LinePlan& columns = plans.columns;
    // It takes an even row as half as many complex values, so that padding it needs half the shared memory.
    // That wins up to this width, unless the columns need padding or a radix over kLargestFastRadix.
    constexpr int kLongestFastRow = 4096;
    if (rows.isPadded() && rows.length % 2 == 0 && rows.length <= kLongestFastRow &&
        2 * rows.sharedBytes() > size_t(device.sharedBytesPerBlock)) {
        constexpr int kLargestFastRadix = 16;
        return !columns.isPadded() && std::all_of(columns.passes, columns.passes + columns.passCount,
                                                  [](const LinePass& pass) { return pass.radix <= kLargestFastRadix; });
    }
    // A spectrum's own order wants whole sectors: four columns to a block.
    const size_t fourColumns = 4 * sizeof(Complex<float>) * columns.length;
    return emits && isPowerOfTwo(rows.length) && isPowerOfTwo(columns.length) &&
           2 * fourColumns > size_t(device.sharedBytesPerBlock);
}

/// The fewest registers with which a fixed kernel's passes hardly spill.
int registersFor(const LinePlan& plan, int usual) {
    const int largest = largestRadix(plan);
    return greater(usual, largest > kLargestRadix ? 80 : largest > 18 ? 64 : 56);
}

/// A fixed kernel needs fewer registers than the general one, and takes any number of warps. It is mostly fastest with
/// a thread for each butterfly.
BlockPlan planBlocks(LinePlan plan, int64_t blocks, int registers, const gpu::DeviceLimits& device) {
    constexpr int kRegisters = 64 * 1024;
    constexpr int kMostInBlock = 1024;
    // Fitted to timings at 6 sizes on an H200, where the choice is 1.5% slower than the best one on average.
    constexpr double kOfEmpty = 0.5;
    constexpr double kPerTrip = 0.1;  // each further round of the outer pass waits for memory again
    constexpr int kLeastValuesPerThread = 8;
    const int mostThreads = kRegisters / registersFor(plan, registers);
    BlockPlan best;
    double least = std::numeric_limits<double>::infinity();
    for (plan.threads = 4 * gpu::kWarp; plan.threads <= lesser(mostThreads, kMostInBlock); plan.threads += gpu::kWarp) {
        // Each quarter of a multiprocessor has its own registers, and so whole warps.
        const int sharing = lesser(blocksThatFit(plan, device), (mostThreads & -(4 * gpu::kWarp)) / plan.threads);
        if (sharing == 0) break;
        plan.blocksAtOnce = sharing * device.multiprocessors;
        const int trips = divideUp(plan.passes[0].butterflies << plan.lineBits, plan.threads);
        const double time = timeOf(plan, blocks, device, kOfEmpty) * (1 + kPerTrip * (trips - 1));
        // While all blocks run at once, further threads cost nothing and shorten a lone line's moves to and from
        // memory.
        const bool isFree = plan.lineBits == 0 && blocks <= plan.blocksAtOnce &&
                            plan.threads * kLeastValuesPerThread <= plan.paddedLength;
        if (time < least || isFree) best = {lineFormOf(plan), sharing, 0};
        least = lesser(least, time);
    }
    return best;
}

}  // namespace

FixedPlans planFixedKernels(const Shape& shape, const TilePlans& plans, const gpu::DeviceLimits& device) {
    const int64_t sheets = int64_t{shape.batch} * shape.slices;
    const auto rows = [&](const LinePlan& plan, int registers) {
        const int64_t blocks = divideUp(shape.height, 2 * plan.lines()) * sheets;
        BlockPlan chosen = planBlocks(plan, blocks, registers, device);
        const int wave = chosen.blocks * device.multiprocessors;
        if (blocks > 2 * wave) chosen.ahead = wave / 2 / shape.batch;
        return chosen;
    };
    constexpr int kRoomyRegisters = 64;
    FixedPlans fixed;
    fixed.forwardRows = rows(plans.rows, 0);
    // Reading half of each sector costs little, unlike writing it. So long rows come back a pair to a block.
    constexpr int kLongRow = 3000;
    const bool parts = plans.rows.lineBits == 1 && plans.rows.paddedLength > kLongRow &&
                       (plans.spectra.groupBits == 2 || blocksThatFit(plans.rows, device) == 1);
    fixed.inverseRows = rows(planLinesAs(plans.rows, plans.rows.lineBits - int(parts), device).value(), 0);
    if (parts) fixed.inverseRows.ahead = 0;  // such blocks were measured no slower without
    // An update's inputs travel beside the outer butterfly.
    fixed.updatedRows = rows(plans.rows, plans.rows.passes[0].radix > 12 ? kRoomyRegisters : 0);
    const int64_t tiles = plans.spectra.pitch >> plans.columns.lineBits;
    const auto columns = [&](int registers) {
        BlockPlan chosen = planBlocks(plans.columns, tiles * sheets, registers, device);
        // Exactly one wave was measured faster than a half or two.
        if (const int wave = chosen.blocks * device.multiprocessors; tiles > 2 * wave) chosen.ahead = wave;
        return chosen;
    };
    fixed.columns = columns(0);
    fixed.complexColumns = columns(kRoomyRegisters);
    if (plans.slices) {
        const auto lines = int64_t(plans.spectra.sliceValues()) * shape.batch;
        fixed.slices = planBlocks(*plans.slices, lines >> plans.slices->lineBits, 0, device);
        fixed.slices.ahead = fixed.slices.blocks * device.multiprocessors / 4;
    }
    return fixed;
}

std::optional<TilePlans> planTiles(const Shape& shape, Purpose purpose, const gpu::DeviceLimits& device) {
    constexpr int kMostInGrid = 65'535;                // CUDA's limit for the grid's second and third axes
    constexpr size_t kLongestPlane = size_t{1} << 31;  // so that a column's offsets fit in 32 bits, with all padding
    if (shape.width == 1 || shape.height == 1 || shape.batch > kMostInGrid || shape.length() > kLongestPlane) return {};
    const bool emits = purpose == Purpose::Transform;
    const LineUse lastUse = emits || purpose == Purpose::Cosines ? LineUse::Transform : LineUse::Filter;
    if (shape.slices == 1) {
        const std::optional<TilePlans> plans = planRowsAndColumns(shape, lastUse, emits, device);
        // A padded column is convolved without its own bins ever being formed.
        if (plans && purpose == Purpose::Phases && plans->columns.isPadded()) return {};
        return plans && !losesToCufft(*plans, emits, device) ? plans : std::nullopt;
    }

    std::optional<TilePlans> plans = planRowsAndColumns(shape, LineUse::Transform, false, device);
    if (!plans) return {};
    double least = std::numeric_limits<double>::infinity();
    for (const Choice& slices :
         choicesFor({shape.slices, lastUse, int(plans->spectra.sliceValues()), shape.batch}, kMostSliceBits, device)) {
        const double time = 2 * slices.time + scatteringTime(shape, slices.plan.lineBits, device);
        if (time < least) plans->slices = slices.plan;
        least = lesser(least, time);
    }
    if (!plans->slices) return {};
    plans->spectra.pitch =
        roundUp(plans->spectra.pitch, greater(plans->slices->lines() >> plans->spectra.groupBits, 1));
    return plans;
}

}  // namespace cv::gpuproc::spectral::tiled
