// Nearest and linear warps of any type and alignment, and blobs from 8-bit colour.
//
// A block makes a tile 64 pixels wide, and each of its warps a strip of four rows at a time. The source is read where
// it lies, through the L1 cache, which serves any map and any scale. A warp's lanes lie in a rectangle of 16x2, which
// meets few cache lines and banks at any angle. A thread finds the points of its eight pixels, and reads all their taps
// with no branch between them. The few pixels whose taps meet the source's edge are then done again by the Sampler.
#include "ops/warp/blends.cuh"
#include "ops/warp/strip_rows.cuh"

namespace cv::gpuproc::ops::warp {
namespace {

/// For the points that a blend cannot take. Kernels share it, and stay small.
template <class T, bool kPicks, bool kConverts, class Point>
GPUPROC_OUT_OF_LINE Pixel<T> sampleAtEdge(const Source& source, Border border, Point point) {
    const Sampler<T, kConverts> sampler(source, {Interpolation::Linear, Transparency::None, border});
    if constexpr (kPicks) {
        return sampler.nearest(point, {});
    } else {
        return sampler.linear(point, {});
    }
}

/// One warp's work on a strip.
template <class Blend, bool kConverts>
class StripSampler {
public:
    using T = typename Blend::Value;
    using Point = typename TileTerms<Blend::kRounding>::Point;

    __device__ StripSampler(const Source& source, Border border, int channels, const StripRows<T>& rows)
        : source_(source), border_(border), channels_(channels), rows_(rows) {}

    /// `visitPoints(take)` calls `take(pointOf)`, where `pointOf(index)` is the point of one of the thread's pixels.
    template <class VisitPoints>
    __device__ __forceinline__ void run(const VisitPoints& visitPoints) {
        Point points[Strip::kPixels];
        visitPoints([&](const auto& pointOf) {
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < Strip::kPixels; ++pixel) points[pixel] = pointOf(pixel);
        });
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < Strip::kPixels; ++pixel) spots_[pixel] = spotOf(points[pixel]);
        const auto put = [&](int pixel, int channel, T value) { rows_.valuesOf(pixel)[channel] = value; };
        unsigned strays = 0;
        unsigned blanks = 0;
        if (!allInner()) {
            blanks = findBlanks();
            strays = blanks == kAll ? 0 : setAside() & ~blanks;
        }
        if ((strays | blanks) != kAll) {
            if constexpr (kConverts) {
                if (source_.isYuv()) Blend::runOnYuv(source_, spots_, put);
            }
            if (!kConverts || !source_.isYuv()) Blend::run(Plane(source_.frame), channels_, spots_, put);
        }
        if (blanks != 0) fill(blanks);
        GPUPROC_KEEP_LOOP
        for (; strays != 0; strays &= strays - 1) {
            const int pixel = __ffs(int(strays)) - 1;
            Point point;
            visitPoints([&](const auto& pointOf) { point = pointOf(pixel); });
            redo(pixel, point);
        }
    }

private:
    // Sets of the thread's pixels have a bit for each.
    static constexpr unsigned kAll = (1U << Strip::kPixels) - 1;

    /// Whether the blend can take a spot.
    __device__ bool isInner(unsigned x, unsigned y) const {
        return x < unsigned(source_.frame.width - Blend::kAfter) && y < unsigned(source_.frame.height - Blend::kBelow);
    }

    __device__ bool allInner() const {
        unsigned right = 0;
        unsigned bottom = 0;
        GPUPROC_UNROLL
        for (const auto& spot : spots_) {
            right = greater(right, unsigned(spot.x));
            bottom = greater(bottom, unsigned(spot.y));
        }
        return isInner(right, bottom);
    }

    /// Returns those that have the border's value, with no tap in the source.
    __device__ unsigned findBlanks() const {
        unsigned blanks = 0;
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
            blanks |= meetsImage(spots_[pixel], source_.frame) ? 0 : 1U << pixel;
        }
        return border_ == Border::Constant ? blanks : 0;
    }

    /// Gives those that the blend cannot take a spot that is safe to read, and returns them.
    __device__ unsigned setAside() {
        unsigned outside = 0;
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
            if (isInner(spots_[pixel].x, spots_[pixel].y)) continue;
            outside |= 1U << pixel;
            spots_[pixel].x = spots_[pixel].y = 0;
        }
        return outside;
    }

    __device__ void fill(unsigned blanks) const {
        GPUPROC_KEEP_LOOP
        for (int channel = 0; channel < channels_; ++channel) {
            const T outside = T(source_.outside[channel]);
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
                if (blanks >> pixel & 1) rows_.valuesOf(pixel)[channel] = outside;
            }
        }
    }

    __device__ void redo(int pixel, Point point) const {
        const Pixel<T> result =
            sampleAtEdge<T, Blend::kRounding == Rounding::ToPixel, kConverts>(source_, border_, point);
        GPUPROC_UNROLL
        for (int channel = 0; channel < 4; ++channel) {
            if (channel < channels_) rows_.valuesOf(pixel)[channel] = result.values[channel];
        }
    }

    const Source& source_;
    Border border_;
    int channels_;
    const StripRows<T>& rows_;
    decltype(spotOf(Point())) spots_[Strip::kPixels];
};

template <class Terms, class Launch>
GPUPROC_OUT_OF_LINE void fillFromStored(Terms& terms, const Launch& launch, Work work, int left, int top) {
    terms.fill(launch.mapOf(work), left, top);
}

/// The bounds leave it the registers that it needs, which are more for a blob's conversions.
template <class Blend, class Launch>
__global__ void __launch_bounds__(kThreads, Launch::kWritesBlob ? 5 : 7)
    tiledKernel(const __grid_constant__ Launch launch) {
    using Terms = TileTerms<Blend::kRounding>;
    using T = typename Blend::Value;
    gpu::awaitPredecessor();
    const Work work = launch.work();
    if (!beginTile(launch, work)) return;
    const int left = int(blockIdx.x) * kTileWidth;
    const int top = int(blockIdx.y) * launch.tileRows;
    const ResultPart tile{left, top, lesser(kTileWidth, work.sink.width - left),
                          lesser(launch.tileRows, work.sink.height - top)};
    Terms& terms = *gpu::dynamicShared<Terms>();
    if (launch.stored.numbers.data) {
        fillFromStored(terms, launch, work, left, top);
    } else {
        terms.fill(launch.givenMap(), left, top);
    }
    __syncthreads();

    const int channels = Blend::kChannels > 0 ? Blend::kChannels : work.source->channels;
    const int rowsBytes = StripRows<T>::bytesPerWarp(channels);
    auto* shared = reinterpret_cast<unsigned char*>(&terms + 1);
    const auto visitPoints = [&](const auto& take) {
        terms.visit(tile, launch.roundingOfPoints(), launch.storedPoints(), take);
    };
    const Border border = terms.leadsNowhere() ? Border::Constant : launch.sampling.border;
    const int warp = int(threadIdx.x / gpu::kWarp);
    StripRows<T> rows(shared + warp * rowsBytes, {left, top + warp * Strip::kRows, tile.width, 0}, channels,
                      Launch::kWritesBlob ? nullptr : &work.sink);
    GPUPROC_KEEP_LOOP
    for (int row = warp * Strip::kRows; row < tile.rows; row += kBandRows) {
        const ResultPart strip{left, top + row, tile.width, lesser(Strip::kRows, tile.rows - row)};
        StripSampler<Blend, Launch::kWritesBlob>(*work.source, border, channels, rows).run([&](const auto& take) {
            visitPoints([&](const auto& pointAt) {
                take([&](int index) { return pointAt(Strip::columnOf(index), row + Strip::rowOf(index)); });
            });
        });
        __syncwarp();
        if constexpr (Launch::kWritesBlob) {
            rows.storeInBlob(strip, launch.format, work.sink);
        } else {
            rows.storeInImage(strip);
        }
        __syncwarp();
    }
}

template <class Blend, class Job>
bool launchWith(gpu::StreamHandle stream, const Job& job, int channels) {
    using Launch = std::conditional_t<std::is_same_v<Job, BlobJob>, BlobLaunch, ImageLaunch>;
    const size_t sharedBytes =
        sizeof(TileTerms<Blend::kRounding>) + kWarps * StripRows<typename Blend::Value>::bytesPerWarp(channels);
    launchTiles(tiledKernel<Blend, Launch>, sharedBytes, stream, job);
    return true;
}

template <Rounding kRounding>
bool tryLinear(gpu::StreamHandle stream, const ImageJob& job) {
    const View& image = job.source.frame;
    switch (image.depth) {
    case k8U:
        if (image.channels == 3) return launchWith<BlendWords<3, kRounding>>(stream, job, image.channels);
        if (image.channels == 4 && image.isAligned(4))
            return launchWith<BlendWords<4, kRounding>>(stream, job, image.channels);
        return launchWith<BlendValues<uint8_t, kRounding>>(stream, job, image.channels);
    case k16U: return launchWith<BlendValues<uint16_t, kRounding>>(stream, job, image.channels);
    case k32F:
        if (image.channels >= 3) return launchWith<BlendPixels<float, kRounding>>(stream, job, image.channels);
        return launchWith<BlendValues<float, kRounding>>(stream, job, image.channels);
    default: return launchWith<BlendValues<int16_t, Rounding::ToGrid>>(stream, job, image.channels);  // as in OpenCV 5
    }
}

}  // namespace

bool tryTiled(gpu::StreamHandle stream, const ImageJob& job) {
    const View& image = job.source.frame;
    if (job.sampling.interpolation > Interpolation::Linear || !suitsBlends(job)) return false;
    if (job.map.rounding == Rounding::ToGrid) return tryLinear<Rounding::ToGrid>(stream, job);
    if (job.map.rounding == Rounding::None) return tryLinear<Rounding::None>(stream, job);
    switch (image.depth) {
    case k8U: return launchWith<Pick<uint8_t>>(stream, job, image.channels);
    case k16U: return launchWith<Pick<uint16_t>>(stream, job, image.channels);
    case k32F: return launchWith<Pick<float>>(stream, job, image.channels);
    default: return false;
    }
}

bool tryTiled(gpu::StreamHandle stream, const BlobJob& job) {
    if (job.sampling.interpolation != Interpolation::Linear || job.depth != k8U || job.channels != 3) return false;
    for (const Source& frame : job.frames) {
        const bool isServed = suitsBlends(frame.frame) && (frame.packing == pixels::Packing::Plain || frame.isYuv());
        if (!isServed) return false;
    }
    if (job.cutouts.empty() && !job.stored.isAffine && !hasWholeTiles(job.format.width, job.format.height))
        return false;
    for (const Cutout& cutout : job.cutouts) {
        if (cutout.kind == MapKind::Perspective && !hasWholeTiles(cutout.width, cutout.height)) return false;
    }
    return job.rounding == Rounding::ToGrid ? launchWith<BlendWords<3, Rounding::ToGrid>>(stream, job, 3)
                                            : launchWith<BlendWords<3, Rounding::None>>(stream, job, 3);
}

}  // namespace cv::gpuproc::ops::warp
