#include "ops/deconvolve/total_variation.hpp"

#include "ops/deconvolve/solver.hpp"

namespace cv::gpuproc::ops::deconvolve {
namespace {

/// Reweighting more often costs time and restores no better.
constexpr int kIterationsPerWeighting = 4;
/// After this many the scene has its lamps roughly right.
constexpr int kIterationsPerMeasure = 3 * kIterationsPerWeighting;

/// The penalty is not convex, so it keeps the edges that it meets early, and those include the echoes of a PSF that is
/// slightly wrong. It therefore starts stronger, and eases over the first half of the iterations.
float cautionAt(int iteration, int iterations) {
    constexpr float kFirstCaution = 4;
    return std::pow(kFirstCaution, greater(1 - 2 * float(iteration) / float(iterations), 0.F));
}

/// For ReadLight: well above what the PSF's own peak, and so a star, comes to.
float spikeRatioOf(const Mat1f& psf) {
    constexpr float kLeastRatio = 4;
    constexpr float kMargin = 3;
    Mat1f padded;
    copyMakeBorder(psf, padded, 1, 1, 1, 1, BORDER_CONSTANT | BORDER_ISOLATED);
    Point at;
    minMaxLoc(psf, nullptr, nullptr, nullptr, &at);
    const Mat1b ring({3, 3}, {1, 1, 1, 1, 0, 1, 1, 1, 1});
    double least = 0;
    double most = 0;
    minMaxLoc(padded(Rect(at, ring.size())), &least, &most, nullptr, nullptr, ring);
    return most > least ? greater(kLeastRatio, kMargin * float((psf(at) - most) / (most - least))) : kNoCeiling;
}

template <int kPlanes>
class TotalVariationSolver final : public Solver {
public:
    TotalVariationSolver(const Site& site, const Problem& problem)
        : grid_(problem.grid),
          workspace_(site, grid_, spectral::Purpose::Iterate),
          pipeline_(workspace_.pipeline()),
          loader_(site, workspace_),
          meter_(site, workspace_, Pooling::Brightness),
          blur_(workspace_.allocateGain(site, problem.isSymmetric)),
          system_(workspace_.allocateGain(site, true)),
          transferValues_(workspace_.allocate<Complex<float>>(site, workspace_.bins())),
          penalties_(workspace_.allocate<Penalties>(site, 1)),
          determined_(workspace_.allocate<float>(site, kReductionSlots)),
          logEnergy_(workspace_.allocate<float>(site, kReductionSlots)),
          prior_(workspace_.allocate<VariationPrior>(site, 1)),
          scene_(workspace_.allocatePlanes(site)),
          sampleState_(workspace_.allocatePlanes(site)),
          gradientState_(workspace_.allocate<Gradient>(site, grid_.values())),
          weights_(workspace_.allocate<Tensor>(site, grid_.points())),
          spare_(workspace_.allocate<float>(
              site, greater(2 * grid_.values() + 2 * size_t(grid_.height) * kPlanes + 2, 3 * grid_.points()))) {}

    void adopt(const Site& site, const Problem& problem) override {
        transfer_ = workspace_.transform(site, problem, transferValues_);
        workspace_.setGain(site, blur_, transfer_, BlurFormula{}, spare_);
        meter_.adopt(site, problem, transfer_);
        psfNorm_ = float(norm(problem.psf));
        spikeRatio_ = spikeRatioOf(problem.psf);
    }

    void solve(const Site& site, const Problem& problem, const Source& source, const Sink& sink) override {
        // The state of the samples is free until the first iteration.
        forEach(site, grid_.image.width, grid_.image.height, ReadLight{source, {}, spikeRatio_, sampleState_});
        start(site, problem, loader_.load(site, problem, cropped(sampleState_)));
        problem.repeat(site, [&](int iteration) {
            // Tiles keep the noise that was first measured, so that they all agree.
            if (!problem.sharedUnits && (iteration == kIterationsPerMeasure || iteration == 2 * kIterationsPerMeasure))
                measureWithoutLamps(site, problem);
            if (iteration % kIterationsPerWeighting == 0) reweigh(site, cautionAt(iteration, problem.iterations));
            iterate(site, iteration == 0);
        });
        spectral::storePlanes(site, scene_, grid_, loader_.inUnits(sink));
    }

    void specialize(const Site& site, const Source& /*source*/, const Sink& /*sink*/) override {
        pipeline_.specialize([&] {
            pipeline_.convolve(site, workspace_.planes(scene_), cropped(spare_), blur_);
            pipeline_.update(site, FitSamples{});
            pipeline_.update(site, SumPulls{});
            solveSystem(site);
        });
    }

    size_t bytes() const override { return workspace_.bytes(); }

private:
    spectral::Planes cropped(const float* values) const {
        return spectral::Planes::dense(values, grid_.image, kPlanes);
    }

    void measure(const Site& site, const Problem& problem, const Source& filled, float* spectra) {
        meter_.measure(site, problem, filled, spectra);
        const auto givenNoise = float(problem.options.strength.value_or(-1));
        forEach(site, 1, 1,
                ChoosePenalties{meter_.levels(), givenNoise, float(problem.options.psfUncertainty), penalties_});
        const SampledBins& probe = meter_.probe();
        reduceInto(site, probe.width(), probe.height(), CountDetermined{{}, probe, meter_.levels(), penalties_},
                   determined_);
    }

    /// Clipping and holes put sharp corners into an image, which pass for much noise. That suits the first iterations,
    /// in which the lamps would ring. Later the scene knows the lamps, and the noise can be measured without them.
    void measureWithoutLamps(const Site& site, const Problem& problem) {
        float* blur = spare_;
        float* dimmed = spare_ + roundUp<size_t>(grid_.values(), 2);
        pipeline_.filter(site, blur_);
        pipeline_.store(site, cropped(blur));
        forEach(site, grid_.width, grid_.height, DimLamps{scene_, grid_, loader_.sensor(), dimmed});
        pipeline_.convolve(site, workspace_.planes(dimmed), cropped(dimmed), blur_);
        forEach(site, grid_.image.width, grid_.image.height,
                RedrawWithoutLamps{loader_.observed(), grid_, loader_.sensor(), penalties_, dimmed, blur});
        measure(site, problem, cropped(blur), dimmed);
        workspace_.setGain(site, system_, transfer_, SystemFormula{penalties_, false}, spare_);
        pipeline_.load(site, workspace_.planes(scene_));
    }

    void start(const Site& site, const Problem& problem, const Source& filled) {
        measure(site, problem, filled, spare_);
        workspace_.setGain(site, system_, transfer_, SystemFormula{penalties_, true}, spare_);
        pipeline_.load(site, filled);
        pipeline_.filter(site, blur_, spectral::GainUse::Conjugate);
        solveSystem(site);
        workspace_.setGain(site, system_, transfer_, SystemFormula{penalties_, false}, spare_);
    }

    void fitPrior(const Site& site, const Structure<kPlanes>& structure) {
        const int stride = samplingStride(grid_.image.points());
        // A tensor reaches two points on, and outside the frame the scene is only a guess.
        const int across = divideUp(greater(grid_.image.width - 2, 1), stride);
        const int down = divideUp(greater(grid_.image.height - 2, 1), stride);
        reduceInto(site, across, down, SumLogEnergy<kPlanes>{{}, structure, stride}, logEnergy_);
        const float bins = float(meter_.probe().width()) * float(meter_.probe().height());
        forEach(site, 1, 1,
                ShapePrior{{determined_, bins},
                           {logEnergy_, float(across) * float(down)},
                           meter_.levels(),
                           penalties_,
                           kPlanes,
                           psfNorm_,
                           prior_});
    }

    void reweigh(const Site& site, float caution) {
        const Structure<kPlanes> structure{scene_, grid_, penalties_, loader_.sensor()};
        if (!meter_.isShared()) fitPrior(site, structure);
        auto* slopes = reinterpret_cast<Tensor*>(spare_);
        forEach(site, grid_.width, grid_.height, Differentiate<kPlanes>{structure, prior_, slopes});
        forEach(site, grid_.width, divideUp(grid_.height, GatherWeights::kRows),
                GatherWeights{slopes, grid_, penalties_, caution, weights_});
    }

    void iterate(const Site& site, bool isFirst) {
        pipeline_.filter(site, blur_);
        pipeline_.update(
            site, FitSamples{loader_.observed(), grid_.points(), loader_.sensor(), penalties_, isFirst, sampleState_});
        pipeline_.filter(site, blur_, spectral::GainUse::Conjugate);

        auto* pull = reinterpret_cast<Gradient*>(spare_);
        forEach(site, grid_.width, grid_.height,
                ShrinkGradients<kPlanes>{scene_, grid_, weights_, isFirst, gradientState_, pull});
        pipeline_.update(site, SumPulls{pull, grid_, penalties_});
        solveSystem(site);
    }

    void solveSystem(const Site& site) {
        pipeline_.filter(site, system_);
        pipeline_.store(site, workspace_.planes(scene_));
    }

    Grid grid_;
    Workspace workspace_;
    spectral::Pipeline& pipeline_;  // between iterations it holds the scene too
    GridLoader loader_;
    NoiseMeter meter_;
    spectral::Gain& blur_;
    spectral::Gain& system_;
    Complex<float>* transferValues_;
    Penalties* penalties_;
    float* determined_;
    float* logEnergy_;
    VariationPrior* prior_;
    float* scene_;
    float* sampleState_;
    Gradient* gradientState_;
    Tensor* weights_;
    float* spare_;  // in turn spectra, responses, slopes and pulls
    Transfer transfer_{};
    float psfNorm_ = 0;
    float spikeRatio_ = 0;
};

}  // namespace

std::unique_ptr<Solver> makeTotalVariationSolver(const Site& site, const Problem& problem) {
    if (problem.grid.planes == 1) return std::make_unique<TotalVariationSolver<1>>(site, problem);
    return std::make_unique<TotalVariationSolver<kMaxPlanes>>(site, problem);
}

}  // namespace cv::gpuproc::ops::deconvolve
