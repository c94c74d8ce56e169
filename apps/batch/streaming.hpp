#pragma once

#include "batch/apply.hpp"
#include "files/pending_file.hpp"

namespace app {

/// applyOperation() for a volume, with only a slice of it in memory at a time. Each is read twice: for its values,
/// which wait in scratch files beside `output`, and again for all else that it means. Returns what became of the last
/// one.
Applied applyThroughDisk(const Operation& operation, const Request& request, Clipping& clipping, const fs::path& output,
                         const std::function<Image(int slice)>& read,
                         const std::function<void(int slice, const Image&)>& write);

}  // namespace app
