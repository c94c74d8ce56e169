#include "deconvolve/lucy.hpp"

#include "deconvolve/solver.hpp"

namespace cv::gpuproc::deconvolution {
namespace {

class LucySolver final : public Solver {
public:
    LucySolver(const Site& site, const Problem& problem)
        : workspace_(site, problem.grid),
          frame_(site, workspace_, Zero::Kept),
          blur_(workspace_.allocateGain(site, problem.isSymmetric)),
          coverage_(workspace_.allocatePlanes(site)),
          scene_(workspace_.allocatePlanes(site)),
          spare_(workspace_.allocatePlanes(site)) {}

    void adopt(const Site& site, const Problem& problem) override {
        workspace_.setGain(site, blur_, workspace_.transform(site, problem, scene_), BlurFormula{}, spare_);
        forEach(site, problem.grid.width, problem.grid.rows(), MarkFrame{problem.grid, coverage_});
        workspace_.convolve(site, coverage_, coverage_, blur_, spectral::GainUse::Conjugate);
    }

    void solve(const Site& site, const Problem& problem, const View& src, const View& dst) override {
        frame_.load(site, src, spare_);
        forEach(site, problem.grid.width, problem.grid.rows(), StartFlat{problem.grid, frame_.units(), scene_});
        problem.repeat(site, [&](int /*iteration*/) {
            workspace_.convolve(site, scene_, spare_, blur_);
            workspace_.forEachQuad(site, CompareLight{frame_.observed(), quads(spare_)});
            workspace_.convolve(site, spare_, spare_, blur_, spectral::GainUse::Conjugate);
            workspace_.forEachQuad(site, CorrectScene{quads(spare_), quads(coverage_), quads(scene_)});
        });
        frame_.store(site, scene_, problem.maximum, src, dst);
    }

    size_t bytes() const override { return workspace_.bytes(); }

private:
    Workspace workspace_;
    Frame frame_;
    spectral::Gain& blur_;
    float* coverage_;
    float* scene_;
    float* spare_;
};

}  // namespace

std::unique_ptr<Solver> makeLucySolver(const Site& site, const Problem& problem) {
    return std::make_unique<LucySolver>(site, problem);
}

}  // namespace cv::gpuproc::deconvolution
