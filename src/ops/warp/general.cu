// Any warp, pixel by pixel with the plain Sampler: cubic and Lanczos filters, transparent borders, and rarer frames.
// The inside of an 8-bit image has the shortcut of wide_words.cuh.
#include "ops/warp/wide_words.cuh"

namespace cv::gpuproc::ops::warp {
namespace {

struct Shared {
    Map map;
    GridWeights weights;
    GridPoint affineRows[kMostTileRows];
};

/// A warp takes 16x2 pixels at a time, whose taps lie close together at any angle.
constexpr int kLanesAcross = 16;

template <class T, class Launch>
__global__ void __launch_bounds__(kThreads) generalKernel(const __grid_constant__ Launch launch) {
    gpu::awaitPredecessor();
    const Work work = launch.work();
    if (!beginTile(launch, work)) return;
    Shared& shared = *gpu::dynamicShared<Shared>();
    if (threadIdx.x < kGrid) shared.weights.fill(launch.sampling.interpolation, int(threadIdx.x));
    if (threadIdx.x == kGrid) shared.map = launch.mapOf(work);
    __syncthreads();

    const Sampler<T, Launch::kWritesBlob> sampler(*work.source, launch.sampling, &shared.weights);
    const int channels = work.source->channels;
    const int lane = int(threadIdx.x) % gpu::kWarp;
    const int x = int(blockIdx.x) * kTileWidth + int(threadIdx.x) / gpu::kWarp * kLanesAcross + lane % kLanesAcross;
    const int top = int(blockIdx.y) * launch.tileRows;
    const int bottom = x < work.sink.width ? lesser(top + launch.tileRows, work.sink.height) : 0;
    const Interpolation filter = launch.sampling.interpolation;
    const MapKind kind = shared.map.kind;
    const bool takesWords = std::is_same_v<T, uint8_t> && !Launch::kWritesBlob && filter > Interpolation::Linear &&
                            shared.map.rounding == Rounding::ToGrid && kind != MapKind::Nowhere;
    GridPoint column{};
    if (takesWords && kind == MapKind::Affine) {
        column = shared.map.affineColumn(x);
        if (const int y = int(threadIdx.x); y < launch.tileRows) shared.affineRows[y] = shared.map.affineRow(top + y);
        __syncthreads();
    }
    GPUPROC_KEEP_LOOP
    for (int y = top + lane / kLanesAcross; y < bottom; y += gpu::kWarp / kLanesAcross) {
        if constexpr (Launch::kWritesBlob) {
            const Pixel<T> pixel = sampler.sample(shared.map, x, y, {});
            GPUPROC_KEEP_LOOP
            for (int channel = 0; channel < channels; ++channel) {
                pixels::storeInBlob(launch.format, work.sink, x, y, launch.format.swapped(channel), channels,
                                    float(pixel.values[channel]));
            }
        } else {
            T* to = reinterpret_cast<T*>(work.sink.data + size_t(y) * work.sink.step) + x * channels;
            if constexpr (std::is_same_v<T, uint8_t>) {
                const auto point = [&] {
                    return kind == MapKind::Affine ? Map::pointOf(column, shared.affineRows[y - top])
                                                   : shared.map.gridPoint(x, y);
                };
                if (takesWords && blendWideWords(work.source->frame, filter, point(), shared.weights, to)) continue;
            }
            sampler.write(shared.map, x, y, to);
        }
    }
}

}  // namespace

void launchGeneral(gpu::StreamHandle stream, const ImageJob& job) {
    visitDepth<uint8_t, uint16_t, int16_t, float>(job.source.frame.depth, [&](auto zero) {
        launchTiles(generalKernel<decltype(zero), ImageLaunch>, sizeof(Shared), stream, job);
    });
}

void launchGeneral(gpu::StreamHandle stream, const BlobJob& job) {
    visitDepth<uint8_t, uint16_t, float>(job.depth, [&](auto zero) {
        launchTiles(generalKernel<decltype(zero), BlobLaunch>, sizeof(Shared), stream, job);
    });
}

}  // namespace cv::gpuproc::ops::warp
