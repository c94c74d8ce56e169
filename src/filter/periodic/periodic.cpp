// Finds periodic noise in rounds: survey the spectrum of what is left, fit a tone to each summit, subtract those that
// hold up. A tone that leaves a skirt behind was only the carrier of a modulated pattern, and gets a notch as well.
#include <algorithm>

#include <opencv2/gpuproc/filter.hpp>

#include "core/operation.hpp"
#include "core/steps.hpp"
#include "filter/arguments.hpp"
#include "filter/periodic/notch.hpp"
#include "filter/periodic/probe.hpp"
#include "filter/periodic/survey.hpp"
#include "filter/scratch_copy.hpp"

namespace cv::gpuproc {
namespace periodic {
namespace {

constexpr double kSecondsPerValue = 100e-9;
constexpr int kLeastSide = 16;
constexpr int kMostPeaks = 1024;

constexpr int kRounds = 6;
constexpr int kFirstFitSteps = 10;
constexpr int kJointSweeps = 4;
constexpr int kJointFitSteps = 2;
constexpr double kStartOffset = 0.05;  // bins; at the Nyquist frequency itself a fit has no slope to follow

// Fainter patterns cannot be seen, or are the rounding of what has been subtracted.
constexpr double kFaintestOfContrast = 0.01;
constexpr double kFaintestOfFirstContrast = 1e-4;
constexpr double kFaintestInIntegers = 0.5;
// JPEG's blocks and a sensor's mosaic leave a trace at multiples of 1/8 in most photos.
constexpr int kBlockSide = 8;
constexpr double kFaintestOnBlockGrid = 0.03;

// All in dB.
constexpr double kProminenceDiscount = 6;  // scenes reach higher prominences than fitted strengths
constexpr double kBroadSkirt = 9;
constexpr double kHarmonicSkirt = 6;

constexpr double kFaintestSkirt = 1e-3;  // of its tone; a fainter one is only the fit's own error
constexpr double kLowestHarmonic = 0.7;  // of the lowest broad peak's frequency

/// Gives the alias or mirror with fx from 0 to 0.5.
Point2d canonical(Point2d frequency) {
    const Point2d alias(std::remainder(frequency.x, 1), std::remainder(frequency.y, 1));
    return alias.x < 0 ? -alias : alias;
}

double distance(Point2d a, Point2d b) { return lesser(norm(canonical(a - b)), norm(canonical(a + b))); }

PeriodicPeak describe(Point2d anyFrequency, double strength, double amplitude) {
    const Point2d frequency = canonical(anyFrequency);
    return {frequency, 1 / norm(frequency), std::atan2(frequency.y, frequency.x) * 180 / kPi, strength, amplitude, 0};
}

/// The mean of exp(2 pi i frequency p) along an axis, with p counted from its centre.
double meanOfWave(double frequency, int extent) {
    const double sine = std::sin(kPi * frequency);
    if (std::abs(sine) < 1e-9) return std::cos(kPi * frequency * (extent - 1));
    return std::sin(kPi * frequency * extent) / (extent * sine);
}

/// One call's search and its findings.
class Search {
public:
    Search(const Site& site, const View& image, int planes, const PeriodicNoiseOptions& options)
        : site_(site), image_(image), planes_(planes), options_(options) {
        if (lesser(image.width, image.height) < kLeastSide) return;
        memory_ = Buffer::scratch(site, sizeof(float) * image.width * image.height * image.channels);
        residual_ = memory_.view(image.width, image.height, k32F, image.channels);
        Survey survey(site, {image.width, image.height}, planes);
        const std::vector<Candidate> rejected = findTones(survey);
        listPeaks(survey, rejected);
    }

    const std::vector<PeriodicPeak>& peaks() const { return peaks_; }

    void writeClean(const View& dst, const filter::Format& format) const {
        std::vector<PeriodicPeak> broad;
        std::copy_if(peaks_.begin(), peaks_.end(), std::back_inserter(broad), [](auto& p) { return p.radius > 0; });
        if (broad.empty()) return subtractTones(dst, format.maximum);
        notchOut(site_, residual_, broad, dst, format);
    }

private:
    struct Found {
        Probe probe;  ///< As if it had measured the image itself, with every tone still in it.
        Tone tone;
        double strength;
    };

    /// Leaves the image less its tones in `residual_` and `survey`, and returns the summits that remain.
    std::vector<Candidate> findTones(Survey& survey) {
        double faintest = image_.depth == k32F ? 0 : kFaintestInIntegers;
        for (int round = 0;; ++round) {
            subtractTones(residual_, std::numeric_limits<float>::infinity());
            survey.measure(residual_);
            faintest = greater(faintest, kFaintestOfFirstContrast * survey.contrast());
            std::vector<Candidate> candidates =
                survey.candidates(options_.minFrequency, greater(faintest, kFaintestOfContrast * survey.contrast()));
            const size_t subtracted = found_.size();
            for (const Candidate& candidate : candidates) {
                if (round < kRounds && found_.size() < size_t(options_.maxPeaks))
                    examine(survey, candidate, subtracted);
            }
            if (found_.size() == subtracted) return candidates;
            fitJointly();
        }
    }

    /// The first `subtracted` tones are gone from the residual; those after them are this round's.
    void examine(const Survey& survey, const Candidate& candidate, size_t subtracted) {
        const bool isFaint = candidate.amplitude < kFaintestOnBlockGrid * survey.contrast();
        if (isFaint && isOnBlockGrid(candidate.frequency)) return;
        Probe probe(site_, residual_, planes_, candidate.frequency);
        for (size_t i = subtracted; i < found_.size(); ++i) probe.add(found_[i].tone, -1);
        Tone tone{candidate.frequency + kStartOffset * Point2d(1.0 / image_.width, 1.0 / image_.height)};
        double strength = probe.fit(tone, kFirstFitSteps);
        // A screen whose phase wanders fits no single tone, but is still all over the image.
        if (probe.isWidespread()) {
            const double overSkirt =
                20 * std::log10(candidate.amplitude / survey.skirtAround(candidate.frequency).floor);
            strength = greater(strength, greater(candidate.prominence, overSkirt) - kProminenceDiscount);
        }
        if (!(strength >= options_.threshold) || norm(canonical(tone.frequency)) < options_.minFrequency) return;
        for (const Found& other : found_) probe.add(other.tone, 1);
        found_.push_back({std::move(probe), tone, strength});
    }

    bool isOnBlockGrid(Point2d frequency) const {
        const auto binsOff = [](double f, int extent) {
            return std::abs(std::remainder(f, 1.0 / kBlockSide)) * extent;
        };
        return binsOff(frequency.x, image_.width) < 1 && binsOff(frequency.y, image_.height) < 1;
    }

    /// Refits each tone with the others taken away, which separates close neighbours.
    void fitJointly() {
        for (int sweep = 0; sweep < kJointSweeps; ++sweep) {
            for (Found& one : found_) {
                Probe alone = one.probe;
                for (const Found& other : found_) {
                    if (&other != &one) alone.add(other.tone, -1);
                }
                one.strength = greater(one.strength, alone.fit(one.tone, kJointFitSteps));
            }
        }
    }

    void subtractTones(const View& dst, float maximum) const {
        std::vector<Complex<float>> across;
        std::vector<Complex<float>> down(found_.size() * planes_ * image_.height);
        const auto narrow = [](Phasor value) { return Complex<float>{float(value.real()), float(value.imag())}; };
        for (size_t i = 0; i < found_.size(); ++i) {
            const Tone& tone = found_[i].tone;
            for (int x = 0; x < image_.width; ++x) {
                across.push_back(narrow(turn(tone.frequency.x * fromCentre(x, image_.width))));
            }
            for (int y = 0; y < image_.height; ++y) {
                const Phasor wave = turn(tone.frequency.y * fromCentre(y, image_.height));
                for (int c = 0; c < planes_; ++c) {
                    down[(size_t(y) * planes_ + c) * found_.size() + i] = narrow(wave * tone.amplitudes[c]);
                }
            }
        }
        const Buffer acrossOnSite = scratchCopy(site_, across);
        const Buffer downOnSite = scratchCopy(site_, down);
        forEach(site_, dst.width, dst.height,
                SubtractTones{image_, dst, planes_, maximum, int(found_.size()), acrossOnSite.data<Complex<float>>(),
                              downOnSite.data<Complex<float>>()});
    }

    /// From the tone's energy in the image, since near the Nyquist frequency part of an amplitude is never sampled.
    double amplitudeOf(const Tone& tone) const {
        const double overlap =
            meanOfWave(2 * tone.frequency.x, image_.width) * meanOfWave(2 * tone.frequency.y, image_.height);
        double energy = 0;
        for (const Phasor a : tone.amplitudes) energy += std::norm(a) + (a * a).real() * overlap;
        return std::sqrt(greater(energy, 0.0) / planes_ / (1 + std::abs(overlap)));
    }

    void listPeaks(const Survey& survey, const std::vector<Candidate>& rejected) {
        std::stable_sort(found_.begin(), found_.end(),
                         [&](auto& a, auto& b) { return amplitudeOf(a.tone) > amplitudeOf(b.tone); });
        double lowestBroad = std::numeric_limits<double>::infinity();
        const auto isHarmonic = [&](Point2d frequency, const Skirt& skirt) {
            return norm(frequency) >= kLowestHarmonic * lowestBroad && skirt.height >= kHarmonicSkirt;
        };
        for (const Found& one : found_) {
            PeriodicPeak peak = describe(one.tone.frequency, one.strength, amplitudeOf(one.tone));
            const Skirt skirt = survey.skirtAround(peak.frequency);
            const bool isModulated =
                skirt.heightOverRidge >= kBroadSkirt &&
                skirt.floor * std::pow(10.0, skirt.heightOverRidge / 20) > kFaintestSkirt * peak.amplitude;
            if (isModulated || isHarmonic(peak.frequency, skirt)) peak.radius = skirt.radius;
            if (peak.radius > 0) lowestBroad = lesser(lowestBroad, norm(peak.frequency));
            list(peak);
        }
        // A screen's harmonics are too ragged to fit, but beside its fundamentals they need less proof.
        for (size_t i = 0; i < rejected.size() && std::isfinite(lowestBroad); ++i) {
            PeriodicPeak peak = describe(rejected[i].frequency, rejected[i].prominence, rejected[i].amplitude);
            const Skirt skirt = survey.skirtAround(peak.frequency);
            peak.radius = skirt.radius;
            if (isHarmonic(peak.frequency, skirt)) list(peak);
        }
        std::stable_sort(peaks_.begin(), peaks_.end(), [](auto& a, auto& b) { return a.strength > b.strength; });
    }

    /// Adds a peak, unless it is part of a broad one that is already listed.
    void list(const PeriodicPeak& peak) {
        const auto covers = [&](const PeriodicPeak& other) {
            return distance(other.frequency, peak.frequency) < other.radius;
        };
        if (peaks_.size() < size_t(options_.maxPeaks) && std::none_of(peaks_.begin(), peaks_.end(), covers)) {
            peaks_.push_back(peak);
        }
    }

    Site site_;
    View image_;
    int planes_;
    PeriodicNoiseOptions options_;
    Buffer memory_;
    View residual_;
    std::vector<Found> found_;
    std::vector<PeriodicPeak> peaks_;
};

/// `dst` may be null.
std::vector<PeriodicPeak> run(const char* name, InputArray src, const _OutputArray* dst,
                              const PeriodicNoiseOptions& options, const Executor& executor) {
    Operation operation(name, executor);
    const Array& in = operation.input(src, "src");
    const filter::Format format(in.type(), options);
    requirePositive("threshold", options.threshold);
    if (!(options.minFrequency >= 0 && options.minFrequency <= 0.5)) {
        refuse("minFrequency is ", options.minFrequency, "; it must be from 0 to 0.5 cycles per pixel");
    }
    if (options.maxPeaks < 1 || options.maxPeaks > kMostPeaks) {
        refuse("maxPeaks is ", options.maxPeaks, "; it must be from 1 to ", kMostPeaks);
    }
    Destination* out = dst != nullptr ? &operation.output(*dst, "dst", in.size(), format.outputType) : nullptr;
    if (!in.onDevice()) filter::requireFinitePixels(in.view, format.planes);

    std::vector<PeriodicPeak> peaks;
    operation.run(kSecondsPerValue * in.view.width * in.view.height * format.planes, [&](Stage& stage) {
        const Search search(stage.site(), stage.read(in), format.planes, options);
        peaks = search.peaks();
        if (out != nullptr) search.writeClean(stage.write(*out, InPlace::Safe), format);
    });
    return peaks;
}

}  // namespace
}  // namespace periodic

std::vector<PeriodicPeak> findPeriodicNoise(InputArray src, const PeriodicNoiseOptions& options,
                                            const Executor& executor) {
    return periodic::run("findPeriodicNoise", src, nullptr, options, executor);
}

std::vector<PeriodicPeak> removePeriodicNoise(InputArray src, OutputArray dst, const PeriodicNoiseOptions& options,
                                              const Executor& executor) {
    return periodic::run("removePeriodicNoise", src, &dst, options, executor);
}

}  // namespace cv::gpuproc
