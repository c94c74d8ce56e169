#include <opencv2/gpuproc/fourier.hpp>

#include "commands/commands.hpp"

namespace app {
namespace {

Operation prepare(const Arguments& arguments) {
    const gp::SpectrumOptions options{arguments.has("--window")};
    return {[=](const Task& task) {
        cv::Mat spectrum;
        gp::spectrum(task.filterable(), spectrum, options, task.backend);
        Outcome outcome(spectrum);
        outcome.kind = Outcome::Kind::Chart;
        outcome.type = task.format->holds(*task.type) ? task.type : &sampleTypeOf(CV_8U);
        if (task.outputType != nullptr) outcome.type = task.outputType;
        // A little under white, which the rounding of floats could else exceed in a deep type.
        const double white = outcome.type->white() * (1 - 1e-6);
        if (white > 1) cv::normalize(spectrum.reshape(1), spectrum.reshape(1), 0, white, cv::NORM_MINMAX);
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
