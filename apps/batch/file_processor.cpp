#include "batch/file_processor.hpp"

#include <opencv2/gpuproc/runtime.hpp>
#include <opencv2/imgproc.hpp>

#include "batch/apply.hpp"
#include "batch/streaming.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

/// The brightest values along z and along y, of the input and of the result.
cv::Mat volumeSheet(const Image& volume, const Applied& applied, const Request& request) {
    const std::optional<cv::Point3d> voxel = request.place.voxel;
    const double stretch = voxel && voxel->z > 0 ? voxel->z / voxel->x : 1;
    const Projections input = project(shownPixels(volume), request.slices, stretch);
    const Projections result = project(shownPixels(applied.image), request.slices, stretch);
    const auto panel = [](const char* label, const cv::Mat& values) {
        // A bead is too few pixels to move a quantile, but unlike a hot pixel it survives a median.
        cv::Mat steady;
        cv::medianBlur(meanOfChannels(withoutAlpha(values)), steady, 3);
        Levels levels = levelsOf(values);
        levels.white = std::max(levels.white, (levels.black + cv::norm(steady, cv::NORM_INF)) / 2);
        return Panel{label, toPicture(values, levels)};
    };
    const cv::Size shown = fitInto(input.above.size(), {480, 480});
    return makeSheet(
        {panel("input, from above", input.above), panel("result, from above", result.above), applied.outcome.detail,
         panel("input, from the side", input.side), panel("result, from the side", result.side)},
        3, {std::max(shown.width, 280), std::max(shown.height, 160)});
}

cv::Mat previewSheet(const Image& page, const Applied& applied, const Request& request) {
    if (request.slices > 1) return volumeSheet(page, applied, request);
    const cv::Mat input = shownPixels(page);
    const Image& result = applied.image;
    const cv::Size shown = fitInto(input.size(), {560, 560});
    std::vector<Panel> panels = {
        {text("input, ", sizeText(input.size()), ", ", page.samples.type->name), toPicture(input, levelsOf(input))},
        {"spectrum", spectrumPicture(brightnessSpectrum(input, request.backend), shown)}};
    if (!applied.outcome.detail.picture.empty()) panels.push_back(applied.outcome.detail);
    panels.push_back({"result, " + sizeText(result.pixels.size()), resultPicture(input, result)});
    return makeSheet(panels, panels.size() == 4 ? 2 : 3, {std::max(shown.width, 280), std::max(shown.height, 80)});
}

Json factsOf(const Layout& layout, const Applied& applied, int slices) {
    const cv::Mat& pixels = applied.image.pixels;
    Json facts;
    facts.add("backend", backendName(applied.outcome.backend))
        .add("width", pixels.cols)
        .add("height", applied.image.pageSize().height / slices);
    facts.add("channels", pixels.channels()).add("depth", applied.image.samples.type->name);
    facts.add("pages", layout.pageCount()).add("axes", layout.series[0].axesText());
    if (const auto voxel = layout.series[0].voxel; voxel && applied.outcome.kind == Outcome::Kind::Picture) {
        const cv::Point2d zoom = applied.image.metadata.zoom;
        facts.add("voxel", std::vector{voxel->x / zoom.x, voxel->y / zoom.y, voxel->z});
    }
    return facts.merge(applied.outcome.facts);
}

}  // namespace

WriteOptions readWriteOptions(const Arguments& arguments) {
    const Choices<Compression> compressions = {{"none", Compression::None},         {"deflate", Compression::Deflate},
                                               {"lzw", Compression::Lzw},           {"zstd", Compression::Zstd},
                                               {"packbits", Compression::PackBits}, {"lzma", Compression::Lzma},
                                               {"group4", Compression::Group4}};
    return {arguments.has("--force"), arguments.integer("--quality", 1, 100),
            arguments.choice("--compression", compressions), arguments.has("--strip")};
}

FileProcessor::FileProcessor(const Arguments& arguments, const Operation& operation)
    : operation_(operation),
      dropAlpha_(arguments.has("--drop-alpha")),
      backdrop_(arguments.choice<double>("--flatten", {{"white", 1}, {"black", 0}})),
      skipExisting_(arguments.has("--skip-existing")),
      writing_(readWriteOptions(arguments)),
      preview_(arguments.get("--preview", [](const std::string& name) {
          Notes notes;
          fittedTo(formatOf(name), imageOfPicture(cv::Mat::zeros(1, 1, CV_8UC3)), notes);
          return fs::path(name);
      })) {
    if (operation.survey) preview_.reset();
    request_.backend = arguments.backend();
    request_.rescale = arguments.has("--rescale");
    const auto depth = arguments.choice<int>("--depth", {{"8u", CV_8U}, {"16u", CV_16U}, {"32f", CV_32F}});
    if (depth) request_.outputType = &sampleTypeOf(*depth);
    arguments.allowOneOf({"--flatten", "--drop-alpha"});
    arguments.allowOneOf({"--force", "--skip-existing"});
    if (request_.rescale && !depth) throw UsageError("--rescale needs --depth");
}

FileReport FileProcessor::process(const Job& job, bool makeFolders, const std::function<void(double)>& progress) {
    FileReport report;
    try {
        if (job.unreadable) throw std::system_error(job.unreadable, "cannot read");
        requireWritable(job.output, writing_.replace);
        if (preview_) requireWritable(*preview_, writing_.replace);
        if (makeFolders && fs::exists(job.input)) fs::create_directories(job.output.parent_path());
        return convert(job, progress);
    } catch (const std::exception& error) {
        // The output may also have appeared meanwhile, from another run on the same folder.
        std::error_code ignored;
        const bool isThere = dynamic_cast<const OutputExists*>(&error) != nullptr && fs::exists(job.output, ignored);
        report.status = skipExisting_ && isThere ? FileReport::Status::Skipped : FileReport::Status::Failed;
        if (report.status == FileReport::Status::Failed) report.messages.add(describe(error));
    }
    return report;
}

Operation FileProcessor::operationFor(const Survey& file) {
    Operation operation = operation_;
    operation.apply = [this, apply = operation_.survey ? operation_.survey(file) : operation_.apply](const Task& task) {
        const std::lock_guard lock(turn_);
        dropStalePlans(task.image);
        return apply(task);
    };
    return operation;
}

FileReport FileProcessor::convert(const Job& job, const std::function<void(double)>& progress) {
    FileReport report;
    ImageReader reader(job.input);
    Layout layout = reader.layout();
    if (operation_.voxel) layout.setVoxel(*operation_.voxel);
    const std::vector<Run> runs =
        operation_.takesVolumes ? layout.runsAlong(Axis::kSlice, report.messages) : layout.singlePages();
    ImageWriter writer(job.output, layout, writing_);
    std::optional<ImageWriter> preview;
    std::vector<Json> runFacts;
    Clipping clipping;
    const double surveyShare = operation_.survey ? 0.5 : 0;
    const Operation operation = operationFor({job.input, reader, report.messages, [&](double share) {
                                                  if (progress) progress(surveyShare * share);
                                              }});
    for (size_t index = 0; index < runs.size(); ++index) {
        const Run& run = runs[index];
        Request request = request_;
        request.format = &formatOf(job.output);
        request.slices = run.count;
        request.place = layout.placeOf(run);
        request.page = run.first;
        request.wantsDetail = preview_ && index == 0;
        if (progress) {
            request.progress = [&](double share) {
                progress(surveyShare + (1 - surveyShare) * (double(index) + share) / double(runs.size()));
                return true;
            };
        }
        const auto prepared = [&](Image input) {
            if (backdrop_) input.flatten(*backdrop_);
            if (dropAlpha_) input.dropAlpha();
            return input;
        };
        const auto inMemory = [&] {
            const Image input = prepared(reader.read(run));
            Applied applied = applyOperation(operation, input, request, clipping);
            if (applied.outcome.kind == Outcome::Kind::Chart && writer.leaveOutMetadata(input.metadata)) {
                report.messages.add("not kept: the input's metadata, which does not describe a picture of frequencies");
            }
            for (int slice = 0; slice < run.count; ++slice)
                writer.write(run.page(slice), applied.image.slice(slice, run.count));
            if (request.wantsDetail) {
                preview.emplace(*preview_, Layout::plain(1), WriteOptions{writing_.replace, writing_.quality})
                    .write(0, imageOfPicture(previewSheet(input, applied, request)));
            }
            return applied;
        };
        const auto throughDisk = [&] {
            // Rows are held several times over as floats, and should leave most of the memory to the operation.
            constexpr double kMemoryPerValue = 400;
            const double mostValues = writer.takesPortions() ? *operation_.memory / kMemoryPerValue : HUGE_VAL;
            return applyThroughDisk(
                operation, request, clipping, job.output,
                [&](int slice, int top) {
                    return prepared(reader.read(run.page(slice), {top, mostValues}));
                },
                [&](int slice, const Image& rows) { writer.write(run.page(slice), rows); });
        };
        const Applied applied = operation_.streams ? throughDisk() : inMemory();
        const Outcome& outcome = applied.outcome;
        report.backend = outcome.backend;
        report.messages.add(outcome.notes);
        const std::string name = runs.size() > 1 ? text("page ", run.first + 1, ": ") : "";
        for (const std::string& line : outcome.results) report.results.push_back(name + line);
        if (index == 0) report.facts = factsOf(layout, applied, operation_.streams ? 1 : run.count);
        if (runs.size() > 1 && !outcome.facts.empty()) runFacts.push_back(outcome.facts);
        if (progress) request.progress(1);
    }
    if (!runFacts.empty()) report.facts.add("per_page", runFacts);
    const bool couldRescale = request_.outputType != nullptr && !request_.rescale;
    report.messages.add(
        clipping.notes(text("; --depth 32f keeps them", couldRescale ? ", and --rescale maps white to white" : "")));
    report.messages.add(reader.notes());
    if (preview) preview->commit();
    report.messages.add(writer.commit());
    return report;
}

/// The library would keep the plans of every size, up to gigabytes. A batch keeps the present size's and a few more.
void FileProcessor::dropStalePlans(const cv::Mat& image) {
    constexpr size_t kSpareBytes = size_t{64} << 20;
    if (std::exchange(latestSize_, image.size()) != image.size() && gp::cacheBytes() > kSpareBytes) gp::clearCache();
}

}  // namespace app
