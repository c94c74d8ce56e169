#pragma once

#include "gpu/context.hpp"

namespace cv::gpuproc {

/// Where work runs and its memory lives: the host, or a stream of the current CUDA context.
struct Site {
    const gpu::Context* context = nullptr;
    gpu::StreamHandle stream = nullptr;

    bool onGpu() const { return context != nullptr; }
    /// -1 for the host.
    int device() const { return context ? context->device() : -1; }
};

}  // namespace cv::gpuproc
