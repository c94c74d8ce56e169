#include <opencv2/gpuproc/fourier.hpp>

#include "commands/commands.hpp"
#include "files/pixels.hpp"

namespace app {
namespace {

Operation prepare(const Arguments& arguments) {
    const gp::SpectrumOptions options{arguments.has("--window")};
    return {[=](const Task& task) {
        cv::Mat spectrum;
        gp::spectrum(withoutAlpha(task.filterable()), spectrum, options, task.backend);
        const int depth = task.depth.value_or(task.format->holds(task.image.depth()) ? task.image.depth() : CV_8U);
        const double white = fullScale(depth);
        if (white > 1) cv::normalize(spectrum.reshape(1), spectrum.reshape(1), 0, white, cv::NORM_MINMAX);
        if (hasAlpha(task.image) && task.format->alpha) {
            const cv::Mat opaque(spectrum.size(), CV_32FC2, cv::Scalar::all(white));
            spectrum = withAlphaOf(opaque, spectrum);
        }
        Outcome outcome(spectrum, depth);
        outcome.inInputUnits = false;
        return outcome;
    }};
}

}  // namespace

ImageCommand spectrumCommand() {
    return {
        "spectrum",
        "Write the centred spectrum, log(1 + |DFT|); integer depths stretch it from black to white",
        {"gpuproc spectrum photo.png -o spectrum.png --window", "gpuproc spectrum photo.png -o values.tif --depth 32f"},
        {{"--window", nullptr, "Fade the edges first, which removes the cross that they cause"}},
        prepare};
}

}  // namespace app
