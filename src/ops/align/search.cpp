#include "ops/align/search.hpp"

#include "spectral/fft.hpp"

namespace cv::gpuproc::ops::align {
namespace {

FindCrests rulesFor(const AlignSetup& setup) {
    constexpr float kLongestShare = 0.75F;
    FindCrests rules{};
    rules.scale = float(1 << setup.searchLevel());
    for (int axis = 0; axis < 3; ++axis) {
        const Extent layer = halved(setup.size, setup.searchLevel());
        const auto side = float(sideOf(layer, axis) - (axis < 2 ? 2 * DetailFilter::suiting(layer).margin : 0));
        // A frame that is turned back has its shift turned and zoomed too.
        const float slack = setup.turns() ? 3 : 1;
        const float allowed = setup.maxShift * slack / (axis < 2 ? rules.scale : 1) + 1;
        rules.reach[axis] = std::floor(lesser(kLongestShare * side, allowed));
        rules.overlap.side[axis] = side;
    }
    return rules;
}

Extent paddedGrid(const AlignSetup& setup) {
    const FindCrests rules = rulesFor(setup);
    const Extent layer = halved(setup.size, setup.searchLevel());
    const auto side = [&](int axis) {
        return spectral::fastSize(greater(int(rules.overlap.side[axis] + rules.reach[axis]), sideOf(layer, axis)));
    };
    return {side(0), side(1), rules.overlap.side[2] > 1 ? side(2) : 1};
}

Extent squareAround(const AlignSetup& setup) {
    const Extent size = halved(setup.size, setup.searchLevel());
    const int side = spectral::fastSize(greater(size.width, size.height));
    return {side, side};
}

/// Three and a half octaves, up to where the signal ends.
PolarGrid polarGridFor(const AlignSetup& setup) {
    constexpr double kRange = 12;
    constexpr double kLowestBin = 2;
    const double highest = greater(squareAround(setup).width * setup.weights.bandLimit(setup.searchLevel()), 3.0);
    const double lowest = greater(highest / kRange, kLowestBin);
    return {float(lowest), float(std::log(highest / lowest) / (PolarGrid::kRadii - 1))};
}

/// The broad shape of a spectrum says little, and what is the same at every angle nothing.
Mat1f polarWeights() {
    Mat1f weights(PolarGrid::kRadii, PolarGrid::kAngles / 2 + 1);
    for (int y = 0; y < weights.rows; ++y) {
        for (int x = 0; x < weights.cols; ++x) {
            const double frequency =
                std::hypot(double(x) / PolarGrid::kAngles, double(shiftAt(y, weights.rows)) / weights.rows);
            weights(y, x) = x == 0 ? 0 : float(frequency * smoothingAt(frequency));
        }
    }
    return weights;
}

}  // namespace

CoarseSearch::Turns::Turns(const Site& site, const AlignSetup& setup, int capacity)
    : square(site, squareAround(setup), capacity),
      spectra(square.makeSpectra(site, capacity)),
      polar(polarGridFor(setup)),
      correlation(site, {PolarGrid::kAngles, PolarGrid::kRadii}, capacity, polarWeights()),
      proposals(Buffer::lasting(site, capacity * sizeof(Pose))) {}

CoarseSearch::CoarseSearch(const Site& site, const AlignSetup& setup, Fade fade, int capacity)
    : level_(setup.searchLevel()),
      zooms_(setup.model != MotionModel::Rigid),
      fade_(fade),
      filter_(DetailFilter::suiting(halved(setup.size, level_))),
      rules_(rulesFor(setup)),
      freedom_(float(setup.freedom(level_))),
      expectedResponse_(float(setup.weights.expectedResponse(level_))),
      correlation_(site, paddedGrid(setup), capacity, setup.weights.halfSpectrum(paddedGrid(setup), level_, filter_)),
      merits_(Buffer::lasting(site, capacity * sizeof(float))) {
    if (setup.turns()) turns_.emplace(site, setup, capacity);
}

void CoarseSearch::pad(const Site& site, const LayerStack& frames, const Pose* turns, bool asEllipse,
                       const Extent& grid, float* planes) const {
    forEach(site, grid.width, stripsOf(grid) * frames.count(),
            PadLayer{frames.detail(level_), filter_.margin, fade_, middleOf(frames[0].size), turns, asEllipse, grid,
                     planes});
}

void CoarseSearch::unroll(const Site& site, const LayerStack& frames) {
    Turns& turns = *turns_;
    pad(site, frames, nullptr, true, turns.square.grid(), turns.square.planes());
    turns.square.forward(site, frames.count(), turns.spectra);
    forEach(
        site, PolarGrid::kAngles, PolarGrid::kRadii * frames.count(),
        UnrollSpectrum{turns.polar, turns.square.grid().width, turns.spectra.data<Bin>(), turns.correlation.planes()});
}

void CoarseSearch::setReference(const Site& site, const LayerStack& reference) {
    pad(site, reference, nullptr, false, correlation_.grid(), correlation_.planes());
    correlation_.takeReference(site);
    if (!turns_) return;
    unroll(site, reference);
    turns_->correlation.takeReference(site);
}

void CoarseSearch::match(const Site& site, const LayerStack& frames, const Pose* tried, const Pose* likeliest,
                         ChooseMatch::Role role, Pose* poses) {
    pad(site, frames, turns_ ? tried : nullptr, false, correlation_.grid(), correlation_.planes());
    FindCrests rules = rules_;
    rules.maps = correlation_.maps();
    rules.expected = tried;
    correlation_.findCrests(site, frames.count(), rules);
    forEach(site, frames.count(), 1,
            ChooseMatch{rules, correlation_.crests(), correlation_.energies(), freedom_, expectedResponse_, likeliest,
                        role, merits_.data<float>(), poses});
}

void CoarseSearch::find(const Site& site, const LayerStack& frames, const Pose* expected, Pose* poses) {
    match(site, frames, expected, expected, ChooseMatch::First, poses);
    if (!turns_) return;
    Turns& turns = *turns_;
    unroll(site, frames);
    constexpr float kLargestZoom = 2.1F;
    FindCrests rules{};
    rules.reach[0] = PolarGrid::kAngles;
    rules.reach[1] = zooms_ ? std::log(kLargestZoom) / turns.polar.step : 1;
    turns.correlation.findCrests(site, frames.count(), rules);
    auto* proposals = turns.proposals.data<Pose>();
    for (int trial = 0; trial < 2 * Crests::kCount; ++trial) {
        forEach(site, frames.count(), 1,
                ProposeTurn{turns.polar, turns.correlation.maps(), turns.correlation.crests(), trial / 2,
                            trial % 2 != 0, zooms_, expected, proposals});
        match(site, frames, proposals, expected, ChooseMatch::Rival, poses);
    }
}

void CoarseSearch::judge(const Site& site, const LayerStack& frames, Pose* poses) {
    match(site, frames, poses, poses, ChooseMatch::JudgeOnly, poses);
}

size_t CoarseSearch::bytes() const {
    const size_t own = correlation_.bytes() + merits_.bytes();
    if (!turns_) return own;
    return own + turns_->square.bytes() + turns_->spectra.bytes() + turns_->correlation.bytes() +
           turns_->proposals.bytes();
}

}  // namespace cv::gpuproc::ops::align
