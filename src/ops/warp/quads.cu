// Linear warps of 8UC3 whose rows start at whole words: the usual video frame.
//
// A thread makes a quad of four pixels at a time, and reads the source where it lies. The work is bound by arithmetic
// and by the L1 cache, where a load costs by the rows that its lanes meet. So each kind of map has a small kernel of
// its own, of which many warps fit on a multiprocessor, and a quad has one of two shapes:
//
// - For a matrix it is upright. A warp's lanes are then 32 neighbours in a row, which meet few rows of a source that is
//   turned a little. A shuffle makes words of their pixels.
// - For stored points it is level, so that one load brings the points, and its pixels are three words as they stand.
#include "ops/warp/blends.cuh"

namespace cv::gpuproc::ops::warp {
namespace {

constexpr int kQuad = 4;
constexpr int kRowsAtOnce = kThreads * kQuad / kTileWidth;
/// Taller tiles at the source's edge would finish long after the others.
constexpr int kMostRows = 16;

// A matrix's terms. A thread keeps its column's, and the block works out the rows'. `left` is the tile's.

struct AffineTerms {
    static constexpr Rounding kRounding = Rounding::ToGrid;
    static constexpr int kResidentBlocks = 10;
    using Term = GridPoint;

    __device__ static Term column(const Map& map, int /*left*/, int x) { return map.affineColumn(x); }
    __device__ static Term row(const Map& map, int /*left*/, int y) { return map.affineRow(y); }
    __device__ static GridPoint pointOf(const Term& column, int /*x*/, const Term& row) {
        return Map::pointOf(column, row);
    }
};

struct PerspectiveTerms {
    static constexpr Rounding kRounding = Rounding::ToGrid;
    static constexpr int kResidentBlocks = 8;
    using Term = Homogeneous<double>;

    __device__ static Term column(const Map& map, int left, int x) {
        return map.perspectiveColumn(x, map.runStart(left));
    }
    __device__ static Term row(const Map& map, int left, int y) { return map.perspectiveRow(y, map.runStart(left)); }
    __device__ static GridPoint pointOf(const Term& column, int /*x*/, const Term& row) {
        return Map::pointOf(column, row);
    }
};

template <bool kDivides>
struct FloatTerms {
    static constexpr Rounding kRounding = Rounding::None;
    static constexpr int kResidentBlocks = 8;
    using Term = Homogeneous<float>;

    __device__ static Term column(const Map& map, int /*left*/, int /*x*/) { return map.floatSlope(); }
    __device__ static Term row(const Map& map, int /*left*/, int y) { return map.floatRow(y); }
    __device__ static FloatPoint pointOf(const Term& slope, int x, const Term& row) {
        return Map::pointOf(slope, x, row, kDivides);
    }
};

/// The points of the level quad `quad` of a row.
__device__ __forceinline__ void loadPoints(const Map& map, unsigned quad, int y, FloatPoint* points) {
    using Floats = Pack<float, kQuad>;
    const bool hasPairs = map.first.channels == 2;
    const Floats* start = map.first.row<Floats>(y) + (hasPairs ? 2 * quad : quad);
    const Floats first = *start;
    const Floats second = *(hasPairs ? start + 1 : map.second.row<Floats>(y) + quad);
    GPUPROC_UNROLL
    for (int pixel = 0; pixel < kQuad; ++pixel) {
        const Floats& pairs = pixel < 2 ? first : second;
        points[pixel] = hasPairs ? FloatPoint{pairs[pixel % 2 * 2], pairs[pixel % 2 * 2 + 1]}
                                 : FloatPoint{first[pixel], second[pixel]};
    }
}

/// From floats or MapKind::Offsets.
__device__ __forceinline__ void loadPoints(const Map& map, unsigned quad, int y, GridPoint* points) {
    if (map.kind == MapKind::Floats) {
        FloatPoint floats[kQuad];
        loadPoints(map, quad, y, floats);
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < kQuad; ++pixel) points[pixel] = Map::onGrid(floats[pixel]);
        return;
    }
    const GridPoint cell = map.second.at<GridPoint>(quad / (kCellSide / kQuad), unsigned(y) / kCellSide);
    const auto offsets = map.first.at<Pack<unsigned, kQuad>>(quad, y);
    GPUPROC_UNROLL
    for (int pixel = 0; pixel < kQuad; ++pixel)
        points[pixel] = {cell.x + int16_t(offsets[pixel]), cell.y + (int(offsets[pixel]) >> 16)};
}

/// Each colour lies in the low three bytes of a word.
using Colors = Pack<unsigned, kQuad>;

template <Rounding kRounding>
class QuadSampler {
public:
    using Blend = BlendWords<3, kRounding>;
    using Point = PointOf<kRounding>;

    __device__ QuadSampler(const Source& source, Border border) : source_(source), border_(border) {}

    __device__ __forceinline__ Colors sample(const Point (&points)[kQuad]) const {
        const View& frame = source_.frame;
        unsigned right = 0;
        unsigned bottom = 0;
        GPUPROC_UNROLL
        for (const Point& point : points) {
            right = greater(right, unsigned(spotOf(point).x));
            bottom = greater(bottom, unsigned(spotOf(point).y));
        }
        if ((right >= unsigned(frame.width - Blend::kAfter)) | (bottom >= unsigned(frame.height - 1)))
            return atEdge(points);

        Colors colors;
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < kQuad; ++pixel) {
            const auto spot = spotOf(points[pixel]);
            const unsigned offset = unsigned(spot.y) * unsigned(frame.step) + unsigned(spot.x) * 3;
            const unsigned char* upper = frame.data + (offset & ~3U);
            colors[pixel] =
                colorOf(spot, Blend::pairAt(upper, offset), Blend::pairAt(upper + unsigned(frame.step), offset));
        }
        return colors;
    }

private:
    template <class Fraction>
    __device__ static unsigned colorOf(const Spot<Fraction>& spot, PixelPair upper, PixelPair lower) {
        unsigned values[3];
        Blend::blend(spot, upper, lower, values);
        constexpr unsigned kByte = Blend::kResultByte;
        return __byte_perm(__byte_perm(values[0], values[1], 0x40 + 0x11 * kByte), values[2], 0x410 + 0x100 * kByte);
    }

    __device__ __forceinline__ Colors atEdge(const Point (&points)[kQuad]) const {
        const View& frame = source_.frame;
        const unsigned outside =
            unsigned(source_.outside[0]) | unsigned(source_.outside[1]) << 8 | unsigned(source_.outside[2]) << 16;
        Colors colors{{outside, outside, outside, outside}};
        if (border_ == Border::Constant) {
            bool meets = false;
            GPUPROC_UNROLL
            for (const Point& point : points) meets |= meetsImage(spotOf(point), frame);
            if (!meets) return colors;
            // Unrolled, since the whole launch may end up waiting for these loads.
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < kQuad; ++pixel) {
                const unsigned color =
                    tapByTap(spotOf(points[pixel]), outside, [](int at, int /*length*/) { return at; });
                if (meetsImage(spotOf(points[pixel]), frame)) colors[pixel] = color;
            }
            return colors;
        }
        GPUPROC_KEEP_LOOP
        for (int pixel = 0; pixel < kQuad; ++pixel) {
            const Point point = pixel < 2 ? (pixel == 0 ? points[0] : points[1]) : (pixel == 2 ? points[2] : points[3]);
            const unsigned color = tapByTap(anySpotOf(point), outside,
                                            [&](int at, int length) { return placeWithin(at, length, border_); });
            colors = {{colors[1], colors[2], colors[3], color}};
        }
        return colors;
    }

    // Unlike spotOf(), these serve points at any distance.
    __device__ Spot<unsigned> anySpotOf(GridPoint point) const {
        return {pixelOf(point.x, source_.frame), pixelOf(point.y, source_.frame), spotOf(point).across,
                spotOf(point).down};
    }
    __device__ static Spot<float> anySpotOf(FloatPoint point) {
        const Split x = splitOf(point.x);
        const Split y = splitOf(point.y);
        return {x.whole, y.whole, x.fraction, y.fraction};
    }

    /// A tap lies at `place(at, length)`, and has the colour `outside` unless that is in the source.
    template <class Fraction, class Place>
    __device__ __forceinline__ unsigned tapByTap(const Spot<Fraction>& spot, unsigned outside,
                                                 const Place& place) const {
        const View& frame = source_.frame;
        const auto next = [](int at) { return int(unsigned(at) + 1); };
        const unsigned columns[] = {unsigned(place(spot.x, frame.width)), unsigned(place(next(spot.x), frame.width))};
        const auto pair = [&](unsigned y) {
            const auto tap = [&](unsigned x) {
                const bool isInside = (x < unsigned(frame.width)) & (y < unsigned(frame.height));
                const unsigned char* bytes = frame.data + (isInside ? y * unsigned(frame.step) + x * 3 : 0);
                const unsigned color = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
                return isInside ? color : outside;
            };
            const unsigned second = tap(columns[1]);
            return PixelPair{tap(columns[0]) | second << 24, second >> 8};
        };
        return colorOf(spot, pair(place(spot.y, frame.height)), pair(place(next(spot.y), frame.height)));
    }

    const Source& source_;
    Border border_;
};

/// The word `index` of four neighbouring pixels, from the pixel of that index and the next.
__device__ __forceinline__ unsigned wordOf(unsigned index, unsigned color, unsigned next) {
    return __byte_perm(color, next, unsigned(0x6542'5421'4210ULL >> 16 * index));
}

template <class Terms>
__global__ void __launch_bounds__(kThreads, gpu::blocksAtOnce(kThreads, Terms::kResidentBlocks))
    uprightKernel(const __grid_constant__ ImageLaunch launch) {
    const int left = int(blockIdx.x) * kTileWidth;
    const int top = int(blockIdx.y) * launch.tileRows;
    auto* rowTerms = gpu::dynamicShared<typename Terms::Term>();
    if (const int y = int(threadIdx.x); y < launch.tileRows) rowTerms[y] = Terms::row(launch.map, left, top + y);
    const int x = left + int(threadIdx.x % kTileWidth);
    const typename Terms::Term column = Terms::column(launch.map, left, x);
    __syncthreads();

    const QuadSampler<Terms::kRounding> sampler(launch.source, launch.sampling.border);
    const int rows = lesser(launch.tileRows, launch.sink.height - top);
    const unsigned word = threadIdx.x % kQuad;
    const int storedRows = x < launch.sink.width && word < 3 ? rows : 0;
    int y = int(threadIdx.x / kTileWidth) * kQuad;
    unsigned char* to = launch.sink.data + unsigned(top + y) * launch.sink.step + (unsigned(x) * 3 + word);
    gpu::awaitPredecessor();
    GPUPROC_KEEP_LOOP
    for (; y < rows; y += kRowsAtOnce, to += (kRowsAtOnce - kQuad) * launch.sink.step) {
        PointOf<Terms::kRounding> points[kQuad];
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < kQuad; ++pixel) points[pixel] = Terms::pointOf(column, x, rowTerms[y + pixel]);
        const Colors colors = sampler.sample(points);
        Colors words;
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < kQuad; ++pixel) {
            words[pixel] = wordOf(word, colors[pixel], __shfl_down_sync(gpu::kAllLanes, colors[pixel], 1));
        }
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < kQuad; ++pixel, to += launch.sink.step) {
            if (pixel < storedRows - y) *reinterpret_cast<unsigned*>(to) = words[pixel];
        }
    }
}

template <Rounding kRounding>
__global__ void __launch_bounds__(kThreads, gpu::blocksAtOnce(kThreads, kRounding == Rounding::None ? 10 : 12))
    levelKernel(const __grid_constant__ ImageLaunch launch) {
    constexpr unsigned kAcross = kTileWidth / kQuad;
    const unsigned quad = blockIdx.x * kAcross + threadIdx.x % kAcross;
    const int top = int(blockIdx.y) * launch.tileRows;
    const int bottom = int(quad) * kQuad < launch.sink.width ? lesser(top + launch.tileRows, launch.sink.height) : 0;
    const QuadSampler<kRounding> sampler(launch.source, launch.sampling.border);
    gpu::awaitPredecessor();
    GPUPROC_KEEP_LOOP
    for (int y = top + int(threadIdx.x / kAcross); y < bottom; y += kRowsAtOnce) {
        PointOf<kRounding> points[kQuad];
        loadPoints(launch.map, quad, y, points);
        const Colors colors = sampler.sample(points);
        reinterpret_cast<pixels::FourPixels<3>*>(launch.sink.data + unsigned(y) * launch.sink.step)[quad] = {
            {wordOf(0, colors[0], colors[1]), wordOf(1, colors[1], colors[2]), wordOf(2, colors[2], colors[3])}};
    }
}

template <class Kernel>
bool launchWith(Kernel* kernel, size_t termBytes, gpu::StreamHandle stream, const ImageJob& job) {
    const int rows = tileRowsFor(job.sink.width, job.sink.height, 1, kMostRows);
    launchTiles(kernel, rows * termBytes, stream, ImageLaunch{job, rows});
    return true;
}

template <class Terms>
bool launchUpright(gpu::StreamHandle stream, const ImageJob& job) {
    return launchWith(uprightKernel<Terms>, sizeof(typename Terms::Term), stream, job);
}

/// Whether a row of the result crosses so many of the source's that the tiled kernel's lanes lie better.
bool isSteep(const Matrix& matrix) {
    constexpr double kMostSlope = 1.5;
    return std::abs(matrix.m[3]) > kMostSlope * std::abs(matrix.m[0]);
}

}  // namespace

bool tryQuads(gpu::StreamHandle stream, const ImageJob& job) {
    const View& image = job.source.frame;
    const Map& map = job.map;
    const bool hasWholeWords = image.isAligned(4) && job.sink.view(k8U, 3).isAligned(4) && job.sink.width % kQuad == 0;
    if (image.depth != k8U || image.channels != 3 || job.sampling.interpolation != Interpolation::Linear ||
        !hasWholeWords || job.stored.numbers.data || !suitsBlends(job)) {
        return false;
    }
    if (map.hasMatrix() && isSteep(map.matrix)) return false;
    const bool takesFloats = map.rounding == Rounding::None;
    if (map.kind == MapKind::Affine) {
        return takesFloats ? launchUpright<FloatTerms<false>>(stream, job) : launchUpright<AffineTerms>(stream, job);
    }
    if (map.kind == MapKind::Perspective) {
        return takesFloats ? launchUpright<FloatTerms<true>>(stream, job)
                           : launchUpright<PerspectiveTerms>(stream, job);
    }
    constexpr int kQuadBytes = kQuad * sizeof(float);
    if (map.kind == MapKind::Shorts || !map.first.isAligned(kQuadBytes) ||
        (map.first.channels == 1 && !map.second.isAligned(kQuadBytes)))
        return false;
    return launchWith(takesFloats ? levelKernel<Rounding::None> : levelKernel<Rounding::ToGrid>, 0, stream, job);
}

}  // namespace cv::gpuproc::ops::warp
