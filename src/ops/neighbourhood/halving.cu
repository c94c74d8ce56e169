// A step down a pyramid of integers. A thread owns one value across in all of a tile's rows, and weighs each source row
// once.
#include "ops/neighbourhood/steps.hpp"
#include "ops/neighbourhood/tile.cuh"

namespace cv::gpuproc::ops::neighbourhood {
namespace {

constexpr int kTaps = 5;
constexpr int kRows = 8;
constexpr int kSourceRows = 2 * kRows + kTaps - 2;
constexpr int kWarps = 8;
constexpr int kThreads = kWarps * gpu::kWarp;
/// Whole pixels and whole pieces, whatever the channels.
constexpr int kValues = 240;
constexpr int kSpan = 512;

template <class T>
__global__ void __launch_bounds__(kThreads)
    halvingKernel(const __grid_constant__ PaddedSource padded, const __grid_constant__ ResultTiling tiling) {
    using Sum = SumOf<T>;
    gpu::awaitPredecessor();
    const ResultTile tile(tiling);
    if (tile.rows <= 0) return;
    const int channels = tiling.dst.channels;
    const SharedTile results{gpu::dynamicShared<unsigned char>(), kValues * sizeof(T)};
    const SharedTile source{results.row<unsigned char>(kRows), kSpan * sizeof(T)};
    loadTile<T, kWarps, divideUp(kSourceRows, kWarps)>(padded, 2 * tile.left, 2 * tile.top,
                                                       2 * tile.values + (kTaps - 2) * channels, kSourceRows, source);
    __syncthreads();
    GPUPROC_NO_UNROLL
    for (int x = int(threadIdx.x); x < tile.values; x += kThreads) {
        const int first = x + pixelOf(x, channels) * channels;
        Sum sums[kSourceRows];
        GPUPROC_UNROLL
        for (int y = 0; y < kSourceRows; ++y) {
            const auto at = [&](int tap) { return Sum(source.row<T>(y)[first + tap * channels]); };
            sums[y] = binomialSum(at);
        }
        GPUPROC_UNROLL
        for (int y = 0; y < kRows; ++y) {
            const auto at = [&](int tap) { return sums[2 * y + tap]; };
            results.row<T>(y)[x] = descaled<T, 8>(binomialSum(at));
        }
    }
    __syncthreads();
    storeTile<kWarps, kRows>(results, tile, tiling.dst);
}

}  // namespace

void launchHalving(gpu::StreamHandle stream, const PaddedSource& padded, const View& dst) {
    visitDepth<uint8_t, uint16_t, int16_t>(dst.depth, [&](auto value) {
        using T = decltype(value);
        const ResultTiling tiling(dst, kValues, 0, kRows);
        const size_t sharedBytes = (kRows * kValues + kSourceRows * kSpan) * sizeof(T);
        launchKernel(halvingKernel<T>, {tiling.blocks(), dim3(kThreads), sharedBytes}, stream, padded, tiling);
    });
}

}  // namespace cv::gpuproc::ops::neighbourhood
