#include "ops/align/study.hpp"

#include "core/opencv_geometry.hpp"
#include "ops/align/grain.hpp"
#include "ops/align/plan.hpp"
#include "ops/align/running_mean.hpp"
#include "ops/align/surround.hpp"

namespace cv::gpuproc::ops::align {
namespace {

/// Returns the mean of a frame's slices, with NaN where none has a value.
Mat1f projected(const Mat1f& frame, const Extent& size) {
    if (size.slices == 1) return frame;
    RunningMean slices(Size(size.width, size.height));
    for (int z = 0; z < size.slices; ++z) slices.add(frame.rowRange(z * size.height, (z + 1) * size.height));
    return slices.mean();
}

std::vector<Mat1f> someOf(const std::vector<Mat1f>& frames, size_t most) {
    std::vector<Mat1f> some;
    const size_t count = lesser(most, frames.size());
    for (size_t i = 1; i <= count; ++i) some.push_back(frames[i * frames.size() / count - 1]);
    return some;
}

Mat1b surroundOf(const Extent& size, const Mat1f& reference, const std::vector<Mat1f>& sample) {
    std::vector<Mat1f> images = someOf(sample, 6);
    images.insert(images.begin(), reference);
    for (Mat1f& image : images) {
        image = projected(image, size).clone();
        const Mat1b isThere = isPresent(image);
        image.setTo(mean(image, isThere), ~isThere);
    }
    return findSurround(images);
}

/// Adds to the setup's holes.
void leaveOut(AlignSetup& setup, const Mat1b& pixels) {
    const Mat1b holes = setup.holes.empty() ? pixels : pixels | setup.holes;
    if (countNonZero(holes) == 0) return;
    setup.holes = holes;

    Mat1b large;  // the others are filled
    morphologyEx(holes, large, MORPH_OPEN, Mat1b::ones(3, 3));
    if (countNonZero(large) == 0) return;
    distanceTransform(~large, setup.aroundHoles, DIST_L2, DIST_MASK_5);
    const float width = clamped(float(lesser(holes.rows, holes.cols)) / 24, 4.F, 32.F);
    const auto margin = float(DetailFilter::suiting(setup.size).margin);
    for (float& value : setup.aroundHoles) value = smoothStep((value - margin) / width);
}

void weigh(AlignSetup& setup, const Mat1f& reference, std::vector<Mat1f> frames) {
    for (Mat1f& frame : frames) frame = sceneOf(setup, frame);
    const Mat1f scene = sceneOf(setup, reference);
    setup.weights = {setup.size, setup.aroundHoles, scene, frames};
    if (setup.model != MotionModel::Shift)
        setup.detailVariance = float(norm(detailOf(scene), NORM_L2SQR) / double(scene.total()));
}

/// Fine detail that stays put is the scene's own in a steady movie. It is grain only if the rest is seen to move.
bool seesMotion(const AlignSetup& setup, const Mat1f& reference, const std::vector<Mat1f>& frames) {
    AlignPlan plan({}, setup, 1);
    plan.setReference({}, sceneOf(setup, reference));
    return std::any_of(frames.begin(), frames.end(), [&](const Mat1f& frame) {
        constexpr double kBeyondGrain = 1.5;  // pixels; within that, a sharp scene still agrees with itself
        const Motion motion = plan.find({}, viewOf(frame))[0];
        const Point2d far = Point2d(Point(motion.size)) * 0.75;
        return motion.isTrusted && greater(norm(motion.shift()), norm(motion.map(far) - far)) > kBeyondGrain;
    });
}

}  // namespace

void study(AlignSetup& setup, const Mat1f& reference, const std::vector<Mat1f>& sample) {
    const std::vector<Mat1f> few = someOf(sample, 8);
    const AlignSetup bare = setup;
    const Mat1b gaps = ~isPresent(projected(reference, setup.size));
    const Mat1b surround = surroundOf(setup.size, reference, sample);
    leaveOut(setup, surround.empty() ? gaps : gaps | surround);
    weigh(setup, reference, few);
    // An even disc has nothing but its outline to be followed by.
    constexpr double kEvidenceOfNoise = 6;
    if (!surround.empty() && setup.expectedEvidence() < kEvidenceOfNoise) {
        leaveOut(setup = bare, gaps);
        weigh(setup, reference, few);
    }

    AlignSetup withGrain = setup;
    withGrain.grain = estimateGrain(setup, reference, sample);
    if (withGrain.grain.empty()) return;
    weigh(withGrain, reference, few);
    if (seesMotion(withGrain, reference, someOf(sample, 4))) setup = withGrain;
}

Mat1f sceneOf(const AlignSetup& setup, const Mat1f& frame) {
    if (setup.holes.empty() && setup.grain.empty()) return frame;
    const auto viewOrNone = [](const Mat& mat) { return mat.empty() ? View() : viewOf(mat); };
    return flattened(frame, setup.size.slices, {{}, viewOrNone(setup.holes), viewOrNone(setup.grain)});
}

}  // namespace cv::gpuproc::ops::align
