#include "viewer/document.hpp"

#include "batch/batch.hpp"
#include "files/reader.hpp"
#include "pictures/display.hpp"

namespace app {

Document::Document(fs::path path, gp::Backend backend) : path_(std::move(path)), backend_(backend) {
    namingFile(path_, [&] {
        ImageReader reader(path_);
        pageCount_ = reader.pageCount();
        image_ = reader.read();
    });
    spectrum_ = brightnessSpectrum(image_, backend);
}

Rendering Document::render(const ViewerState& state, const std::atomic<bool>& cancelled) const {
    if (!state.hasEffect()) {
        return {state.mode(),
                {"result", toPicture(image_, levelsOf(image_))},
                {},
                "click a peak, choose a band or press A"};
    }
    try {
        cv::TickMeter clock;
        clock.start();
        const Task task{image_, 1, backend_, {}, &formatOf("a.tif"), true, [&](double) { return !cancelled; }};
        const Outcome outcome = commandOf(state.mode()).prepare(state.flags()).apply(task);
        clock.stop();
        const size_t lines = outcome.results.size();
        const std::string found = lines > 1    ? counted(lines, "peak") + " removed"
                                  : lines == 1 ? outcome.results[0]
                                               : "";
        return {state.mode(),
                {text("result, ", sizeText(outcome.image.size()), ", ", cvCeil(clock.getTimeMilli()), " ms on ",
                      backendName(outcome.backend)),
                 resultPicture(image_, outcome)},
                outcome.detail,
                found};
    } catch (const std::exception& error) {
        return {state.mode(), {"no result", {}}, {}, describe(error)};
    }
}

fs::path Document::unusedName(Mode mode) const {
    const char* extension = pageCount_ == 1 && formatOf("a.png").holds(image_.depth()) ? ".png" : ".tif";
    const std::string stem = text(path_.stem().string(), '-', commandOf(mode).name);
    fs::path name = stem + extension;
    for (int number = 2; fs::exists(name); ++number) name = text(stem, '-', number, extension);
    return name;
}

std::string Document::save(const ViewerState& state, const fs::path& output, bool replace) const {
    if (!state.hasEffect()) throw std::runtime_error("nothing to save: no filter is chosen");
    Arguments arguments = state.flags(Arguments().add("IN", path_.string()).add("-o", output.string()));
    if (backend_ != gp::Backend::Auto) arguments.add("--backend", backendName(backend_));
    if (replace) arguments.add("--force");
    const Command command = batchCommand(commandOf(state.mode()));
    if (command.run(arguments) != kDone) throw std::runtime_error("not saved; the terminal says why");
    return text("gpuproc ", command.name, arguments.toShell());
}

}  // namespace app
