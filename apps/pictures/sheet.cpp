#include "pictures/sheet.hpp"

#include <opencv2/imgproc.hpp>

#include "pictures/display.hpp"

namespace app {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
constexpr double kFontScale = 0.48;

}  // namespace

int textWidth(const std::string& line) { return cv::getTextSize(line, kFont, kFontScale, 1, nullptr).width; }

void drawText(cv::Mat& canvas, const std::string& line, cv::Point origin, const cv::Scalar& color, int maxWidth) {
    if (line.empty() || maxWidth <= 0) return;
    const double shrink = std::min(1.0, 1.0 * maxWidth / textWidth(line));
    cv::putText(canvas, line, origin, kFont, kFontScale * shrink, color, 1, cv::LINE_AA);
}

cv::Rect pictureArea(cv::Size picture, cv::Rect cell) {
    return {cell.tl() + cv::Point(0, kLabelHeight), fitInto(picture, {cell.width, cell.height - kLabelHeight})};
}

void drawPanel(cv::Mat& canvas, const Panel& panel, cv::Rect cell) {
    drawText(canvas, panel.label, cell.tl() + cv::Point(0, kLabelHeight - 9), kInk, cell.width);
    if (panel.picture.empty()) return;
    const cv::Rect area = pictureArea(panel.picture.size(), cell);
    scaledTo(panel.picture, area.size()).copyTo(canvas(area));
}

cv::Mat makeSheet(const std::vector<Panel>& panels, int columns, cv::Size box) {
    constexpr int kGap = 10;
    const int count = static_cast<int>(panels.size());
    const cv::Size cell(box.width, box.height + kLabelHeight);
    const cv::Size pitch = cell + cv::Size(kGap, kGap);
    cv::Mat sheet(pitch.height * ((count + columns - 1) / columns), pitch.width * columns + kGap, CV_8UC3, kBackground);
    for (int i = 0; i < count; ++i) {
        drawPanel(sheet, panels[i], {cv::Point(kGap + i % columns * pitch.width, i / columns * pitch.height), cell});
    }
    return sheet;
}

}  // namespace app
