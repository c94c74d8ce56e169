// Rows from a Source to their spectra, and from those to a Sink. One kernel does both, since its passes are most of it.
#include "spectral/rows.cuh"

namespace cv::gpuproc::spectral {
namespace {

__device__ __forceinline__ int placeOf(const RowJob& job, int x) { return job.folds ? folded(x, job.grid.width) : x; }

__device__ __forceinline__ void prefetchPixels(const RowJob& job, const Source& source) {
    constexpr uintptr_t kAlignment = 16;
    if (threadIdx.x >> job.spectra.groupBits != 0 || job.ahead == 0 || blockIdx.x + job.ahead >= job.blocks()) return;
    const RowGroup later(job, blockIdx.x + job.ahead);
    const int y = later.top + threadIdx.x;
    if (y >= job.grid.height || source.channelOf(later.plane) != 0) return;
    const auto* row = source.row<unsigned char>(job.folds ? unfolded(y, job.grid.height) : y, later.slice, later.plane);
    const int skipped = int(-reinterpret_cast<uintptr_t>(row) % kAlignment);
    const int bytes = (int(source.image.rowBytes()) - skipped) & -int(kAlignment);
    if (bytes > 0) gpu::prefetchToL2(row + skipped, bytes);
}

__device__ __forceinline__ void loadPixels(const RowJob& job, const RowGroup& group, const Tile& anyTile,
                                           const Source& source) {
    const RowLane lane(job, group, anyTile);
    if (!source.isPlain(job.grid)) {
        GPUPROC_ROLLED
        for (int x = lane.first; x < job.grid.width; x += lane.step) {
            Complexf values{0, 0};
            GPUPROC_ROLLED
            for (int i = 0; i < lane.has[0] + lane.has[1]; ++i) {
                const float value =
                    source.at(x, i == 0 ? lane.rows[0] : lane.rows[1], group.slice, group.plane, job.grid);
                values = i == 0 ? Complexf{value, 0} : Complexf{values.re, value};
            }
            anyTile.putSample(lane.line, placeOf(job, x), values);
        }
        return;
    }
    prefetchPixels(job, source);
    visitImageDepth(source.image.depth, [&](auto pixel) {
        using T = decltype(pixel);
        // A missing row repeats the last one, and nobody reads its spectrum.
        const T* first = source.row<T>(lane.rows[0], group.slice, group.plane);
        const T* second = source.row<T>(lane.rows[1], group.slice, group.plane);
        const unsigned channels = source.image.channels;
        struct Pixels {
            T first;
            T second;
        };
        anyTile.specialised([&](const Tile& tile) {
            inBatches<8>(
                lane.first, job.grid.width, lane.step,
                [&](int x) {
                    return Pixels{__ldcs(first + x * channels), __ldcs(second + x * channels)};
                },
                [&](int x, Pixels pixels) {
                    tile.putSample(lane.line, placeOf(job, x), {float(pixels.first), float(pixels.second)});
                });
        });
    });
}

__device__ __forceinline__ void storePixels(const RowJob& job, const RowGroup& group, const Tile& anyTile,
                                            const Sink& sink) {
    const RowLane lane(job, group, anyTile);
    if (!lane.has[0]) return;
    const bool isPlain = sink.isPlain(job.grid);
    const bool copies = group.plane == 0 && sink.hasOtherChannels();
    GPUPROC_ROLLED
    for (int x = lane.first; x < job.grid.width && (copies || !isPlain); x += lane.step) {
        const Complexf values = anyTile.takeSample(lane.line, placeOf(job, x)) * job.scale;
        GPUPROC_ROLLED
        for (int i = 0; i <= lane.has[1]; ++i) {
            const int y = i == 0 ? lane.rows[0] : lane.rows[1];
            if (!isPlain) sink.put(x, y, group.slice, group.plane, i == 0 ? values.re : values.im);
            if (copies) sink.copyOtherChannels(x, y, group.slice);
        }
    }
    if (!isPlain) return;
    visitImageDepth(sink.image.depth, [&](auto pixel) {
        using T = decltype(pixel);
        T* first = sink.row<T>(lane.rows[0], group.slice, group.plane);
        T* second = sink.row<T>(lane.rows[1], group.slice, group.plane);
        const unsigned channels = sink.image.channels;
        anyTile.specialised([&](const Tile& tile) {
            inBatches<4>(
                lane.first, job.grid.width, lane.step,
                [&](int x) { return tile.takeSample(lane.line, placeOf(job, x)) * job.scale; },
                [&](int x, Complexf values) {
                    __stcs(first + x * channels, sink.pixelOf<T>(values.re));
                    if (lane.has[1]) __stcs(second + x * channels, sink.pixelOf<T>(values.im));
                });
        });
    });
}

/// With a sink that has no image it runs forwards.
template <Repertoire kRepertoire>
__global__ void __launch_bounds__(mostThreads(kRepertoire == Repertoire::LargeRadices), 1)
    rowKernel(const __grid_constant__ RowJob job, const __grid_constant__ Source source,
              const __grid_constant__ Sink sink) {
    const Tile tile(job.rows, true);
    const bool forwards = sink.image.data == nullptr;
    tile.clearPadding(job.rows.plan.paddedLength);
    {
        const RowGroup group(job, blockIdx.x);
        gpu::awaitPredecessor();
        if (forwards) {
            loadPixels(job, group, tile, source);
        } else {
            prefetchSpectra(job);
            tile.specialised([&](const Tile& known) { loadSpectra(job, group, known); });
        }
    }
    tile.run<kRepertoire>(forwards ? tile.forward() : tile.inverse(), job.rows.chirpGain);
    const RowGroup group(job, blockIdx.x);
    if (forwards) {
        tile.specialised([&](const Tile& known) { storeSpectra(job, group, known); });
    } else {
        storePixels(job, group, tile, sink);
    }
}

void launchRows(gpu::StreamHandle stream, const RowJob& job, const Source& source, const Sink& sink) {
    gpu::launch(job.rows.plan.hasLargeRadix() ? rowKernel<Repertoire::LargeRadices> : rowKernel<Repertoire::Convolving>,
                gridOf(job), stream, job, source, sink);
}

}  // namespace

void transformRows(gpu::StreamHandle stream, const RowJob& job, const Source& source) {
    launchRows(stream, job, source, {});
}

void restoreRows(gpu::StreamHandle stream, const RowJob& job, const Sink& sink) { launchRows(stream, job, {}, sink); }

}  // namespace cv::gpuproc::spectral
