#include "running_dft/accumulator.hpp"

#include <cmath>

#include "core/steps.hpp"
#include "running_dft/steps.hpp"

namespace cv::gpuproc::running {
namespace {

/// Held frames take as much memory as the totals, within these bounds.
constexpr int kHeldPerFrequency = sizeof(Complex<double>) / sizeof(float);
constexpr int kFewestHeld = 8;
constexpr int kMostHeld = 32;

/// A run ends before damping takes its weights near the smallest float.
int longestRunFor(double decayPerFrame) {
    constexpr double kLargestDecay = 40;
    return decayPerFrame * kMaxRun <= kLargestDecay ? kMaxRun : 1 + int(kLargestDecay / decayPerFrame);
}

/// Returns the fraction of `frequency * time` as a phase, with the bits that the product's rounding would lose.
uint64_t phaseOf(double frequency, double time) {
    const auto fixedPoint = [](double turns) {
        const auto magnitude = uint64_t(std::ldexp(std::fmod(std::abs(turns), 1), 64));
        return turns < 0 ? 0 - magnitude : magnitude;
    };
    const double turns = frequency * time;
    return fixedPoint(turns) + fixedPoint(std::fma(frequency, time, -turns));
}

template <class T>
Buffer tableOn(const Site& site, const std::vector<T>& table) {
    Buffer buffer = Buffer::lasting(site, table.size() * sizeof(T));
    upload(site, bytesAt(table.data(), buffer.bytes()), bytesAt(buffer.data(), buffer.bytes()));
    return buffer;
}

}  // namespace

Accumulator::Accumulator(const Site& site, const Settings& settings)
    : settings_(settings),
      rowValues_(settings.size.width * settings.options.channels),
      height_(settings.size.height),
      frequencies_(int(settings.frequencies.size())),
      longestRun_(longestRunFor(settings.options.damping * settings.dt)),
      heldLimit_(clamped(kHeldPerFrequency * frequencies_, kFewestHeld, kMostHeld)) {
    const int quadsAcross = divideUp(rowValues_, kQuad);
    const size_t quads = size_t(quadsAcross) * height_;
    totalsMemory_ = Buffer::lasting(site, quads * kQuad * frequencies_ * sizeof(Complex<double>));
    totals_ = {totalsMemory_.data<Complex<double>>(), quads, quadsAcross};
    heldMemory_ = Buffer::lasting(site, quads * kQuad * heldLimit_ * sizeof(float));
    held_ = heldMemory_.view(quadsAcross * kQuad, heldLimit_ * height_, k32F);
    makeTables(site);
    clear(site);
}

void Accumulator::makeTables(const Site& site) {
    const RunningDftOptions& options = settings_.options;
    std::vector<Tone> tones;
    std::vector<Complex<float>> weights;
    std::vector<Complex<double>> weightSums;
    for (const double frequency : settings_.frequencies) {
        const uint64_t step = phaseOf(options.sign * frequency, settings_.dt);
        tones.push_back({phaseOf(options.sign * frequency, options.t0), step});
        Complex<double> sum{};
        for (int frame = 0; frame < kMaxRun; ++frame) {
            const Complex<double> weight = Tone{0, step}.at(frame) * std::exp(-options.damping * settings_.dt * frame);
            sum = sum + weight;
            weights.push_back({float(weight.re), float(weight.im)});
            weightSums.push_back(sum);
        }
    }
    tones_ = tableOn(site, tones);
    weights_ = tableOn(site, weights);
    weightSums_ = tableOn(site, weightSums);
}

void Accumulator::add(const Site& site, View frames, int count, int64_t first) {
    frames.width = rowValues_;
    frames.channels = 1;
    if (heldCount_ + int64_t{count} > heldLimit_ || first != firstHeld_ + heldCount_) addHeld(site);
    if (2 * int64_t{count} >= heldLimit_) return addRuns(site, frames, count, first);

    if (heldCount_ == 0) firstHeld_ = first;
    const View slots = held_.rows(heldCount_ * height_, frames.height);
    forEach(site, totals_.quadsAcross, frames.height, HoldFrames{frames, slots});
    heldCount_ += count;
}

void Accumulator::addHeld(const Site& site) {
    addRuns(site, held_, heldCount_, firstHeld_);
    heldCount_ = 0;
}

void Accumulator::addRuns(const Site& site, const View& frames, int count, int64_t first) {
    const RunningDftOptions& options = settings_.options;
    Run run{};
    run.height = height_;
    run.frequencies = frequencies_;
    run.tones = tones_.data<Tone>();
    run.weights = weights_.data<Complex<float>>();
    run.weightSums = weightSums_.data<Complex<double>>();
    run.totals = totals_;
    for (int done = 0; done < count; done += run.count) {
        run.count = lesser(longestRun_, count - done);
        run.frames = frames.rows(done * height_, run.count * height_);
        run.first = first + done;
        const double decay = options.damping * options.t0 + options.damping * settings_.dt * double(run.first);
        run.envelope = options.scale * std::exp(-decay);
        if (!site.onGpu()) {
            addRunOnHost(run);
        } else if constexpr (gpu::kBuilt) {
            addRunOnGpu(site.stream, run);
        }
    }
}

void Accumulator::clear(const Site& site) {
    fillZero(site, totalsMemory_.data(), totalsMemory_.bytes());
    heldCount_ = 0;
}

void Accumulator::read(const Site& site, int frequency, bool polar, const View& first, const View& second) {
    addHeld(site);
    forEach(site, rowValues_, height_, ReadField{totals_, frequency, polar, first, second});
}

void Accumulator::addField(const Site& site, int frequency, const View& real, const View& imaginary) {
    forEach(site, rowValues_, height_, AddField{totals_, frequency, real, imaginary});
}

void Accumulator::addTotals(const Site& site, Accumulator& other) {
    other.addHeld(site);
    for (int k = 0; k < frequencies_; ++k) forEach(site, rowValues_, height_, AddTotals{totals_, other.totals_, k});
}

}  // namespace cv::gpuproc::running
