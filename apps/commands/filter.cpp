#include <opencv2/gpuproc/filter.hpp>

#include "commands/commands.hpp"
#include "files/holes.hpp"
#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "pictures/display.hpp"
#include "program/console.hpp"

namespace app {
namespace {

using gp::Response;

struct Filter {
    Response response;
    gp::FilterOptions common;
    bool automatic = false;
    bool removesMean = false;
    bool masksNan = false;
    cv::Mat mask;

    Outcome operator()(const Task& task) const;
};

Response readResponse(const Arguments& arguments) {
    using Shape = gp::FilterShape;
    const Choices<Shape> shapes = {
        {"ideal", Shape::Ideal}, {"butterworth", Shape::Butterworth}, {"gaussian", Shape::Gaussian}};
    const Shape shape = arguments.choice("--shape", shapes).value_or(Shape::Butterworth);
    const int order = arguments.get("--order", parseCount).value_or(2);
    Response response;
    if (const auto band = arguments.get("--band-stop", parseBand)) {
        response *= Response::bandStop(band->low, band->high, shape, order);
    }
    if (const auto band = arguments.get("--band-pass", parseBand)) {
        response *= Response::bandPass(band->low, band->high, shape, order);
    }
    if (const auto f = arguments.get("--low-pass", parseFrequency)) response *= Response::lowPass(*f, shape, order);
    if (const auto f = arguments.get("--high-pass", parseFrequency)) response *= Response::highPass(*f, shape, order);
    for (const Notch& notch : arguments.getAll("--notch", parseNotch)) {
        response *= Response::notch(notch.frequency.x, notch.frequency.y, notch.radius, shape, order);
    }
    for (const double angle : arguments.getAll("--stripes", parseAngle)) {
        response *= Response::stripes(angle, Response::kStripeWidth, Response::kStripeKeepBelow, shape, order);
    }
    return response;
}

void reportPeaks(const std::vector<gp::PeriodicPeak>& peaks, Outcome& outcome) {
    std::vector<Json> list;
    for (const gp::PeriodicPeak& peak : peaks) {
        Json& json = list.emplace_back();
        json.add("fx", peak.frequency.x).add("fy", peak.frequency.y).add("period", peak.period);
        json.add("angle", peak.angle).add("strength", peak.strength).add("amplitude", peak.amplitude);
        json.add("radius", peak.radius);
        outcome.results.push_back(cv::format("peak at %.4f,%.4f: period %.2f px, angle %.1f, strength %.1f dB",
                                             peak.frequency.x, peak.frequency.y, peak.period, peak.angle,
                                             peak.strength));
    }
    if (peaks.empty()) outcome.results.emplace_back("no periodic noise found");
    outcome.facts.add("peaks", list);
}

/// A subtracted tone has no width, so it is drawn as a notch just wide enough to see.
Panel maskPanel(Response response, const std::vector<gp::PeriodicPeak>& peaks, cv::Size image) {
    constexpr double kVisibleRadius = 0.006;
    for (const gp::PeriodicPeak& peak : peaks) {
        response *= Response::notch(peak.frequency.x, peak.frequency.y, std::max(peak.radius, kVisibleRadius));
    }
    return {"mask: white is kept", toPicture(response.toImage(fitInto(image, {640, 640})), {0, 1})};
}

/// Holes that are filled smoothly lack the noise, which then seems weaker than it is. So each round fills them anew,
/// with the clean surroundings and the noise found so far.
std::vector<gp::PeriodicPeak> removeNoise(const Task& task, cv::Mat& result, const gp::FilterOptions& options) {
    constexpr int kRounds = 6;
    cv::Mat image = task.filterable();
    std::vector<gp::PeriodicPeak> peaks = gp::removePeriodicNoise(image, result, {options}, task.backend);
    for (int round = 1; round < kRounds && !task.holes.empty() && !peaks.empty(); ++round) {
        cv::Mat refilled = withHolesFilled(result, task.holes) + (converted(image, CV_32F) - result);
        converted(task.image, CV_32F).reshape(1).copyTo(refilled.reshape(1), task.holes.reshape(1) == 0);
        image = converted(refilled, image.depth());
        peaks = gp::removePeriodicNoise(image, result, {options}, task.backend);
    }
    return peaks;
}

Outcome Filter::operator()(const Task& task) const {
    cv::Mat image = task.filterable();
    const bool isFloat = image.depth() == CV_32F;
    if (isFloat && mask.empty() && !masksNan && cv::countNonZero(nonFinitePixels(image)) > 0) {
        throw std::runtime_error("the image holds NaN or infinity; --mask nan filters around those pixels");
    }
    if (!mask.empty() && mask.size() != image.size()) {
        throw std::runtime_error(
            text("--mask is ", sizeText(mask.size()), ", but the image is ", sizeText(image.size())));
    }
    gp::FilterOptions options = common;
    options.depth = CV_32F;
    cv::Mat result;
    std::vector<gp::PeriodicPeak> peaks;
    if (automatic) {
        peaks = removeNoise(task, result, options);
        image = result;
    }
    if (masksNan || !mask.empty()) {
        gp::applyFilterMasked(image, masksNan ? nonFinitePixels(image) : mask, result, response, options, task.backend);
    } else if (!response.terms().empty()) {
        gp::applyFilter(image, result, response, options, task.backend);
    } else if (peaks.empty() && !std::isfinite(options.maximum)) {
        result = task.image;  // which floats may not hold exactly
    }
    Outcome outcome(result);
    outcome.inInputUnits = !removesMean;
    if (automatic) reportPeaks(peaks, outcome);
    if (task.wantsDetail) outcome.detail = maskPanel(response, peaks, image.size());
    return outcome;
}

Operation prepare(const Arguments& arguments) {
    arguments.requireAnyOf(
        {"--band-stop", "--band-pass", "--low-pass", "--high-pass", "--notch", "--stripes", "--auto"});
    arguments.allowOneOf({"--band-stop", "--band-pass", "--low-pass", "--high-pass"});
    arguments.allowOneOf({"--auto", "--mask"});
    Filter filter;
    filter.response = readResponse(arguments);
    filter.automatic = arguments.has("--auto");
    filter.removesMean = arguments.has("--high-pass") || arguments.has("--band-pass");
    const Choices<gp::FilterBorder> borders = {{"wrap", gp::FilterBorder::Wrap},
                                               {"reflect", gp::FilterBorder::Reflect}};
    filter.common.border = arguments.choice("--border", borders).value_or(gp::FilterBorder::Wrap);
    filter.common.maximum = arguments.get("--maximum", parsePositive).value_or(filter.common.maximum);
    if (arguments.has("--mask")) {
        const std::string mask = arguments.required("--mask");
        filter.masksNan = mask == "nan";
        if (!filter.masksNan) {
            const Stack stack = readStack(mask);
            printNotes(stack.notes);
            filter.mask = meanOfChannels(stack.image) != 0;
        }
    }
    return {filter};
}

}  // namespace

ImageCommand filterCommand() {
    return {"filter",
            "Filter by frequency, given in cycles per pixel (0.125) or as a period (8px)",
            {"gpuproc filter photo.png -o clean.png --auto --preview sheet.png",
             "gpuproc filter photo.png -o stopped.png --band-stop 0.10:0.14",
             "gpuproc filter photos -o notched --notch 0.14,0.14,0.01 --notch 0.14,-0.14,0.01"},
            {{"--band-stop", "LO:HI", "Remove a ring of frequencies"},
             {"--band-pass", "LO:HI", "Keep only that ring"},
             {"--low-pass", "F", "Keep what lies below F"},
             {"--high-pass", "F", "Keep what lies above F"},
             {"--notch", "FX,FY,RADIUS", "Remove a spot and its mirror; may be repeated", /*repeatable=*/true},
             {"--stripes", "ANGLE", "Remove stripes: 0 is horizontal, 90 vertical; may be repeated", true},
             {"--auto", nullptr, "Find periodic noise, remove it and list its peaks"},
             {"--shape", "SHAPE", "ideal, butterworth or gaussian [butterworth]"},
             {"--order", "N", "Of the Butterworth shape [2]"},
             {"--border", "wrap|reflect", "What lies beyond the edges [wrap]"},
             {"--mask", "FILE|nan", "Pixels to leave out: non-zero in FILE, or not finite"},
             {"--maximum", "VALUE", "Cap the result, as at 4095 for a 12-bit sensor"}},
            prepare};
}

}  // namespace app
