#include "deconvolve/lucy.hpp"

#include "deconvolve/solver.hpp"

namespace cv::gpuproc::deconvolution {
namespace {

class LucySolver final : public Solver {
public:
    LucySolver(const Site& site, const Problem& problem)
        : workspace_(site, problem.grid, spectral::Purpose::Iterate),
          frame_(site, workspace_, Zero::Kept),
          blur_(workspace_.allocateGain(site, problem.isSymmetric)),
          coverage_(workspace_.allocatePlanes(site)),
          scene_(workspace_.allocatePlanes(site)) {}

    void adopt(const Site& site, const Problem& problem) override {
        workspace_.setGain(site, blur_, workspace_.transform(site, problem, scene_), BlurFormula{}, coverage_);
        forEach(site, problem.grid.width, problem.grid.rows(), MarkFrame{problem.grid, coverage_});
        workspace_.convolve(site, coverage_, coverage_, blur_, spectral::GainUse::Conjugate);
    }

    void solve(const Site& site, const Problem& problem, const Source& source, const Sink& sink) override {
        frame_.load(site, source);
        forEach(site, problem.grid.width, problem.grid.rows(), StartFlat{problem.grid, frame_.units(), scene_});
        spectral::Pipeline& pipeline = workspace_.pipeline();
        pipeline.load(site, workspace_.planes(scene_));
        problem.repeat(site, [&](int /*iteration*/) {
            pipeline.filter(site, blur_);
            pipeline.update(site, CompareLight{frame_.observed()});
            pipeline.filter(site, blur_, spectral::GainUse::Conjugate);
            pipeline.update(site, CorrectScene{coverage_, scene_});
        });
        spectral::storePlanes(site, scene_, problem.grid, frame_.inUnits(sink));
    }

    size_t bytes() const override { return workspace_.bytes(); }

private:
    Workspace workspace_;
    Frame frame_;
    spectral::Gain& blur_;
    float* coverage_;
    float* scene_;
};

}  // namespace

std::unique_ptr<Solver> makeLucySolver(const Site& site, const Problem& problem) {
    return std::make_unique<LucySolver>(site, problem);
}

}  // namespace cv::gpuproc::deconvolution
