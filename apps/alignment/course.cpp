#include "alignment/course.hpp"

#include "files/pixels.hpp"

namespace app {
namespace {

bool onlyShifts(const gp::Motion& motion) { return motion.matrix.get_minor<2, 2>(0, 0) == cv::Matx22d::eye(); }

bool keepsValues(const gp::Motion& motion) {
    const cv::Vec3d shift(motion.shift().x, motion.shift().y, motion.dz);
    return onlyShifts(motion) && cv::norm(motion.field) == 0 && shift == cv::Vec3d(cv::Vec3i(shift));
}

/// A sensor of 10 to 15 bits leaves what it clipped at a power of two less one, which Lanczos' filter would overshoot.
void capAtClippedLevel(const cv::Mat& source, cv::Mat& moved) {
    if (source.depth() != CV_16U) return;
    const int largest = int(cv::norm(source, cv::NORM_INF));
    constexpr int kOfTenBits = 1023;
    if (largest >= kOfTenBits && largest < UINT16_MAX && (largest & (largest + 1)) == 0)
        cv::min(moved, double(largest), moved);
}

/// To two decimals, through integers, which have no -0.
std::string shown(double number) { return cv::format("%.2f", double(std::llround(number * 100)) / 100); }

void report(const gp::Motion& motion, bool isVolume, Outcome& outcome) {
    const cv::Matx23d& matrix = motion.matrix;
    std::string line = text("dx ", shown(motion.shift().x), ", dy ", shown(motion.shift().y));
    outcome.facts.add("dx", motion.shift().x).add("dy", motion.shift().y);
    if (isVolume) {
        line += ", dz " + shown(motion.dz);
        outcome.facts.add("dz", motion.dz);
    }
    if (!onlyShifts(motion)) {
        const double angle = std::atan2(matrix(1, 0) - matrix(0, 1), matrix(0, 0) + matrix(1, 1)) * 180 / CV_PI;
        const double zoom = std::sqrt(std::abs(cv::determinant(matrix.get_minor<2, 2>(0, 0))));
        line += text(", angle ", shown(angle), cv::format(", zoom %.4f", zoom));
    }
    if (!motion.field.empty()) {
        const cv::Mat2f field = motion.field;
        double bend = 0;
        for (const cv::Vec2f& node : field) bend = std::max(bend, cv::norm(node));
        line += ", bend " + shown(bend);
        outcome.facts.add("bend", bend);
    }
    outcome.results.push_back(text(line, ", response ", shown(motion.response), motion.isTrusted ? "" : ", no match"));
    outcome.facts.add("response", motion.response).add("trusted", motion.isTrusted);
    outcome.facts.add("matrix",
                      std::vector<std::vector<double>>{{matrix.val, matrix.val + 3}, {matrix.val + 3, matrix.val + 6}});
}

}  // namespace

Outcome Course::move(const Task& task, int frame) const {
    const gp::Motion& motion = motions[frame];
    const cv::Size size(task.image.cols, task.image.rows / task.slices);
    if (size != motion.size)
        throw std::runtime_error(text("it is ", sizeText(size), ", but the reference is ", sizeText(motion.size)));
    const auto moved = [&](const cv::Mat& image, const gp::MoveOptions& options) {
        cv::Mat whole;
        gp::moveBack(image, whole, {motion}, options, task.backend);
        if (kept.size() == size) return whole;
        cv::Mat result;
        for (int z = 0; z < task.slices; ++z) result.push_back(whole(kept + cv::Point(0, z * size.height)));
        return result;
    };
    gp::MoveOptions options = moving;
    options.wholePixels |= keepsValues(motion);
    const Average average = [&](const cv::Mat& image) { return moved(converted(image, CV_32F), options); };
    Outcome outcome(options.wholePixels ? moved(task.image, options) : average(task.image));
    if (!options.wholePixels) {
        outcome.image = task.reweighed(outcome.image, average, WhereNoneCounts::Black);
        capAtClippedLevel(task.image, outcome.image);
    }

    const bool leavesGaps = task.hasNoData && moving.borderMode == cv::BORDER_CONSTANT;
    if (leavesGaps || !task.holes.empty()) {
        const cv::Mat holes =
            task.holes.empty() ? cv::Mat::zeros(task.image.size(), CV_8UC(task.image.channels())) : task.holes;
        outcome.holes = moved(holes, {true, moving.borderMode, double(leavesGaps ? UINT8_MAX : 0)});
    }
    report(motion, task.slices > 1, outcome);
    return outcome;
}

PixelMap Course::mapOf(int frame) const {
    const PixelMap toFrame{motions[frame].matrix};
    PixelMap map{toFrame.homogeneous().inv().get_minor<2, 3>(0, 0)};
    map.matrix(0, 2) -= kept.x;
    map.matrix(1, 2) -= kept.y;
    return map;
}

std::string Course::warning(int first, int count) const {
    constexpr size_t kMostNamed = 20;
    std::vector<int> failed;
    for (int i = 0; i < count; ++i) {
        if (!motions[first + i].isTrusted) failed.push_back(i + 1);
    }
    if (failed.empty()) return {};
    const size_t unnamed = failed.size() - std::min(failed.size(), kMostNamed);
    const bool isOne = failed.size() == 1;
    failed.resize(failed.size() - unnamed);
    const std::string frames =
        text(isOne ? "frame " : "frames ", joined(failed), unnamed > 0 ? text(" and ", unnamed, " more") : "");
    const bool hasNeighbours = std::any_of(motions.begin(), motions.end(), std::mem_fn(&gp::Motion::isTrusted));
    return text("warning: ", count == 1 ? "it" : frames, " matched no better than unrelated images do, and ",
                hasNeighbours ? "took the motion of the nearest frames that matched" : "nothing was moved");
}

}  // namespace app
