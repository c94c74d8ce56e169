// Column FFT, gain and inverse column FFT in one trip through memory.
//
// A tile of whole columns stays in shared memory: one block's, or on Hopper a cluster's, which lets tall tiles be wide
// enough for L2. column_passes.cuh has the arithmetic.
//
// Code that leaves the instruction cache while the row passes run comes back from memory, with every warp waiting.
// That costs up to 10 µs a launch, depending on how the passes in use lie within the kernel. So powers of two and large
// radices have compact kernels of their own, and any change to the general one needs the benchmark.
#include "core/steps.cuh"
#include "gpu/bulk_copy.cuh"
#include "spectral/column_passes.cuh"

namespace cv::gpuproc {
namespace spectral {
namespace {

/// Calls `visit` with the pass's radix as a type.
template <unsigned Radices, int Radix = ColumnPlan::kMaxRadix, class Visit>
__device__ __forceinline__ void visitRadix(const ColumnPass& pass, const Visit& visit) {
    if constexpr ((Radices & radixSet(Radix)) != 0) {
        if (pass.radixBit & radixSet(Radix)) return visit(std::integral_constant<int, Radix>());
    }
    if constexpr (Radix > 0) visitRadix<Radices, Radix - 1>(pass, visit);
}

/// Blocks that start together stay in step, all waiting for memory and then all computing. Spreading the first ones'
/// starts over part of a tile's time lets some compute while others wait, which more than pays for the delay.
__device__ __forceinline__ void stagger([[maybe_unused]] const ColumnPlan& plan, [[maybe_unused]] int work) {
#ifdef GPUPROC_HAS_CLUSTERS
    if (work >= plan.staggeredTiles) return;
    const long long start = clock64() + work * plan.staggerCycles / plan.staggeredTiles;
    while (clock64() < start) __nanosleep(100);
#endif
}

template <bool Clustered>
__device__ __forceinline__ void awaitTile() {
    if (!Clustered) return __syncthreads();
    gpu::arriveAtCluster();
    gpu::awaitCluster();
}

/// Neighbouring threads own a column and its mirror.
__device__ __forceinline__ ColumnLane columnLane(const ColumnPlan& plan, Complexf* spectrum, int tile, int rank) {
    const int inTile = threadIdx.x & (2 * plan.lanes() - 1);
    const bool isMirror = inTile % 2 != 0;
    const int wanted = (tile << plan.laneBits) + inTile / 2;
    const int k = lesser(wanted, plan.lastPair());  // idle lanes stay within the tile
    // Packed, bins 0 and width/2 both come from column 0. A column that is its own mirror is stored once.
    const int mirror = plan.packed && k == 0 ? 0 : plan.width / 2 - k;
    const bool idle = wanted != k || (isMirror && mirror == k);
    return {spectrum + (isMirror ? mirror : k), gpu::dynamicShared<float2>() + inTile, isMirror ? -1.0F : 1.0F, idle,
            rank};
}

__device__ __forceinline__ PairLane pairLane(const ColumnPlan& plan, int tile, int rank) {
    const int inTile = threadIdx.x & (plan.lanes() - 1);
    float sine;
    float cosine;
    sincospif(2.0F * ((tile << plan.laneBits) + inTile) / plan.width, &sine, &cosine);
    return {gpu::dynamicShared<float4>() + inTile,
            plan.packed ? Complexf{0.5F - 0.5F * sine, -0.5F * cosine} : Complexf{1, 0}, rank};
}

template <unsigned Outer, unsigned Inner, int Threads, bool Clustered>
__global__ void __launch_bounds__(Threads, 1)
    filterColumnsKernel(const __grid_constant__ ColumnPlan plan, Complexf* spectra,
                        const __grid_constant__ ColumnGain gain) {
    if (Clustered) gpu::signalCluster();
    const unsigned work = Clustered ? blockIdx.x / plan.cluster : blockIdx.x;
    const int rank = Clustered ? blockIdx.x % plan.cluster : 0;
    const int tile = work % plan.tiles;
    const ColumnLane column =
        columnLane(plan, spectra + size_t(work / plan.tiles) * plan.height * plan.pitch, tile, rank);
    const PairLane pair = pairLane(plan, tile, rank);
    const int gainBytes = plan.tileGains * (gain.isComplex ? sizeof(float4) : sizeof(float2));
    const char* gains = static_cast<const char*>(gain.values) + size_t(tile) * gainBytes;
    const int last = plan.passCount - 1;

    gpu::awaitPredecessor();
    if (Clustered) stagger(plan, work);
    // A block's shared memory may be reached only between its start and its end.
    if (Clustered) gpu::awaitCluster();
    visitRadix<Outer>(plan.passes[0], [&](auto radix) { loadTile<decltype(radix)::value, Clustered>(plan, column); });
    if (threadIdx.x == 0) {
        const int share = Clustered ? gainBytes / plan.cluster : gainBytes;
        gpu::prefetchToL2(gains + rank * share, share);
    }
    awaitTile<Clustered>();
    for (int pass = 1; pass < last; ++pass) {
        visitRadix<Inner>(plan.passes[pass], [&](auto radix) {
            runMiddlePass<decltype(radix)::value, false>(plan, plan.passes[pass], pair);
        });
        __syncthreads();
    }
    visitRadix<Inner>(plan.passes[last], [&](auto radix) {
        constexpr int kRadix = decltype(radix)::value;
        if (gain.isComplex) {
            runGainPass<kRadix>(plan, plan.passes[last], pair, reinterpret_cast<const float4*>(gains),
                                gain.conjugated ? -1.0F : 1.0F);
        } else {
            runGainPass<kRadix>(plan, plan.passes[last], pair, reinterpret_cast<const float2*>(gains), 1);
        }
    });
    for (int pass = last - 1; pass > 0; --pass) {
        __syncthreads();
        visitRadix<Inner>(plan.passes[pass], [&](auto radix) {
            runMiddlePass<decltype(radix)::value, true>(plan, plan.passes[pass], pair);
        });
    }
    awaitTile<Clustered>();
    if (!column.idle) {
        visitRadix<Outer>(plan.passes[0],
                          [&](auto radix) { storeTile<decltype(radix)::value, Clustered>(plan, column); });
    }
    if (Clustered) {
        gpu::signalCluster();
        gpu::awaitCluster();
    }
}

template <unsigned Outer, unsigned Inner = Outer>
auto kernelFor(const ColumnPlan& plan) {
    if (plan.cluster == 1) return filterColumnsKernel<Outer, Inner, ColumnPlan::kMaxThreads, false>;
    // Three blocks of few threads leave each of them more registers.
    constexpr int kThreeBlocks = Outer == kLargeRadices ? ColumnPlan::kMaxThreads : 3 * ColumnPlan::kFewThreads;
    return plan.threads <= ColumnPlan::kFewThreads ? filterColumnsKernel<Outer, Inner, kThreeBlocks, true>
                                                   : filterColumnsKernel<Outer, Inner, ColumnPlan::kMaxThreads, true>;
}

}  // namespace

void filterColumns(gpu::StreamHandle stream, const ColumnPlan& plan, Complexf* spectra, int planes,
                   const ColumnGain& gain) {
    const gpu::Grid grid{dim3(plan.tiles * planes * plan.cluster), dim3(plan.threads), size_t(plan.sharedBytes),
                         unsigned(plan.cluster)};
    unsigned radices = 0;
    for (const ColumnPass& pass : plan.passes) radices |= pass.radixBit;
    const auto kernel = (radices & kLargeRadices) != 0     ? kernelFor<kLargeRadices, kRadicesAfterLarge>(plan)
                        : (radices & ~kBinaryRadices) == 0 ? kernelFor<kBinaryRadices>(plan)
                                                           : kernelFor<kRadices>(plan);
    gpu::launch(kernel, grid, stream, plan, spectra, gain);
}

}  // namespace spectral

GPUPROC_STEP(spectral::ArrangeColumnGain);

}  // namespace cv::gpuproc
