// Every method at every depth, with any number of channels.
//
// A tile is 128 values wide, whatever pixels they belong to. First each thread owns one column of values: it sums
// across every source row that the tile needs, several rows' loads in flight at a time, into shared memory. Then each
// warp owns a result row and each thread four neighbouring values, which it sums down and stores in one access.
// Wide averages have no rows to share, and are summed straight from the source.
#include "resize/area_math.hpp"
#include "resize/batch.cuh"

namespace cv::gpuproc::resizing {
namespace {

constexpr int kTileValues = kThreads;
constexpr int kRun = kTileValues / gpu::kWarp;
constexpr int kMostTileRows = 64;

template <class T, int Capacity>
class Tile {
public:
    __device__ Tile(const Batch<Capacity>& batch, const TiledJob& job, int tile)
        : batch_(batch),
          job_(job),
          left_(tile % job.tilesAcross * kTileValues),
          top_(tile / job.tilesAcross * job.tileRows),
          values_(lesser(kTileValues, job.x.count * batch.channels - left_)),
          rows_(lesser(job.tileRows, job.y.count - top_)) {
        const int value = left_ + lesser(int(threadIdx.x), values_ - 1);  // spare threads repeat the last
        x_ = job.x.first + value / batch.channels;
        channel_ = value % batch.channels;
    }

    template <class Filter>
    __device__ void filter() const {
        constexpr int kTaps = Filter::kTaps;
        constexpr int kRowsInFlight = kTaps <= 2 ? 8 : 16 / kTaps;
        using Sum = typename Filter::Sum;
        auto* rowTaps = gpu::dynamicShared<typename Filter::Set>();
        auto* sums = reinterpret_cast<Sum*>(gpu::dynamicShared<unsigned char>() + job_.sharedPitch);

        const ColumnTaps<Filter, T> column(job_, x_, channel_, batch_.channels);
        if (const int y = threadIdx.x; y < rows_) {
            rowTaps[y] = Filter::taps(job_.y, job_.y.first + top_ + y, job_.method, false);
        }
        __syncthreads();
        const bool skips = job_.skipsRows(kTaps);
        const int firstRow = rowTaps[0].first;
        const int slots = skips ? rows_ * kTaps : rowTaps[rows_ - 1].first + kTaps - firstRow;
        gpu::awaitPredecessor();
        for (int done = 0; done < slots; done += kRowsInFlight) {
            Sum results[kRowsInFlight];
#pragma unroll
            for (int ahead = 0; ahead < kRowsInFlight; ++ahead) {
                const unsigned slot = lesser(done + ahead, slots - 1);
                const int row = skips ? rowTaps[slot / kTaps].first + slot % kTaps : firstRow + slot;
                results[ahead] = column.across(job_.sourceRow<T>(row));
            }
#pragma unroll
            for (int ahead = 0; ahead < kRowsInFlight; ++ahead) {
                if (done + ahead < slots) sums[(done + ahead) * kTileValues + threadIdx.x] = results[ahead];
            }
        }
        __syncthreads();

        const int at = threadIdx.x % gpu::kWarp * kRun;
        const int index = job_.x.first * batch_.channels + left_ + at;
        for (int y = threadIdx.x / gpu::kWarp; y < rows_ && at < values_; y += kWarps) {
            const typename Filter::Set taps = rowTaps[y];
            const Sum* first = sums + (skips ? y * kTaps : taps.first - firstRow) * kTileValues + at;
            Sum columns[kRun][kTaps];
#pragma unroll
            for (int tap = 0; tap < kTaps; ++tap) {
                const auto run = *reinterpret_cast<const Pack<Sum, kRun>*>(first + tap * kTileValues);
#pragma unroll
                for (int lane = 0; lane < kRun; ++lane) columns[lane][tap] = run[lane];
            }
            Pack<T, kRun> results;
#pragma unroll
            for (int lane = 0; lane < kRun; ++lane) {
                results[lane] = Filter::down(columns[lane], taps, index + lane, job_.x.full * batch_.channels);
            }
            store(at, y, results);
        }
    }

    __device__ void box() const {
        const BoxColumn<T> column(job_, x_, channel_, batch_.channels);
        const bool whole = column.isWhole(job_.y.first + top_ + rows_ - 1);
        gpu::awaitPredecessor();
        if (whole && column.isSquare(2)) {
            eachRow<4>([&](int y) { return column.template wholeCell<2>(y); });
        } else if (whole && column.isSquare(3)) {
            eachRow<2>([&](int y) { return column.template wholeCell<3>(y); });
        } else if (whole && column.isSquare(4)) {
            eachRow<1>([&](int y) { return column.template wholeCell<4>(y); });
        } else {
            eachRow<1>([&](int y) { return column.anyCell(y); });
        }
    }

    __device__ void wideArea() const {
        auto* spans = gpu::dynamicShared<Span>();
        const int top = job_.y.first + top_;
        const Span columns = spanOf(job_.x, x_);
        if (const int y = threadIdx.x; y < rows_) spans[y] = spanOf(job_.y, top + y);
        __syncthreads();
        gpu::awaitPredecessor();
        eachRow<1>([&](int y) { return areaValue<T>(job_, columns, spans[y - top], channel_, batch_.channels); });
    }

private:
    template <int RowsInFlight, class Value>
    __device__ void eachRow(const Value& value) const {
        if (int(threadIdx.x) >= values_) return;
        for (int done = 0; done < rows_; done += RowsInFlight) {
            Pack<T, 1> results[RowsInFlight];
#pragma unroll
            for (int ahead = 0; ahead < RowsInFlight; ++ahead) {
                results[ahead][0] = value(job_.y.first + top_ + lesser(done + ahead, rows_ - 1));
            }
#pragma unroll
            for (int ahead = 0; ahead < RowsInFlight; ++ahead) {
                if (done + ahead < rows_) store(threadIdx.x, done + ahead, results[ahead]);
            }
        }
    }

    template <int N>
    __device__ void store(int at, int y, const Pack<T, N>& results) const {
        if (!batch_.writesBlob()) {
            return storeRun(reinterpret_cast<T*>(job_.dst + size_t(top_ + y) * job_.dstStep) + left_ + at, results,
                            values_ - at);
        }
        if constexpr (std::is_unsigned_v<T> || std::is_same_v<T, float>) {
            const int channels = batch_.channels;
#pragma unroll
            for (int lane = 0; lane < N; ++lane) {
                if (at + lane >= values_) break;
                const unsigned value = left_ + at + lane;
                const int x = channels == 3 ? value / 3 : value >> channels / 2;
                storeInBlob(batch_.blob, job_, job_.x.margin + x, job_.y.margin + top_ + y,
                            batch_.blob.swapped(value - x * channels), channels, float(results[lane]));
            }
        }
    }

    const Batch<Capacity>& batch_;
    const TiledJob& job_;
    int left_;
    int top_;
    int values_;
    int rows_;
    int x_;
    int channel_;
};

/// The methods that one interpolation flag can come to share a kernel, so that a mixed batch is still one launch.
/// Each can come to a copy, which is Nearest.
enum class Family { Linear, Area, Cubic, Lanczos };

Family familyOf(const std::vector<Job>& jobs) {
    for (const Job& job : jobs) {
        if (job.method == Method::Area) return Family::Area;
        if (job.method == Method::Cubic) return Family::Cubic;
        if (job.method == Method::Lanczos) return Family::Lanczos;
    }
    return Family::Linear;
}

template <class T, Family Kind, int Capacity>
__global__ void __launch_bounds__(kThreads) generalKernel(const __grid_constant__ Batch<Capacity> batch) {
    const TiledJob& job = batch.jobOfBlock();
    const int index = blockIdx.x - job.firstBlock;
    if (batch.writesBlob() && index >= job.tiles) {
        gpu::awaitPredecessor();
        return fillPadding(batch.blob, job, index - job.tiles, batch.channels);
    }
    const Tile<T, Capacity> tile(batch, job, index);
    // A lone job's family is its own method's.
    constexpr bool kMixed = Capacity > 1;
    if constexpr (Kind == Family::Linear || kMixed) {
        if (job.method == Method::Nearest) return tile.template filter<Nearest<T>>();
    }
    if constexpr (Kind == Family::Linear && std::is_integral_v<T>) {
        if (job.method == Method::LinearExact) return tile.template filter<LinearExact<T>>();
    }
    if constexpr (Kind == Family::Linear || (Kind == Family::Area && kMixed)) {
        if (job.method == Method::Box) return tile.box();
        if (job.method != Method::Area) return tile.template filter<Linear<T>>();
    }
    if constexpr (Kind == Family::Area) {
        return NarrowArea<T>::serves(job) ? tile.template filter<NarrowArea<T>>() : tile.wideArea();
    }
    if constexpr (Kind == Family::Cubic) tile.template filter<Windowed<T, 4>>();
    if constexpr (Kind == Family::Lanczos) tile.template filter<Windowed<T, 8>>();
}

template <class T>
struct KernelFor {
    Family family;

    template <int Capacity>
    auto operator()(const Batch<Capacity>& /*batch*/) const {
        switch (family) {
        case Family::Linear: return generalKernel<T, Family::Linear, Capacity>;
        case Family::Area: return generalKernel<T, Family::Area, Capacity>;
        case Family::Cubic: return generalKernel<T, Family::Cubic, Capacity>;
        default: return generalKernel<T, Family::Lanczos, Capacity>;
        }
    }
};

/// 0 for methods that keep no sums in shared memory.
int tapsOf(const Job& job) {
    switch (job.method) {
    case Method::Nearest: return 1;
    case Method::Box: return 0;
    case Method::Area: return NarrowArea<float>::serves(job) ? NarrowArea<float>::kTaps : 0;
    case Method::Cubic: return 4;
    case Method::Lanczos: return 8;
    default: return 2;
    }
}

/// Cuts a job into tiles, and returns their shared memory: the rows' taps, then at `sharedPitch` the sums.
size_t tileJob(TiledJob& job, int depth, int channels, int mostRows) {
    const int taps = tapsOf(job);
    const int sumBytes = taps == 1 ? depthBytes(depth) : greater(depthBytes(depth), 4);
    const int preferredBytes = (taps <= 2 ? knob("G_BYTES", 12) : knob("G_WIDE", 24)) * 1024;
    job.tilesAcross = divideUp(job.x.count * channels, kTileValues);
    job.tileRows = lesser(mostRows, taps == 0 ? 16 : kMostTileRows);
    const auto bytes = [&] { return taps == 0 ? 0 : job.sourceRows(taps) * kTileValues * sumBytes; };
    while (job.tileRows > 1 && bytes() > preferredBytes) --job.tileRows;
    if (job.tileRows > kWarps) job.tileRows -= job.tileRows % kWarps;
    job.sharedPitch = roundUp(job.tileRows * greater(int(sizeof(Span)), 4 * (taps + 1)), 32);
    return job.sharedPitch + bytes();
}

}  // namespace

void resizeOnGpu(gpu::StreamHandle stream, const std::vector<Job>& jobs, int depth, int channels,
                 const BlobFormat* blob) {
    if (depth == k8U && tryLinear8u(stream, jobs, channels, blob)) return;
    const int mostRows = rowsToFillGpu(jobs, double(kTileValues) / channels);
    const auto tile = [&](TiledJob& job) { return tileJob(job, depth, channels, mostRows); };
    visitDepth<uint8_t, uint16_t, int16_t, float, double>(depth, [&](auto zero) {
        launchJobs(stream, jobs, channels, blob, tile, KernelFor<decltype(zero)>{familyOf(jobs)});
    });
}

}  // namespace cv::gpuproc::resizing
