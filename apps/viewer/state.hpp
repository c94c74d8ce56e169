// What the viewer's user has chosen. It knows no window, and its only product is a gpuproc command.
#pragma once

#include <array>
#include <vector>

#include "batch/operation.hpp"

namespace app {

enum class Mode { Filter, Deconvolve, Walsh, Resize, Destripe, Warp, Align };
inline constexpr std::array kModes = {Mode::Filter,   Mode::Deconvolve, Mode::Walsh, Mode::Resize,
                                      Mode::Destripe, Mode::Warp,       Mode::Align};

ImageCommand commandOf(Mode mode);

/// A slider, or a row of words of which one is chosen.
struct Control {
    enum class Scale { Linear, Whole, Logarithmic, LogarithmicOrAuto };

    const char* label;
    double value = 0;  ///< The word's index, for words. For LogarithmicOrAuto, `least` means automatic.
    double least = 0;
    double most = 0;
    Scale scale = Scale::Whole;
    std::vector<const char*> words = {};

    double position() const;  ///< From 0 to 1.
    std::string text() const;
};

class ViewerState {
public:
    enum Id {
        Band,
        Low,
        High,
        Shape,
        Order,
        Radius,
        Psf,
        Length,
        Angle,
        Diameter,
        Sigma,
        Method,
        Strength,
        Keep,
        Block,
        Direction,
        StripeAngle,
        StripeStrength,
        Scale,
        Interpolation,
        Turn,
        WarpFilter,
        Model,
        Reference
    };

    ViewerState();

    Mode mode() const { return mode_; }
    void setMode(Mode mode) { mode_ = mode; }

    /// Returns the controls that have an effect at present.
    std::vector<Id> visibleControls() const;
    const Control& control(Id id) const { return controls_[id]; }
    /// Sets a value, within its range and to three digits. One edge of the band pushes the other before it.
    void set(Id id, double value);
    void slide(Id id, double position);

    /// Adds a notch, or removes the one that covers this frequency or its mirror.
    void toggleNotch(cv::Point2d frequency);
    void clearNotches() { notches_.clear(); }
    const std::vector<cv::Point2d>& notches() const { return notches_; }
    void toggleAutomatic() { automatic_ = !automatic_; }
    void toggleEstimate();
    bool estimatesPsf() const { return mode_ == Mode::Deconvolve && word(Psf) == "auto"; }
    /// Where the PSF is looked for. Empty is anywhere.
    void setRegion(cv::Rect region) { region_ = region; }
    cv::Rect region() const { return region_; }

    /// Tells whether there is anything to apply, which is not so before a filter is chosen.
    bool hasEffect() const;
    /// Appends the flags of commandOf(mode()).
    Arguments flags(Arguments arguments = {}) const;

private:
    std::string word(Id id) const { return controls_[id].text(); }
    void addFilterFlags(Arguments& arguments) const;
    void addDestripeFlags(Arguments& arguments) const;
    void addDeconvolveFlags(Arguments& arguments) const;

    Mode mode_ = Mode::Filter;
    std::vector<Control> controls_;
    std::vector<cv::Point2d> notches_;
    bool automatic_ = false;
    cv::Rect region_;
};

/// Returns the frequency of a centred spectrum's strongest bin within `reach` of a frequency, on each axis.
cv::Point2d strongestNear(const cv::Mat& spectrum, cv::Point2d frequency, double reach);

}  // namespace app
