#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <opencv2/gpuproc/running_dft.hpp>

#include "batch/batch.hpp"
#include "batch/jobs.hpp"
#include "commands/commands.hpp"
#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "files/writer.hpp"
#include "program/console.hpp"

namespace app {
namespace {

/// Takes `count` frames, one below the other.
using FrameSink = std::function<void(const cv::Mat& frames, int count)>;

void streamImage(const fs::path& path, const FrameSink& sink) {
    ImageReader reader(path);
    for (int page = 0; page < reader.pageCount(); ++page) {
        const cv::Mat frame = withoutAlpha(reader.read());
        sink(frame.depth() == CV_64F || frame.depth() == CV_32S ? converted(frame, CV_32F) : frame, 1);
    }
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
        sink(chunk.rowRange(0, count * size.height), count);
    }
    if (std::ferror(file) != 0) throw std::system_error(errno, std::generic_category(), "cannot read");
}

std::vector<fs::path> listInputs(const Arguments& arguments) {
    arguments.required("IN");
    std::vector<fs::path> files;
    for (const fs::path input : arguments.all("IN")) {
        if (input == "-" && !arguments.has("--raw")) throw UsageError("standard input needs --raw WxH");
        const bool listed = !arguments.has("--raw") && fs::is_directory(input);
        for (const fs::path& file : listed ? listImages(input, false) : std::vector{input}) files.push_back(file);
    }
    return files;
}

/// Returns the number of frames for the progress bar, or 0 where it is not known.
size_t countFrames(const std::vector<fs::path>& files, std::optional<cv::Size> raw) {
    if (files.size() > 1)
        return raw || findFormat(files[0]) == nullptr || findFormat(files[0])->isTiff() ? 0 : files.size();
    if (!fs::is_regular_file(files[0])) return 0;
    if (raw) return fs::file_size(files[0]) / (sizeof(float) * raw->width * raw->height);
    return namingFile(files[0], [&] { return ImageReader(files[0]).pageCount(); });
}

gp::RunningDftOptions readOptions(const Arguments& arguments) {
    gp::RunningDftOptions options;
    options.sign = arguments.choice<int>("--sign", {{"-1", -1}, {"1", 1}, {"+1", 1}}).value_or(-1);
    options.damping = arguments.get("--damping", parseNonNegative).value_or(0);
    options.scale = arguments.get("--scale", parseNumber).value_or(1);
    options.t0 = arguments.get("--t0", parseNumber).value_or(0);
    return options;
}

void warnOfAliasing(const std::vector<double>& frequencies, double dt) {
    for (const double frequency : frequencies) {
        if (std::abs(frequency) <= 0.5 / dt) continue;
        printMessage(text("warning: frequency ", frequency, " is above the Nyquist limit 1/(2*dt) = ", 0.5 / dt,
                          ", so it aliases to ", std::remainder(frequency, 1 / dt)));
    }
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
    const int fields = static_cast<int>(frequencies.size());
    ImageWriter writer(output, 2 * fields, {arguments.has("--force"), {}});  // a bad path fails before the long part
    warnOfAliasing(frequencies, dt);

    std::optional<gp::RunningDft> sums;
    Progress progress(countFrames(files, raw), "frames");
    const FrameSink add = [&](const cv::Mat& frames, int count) {
        if (!sums) {
            options.channels = frames.channels();
            sums.emplace(cv::Size(frames.cols, frames.rows / count), frequencies, dt, options, arguments.backend());
        }
        count == 1 ? sums->add(frames) : sums->addStack(frames, count);
        progress.advance(count);
    };
    for (const fs::path& file : files) {
        namingFile(file == "-" ? "standard input" : file,
                   [&] { raw ? streamRaw(file, *raw, add) : streamImage(file, add); });
    }
    if (!sums) throw std::runtime_error("the input holds no frames");

    for (int index = 0; index < fields; ++index) {
        cv::Mat first;
        cv::Mat second;
        arguments.has("--polar") ? sums->readPolar(index, first, second) : sums->read(index, first, second);
        writer.write(first);
        writer.write(second);
    }
    writer.commit();
    if (arguments.has("--json")) {
        Json json;
        json.add("output", output.string()).add("status", "done").add("backend", backendName(sums->backend()));
        json.add("width", sums->size().width).add("height", sums->size().height).add("pages", 2 * fields);
        printResult(json.add("frames", static_cast<size_t>(sums->frameCount())).add("frequencies", frequencies).line());
    }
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
             kForce},
            run};
}

}  // namespace app
