#include "viewer/screen.hpp"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "pictures/display.hpp"

namespace app {
namespace {

constexpr int kMargin = 12;
constexpr int kTabsHeight = 44;
constexpr int kRowHeight = 34;
constexpr int kControlsHeight = 3 * kRowHeight + 2 * kMargin;
constexpr int kFooterHeight = 56;
constexpr int kLabelWidth = 104;
constexpr int kValueWidth = 64;
constexpr int kInsetWidth = 150;
constexpr int kKnobRadius = 7;
constexpr int kSnapPixels = 8;  // how far a click may miss a peak

const cv::Scalar kWell(70, 63, 59);
const cv::Scalar kMarker(160, 255, 120);

const char* keysOf(Mode mode) {
    switch (mode) {
    case Mode::Filter: return "click: notch a peak    A: remove periodic noise    C: clear notches    ";
    case Mode::Deconvolve: return "A: estimate the PSF    drag: its region    ";
    default: return "";
    }
}

bool showsSpectrum(Mode mode) { return mode == Mode::Filter || mode == Mode::Deconvolve; }

std::string tabLabel(Mode mode) { return text(static_cast<int>(mode) + 1, ' ', commandOf(mode).name); }

cv::Point2d shareOf(cv::Rect area, cv::Point point) {
    return {(point.x - area.x + 0.5) / area.width, (point.y - area.y + 0.5) / area.height};
}

void drawButton(cv::Mat& canvas, const std::string& label, cv::Rect area, bool chosen) {
    cv::rectangle(canvas, area - cv::Size(2, 0), chosen ? kAccent : kWell, cv::FILLED);
    const int room = area.width - 8;
    const cv::Point origin(area.x + (area.width - std::min(textWidth(label), room)) / 2, area.y + area.height / 2 + 4);
    drawText(canvas, label, origin, chosen ? kBackground : kInk, room);
}

void drawControl(cv::Mat& canvas, const Control& control, cv::Rect track) {
    const int middle = track.y + track.height / 2;
    drawText(canvas, control.label, {track.x - kLabelWidth, middle + 4}, kFaintInk, kLabelWidth - kMargin);
    const int words = static_cast<int>(control.words.size());
    for (int i = 0; i < words; ++i) {
        const cv::Rect area(track.x + i * track.width / words, track.y, track.width / words, track.height);
        drawButton(canvas, control.words[i], area, i == control.value);
    }
    if (words > 0) return;
    const int length = track.width - kValueWidth;
    const cv::Point knob(track.x + cvRound(control.position() * length), middle);
    cv::line(canvas, {track.x, middle}, {track.x + length, middle}, kWell, 4, cv::LINE_AA);
    cv::line(canvas, {track.x, middle}, knob, kAccent, 4, cv::LINE_AA);
    cv::circle(canvas, knob, kKnobRadius, kInk, cv::FILLED, cv::LINE_AA);
    drawText(canvas, control.text(), {track.x + length + kMargin, middle + 4}, kInk, kValueWidth - kMargin);
}

}  // namespace

Screen::Screen(const Document& document, cv::Size desktop) : document_(document) {
    constexpr int kChrome = kTabsHeight + kLabelHeight + kControlsHeight + kFooterHeight;
    size_.width = std::clamp(desktop.width * 19 / 20, 720, 2400);
    panelBox_ = {(size_.width - 4 * kMargin) / 3, std::max(desktop.height * 9 / 10 - kChrome, 100)};
    const cv::Size shown = fitInto(document.shown().size(), panelBox_);
    panelBox_.height = std::max(shown.height, 100);
    size_.height = panelBox_.height + kChrome;
    reload();
}

void Screen::reload() {
    input_ = toPicture(document_.shown(), levelsOf(document_.shown()));
    spectrum_ = spectrumPicture(document_.spectrum(), fitInto(input_.size(), panelBox_));
    drawPanels();
}

cv::Rect Screen::tab(Mode mode) const {
    const int left = mode == kModes[0] ? kMargin : tab(kModes[static_cast<int>(mode) - 1]).br().x;
    return {left, 10, textWidth(tabLabel(mode)) + kMargin, 28};
}

cv::Rect Screen::panelCell(int index) const {
    return {kMargin + index * (panelBox_.width + kMargin), kTabsHeight, panelBox_.width,
            panelBox_.height + kLabelHeight};
}

cv::Rect Screen::panelArea(int index) const { return pictureArea(input_.size(), panelCell(index)); }

cv::Rect Screen::track(size_t index) const {
    const int column = (size_.width - kInsetWidth - 2 * kMargin) / 2;
    return {kMargin + static_cast<int>(index % 2) * column + kLabelWidth,
            panelCell(0).br().y + 3 * kMargin / 2 + static_cast<int>(index / 2) * kRowHeight,
            column - kLabelWidth - 2 * kMargin, kRowHeight - 8};
}

void Screen::show(Rendering rendering) {
    rendering_ = std::move(rendering);
    drawPanels();
}

void Screen::toggleZoom() {
    zoom_ = !zoom_;
    drawPanels();
}

cv::Mat Screen::zoomed(const cv::Mat& picture) const {
    return picture.empty() ? picture : picture(visiblePart(picture.size()));
}

cv::Rect Screen::visiblePart(cv::Size size) const {
    if (!zoom_) return {{}, size};
    // The input's pixels at their own size, or larger where it already fits.
    const double share = std::min(1.0 * panelArea(0).width / input_.cols, 1 / 3.0);
    const cv::Size part(cvCeil(size.width * share), cvCeil(size.height * share));
    const cv::Point corner(std::clamp(cvRound(focus_.x * size.width) - part.width / 2, 0, size.width - part.width),
                           std::clamp(cvRound(focus_.y * size.height) - part.height / 2, 0, size.height - part.height));
    return {corner, part};
}

void Screen::drawPanels() {
    backdrop_ = cv::Mat(size_, CV_8UC3, kBackground);
    const std::string page = document_.pageText();
    const std::string label =
        text(page.empty() ? "input" : page, ", ", sizeText(input_.size()), ", ", document_.image().samples.type->name);
    drawPanel(backdrop_, {label + (zoom_ ? ", zoomed: click to move" : ""), zoomed(input_)}, panelCell(0));
    drawPanel(backdrop_, {rendering_.result.label, zoomed(rendering_.result.picture)}, panelCell(2));
    if (!showsSpectrum(rendering_.mode)) return drawPanel(backdrop_, rendering_.detail, panelCell(1));
    drawPanel(backdrop_, {"spectrum", spectrum_}, panelCell(1));
    const cv::Point inset(size_.width - kMargin - kInsetWidth, panelCell(0).br().y + 2);
    drawPanel(backdrop_, rendering_.detail, {inset, cv::Size(kInsetWidth, kControlsHeight - 2)});
    if (rendering_.mode == Mode::Filter && !rendering_.detail.picture.empty()) {
        cv::Mat spectrum = backdrop_(panelArea(1));
        const cv::Mat gain = scaledTo(rendering_.detail.picture, spectrum.size());
        cv::multiply(spectrum, gain * 0.75 + cv::Scalar::all(64), spectrum, 1 / 255.0);  // dims what is removed
    }
}

void Screen::drawNotches(cv::Mat& canvas, const ViewerState& state) const {
    cv::Mat spectrum = canvas(panelArea(1));
    const double radius = state.control(ViewerState::Radius).value;
    const cv::Size axes(cvCeil(radius * spectrum.cols) + 2, cvCeil(radius * spectrum.rows) + 2);
    for (const cv::Point2d notch : state.notches()) {
        for (const cv::Point2d at : {notch, -notch}) {
            const cv::Point centre(cvRound((at.x + 0.5) * spectrum.cols), cvRound((at.y + 0.5) * spectrum.rows));
            cv::ellipse(spectrum, centre, axes, 0, 0, 360, kMarker, 1, cv::LINE_AA);
        }
    }
}

void Screen::drawRegion(cv::Mat& canvas, const ViewerState& state) const {
    const cv::Rect area = panelArea(0);
    const cv::Rect visible = visiblePart(input_.size());
    const auto place = [&](cv::Point pixel) {
        return cv::Point(cv::Point2d(pixel - visible.tl()) * area.width / visible.width);
    };
    const cv::Rect region = corners_ ? cv::Rect(corners_->first, corners_->second) - area.tl()
                                     : cv::Rect(place(state.region().tl()), place(state.region().br()));
    cv::Mat input = canvas(area);
    if (!region.empty()) cv::rectangle(input, region, kMarker);
}

cv::Mat Screen::draw(const ViewerState& state, const std::string& status) const {
    cv::Mat canvas = backdrop_.clone();
    for (const Mode mode : kModes) drawButton(canvas, tabLabel(mode), tab(mode), mode == state.mode());
    const cv::Point statusAt(tab(kModes.back()).br().x + 2 * kMargin, 28);
    drawText(canvas, status.empty() ? rendering_.status : status, statusAt, kInk, size_.width - statusAt.x - kMargin);
    if (state.mode() == Mode::Filter) drawNotches(canvas, state);
    if (state.estimatesPsf()) drawRegion(canvas, state);
    const auto ids = state.visibleControls();
    for (size_t i = 0; i < ids.size(); ++i) drawControl(canvas, state.control(ids[i]), track(i));

    const int room = size_.width - 2 * kMargin;
    if (state.hasEffect()) {
        const std::string command =
            text("gpuproc ", commandOf(state.mode()).name, " IN -o OUT", state.flags().toShell());
        drawText(canvas, command, {kMargin, size_.height - 38}, kAccent, room);
    }
    drawText(canvas,
             text("1-", kModes.size(), ": operation    ", keysOf(state.mode()),
                  document_.pageText().empty() ? "" : ", .: page    [ ]: channel    ", "Z: zoom    S: save    Q: quit"),
             {kMargin, size_.height - 14}, kFaintInk, room);
    return canvas;
}

void Screen::press(cv::Point point, ViewerState& state) {
    for (const Mode mode : kModes) {
        if (tab(mode).contains(point)) state.setMode(mode);
    }
    for (size_t i = 0; i < state.visibleControls().size(); ++i) {
        if ((track(i) - cv::Point(kKnobRadius, 0) + cv::Size(kKnobRadius, 0)).contains(point)) dragged_ = i;
    }
    drag(point, state);
    if (const cv::Rect area = panelArea(1); state.mode() == Mode::Filter && area.contains(point)) {
        const cv::Point2d frequency = shareOf(area, point) - cv::Point2d(0.5, 0.5);
        state.toggleNotch(
            strongestNear(document_.spectrum(), frequency, 1.0 * kSnapPixels / std::max(area.width, area.height)));
    }
    // Only its release tells a region from a click.
    if (state.estimatesPsf() && panelArea(0).contains(point)) corners_ = {point, point};
    for (const cv::Rect area : {panelArea(0), panelArea(2)}) {
        if (area.contains(point) && !corners_) zoomAt(area, point);
    }
}

void Screen::zoomAt(cv::Rect area, cv::Point point) {
    const cv::Rect visible = visiblePart(input_.size());
    const cv::Point2d share = shareOf(area, point);
    focus_ = {(visible.x + share.x * visible.width) / input_.cols,
              (visible.y + share.y * visible.height) / input_.rows};
    zoom_ = true;
    drawPanels();
}

void Screen::release(ViewerState& state) {
    dragged_.reset();
    if (!corners_) return;
    const auto [first, last] = *std::exchange(corners_, {});
    const cv::Rect area = panelArea(0);
    if (cv::norm(last - first) < kSnapPixels) return zoomAt(area, first);
    const cv::Rect visible = visiblePart(input_.size());
    const auto pixel = [&](cv::Point point) {
        return visible.tl() + cv::Point(cv::Point2d(point - area.tl()) * visible.width / area.width);
    };
    state.setRegion(cv::Rect(pixel(first), pixel(last)) & visible);
}

void Screen::drag(cv::Point point, ViewerState& state) {
    if (corners_) corners_->second = point;
    const auto ids = state.visibleControls();
    if (!dragged_ || *dragged_ >= ids.size()) return;
    const cv::Rect area = track(*dragged_);
    const int length = area.width - (state.control(ids[*dragged_]).words.empty() ? kValueWidth : 0);
    state.slide(ids[*dragged_], 1.0 * (point.x - area.x) / length);
}

}  // namespace app
