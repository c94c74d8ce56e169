#include "viewer/document.hpp"

#include "batch/apply.hpp"
#include "batch/batch.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"
#include "program/console.hpp"

namespace app {

Document::Document(fs::path path, gp::Backend backend)
    : path_(std::move(path)), backend_(backend), reader_(namingFile(path_, [&] { return ImageReader(path_); })) {
    load(0);
    Notes notes;
    notes.add(reader_.notes(), path_.string() + ": ");
    printNotes(notes);
}

void Document::load(int page) {
    image_ = namingFile(path_, [&] { return reader_.read(page); });
    page_ = page;
    foundPsfs_.clear();
    shown_ = shownPixels(image_);
    spectrum_ = brightnessSpectrum(shown_, backend_);
}

std::string Document::pageText() const {
    const Place place = reader_.layout().placeOf({page_});
    return (reader_.pageCount() > 1 ? text("page ", page_ + 1, " of ", reader_.pageCount()) : "") +
           (place.channels > 1 ? text(", channel ", place.channel + 1, " of ", place.channels) : "");
}

void Document::turn(int pages, int channels) {
    const Layout& layout = reader_.layout();
    const Place place = layout.placeOf({page_});
    const int channel = std::clamp(place.channel + channels, 0, place.channels - 1);
    int target = page_ + (channel - place.channel) * place.channelStep;
    const int step = pages < 0 ? -1 : 1;
    for (int page = target + step; pages != 0 && page >= 0 && page < layout.pageCount(); page += step) {
        if (layout.placeOf({page}).channel != channel) continue;
        target = page;
        pages -= step;
    }
    load(target);
}

Operation Document::operationOf(const ViewerState& state, const std::atomic<bool>& cancelled) const {
    Operation operation = commandOf(state.mode()).prepare(state.flags(Arguments().add("IN", path_.string())));
    if (!operation.survey) return operation;
    if (const std::string flags = state.flags().toShell(); flags != surveyed_.first) {
        ImageReader reader(path_);
        Notes notes;
        const auto progress = [&](double /*share*/) {
            if (cancelled) throw std::runtime_error("cancelled");
        };
        surveyed_ = {flags, operation.survey({path_, reader, notes, progress})};
    }
    operation.apply = surveyed_.second;
    return operation;
}

Panel Document::lessFirstFrame(const Image& result) const {
    const Place place = reader_.layout().placeOf({page_});
    const cv::Mat first = shownPixels(ImageReader(path_).read(place.channel * place.channelStep));
    const auto [black, white] = levelsOf(shown_);
    return {"the result less the first frame",
            toPicture(converted(shownPixels(result), CV_32F) - converted(first, CV_32F),
                      {(black - white) / 2, (white - black) / 2})};
}

Rendering Document::render(const ViewerState& state, const std::atomic<bool>& cancelled) const {
    if (!state.hasEffect()) {
        return {state.mode(),
                {"result", toPicture(shown_, levelsOf(shown_))},
                {},
                "click a peak, choose a band or press A"};
    }
    try {
        cv::TickMeter clock;
        clock.start();
        Request request;
        request.backend = backend_;
        request.format = &formatOf("a.tif");
        request.page = page_;
        request.wantsDetail = true;
        request.foundPsfs = &foundPsfs_;
        request.progress = [&](double) { return !cancelled; };
        Clipping clipping;
        const auto [result, outcome] = applyOperation(operationOf(state, cancelled), image_, request, clipping);
        clock.stop();
        std::string found;
        for (const std::string& line : outcome.results) found += (found.empty() ? "" : "; ") + line;
        if (state.mode() == Mode::Filter && outcome.results.size() > 1) {
            found = counted(outcome.results.size(), "peak") + " removed";
        }
        return {state.mode(),
                {text("result, ", sizeText(result.pixels.size()), ", ", cvCeil(clock.getTimeMilli()), " ms on ",
                      backendName(outcome.backend)),
                 resultPicture(shown_, result)},
                state.mode() == Mode::Align ? lessFirstFrame(result) : outcome.detail,
                found};
    } catch (const std::exception& error) {
        return {state.mode(), {"no result", {}}, {}, describe(error)};
    }
}

fs::path Document::unusedName(Mode mode) const {
    const bool needsTiff = reader_.pageCount() > 1 || !reader_.layout().description.empty() || !image_.isPlain() ||
                           !formatOf("a.png").holds(*image_.samples.type) || image_.samples.noData ||
                           !image_.metadata.georeference.empty();
    const char* extension = needsTiff ? ".tif" : ".png";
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
