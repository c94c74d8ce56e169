// Column FFT, gain and inverse column FFT in one trip through memory.
//
// A tile of whole columns stays in shared memory: one block's, or on Hopper a cluster's, which lets tall tiles be wide
// enough for L2. A thread owns a column and its mirror, so the two share their twiddles and addresses, and untangling
// a packed row transform folds into the gain. The forward passes decimate in frequency and the inverse ones in time,
// both in place, so nothing is reordered: the gain is stored in the digit-reversed order that lies between them. The
// first pass reads global memory and the last writes it, and the two innermost share their registers with the gain.
// After the gain the values are kept conjugated, which turns the inverse passes into forward ones.
#include "core/steps.cuh"
#include "gpu/cluster.cuh"
#include "spectral/butterflies.hpp"
#include "spectral/column_plan.hpp"

namespace cv::gpuproc {
namespace spectral {
namespace {

/// What one thread works on.
struct Lane {
    Complexf* own;
    Complexf* mirror;
    bool idle;
    float4* shared;
    Complexf untangling;  // (1 - i·exp(-2πi·k/width)) / 2, or 1 if rows are not packed
    int rank;             // of the block in its cluster
};

/// exp(iπ·halfTurns), for less than a Radix-th of a turn.
template <int Radix>
__device__ __forceinline__ Complexf smallRoot(float halfTurns) {
    Complexf root;
    if constexpr (Radix < 8) {
        sincospif(halfTurns, &root.im, &root.re);
    } else {  // within an octant, this much of Taylor's series is exact in float
        const float x = halfTurns * float(kPi);
        const float u = x * x;
        root.re = 1 + u * (-0.5F + u * (1.0F / 24 + u * (-1.0F / 720 + u * (1.0F / 40320 - u * (1.0F / 3628800)))));
        root.im = x + x * u * (-1.0F / 6 + u * (1.0F / 120 + u * (-1.0F / 5040 + u * (1.0F / 362880))));
    }
    return root;
}

/// One butterfly's values in a column, and in the conjugate of its mirror.
template <int Radix>
struct Values {
    Complexf own[Radix];
    Complexf mirror[Radix];

    __device__ __forceinline__ float4 get(int q) const { return {own[q].re, own[q].im, mirror[q].re, mirror[q].im}; }

    __device__ __forceinline__ void set(int q, float4 both) {
        own[q] = {both.x, both.y};
        mirror[q] = {both.z, both.w};
    }

    __device__ __forceinline__ void load(const float4* shared, int stride) {
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) set(q, shared[q * stride]);
    }

    __device__ __forceinline__ void store(float4* shared, int stride) const {
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) shared[q * stride] = get(q);
    }

    __device__ __forceinline__ void transform() {
        butterfly(own);
        butterfly(mirror);
    }

    /// Multiplies values q by the q-th power of a root, found by a shallow tree of products.
    __device__ __forceinline__ void twiddle(float halfTurns) {
        Complexf powers[Radix];
        powers[1] = smallRoot<Radix>(halfTurns);
        GPUPROC_UNROLL
        for (int q = 1; q < Radix; ++q) {
            if (q > 4 && q % 4 != 0) {
                powers[q] = powers[q & ~3] * powers[q & 3];
            } else if (q > 1) {
                powers[q] = q == 12 ? powers[8] * powers[4] : powers[q / 2] * powers[q - q / 2];
            }
            own[q] = own[q] * powers[q];
            mirror[q] = mirror[q] * powers[q];
        }
    }
};

template <class Visit>
__device__ __forceinline__ void visitRadix(const ColumnPass& pass, const Visit& visit) {
    switch (pass.radix) {
    case 3: return visit(Values<3>());
    case 4: return visit(Values<4>());
    case 5: return visit(Values<5>());
    case 6: return visit(Values<6>());
    case 8: return visit(Values<8>());
    case 9: return visit(Values<9>());
    case 10: return visit(Values<10>());
    case 12: return visit(Values<12>());
    case 15: return visit(Values<15>());
    default: return visit(Values<16>());
    }
}

/// Calls `visit` with each of this thread's butterflies among the first `count`.
template <class Visit>
__device__ __forceinline__ void forEachButterfly(const ColumnPlan& plan, int count, const Visit& visit) {
#pragma unroll 1
    for (int index = threadIdx.x >> plan.laneBits; index < count; index += blockDim.x >> plan.laneBits) visit(index);
}

__device__ __forceinline__ float4* sharedRow(const ColumnPlan& plan, const Lane& lane, int row) {
    return lane.shared + ((row + __umulhi(row, plan.paddingInverse)) << plan.laneBits);
}

/// Each value is used once, so it goes past L1.
__device__ __forceinline__ Complexf loadOnce(const Complexf* from) {
    const float2 value = __ldcg(reinterpret_cast<const float2*>(from));
    return {value.x, value.y};
}

/// The first pass. A cluster's blocks share its butterflies, and deal the outputs to each other.
template <bool Clustered, int Radix>
__device__ __forceinline__ void loadTile(const ColumnPlan& plan, const Lane& lane, Values<Radix>& values) {
    const ColumnPass& pass = plan.passes[0];
    const int begin = lane.rank * pass.share;
    forEachButterfly(plan, lesser(pass.share, pass.stride - begin), [&](int index) {
        const int row = begin + index;
        const Complexf* own = lane.own + row * plan.pitch;
        const Complexf* mirror = lane.mirror + row * plan.pitch;
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q, own += plan.globalStride, mirror += plan.globalStride) {
            values.own[q] = loadOnce(own);
            values.mirror[q] = conjugate(loadOnce(mirror));
        }
        values.transform();
        values.twiddle(row * pass.halfTurnsPerRow);
        float4* shared = sharedRow(plan, lane, row);
        if constexpr (Clustered) {
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q)
                gpu::storeInBlock(shared + plan.offsetOf[q], plan.ownerOf[q], values.get(q));
        } else {
            values.store(shared, pass.sharedStride);
        }
    });
}

template <bool Clustered, int Radix>
__device__ __forceinline__ void storeTile(const ColumnPlan& plan, const Lane& lane, Values<Radix>& values) {
    const ColumnPass& pass = plan.passes[0];
    const int begin = lane.rank * pass.share;
    forEachButterfly(plan, lesser(pass.share, pass.stride - begin), [&](int index) {
        const int row = begin + index;
        float4* shared = sharedRow(plan, lane, row);
        if constexpr (Clustered) {
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q)
                values.set(q, gpu::loadFromBlock(shared + plan.offsetOf[q], plan.ownerOf[q]));
        } else {
            values.load(shared, pass.sharedStride);
        }
        values.twiddle(row * pass.halfTurnsPerRow);
        values.transform();
        Complexf* own = lane.own + row * plan.pitch;
        Complexf* mirror = lane.mirror + row * plan.pitch;
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q, own += plan.globalStride, mirror += plan.globalStride) {
            *own = conjugate(values.own[q]);
            *mirror = values.mirror[q];
        }
    });
}

template <bool Inverse, int Radix>
__device__ __forceinline__ void runMiddlePass(const ColumnPlan& plan, const ColumnPass& pass, const Lane& lane,
                                              Values<Radix>& values) {
    forEachButterfly(plan, pass.share, [&](int index) {
        const int group = int(__umulhi(index, pass.strideInverse));
        const int offset = index - group * pass.stride;
        float4* shared = sharedRow(plan, lane, group * pass.stride * Radix + offset);
        values.load(shared, pass.sharedStride);
        if (Inverse) values.twiddle(offset * pass.halfTurnsPerRow);
        values.transform();
        if (!Inverse) values.twiddle(offset * pass.halfTurnsPerRow);
        values.store(shared, pass.sharedStride);
    });
}

/// Untangles two bins of the packed transform into bins of the real one, multiplies those by their gains and tangles
/// them again, as one 2x2 matrix. The results are conjugated.
template <class Gain>
__device__ __forceinline__ void applyGains(Complexf& own, Complexf& mirror, Gain ownGain, Gain mirrorGain,
                                           Complexf untangling) {
    const Gain gap = ownGain - mirrorGain;
    const Gain across = gap * untangling.im;
    const Complexf first = own * (mirrorGain + gap * untangling.re) + rotated<1, 4>(mirror) * across;
    const Complexf second = mirror * (ownGain - gap * untangling.re) - rotated<1, 4>(own) * across;
    own = conjugate(first);
    mirror = conjugate(second);
}

/// The last forward butterflies, the gain and the first inverse ones. `gains` are the tile's.
template <class Gains, int Radix>
__device__ __forceinline__ void runGainPass(const ColumnPlan& plan, const ColumnPass& pass, const Lane& lane,
                                            const Gains* gains, float sign, Values<Radix>& values) {
    forEachButterfly(plan, pass.share, [&](int index) {
        const int slot = ((lane.rank * pass.share + index) << plan.laneBits) + (threadIdx.x & (plan.lanes() - 1));
        const Gains* mine = gains + gainIndex(slot, Radix);
        Gains both[Radix];
        const auto fetch = [&](int begin, int end) {
            GPUPROC_UNROLL
            for (int q = begin; q < end; ++q) both[q] = __ldcs(mine + q * kGainRun);
        };
        // As many as the registers hold travel during the butterflies.
        constexpr int kEarly = lesser<int>(Radix, 128 / sizeof(Gains));
        fetch(0, kEarly);
        float4* shared = sharedRow(plan, lane, index * Radix);
        values.load(shared, pass.sharedStride);
        values.transform();
        fetch(kEarly, Radix);
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) {
            if constexpr (std::is_same_v<Gains, float2>) {
                applyGains(values.own[q], values.mirror[q], both[q].x, both[q].y, lane.untangling);
            } else {
                applyGains(values.own[q], values.mirror[q], Complexf{both[q].x, sign * both[q].y},
                           Complexf{both[q].z, sign * both[q].w}, lane.untangling);
            }
        }
        values.transform();
        values.store(shared, pass.sharedStride);
    });
}

/// Blocks that start together stay in step, all waiting for memory and then all computing. Spreading the first ones'
/// starts over most of a tile's time lets some compute while others wait, which more than pays for the delay.
__device__ __forceinline__ void stagger([[maybe_unused]] const ColumnPlan& plan, [[maybe_unused]] int work) {
#ifdef GPUPROC_HAS_CLUSTERS
    constexpr int kSpreadCycles = 42'000;
    if (work >= plan.staggeredTiles) return;
    const long long start = clock64() + work * kSpreadCycles / plan.staggeredTiles;
    while (clock64() < start) __nanosleep(100);
#endif
}

template <bool Clustered>
__device__ __forceinline__ void awaitTile() {
    if (!Clustered) return __syncthreads();
    gpu::arriveAtCluster();
    gpu::awaitCluster();
}

__device__ __forceinline__ Lane laneOf(const ColumnPlan& plan, Complexf* spectrum, int tile, int rank) {
    const int inTile = threadIdx.x & (plan.lanes() - 1);
    const int wanted = (tile << plan.laneBits) + inTile;
    const int k = lesser(wanted, plan.lastPair());  // idle lanes stay within the tile
    // Packed, bins 0 and width/2 both come from column 0. A column that is its own mirror is just done twice.
    const int mirror = plan.packed && k == 0 ? 0 : plan.width / 2 - k;
    float sine;
    float cosine;
    sincospif(2.0F * k / plan.width, &sine, &cosine);
    return {spectrum + k,
            spectrum + mirror,
            wanted != k,
            gpu::dynamicShared<float4>() + inTile,
            plan.packed ? Complexf{0.5F - 0.5F * sine, -0.5F * cosine} : Complexf{1, 0},
            rank};
}

template <int Threads, bool Clustered>
__global__ void __launch_bounds__(Threads, 1)
    filterColumnsKernel(const __grid_constant__ ColumnPlan plan, Complexf* spectra,
                        const __grid_constant__ ColumnGain gain) {
    if (Clustered) gpu::signalCluster();
    const unsigned work = Clustered ? blockIdx.x / plan.cluster : blockIdx.x;
    const int tile = work % plan.tiles;
    const Lane lane = laneOf(plan, spectra + size_t(work / plan.tiles) * plan.height * plan.pitch, tile,
                             Clustered ? blockIdx.x % plan.cluster : 0);

    gpu::awaitPredecessor();
    if (Clustered) stagger(plan, work);
    // A block's shared memory may be reached only between its start and its end.
    if (Clustered) gpu::awaitCluster();
    const int last = plan.passCount - 1;
    const size_t firstGain = size_t(tile) * plan.tileGains;
    visitRadix(plan.passes[0], [&](auto values) { loadTile<Clustered>(plan, lane, values); });
    awaitTile<Clustered>();
    for (int pass = 1; pass < last; ++pass) {
        visitRadix(plan.passes[pass],
                   [&](auto values) { runMiddlePass<false>(plan, plan.passes[pass], lane, values); });
        __syncthreads();
    }
    visitRadix(plan.passes[last], [&](auto values) {
        if (gain.isComplex) {
            runGainPass(plan, plan.passes[last], lane, static_cast<const float4*>(gain.values) + firstGain,
                        gain.conjugated ? -1.0F : 1.0F, values);
        } else {
            runGainPass(plan, plan.passes[last], lane, static_cast<const float2*>(gain.values) + firstGain, 1, values);
        }
    });
    for (int pass = last - 1; pass > 0; --pass) {
        __syncthreads();
        visitRadix(plan.passes[pass], [&](auto values) { runMiddlePass<true>(plan, plan.passes[pass], lane, values); });
    }
    awaitTile<Clustered>();
    if (!lane.idle) visitRadix(plan.passes[0], [&](auto values) { storeTile<Clustered>(plan, lane, values); });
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
    // Three blocks of few threads leave each of them more registers.
    const auto kernel = plan.cluster == 1 ? filterColumnsKernel<ColumnPlan::kMaxThreads, false>
                        : plan.threads <= ColumnPlan::kFewThreads
                            ? filterColumnsKernel<3 * ColumnPlan::kFewThreads, true>
                            : filterColumnsKernel<ColumnPlan::kMaxThreads, true>;
    gpu::launch(kernel, grid, stream, plan, spectra, gain);
}

}  // namespace spectral

GPUPROC_STEP(spectral::ArrangeColumnGain);

}  // namespace cv::gpuproc
