#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "batch/batch.hpp"
#include "batch/file_processor.hpp"
#include "commands/commands.hpp"
#include "commands/frame_sums.hpp"
#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "program/console.hpp"

namespace app {
namespace {

/// Takes `count` frames, one below the other.
using FrameSink = std::function<void(Image frames, int count)>;

/// A file's pages as a record in time.
struct Record {
    Series series;
    size_t time;

    Record(const Layout& layout, bool isOneOfMany, Notes& notes) : series(layout.series[0]) {
        if (layout.series.size() > 1) {
            throw std::runtime_error(
                text("it holds ", layout.series.size(), " separate images, where one record is needed"));
        }
        // Files with channels and no time axis are each one time point.
        const bool isTimePoint = isOneOfMany && series.length(Axis::kChannel) > 1 && series.length(Axis::kTime) == 1;
        if (isTimePoint && !series.find(Axis::kTime)) series.axes.insert(series.axes.begin(), {Axis::kTime, 1});
        time = isTimePoint ? *series.find(Axis::kTime) : series.axisFor(Axis::kTime, notes);
    }

    /// Each channel and slice is a record of its own.
    std::vector<Run> runs() const { return runsAlong(series, time); }
};

/// Streams one of a file's `runCount` runs.
void streamImage(ImageReader& reader, size_t run, size_t runCount, bool isOneOfMany, const FrameSink& sink,
                 Notes& notes) {
    const std::vector<Run> runs = Record(reader.layout(), isOneOfMany, notes).runs();
    if (runs.size() != runCount) throw std::runtime_error("its channels or slices differ from the first file's");
    for (int frame = 0; frame < runs[run].count; ++frame) sink(reader.read(runs[run].page(frame)), 1);
}

void streamRaw(const fs::path& path, cv::Size size, const FrameSink& sink) {
    const std::unique_ptr<FILE, int (*)(FILE*)> opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"),
                                                       std::fclose);
    FILE* file = path == "-" ? stdin : opened.get();
    if (file == nullptr) throw std::system_error(errno, std::generic_category(), "cannot read");
    // Small frames go several at a time, or the calls would cost more than the sums.
    constexpr size_t kChunkBytes = size_t{8} << 20;
    const size_t frameBytes = sizeof(float) * size.width * size.height;
    const size_t chunkFrames = std::clamp<size_t>(kChunkBytes / frameBytes, 1, kMaxSide / size.height);
    cv::Mat chunk = allocateImage(size.width, size.height * chunkFrames, CV_32F);
    while (const size_t bytes = std::fread(chunk.data, 1, chunkFrames * frameBytes, file)) {
        if (bytes % frameBytes != 0) {
            throw std::runtime_error(text("it ends mid-frame, ", counted(bytes % frameBytes, "byte"), " into the ",
                                          frameBytes, " of a ", sizeText(size), " float32 frame"));
        }
        const auto count = static_cast<int>(bytes / frameBytes);
        sink(Image::plain(chunk.rowRange(0, count * size.height)), count);
    }
    if (std::ferror(file) != 0) throw std::system_error(errno, std::generic_category(), "cannot read");
}

std::vector<fs::path> listInputs(const Arguments& arguments) {
    arguments.required("IN");
    std::vector<fs::path> files;
    for (const fs::path input : arguments.all("IN")) {
        if (input == "-" && !arguments.has("--raw")) throw UsageError("standard input needs --raw WxH");
        const bool listed = !arguments.has("--raw") && fs::is_directory(input);
        for (const Job& job : listed ? listImages(input, false) : std::vector{Job{input, {}}})
            files.push_back(job.input);
    }
    return files;
}

/// Returns the number of frames for the progress bar, or 0 where it is not known.
size_t countFrames(const std::vector<fs::path>& files, std::optional<cv::Size> raw, const Layout& first) {
    if (files.size() > 1)
        return raw || findFormat(files[0]) == nullptr || findFormat(files[0])->isTiff() ? 0 : files.size();
    if (!raw) return first.pageCount();
    return fs::is_regular_file(files[0]) ? fs::file_size(files[0]) / (sizeof(float) * raw->width * raw->height) : 0;
}

gp::RunningDftOptions readOptions(const Arguments& arguments) {
    gp::RunningDftOptions options;
    options.sign = arguments.choice<int>("--sign", {{"-1", -1}, {"1", 1}, {"+1", 1}}).value_or(-1);
    options.damping = arguments.get("--damping", parseNonNegative).value_or(0);
    options.scale = arguments.get("--scale", parseNumber).value_or(1);
    options.t0 = arguments.get("--t0", parseNumber).value_or(0);
    return options;
}

void warnOfAliasing(const std::vector<double>& frequencies, double dt, Notes& notes) {
    for (const double frequency : frequencies) {
        if (std::abs(frequency) <= 0.5 / dt) continue;
        notes.add(text("warning: frequency ", frequency, " is above the Nyquist limit 1/(2*dt) = ", 0.5 / dt,
                       ", so it aliases to ", std::remainder(frequency, 1 / dt)));
    }
}

Json factsOf(const gp::RunningDft& sums, const fs::path& output, const Layout& layout) {
    Json json;
    json.add("output", output.string()).add("status", "done").add("backend", backendName(sums.backend()));
    json.add("width", sums.size().width).add("height", sums.size().height).add("pages", layout.pageCount());
    json.add("axes", layout.series[0].axesText()).add("frames", static_cast<size_t>(sums.frameCount()));
    return json.add("frequencies", sums.frequencies());
}

int run(const Arguments& arguments) {
    const auto frequencies = arguments.required("--frequencies", parseFrequencies);
    const double dt = arguments.required("--dt", parsePositive);
    const auto raw = arguments.get("--raw", parseSize);
    gp::RunningDftOptions options = readOptions(arguments);
    const fs::path output = arguments.required("-o");
    if (findFormat(output) == nullptr || !formatOf(output).isTiff()) {
        throw UsageError(text("-o ", output.string(), " is not a .tif, which the pages of floats need"));
    }
    const std::vector<fs::path> files = listInputs(arguments);
    requireUsable(arguments.backend());
    requireWritable(output, arguments.has("--force"));
    Notes warnings;
    warnOfAliasing(frequencies, dt, warnings);

    // The output is laid out as the first file is, with the fields in the place of time.
    Notes notes;
    std::optional<ImageReader> first;
    if (!raw) first.emplace(namingFile(files[0], [&] { return ImageReader(files[0]); }));
    Layout layout = raw ? Layout::plain(1) : first->layout();
    Record fields = namingFile(files[0], [&] { return Record(layout, files.size() > 1, notes); });
    Progress progress(countFrames(files, raw, layout), "frames");
    fields.series.axes[fields.time].length = 2 * static_cast<int>(frequencies.size());
    layout.series = {fields.series};
    layout.hasSamePages = false;
    ImageWriter writer(output, layout, readWriteOptions(arguments));  // a bad path fails before the long part
    printNotes(warnings);

    Json json;
    const std::vector<Run> runs = fields.runs();
    for (size_t run = 0; run < runs.size(); ++run) {
        FrameSums sums([&](cv::Size size, int channels) {
            options.channels = channels;
            return gp::RunningDft(size, frequencies, dt, options, arguments.backend());
        });
        const FrameSink add = [&](Image frames, int count) {
            sums.add(std::move(frames), count);
            progress.advance(count);
        };
        for (const fs::path& file : files) {
            namingFile(file == "-" ? "standard input" : file, [&] {
                if (raw) return streamRaw(file, *raw, add);
                std::optional<ImageReader> later;
                ImageReader& reader = &file == files.data() ? *first : later.emplace(file);
                streamImage(reader, run, runs.size(), files.size() > 1, add, notes);
                notes.add(reader.notes(), file.string() + ": ");
            });
        }
        if (run == 0) json = factsOf(sums.first(), output, layout);
        for (int index = 0; index < runs[run].count / 2; ++index) {
            const std::array<Image, 2> parts = sums.read(index, arguments.has("--polar"));
            for (const int part : {0, 1}) writer.write(runs[run].page(2 * index + part), parts[part]);
        }
    }
    notes.add(writer.commit());
    printNotes(notes);
    warnings.add(notes);
    if (arguments.has("--json")) printResult(json.add("notes", warnings.list()).line());
    return kDone;
}

}  // namespace

Command runningDftCommand() {
    return {"running-dft",
            "Sum each pixel's spectrum at a few frequencies over a record of any length",
            {"gpuproc running-dft stack.tif -o fields.tif --frequencies 5,12.5 --dt 0.01",
             "cat record.f32 | gpuproc running-dft - --raw 64x48 -o lock-in.tif --frequencies 5 --dt 0.01 --polar"},
            {{"IN", "", "Frames in order: images, multi-page TIFFs, folders, or raw files (- is standard input)", true},
             {"-o", "OUT.tif", "A float TIFF with a real and an imaginary page for each frequency"},
             {"--frequencies", "F,F,...", "In cycles per unit of time"},
             {"--dt", "DT", "The time from frame to frame"},
             {"--damping", "S", "Weigh each frame by exp(-S t) [0]"},
             {"--sign", "-1|1", "Of the exponent [-1]"},
             {"--scale", "X", "A factor on the sums [1]"},
             {"--t0", "T", "The time of the first frame [0]"},
             {"--raw", "WxH", "The inputs are bare float32 frames of this size"},
             {"--polar", nullptr, "Write amplitude and phase instead"},
             kCompression,
             kStrip,
             kForce},
            run};
}

}  // namespace app
