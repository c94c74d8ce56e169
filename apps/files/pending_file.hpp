#pragma once

#include <filesystem>
#include <vector>

namespace app {

namespace fs = std::filesystem;

/// Makes Ctrl-C and its kin remove every pending file before the process ends.
void removePendingFilesOnSignals();

/// Throws unless `target` may be written: it is new, or `replace` is set.
void requireWritable(const fs::path& target, bool replace);

/// An output that appears whole or not at all: a hidden file beside the target, renamed by commit().
class PendingFile {
public:
    PendingFile(fs::path target, bool replace);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    int descriptor() const { return descriptor_; }
    void write(const std::vector<unsigned char>& bytes);
    void commit();

    /// Throws an error that names the target and the cause in errno.
    [[noreturn]] void fail() const;

private:
    fs::path target_;
    fs::path temporary_;
    bool replace_;
    int descriptor_ = -1;
};

}  // namespace app
