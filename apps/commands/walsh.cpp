#include <opencv2/gpuproc/walsh.hpp>

#include "commands/commands.hpp"
#include "files/pixels.hpp"
#include "pictures/difference.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

Panel coefficientPanel(const char* label, const cv::Mat& coefficients) {
    return {label, toHeatMap(logMagnitude(coefficients), {0, 0.6})};
}

/// One such value would reach every coefficient.
void requireFinite(const cv::Mat& image) {
    if (!cv::checkRange(image))
        throw std::runtime_error("the image holds NaN or infinity, which has no Walsh transform");
}

Outcome forward(const Task& task, const gp::WalshOptions& options) {
    requireFinite(task.image);
    cv::Mat coefficients;
    gp::walsh(task.image, coefficients, options, task.backend);
    Outcome outcome(coefficients);
    outcome.kind = Outcome::Kind::Transform;
    outcome.type = &sampleTypeOf(CV_32F);
    outcome.inInputUnits = false;
    const bool invertible = task.format->isTiff() && (task.outputType == nullptr || task.outputType == outcome.type);
    const std::string original = sizeText(task.image.size());
    if (coefficients.size() != task.image.size()) {
        outcome.notes.add(text("padded from ", original, " to ", sizeText(coefficients.size()),
                               invertible ? "; --inverse --size " + original + " crops it back" : ""));
    }
    if (!invertible) {
        outcome.kind = Outcome::Kind::Chart;
        outcome.type = task.outputType != nullptr ? task.outputType : &sampleTypeOf(CV_8U);
        outcome.image = logMagnitude(coefficients) * outcome.type->white();
        outcome.notes.add("this is a log-magnitude picture and cannot be inverted; a float .tif can");
    }
    outcome.facts.add("original_size", original).add("invertible", invertible);
    if (task.wantsDetail) outcome.detail = coefficientPanel("Walsh coefficients", coefficients);
    return outcome;
}

/// Coefficients do not tell the depth that they came from, so this finds the least that holds the image unchanged.
int depthOfValues(const cv::Mat& image) {
    const double tolerance = std::min(0.25, 0.01 * cv::norm(image, cv::NORM_INF));
    for (const int depth : {CV_8U, CV_16U}) {
        if (cv::norm(image, converted(converted(image, depth), CV_32F), cv::NORM_INF) <= tolerance) return depth;
    }
    return CV_32F;
}

Outcome inverse(const Task& task, const gp::WalshOptions& options) {
    if (task.image.depth() == CV_8U || task.image.depth() == CV_16U) {
        throw std::runtime_error("a picture cannot be inverted; --inverse needs the float TIFF that walsh writes");
    }
    requireFinite(task.image);
    cv::Mat image;
    gp::inverseWalsh(task.image, image, options, task.backend);
    Outcome outcome(image);
    outcome.kind = Outcome::Kind::Transform;
    outcome.inInputUnits = false;
    outcome.type = &sampleTypeOf(task.outputType != nullptr || task.format->isTiff() ? CV_32F : depthOfValues(image));
    return outcome;
}

Outcome keep(const Task& task, gp::WalshOptions options, double fraction) {
    const cv::Mat& color = task.image;
    requireFinite(color);
    cv::Mat coefficients;
    gp::walsh(color, coefficients, options, task.backend);
    const auto kept = static_cast<size_t>(gp::keepLargest(coefficients, coefficients, fraction, task.backend));
    options.crop = color.size();
    cv::Mat image;
    gp::inverseWalsh(coefficients, image, options, task.backend);
    Outcome outcome(image);

    Difference difference;
    difference.add(color, converted(image, task.outputType == &sampleTypeOf(CV_32F) ? CV_32F : color.depth()),
                   task.type->white());
    const size_t total = coefficients.total() * coefficients.channels();
    outcome.facts.add("psnr", difference.psnr()).add("kept", kept).add("coefficients", total);
    outcome.results.push_back(cv::format("PSNR %.2f dB with %zu of %zu coefficients", difference.psnr(), kept, total));
    if (coefficients.size() != color.size()) {
        outcome.notes.add(text("padded to ", sizeText(coefficients.size()), " and cropped back"));
    }
    if (task.wantsDetail) outcome.detail = coefficientPanel("Walsh coefficients kept", coefficients);
    return outcome;
}

double parseFraction(std::string_view given) {
    const double fraction = parseFactor(given);
    if (fraction > 1) throw UsageError(text('\'', given, "' is more than 1; write 0.05 or 5%"));
    return fraction;
}

Operation prepare(const Arguments& arguments) {
    using Order = gp::WalshOrder;
    using Norm = gp::WalshNorm;
    const Choices<Order> orders = {
        {"sequency", Order::Sequency}, {"natural", Order::Natural}, {"dyadic", Order::Dyadic}};
    const Choices<Norm> norms = {{"ortho", Norm::Ortho}, {"forward", Norm::Forward}, {"backward", Norm::Backward}};
    gp::WalshOptions options;
    options.order = arguments.choice("--order", orders).value_or(Order::Sequency);
    options.norm = arguments.choice("--norm", norms).value_or(Norm::Ortho);
    options.block =
        arguments.choice<int>("--block", {{"4", 4}, {"8", 8}, {"16", 16}, {"32", 32}, {"64", 64}}).value_or(0);
    options.crop = arguments.get("--size", parseSize).value_or(cv::Size());
    arguments.allowOneOf({"--inverse", "--keep"});
    Operation operation{[=](const Task& task) { return inverse(task, options); }};
    operation.takesAlpha = true;
    if (arguments.has("--inverse")) return operation;
    if (arguments.has("--size")) throw UsageError("--size is for --inverse, whose result it crops");
    options.padding = gp::WalshPadding::Replicate;
    if (const auto fraction = arguments.get("--keep", parseFraction)) {
        return {[options, fraction = *fraction](const Task& task) { return keep(task, options, fraction); }};
    }
    operation.apply = [=](const Task& task) { return forward(task, options); };
    operation.extension = "tif";
    return operation;
}

}  // namespace

ImageCommand walshCommand() {
    return {"walsh",
            "Walsh-Hadamard transform to a float TIFF, and back; other sizes than powers of two are padded",
            {"gpuproc walsh photo.png -o coefficients.tif",
             "gpuproc walsh coefficients.tif -o back.png --inverse --size 600x400",
             "gpuproc walsh photo.png -o compressed.png --keep 0.05 --block 8"},
            {{"--order", "ORDER", "sequency, natural or dyadic [sequency]"},
             {"--norm", "NORM", "Which way is scaled: ortho (both), forward or backward [ortho]"},
             {"--inverse", nullptr, "Turn coefficients back into an image"},
             {"--size", "WxH", "With --inverse, crop to the size before padding"},
             {"--block", "N", "Transform each block of this side: 4, 8, 16, 32 or 64"},
             {"--keep", "FRACTION", "Rebuild the image from its largest coefficients, and print the PSNR"}},
            prepare};
}

}  // namespace app
