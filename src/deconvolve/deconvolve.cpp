#include <opencv2/gpuproc/deconvolve.hpp>

#include "core/operation.hpp"
#include "core/plans.hpp"
#include "deconvolve/solver.hpp"

namespace cv::gpuproc {
namespace deconvolution {
namespace {

constexpr Accepts kImageOrVolume{kImageDepths, 4, false};

std::unique_ptr<Solver> makeSolver(const Site& site, const Problem& problem) {
    switch (problem.options.method) {
    case DeconvolveMethod::TotalVariation: return makeTotalVariationSolver(site, problem);
    case DeconvolveMethod::Lucy: return makeLucySolver(site, problem);
    default: return problem.isSingleFilter() ? makeSingleFilter(site, problem) : makeLinearSolver(site, problem);
    }
}

/// A solver that follows changes of PSF and strength, so that trying many of them allocates and plans only once.
class Plan {
public:
    Plan(const Site& site, const Problem& problem) : solver_(makeSolver(site, problem)) {}

    void adopt(const Site& site, const Problem& problem) {
        if (psf_.size() == problem.psf.size() && psfSlices_ == problem.psfSize.slices &&
            strength_ == problem.options.strength && norm(psf_, problem.psf, NORM_INF) == 0) {
            return;
        }
        psf_.release();  // so that a failure half way leaves nothing that looks valid
        solver_->adopt(site, problem);
        psf_ = problem.psf;
        psfSlices_ = problem.psfSize.slices;
        strength_ = problem.options.strength;
    }

    /// The other solvers always fill in missing samples. A single filter does so if it `repairs`, since it is slower
    /// then.
    void run(Stage& stage, const Problem& problem, const Array& in, Destination& out, bool repairs) {
        const Grid& grid = problem.grid;
        spectral::Source source = spectral::Planes(stage.read(in), grid.planes, grid.image.slices);
        source.gaps = repairs ? spectral::Gaps::Nearby : spectral::Gaps::Kept;
        spectral::Sink sink = spectral::Planes(stage.write(out, InPlace::Safe), grid.planes, grid.image.slices);
        sink.maximum = problem.maximum;
        sink.original = source.image;
        solver_->solve(stage.site(), problem, source, sink);
    }

    size_t bytes() const { return solver_->bytes(); }

private:
    std::unique_ptr<Solver> solver_;
    Mat psf_;
    int psfSlices_ = 0;
    std::optional<double> strength_;
};

}  // namespace
}  // namespace deconvolution

using deconvolution::Plan;
using deconvolution::Problem;

Cancelled::Cancelled() : Exception(Error::StsError, "cancelled by the progress callback", "deconvolve", "gpuproc", 0) {}
Cancelled::~Cancelled() noexcept = default;

void deconvolve(InputArray src, OutputArray dst, InputArray psf, const DeconvolveOptions& options,
                const Executor& executor) {
    Operation operation("deconvolve", executor);
    const Array& in = operation.input(src, "src", deconvolution::kImageOrVolume);
    const Problem problem("src", in.size(), in.type(), psf, options, executor);
    Destination& out = operation.output(dst, "dst", in.size(), in.type());
    operation.run(problem.cpuSeconds(), [&](Stage& stage) {
        const Lease<Plan> plan = cachedPlan<Plan>(stage.site(), problem.planKey(), problem);
        plan->adopt(stage.site(), problem);
        plan->run(stage, problem, in, out, true);
    });
}

class Deconvolver::Impl {
public:
    Impl(Size frameSize, int frameType, InputArray psf, const DeconvolveOptions& options, const Executor& executor)
        : size(frameSize),
          type(frameType),
          problem("the frame", frameSize, frameType, psf, options, executor),
          plans([this](const Site& site) {
              auto plan = std::make_unique<Plan>(site, problem);
              plan->adopt(site, problem);
              return plan;
          }) {
        prepareOrFallBack(executor, [&](const Site& site) { plans.prepare(site); });
    }

    Size size;
    int type;
    Problem problem;
    PreparedPlans<Plan> plans;
};

Deconvolver::Deconvolver(Size size, int type, InputArray psf, const DeconvolveOptions& options,
                         const Executor& executor) {
    const ErrorContext context("Deconvolver");
    impl_ = std::make_unique<Impl>(size, type, psf, options, executor);
}

Deconvolver::Deconvolver(Deconvolver&& other) noexcept = default;
Deconvolver& Deconvolver::operator=(Deconvolver&& other) noexcept = default;
Deconvolver::~Deconvolver() = default;

Deconvolver::Impl& Deconvolver::impl() const {
    if (!impl_) refuse("this Deconvolver has been moved from");
    return *impl_;
}

void Deconvolver::apply(InputArray src, OutputArray dst, const Executor& executor) {
    Operation operation("Deconvolver::apply", executor);
    const Array& in = operation.input(src, "src", deconvolution::kImageOrVolume);
    if (in.size() != size() || in.type() != type()) {
        refuse("src is ", sizeText(in.size()), " ", typeText(in.type()), "; this Deconvolver was prepared for ",
               sizeText(size()), " ", typeText(type()));
    }
    Destination& out = operation.output(dst, "dst", in.size(), in.type());
    operation.run(impl_->problem.cpuSeconds(), [&](Stage& stage) {
        impl_->plans.on(stage.site())->run(stage, impl_->problem, in, out, !in.onDevice());
    });
}

Size Deconvolver::size() const { return impl().size; }
int Deconvolver::type() const { return impl().type; }
size_t Deconvolver::bytes() const { return impl().plans.bytes(); }

}  // namespace cv::gpuproc
