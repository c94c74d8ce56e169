// Decides which files a run reads and writes, before any work.
#pragma once

#include <filesystem>
#include <vector>

#include "program/arguments.hpp"

namespace app {

namespace fs = std::filesystem;

/// Lists a folder's images, without hidden ones, in natural order: frame2 comes before frame10.
std::vector<fs::path> listImages(const fs::path& folder, bool recursive);

struct Job {
    fs::path input;
    fs::path output;
};

struct Jobs {
    std::vector<Job> list;
    bool toFolder = false;
};

/// Reads IN, -o, --format, --recursive and --shard. `extension` is the default of --format, or null.
Jobs planJobs(const Arguments& arguments, const char* extension);

}  // namespace app
