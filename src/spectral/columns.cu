// Column FFT, gain and inverse column FFT in one trip through memory.
//
// A block owns a tile of whole columns and keeps it in shared memory; neighbouring lanes take neighbouring columns, so
// every access covers whole sectors. The forward passes decimate in frequency and the inverse ones in time, both in
// place, so nothing is ever reordered: the gain is stored in the digit-reversed order that lies between them. The
// first pass reads global memory and the last writes it, and the two innermost share their registers with the gain.
// After the gain the values are kept conjugated, which turns the inverse passes into forward ones.
#include "core/steps.cuh"
#include "gpu/cluster.cuh"
#include "spectral/butterflies.hpp"
#include "spectral/column_plan.hpp"

namespace cv::gpuproc {
namespace spectral {
namespace {

enum class Phase { Load, Down, Gain, Up, Store };

/// One thread's view of its column.
struct Column {
    Complexf* global;
    Complexf* shared;
    size_t gainStart;
    Complexf untangling;  // (1 - i·exp(-2πi·k/width)) / 2
    bool stores;
    int rank;  // of the block in its cluster
};

/// Multiplies value q by the q-th power of a root, found by a shallow tree of products.
template <int Radix>
__device__ __forceinline__ void twiddle(Complexf (&v)[Radix], float halfTurns) {
    Complexf powers[Radix];
    sincospif(halfTurns, &powers[1].im, &powers[1].re);
#pragma unroll
    for (int q = 1; q < Radix; ++q) {
        if (q > 1)
            powers[q] = q > 4 && q % 4 != 0 ? powers[q & ~3] * powers[q & 3]
                        : q == 12           ? powers[8] * powers[4]
                                            : powers[q / 2] * powers[q - q / 2];
        v[q] = v[q] * powers[q];
    }
}

/// Turns bins of the packed transform into bins of the real one, and, on conjugated values, back.
template <int Radix>
__device__ __forceinline__ void untangle(Complexf (&v)[Radix], Complexf factor, int partnerLane) {
#pragma unroll
    for (int q = 0; q < Radix; ++q) {
        const Complexf mirror{__shfl_xor_sync(gpu::kAllLanes, v[q].re, partnerLane),
                              -__shfl_xor_sync(gpu::kAllLanes, v[q].im, partnerLane)};
        const Complexf gap = v[q] - mirror;
        v[q] = {mirror.re + factor.re * gap.re - factor.im * gap.im,
                mirror.im + factor.re * gap.im + factor.im * gap.re};
    }
}

template <int Radix>
__device__ __forceinline__ void applyGain(Complexf (&v)[Radix], const ColumnGain& gain, size_t first, int stride) {
    if (gain.isComplex) {
        const auto* values = static_cast<const float2*>(gain.values) + first;
        const float sign = gain.conjugated ? -1.0F : 1.0F;
        butterfly(v);
#pragma unroll
        for (int q = 0; q < Radix; ++q) {
            const float2 value = __ldg(values + q * stride);
            v[q] = conjugate(v[q] * Complexf{value.x, sign * value.y});
        }
    } else {
        float values[Radix];
#pragma unroll
        for (int q = 0; q < Radix; ++q) values[q] = __ldg(static_cast<const float*>(gain.values) + first + q * stride);
        butterfly(v);
#pragma unroll
        for (int q = 0; q < Radix; ++q) v[q] = conjugate(v[q] * values[q]);
    }
}

template <Phase Kind, bool Clustered, int Radix>
__device__ __forceinline__ void runPass(const ColumnPlan& plan, const ColumnPass& pass, const Column& column,
                                        const ColumnGain& gain) {
    constexpr bool kOutermost = Kind == Phase::Load || Kind == Phase::Store;

    const int butterflies = plan.height / Radix;
    // The outermost passes share out whole columns' butterflies; the others work on the block's own rows.
    const int share = (butterflies + plan.cluster - 1) >> (31 - __clz(plan.cluster));
    const int begin = kOutermost ? column.rank * share : 0;
    const int end = lesser(begin + share, butterflies);
    const int globalStride = pass.stride * plan.pitch;
    // Whole warps go round together for the shuffles' sake. Spare lanes repeat the last butterfly and store nothing.
    const int inWarp = (threadIdx.x % gpu::kWarp) >> plan.tileShift;
    for (int next = begin + (threadIdx.x >> plan.tileShift); next - (kOutermost ? inWarp : 0) < end;
         next += blockDim.x >> plan.tileShift) {
        const int index = kOutermost ? lesser(next, end - 1) : next;
        const int group = kOutermost ? 0 : Kind == Phase::Gain ? index : int(__umulhi(index, pass.strideInverse));
        const int offset = index - group * pass.stride;
        const int row = group * pass.stride * Radix + offset;
        Complexf* shared = column.shared + ((row + __umulhi(row, plan.paddingInverse)) << plan.tileShift);
        float2* global = reinterpret_cast<float2*>(column.global + row * plan.pitch);

        const auto dealtOut = [&](int q) { return reinterpret_cast<float2*>(shared + plan.offsetOf[q]); };

        Complexf v[Radix];
#pragma unroll
        for (int q = 0; q < Radix; ++q) {
            if constexpr (Kind == Phase::Load) {
                const float2 value = __ldcg(global + q * globalStride);
                v[q] = {value.x, value.y};
            } else if constexpr (Clustered) {
                const float2 value = gpu::loadFromBlock(dealtOut(q), plan.ownerOf[q]);
                v[q] = {value.x, value.y};
            } else {
                v[q] = shared[q * pass.sharedStride];
            }
        }
        if (Kind == Phase::Load && plan.packed) untangle(v, column.untangling, plan.tileColumns / 2);

        if constexpr (Kind == Phase::Gain) {
            applyGain(v, gain, column.gainStart + ((column.rank * share + index) << plan.tileShift),
                      butterflies << plan.tileShift);
        }
        if constexpr (Kind == Phase::Up || Kind == Phase::Store) twiddle(v, offset * pass.halfTurnsPerRow);
        butterfly(v);
        if constexpr (Kind == Phase::Load || Kind == Phase::Down) twiddle(v, offset * pass.halfTurnsPerRow);

        if (Kind == Phase::Store && plan.packed) untangle(v, column.untangling, plan.tileColumns / 2);
        if (next != index || (Kind == Phase::Store && !column.stores)) continue;
#pragma unroll
        for (int q = 0; q < Radix; ++q) {
            if constexpr (Kind == Phase::Store) {
                global[q * globalStride] = make_float2(v[q].re, -v[q].im);
            } else if constexpr (Clustered) {
                gpu::storeInBlock(dealtOut(q), plan.ownerOf[q], make_float2(v[q].re, v[q].im));
            } else {
                shared[q * pass.sharedStride] = v[q];
            }
        }
    }
}

template <Phase Kind, bool Clustered = false>
__device__ __forceinline__ void runPass(const ColumnPlan& plan, int index, const Column& column,
                                        const ColumnGain& gain) {
    const ColumnPass& pass = plan.passes[index];
    switch (pass.radix) {
    case 3: return runPass<Kind, Clustered, 3>(plan, pass, column, gain);
    case 4: return runPass<Kind, Clustered, 4>(plan, pass, column, gain);
    case 5: return runPass<Kind, Clustered, 5>(plan, pass, column, gain);
    case 6: return runPass<Kind, Clustered, 6>(plan, pass, column, gain);
    case 8: return runPass<Kind, Clustered, 8>(plan, pass, column, gain);
    case 9: return runPass<Kind, Clustered, 9>(plan, pass, column, gain);
    case 10: return runPass<Kind, Clustered, 10>(plan, pass, column, gain);
    case 12: return runPass<Kind, Clustered, 12>(plan, pass, column, gain);
    case 15: return runPass<Kind, Clustered, 15>(plan, pass, column, gain);
    default: return runPass<Kind, Clustered, 16>(plan, pass, column, gain);
    }
}

__device__ __forceinline__ void prefetchToL2([[maybe_unused]] const void* start, [[maybe_unused]] int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    const uintptr_t first = roundUp<uintptr_t>(reinterpret_cast<uintptr_t>(start), 16);
    const int whole = (bytes - int(first - reinterpret_cast<uintptr_t>(start))) & ~15;
    if (whole > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(whole));
#endif
}

template <bool Clustered>
__device__ __forceinline__ void awaitTile() {
    if (!Clustered) return __syncthreads();
    gpu::arriveAtCluster();
    gpu::awaitCluster();
}

template <int Threads, bool Clustered>
__global__ void __launch_bounds__(Threads, 1)
    filterColumnsKernel(const __grid_constant__ ColumnPlan plan, Complexf* spectra,
                        const __grid_constant__ ColumnGain gain) {
    if (Clustered) gpu::signalCluster();
    const int work = blockIdx.x / plan.cluster;
    const int rank = blockIdx.x % plan.cluster;
    const int tile = work % plan.tiles;
    const int lane = threadIdx.x & (plan.tileColumns - 1);
    const int found = plan.frequencyAcross(tile, lane);
    const int k = found < 0 ? plan.frequencyAcross(tile, 0) : found;  // idle lanes stay within the tile
    // Packed, bins 0 and width/2 both come from column 0, and bin width/4 is its own mirror.
    const bool duplicate = plan.packed && lane >= plan.tileColumns / 2 && (2 * k == plan.width || 4 * k == plan.width);
    float sine;
    float cosine;
    sincospif(2.0F * k / plan.width, &sine, &cosine);
    const Column column{spectra + size_t(work / plan.tiles) * plan.height * plan.pitch + (k == plan.pitch ? 0 : k),
                        gpu::dynamicShared<Complexf>() + lane,
                        (size_t(tile) * plan.height << plan.tileShift) + lane,
                        Complexf{0.5F - 0.5F * sine, -0.5F * cosine},
                        found >= 0 && !duplicate,
                        rank};

    gpu::awaitPredecessor();
    if ((plan.prefetch & 1) && threadIdx.x == 0) {
        const int bytes = (plan.height << plan.tileShift) * (gain.isComplex ? 8 : 4);
        prefetchToL2(static_cast<const char*>(gain.values) + size_t(tile) * bytes + rank * (bytes / plan.cluster),
                     bytes / plan.cluster);
    }
    // A block's shared memory may be reached only between its start and its end.
    if (Clustered) gpu::awaitCluster();
    const int last = plan.passCount - 1;
    runPass<Phase::Load, Clustered>(plan, 0, column, gain);
    awaitTile<Clustered>();
    for (int pass = 1; pass < last; ++pass) {
        runPass<Phase::Down>(plan, pass, column, gain);
        __syncthreads();
    }
    runPass<Phase::Gain>(plan, last, column, gain);
    for (int pass = last - 1; pass > 0; --pass) {
        __syncthreads();
        runPass<Phase::Up>(plan, pass, column, gain);
    }
    awaitTile<Clustered>();
    runPass<Phase::Store, Clustered>(plan, 0, column, gain);
    if (Clustered) {
        gpu::signalCluster();
        gpu::awaitCluster();
    }
}

}  // namespace

void filterColumns(gpu::StreamHandle stream, const ColumnPlan& plan, Complexf* spectra, int planes,
                   const ColumnGain& gain) {
    const gpu::Grid grid{dim3(plan.tiles * planes * plan.cluster), dim3(plan.threads), size_t(plan.sharedBytes),
                         unsigned(plan.cluster)};
    const auto small = plan.cluster > 1 ? filterColumnsKernel<1024, true> : filterColumnsKernel<1024, false>;
    const auto middle = plan.cluster > 1 ? filterColumnsKernel<768, true> : filterColumnsKernel<768, false>;
    const auto large = plan.cluster > 1 ? filterColumnsKernel<512, true> : filterColumnsKernel<512, false>;
    gpu::launch(plan.regs == 64 ? small : plan.regs == 80 ? middle : large, grid, stream, plan, spectra, gain);
}

}  // namespace spectral

GPUPROC_STEP(spectral::ArrangeColumnGain);

}  // namespace cv::gpuproc
