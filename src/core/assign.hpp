// The GPU's side of DeviceMat's setTo, copyTo and convertTo. On the CPU they are cv::Mat's.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc {

/// Sets each value of `to` from `from` or the pattern, or where the mask is 0 from `otherwise` or to 0.
/// Views that are not wanted have no data.
struct Assignment {
    /// A multiple of 16 bytes and of every pixel of up to four channels.
    static constexpr int kPatternBytes = 96;

    View to;
    View from;
    View mask;
    View otherwise;
    Pack<unsigned char, kPatternBytes> pattern;
};

void assignOnGpu(gpu::StreamHandle stream, const Assignment& assignment);

/// to = saturate(from * alpha + beta), between any two depths.
void convertOnGpu(gpu::StreamHandle stream, const View& from, const View& to, double alpha, double beta);

}  // namespace cv::gpuproc
