#include "batch/batch.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <set>

#include "batch/file_processor.hpp"
#include "inputs/input_files.hpp"
#include "program/console.hpp"

namespace app {
namespace {

using Status = FileReport::Status;

constexpr Flag kFileFlags[] = {
    kImageInputs,
    {"-o", "OUT", "The output: a file, or a folder for any number of inputs"},
};

constexpr Flag kBatchFlags[] = {
    {"--depth", "8u|16u|32f", "Change the depth and keep the values [the input's]"},
    {"--rescale", nullptr, "With --depth, map white to white: 255, 65535 or 1.0"},
    {"--flatten", "white|black", "Lay an image with alpha over this colour"},
    {"--drop-alpha", nullptr, "Leave out the alpha channel, which bares the colours under it"},
    {"--format", "EXTENSION", "The format of files written to a folder [each input's]"},
    {"--quality", "1-100", "Of JPEG [95] and WebP [lossless]"},
    kCompression,
    kStrip,
    {"--preview", "FILE", "Also write a labelled sheet that shows what was done"},
    kForce,
    {"--skip-existing", nullptr, "Resume: leave out inputs whose output exists"},
    {"--shard", "I/N", "Take every Nth file; count I from 0 or from 1"},
    {"--recursive", nullptr, "Enter subfolders, and mirror them in the output"},
    {"--jobs", "N", "How many files are in memory at once [one per core]"},
};

/// Prints the files' reports in the order of the inputs, however they finish.
class Reporter {
public:
    Reporter(const Jobs& jobs, bool json) : jobs_(jobs), json_(json) {}

    void add(size_t index, FileReport report) {
        const std::lock_guard lock(mutex_);
        waiting_.emplace(index, std::move(report));
        while (auto next = waiting_.extract(printed_)) print(jobs_.list[printed_++], next.mapped());
    }

    bool anyFailed() const { return counts_.count(Status::Failed) != 0; }

    void printSummary(double seconds) {
        std::string sides;
        for (const char* side : backends_) sides += text(sides.empty() ? " on " : " and ", side);
        const auto count = [&](Status status) { return counts_.count(status) != 0 ? counts_[status] : 0; };
        printMessage(text(counted(count(Status::Done), "file"), " written", sides, cv::format(" in %.1f s, ", seconds),
                          count(Status::Skipped), " skipped, ", count(Status::Failed), " failed"));
    }

private:
    void print(const Job& job, FileReport& report) {
        ++counts_[report.status];
        if (report.status == Status::Done) backends_.insert(backendName(report.backend));
        const std::string name = printable(job.input.string()) + ": ";
        for (const std::string& message : report.messages.list()) printMessage(name + message);
        if (!json_) {
            for (const std::string& line : report.results) printResult(jobs_.toFolder ? name + line : line);
            return;
        }
        constexpr const char* kStatusNames[] = {"done", "skipped", "failed"};
        Json json;
        json.add("input", job.input.string()).add("output", job.output.string());
        json.add("status", kStatusNames[static_cast<int>(report.status)]).merge(report.facts);
        if (report.status == Status::Failed) json.add("error", report.messages.list().front());
        if (report.status == Status::Done) json.add("notes", report.messages.list());
        printResult(json.line());
    }

    const Jobs& jobs_;
    bool json_;
    std::mutex mutex_;
    std::map<size_t, FileReport> waiting_;
    size_t printed_ = 0;
    std::map<Status, size_t> counts_;
    std::set<const char*> backends_;
};

/// The operation is made before any image is read, so what the library refuses here is a flag.
Operation prepare(const ImageCommand& command, const Arguments& arguments) {
    try {
        return command.prepare(arguments);
    } catch (const cv::Exception& error) {
        throw UsageError(error.err);
    }
}

void requireRoomForPreview(const Operation& operation, const Jobs& jobs, const fs::path& preview) {
    if (jobs.list.size() > 1 && !operation.survey) throw UsageError("--preview takes a single input");
    for (const Job& job : jobs.list) {
        if (isSamePlace(job.output, preview)) {
            throw UsageError("--preview and -o name the same file");
        }
    }
}

int runBatch(const ImageCommand& command, const Arguments& arguments) {
    const Operation operation = prepare(command, arguments);
    // Two threads even on one core, so that waiting for the disk or the GPU overlaps with decoding.
    const int threads =
        arguments.integer("--jobs", 1, 1024).value_or(operation.memory ? 1 : std::clamp(cv::getNumberOfCPUs(), 2, 32));
    FileProcessor processor(arguments, operation);
    const Jobs jobs = planJobs(arguments, operation.extension);
    if (arguments.has("--preview")) requireRoomForPreview(operation, jobs, arguments.required("--preview"));
    requireUsable(arguments.backend());

    Reporter reporter(jobs, arguments.has("--json"));
    Progress progress(jobs.list.size(), "files");
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t index = next++; index < jobs.list.size(); index = next++) {
            double reached = 0;
            const std::function<void(double)> reach = [&](double share) {
                progress.advance(share - reached);
                reached = share;
            };
            FileReport report =
                processor.process(jobs.list[index], jobs.toFolder, progress.visible() ? reach : nullptr);
            report.status == Status::Skipped ? progress.skip() : reach(1);
            reporter.add(index, std::move(report));
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<size_t>(threads, jobs.list.size())) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (auto& helper : helpers) helper.get();
    if (jobs.list.size() > 1 && !arguments.has("--json")) reporter.printSummary(progress.seconds());
    return reporter.anyFailed() ? kFailed : kDone;
}

}  // namespace

Command batchCommand(const ImageCommand& command) {
    std::vector<Flag> flags(std::begin(kFileFlags), std::end(kFileFlags));
    flags.insert(flags.end(), command.flags.begin(), command.flags.end());
    flags.insert(flags.end(), std::begin(kBatchFlags), std::end(kBatchFlags));
    return {command.name, command.summary, command.examples, flags,
            [command](const Arguments& arguments) { return runBatch(command, arguments); }};
}

}  // namespace app
