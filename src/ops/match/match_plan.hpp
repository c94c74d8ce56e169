// Scores templates over images of one size and type.
//
//     a small template with no mask   direct sums
//     a larger one                    one correlation, and running sums for the WindowStats
//     one with a mask                 three or four correlations
//
// A GPU correlates in float where there is no mask, and an ExactCorrelator mends the windows that this spoils. All else
// is correlated in double. A large image is taken in overlapping pieces, so that the memory does not grow with it.
#pragma once

#include "ops/match/exact_correlator.hpp"
#include "spectral/correlation/correlator.hpp"

namespace cv::gpuproc::ops::match {

using spectral::correlation::Correlator;

/// What a MatchPlan must be ready for.
struct MatchNeeds {
    Size image;
    int type;
    bool runningSums = false;
    int maskedSums = 0;  ///< The most correlations with a mask that one template takes.
    Size largest = {};   ///< The longest sides of the templates that are correlated.

    void add(const Pattern& pattern);
    Size pieceOn(const Site& site) const;
    int depthOn(const Site& site) const;
    /// Templates of most sizes share it.
    std::string keyOn(const Site& site) const;
};

/// Roughly what a template takes on one core.
double cpuSecondsToMatch(Size image, const Pattern& pattern);

/// It is a plan in the sense of core/plans.hpp.
class MatchPlan {
public:
    /// The spectrum of one of a Pattern's kernels, and the weights that it was made from.
    struct Spectrum {
        Mat weights;
        Correlator::Kernel kernel;
    };

    /// A Pattern's kernels on the site.
    struct Template {
        Spectrum varying;
        Spectrum maskSquares;
        Spectrum maskValues;
        ExactCorrelator::Kernel exact;

        size_t bytes() const;
    };

    MatchPlan(const Site& site, const MatchNeeds& needs);

    /// Call it before setImage(). `templ` may hold another Pattern: its memory is used again, and so are the spectra
    /// that the two share.
    void prepare(const Site& site, const Pattern& pattern, Template& templ);

    /// As Pipeline's methods of these names.
    void specialize(const Site& site, const Template& templ);
    void countCall() {
        if (correlator_) correlator_->countCall();
    }

    /// The image must stay as it is while it is scored. What templates can share is computed once for it.
    void setImage(const View& image);
    void score(const Site& site, const Pattern& pattern, const Template& templ, const View& result);

    size_t bytes() const;

private:
    void transform(const Site& site, const Mat& weights, Spectrum& spectrum);
    void scorePiece(const Site& site, const Pattern& pattern, const Template& templ, const View& result);
    void loadPiece(const Site& site);
    template <class Pixel>
    void sumWindows(const Site& site, const Pattern& pattern, const WindowMap& windows);
    void correlateWindows(const Site& site, const Pattern& pattern, const Template& templ, const WindowMap& windows);

    Size pieceSize_;
    std::optional<Correlator> correlator_;
    std::optional<ExactCorrelator> exact_;
    Buffer sums_;
    Buffer maskedSums_[3];
    Buffer work_;  // the sums down the columns, and then the ExactCorrelator's tiles
    Buffer windows_;
    Buffer moments_;
    Buffer levels_;
    Buffer largest_;
    Buffer bound_;
    Buffer marks_;

    View image_;
    View piece_;
    bool isLoaded_ = false;
    /// The template whose WindowStats are held, if they have no mask and so may serve another.
    const Pattern* summed_ = nullptr;
};

}  // namespace cv::gpuproc::ops::match
