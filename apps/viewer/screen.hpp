#pragma once

#include "viewer/document.hpp"

namespace app {

/// Draws the viewer into an image, and turns the pointer's actions on that image into changes of the state.
///
/// It draws its own sliders, since highgui's hold only integers, cannot be removed and differ with the toolkit.
class Screen {
public:
    /// The picture will be no larger than `desktop`.
    Screen(const Document& document, cv::Size desktop);

    /// Takes up the page that the document has turned to.
    void reload();
    void show(Rendering rendering);
    /// Switches between the whole image and its pixels around the point last clicked.
    void toggleZoom();
    cv::Mat draw(const ViewerState& state, const std::string& status) const;

    void press(cv::Point point, ViewerState& state);
    void drag(cv::Point point, ViewerState& state);
    void release(ViewerState& state);

    cv::Size size() const { return size_; }
    cv::Rect tab(Mode mode) const;
    /// Returns where panel 0, 1 or 2 shows a picture of the input's shape.
    cv::Rect panelArea(int index) const;
    /// Returns the track of the visible control at this index.
    cv::Rect track(size_t index) const;

private:
    cv::Rect panelCell(int index) const;
    /// Returns the part of a picture of this size that the panels show.
    cv::Rect visiblePart(cv::Size size) const;
    void zoomAt(cv::Rect area, cv::Point point);
    void drawRegion(cv::Mat& canvas, const ViewerState& state) const;
    cv::Mat zoomed(const cv::Mat& picture) const;
    void drawPanels();
    void drawNotches(cv::Mat& canvas, const ViewerState& state) const;

    const Document& document_;
    cv::Size size_;
    cv::Size panelBox_;
    cv::Mat input_;
    cv::Mat spectrum_;
    Rendering rendering_;
    cv::Mat backdrop_;  ///< The panels, which are costly to scale and change less often than the controls.
    bool zoom_ = false;
    cv::Point2d focus_ = {0.5, 0.5};  ///< As a share of the image's width and height.
    std::optional<size_t> dragged_;
    std::optional<std::pair<cv::Point, cv::Point>> corners_;  ///< Of a region while it is dragged, on the screen.
};

}  // namespace app
