// The caches give way when the GPU is full.
#pragma once

#include <optional>

#include "core/function_ref.hpp"
#include "gpu/portable.hpp"

namespace cv::gpuproc {

/// Runs `attempt`. If GPU memory runs out, drops the caches and runs it once more. `stream` is the call's, if it has
/// one.
void retryAfterDroppingCaches(FunctionRef<void()> attempt, std::optional<gpu::StreamHandle> stream = {});

}  // namespace cv::gpuproc
