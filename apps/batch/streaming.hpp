#pragma once

#include "batch/apply.hpp"
#include "files/pending_file.hpp"

namespace app {

/// applyOperation() for a page or a volume, with only a slice or some rows of it in memory at a time. Each is read
/// twice: for its values, which wait in scratch files beside `output`, and again for all else that it means. `read`
/// gives rows of a slice from `top` on, as many as it likes. Returns what became of the last ones.
Applied applyThroughDisk(const Operation& operation, const Request& request, Clipping& clipping, const fs::path& output,
                         const std::function<Image(int slice, int top)>& read,
                         const std::function<void(int slice, const Image&)>& write);

}  // namespace app
