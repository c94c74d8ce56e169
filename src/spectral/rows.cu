// Rows from a Source to their spectra, and from those to a Sink. One kernel does both, since its passes are most of it.
#include "spectral/rows.cuh"

namespace cv::gpuproc::spectral {
namespace {

/// How a row's pixels lie in memory and in the line. For the commonest case the compiler knows.
template <bool kIsSimple>
struct RowLayout {
    const RowJob& job;
    int channels;

    __device__ __forceinline__ int offsetOf(int x) const { return kIsSimple ? x : x * channels; }
    __device__ __forceinline__ int placeOf(int x) const { return !kIsSimple && job.folds ? folded(x, job.grid.width) : x; }
};

/// Calls `visit(layout, pixel)` with types that leave its loop no choices to make.
template <class AnyTile, class Visit>
__device__ __forceinline__ void visitRows(const RowJob& job, const AnyTile& /*tile*/, const View& image,
                                          const Visit& visit) {
    visitImageDepth(image.depth, [&](auto pixel) {
        if (!AnyTile::kHasChirp && image.channels == 1 && !job.folds) {
            visit(RowLayout<true>{job, 1}, pixel);
        } else {
            visit(RowLayout<false>{job, image.channels}, pixel);
        }
    });
}

__device__ __forceinline__ void prefetchPixels(const RowJob& job, const Source& source) {
    constexpr uintptr_t kAlignment = 16;
    if (int(threadIdx.x) >= 2 * job.rows.plan.lines() || job.ahead == 0) return;
    const RowBlock later(job, job.ahead);
    const int y = later.top + threadIdx.x;
    if (!source.holds(0, y, later.slice) || source.channelOf(later.plane) != 0) return;
    const auto* row = source.row<unsigned char>(job.folds ? unfolded(y, job.grid.height) : y, later.slice, later.plane);
    const int skipped = int(-reinterpret_cast<uintptr_t>(row) % kAlignment);
    const int bytes = (int(source.image.rowBytes()) - skipped) & -int(kAlignment);
    if (bytes > 0) gpu::prefetchToL2(row + skipped, bytes);
}

/// The first of a lane's samples from `x` on.
__device__ __forceinline__ int firstFrom(const RowLane& lane, int x) {
    return lane.first + roundUp(greater(x - lane.first, 0), gpu::kWarp);
}

/// Pixels that are taken as they are go through a loop for their depth. Returns how far that got.
template <class AnyTile>
__device__ __forceinline__ int loadPlainPixels(const RowJob& job, const RowLane& lane, const AnyTile& tile,
                                               const Source& source) {
    const RowBlock block(job);
    if (!source.takesPixelsAsTheyAre() || !source.holds(0, greater(lane.rows[0], lane.rows[1]), block.slice)) return 0;
    float sum = 0;
    visitRows(job, tile, source.image, [&](auto layout, auto pixel) {
        using T = decltype(pixel);
        // A missing row repeats the last one, and nobody reads its spectrum.
        const T* upper = settled(source.row<T>(lane.rows[0], block.slice, block.plane));
        const T* lower = settled(source.row<T>(lane.rows[1], block.slice, block.plane));
        struct Pixels {  // a whole register each, since packing them would wait for the load
            decltype(+pixel) upper;
            decltype(+pixel) lower;
        };
        lane.forEachSample<16>(
            source.size.width,
            [&](int x) {
                return Pixels{__ldcs(upper + layout.offsetOf(x)), __ldcs(lower + layout.offsetOf(x))};
            },
            [&](int x, Pixels pixels) {
                if constexpr (std::is_floating_point_v<T>) sum += pixels.upper * pixels.lower;
                tile.putSample(lane.line, layout.placeOf(x), {float(pixels.upper), float(pixels.lower)});
            });
    });
    prefetchPixels(job, source);
    return source.gaps == Gaps::Nearby && !isFinite(sum) ? 0 : source.size.width;
}

__device__ __forceinline__ void loadPixels(const RowJob& job, const Source& source) {
    const RowBlock block(job);
    const RowLane lane(job, block);
    int done = 0;
    visitTile(job.rows, [&](const auto& tile) { done = loadPlainPixels(job, lane, tile, source); });
    GPUPROC_ROLLED
    for (int x = firstFrom(lane, done); x < lane.end; x += gpu::kWarp) {
        Complexf values{0, 0};
        GPUPROC_ROLLED
        for (int i = 0; i < lane.has[0] + lane.has[1]; ++i) {
            const float value = source.at(x, i == 0 ? lane.rows[0] : lane.rows[1], block.slice, block.plane, job.grid);
            values = i == 0 ? Complexf{value, 0} : Complexf{values.re, value};
        }
        visitTile(job.rows,
                  [&](const auto& tile) { tile.putSample(lane.line, RowLayout<false>{job, 1}.placeOf(x), values); });
    }
}

template <class AnyTile>
__device__ __forceinline__ void storePlainPixels(const RowJob& job, const RowLane& lane, const AnyTile& tile,
                                                 const Sink& sink) {
    const RowBlock block(job);
    const bool hasUpper = sink.holds(0, lane.rows[0], block.slice);
    const bool hasLower = lane.has[1] && sink.holds(0, lane.rows[1], block.slice);
    if (!hasUpper) return;  // the lower row comes first only where rows are folded, and then the image fills the grid
    visitRows(job, tile, sink.image, [&](auto layout, auto pixel) {
        using T = decltype(pixel);
        T* upper = settled(sink.row<T>(lane.rows[0], block.slice, block.plane));
        T* lower = settled(sink.row<T>(lane.rows[1], block.slice, block.plane));
        lane.forEachSample<kFromShared>(
            sink.size.width,
            [&](int x) { return tile.takeSample(lane.line, layout.placeOf(x)) * job.scale; },
            [&](int x, Complexf values) {
                __stcs(upper + layout.offsetOf(x), sink.pixelOf<T>(values.re));
                if (hasLower) __stcs(lower + layout.offsetOf(x), sink.pixelOf<T>(values.im));
            });
    });
}

__device__ __forceinline__ void storePixels(const RowJob& job, const Sink& sink) {
    const RowBlock block(job);
    const RowLane lane(job, block);
    if (!lane.has[0]) return;
    const bool isPlain = sink.takesValuesAsTheyAre();
    const bool copies = block.plane == 0 && sink.hasOtherChannels();
    if (isPlain) visitTile(job.rows, [&](const auto& tile) { storePlainPixels(job, lane, tile, sink); });
    if (isPlain && !copies) return;
    GPUPROC_ROLLED
    for (int x = lane.first; x < lane.end; x += gpu::kWarp) {
        Complexf values;
        visitTile(job.rows, [&](const auto& tile) {
            values = tile.takeSample(lane.line, RowLayout<false>{job, 1}.placeOf(x)) * job.scale;
        });
        GPUPROC_ROLLED
        for (int i = 0; i <= lane.has[1]; ++i) {
            const int y = i == 0 ? lane.rows[0] : lane.rows[1];
            if (!isPlain) sink.put(x, y, block.slice, block.plane, i == 0 ? values.re : values.im);
            if (copies) sink.copyOtherChannels(x, y, block.slice);
        }
    }
}

/// With a sink that has no image it runs forwards.
__global__ void __launch_bounds__(kMostThreads, 1)
    rowKernel(const __grid_constant__ RowJob job, const __grid_constant__ Source source,
              const __grid_constant__ Sink sink) {
    const LinePlan& plan = job.rows.plan;
    const bool forwards = sink.image.data == nullptr;
    if (plan.isPadded()) Tile<true>(job.rows).clearPadding(plan.paddedLength);
    gpu::awaitPredecessor();
    if (forwards) {
        loadPixels(job, source);
    } else {
        visitTile(job.rows, [&](const auto& tile) { loadSpectra(job, tile); });
    }
    runPasses<true>(job.rows, passesFor(plan, forwards), job.rows.chirpGain);
    if (forwards) {
        visitTile(job.rows, [&](const auto& tile) { storeSpectra(job, tile); });
    } else {
        storePixels(job, sink);
    }
}

}  // namespace

void transformRows(gpu::StreamHandle stream, const RowJob& job, const Source& source) {
    gpu::launch(rowKernel, gridOf(job), stream, job, source, Sink());
}

void restoreRows(gpu::StreamHandle stream, const RowJob& job, const Sink& sink) {
    gpu::launch(rowKernel, gridOf(job), stream, job, Source(), sink);
}

}  // namespace cv::gpuproc::spectral
