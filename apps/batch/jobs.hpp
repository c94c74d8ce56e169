// Decides which files a run reads and writes, before any work.
#pragma once

#include <filesystem>
#include <vector>

#include "program/arguments.hpp"

namespace app {

namespace fs = std::filesystem;

struct Job {
    fs::path input;
    fs::path output;
    std::error_code unreadable = {};  ///< Why the input, a folder, could not be listed.
};

/// Lists a folder's images, without hidden ones, in natural order: frame2 comes before frame10. A folder that cannot
/// be listed is among them, so that it fails in its turn. The outputs are relative paths.
std::vector<Job> listImages(const fs::path& folder, bool recursive);

struct Jobs {
    std::vector<Job> list;
    bool toFolder = false;
};

/// Reads IN, -o, --format, --recursive and --shard. `extension` is the default of --format, or null.
Jobs planJobs(const Arguments& arguments, const char* extension);

}  // namespace app
