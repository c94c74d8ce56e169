// Correlates marked tiles modulo a prime in three trips: along rows; down columns, times the template and back; and
// back along rows, to the scores. The grid is tiles x a tile's blocks x primes and channels.
//
// A block holds 4,096 values: whole rows, or whole columns side by side. A thread has 16 in registers and takes them
// through four levels of butterflies. The block then deals them out anew through shared memory. Spectra are only
// multiplied, so they are stored in whatever order they come in, at the addresses that the samples had.
#include "core/launch.cuh"
#include "ops/match/exact_jobs.hpp"

namespace cv::gpuproc::ops::match {
namespace {

constexpr int kLevels = 4;
constexpr int kHeld = 1 << kLevels;
constexpr int kThreads = (1 << kBlockBits) / kHeld;

/// On a multiprocessor: it leaves a thread 64 registers, which is enough, and the waits of one block are the others'
/// turn.
constexpr int kBlocksAtOnce = 4;
/// Scoring holds the values of both primes, which would spill.
constexpr int kScoringBlocksAtOnce = 2;

using Held = uint32_t[kHeld];

/// The index in the block of this thread's first value, when its values differ in the kLevels bits from `bit` up.
__device__ __forceinline__ unsigned firstHeld(int bit) {
    return (threadIdx.x >> bit << (bit + kLevels)) | (threadIdx.x & ((1U << bit) - 1));
}

/// Where a value lies in shared memory, so that a warp's never share a bank, whichever bits they differ in.
__device__ __forceinline__ unsigned slotOf(unsigned index) { return index ^ (index >> kLevels & (gpu::kWarp - 1)); }

/// Transforms of the lines that run along bits `low` to `high` - 1 of the index in the block.
struct Lines {
    int low;
    int high;

    __device__ __forceinline__ int passes() const { return divideUp(high - low, kLevels); }
    /// The last pass may hold bits that the one before it has dealt with.
    __device__ __forceinline__ int bitOf(int pass) const { return greater(high - (pass + 1) * kLevels, low); }

    template <bool Inverse>
    __device__ __forceinline__ void transform(Held& values, const Field& field) const {
        constexpr int kNext = Inverse ? -1 : 1;
        const int last = Inverse ? 0 : passes() - 1;
        __syncthreads();  // an earlier transform may still be reading
        GPUPROC_ROLLED
        for (int pass = passes() - 1 - last;; pass += kNext) {
            butterflies<Inverse>(values, field, pass);
            if (pass == last) return;
            deal(values, bitOf(pass), bitOf(pass + kNext));
        }
    }

    template <bool Inverse>
    __device__ __forceinline__ void butterflies(Held& values, const Field& field, int pass) const {
        const int bit = bitOf(pass);
        const int levelsDone = bit + (pass + 1) * kLevels - high;
        const unsigned node = (1U << high | (firstHeld(bit) & ((1U << high) - 1))) >> (bit + kLevels);
        const Modulus modulus = field.modulus;
        GPUPROC_UNROLL
        for (int step = 0; step < kLevels; ++step) {
            const int level = Inverse ? kLevels - 1 - step : step;
            if (level < levelsDone) continue;
            const auto* pairs = reinterpret_cast<const Pack<Factor, 2>*>(Inverse ? field.inverseRoots : field.roots);
            const int distance = kHeld / 2 >> level;
            Pack<Factor, 2> roots;
            GPUPROC_UNROLL
            for (int i = 0; i < kHeld / 2; ++i) {
                const int group = i / distance;
                if (level == 0 && i == 0) roots[0] = pairs[node / 2][node % 2];
                if (level > 0 && i % (2 * distance) == 0) roots = pairs[(node << level) / 2 + group / 2];
                uint32_t& a = values[i + group * distance];
                uint32_t& b = values[i + group * distance + distance];
                Inverse ? modulus.join(a, b, roots[group % 2]) : modulus.split(a, b, roots[group % 2]);
            }
        }
    }

    /// A thread writes the slots that it read last time, so one barrier is enough.
    __device__ __forceinline__ static void deal(Held& values, int fromBit, int toBit) {
        forEachSlot(fromBit, [&](int i, uint32_t& slot) { slot = values[i]; });
        __syncthreads();
        forEachSlot(toBit, [&](int i, const uint32_t& slot) { values[i] = slot; });
    }

    /// slotOf() is linear in the bits, so in the order of a Gray code each address is one XOR from the last.
    template <class Visit>
    __device__ __forceinline__ static void forEachSlot(int bit, const Visit& visit) {
        unsigned char* shared = gpu::dynamicShared<unsigned char>();
        unsigned offset = slotOf(firstHeld(bit)) * sizeof(uint32_t);
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i) {
            offset ^= slotOf(unsigned(i & -i) << bit) * sizeof(uint32_t);
            visit(i ^ i / 2, *reinterpret_cast<uint32_t*>(shared + offset));
        }
    }
};

/// The points of a tile that a thread holds before a transform and after its inverse: (x, y), and then at even gaps.
struct Share {
    Lines lines;
    int x;
    int y;
    unsigned first;
    unsigned gap;

    __device__ __forceinline__ static Share ofRows(const ExactTiling& tiling) {
        const int bits = tiling.widthBits;
        const unsigned first = blockIdx.y << kBlockBits | firstHeld(bits - kLevels);
        return {{0, bits}, int(first & ((1U << bits) - 1)), int(first >> bits), first, 1U << (bits - kLevels)};
    }

    __device__ __forceinline__ static Share ofColumns(const ExactTiling& tiling) {
        const int bits = kBlockBits - tiling.heightBits;
        const unsigned x = blockIdx.y << bits | (threadIdx.x & ((1U << bits) - 1));
        const unsigned y = threadIdx.x >> bits;
        return {{bits, kBlockBits},
                int(x),
                int(y),
                y << tiling.widthBits | x,
                1U << (tiling.heightBits - kLevels + tiling.widthBits)};
    }

    __device__ __forceinline__ void load(const uint32_t* tile, Held& values) const {
        const uint32_t* from = gpu::opaque(tile + first);
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i) values[i] = from[i * gap];
    }

    __device__ __forceinline__ void store(const Held& values, uint32_t* tile) const {
        uint32_t* to = gpu::opaque(tile + first);
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i) to[i * gap] = values[i];
    }
};

/// A block looks after several tiles, since starting one for each costs too much where none is marked.
template <class Visit>
__device__ __forceinline__ void forEachMarkedTile(const ExactTiling& tiling, const Visit& visit) {
    gpu::awaitPredecessor();
    GPUPROC_ROLLED
    for (int tile = blockIdx.x; tile < tiling.count(); tile += int(gridDim.x)) {
        if (!tiling.marks || tiling.marks[tile] != 0) visit(tile);
    }
}

/// Beyond the image, pixels are 0.
template <class Pixel>
__device__ __forceinline__ void transformRows(const ExactJob& job, const ExactSource& source, int tile) {
    const int prime = blockIdx.z / job.channels;
    const int channel = blockIdx.z % job.channels;
    const Modulus modulus = job.fields[prime].modulus;
    const Share share = Share::ofRows(job.tiling);
    const int left = job.tiling.left(tile) + share.x;
    const int y = job.tiling.top(tile) + share.y;
    const int end = y < source.image.height ? source.image.width : 0;
    const Pixel* row = gpu::opaque(source.image.row<Pixel>(lesser(y, source.image.height - 1)) + channel);
    Pixel pixels[kHeld];
    GPUPROC_UNROLL
    for (int i = 0; i < kHeld; ++i) {
        const int x = left + i * int(share.gap);
        pixels[i] = x < end ? row[unsigned(x * job.channels)] : 0;
    }
    Held values;
    if constexpr (std::is_integral_v<Pixel>) {
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i) values[i] = modulus.residueOf(pixels[i]);
    } else {
        const double scale = source.sumScale() / source.templateScale;
        const double shift = -scale * source.levels->offset[channel];
        // The scale falls as the largest sum grows, so that even an outlier stays well within 61 bits.
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i) values[i] = modulus.residueOf(llrint(pixels[i] * scale + shift));
    }
    share.lines.transform<false>(values, job.fields[prime]);
    share.store(values, job.values + job.offsetOf(tile, prime, channel));
}

template <class Pixel>
__global__ void __launch_bounds__(kThreads, kBlocksAtOnce)
    rowsKernel(const __grid_constant__ ExactJob job, const __grid_constant__ ExactSource source) {
    forEachMarkedTile(job.tiling, [&](int tile) { transformRows<Pixel>(job, source, tile); });
}

__global__ void __launch_bounds__(kThreads)
    templateColumnsKernel(const __grid_constant__ ExactJob job, const __grid_constant__ SpectrumScales scales) {
    gpu::awaitPredecessor();
    const int prime = blockIdx.z / job.channels;
    const Field& field = job.fields[prime];
    const Share share = Share::ofColumns(job.tiling);
    uint32_t* tile = job.values + blockIdx.z * job.points();
    Held values;
    share.load(tile, values);
    share.lines.transform<false>(values, field);
    GPUPROC_UNROLL
    for (uint32_t& value : values) value = field.modulus.least(field.modulus.times(value, scales.of[prime]));
    share.store(values, tile);
}

/// The channels' products are added up, and take the place of the first channel.
__device__ __forceinline__ void correlateColumns(const ExactJob& job, const uint32_t* spectrum, int tile) {
    const int prime = blockIdx.z;
    const Field& field = job.fields[prime];
    const Share share = Share::ofColumns(job.tiling);
    Held sums = {};
    GPUPROC_ROLLED
    for (int channel = 0; channel < job.channels; ++channel) {
        Held values;
        Held weights;
        share.load(job.values + job.offsetOf(tile, prime, channel), values);
        share.lines.transform<false>(values, field);
        share.load(spectrum + job.offsetOf(0, prime, channel), weights);
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i)
            sums[i] = field.modulus.halved(sums[i] + field.modulus.shifted(uint64_t{values[i]} * weights[i]));
    }
    share.lines.transform<true>(sums, field);
    share.store(sums, job.values + job.offsetOf(tile, prime, 0));
}

__global__ void __launch_bounds__(kThreads, kBlocksAtOnce)
    columnsKernel(const __grid_constant__ ExactJob job, const uint32_t* spectrum) {
    forEachMarkedTile(job.tiling, [&](int tile) { correlateColumns(job, spectrum, tile); });
}

__device__ __forceinline__ void scoreRows(const ExactJob& job, const ExactSource& source, Factor firstInverse,
                                          const ScoreFromSums& scores, int tile) {
    const ExactTiling& tiling = job.tiling;
    const Share share = Share::ofRows(tiling);
    // A convolution leaves a window's sum at its bottom right corner.
    const int left = tiling.left(tile) + share.x - ((1 << tiling.widthBits) - tiling.stepX);
    const int y = tiling.top(tile) + share.y - ((1 << tiling.heightBits) - tiling.stepY);
    const bool hasRow = y >= tiling.top(tile) && y < scores.result.height;
    const unsigned own = hasRow ? scores.result.width - tiling.left(tile) : 0;
    const float* row = gpu::opaque(scores.result.row<float>(hasRow ? y : 0) + tiling.left(tile));
    unsigned spoiled = 0;  // a bit for each value: in a screenshot most blocks and batches have none
    GPUPROC_UNROLL
    for (int i = 0; i < kHeld; ++i) {
        const unsigned x = left - tiling.left(tile) + i * share.gap;
        spoiled += (x < own ? row[x] : 0) == ScoreFromSums::kSpoiled ? 1U << i : 0;
    }
    if (__syncthreads_or(int(spoiled)) == 0) return;

    // By the Chinese remainder theorem, a sum is low + high · the first prime, modulo the product of the primes.
    Held low = {};
    Held high = {};
    int64_t period = 1;
    GPUPROC_ROLLED
    for (int prime = 0; prime < job.primes; ++prime) {
        const Modulus modulus = job.fields[prime].modulus;
        Held values;
        share.load(job.values + job.offsetOf(tile, prime, 0), values);
        share.lines.transform<true>(values, job.fields[prime]);
        period *= modulus.prime();
        GPUPROC_UNROLL
        for (int i = 0; i < kHeld; ++i) {
            if (prime == 0) low[i] = modulus.least(values[i]);
            if (prime == 1) high[i] = modulus.least(modulus.times(values[i] + modulus.prime() - low[i], firstInverse));
        }
    }

    const auto toInteger = float(source.sumScale() * scores.scoring.unit);
    const float perInteger = 1 / toInteger;
    const float perPeriod = 1 / float(period);
    constexpr int kBatch = ScoreFromSums::kBatch;
    GPUPROC_UNROLL
    for (int batch = 0; batch < kHeld; batch += kBatch) {
        if ((spoiled >> batch) % (1U << kBatch) == 0) continue;
        Tally tallies[kBatch];
        scores.tally(left + batch * int(share.gap), y, int(share.gap), 0, tallies);
        GPUPROC_UNROLL
        for (int i = batch; i < batch + kBatch; ++i) {
            if ((spoiled >> i & 1) == 0) continue;
            Tally& tally = tallies[i - batch];
            const uint64_t residue = low[i] + uint64_t{high[i]} * job.fields[0].modulus.prime();
            const float periods = (tally.covariation * toInteger - float(residue)) * perPeriod;
            tally.covariation = float(int64_t(residue + uint64_t(llrintf(periods)) * period)) * perInteger;
            scores.result.at<float>(left + i * int(share.gap), y) = tally.score(scores.scoring);
        }
    }
}

__global__ void __launch_bounds__(kThreads, kScoringBlocksAtOnce)
    scoresKernel(const __grid_constant__ ExactJob job, const __grid_constant__ ExactSource source, Factor firstInverse,
                 const __grid_constant__ ScoreFromSums scores) {
    forEachMarkedTile(job.tiling, [&](int tile) { scoreRows(job, source, firstInverse, scores, tile); });
}

/// About three waves of blocks, with as many tiles for each.
gpu::LaunchShape shapeOf(const ExactJob& job, int layers) {
    const int perTile = int(job.points() >> kBlockBits);
    const int side = divideUp(3 * kBlocksAtOnce * gpu::limits().multiprocessors, perTile * layers);
    const int tiles = job.tiling.count();
    return {dim3(divideUp(tiles, divideUp(tiles, side)), perTile, layers), dim3(kThreads),
            sizeof(uint32_t) << kBlockBits};
}

}  // namespace

void transformTemplate(gpu::StreamHandle stream, const ExactJob& job, const View& integers,
                       const SpectrumScales& scales) {
    launchKernel(rowsKernel<int32_t>, shapeOf(job, job.primes * job.channels), stream, job,
                 ExactSource{integers, nullptr, nullptr, 1});
    launchKernel(templateColumnsKernel, shapeOf(job, job.primes * job.channels), stream, job, scales);
}

void rescoreTiles(gpu::StreamHandle stream, const ExactJob& job, const ExactSource& source, const uint32_t* spectrum,
                  Factor firstInverse, const ScoreFromSums& scores) {
    launchKernel(source.image.depth == k8U ? rowsKernel<uint8_t> : rowsKernel<float>,
                 shapeOf(job, job.primes * job.channels), stream, job, source);
    launchKernel(columnsKernel, shapeOf(job, job.primes), stream, job, spectrum);
    launchKernel(scoresKernel, shapeOf(job, 1), stream, job, source, firstInverse, scores);
}

}  // namespace cv::gpuproc::ops::match
