// Total variation by ADMM with unobserved samples (Almeida and Figueiredo 2013).
//
// The splitting u = H x, g = grad x makes the update of x a circulant solve, and the others pointwise. Each split
// keeps one state t: with over-relaxation a, it forms v = t + a * (its function of x), takes the proximal point u of
// v, stores t = v - a u, and pulls x towards 2 u - v.
//
// The variation is measured by the structure tensor J, the local mean of g g' (Lefkimmiatis et al. 2015), as the sum
// of its eigenvalues to the power 1/4. That smooths along edges but not across them, and leaves no staircases. It is
// minimised by reweighting: every few iterations the penalty is replaced by the quadratic g' W g that touches it.
//
// Each reweighting also refits the penalty to the image. See ShapePrior.
#pragma once

#include "core/step_launch.hpp"
#include "ops/deconvolve/light.hpp"
#include "ops/deconvolve/noise.hpp"

namespace cv::gpuproc::ops::deconvolve {

// The constants were tuned on photographs, with disks, Gaussians, linear motion and camera shake, at 0.1 to 3% noise.
inline constexpr float kRelaxation = 1.8F;
inline constexpr float kChromaWeight = 6;  ///< Hue varies less than brightness, so its gradients cost more.

struct alignas(8) Gradient {
    float x;
    float y;

    friend GPUPROC_HD Gradient operator+(Gradient a, Gradient b) { return {a.x + b.x, a.y + b.y}; }
    friend GPUPROC_HD Gradient operator-(Gradient a, Gradient b) { return {a.x - b.x, a.y - b.y}; }
    friend GPUPROC_HD Gradient operator*(Gradient a, float b) { return {a.x * b, a.y * b}; }
};

/// A symmetric 2x2 matrix.
struct Tensor {
    float xx;
    float xy;
    float yy;

    GPUPROC_HD static Tensor outer(Gradient g) { return {g.x * g.x, g.x * g.y, g.y * g.y}; }
    friend GPUPROC_HD Tensor operator+(Tensor a, Tensor b) { return {a.xx + b.xx, a.xy + b.xy, a.yy + b.yy}; }
    friend GPUPROC_HD Tensor operator*(Tensor a, float b) { return {a.xx * b, a.xy * b, a.yy * b}; }

    /// Returns (I + this)^-1 g.
    GPUPROC_HD Gradient shrink(Gradient g) const {
        const float inverse = 1 / (1 + xx + yy + greater(xx * yy - xy * xy, 0.F));
        return Gradient{(1 + yy) * g.x - xy * g.y, (1 + xx) * g.y - xy * g.x} * inverse;
    }
};

/// What the iteration takes from an image's levels.
struct Penalties {
    float noise;
    float data;            ///< ADMM's penalty on u = H x.
    float prior;           ///< And on g = grad x.
    float start;           ///< The weight of the gradients in the Wiener filter that gives the first x.
    float perSquaredMiss;  ///< An outlier's variance is this times its squared distance from the blurred scene.
};

struct ChoosePenalties {
    const NoiseFit* levels;
    float givenNoise;  ///< Negative if there is none.
    float psfUncertainty;
    Penalties* penalties;

    GPUPROC_HD void operator()(int /*x*/, int /*y*/) const {
        constexpr float kLeastNoise = 1e-5F;
        constexpr float kLeastRatio = 1e-3F;
        constexpr float kMostRatio = 10;
        constexpr float kPriorPerRatio = 0.06F;
        constexpr float kDataPerRootOfPrior = 0.8F;
        const float noise = greater(givenNoise < 0 ? greater(levels->noise, psfUncertainty) : givenNoise, kLeastNoise);
        constexpr float kStartMargin = 0.3F;
        constexpr float kOutlier = 2.5F;  // deviations of the noise
        const float ratio = clamped(noise / levels->detail, kLeastRatio, kMostRatio);
        const float prior = kPriorPerRatio * ratio;
        *penalties = {noise, kDataPerRootOfPrior * std::sqrt(prior), prior, ratio * (ratio + kStartMargin),
                      1 / (kOutlier * kOutlier * noise * noise)};
    }
};

/// The inverse of the circulant system for x, or of the one for the first x.
struct SystemFormula {
    const Penalties* penalties;
    bool isStart;

    GPUPROC_HD Complex<float> operator()(Complex<float> h, float laplacian) const {
        const float data = isStart ? 1 : penalties->data;
        const float prior = isStart ? penalties->start : penalties->prior;
        return {1 / (data * squaredMagnitude(h) + prior * laplacian), 0};
    }
};

/// The weights 1/4, 1/2, 1/4 of the neighbourhood that J is taken over.
GPUPROC_HD constexpr float binomial(int i) { return i == 1 ? 0.5F : 0.25F; }

/// The proximal step for u = H x. It turns H x into the pull on it.
///
/// A sample counts by the inverse of its variance. One that lies far from the scene's blur is taken to be as noisy as
/// that needs, so that what the model cannot explain stays local. A clipped one only pulls upwards.
struct FitSamples {
    struct Inputs {
        float seen;
        float carried;
    };
    static constexpr int kBatch = 6;

    const float* observed;
    size_t points;
    const Sensor* sensor;
    const Penalties* penalties;
    bool isFirst;
    float* state;

    template <class Visit>
    GPUPROC_HD void visitArrays(const Visit& visit) const {
        visit(observed, state);
    }
    GPUPROC_HD Inputs fetch(GridPoint point) const { return {observed[point.index], state[point.index]}; }
    GPUPROC_HD float operator()(GridPoint point, float blurred, Inputs in) const {
        const float v = isFirst ? blurred : in.carried + kRelaxation * blurred;
        const float miss = in.seen - blurred;
        const float variance = greater(sensor->variance(in.seen, sensor->level.at(point.index, points)),
                                       miss * miss * penalties->perSquaredMiss);
        const bool pulls = isFinite(in.seen) && (in.seen < sensor->ceiling.at(point.index, points) || in.seen > v);
        const float u = pulls ? v + spectral::quickQuotient(in.seen - v, 1 + penalties->data * variance) : v;
        state[point.index] = v - kRelaxation * u;
        return 2 * u - v;
    }
};

/// Dims a scene's lamps to the brightest sample.
struct DimLamps {
    const float* scene;
    Grid grid;
    const Sensor* sensor;
    float* dimmed;

    GPUPROC_HD void operator()(int x, int y) const {
        for (int plane = 0; plane < grid.planes; ++plane) {
            const size_t i = plane * grid.points() + grid.index(x, y);
            dimmed[i] = lesser(scene[i], sensor->ceiling.values[plane]);
        }
    }
};

/// Makes the image that the dimmed scene would have given, with this one's noise. Both blurs are of the image's size.
struct RedrawWithoutLamps {
    const float* observed;
    Grid grid;
    const Sensor* sensor;
    const Penalties* penalties;
    const float* dimmedBlur;
    float* blur;

    GPUPROC_HD void operator()(int x, int y) const {
        for (int plane = 0; plane < grid.planes; ++plane) {
            const float seen = observed[plane * grid.points() + grid.index(x, y)];
            const size_t i = plane * grid.image.points() + grid.image.index(x, y);
            // Where a lamp's light falls, the rest is mostly the error in that.
            const float glare = (blur[i] - dimmedBlur[i]) / penalties->noise;
            const bool isExact = isFinite(seen) && seen < sensor->ceiling.values[plane];
            blur[i] = dimmedBlur[i] + (isExact ? (seen - blur[i]) / (1 + glare * glare) : 0);
        }
    }
};

/// The structure tensors of a scene, in units of the noise. All planes share them, so their edges stay together.
template <int kPlanes>
struct Structure {
    const float* scene;
    Extent grid;
    const Penalties* penalties;
    const Sensor* sensor;

    /// The inverse of the variance that a sample as bright as the 4x4 points of this tensor would have, over the
    /// image's mean.
    GPUPROC_HD float precision(int x, int y) const {
        if (sensor->slope == 0) return 1;
        float variance = 0;
        for (int j = 0, v = before(y, grid.height); j < 4; ++j, v = after(v, grid.height)) {
            for (int i = 0, u = before(x, grid.width); i < 4; ++i, u = after(u, grid.width)) {
                for (int plane = 0; plane < kPlanes; ++plane)
                    variance +=
                        sensor->variance(scene[plane * grid.points() + grid.index(u, v)], sensor->level.values[plane]);
            }
        }
        return 16 * kPlanes / variance;
    }

    GPUPROC_HD Tensor at(int x, int y, float precision) const {
        const int columns[] = {before(x, grid.width), x, after(x, grid.width), after(after(x, grid.width), grid.width)};
        const int rows[] = {before(y, grid.height), y, after(y, grid.height),
                            after(after(y, grid.height), grid.height)};
        Tensor sum{};
        GPUPROC_UNROLL
        for (int j = 0; j < 3; ++j) {
            GPUPROC_UNROLL
            for (int i = 0; i < 3; ++i) {
                Gradient total{};
                Tensor energy{};
                GPUPROC_UNROLL
                for (int plane = 0; plane < kPlanes; ++plane) {
                    const float* row = gpu::opaque(scene + plane * grid.points() + grid.index(0, rows[j]));
                    const float* below = gpu::opaque(scene + plane * grid.points() + grid.index(0, rows[j + 1]));
                    const Gradient g{row[columns[i + 1]] - row[columns[i]], below[columns[i]] - row[columns[i]]};
                    total = plane == 0 ? g : total + g;
                    energy = plane == 0 ? Tensor::outer(g) : energy + Tensor::outer(g);
                }
                // Brightness counts once, and the rest of the energy kChromaWeight times.
                if (kPlanes > 1)
                    energy = energy * kChromaWeight + Tensor::outer(total) * ((1 - kChromaWeight) / kPlanes);
                sum = sum + energy * (binomial(i) * binomial(j));
            }
        }
        return sum * (precision / (penalties->noise * penalties->noise));
    }
};

/// Sums over bins how far each is above the noise, from 0 to 1: the degrees of freedom that the data determine.
struct CountDetermined : Adding<float> {
    SampledBins probe;
    const NoiseFit* levels;
    const Penalties* penalties;

    GPUPROC_HD Result operator()(int i, int j) const {
        const float ratio = penalties->noise / levels->detail;
        const float signal = probe.bin(i, j).signal;
        return signal / (signal + ratio * ratio);
    }
};

template <int kPlanes>
struct SumLogEnergy : Adding<float> {
    Structure<kPlanes> structure;
    int stride;

    GPUPROC_HD Result operator()(int i, int j) const {
        constexpr float kLeastEnergy = 0.01F;
        const Tensor tensor = structure.at(i * stride, j * stride, structure.precision(i * stride, j * stride));
        return std::log(greater(tensor.xx + tensor.yy, 0.F) + kLeastEnergy);
    }
};

/// A reduction's sum over its count.
struct Mean {
    const float* sum;
    float count;

    GPUPROC_HD float operator()() const { return *sum / count; }
};

/// The penalty is proportional to weight * (eigenvalue + knee)^(1/4), and so is quadratic below the knee.
struct VariationPrior {
    float weight;
    float knee;
};

/// The weight is the empirical Bayes choice: the determined share of the scene over the size of its gradients. The
/// knee follows the typical gradient, so that it is low for flat areas with sharp edges, and high for dense texture,
/// which a sparse prior would wipe out. The measured levels bound it, or noise in the scene could raise it for ever.
struct ShapePrior {
    Mean determinedShare;
    Mean logEnergy;
    const NoiseFit* levels;
    const Penalties* penalties;
    int planes;
    float psfNorm;
    VariationPrior* prior;

    GPUPROC_HD void operator()(int /*x*/, int /*y*/) const {
        constexpr float kWeightFactor = 1.3F;
        constexpr float kColourFactor = 1.8F;  // three planes determine more than one
        constexpr float kKneeFactor = 0.28F;
        constexpr float kKneeExponent = -0.3F;
        constexpr float kLeastKnee = 0.0225F;
        constexpr float kLeastShare = 0.07F;
        constexpr float kLeastEnergy = 0.25F;
        const float contrast = levels->detail / penalties->noise;
        const float energy = contrast * contrast * determinedShare() + kLeastEnergy;
        const float typicalEnergy = lesser(std::exp(logEnergy()), energy);
        // The narrower the PSF, the more easily a spike of noise passes for a point of the scene.
        const float share =
            greater(determinedShare(), greater(kLeastShare, psfNorm / 2)) * (planes == 1 ? 1 : kColourFactor);
        *prior = {kWeightFactor * share / std::sqrt(std::sqrt(energy)),
                  kLeastKnee + kKneeFactor * typicalEnergy * std::pow(energy, kKneeExponent)};
    }
};

/// Writes the penalty's derivative by J at each point.
template <int kPlanes>
struct Differentiate {
    Structure<kPlanes> structure;
    const VariationPrior* prior;
    Tensor* slopes;

    GPUPROC_HD void operator()(int x, int y) const {
        const float precision = structure.precision(x, y);
        const auto slopeAt = [&, shape = *prior](float eigenvalue) {
            const float perRoot = spectral::quickInverseSqrt(greater(eigenvalue, 0.F) + shape.knee);
            return precision * shape.weight * perRoot * (perRoot * spectral::quickInverseSqrt(perRoot));  // power -3/4
        };
        const Tensor j = structure.at(x, y, precision);
        const float mean = (j.xx + j.yy) / 2;
        const float skew = (j.xx - j.yy) / 2;
        const float radius = std::sqrt(skew * skew + j.xy * j.xy);
        const float across = slopeAt(mean + radius);
        const float along = slopeAt(mean - radius);
        const float isotropic = (across + along) / 2;
        const float directed = radius > 0 ? spectral::quickQuotient(across - along, 2 * radius) : 0;
        slopes[structure.grid.index(x, y)] = {isotropic + directed * skew, directed * j.xy,
                                              isotropic - directed * skew};
    }
};

/// A gradient is part of nine structure tensors, so its weight W gathers their slopes. It runs over the columns x
/// strips of kRows, which share their sums across.
struct GatherWeights {
    static constexpr int kRows = 4;

    const Tensor* slopes;
    Extent grid;
    const Penalties* penalties;
    float caution;
    Tensor* weights;

    GPUPROC_HD void operator()(int x, int strip) const {
        const int top = strip * kRows;
        Tensor sums[kRows + 2];
        GPUPROC_UNROLL
        for (int j = 0, y = before(top, grid.height); j < kRows + 2; ++j, y = after(y, grid.height)) {
            const Tensor* row = slopes + grid.index(0, y);
            sums[j] = weighed(row[before(x, grid.width)], row[x], row[after(x, grid.width)]);
        }
        const float scale = caution / penalties->prior;
        GPUPROC_UNROLL
        for (int j = 0; j < kRows; ++j) {
            if (top + j < grid.height)
                weights[grid.index(x, top + j)] = weighed(sums[j], sums[j + 1], sums[j + 2]) * scale;
        }
    }

    GPUPROC_HD static Tensor weighed(Tensor a, Tensor b, Tensor c) { return (a + c) * binomial(0) + b * binomial(1); }
};

/// The proximal step for g = grad x.
template <int kPlanes>
struct ShrinkGradients {
    const float* scene;
    Extent grid;
    const Tensor* weights;
    bool isFirst;
    Gradient* state;
    Gradient* pull;

    GPUPROC_HD void operator()(int x, int y) const {
        const size_t here = grid.index(x, y);
        const size_t right = grid.index(after(x, grid.width), y);
        const size_t below = grid.index(x, after(y, grid.height));
        const Tensor weight = weights[here];
        Gradient v[kPlanes];
        Gradient brightness{};
        GPUPROC_UNROLL
        for (int plane = 0; plane < kPlanes; ++plane) {
            const float* values = scene + plane * grid.points();
            const Gradient g{values[right] - values[here], values[below] - values[here]};
            const Gradient carried = state[plane * grid.points() + here];
            v[plane] = isFirst ? g : carried + g * kRelaxation;
            brightness = brightness + v[plane] * (1.F / kPlanes);
        }
        const Gradient shared = weight.shrink(brightness);
        GPUPROC_UNROLL
        for (int plane = 0; plane < kPlanes; ++plane) {
            const Gradient u = kPlanes == 1 ? shared : shared + (weight * kChromaWeight).shrink(v[plane] - brightness);
            state[plane * grid.points() + here] = v[plane] - u * kRelaxation;
            pull[plane * grid.points() + here] = u * 2 - v[plane];
        }
    }
};

/// Turns the pull on H x, carried back through the blur, into the right-hand side of the system for x.
struct SumPulls {
    struct Inputs {
        float priorPart;
        float dataPenalty;
    };
    static constexpr int kBatch = 4;

    const Gradient* priorPull;
    Extent grid;
    const Penalties* penalties;

    template <class Visit>
    GPUPROC_HD void visitArrays(const Visit& visit) const {
        visit(priorPull);
    }
    GPUPROC_HD Inputs fetch(GridPoint point) const {
        const Gradient* here = priorPull + point.index;
        const Gradient* left = here + (before(point.x, grid.width) - point.x);
        const Gradient* above = here + ptrdiff_t{before(point.row, grid.height) - point.row} * grid.width;
        return {penalties->prior * ((left->x - here->x) + (above->y - here->y)), penalties->data};
    }
    GPUPROC_HD float operator()(GridPoint /*point*/, float dataPull, Inputs in) const {
        return in.dataPenalty * dataPull + in.priorPart;
    }
};

}  // namespace cv::gpuproc::ops::deconvolve
