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

/// exp(iπ·halfTurns), for less than a Radix-th of a turn.
template <int Radix>
__device__ __forceinline__ Complexf smallRoot(float halfTurns) {
    Complexf root;
    if constexpr (Radix < 8) {
        sincospif(halfTurns, &root.im, &root.re);
    } else {  // within an octant, Taylor's series is exact in float
        const float x = halfTurns * float(kPi);
        const float u = x * x;
        root.re = 1 + u * (-0.5F + u * (1.0F / 24 + u * (-1.0F / 720 + u * (1.0F / 40320 - u * (1.0F / 3628800)))));
        root.im = x + x * u * (-1.0F / 6 + u * (1.0F / 120 + u * (-1.0F / 5040 + u * (1.0F / 362880))));
    }
    return root;
}

/// Multiplies value q by the q-th power of a root, found by a shallow tree of products.
template <int Radix>
__device__ __forceinline__ void twiddle(Complexf (&v)[Radix], float halfTurns) {
    Complexf powers[Radix];
    powers[1] = smallRoot<Radix>(halfTurns);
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

template <class T>
__device__ __forceinline__ T loadHinted(const T* from, uint64_t policy) {
    T value;
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
        asm volatile("ld.global.L1::no_allocate.L2::cache_hint.f32 %0, [%1], %2;"
                     : "=f"(value)
                     : "l"(from), "l"(policy));
    } else {
        asm volatile("ld.global.cg.L2::cache_hint.v2.f32 {%0, %1}, [%2], %3;"
                     : "=f"(value.re), "=f"(value.im)
                     : "l"(from), "l"(policy));
    }
#else
    value = *from;
#endif
    return value;
}

/// Calls `use(index, values)` on what `fetch(index, values)` brings, for this thread's butterflies before `end`.
/// With Ahead, the next butterfly's values are on their way meanwhile.
template <class Value, int Radix, bool Ahead, class Fetch, class Use>
__device__ __forceinline__ void forEachButterfly(int first, int end, int step, const Fetch& fetch, const Use& use) {
    Value values[Radix];
    if constexpr (Ahead) {
        if (first >= end) return;
        Value coming[Radix];
        fetch(first, coming);
#pragma unroll 1
        for (int index = first; index < end; index += step) {
#pragma unroll
            for (int q = 0; q < Radix; ++q) values[q] = coming[q];
            if (index + step < end) fetch(index + step, coming);
            use(index, values);
        }
    } else {
#pragma unroll 1
        for (int index = first; index < end; index += step) {
            fetch(index, values);
            use(index, values);
        }
    }
}

__device__ __forceinline__ Complexf* sharedRow(const ColumnPlan& plan, const Column& column, int row) {
    return column.shared + ((row + __umulhi(row, plan.paddingInverse)) << plan.tileShift);
}

/// The passes next to global memory share whole columns' butterflies among the cluster's blocks.
template <Phase Kind, int Mode, int Radix>
__device__ __forceinline__ void runOuterPass(const ColumnPlan& plan, const Column& column) {
    constexpr bool kClustered = Mode & 1;
    const ColumnPass& pass = plan.passes[0];
    const int begin = column.rank * pass.share;
    const int end = lesser(begin + pass.share, pass.stride);
    const int globalStride = pass.stride * plan.pitch;
    const auto fetch = [&](int index, Complexf(&v)[Radix]) {
        const int row = lesser(index, end - 1);
        const Complexf* global = column.global + row * plan.pitch;
        Complexf* shared = sharedRow(plan, column, row);
#pragma unroll
        for (int q = 0; q < Radix; ++q) {
            if constexpr (Kind == Phase::Load) {
                v[q] = loadHinted(global + q * globalStride, plan.dataPolicy);
            } else if constexpr (kClustered) {
                const float2 value =
                    gpu::loadFromBlock(reinterpret_cast<float2*>(shared + plan.offsetOf[q]), plan.ownerOf[q]);
                v[q] = {value.x, value.y};
            } else {
                v[q] = shared[q * pass.sharedStride];
            }
        }
    };
    const auto use = [&](int row, Complexf(&v)[Radix]) {
        if constexpr (Kind == Phase::Load) {
            if (plan.packed) untangle(v, column.untangling, plan.tileColumns / 2);
            butterfly(v);
            twiddle(v, row * pass.halfTurnsPerRow);
            if (row >= end) return;
            Complexf* shared = sharedRow(plan, column, row);
#pragma unroll
            for (int q = 0; q < Radix; ++q) {
                if constexpr (kClustered) {
                    gpu::storeInBlock(reinterpret_cast<float2*>(shared + plan.offsetOf[q]), plan.ownerOf[q],
                                      make_float2(v[q].re, v[q].im));
                } else {
                    shared[q * pass.sharedStride] = v[q];
                }
            }
        } else {
            twiddle(v, row * pass.halfTurnsPerRow);
            butterfly(v);
            if (plan.packed) untangle(v, column.untangling, plan.tileColumns / 2);
            if (row >= end || !column.stores) return;
            Complexf* global = column.global + row * plan.pitch;
#pragma unroll
            for (int q = 0; q < Radix; ++q) global[q * globalStride] = conjugate(v[q]);
        }
    };
    // Whole warps go round together for the shuffles' sake. Spare lanes repeat the last butterfly and store nothing.
    const int inWarp = (threadIdx.x % gpu::kWarp) >> plan.tileShift;
    forEachButterfly<Complexf, Radix, (Mode & 2) && (kClustered || Kind == Phase::Load)>(
        begin + (threadIdx.x >> plan.tileShift), end + inWarp, blockDim.x >> plan.tileShift, fetch, use);
}

template <Phase Kind, int Radix>
__device__ __forceinline__ void runMiddlePass(const ColumnPlan& plan, const ColumnPass& pass, const Column& column) {
#pragma unroll 1
    for (int index = threadIdx.x >> plan.tileShift; index < pass.share; index += blockDim.x >> plan.tileShift) {
        const int group = int(__umulhi(index, pass.strideInverse));
        const int offset = index - group * pass.stride;
        Complexf* shared = sharedRow(plan, column, group * pass.stride * Radix + offset);
        Complexf v[Radix];
#pragma unroll
        for (int q = 0; q < Radix; ++q) v[q] = shared[q * pass.sharedStride];
        if constexpr (Kind == Phase::Up) twiddle(v, offset * pass.halfTurnsPerRow);
        butterfly(v);
        if constexpr (Kind == Phase::Down) twiddle(v, offset * pass.halfTurnsPerRow);
#pragma unroll
        for (int q = 0; q < Radix; ++q) shared[q * pass.sharedStride] = v[q];
    }
}

/// The last forward butterflies, the gain and the first inverse ones. It starts with the block's barrier.
template <class Gain, int Mode, int Radix>
__device__ __forceinline__ void runGainPass(const ColumnPlan& plan, const ColumnPass& pass, const Column& column,
                                            const ColumnGain& gain) {
    const auto fetch = [&](int index, Gain(&gains)[Radix]) {
        const int slot =
            ((column.rank * pass.share + index) << plan.tileShift) + (threadIdx.x & (plan.tileColumns - 1));
        const Gain* values = static_cast<const Gain*>(gain.values) + column.gainStart + gainIndex(slot, Radix);
#pragma unroll
        for (int q = 0; q < Radix; ++q) gains[q] = loadHinted(values + q * kGainRun, plan.gainPolicy);
    };
    const auto use = [&](int index, Gain(&gains)[Radix]) {
        Complexf* shared = sharedRow(plan, column, index * Radix);
        Complexf v[Radix];
#pragma unroll
        for (int q = 0; q < Radix; ++q) v[q] = shared[q * pass.sharedStride];
        butterfly(v);
#pragma unroll
        for (int q = 0; q < Radix; ++q) {
            if constexpr (sizeof(Gain) > sizeof(float)) gains[q].im *= gain.conjugated ? -1.0F : 1.0F;
            v[q] = conjugate(v[q] * gains[q]);
        }
        butterfly(v);
#pragma unroll
        for (int q = 0; q < Radix; ++q) shared[q * pass.sharedStride] = v[q];
    };
    forEachButterfly<Gain, Radix, (Mode & 2) != 0>(threadIdx.x >> plan.tileShift, pass.share,
                                                   blockDim.x >> plan.tileShift, fetch, use);
}

template <Phase Kind, int Mode, int Radix>
__device__ __forceinline__ void runPass(const ColumnPlan& plan, const ColumnPass& pass, const Column& column,
                                        const ColumnGain& gain) {
    if constexpr (Kind == Phase::Load || Kind == Phase::Store) {
        runOuterPass<Kind, Mode, Radix>(plan, column);
    } else if constexpr (Kind != Phase::Gain) {
        runMiddlePass<Kind, Radix>(plan, pass, column);
    } else if (gain.isComplex) {
        runGainPass<Complexf, Mode, Radix>(plan, pass, column, gain);
    } else {
        runGainPass<float, Mode, Radix>(plan, pass, column, gain);
    }
}

template <Phase Kind, int Mode = 0>
__device__ __forceinline__ void runPass(const ColumnPlan& plan, int index, const Column& column,
                                        const ColumnGain& gain) {
    const ColumnPass& pass = plan.passes[index];
    switch (pass.radix) {
    case 3: return runPass<Kind, Mode, 3>(plan, pass, column, gain);
    case 4: return runPass<Kind, Mode, 4>(plan, pass, column, gain);
    case 5: return runPass<Kind, Mode, 5>(plan, pass, column, gain);
    case 6: return runPass<Kind, Mode, 6>(plan, pass, column, gain);
    case 8: return runPass<Kind, Mode, 8>(plan, pass, column, gain);
    case 9: return runPass<Kind, Mode, 9>(plan, pass, column, gain);
    case 10: return runPass<Kind, Mode, 10>(plan, pass, column, gain);
    case 12: return runPass<Kind, Mode, 12>(plan, pass, column, gain);
    case 15: return runPass<Kind, Mode, 15>(plan, pass, column, gain);
    default: return runPass<Kind, Mode, 16>(plan, pass, column, gain);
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

template <int Threads, int Mode>
__global__ void __launch_bounds__(Threads, 1)
    filterColumnsKernel(const __grid_constant__ ColumnPlan plan, Complexf* spectra,
                        const __grid_constant__ ColumnGain gain) {
    constexpr bool Clustered = Mode & 1;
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
                        size_t(tile) * plan.tileGains,
                        Complexf{0.5F - 0.5F * sine, -0.5F * cosine},
                        found >= 0 && !duplicate,
                        rank};

    gpu::awaitPredecessor();
#ifdef __CUDA_ARCH__
    if (plan.stagger && blockIdx.x < plan.resident) {
        const long long until =
            clock64() + plan.stagger * (long long)(work * plan.cluster * plan.groups / plan.resident);
        while (clock64() < until) __nanosleep(100);
    }
#endif
    const auto prefetchAt = [&](int place) {
        if (plan.prefetch == place && threadIdx.x == 0) {
            const int bytes = plan.tileGains * (gain.isComplex ? 8 : 4);
            prefetchToL2(static_cast<const char*>(gain.values) + size_t(tile) * bytes + rank * (bytes / plan.cluster),
                         bytes / plan.cluster);
        }
        const int target = work + plan.distance;
        if (plan.aheadAt != place || target * plan.cluster >= gridDim.x) return;
        const int later = target % plan.tiles;
        const int firstTile = later / plan.group * plan.group;
        const int members = lesser(plan.group, plan.tiles - firstTile);
        const int rows = divideUp(plan.height, members * plan.cluster);
        const int top = ((later - firstTile) * plan.cluster + rank) * rows;
        const int across = plan.packed ? plan.tileColumns / 2 : plan.tileColumns;
        for (int y = top + threadIdx.x; y < lesser(top + rows, plan.height); y += blockDim.x) {
            const Complexf* row = spectra + (size_t(target / plan.tiles) * plan.height + y) * plan.pitch;
            const int count = lesser(members * across, plan.pitch - firstTile * across);
            prefetchToL2(row + firstTile * across, count * 8);
            if (plan.packed) prefetchToL2(row + plan.pitch - firstTile * across - count, count * 8);
        }
    };
    prefetchAt(0);
    // A block's shared memory may be reached only between its start and its end.
    if (Clustered) gpu::awaitCluster();
    const int last = plan.passCount - 1;
    runPass<Phase::Load, Mode>(plan, 0, column, gain);
    prefetchAt(1);
    awaitTile<Clustered>();
    for (int pass = 1; pass < last; ++pass) {
        runPass<Phase::Down>(plan, pass, column, gain);
        __syncthreads();
    }
    prefetchAt(2);
    runPass<Phase::Gain, Mode>(plan, last, column, gain);
    prefetchAt(3);
    for (int pass = last - 1; pass > 0; --pass) {
        __syncthreads();
        runPass<Phase::Up>(plan, pass, column, gain);
    }
    prefetchAt(4);
    awaitTile<Clustered>();
    runPass<Phase::Store, Mode>(plan, 0, column, gain);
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
    const auto small = plan.cluster > 1 ? filterColumnsKernel<512, 3> : filterColumnsKernel<512, 2>;
    const auto middle = plan.cluster > 1 ? filterColumnsKernel<768, 1> : filterColumnsKernel<768, 0>;
    const auto large = plan.cluster > 1 ? filterColumnsKernel<512, 1> : filterColumnsKernel<512, 0>;
    gpu::launch(plan.regs == 127 ? small : plan.regs == 80 ? middle : large, grid, stream, plan, spectra, gain);
}

}  // namespace spectral

GPUPROC_STEP(spectral::ArrangeColumnGain);

}  // namespace cv::gpuproc
