// Where core/reduce_each.hpp meets the kernels of core/reduce_each.cuh.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc {

/// How many blocks share one item's rectangle.
inline int blocksOfEach(int width, int height) {
    constexpr int kPointsPerBlock = 1 << 10;  // points are usually strips of several pixels
    return int(divideUp<int64_t>(int64_t{width} * height, kPointsPerBlock));
}

inline size_t slotsOfEach(int width, int height) { return 1 + size_t(blocksOfEach(width, height)); }

template <class Reduction>
void launchReductions(gpu::StreamHandle stream, int width, int height, int items, const Reduction& reduction,
                      typename Reduction::Result* slots);

}  // namespace cv::gpuproc
