#include <opencv2/gpuproc/deconvolve.hpp>

#include "commands/commands.hpp"
#include "files/holes.hpp"
#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "pictures/display.hpp"
#include "program/console.hpp"

namespace app {
namespace {

using Method = gp::DeconvolveMethod;

/// Returns no image for "auto".
Stack readPsf(const Arguments& arguments) {
    using Kind = PsfDescription::Kind;
    const PsfDescription description = arguments.required("--psf", parsePsf);
    switch (description.kind) {
    case Kind::Gaussian: return {gp::gaussianPsf(description.size)};
    case Kind::Disk: return {gp::diskPsf(description.size)};
    case Kind::Motion: return {gp::motionPsf(description.size, description.angle)};
    case Kind::Auto: return {};
    case Kind::File: break;
    }
    const Stack psf = readStack(arguments.required("--psf"));
    printNotes(psf.notes);
    return {meanOfChannels(psf.image), psf.pages};
}

gp::DeconvolveOptions readOptions(const Arguments& arguments) {
    using Border = gp::DeconvolveBorder;
    const bool volume = arguments.has("--volume");
    const Choices<Method> methods = {{"tv", Method::TotalVariation},
                                     {"wiener", Method::Wiener},
                                     {"lucy", Method::Lucy},
                                     {"inverse", Method::Inverse}};
    const Choices<Border> borders = {{"unknown", Border::Unknown}, {"wrap", Border::Wrap}};
    gp::DeconvolveOptions options;
    options.method = arguments.choice("--method", methods).value_or(volume ? Method::Lucy : Method::TotalVariation);
    options.border = arguments.choice("--border", borders).value_or(Border::Unknown);
    options.strength = arguments.get("--strength", parseNonNegative);
    options.iterations = arguments.get("--iterations", parseCount);
    options.maximum = arguments.get("--maximum", parsePositive);
    if (volume && options.method == Method::TotalVariation) throw UsageError("--volume needs --method lucy or wiener");
    if (options.strength && options.method == Method::Lucy) {
        throw UsageError("--method lucy has no --strength; fewer --iterations give a smoother result");
    }
    return options;
}

std::string asFlagValue(const gp::BlurEstimate& blur) {
    return blur.kind == gp::BlurKind::Motion ? cv::format("motion:%.1f,%.1f", blur.size, blur.angle)
                                             : cv::format("disk:%.1f", blur.size);
}

Outcome deconvolve(const Task& task, cv::Mat psf, gp::DeconvolveOptions options) {
    std::optional<gp::BlurEstimate> blur;
    if (psf.empty()) {
        blur = gp::estimateBlur(task.filterable(), task.backend);
        if (!blur->isReliable()) {
            throw std::runtime_error(
                cv::format("no clear motion or defocus was found (confidence %.2f); give --psf, "
                           "for which the best guess is %s",
                           blur->confidence, asFlagValue(*blur).c_str()));
        }
        psf = blur->psf();
    }
    options.slices = task.slices;
    if (task.progress) options.progress = [&](int done, int total) { return task.progress(1.0 * done / total); };
    cv::Mat result;
    // The library takes NaN for a missing sample.
    gp::deconvolve(withHolesSet(converted(task.image, CV_32F), task.holes, NAN), result, psf, options, task.backend);
    Outcome outcome(result);
    if (blur) {
        outcome.facts.add("psf", asFlagValue(*blur)).add("confidence", blur->confidence);
        outcome.results.push_back(cv::format("PSF %s, confidence %.2f", asFlagValue(*blur).c_str(), blur->confidence));
    }
    if (task.wantsDetail) {
        const cv::Mat slice = middleSlice(psf, options.psfSlices);
        outcome.detail = {"PSF, " + sizeText(slice.size()), toPicture(slice, {0, cv::norm(slice, cv::NORM_INF)})};
    }
    return outcome;
}

Operation prepare(const Arguments& arguments) {
    const bool volume = arguments.has("--volume");
    gp::DeconvolveOptions options = readOptions(arguments);
    const Stack psf = readPsf(arguments);
    if (volume && psf.image.empty()) throw UsageError("--psf auto cannot estimate the blur of a --volume");
    if (!volume && psf.pages > 1) throw UsageError(text("--psf has ", psf.pages, " pages, which needs --volume"));
    options.psfSlices = psf.pages;
    return {[=](const Task& task) { return deconvolve(task, psf.image, options); }, volume};
}

}  // namespace

ImageCommand deconvolveCommand() {
    return {"deconvolve",
            "Undo blur, given its point spread function (PSF) or by finding it",
            {"gpuproc deconvolve photo.png -o sharp.png --psf motion:15,30",
             "gpuproc deconvolve stack.tif -o restored.tif --psf psf.tif --volume --iterations 20"},
            {{"--psf", "PSF", "FILE, gaussian:SIGMA, disk:DIAMETER, motion:LENGTH,ANGLE or auto"},
             {"--method", "METHOD", "tv, wiener, lucy or inverse [tv; lucy for a volume]"},
             {"--strength", "X", "More is smoother [chosen from the image's noise]"},
             {"--iterations", "N", "[50 for tv, 30 for lucy]"},
             {"--border", "unknown|wrap", "What lies outside the frame [unknown]"},
             {"--volume", nullptr, "Work in 3-D, on the slices of each channel and time point"},
             {"--maximum", "VALUE", "Cap the result, as at 4095 for a 12-bit sensor"}},
            prepare};
}

}  // namespace app
