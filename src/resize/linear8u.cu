// 8-bit linear resize with 1 to 4 channels.
//
// A block copies the source bytes under its tile to shared memory in aligned 16-byte pieces, all in flight at once,
// and works out its taps while it waits. Each warp then walks down a few result rows, a thread owning a run of
// neighbouring pixels. It keeps the horizontal sums of one even and one odd source row in registers, so a row that
// two results share is summed once and nothing is ever moved.
#include "resize/batch.cuh"
#include "resize/math.hpp"

namespace cv::gpuproc::resizing {
namespace {

constexpr int kPiece = 16;
constexpr int kMostTileRows = 64;

template <int Channels>
struct Layout {
    static constexpr int kPixels = Channels == 1 ? 8 : 4;  // a thread's
    static constexpr int kValues = kPixels * Channels;
    static constexpr int kWords = kValues / 4;
    static constexpr int kTileWidth = kPixels * gpu::kWarp;
};

struct ColumnTap {
    int offset;        // bytes from the tile's first source pixel
    unsigned weights;  // two of 16 bits
};

struct alignas(16) RowTap {
    int offsets[2];  // of the even and the odd source row in shared memory
    float weights[2];
};

/// The start of shared memory. The source rows follow.
template <int Channels>
struct alignas(kPiece) Tables {
    ColumnTap columns[Layout<Channels>::kTileWidth];
    RowTap rows[kMostTileRows];
    unsigned results[kWarps][Layout<Channels>::kWords * gpu::kWarp + 4];
};

__device__ __forceinline__ void startCopy(unsigned char* shared, const unsigned char* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    const auto address = unsigned(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(global) : "memory");
#else
    *reinterpret_cast<uint4*>(shared) = *reinterpret_cast<const uint4*>(global);
#endif
}

__device__ __forceinline__ void awaitCopies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/// Four of the eight bytes, from byte `offset % 4` on.
__device__ __forceinline__ unsigned bytesFrom(unsigned low, unsigned high, unsigned offset) {
#ifdef __CUDA_ARCH__
    unsigned bytes;
    asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(offset));
    return bytes;
#else
    return __funnelshift_r(low, high, offset * 8);
#endif
}

/// floor(value * factor) + sum in one instruction. Small integers are denormal floats as they stand, all of one
/// exponent, so a float multiply-add that rounds down does the job at twice the rate of the integer units.
__device__ __forceinline__ unsigned addFloored(unsigned value, float factor, unsigned sum) {
#ifdef __CUDA_ARCH__
    unsigned result;
    asm("fma.rm.f32 %0, %1, %2, %3;" : "=r"(result) : "r"(value), "f"(factor), "r"(sum));
    return result;
#else
    return unsigned(value * double(factor)) + sum;
#endif
}

/// A thread's run of pixels.
template <int Channels>
class Run {
public:
    using L = Layout<Channels>;

    __device__ Run(const ColumnTap* taps, bool swapsChannels) {
#pragma unroll
        for (int pixel = 0; pixel < L::kPixels; ++pixel) taps_[pixel] = taps[pixel];
        const auto pair = [=](int channel) { return unsigned(channel | (channel + Channels) << 4); };
        pairings_[0] = pair(swapsChannels ? 2 : 0) | pair(1) << 8;
        pairings_[1] = pair(swapsChannels ? 0 : 2) | pair(3) << 8;
    }

    /// Linear<uint8_t>::across, with the shift that `down` starts with.
    __device__ void sumRow(const unsigned char* shared, int rowOffset, unsigned (&sums)[L::kValues]) const {
#pragma unroll
        for (int pixel = 0; pixel < L::kPixels; ++pixel) {
            const unsigned offset = rowOffset + taps_[pixel].offset;
            const auto* words = reinterpret_cast<const unsigned*>(shared + (offset & ~3U));
            const unsigned low = bytesFrom(words[0], words[1], offset);
            const unsigned high = Channels > 2 ? bytesFrom(words[1], words[2], offset) : 0;
#pragma unroll
            for (int channel = 0; channel < Channels; ++channel) {
                const unsigned pairs = Channels == 1 ? low : __byte_perm(low, high, pairings_[channel / 2]);
                const unsigned weights = taps_[pixel].weights;
                const unsigned sum = channel % 2 == 0 ? __dp2a_lo(weights, pairs, 0U) : __dp2a_hi(weights, pairs, 0U);
                sums[pixel * Channels + channel] = addFloored(sum, 1.0F / 16, 0);
            }
        }
    }

private:
    ColumnTap taps_[L::kPixels];
    unsigned pairings_[2];  // byte selectors that put each channel beside its right neighbour
};

/// Writes a warp's row through shared memory, so that its stores are whole and aligned whatever the address.
template <int Words>
__device__ __forceinline__ void storeThroughShared(unsigned char* to, int bytes, const unsigned (&words)[Words],
                                                   unsigned* shared) {
    const int lane = threadIdx.x % gpu::kWarp;
    __syncwarp();
#pragma unroll
    for (int word = 0; word < Words; ++word) shared[lane * Words + word] = words[word];
    __syncwarp();
    if (((reinterpret_cast<uintptr_t>(to) | bytes) & (kPiece - 1)) == 0) {
        if (lane * kPiece < bytes) reinterpret_cast<uint4*>(to)[lane] = reinterpret_cast<const uint4*>(shared)[lane];
        return;
    }
    const int head = lesser(int(-reinterpret_cast<uintptr_t>(to) & 3), bytes);
    const int whole = (bytes - head) / 4;
#pragma unroll
    for (int round = 0; round < Words; ++round) {
        const int word = round * gpu::kWarp + lane;
        if (word < whole)
            reinterpret_cast<unsigned*>(to + head)[word] = bytesFrom(shared[word], shared[word + 1], head);
    }
    const int loose = lane < head ? lane : lane + 4 * whole;
    if (loose < bytes) to[loose] = reinterpret_cast<const unsigned char*>(shared)[loose];
}

/// `quadruples` are the results before their last shift by two bits.
template <int Channels>
__device__ __forceinline__ void storeInImage(unsigned char* to, int bytes,
                                             const unsigned (&quadruples)[Layout<Channels>::kValues],
                                             unsigned* shared) {
    constexpr int kWords = Layout<Channels>::kWords;
    unsigned words[kWords];
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
        const unsigned* four = quadruples + 4 * word;
        words[word] = __byte_perm(four[0] * 64 + (four[1] << 22), four[2] * 64 + (four[3] << 22), 0x7531);
    }
    if constexpr (kWords != 3) {
        if (((reinterpret_cast<uintptr_t>(to) | bytes) & (sizeof(words) - 1)) == 0) {
            Pack<unsigned, kWords> pack;
#pragma unroll
            for (int word = 0; word < kWords; ++word) pack[word] = words[word];
            const unsigned lane = threadIdx.x % gpu::kWarp;
            if (lane * sizeof(words) < unsigned(bytes)) reinterpret_cast<Pack<unsigned, kWords>*>(to)[lane] = pack;
            return;
        }
    }
    storeThroughShared(to, bytes, words, shared);
}

template <class T, int Channels>
__device__ __forceinline__ void storeRunInBlob(const BlobFormat& blob, const Job& job, int x, int y,
                                               const unsigned (&quadruples)[Layout<Channels>::kValues]) {
    constexpr int kPixels = Layout<Channels>::kPixels;
    T values[kPixels * Channels];
#pragma unroll
    for (int at = 0; at < kPixels * Channels; ++at) {
        values[at] = toBlobValue<T>(blob.normalized(float(quadruples[at] >> 2), at % Channels));
    }
    const int pixels = job.x.count - x;
#pragma unroll
    for (int part = 0; part < Channels; ++part) {
        Pack<T, kPixels> pack;
        T* to = blobAddress<T>(blob, job, job.x.margin + x, job.y.margin + y, blob.planar ? part : 0, Channels);
        if (blob.planar) {
#pragma unroll
            for (int pixel = 0; pixel < kPixels; ++pixel) pack[pixel] = values[pixel * Channels + part];
            storeRun(to, pack, pixels);
        } else {
#pragma unroll
            for (int at = 0; at < kPixels; ++at) pack[at] = values[part * kPixels + at];
            storeRun(to + part * kPixels, pack, pixels * Channels - part * kPixels);
        }
    }
}

/// The source under a tile: `slots` rows from byte `begin` on, each at its own misalignment.
struct SourceWindow {
    const TiledJob& job;
    int top;
    int begin;
    int firstRow;

    __device__ const unsigned char* rowOf(int slot) const {
        if (!job.skipsRows(2)) return job.sourceRow<unsigned char>(firstRow + slot);
        return job.sourceRow<unsigned char>(linearPosition(job.y, top + slot / 2, job.method, false).whole + slot % 2);
    }

    __device__ int offsetOf(int slot) const {
        return slot * job.sharedPitch + int(reinterpret_cast<uintptr_t>(rowOf(slot) + begin) % kPiece);
    }

    __device__ void startLoading(unsigned char* shared, int slots, int rowBytes) const {
        const int pieces = job.sharedPitch / kPiece;
        const float inverse = 1.0F / pieces;
        for (int index = threadIdx.x; index < slots * pieces; index += kThreads) {
            const int slot = int((index + 0.5F) * inverse);
            const unsigned char* row = rowOf(slot);
            const int at =
                begin - int((reinterpret_cast<uintptr_t>(row) + begin) % kPiece) + (index - slot * pieces) * kPiece;
            if (at >= 0 && at + kPiece <= rowBytes) {
                startCopy(shared + index * kPiece, row + at);
            } else if (at < rowBytes) {
                loadEdge(shared + index * kPiece, row, at, rowBytes);
            }
        }
    }

    /// A piece that sticks out of its row.
    __device__ static void loadEdge(unsigned char* shared, const unsigned char* row, int at, int rowBytes) {
#pragma unroll
        for (int byte = 0; byte < kPiece; ++byte) shared[byte] = __ldg(row + clamped(at + byte, 0, rowBytes - 1));
    }
};

template <int Channels, int Capacity>
__global__ void __launch_bounds__(kThreads) linear8uKernel(const __grid_constant__ Batch<Capacity> batch) {
    using L = Layout<Channels>;
    using Filter = Linear<uint8_t>;
    const TiledJob& job = batch.jobOfBlock();
    const int tile = blockIdx.x - job.firstBlock;
    if (batch.writesBlob() && tile >= job.tiles) {
        gpu::awaitPredecessor();
        return fillPadding(batch.blob, job, tile - job.tiles, Channels);
    }
    const int left = tile % job.tilesAcross * L::kTileWidth;
    const int top = tile / job.tilesAcross * job.tileRows;
    const int width = lesser(L::kTileWidth, job.x.count - left);
    const int rows = lesser(job.tileRows, job.y.count - top);
    const auto columnTaps = [&](int x) { return Filter::taps(job.x, job.x.first + left + x, job.method, true); };
    const auto rowTaps = [&](int y) { return Filter::taps(job.y, job.y.first + top + y, job.method, false); };

    auto& tables = *gpu::dynamicShared<Tables<Channels>>();
    unsigned char* source = gpu::dynamicShared<unsigned char>() + sizeof(tables);
    const SourceWindow window{job, job.y.first + top, columnTaps(0).first * Channels, rowTaps(0).first};
    const int slots = job.skipsRows(2) ? 2 * rows : rowTaps(rows - 1).first + 2 - window.firstRow;
    gpu::awaitPredecessor();
    window.startLoading(source, slots, job.x.source * Channels);

    for (int x = threadIdx.x; x < L::kTileWidth; x += kThreads) {
        const Filter::Set taps = columnTaps(lesser(x, width - 1));
        tables.columns[x] = {taps.first * Channels - window.begin, unsigned(taps.weights[0] | taps.weights[1] << 16)};
    }
    if (const int y = threadIdx.x; y < rows) {
        const Filter::Set taps = rowTaps(y);
#pragma unroll
        for (int tap = 0; tap < 2; ++tap) {
            const int slot = (job.skipsRows(2) ? 2 * y : taps.first - window.firstRow) + tap;
            tables.rows[y].offsets[slot % 2] = window.offsetOf(slot);
            tables.rows[y].weights[slot % 2] = taps.weights[tap] * (1.0F / 65536);
        }
    }
    awaitCopies();

    const int warp = threadIdx.x / gpu::kWarp;
    const int x = threadIdx.x % gpu::kWarp * L::kPixels;
    const Run<Channels> run(tables.columns + x, batch.writesBlob() && batch.blob.swapsChannels);
    const int rowsPerWarp = divideUp(rows, kWarps);
    const int end = lesser((warp + 1) * rowsPerWarp, rows);
    unsigned sums[2][L::kValues];
    int held[2] = {-1, -1};
    unsigned char* to = job.dst + size_t(top + warp * rowsPerWarp) * job.dstStep + left * Channels;
    for (int y = warp * rowsPerWarp; y < end; ++y, to += job.dstStep) {
        const RowTap tap = tables.rows[y];
#pragma unroll
        for (int parity = 0; parity < 2; ++parity) {
            if (tap.offsets[parity] != held[parity]) run.sumRow(source, tap.offsets[parity], sums[parity]);
            held[parity] = tap.offsets[parity];
        }
        unsigned quadruples[L::kValues];
#pragma unroll
        for (int at = 0; at < L::kValues; ++at) {
            quadruples[at] = addFloored(sums[1][at], tap.weights[1], addFloored(sums[0][at], tap.weights[0], 2));
        }
        if (batch.writesBlob()) {
            visitBlobDepth(batch.blob, [&](auto zero) {
                storeRunInBlob<decltype(zero), Channels>(batch.blob, job, left + x, top + y, quadruples);
            });
        } else {
            storeInImage<Channels>(to, width * Channels, quadruples, tables.results[warp]);
        }
    }
}

template <int Channels>
struct KernelFor {
    template <int Capacity>
    auto operator()(const Batch<Capacity>& /*batch*/) const {
        return linear8uKernel<Channels, Capacity>;
    }
};

template <int Channels>
bool tryLinear8u(gpu::StreamHandle stream, const std::vector<Job>& jobs, const BlobFormat* blob) {
    using L = Layout<Channels>;
    constexpr int kMostSourceBytes = 40 * 1024;
    const int kPreferredSourceBytes = knob("R_BYTES", 20) * 1024;
    // A row may start anywhere in its first piece, and its last tap reads three words.
    const auto pitchOf = [](const Job& job) {
        return roundUp(TiledJob::reach(job.x, lesser(L::kTileWidth, job.x.count)) * Channels + kPiece - 4 + 12, kPiece);
    };
    for (const Job& job : jobs) {
        // OpenCV's mean of whole 2x2 cells is what the linear formula gives there, except with two channels.
        const bool halves = job.method == Method::Box && Channels != 2 && job.x.step == 2 && job.y.step == 2 &&
                            2 * job.x.full <= job.x.source && 2 * job.y.full <= job.y.source;
        const bool copies = job.method == Method::Nearest && job.x.step == 1 && job.y.step == 1;
        const bool linear = job.method == Method::Linear || job.method == Method::AreaLinear || halves || copies;
        if (!linear || pitchOf(job) > kMostSourceBytes / (2 * kWarps + 1)) return false;
    }

    const int mostRows = lesser(roundUp(rowsToFillGpu(jobs, L::kTileWidth), kWarps), knob("R_ROWS", kMostTileRows));
    const auto tile = [&](TiledJob& job) {
        job.tilesAcross = divideUp(job.x.count, L::kTileWidth);
        job.sharedPitch = pitchOf(job);
        job.tileRows = mostRows;
        while (job.tileRows > kWarps && job.sourceRows(2) * job.sharedPitch > kPreferredSourceBytes) {
            job.tileRows -= kWarps;
        }
        return sizeof(Tables<Channels>) + size_t(job.sourceRows(2)) * job.sharedPitch;
    };
    launchJobs(stream, jobs, Channels, blob, tile, KernelFor<Channels>());
    return true;
}

}  // namespace

bool tryLinear8u(gpu::StreamHandle stream, const std::vector<Job>& jobs, int channels, const BlobFormat* blob) {
    bool done = false;
    if (channels > 4) return false;
    visitChannels(channels, [&](auto count) { done = tryLinear8u<decltype(count)::value>(stream, jobs, blob); });
    return done;
}

}  // namespace cv::gpuproc::resizing
