#include "ops/align/tile_fit.hpp"

namespace cv::gpuproc::ops::align {
namespace {

constexpr float kFaintShare = 0.5F;  // of the whole reference's variance

Executor executorOf(const Site& site) { return site.onGpu() ? Executor(site.stream) : Executor(Backend::Cpu); }

cuda::GpuMat gpuMatOf(const View& view) {
    return {view.height, view.width, CV_MAKETYPE(view.depth, view.channels), view.data, view.step};
}

void correlate(const Site& site, const TileCorrelator& correlator, const View& stills, const View& moved,
               const View& shifts) {
    if (site.onGpu()) {
        cuda::GpuMat result = gpuMatOf(shifts);
        correlator.applyPairs(gpuMatOf(stills), gpuMatOf(moved), result, executorOf(site));
    } else {
        Mat result = matOf(shifts);
        correlator.applyPairs(matOf(stills), matOf(moved), result, executorOf(site));
    }
}

/// Tiles overlap by half. A matrix needs no more than about a thousand.
TileLattice latticeFor(const AlignSetup& setup, int level, int side) {
    constexpr double kEnoughTiles = 1000;
    const Extent size = halved(setup.size, level);
    const int sparse = setup.turns() ? int(std::sqrt(double(size.points()) / kEnoughTiles)) : 0;
    const int step = clamped(sparse, side / 2, side);
    const Size spare(size.width - side, size.height - side);
    return {spare.width % step / 2, spare.height % step / 2, side, step,
            spare.width / step + 1, spare.height / step + 1};
}

}  // namespace

TileFit::TileFit(const Site& site, const AlignSetup& setup, int capacity)
    : terms_(setup.model == MotionModel::Rigid        ? 3
             : setup.model == MotionModel::Similarity ? 4
                                                      : Correction::kTerms),
      faint_(kFaintShare * setup.detailVariance) {
    const std::vector<TileSize> sizes = setup.tileSizes();
    size_t mostTiles = 0;
    size_t mostSlots = 0;
    for (const auto [level, side] : sizes) {
        const TileLattice tiles = latticeFor(setup, level, side);
        const Size size(setup.size.width >> level, setup.size.height >> level);
        TileOptions options{
            {tiles.side, tiles.side}, {tiles.step, tiles.step}, Rect({tiles.left, tiles.top}, Point(size))};
        options.batch = capacity;
        options.window = setup.turns() ? TileWindow::Taper : TileWindow::Hann;
        options.whitening = options.smoothing = 0;
        options.weights = setup.weights.forTiles(tiles.side, level);
        options.maxShift = tiles.side / 4;
        const int rounds = 1 + int(rungs_.empty()) + (rungs_.size() + 1 == sizes.size() ? 1 + int(!setup.turns()) : 0);
        const double unfadedShare = setup.turns() ? 0.5 : 0.27;
        const double freedom = setup.weights.freedomPerPixel(level) * side * side * unfadedShare;
        rungs_.push_back({level, rounds, tiles, float(freedom),
                          TileCorrelator(size, options, noArray(), executorOf(site)),
                          Buffer::lasting(site, tiles.count() * sizeof(Ballot))});
        mostTiles = greater(mostTiles, size_t(tiles.count()) * capacity);
        mostSlots = greater(mostSlots, slotsOfEach(tiles.columns, tiles.rows) * capacity);
    }
    for (Buffer* layers : {&stills_, &moved_})
        *layers = Buffer::lasting(site, halved(setup.size, sizes.back().level).points() * capacity * sizeof(float));
    shifts_ = Buffer::lasting(site, mostTiles * sizeof(Vec3f));
    ballots_ = Buffer::lasting(site, mostTiles * sizeof(Ballot));
    sums_ = Buffer::lasting(site, mostSlots * sizeof(SumBallots::Result));
    corrections_ = Buffer::lasting(site, capacity * sizeof(Correction));
}

void TileFit::setReference(const Site& site, const LayerStack& reference) {
    for (const Rung& rung : rungs_) {
        forEach(site, rung.tiles.columns, rung.tiles.rows,
                DescribeTiles{reference[rung.level], reference.tones(), rung.tiles, faint_ / float(1 << 2 * rung.level),
                              rung.blanks.data<Ballot>()});
    }
}

void TileFit::refine(const Site& site, const LayerStack& reference, const LayerStack& frames, Pose* poses,
                     const Fields& fields) {
    const int count = frames.count();
    for (const Rung& rung : rungs_) {
        const Layer& layer = frames[rung.level];
        const Layer stills{stills_.data<float>(), layer.size, layer.scale};
        const Layer moved{moved_.data<float>(), layer.size, layer.scale};
        const View shifts = shifts_.view(rung.tiles.columns, rung.tiles.rows * count, k32F, 3);
        for (int round = 0; round < rung.rounds; ++round) {
            forEach(site, layer.size.width, stripsOf(layer.size) * count,
                    PairLayers{reference[rung.level], layer, middleOf(frames[0].size), poses, fields, stills.values,
                               moved.values});
            correlate(site, rung.correlator, stills.view(count), moved.view(count), shifts);
            forEach(site, shifts.width, shifts.height,
                    CastBallots{rung.tiles, rung.blanks.data<Ballot>(), moved, shifts, rung.freedom,
                                ballots_.data<Ballot>()});
            if (fields.nodes) {
                forEach(site, fields.columns, fields.rows * count,
                        BendFields{rung.tiles, layer, ballots_.data<Ballot>(), fields});
            } else {
                correctPoses(site, rung, frames, poses);
            }
        }
        // Smaller tiles could be bent until anything matches.
        if (!fields.nodes || rung.tiles.side != rungs_[0].tiles.side) continue;
        auto* counts = sums_.data<CountBallots::Result>();
        reduceEach(site, rung.tiles.count(), 1, count, CountBallots{{}, rung.tiles.count(), ballots_.data<Ballot>()},
                   counts);
        forEach(site, count, 1, TrustTiles{rung.tiles.count(), counts, poses});
    }
}

void TileFit::correctPoses(const Site& site, const Rung& rung, const LayerStack& frames, Pose* poses) {
    constexpr int kReweighings = 3;
    const Layer& layer = frames[rung.level];
    const Planar middle = layer.fromFrame(middleOf(frames[0].size));
    const float radius = greater(middle.x, middle.y);
    auto* sums = sums_.data<SumBallots::Result>();
    auto* corrections = corrections_.data<Correction>();
    for (int turn = 0; turn <= kReweighings; ++turn) {
        reduceEach(
            site, rung.tiles.columns, rung.tiles.rows, frames.count(),
            SumBallots{{}, rung.tiles, middle, radius, ballots_.data<Ballot>(), turn > 0 ? corrections : nullptr},
            sums);
        forEach(site, frames.count(), 1,
                SolveCorrection{sums, terms_, radius, float(layer.scale), corrections,
                                turn == kReweighings ? poses : nullptr});
    }
}

size_t TileFit::bytes() const {
    size_t total = 0;
    for (const Rung& rung : rungs_) total += rung.correlator.bytes() + rung.blanks.bytes();
    for (const Buffer* buffer : {&stills_, &moved_, &shifts_, &ballots_, &sums_, &corrections_})
        total += buffer->bytes();
    return total;
}

}  // namespace cv::gpuproc::ops::align
