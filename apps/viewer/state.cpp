#include "viewer/state.hpp"

#include <algorithm>
#include <cmath>

#include "commands/commands.hpp"

namespace app {
namespace {

constexpr double kNarrowestBand = 0.002;

Control choice(const char* label, std::vector<const char*> words, int chosen = 0) {
    const auto last = static_cast<double>(words.size() - 1);
    return {label, static_cast<double>(chosen), 0, last, Control::Scale::Whole, std::move(words)};
}

bool isLogarithmic(const Control& control) { return control.scale >= Control::Scale::Logarithmic; }

}  // namespace

ImageCommand commandOf(Mode mode) {
    constexpr std::array kMakers = {filterCommand,   deconvolveCommand, walshCommand, resizeCommand,
                                    destripeCommand, warpCommand,       alignCommand};
    return kMakers[static_cast<int>(mode)]();
}

double Control::position() const {
    return isLogarithmic(*this) ? std::log(value / least) / std::log(most / least) : (value - least) / (most - least);
}

std::string Control::text() const {
    if (!words.empty()) return words[static_cast<size_t>(value)];
    return scale == Scale::LogarithmicOrAuto && value == least ? "auto" : cv::format("%.3g", value);
}

ViewerState::ViewerState() : controls_(Reference + 1) {
    using S = Control::Scale;
    controls_[Band] = choice("band", {"none", "band-stop", "band-pass", "low-pass", "high-pass"});
    controls_[Low] = {"low edge", 0.10, 0.002, 0.698, S::Linear};
    controls_[High] = {"high edge", 0.14, 0.004, 0.7, S::Linear};
    controls_[Shape] = choice("shape", {"ideal", "butterworth", "gaussian"}, 1);
    controls_[Order] = {"order", 2, 1, 10, S::Whole};
    controls_[Radius] = {"notch radius", 0.01, 0.001, 0.1, S::Logarithmic};
    controls_[Psf] = choice("PSF", {"motion", "disk", "gaussian", "auto"});
    controls_[Length] = {"length", 9, 1, 100, S::Logarithmic};
    controls_[Angle] = {"angle", 0, 0, 180, S::Whole};
    controls_[Diameter] = {"diameter", 7, 1, 100, S::Logarithmic};
    controls_[Sigma] = {"sigma", 1.5, 0.3, 12, S::Logarithmic};
    controls_[Method] = choice("method", {"wiener", "tv", "lucy"});
    controls_[Strength] = {"strength", 1e-5, 1e-5, 10, S::LogarithmicOrAuto};
    controls_[Keep] = {"share kept", 0.05, 0.0005, 1, S::Logarithmic};
    controls_[Block] = choice("block", {"whole", "8", "16", "32", "64"});
    controls_[Direction] = choice("direction", {"auto", "vertical", "horizontal", "slanted"});
    controls_[StripeAngle] = {"angle", 45, 0, 180, S::Linear};
    controls_[StripeStrength] = {"strength", 1, 0.1, 10, S::Logarithmic};
    controls_[Scale] = {"scale", 0.5, 0.02, 4, S::Logarithmic};
    controls_[Interpolation] = choice("mode", {"linear", "nearest", "area", "cubic", "lanczos4", "linear-exact"});
    controls_[Turn] = {"angle", 0, -180, 180, S::Linear};
    controls_[WarpFilter] = choice("mode", {"linear", "nearest", "cubic", "lanczos4"});
    controls_[Model] = choice("model", {"shift", "rigid", "similarity", "affine", "tiles"});
    controls_[Reference] = choice("reference", {"first", "previous", "mean"});
}

std::vector<ViewerState::Id> ViewerState::visibleControls() const {
    if (mode_ == Mode::Walsh) return {Keep, Block};
    if (mode_ == Mode::Warp) return {Turn, WarpFilter};
    if (mode_ == Mode::Align) return {Model, Reference};
    if (mode_ == Mode::Resize) return {Scale, Interpolation};
    if (mode_ == Mode::Destripe && word(Direction) == "slanted") return {Direction, StripeStrength, StripeAngle};
    if (mode_ == Mode::Destripe) return {Direction, StripeStrength};
    if (mode_ == Mode::Filter) return {Band, Shape, Low, Order, High, Radius};
    std::vector<Id> ids = {Psf, Method};
    if (!estimatesPsf()) ids.push_back(word(Psf) == "motion" ? Length : word(Psf) == "disk" ? Diameter : Sigma);
    if (word(Method) != "lucy") ids.push_back(Strength);
    if (word(Psf) == "motion") ids.push_back(Angle);
    return ids;
}

void ViewerState::set(Id id, double value) {
    Control& control = controls_[id];
    value = std::clamp(value, control.least, control.most);
    control.value = control.scale == Control::Scale::Whole ? std::round(value) : parseNumber(cv::format("%.3g", value));
    if (id != Low && id != High) return;
    if (word(Band) == "none") set(Band, 1);
    if (controls_[High].value - controls_[Low].value >= kNarrowestBand / 2) return;
    id == Low ? set(High, control.value + kNarrowestBand) : set(Low, control.value - kNarrowestBand);
}

void ViewerState::slide(Id id, double position) {
    const Control& control = controls_[id];
    if (!control.words.empty()) return set(id, std::floor(position * static_cast<double>(control.words.size())));
    set(id, isLogarithmic(control) ? control.least * std::pow(control.most / control.least, position)
                                   : control.least + (control.most - control.least) * position);
}

void ViewerState::toggleNotch(cv::Point2d frequency) {
    const auto covering = std::find_if(notches_.begin(), notches_.end(), [&](cv::Point2d notch) {
        return std::min(cv::norm(notch - frequency), cv::norm(notch + frequency)) <= controls_[Radius].value;
    });
    if (covering == notches_.end()) {
        notches_.push_back(frequency);
    } else {
        notches_.erase(covering);
    }
}

void ViewerState::toggleEstimate() {
    set(Psf, estimatesPsf() ? 0 : controls_[Psf].most);
    // An estimate is never exact, and total variation forgives that best.
    if (estimatesPsf()) set(Method, 1);
}

bool ViewerState::hasEffect() const {
    return mode_ != Mode::Filter || automatic_ || !notches_.empty() || word(Band) != "none";
}

Arguments ViewerState::flags(Arguments arguments) const {
    if (mode_ == Mode::Filter) addFilterFlags(arguments);
    if (mode_ == Mode::Deconvolve) addDeconvolveFlags(arguments);
    if (mode_ == Mode::Destripe) addDestripeFlags(arguments);
    if (mode_ == Mode::Walsh) arguments.add("--keep", word(Keep));
    if (mode_ == Mode::Walsh && word(Block) != "whole") arguments.add("--block", word(Block));
    if (mode_ == Mode::Resize) arguments.add("--scale", word(Scale)).add("--interpolation", word(Interpolation));
    if (mode_ == Mode::Warp) arguments.add("--rotate", word(Turn)).add("--interpolation", word(WarpFilter));
    if (mode_ == Mode::Align) arguments.add("--model", word(Model));
    if (mode_ == Mode::Align && word(Reference) != "first") arguments.add("--reference", word(Reference));
    return arguments;
}

void ViewerState::addFilterFlags(Arguments& arguments) const {
    const std::string band = word(Band);
    if (band != "none") {
        const std::string edges = band == "low-pass"    ? word(High)
                                  : band == "high-pass" ? word(Low)
                                                        : word(Low) + ':' + word(High);
        arguments.add("--" + band, edges);
    }
    for (const cv::Point2d notch : notches_) {
        arguments.add("--notch", cv::format("%.4f,%.4f,", notch.x, notch.y) + word(Radius));
    }
    if (automatic_) arguments.add("--auto");
    if (word(Shape) != "butterworth") arguments.add("--shape", word(Shape));
    if (word(Shape) == "butterworth" && word(Order) != "2") arguments.add("--order", word(Order));
}

void ViewerState::addDestripeFlags(Arguments& arguments) const {
    const std::string direction = word(Direction);
    if (direction != "auto") {
        arguments.add("--angle", direction == "vertical" ? "90" : direction == "horizontal" ? "0" : word(StripeAngle));
    }
    if (word(StripeStrength) != "1") arguments.add("--strength", word(StripeStrength));
}

void ViewerState::addDeconvolveFlags(Arguments& arguments) const {
    const std::string psf = word(Psf);
    const std::string size =
        psf == "motion" ? word(Length) + ',' + word(Angle) : word(psf == "disk" ? Diameter : Sigma);
    arguments.add("--psf", estimatesPsf() ? psf : psf + ':' + size).add("--method", word(Method));
    if (estimatesPsf() && !region_.empty())
        arguments.add("--region", text(region_.x, ',', region_.y, ',', region_.width, ',', region_.height));
    if (word(Method) != "lucy" && word(Strength) != "auto") arguments.add("--strength", word(Strength));
}

cv::Point2d strongestNear(const cv::Mat& spectrum, cv::Point2d frequency, double reach) {
    const cv::Point centre(spectrum.cols / 2, spectrum.rows / 2);
    const auto bin = [&](double offset) {
        return cv::Point(std::clamp(centre.x + cvRound((frequency.x + offset) * spectrum.cols), 0, spectrum.cols - 1),
                         std::clamp(centre.y + cvRound((frequency.y + offset) * spectrum.rows), 0, spectrum.rows - 1));
    };
    const cv::Rect area(bin(-reach), bin(reach) + cv::Point(1, 1));
    cv::Point strongest;
    cv::minMaxLoc(spectrum(area), nullptr, nullptr, nullptr, &strongest);
    const cv::Point2d bins = area.tl() + strongest - centre;
    return {bins.x / spectrum.cols, bins.y / spectrum.rows};
}

}  // namespace app
