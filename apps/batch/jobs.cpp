#include "batch/jobs.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "files/formats.hpp"
#include "program/console.hpp"

namespace app {
namespace {

bool isFolder(const fs::path& path) {
    std::error_code unreadable;  // reported when the file's turn comes
    return fs::is_directory(path, unreadable);
}

bool isWithin(const fs::path& path, const fs::path& folder) {
    const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder));
    return !relative.empty() && *relative.begin() != "..";
}

void requireDistinctOutputs(const std::vector<Job>& jobs) {
    std::map<std::string_view, const Job*> owners;
    for (const Job& job : jobs) {
        const auto [owner, isNew] = owners.emplace(job.output.native(), &job);
        if (isNew || job.unreadable) continue;
        throw UsageError(text(owner->second->input.string(), " and ", job.input.string(), " would both be written to ",
                              job.output.string(), "; rename one, or run them apart"));
    }
}

std::vector<Job> jobsForFolder(const Arguments& arguments, const fs::path& folder, const char* extension) {
    const bool recursive = arguments.has("--recursive");
    std::vector<Job> jobs;
    for (const fs::path input : arguments.all("IN")) {
        if (!isFolder(input)) {
            jobs.push_back({input, folder / input.filename()});
            continue;
        }
        if (recursive && isWithin(folder, input)) {
            throw UsageError("with --recursive, -o must lie outside the input folder, or results would be read again");
        }
        for (const Job& job : listImages(input, recursive))
            jobs.push_back({job.input, folder / job.output, job.unreadable});
    }
    for (Job& job : jobs) {
        if (extension != nullptr) job.output.replace_extension(extension);
    }
    requireDistinctOutputs(jobs);
    return jobs;
}

/// Links to folders are followed, except back into a folder that is being listed.
struct FolderWalk {
    fs::path root;
    bool recursive;
    std::vector<Job> images = {};
    size_t others = 0;
    std::vector<fs::path> entered = {};

    void enter(const fs::path& folder) {
        std::error_code error;
        const fs::path real = fs::canonical(folder, error);
        if (std::count(entered.begin(), entered.end(), real) != 0) {
            return printMessage(folder.string() + ": passing over a link to a folder above it");
        }
        entered.push_back(real);
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
            take(entry->path());
        }
        entered.pop_back();
        if (error) images.push_back({folder, folder.lexically_relative(root), error});
    }

    void take(const fs::path& path) {
        if (path.filename().native().front() == '.') return;
        const bool subfolder = isFolder(path);
        if (subfolder && recursive) return enter(path);
        if (subfolder || findFormat(path) == nullptr) {
            ++others;
        } else {
            images.push_back({path, path.lexically_relative(root)});
        }
    }
};

}  // namespace

std::vector<Job> listImages(const fs::path& folder, bool recursive) {
    FolderWalk walk{folder, recursive};
    walk.enter(folder);
    if (walk.images.empty()) throw std::runtime_error(folder.string() + ": no PNG, JPEG, TIFF, WebP, BMP or PNM files");
    if (walk.others > 0) {
        printMessage(
            text(folder.string(), ": passing over ", counted(walk.others, "item"), "; only image files are read"));
    }
    std::sort(walk.images.begin(), walk.images.end(),
              [](const Job& a, const Job& b) { return strverscmp(a.input.c_str(), b.input.c_str()) < 0; });
    return std::move(walk.images);
}

Jobs planJobs(const Arguments& arguments, const char* extension) {
    const fs::path first = arguments.required("IN");
    const fs::path output = arguments.required("-o");
    if (output == "-")
        throw UsageError("-o - is not supported: images go to files, so that they appear whole or not at all");
    const Shard shard = arguments.get("--shard", parseShard).value_or(Shard());
    const auto format = arguments.get("--format", [](const std::string& name) {
        return &formatOf((startsWith(name, ".") ? "name" : "name.") + name);
    });
    const bool many = arguments.all("IN").size() > 1 || isFolder(first);
    const bool namesFile = !isFolder(output) && (many ? findFormat(output) != nullptr : output.has_extension());

    std::vector<Job> all;
    if (!namesFile) {
        all = jobsForFolder(arguments, output, format ? (*format)->extension : extension);
    } else if (many) {
        throw UsageError(text("-o ", output.string(), " names one file, but several inputs need a folder"));
    } else if (format) {
        throw UsageError("--format is for output to a folder; a file's format follows from its extension");
    } else {
        formatOf(output);
        all.push_back({first, output});
    }
    Jobs jobs{{}, !namesFile};
    for (size_t i = shard.index; i < all.size(); i += shard.count) jobs.list.push_back(std::move(all[i]));
    return jobs;
}

}  // namespace app
