// The steps of search.hpp.
#pragma once

#include "ops/align/correlation_steps.hpp"
#include "ops/align/layers.hpp"

namespace cv::gpuproc::ops::align {

/// Over a grid's strips: puts a faded layer into its corner, and zeros around it.
struct PadLayer {
    Layer layer;
    int margin;
    Fade fade;
    Planar middle;        ///< Of the frame.
    const Pose* turns;    ///< If not null, each frame's linear part is undone.
    bool fadesAsEllipse;  ///< Which leaves no cross in the spectrum.
    Extent grid;
    float* planes;

    GPUPROC_HD void operator()(int x, int index) const {
        const Extent& size = layer.size;
        const PixelStrip strip(grid, index);
        if (x >= size.width || strip.top >= size.height || strip.z >= size.slices)
            return strip.fill(planes, grid, x, [](int /*y*/) { return 0.F; });
        if (turns)
            return strip.fill(planes, grid, x, [&](int y) { return y < size.height ? turned(x, y, strip.item) : 0; });
        const float deep = size.slices > 1 ? Fade::between(float(strip.z), 0, float(size.slices - 1)) : 1;
        strip.fill(planes, grid, x, [&](int y) {
            const Planar own{float(x), float(y)};
            const float value = layer.row(strip.z * size.height + lesser(y, size.height - 1), strip.item)[x];
            return y < size.height ? value * window(own) * deep * fade.nearHoles(layer.toFrame(own)) : 0;
        });
    }

    GPUPROC_HD float turned(int x, int y, int item) const {
        const Planar own{float(x), float(y)};
        const Planar inFrame = middle + turns[item].linear * (layer.toFrame(own) - middle);
        const Planar at = layer.fromFrame(inFrame);
        const float weight = lesser(window(own), window(at));
        if (weight == 0) return 0;
        return weight * fade.nearHoles(inFrame) *
               bilinear(at, layer.size.width, layer.size.height, [&](int u, int v) { return layer.row(v, item)[u]; });
    }

    GPUPROC_HD float window(Planar at) const {
        const Planar last = middleOf(layer.size) * 2;
        const auto rim = float(margin);
        if (!fadesAsEllipse) return Fade::between(at.x, rim, last.x - rim) * Fade::between(at.y, rim, last.y - rim);
        const Planar outwards{2 * at.x / last.x - 1, 2 * at.y / last.y - 1};
        constexpr float kRim = 0.4F;
        return smoothStep((1 - std::sqrt(dot(outwards, outwards))) / kRim);
    }
};

/// Over frames: takes the best crest as a frame's match, and judges it.
struct ChooseMatch {
    enum Role { First, Rival, JudgeOnly };

    FindCrests rules;  ///< Its expected poses are those that were tried.
    const Crests* crests;
    const FloatSums<2>* energies;
    float freedom;  ///< The independent values of a whole frame.
    float expectedResponse;
    const Pose* likeliest;  ///< Of a scene that looks alike at several angles, the turn nearest to theirs is taken.
    Role role;
    float* merits;
    Pose* poses;

    struct Match {
        float shift[3];
        float overlap;
        float response;
    };

    GPUPROC_HD void operator()(int item, int /*y*/) const {
        constexpr float kCostOfHalfATurn = 0.1F;
        Pose pose = rules.expected[item];
        const Planar axis = (likeliest[item].linear.inverse() * pose.linear).first;
        const float preference = 1 - kCostOfHalfATurn * std::abs(std::atan2(axis.y, axis.x)) / float(kPi);
        const float unit = std::sqrt(energies[item][0]) * std::sqrt(energies[item][1]);
        const float merit = unit > 0 ? crests[item].best[0].merit / unit * preference : 0;
        if (role == Rival && !(merit > merits[item])) return;
        pose.response = 0;
        if (role != JudgeOnly) pose.responseByChance = 1;
        pose.isTrusted = pose.isAmbiguous = false;
        if (merit > 0) judge(item, unit, pose);
        poses[item] = pose;
        // A match that needs no turn yields only to one that is better by three standard errors.
        merits[item] = merit + (role == First && pose.isTrusted ? 3 / std::sqrt(freedom) : 0);
    }

    GPUPROC_HD Match matchAt(int rank, int item, float unit) const {
        Match match;
        const float height = rules.maps.locate(crests[item].best[rank], item, match.shift) / unit;
        match.overlap = greater(rules.overlap(match.shift), FindCrests::kLeastOverlap);
        match.response = lesser(height / match.overlap, 1.F);
        return match;
    }

    GPUPROC_HD void judge(int item, float unit, Pose& pose) const {
        constexpr float kRivalShare = 0.7F;
        const Match best = matchAt(0, item, unit);
        if (crests[item].best[1].merit > 0) {
            const Match rival = matchAt(1, item, unit);
            pose.isAmbiguous =
                rival.response * std::sqrt(rival.overlap) > kRivalShare * best.response * std::sqrt(best.overlap);
        }
        float tried[3];
        const float distance = rules.distanceFromExpected(best.shift, item, tried);
        // A lattice has rivals too, but its match is as good as its noise allows, and one of them is always near.
        constexpr float kLeastShareAmongRivals = 0.6F;
        const bool standsOut = !pose.isAmbiguous || (best.response >= kLeastShareAmongRivals * expectedResponse &&
                                                     best.overlap >= kLeastShareAmongRivals * rules.overlap(tried));
        constexpr float kSamePeak = 2;
        if (role != JudgeOnly) pose.responseByChance = byChance(best.overlap, distance);
        pose.isTrusted =
            best.response > pose.responseByChance && standsOut && (role != JudgeOnly || distance <= kSamePeak);
        pose.response = best.response;
        if (role == JudgeOnly) return;
        pose.shift = pose.linear * Planar{best.shift[0], best.shift[1]} * rules.scale;
        pose.dz = best.shift[2];
    }

    /// Fisher's test of a correlation, against the best that the shifts as near to the expected one give by chance.
    /// Turns are searched too, and in a small overlap one bright spot may decide.
    GPUPROC_HD float byChance(float overlap, float distance) const {
        constexpr float kSafety = 2.3F;  // standard deviations
        constexpr float kTurnsTried = 1000;
        const float perShift = freedom / (rules.overlap.side[0] * rules.overlap.side[1]);
        const float shifts = 4 + 2 * float(kPi) * distance * distance * perShift;
        const float chance = std::sqrt(2 * std::log(role == First ? shifts : shifts * kTurnsTried));
        return std::tanh((chance + kSafety) * (2 - overlap) / std::sqrt(freedom * overlap));
    }
};

/// A spectrum's magnitudes by angle, across half a turn, and by the logarithm of the frequency.
struct PolarGrid {
    static constexpr int kAngles = 256;
    static constexpr int kRadii = 96;

    float lowest;  ///< In bins.
    float step;    ///< From one logarithm to the next.
};

/// Over a PolarGrid for each frame.
struct UnrollSpectrum {
    PolarGrid polar;
    int side;  ///< Of the square that was transformed.
    const Bin* spectra;
    float* planes;

    GPUPROC_HD void operator()(int x, int row) const {
        const int y = row % PolarGrid::kRadii;
        const int pitch = side / 2 + 1;
        const Bin* bins = spectra + size_t(row / PolarGrid::kRadii) * pitch * side;
        const float angle = float(kPi) * (float(x) / PolarGrid::kAngles - 0.5F);
        const Planar at = Planar{std::cos(angle), std::sin(angle)} * (polar.lowest * std::exp(polar.step * float(y)));
        const float power = bilinear(at + Planar{0, float(side)}, pitch, 2 * side,
                                     [&](int u, int v) { return squaredMagnitude(bins[v % side * pitch + u]); });
        planes[row * PolarGrid::kAngles + x] =
            std::log(power + std::numeric_limits<float>::min()) * Fade::between(float(y), 0, PolarGrid::kRadii - 1);
    }
};

/// Over frames: makes the turn and zoom of one crest the linear part of a pose.
struct ProposeTurn {
    PolarGrid polar;
    CorrelationMaps maps;
    const Crests* crests;
    int rank;
    bool isOpposite;  ///< A spectrum's magnitudes cannot tell a turn from half a turn more.
    bool zooms;
    const Pose* expected;
    Pose* poses;

    GPUPROC_HD void operator()(int item, int /*y*/) const {
        Pose pose = expected[item];
        if (const Crest& crest = crests[item].best[rank]; crest.merit > 0) {
            float shift[3];
            maps.locate(crest, item, shift);
            pose.linear = LinearPart::turn(float(kPi) * (shift[0] / PolarGrid::kAngles + float(isOpposite)),
                                           zooms ? std::exp(-shift[1] * polar.step) : 1);
        }
        poses[item] = pose;
    }
};

}  // namespace cv::gpuproc::ops::align
