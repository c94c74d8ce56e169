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
    std::vector<std::string> messages;  ///< Notes, or the error.
};

/// Takes files from input to output, a page at a time.
///
/// Many threads call process() at once. They decode and encode side by side but take turns at the operation, so that
/// one set of plans and work areas serves them all.
class FileProcessor {
public:
    FileProcessor(const Arguments& arguments, Operation operation);

    /// Reports a failure rather than throwing. `progress`, which may be empty, gets the share of the file that is done.
    FileReport process(const Job& job, bool makeFolders, const std::function<void(double)>& progress);

private:
    void convert(const Job& job, const std::function<void(double)>& progress, FileReport& report);
    Outcome applyInTurn(const Task& task);
    cv::Mat toOutputType(Outcome& outcome) const;

    Operation operation_;
    gp::Backend backend_;
    std::optional<int> depth_;
    bool rescale_;
    bool dropAlpha_;
    bool skipExisting_;
    WriteOptions writing_;
    std::optional<fs::path> preview_;
    std::mutex turn_;
};

}  // namespace app
