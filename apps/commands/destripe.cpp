#include <opencv2/gpuproc/destripe.hpp>

#include "commands/commands.hpp"
#include "commands/mask.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

void report(const std::vector<gp::Stripes>& found, Outcome& outcome) {
    std::vector<Json> list;
    for (const gp::Stripes& stripes : found) {
        Json& json = list.emplace_back();
        json.add("angle", stripes.angle).add("amplitude", stripes.amplitude).add("dead_lines", stripes.deadLines);
        outcome.results.push_back(
            cv::format("stripes at %.5g degrees: amplitude %.3g", stripes.angle, stripes.amplitude) +
            (stripes.deadLines > 0 ? text(", ", counted(stripes.deadLines, "dead line"), " interpolated") : ""));
    }
    if (found.empty()) outcome.results.emplace_back("no stripes found");
    outcome.facts.add("stripes", list);
}

Outcome destripe(const Task& task, const gp::StripeOptions& options, const Mask& mask) {
    const cv::Mat image = task.filterable();
    const cv::Mat invalid = mask.withHolesOf(task);
    cv::Mat result;
    const std::vector<gp::Stripes> found = invalid.empty()
                                               ? gp::removeStripes(image, result, options, task.backend)
                                               : gp::removeStripesMasked(image, invalid, result, options, task.backend);
    Outcome outcome(found.empty() ? task.image : result);  // floats may not hold the image exactly
    report(found, outcome);
    if (task.wantsDetail) {
        const cv::Mat removed = converted(image, CV_32F) - result;
        outcome.detail = {"what was removed", toPicture(removed, levelsOf(removed))};
    }
    return outcome;
}

Operation prepare(const Arguments& arguments) {
    gp::StripeOptions options;
    options.depth = CV_32F;
    if (arguments.get("--angle", lowerCase).value_or("auto") != "auto") {
        options.angle = arguments.required("--angle", parseAngle);
    }
    options.strength = arguments.get("--strength", parsePositive).value_or(options.strength);
    if (options.strength < gp::StripeOptions::kLeastStrength || options.strength > gp::StripeOptions::kMostStrength) {
        throw UsageError(text("--strength: ", options.strength, " is not from ", gp::StripeOptions::kLeastStrength,
                              " to ", gp::StripeOptions::kMostStrength));
    }
    return {[options, mask = Mask(arguments)](const Task& task) { return destripe(task, options, mask); }};
}

}  // namespace

ImageCommand destripeCommand() {
    return {"destripe",
            "Find stripes and remove them, keeping the scene's edges, bright objects and shading",
            {"gpuproc destripe photo.png -o clean.png --preview sheet.png",
             "gpuproc destripe stack.tif -o clean.tif --angle 90 --strength 2"},
            {{"--angle", "auto|DEGREES", "In which the stripes run: 0 is horizontal, 90 vertical [auto]"},
             {"--strength", "X", "From 0.01 to 100; more takes fainter and wider stripes, and more of the scene [1]"},
             kMask},
            prepare};
}

}  // namespace app
