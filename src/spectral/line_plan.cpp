#include "spectral/line_plan.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "spectral/butterflies.hpp"

namespace cv::gpuproc::spectral {
namespace {

constexpr int kWarp = 32;
/// Shared memory serves 8-byte values to half a warp at a time, from as many pairs of banks.
constexpr int kBanks = 16;

/// Instructions for each value of a butterfly, as spectral/butterflies.hpp computes it.
double butterflyCost(int radix) {
    const int factor = radix > 4 && radix % 4 == 0 ? 4 : smallestFactor(radix);
    if (factor == radix) return radix == 2 ? 2 : radix + 1.5;
    const int rest = radix / factor;
    const double rotations = std::gcd(factor, rest) == 1 || radix == 4 ? 0 : 3.0 * (factor - 1) * (rest - 1) / radix;
    return butterflyCost(factor) + butterflyCost(rest) + rotations;
}

/// The same for a whole pass. Each value is loaded, twiddled and stored, and each butterfly finds its place and root.
double passCost(int radix) {
    constexpr double kPerValue = 12;
    constexpr double kPerButterfly = 35;
    return butterflyCost(radix) + kPerValue + kPerButterfly / radix;
}

template <int... Radices>
std::vector<int> listOf(std::integer_sequence<int, Radices...> /*radices*/) {
    return {Radices...};
}

/// Tries every falling list of radices whose product lies in a range.
class RadixSearch {
public:
    RadixSearch(int least, int most, RadixChoice choice) : least_(least), most_(most) {
        for (int radix = 2; radix <= kLargestSmallRadix; ++radix) costs_[radix] = passCost(radix);
        for (int radix = 2; radix <= kLargestSmallRadix; ++radix) extend({radix}, 1, radix, costs_[radix]);
        if (choice == RadixChoice::SmallIfPossible && !best.empty()) return;
        constexpr double kFewerThreads = 4;  // what the kernels with large radices lose, in instructions for each value
        for (const int radix : listOf(LargeRadices())) extend({radix}, 1, radix, passCost(radix) + kFewerThreads);
    }

    std::vector<int> best;
    double cost = 0;

private:
    using List = std::array<int, LinePlan::kMaxPasses>;

    void extend(List radices, int count, int product, double costPerValue) {
        if (product > most_) return;
        if (count >= 2 && product >= least_ && (best.empty() || product * costPerValue < cost)) {
            best.assign(radices.begin(), radices.begin() + count);
            cost = product * costPerValue;
        }
        for (int radix = lesser(radices[count - 1], kLargestSmallRadix); radix >= 2 && count < LinePlan::kMaxPasses;
             --radix) {
            radices[count] = radix;
            extend(radices, count + 1, product * radix, costPerValue + costs_[radix]);
        }
    }

    int least_;
    int most_;
    std::array<double, kLargestSmallRadix + 1> costs_{};
};

/// How many turns shared memory takes to serve the first few half warps, if thread t wants `slotOf(t)`.
template <class SlotOf>
int turnsFor(int threads, const SlotOf& slotOf) {
    constexpr int kSampled = 8 * kBanks;
    int turns = 0;
    for (int first = 0; first < lesser(threads, kSampled); first += kBanks) {
        std::array<int, kBanks> load{};
        for (int thread = first; thread < lesser(first + kBanks, threads); ++thread) ++load[slotOf(thread) % kBanks];
        turns += *std::max_element(load.begin(), load.end());
    }
    return turns;
}

int turnsFor(const LinePlan& plan, int runBits) {
    const auto lineOf = [&](int thread) { return (thread & (plan.lines() - 1)) * plan.linePitch; };
    const auto sampleOf = [&](int thread) {
        return (thread >> (runBits + plan.lineBits) << runBits) + (thread & ((1 << runBits) - 1));
    };
    const int values = plan.lines() * plan.length;
    int turns = turnsFor(values, [&](int t) { return lineOf(t) + plan.slotOfBin(t >> plan.lineBits); });
    turns += turnsFor(values, [&](int t) { return lineOf(t >> runBits) + plan.slotOfSample(sampleOf(t)); });
    for (int pass = 0; pass < plan.passCount; ++pass) {  // each both loads and stores
        turns += 2 * turnsFor(plan.passes[pass].butterflies, [&](int t) { return plan.place(pass, t).slot; });
    }
    return turns;
}

LinePlan withGaps(LinePlan plan, int segmentGap, int lineGap) {
    plan.segmentGap = segmentGap;
    plan.passes[0].stride = int(plan.passes[0].span.value) + segmentGap;
    plan.linePitch = int(plan.passes[0].radix.value) * plan.passes[0].stride + lineGap;
    return plan;
}

LinePlan withFewestConflicts(const LinePlan& plan, int runBits) {
    LinePlan best = withGaps(plan, 0, 0);
    int fewest = turnsFor(best, runBits);
    for (int segmentGap = 0; segmentGap < lesser<int>(kBanks, plan.passes[0].span.value); ++segmentGap) {
        for (int lineGap = 0; lineGap < (plan.lines() > 1 ? kBanks : 1); ++lineGap) {
            const LinePlan candidate = withGaps(plan, segmentGap, lineGap);
            const int turns = turnsFor(candidate, runBits);
            if (turns < fewest) best = candidate;
            fewest = lesser(fewest, turns);
        }
    }
    return best;
}

}  // namespace

std::vector<int> chooseRadices(int length, int longest, RadixChoice choice) {
    if (length > longest) return {};
    const RadixSearch exact(length, length, choice);
    // Padding doubles the work at the least, which no large radix does.
    return !exact.best.empty() ? exact.best : RadixSearch(2 * length - 1, longest, RadixChoice::Any).best;
}

std::optional<LinePlan> planLines(int length, const std::vector<int>& radices, int lineBits, int runBits,
                                  const gpu::DeviceLimits& device) {
    LinePlan plan;
    plan.length = length;
    plan.paddedLength = std::accumulate(radices.begin(), radices.end(), 1, std::multiplies<>());
    plan.lineBits = lineBits;
    plan.segments = Divisor(radices[0] << lineBits);
    if (plan.paddedLength * sizeof(Complexf) << lineBits > size_t(device.sharedBytesPerBlock)) return {};
    int span = plan.paddedLength;
    for (const int radix : radices) {
        const int later = span / radix;
        const int bins = plan.paddedLength / later;
        plan.passes[plan.passCount++] = {
            Divisor(radix),     Divisor(later),    later, (plan.paddedLength / radix) << lineBits,
            -2.F / float(bins), -2.F / float(span)};
        span = later;
    }
    plan = withFewestConflicts(plan, runBits);
    if (plan.sharedBytes() > size_t(device.sharedBytesPerBlock)) return {};

    // As many blocks as fit share a multiprocessor's threads, so that some compute while others wait for memory.
    constexpr int kReservedBytes = 1024;  // of shared memory, by the driver for each block
    constexpr int kFewestThreads = 128;
    const int threads = mostThreads(plan.hasLargeRadix());
    const int blocks =
        lesser((device.sharedBytesPerBlock + kReservedBytes) / (int(plan.sharedBytes()) + kReservedBytes),
               threads / kFewestThreads);
    plan.threads = threads / blocks / kWarp * kWarp;
    plan.blocksAtOnce = blocks * device.multiprocessors;
    return plan;
}

}  // namespace cv::gpuproc::spectral
