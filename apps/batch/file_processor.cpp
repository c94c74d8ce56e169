#include "batch/file_processor.hpp"

#include <algorithm>

#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "pictures/display.hpp"
#include "program/console.hpp"

namespace app {
namespace {

cv::Mat previewSheet(const Task& task, Outcome outcome) {
    const cv::Mat input = middleSlice(task.image, task.slices);
    outcome.image = middleSlice(outcome.image, task.slices);
    const cv::Size shown = fitInto(input.size(), {560, 560});
    std::vector<Panel> panels = {
        {text("input, ", sizeText(input.size()), ", ", depthText(input.depth())), toPicture(input, levelsOf(input))},
        {"spectrum", spectrumPicture(brightnessSpectrum(input, task.backend), shown)}};
    if (!outcome.detail.picture.empty()) panels.push_back(outcome.detail);
    panels.push_back({"result, " + sizeText(outcome.image.size()), resultPicture(input, outcome)});
    return makeSheet(panels, panels.size() == 4 ? 2 : 3, {std::max(shown.width, 280), std::max(shown.height, 80)});
}

void record(const Outcome& outcome, const std::string& pageName, FileReport& report) {
    report.backend = outcome.backend;
    for (const std::string& line : outcome.results) report.results.push_back(pageName + line);
    for (const std::string& note : outcome.notes) {
        if (std::count(report.messages.begin(), report.messages.end(), note) == 0) report.messages.push_back(note);
    }
}

}  // namespace

FileProcessor::FileProcessor(const Arguments& arguments, Operation operation)
    : operation_(std::move(operation)),
      backend_(arguments.backend()),
      depth_(arguments.choice<int>("--depth", {{"8u", CV_8U}, {"16u", CV_16U}, {"32f", CV_32F}})),
      rescale_(arguments.has("--rescale")),
      dropAlpha_(arguments.has("--drop-alpha")),
      skipExisting_(arguments.has("--skip-existing")),
      writing_{arguments.has("--force"), arguments.integer("--quality", 1, 100)},
      preview_(arguments.get("--preview", [](const std::string& name) {
          requireFits(formatOf(name), cv::Mat::zeros(1, 1, CV_8UC3), 1);
          return fs::path(name);
      })) {
    arguments.allowOneOf({"--force", "--skip-existing"});
    if (rescale_ && !depth_) throw UsageError("--rescale needs --depth");
}

FileReport FileProcessor::process(const Job& job, bool makeFolders, const std::function<void(double)>& progress) {
    FileReport report;
    try {
        if (skipExisting_ && fs::exists(job.output)) {
            report.status = FileReport::Status::Skipped;
            return report;
        }
        requireWritable(job.output, writing_.replace);
        if (preview_) requireWritable(*preview_, writing_.replace);
        if (makeFolders && fs::exists(job.input)) fs::create_directories(job.output.parent_path());
        convert(job, progress, report);
    } catch (const std::exception& error) {
        report = {FileReport::Status::Failed, gp::Backend::Auto, {}, {}, {describe(error)}};
    }
    return report;
}

void FileProcessor::convert(const Job& job, const std::function<void(double)>& progress, FileReport& report) {
    ImageReader reader(job.input);
    const int pages = reader.pageCount();
    ImageWriter writer(job.output, pages, writing_);
    std::optional<ImageWriter> preview;
    std::vector<Json> pageFacts;
    Task task{{}, operation_.takesVolumes ? pages : 1, backend_, depth_, &formatOf(job.output), false, {}};
    for (int page = 0; page < pages; page += task.slices) {
        task.image = operation_.takesVolumes ? reader.readStack() : reader.read();
        if (dropAlpha_) task.image = withoutAlpha(task.image);
        task.wantsDetail = preview_ && page == 0;
        if (progress) {
            task.progress = [&](double share) {
                progress((page + share * task.slices) / pages);
                return true;
            };
        }
        Outcome outcome = applyInTurn(task);
        const cv::Mat result = toOutputType(outcome);
        const int rows = result.rows / task.slices;
        for (int y = 0; y < result.rows; y += rows) writer.write(result.rowRange(y, y + rows), reader.premultiplied());

        if (task.wantsDetail) preview.emplace(*preview_, 1, writing_).write(previewSheet(task, outcome));
        record(outcome, pages > task.slices ? text("page ", page + 1, ": ") : "", report);
        if (page == 0) {
            report.facts.add("backend", backendName(outcome.backend)).add("width", result.cols).add("height", rows);
            report.facts.add("channels", result.channels()).add("depth", depthText(result.depth())).add("pages", pages);
            report.facts.merge(outcome.facts);
        }
        if (pages > task.slices && !outcome.facts.empty()) pageFacts.push_back(outcome.facts);
        if (progress) task.progress(1);
    }
    if (!pageFacts.empty()) report.facts.add("per_page", pageFacts);
    if (preview) preview->commit();
    writer.commit();
}

Outcome FileProcessor::applyInTurn(const Task& task) {
    const std::lock_guard lock(turn_);
    return operation_.apply(task);
}

cv::Mat FileProcessor::toOutputType(Outcome& outcome) const {
    const int depth = depth_.value_or(outcome.depth);
    const double scale = rescale_ ? fullScale(depth) / fullScale(outcome.depth) : 1;
    const size_t clipped = depth != outcome.depth ? countClipped(outcome.image, depth, scale) : 0;
    if (clipped > 0) {
        outcome.notes.push_back(text("warning: --depth ", depthText(depth), " clipped ", counted(clipped, "value"),
                                     rescale_ ? "" : "; --rescale maps white to white instead"));
    }
    return converted(outcome.image, depth, scale);
}

}  // namespace app
