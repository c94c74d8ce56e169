#include "alignment/preview.hpp"

#include <opencv2/imgproc.hpp>

#include "files/holes.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"
#include "pictures/sheet.hpp"

namespace app {
namespace {

using cv::gpuproc::Motion;

/// The mean at each pixel of the frames that have a value there.
class MeanFrame {
public:
    void add(const cv::Mat& frame) {
        if (sums_.empty()) sums_ = cv::Mat::zeros(frame.size(), CV_64F), counts_ = sums_.clone();
        const cv::Mat isThere = ~nonFinitePixels(frame);
        cv::accumulate(frame, sums_, isThere);
        cv::add(counts_, 1, counts_, isThere);
    }

    cv::Mat shown(int slices) const {
        const cv::Mat mean = withHolesFilled(converted(sums_ / cv::max(counts_, 1), CV_32F), counts_ == 0);
        return slices > 1 ? project(mean, slices).above : mean;
    }

private:
    cv::Mat sums_;
    cv::Mat counts_;
};

cv::Mat driftPlot(const std::vector<Motion>& motions, bool hasDepth, cv::Size size) {
    const auto along = [&](size_t frame, int axis) {
        return axis == 2 ? motions[frame].dz : cv::Vec2d(motions[frame].shift())[axis];
    };
    const int axes = hasDepth ? 3 : 2;
    double largest = 1;
    for (size_t i = 0; i < motions.size() * axes; ++i)
        largest = std::max(largest, std::ceil(std::abs(along(i / axes, int(i % axes)))));

    cv::Mat plot(size, CV_8UC3, kBackground);
    constexpr int kMargin = 44;
    const cv::Rect area(kMargin, kLabelHeight, size.width - kMargin - 8, size.height - 2 * kLabelHeight);
    const auto placeOf = [&](size_t frame, double value) {
        return cv::Point(area.x + cvRound(area.width * (double(frame) + 0.5) / double(motions.size())),
                         area.y + cvRound(area.height * (1 - value / largest) / 2));
    };
    for (const double value : {-largest, 0.0, largest}) {
        const int y = placeOf(0, value).y;
        cv::line(plot, {area.x, y}, {area.br().x, y}, kFaintInk / 2);
        drawText(plot, text(value), {2, y + 5}, kFaintInk, kMargin - 6);
    }
    const cv::Scalar warning(90, 90, 255);
    for (size_t i = 0; i < motions.size(); ++i) {
        if (!motions[i].isTrusted) cv::line(plot, placeOf(i, -largest), placeOf(i, -0.9 * largest), warning, 2);
    }
    const cv::Scalar inks[] = {kAccent, {255, 190, 110}, {140, 220, 140}};
    for (int axis = 0; axis < axes; ++axis) {
        std::vector<cv::Point> curve(motions.size());
        for (size_t i = 0; i < curve.size(); ++i) curve[i] = placeOf(i, along(i, axis));
        cv::polylines(plot, curve, false, inks[axis], 1, cv::LINE_AA);
        cv::circle(plot, curve.back(), 2, inks[axis], cv::FILLED, cv::LINE_AA);
        drawText(plot, text('d', "xyz"[axis]), {area.x + kMargin * axis, 16}, inks[axis], kMargin);
    }
    if (!std::all_of(motions.begin(), motions.end(), std::mem_fn(&Motion::isTrusted)))
        drawText(plot, "no match", {area.x + kMargin * axes, 16}, warning, area.width);
    drawText(plot, text("frames 1 to ", motions.size()), {area.x, size.height - 6}, kFaintInk, area.width);
    return plot;
}

}  // namespace

cv::Mat alignmentSheet(const FrameSeries& series, const std::vector<Motion>& motions, cv::gpuproc::Backend backend) {
    constexpr int kMostAveraged = 200;
    const int count = std::min(series.count, kMostAveraged);
    MeanFrame before;
    MeanFrame after;
    for (int i = 0; i < count; ++i) {
        const int index = int(int64_t{i} * series.count / count);
        cv::Mat frame = series.frame(index);
        before.add(frame);
        cv::gpuproc::moveBack(frame, frame, {motions[index]}, {}, backend);
        after.add(frame);
    }
    const cv::Mat aligned = after.shown(series.slices);
    const Levels levels = levelsOf(aligned);
    const cv::Size shown = fitInto(series.size, {480, 480});
    const cv::Size box(std::max(shown.width, 320), std::max(shown.height, 200));
    return makeSheet({{text("mean of ", counted(count, "frame")), toPicture(before.shown(series.slices), levels)},
                      {"their mean once aligned", toPicture(aligned, levels)},
                      {"drift in pixels", driftPlot(motions, series.slices > 1, box)}},
                     3, box);
}

}  // namespace app
