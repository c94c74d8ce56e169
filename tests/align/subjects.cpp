#include "align/spots.hpp"
#include "reliability/calls.hpp"

namespace gpuproc_test::calls {
namespace {

// Left out: findMotions, which takes no array, and runs the kernels of Aligner and moveBack.

void moveBack(In src, Out dst, On on) {
    gp::moveBack(src, dst, {{operandSize(src), {1, 0, 1.25, 0, 1, -0.5}}}, {}, on);
}

std::vector<Subject> functions() { return {{"moveBack", CV_32FC1, kRounding, moveBack, kLinear}}; }

void addTrials(std::vector<Trial>& trials) {
    const auto shiftedSpots = [](cv::Size size, int /*type*/, uint64_t /*seed*/) {
        return cv::Mat(spots(size, {1.3, -0.6}));
    };
    for (const gp::MotionModel model : {gp::MotionModel::Shift, gp::MotionModel::Affine, gp::MotionModel::Tiles}) {
        const Call call = [model](In src, Out dst, On on) {
            cv::Mat motions;
            gp::Aligner(spots(src.size()), {model}, cv::noArray(), on).apply(src, dst, motions, {}, on);
            EXPECT_EQ(motions.at<float>(8), 1) << "not trusted";
        };
        // Large enough to be halved, and for its tiles to take several blocks.
        const cv::Size large = model == gp::MotionModel::Affine ? cv::Size(1100, 1000) : cv::Size(660, 610);
        const cv::Size size = isEmulated() ? cv::Size(40, 36) : large;
        trials.push_back({{"Aligner", CV_32FC1, kIterated, call, 0, "src", shiftedSpots}, size});
    }
}

std::vector<Subject> objects(cv::Size size, On executor) {
    gp::AlignOptions options;
    options.maxShift = 0.4;  // other inputs then have no peaks to choose between
    return {{"Aligner", CV_32FC1, kIterated,
             applying(gp::Aligner(randomImage(size, CV_32FC1), options, cv::noArray(), executor))}};
}

const Listing kListing(functions, addTrials, objects);

}  // namespace
}  // namespace gpuproc_test::calls
