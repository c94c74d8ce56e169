#pragma once

#include "gpu/portable.hpp"

namespace cv::gpuproc {

/// Where work runs and its memory lives: the host, or a stream of the current device.
struct Site {
    static constexpr int kHost = -1;

    int device = kHost;
    gpu::StreamHandle stream = nullptr;

    bool onGpu() const { return device != kHost; }
};

}  // namespace cv::gpuproc
