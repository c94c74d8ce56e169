// The steps of tile_fit.hpp. Shifts and places are in a layer's pixels.
#pragma once

#include "core/step_launch.hpp"
#include "ops/align/layers.hpp"

namespace cv::gpuproc::ops::align {

struct TileLattice {
    int left;
    int top;
    int side;
    int step;
    int columns;
    int rows;

    GPUPROC_HD int count() const { return columns * rows; }
};

/// A symmetric 2x2 matrix: how much is known about a shift in each direction.
struct Certainty {
    float xx = 0;
    float xy = 0;
    float yy = 0;

    GPUPROC_HD float trace() const { return xx + yy; }
    GPUPROC_HD Planar operator*(Planar v) const { return {xx * v.x + xy * v.y, xy * v.x + yy * v.y}; }
    GPUPROC_HD Certainty operator*(float factor) const { return {xx * factor, xy * factor, yy * factor}; }
    GPUPROC_HD Certainty operator+(const Certainty& b) const { return {xx + b.xx, xy + b.xy, yy + b.yy}; }
};

/// What one tile says.
struct Ballot {
    Planar place;  ///< Where its edges lie on average, which is where its shift holds.
    Planar shift;
    Certainty certainty;
    float seen = 0;      ///< How much of it both images have, from 0 to 1.
    float credence = 0;  ///< How surely it is a match, from 0 to 1.
    float response = 0;
};

/// Over the reference's tiles: the structure tensor over the variance, which is how sharp a tile's peak can be.
struct DescribeTiles {
    Layer layer;
    const Tones* tones;
    TileLattice tiles;
    float faint;  ///< A variance below which a tile counts for less, since it may hold nothing but noise.
    Ballot* blanks;

    GPUPROC_HD void operator()(int column, int row) const {
        const auto scaled = [scale = tones->scale()](float value) { return value * scale; };
        const int left = tiles.left + column * tiles.step;
        const int top = tiles.top + row * tiles.step;
        const auto last = float(tiles.side - 2);
        Certainty edges;
        Planar moment;
        float weights = 0;
        float mean = 0;
        float scatter = 0;
        for (int y = 0; y + 1 < tiles.side; ++y) {
            for (int x = 0; x + 1 < tiles.side; ++x) {
                const float* above = layer.row(top + y, 0) + left + x;
                const float* below = above + layer.size.width;
                if (!isFinite(above[0] / 4 + above[1] / 4 + below[0] / 4 + below[1] / 4)) continue;
                const float falling = scaled(below[1]) - scaled(above[0]);
                const float rising = scaled(above[1]) - scaled(below[0]);
                const Planar slope = Planar{falling + rising, falling - rising} * 0.5F;
                const float inwards = lesser(lesser(float(x), last - float(x)), lesser(float(y), last - float(y))) + 1;
                const float weight = smoothStep(3 * inwards / float(tiles.side));
                edges = edges + Certainty{slope.x * slope.x, slope.x * slope.y, slope.y * slope.y} * weight;
                moment = moment + Planar{float(x) + 0.5F, float(y) + 0.5F} * (dot(slope, slope) * weight);
                const float departure = scaled(above[0]) - mean;
                weights += weight;
                mean += departure * weight / weights;
                scatter += departure * (scaled(above[0]) - mean) * weight;
            }
        }
        constexpr float kRounding = 1e-20F;
        const bool varies = scatter > kRounding && edges.trace() > kRounding;
        const Planar within = varies ? moment * (1 / edges.trace()) : Planar{last / 2, last / 2};
        blanks[row * tiles.columns + column] = {Planar{float(left), float(top)} + within,
                                                {},
                                                varies ? edges * (1 / (scatter + faint * weights)) : Certainty{}};
    }
};

/// Over a layer's strips: moves it back by what is known so far. Where either it or the reference is missing,
/// both are, so that the edge of a gap agrees with any motion.
struct PairLayers {
    static constexpr int kBlocksAtOnce = 4;

    Layer reference;
    Layer frames;
    Planar middle;
    const Pose* poses;
    Fields fields;
    float* stills;
    float* moved;

    GPUPROC_HD void operator()(int x, int index) const {
        const Extent& size = frames.size;
        const PixelStrip strip(size, index);
        const Pose pose = poses[strip.item];
        const size_t start = strip.start(size);
        FieldColumn field(fields, strip.item, frames.toFrame({float(x), 0}).x);
        GPUPROC_ROLLED
        for (int y = strip.top; y < strip.top + strip.rows; ++y) {
            const int own = y * size.width + x;
            const float still = reference.values[own];
            const Planar at = frames.fromFrame(pose.map(field.bend(frames.toFrame({0, float(y)}).y), middle));
            const float value = interpolate(gpu::opaque(frames.values + start), at);
            const bool isSeen = isFinite(value) && isFinite(still);
            stills[start + own] = isSeen ? still : kMissing;
            moved[start + own] = isSeen ? value : kMissing;
        }
    }

    GPUPROC_HD float interpolate(const float* frame, Planar at) const {
        const Extent& size = frames.size;
        if (!(at.x >= 0 && at.y >= 0 && at.x <= float(size.width - 1) && at.y <= float(size.height - 1)))
            return kMissing;
        const int left = int(at.x) - 1;
        const int top = int(at.y) - 1;
        float across[4];
        float down[4];
        constexpr float kSharpness = 0.6F;  // at which the frequencies that count are displaced least
        cubicWeights(at.x - float(left + 1), kSharpness, across);
        cubicWeights(at.y - float(top + 1), kSharpness, down);
        float value = 0;
        GPUPROC_UNROLL
        for (int j = 0; j < 4; ++j) {
            const int row = clamped(top + j, 0, size.height - 1) * size.width;
            float sum = 0;
            GPUPROC_UNROLL
            for (int i = 0; i < 4; ++i) sum += frame[row + clamped(left + i, 0, size.width - 1)] * across[i];
            value += sum * down[j];
        }
        return value;
    }
};

/// Over each frame's tiles: weighs a TileCorrelator's shift by its response, by how much of the tile was seen, and by
/// the normalised median test of particle velocimetry (Westerweel and Scarano).
struct CastBallots {
    TileLattice tiles;
    const Ballot* blanks;
    Layer moved;
    View shifts;
    float freedom;  ///< The independent values of a tile.
    Ballot* ballots;

    GPUPROC_HD void operator()(int column, int index) const {
        const int item = index / tiles.rows;
        const int row = index % tiles.rows;
        const float* result = shifts.row<float>(index) + 3 * column;
        const float response = result[2];
        // By Fisher's test. The best of an unrelated tile's shifts reaches about this.
        constexpr float kChance = 3.5F;
        const float beyondChance =
            smoothStep((std::atanh(lesser(response, 0.999F)) * std::sqrt(freedom) - kChance) / 2);
        // Resampling and motion within a tile keep it from being more exact than this.
        constexpr float kLeastMismatch = 0.1F;
        const float ratio = response * response / (1 + kLeastMismatch - response * response);
        Ballot ballot = blanks[row * tiles.columns + column];
        ballot.shift = {result[0], result[1]};
        ballot.seen = seen(column, row, item);
        ballot.credence = beyondChance * agreement(column, row, item, ballot);
        ballot.response = response;
        ballot.certainty = ballot.certainty * (freedom * ratio * ballot.seen * ballot.credence);
        ballots[index * tiles.columns + column] = ballot;
    }

    /// The edge of a gap holds a tile's shift back, so a tile that has one counts for little.
    GPUPROC_HD float seen(int column, int row, int item) const {
        constexpr int kProbes = 4;
        int count = 0;
        for (int i = 0; i < kProbes * kProbes; ++i) {
            const int x = tiles.left + column * tiles.step + (2 * (i % kProbes) + 1) * tiles.side / (2 * kProbes);
            const int y = tiles.top + row * tiles.step + (2 * (i / kProbes) + 1) * tiles.side / (2 * kProbes);
            count += int(isFinite(moved.row(y, item)[x]));
        }
        const float share = float(count) / (kProbes * kProbes);
        return share * share * share * share;
    }

    GPUPROC_HD float agreement(int column, int row, int item, const Ballot& own) const {
        float across[8];
        float down[8];
        int count = 0;
        for (int v = greater(row - 1, 0); v <= lesser(row + 1, tiles.rows - 1); ++v) {
            for (int u = greater(column - 1, 0); u <= lesser(column + 1, tiles.columns - 1); ++u) {
                const float* result = shifts.row<float>(item * tiles.rows + v) + 3 * u;
                if ((u == column && v == row) || result[2] == 0) continue;
                across[count] = result[0];
                down[count++] = result[1];
            }
        }
        if (count < 3) return 1;
        const Planar usual{median(across, count), median(down, count)};
        for (int i = 0; i < count; ++i) across[i] = std::abs(across[i] - usual.x) + std::abs(down[i] - usual.y);
        constexpr float kOrdinaryError = 0.2F;
        const float allowed = 2 * (median(across, count) + kOrdinaryError);
        const float excess = dot(own.shift - usual, own.shift - usual) / (allowed * allowed);
        return 1 / (1 + excess * excess);
    }

    GPUPROC_HD static float median(const float (&values)[8], int count) {
        for (int i = 0; i < count; ++i) {
            int below = 0;
            for (int j = 0; j < count; ++j) below += int(values[j] < values[i] || (values[j] == values[i] && j < i));
            if (below == count / 2) return values[i];
        }
        return 0;
    }
};

/// A reduction of each frame's tiles, which count as far as they were seen.
struct CountBallots : Adding<FloatSums<3>> {
    enum { kSeen, kCredence, kResponse };

    int tiles;
    const Ballot* ballots;

    GPUPROC_HD Result operator()(int tile, int /*y*/, int item) const {
        const Ballot& ballot = ballots[size_t(item) * tiles + tile];
        return {{ballot.seen, ballot.seen * ballot.credence, ballot.seen * ballot.response}};
    }
};

/// Over frames: one that bends too much to match as a whole is trusted if most of its tiles match.
struct TrustTiles {
    int tiles;
    const CountBallots::Result* counts;
    Pose* poses;

    GPUPROC_HD void operator()(int item, int /*y*/) const {
        constexpr float kLeastSeen = 6;  // so that tiles have neighbours to agree with
        const float seen = counts[item][CountBallots::kSeen];
        if (seen < greater(kLeastSeen, float(tiles) / 3) || counts[item][CountBallots::kCredence] < seen / 2) return;
        poses[item].isTrusted = true;
        poses[item].response = greater(poses[item].response, counts[item][CountBallots::kResponse] / seen);
    }
};

/// Over each frame's nodes: adds the mean of the nearby tiles' shifts, each weighed by its certainty. The weight falls
/// slowly with distance, so that a flat part follows the detail around it.
struct BendFields {
    TileLattice tiles;
    Layer layer;
    const Ballot* ballots;
    Fields fields;

    GPUPROC_HD void operator()(int column, int index) const {
        constexpr int kReach = 3;
        constexpr float kStiffness = 1;  // the certainty that a node is right already, per square pixel
        const int item = index / fields.rows;
        const int row = index % fields.rows;
        const Planar node = layer.fromFrame({float(column) / fields.perPixel.x, float(row) / fields.perPixel.y});
        const int nearX = clamped((int(node.x) - tiles.left) / tiles.step - 1, 0, tiles.columns - 1);
        const int nearY = clamped((int(node.y) - tiles.top) / tiles.step - 1, 0, tiles.rows - 1);
        Certainty total{kStiffness, 0, kStiffness};
        Planar pull;
        for (int v = greater(nearY - kReach, 0); v <= lesser(nearY + kReach + 1, tiles.rows - 1); ++v) {
            for (int u = greater(nearX - kReach, 0); u <= lesser(nearX + kReach + 1, tiles.columns - 1); ++u) {
                const Ballot& ballot = ballots[(item * tiles.rows + v) * tiles.columns + u];
                const Planar away = (ballot.place - node) * (1 / float(tiles.step));
                const float nearness = 1 / (1 + dot(away, away));
                const Certainty certainty = ballot.certainty * (nearness * nearness * nearness);
                total = total + certainty;
                pull = pull + certainty * ballot.shift;
            }
        }
        const Planar step = LinearPart{{total.xx, total.xy}, {total.xy, total.yy}}.inverse() * pull;
        Planar& value = fields.of(item)[row * fields.columns + column];
        value = value + step * float(layer.scale);
    }
};

/// A small affine motion. Its terms are dx, dy, a turn, a zoom, a stretch and a shear, so each model has the first few.
struct Correction {
    static constexpr int kTerms = 6;

    float terms[kTerms];
    float scatter;  ///< The mean square by which the tiles miss it.

    /// What each term does at a place that is relative to the middle, in units of `radius`.
    GPUPROC_HD static Planar effect(int term, Planar at) {
        const Planar effects[kTerms] = {{1, 0}, {0, 1}, {-at.y, at.x}, at, {at.x, -at.y}, {at.y, at.x}};
        return effects[term];
    }
};

/// A reduction of each frame's tiles: the normal equations of a Correction, by iteratively reweighted least squares.
struct SumBallots : Adding<FloatSums<29>> {
    /// The matrix is its upper triangle, row by row.
    enum { kWeight, kSquares, kPull, kMatrix = kPull + Correction::kTerms };

    TileLattice tiles;
    Planar middle;
    float radius;
    const Ballot* ballots;
    const Correction* earlier;  ///< Tiles that miss it widely count for little. It is null at first.

    GPUPROC_HD Result operator()(int column, int row, int item) const {
        const Ballot& ballot = ballots[(item * tiles.rows + row) * tiles.columns + column];
        Result sums{};
        Certainty certainty = ballot.certainty;
        if (!(certainty.trace() > 0)) return sums;
        const Planar at = (ballot.place - middle) * (1 / radius);
        if (earlier) {
            constexpr float kOrdinaryMiss = 8;  // in mean squares
            Planar miss = ballot.shift;
            GPUPROC_UNROLL
            for (int i = 0; i < Correction::kTerms; ++i)
                miss = miss - Correction::effect(i, at) * earlier[item].terms[i];
            const float share =
                1 / (1 + dot(miss, certainty * miss) / certainty.trace() / (kOrdinaryMiss * earlier[item].scatter));
            certainty = certainty * (share * share);
        }
        sums[kWeight] = certainty.trace();
        sums[kSquares] = dot(ballot.shift, certainty * ballot.shift);
        int next = kMatrix;
        GPUPROC_UNROLL
        for (int i = 0; i < Correction::kTerms; ++i) {
            const Planar weighed = certainty * Correction::effect(i, at);
            sums[kPull + i] = dot(weighed, ballot.shift);
            GPUPROC_UNROLL
            for (int j = i; j < Correction::kTerms; ++j) sums[next++] = dot(weighed, Correction::effect(j, at));
        }
        return sums;
    }
};

/// Over frames.
struct SolveCorrection {
    const SumBallots::Result* sums;
    int terms;
    float radius;
    float scale;  ///< Of the layer.
    Correction* corrections;
    Pose* poses;  ///< If not null, they are corrected.

    GPUPROC_HD void operator()(int item, int /*y*/) const {
        constexpr int kTerms = Correction::kTerms;
        constexpr float kStiffness = 1;  // the certainty that the pose is right already
        constexpr float kLeastScatter = 1e-4F;
        const SumBallots::Result& sum = sums[item];
        float matrix[kTerms][kTerms];
        Correction found{};
        for (int i = 0, next = SumBallots::kMatrix; i < kTerms; ++i) {
            for (int j = i; j < kTerms; ++j) matrix[i][j] = matrix[j][i] = sum[next++];
            matrix[i][i] += kStiffness;
            found.terms[i] = sum[SumBallots::kPull + i];
        }
        if (!solveNormal(matrix, found.terms, terms)) found = {};
        float squares = sum[SumBallots::kSquares];
        for (int i = 0; i < kTerms; ++i) squares -= found.terms[i] * sum[SumBallots::kPull + i];
        found.scatter = greater(squares / (sum[SumBallots::kWeight] + kStiffness), kLeastScatter);
        corrections[item] = found;
        if (!poses) return;
        const float* term = found.terms;
        LinearPart change = LinearPart::turn(term[2] / radius, 1 + term[3] / radius);
        change.first = change.first + Planar{term[4], term[5]} * (1 / radius);
        change.second = change.second + Planar{term[5], -term[4]} * (1 / radius);
        Pose& pose = poses[item];
        pose.shift = pose.shift + pose.linear * Planar{term[0], term[1]} * scale;
        pose.linear = pose.linear * change;
    }
};

}  // namespace cv::gpuproc::ops::align
