// The column kernel. A block owns a tile of a few neighbouring columns of the row spectra, of any height, and keeps
// them in shared memory through the forward transform, the gain and the inverse: one trip through memory for all three.
#include "gpu/bulk_copy.cuh"
#include "spectral/tile.cuh"

namespace cv::gpuproc::spectral {
namespace {

/// From one run of a column's values to the next.
__device__ __forceinline__ size_t runStride(const ColumnJob& job) {
    return job.alongSlices ? job.spectra.sliceValues() : job.spectra.groupValues();
}

__device__ __forceinline__ Complexf* sheetOf(const ColumnJob& job, unsigned sheet) {
    return job.spectra.values + job.spectra.sliceValues() * (job.alongSlices ? job.grid.slices : 1) * sheet;
}

/// A thread's share of the tile: every `step`-th value of one column. Neighbouring threads own neighbours in memory.
class ColumnLane {
public:
    __device__ __forceinline__ explicit ColumnLane(const ColumnJob& job)
        : job_(job), tile_(blockIdx.x % job.tiles), sheet_(blockIdx.x / job.tiles) {
        const int runBits = job.runBits();
        const int wideBits = runBits + job.columns.plan.lineBits;
        const int across = threadIdx.x & ((1 << wideBits) - 1);
        line = across >> runBits;
        first = (threadIdx.x >> wideBits << runBits) + (across & ((1 << runBits) - 1));
        step = blockDim.x >> job.columns.plan.lineBits;
        cells_ = sheetOf(job, sheet_) + (tile_ << wideBits) + across;
    }

    __device__ __forceinline__ float2* cell(int at) const {
        return reinterpret_cast<float2*>(cells_ + unsigned(at >> job_.runBits()) * runStride(job_));
    }

    __device__ __forceinline__ int column() const { return (tile_ << job_.columns.plan.lineBits) + line; }

    /// The column in `job.half`: it has no data if the column is only padding.
    __device__ __forceinline__ View inHalf() const {
        int x = column();
        int y = 0;
        if (job_.alongSlices) {
            const int bits = job_.spectra.groupBits;
            y = ((x >> bits) / job_.spectra.pitch << bits) + (x & ((1 << bits) - 1));
            x = (x >> bits) % job_.spectra.pitch;
        }
        if (x >= job_.half.width || y >= job_.grid.height) return {};
        View view = job_.half.crop(x, sheet_ * job_.grid.rows() + y, 1, job_.columns.plan.length);
        if (job_.alongSlices) view.step *= job_.grid.height;
        return view;
    }

    __device__ __forceinline__ TileGain gain() const {
        const size_t index = size_t(job_.gainSheets == 1 ? 0 : sheet_) * job_.tiles + tile_;
        return {job_.gain.values + index * gainValues(), job_.gain.imaginarySign};
    }
    __device__ __forceinline__ int gainValues() const {
        return job_.tileValues() * (job_.gain.imaginarySign == 0 ? 1 : 2);
    }

    int line;
    int first;
    int step;

private:
    const ColumnJob& job_;
    int tile_;
    int sheet_;
    Complexf* cells_;
};

/// A tile is too narrow for memory to stream it. So the tiles of a wider band share the fetching of a later band.
__device__ __forceinline__ void prefetchBand(const ColumnJob& job) {
    constexpr int kBandBits = 7;  // 1 KB
    const int wideBits = job.runBits() + job.columns.plan.lineBits;
    const unsigned later = blockIdx.x + job.ahead;
    if (job.ahead == 0 || later >= gridDim.x || wideBits > kBandBits) return;
    const int tile = later % job.tiles;
    const int firstTile = tile & -(1 << (kBandBits - wideBits));
    const int tiles = lesser(1 << (kBandBits - wideBits), job.tiles - firstTile);
    const Complexf* band = sheetOf(job, later / job.tiles) + (firstTile << wideBits);
    const int runs = divideUp(job.columns.plan.length, 1 << job.runBits());
    GPUPROC_ROLLED
    for (int run = tile - firstTile + threadIdx.x * tiles; run < runs; run += blockDim.x * tiles) {
        gpu::prefetchToL2(band + run * runStride(job), int(sizeof(Complexf)) * tiles << wideBits);
    }
}

__device__ __forceinline__ void prefetchGain(const ColumnLane& lane) {
    constexpr int kQuad = 4;  // the copy engine takes whole ones, aligned
    const float* values = lane.gain().values;
    const int skipped = int(-reinterpret_cast<uintptr_t>(values) / sizeof(float) % kQuad);
    const int count = (lane.gainValues() - skipped) & -kQuad;
    if (threadIdx.x == 0 && count > 0) gpu::prefetchToL2(values + skipped, count * int(sizeof(float)));
}

__device__ __forceinline__ void loadColumns(const ColumnJob& job, const Tile& anyTile) {
    const ColumnLane lane(job);
    const LinePlan& plan = job.columns.plan;
    Complexf* line = anyTile.line(lane.line);
    const auto fromCell = [&](int at) {
        const float2 value = __ldcg(lane.cell(at));
        return Complexf{value.x, value.y};
    };
    if (job.work == ColumnWork::Inverse || job.work == ColumnWork::ArrangeGain) {
        const View half = lane.inHalf();
        const auto fetch = [&](int k) {
            if (!job.half.data) return fromCell(k);
            if (!half.data) return Complexf{0, 0};
            return Complexf{half.at<float>(0, k), half.channels == 2 ? half.at<float>(1, k) : 0};
        };
        inBatches<8>(lane.first, plan.length, lane.step, fetch,
                     [&](int k, Complexf bin) { anyTile.putBin(line, k, bin); });
        return;
    }
    if (job.work == ColumnWork::Filter) prefetchGain(lane);
    prefetchBand(job);
    anyTile.specialised([&](const Tile& tile) {
        inBatches<16>(lane.first, plan.length, lane.step, fromCell,
                      [&](int n, Complexf value) { tile.putSample(line, n, value); });
    });
}

__device__ __forceinline__ void mixCosines(const ColumnJob& job, const Tile& tile) {
    const LinePlan& plan = job.columns.plan;
    const int step = blockDim.x >> plan.lineBits;
    const int index = threadIdx.x / step;
    const int x = (blockIdx.x % job.tiles << plan.lineBits) + index;
    Complexf* line = tile.line(index);
    const Complexf across = job.cosines.across(x);
    for (int y = threadIdx.x - index * step; y <= plan.length / 2 && x <= job.grid.width / 2; y += step) {
        Complexf own = tile.takeBin(line, y);
        Complexf mirror = tile.takeBin(line, mirrorBin(y, plan.length));
        job.cosines.mix(x, y, across, job.scale, own, mirror);
        tile.putBin(line, mirrorBin(y, plan.length), mirror);
        tile.putBin(line, y, own);
    }
    tile.clearPadding(plan.paddedLength);
}

/// A periodic convolution is a padded one whose kernel reaches a whole period either way.
__device__ __forceinline__ void repeatKernel(const ColumnJob& job, const Tile& tile) {
    const ColumnLane lane(job);
    const LinePlan& plan = job.columns.plan;
    Complexf* line = tile.line(lane.line);
    GPUPROC_ROLLED
    for (int n = lane.first; n < plan.length; n += lane.step) {
        const Complexf weight = tile.takeSample(line, n) * (1 / float(plan.length));
        line[plan.slotOfSample(n)] = weight;
        if (n > 0) line[plan.slotOfSample(plan.paddedLength - plan.length + n)] = weight;
    }
    tile.clearPadding(plan.paddedLength - plan.length + 1);
}

__device__ __forceinline__ void storeGain(const ColumnJob& job, const Tile& tile) {
    const LinePlan& plan = job.columns.plan;
    const int radix = plan.lastPass().radix.value;
    const int butterflies = plan.lastPass().butterflies;
    auto* gain = const_cast<float*>(ColumnLane(job).gain().values);
    const float sign = plan.isPadded() ? 1 : -1;  // putBin conjugates
    GPUPROC_ROLLED
    for (int index = threadIdx.x; index < butterflies; index += blockDim.x) {
        const Complexf* bins = tile.line(0) + plan.place(plan.passCount - 1, index).slot;
        GPUPROC_ROLLED
        for (int q = 0; q < radix; ++q) {
            gain[index + q * butterflies] = bins[q].re * job.scale;
            if (job.gain.imaginarySign != 0) gain[index + (radix + q) * butterflies] = sign * bins[q].im * job.scale;
        }
    }
}

__device__ __forceinline__ void storeColumns(const ColumnJob& job, const Tile& anyTile) {
    const ColumnLane lane(job);
    const int length = job.columns.plan.length;
    const Complexf* line = anyTile.line(lane.line);
    const auto toCell = [&](int at, Complexf value) { *lane.cell(at) = {value.re, value.im}; };
    anyTile.specialised([&](const Tile& tile) {
        const auto bin = [&](int k) { return tile.takeBin(line, k) * job.scale; };
        if (job.work != ColumnWork::Forward) {
            inBatches<8>(
                lane.first, length, lane.step, [&](int n) { return tile.takeSample(line, n); }, toCell);
        } else if (!job.half.data) {
            inBatches<4>(lane.first, length, lane.step, bin, toCell);
        } else if (const View half = lane.inHalf(); half.data) {
            inBatches<4>(lane.first, length, lane.step, bin,
                         [&](int k, Complexf value) { half.at<Complexf>(0, k) = value; });
        }
    });
}

template <Repertoire kRepertoire>
__global__ void __launch_bounds__(mostThreads(kRepertoire == Repertoire::LargeRadices), 1)
    columnKernel(const __grid_constant__ ColumnJob job) {
    const ColumnWork work = job.work;
    const Tile tile(job.columns, work != ColumnWork::Filter);
    tile.clearPadding(job.columns.plan.paddedLength);
    gpu::awaitPredecessor();
    loadColumns(job, tile);

    // A loop, so that the kernel holds the passes once.
    const bool arranges = work == ColumnWork::ArrangeGain;
    const int rounds = arranges ? 2 * job.columns.plan.isPadded() : work == ColumnWork::FilterCosines ? 2 : 1;
    GPUPROC_ROLLED
    for (int round = 0; round < rounds; ++round) {
        Passes passes = work == ColumnWork::Inverse || arranges ? tile.inverse() : tile.forward();
        if (work == ColumnWork::Filter) passes = Passes::Convolve;
        if (round == 1 && arranges) {
            repeatKernel(job, tile);
            passes = Passes::Forward;
        } else if (round == 1) {
            mixCosines(job, tile);
            passes = tile.inverse();
        }
        tile.run<kRepertoire>(passes, work == ColumnWork::Filter ? ColumnLane(job).gain() : job.columns.chirpGain);
    }
    if (!arranges) return storeColumns(job, tile);
    __syncthreads();
    storeGain(job, tile);
}

}  // namespace

void runColumns(gpu::StreamHandle stream, const ColumnJob& job) {
    const LinePlan& plan = job.columns.plan;
    gpu::launch(plan.hasLargeRadix() ? columnKernel<Repertoire::LargeRadices> : columnKernel<Repertoire::Convolving>,
                {dim3(unsigned(job.tiles) * job.sheets), dim3(plan.threads), plan.sharedBytes()}, stream, job);
}

}  // namespace cv::gpuproc::spectral
