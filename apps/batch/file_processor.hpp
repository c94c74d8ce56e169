#pragma once

#include <mutex>

#include "batch/jobs.hpp"
#include "batch/operation.hpp"
#include "files/writer.hpp"

namespace app {

struct FileReport {
    enum class Status { Done, Skipped, Failed };
    Status status = Status::Done;
    gp::Backend backend = gp::Backend::Auto;
    Json facts;
    std::vector<std::string> results;
    Notes messages;  ///< Notes, or the error.
};

/// Reads --force, --quality, --compression and --strip.
WriteOptions readWriteOptions(const Arguments& arguments);

/// Takes files from input to output, a page or a volume at a time.
///
/// Many threads call process() at once. They decode and encode side by side but take turns at the operation, so that
/// one set of plans and work areas serves them all.
class FileProcessor {
public:
    FileProcessor(const Arguments& arguments, const Operation& operation);

    /// Reports a failure rather than throwing. `progress`, which may be empty, gets the share of the file that is done.
    FileReport process(const Job& job, bool makeFolders, const std::function<void(double)>& progress);

private:
    FileReport convert(const Job& job, const std::function<void(double)>& progress);
    Operation operationFor(const Survey& file);
    void dropStalePlans(const cv::Mat& image);

    Operation operation_;
    Request request_;
    bool dropAlpha_;
    std::optional<double> backdrop_;
    bool skipExisting_;
    WriteOptions writing_;
    std::optional<fs::path> preview_;
    std::mutex turn_;
    cv::Size latestSize_;
};

}  // namespace app
