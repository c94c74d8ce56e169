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
        if (isNew) continue;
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
        for (const fs::path& file : listImages(input, recursive)) {
            jobs.push_back({file, folder / file.lexically_relative(input)});
        }
    }
    for (Job& job : jobs) {
        if (extension != nullptr) job.output.replace_extension(extension);
    }
    requireDistinctOutputs(jobs);
    return jobs;
}

}  // namespace

std::vector<fs::path> listImages(const fs::path& folder, bool recursive) {
    std::vector<fs::path> images;
    size_t others = 0;
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        const bool hidden = entry->path().filename().native().front() == '.';
        if (hidden || !recursive) entry.disable_recursion_pending();
        const bool subfolder = isFolder(entry->path());
        if (!hidden && !subfolder && findFormat(entry->path()) != nullptr) {
            images.push_back(entry->path());
        } else if (!hidden && !(subfolder && recursive)) {
            ++others;
        }
    }
    if (images.empty()) throw std::runtime_error(folder.string() + ": no PNG, JPEG, TIFF, WebP, BMP or PNM files");
    if (others > 0) {
        printMessage(text(folder.string(), ": passing over ", counted(others, "item"), "; only image files are read"));
    }
    std::sort(images.begin(), images.end(),
              [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return images;
}

Jobs planJobs(const Arguments& arguments, const char* extension) {
    const fs::path first = arguments.required("IN");
    const fs::path output = arguments.required("-o");
    const Shard shard = arguments.get("--shard", parseShard).value_or(Shard());
    const auto format = arguments.get("--format", [](const std::string& name) { return &formatOf("name." + name); });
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
