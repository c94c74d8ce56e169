#pragma once

#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace app {

inline const cv::Scalar kBackground(34, 30, 28);
inline const cv::Scalar kInk(236, 232, 230);
inline const cv::Scalar kFaintInk(165, 158, 152);
inline const cv::Scalar kAccent(70, 180, 255);

struct Panel {
    std::string label;
    cv::Mat picture;  ///< 8UC3.
};

inline constexpr int kLabelHeight = 26;

int textWidth(const std::string& line);

/// Draws a line from the left end of its baseline, smaller if it would exceed `maxWidth`.
void drawText(cv::Mat& canvas, const std::string& line, cv::Point origin, const cv::Scalar& color, int maxWidth);

/// Returns where drawPanel() puts a picture of this size.
cv::Rect pictureArea(cv::Size picture, cv::Rect cell);

/// Draws the label at the top of the cell, and the picture as large as fits below it.
void drawPanel(cv::Mat& canvas, const Panel& panel, cv::Rect cell);

/// Lays out panels in rows, each picture within a box of the given size.
cv::Mat makeSheet(const std::vector<Panel>& panels, int columns, cv::Size box);

}  // namespace app
