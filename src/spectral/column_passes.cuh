// The passes of the fused column kernel over a tile.
//
// The forward passes decimate in frequency and the inverse ones in time, both in place, so nothing is reordered: the
// gain is stored in the digit-reversed order that lies between them. After the gain the values are kept conjugated,
// which turns the inverse passes into forward ones.
//
// In the two outer passes, which read and write global memory, a thread owns one column. In the others it owns a column
// and its mirror, so the two share their twiddles and addresses, and untangling a packed row transform folds into the
// gain. The two innermost passes share their registers with the gain.
#pragma once

#include "gpu/cluster.cuh"
#include "spectral/butterflies.hpp"
#include "spectral/column_plan.hpp"

namespace cv::gpuproc::spectral {

/// What a thread works on in the outer passes.
struct ColumnLane {
    Complexf* column;
    float2* shared;
    float sign;  ///< Of imaginary parts: a mirror column is transformed as its conjugate.
    bool idle;
    int rank;  ///< Of the block in its cluster.
};

/// The same in the other passes.
struct PairLane {
    float4* shared;
    Complexf untangling;  ///< (1 - i·exp(-2πi·k/width)) / 2, or 1 if rows are not packed.
    int rank;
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

/// Multiplies each column's value q by the q-th power of a root, found by a shallow tree of products.
template <int Radix, class... Columns>
__device__ __forceinline__ void twiddle(float halfTurns, Columns&... columns) {
    Complexf powers[Radix];
    powers[1] = smallRoot<Radix>(halfTurns);
    GPUPROC_UNROLL
    for (int q = 1; q < Radix; ++q) {
        if (q > 4 && q % 4 != 0) {
            powers[q] = powers[q & ~3] * powers[q & 3];
        } else if (q > 1) {
            powers[q] = q == 12 ? powers[8] * powers[4] : powers[q / 2] * powers[q - q / 2];
        }
        ((columns[q] = columns[q] * powers[q]), ...);
    }
}

/// One butterfly's values in a column, and in the conjugate of its mirror.
template <int Radix>
struct PairValues {
    Complexf own[Radix];
    Complexf mirror[Radix];

    __device__ __forceinline__ void load(const float4* shared, int stride) {
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) {
            const float4 both = shared[q * stride];
            own[q] = Complexf{both.x, both.y};
            mirror[q] = Complexf{both.z, both.w};
        }
    }

    __device__ __forceinline__ void store(float4* shared, int stride) const {
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) shared[q * stride] = {own[q].re, own[q].im, mirror[q].re, mirror[q].im};
    }

    __device__ __forceinline__ void transform() {
        butterfly(own);
        butterfly(mirror);
    }
};

/// Calls `visit` with each of this thread's butterflies among the first `count`, in a tile of 2^laneBits lanes.
template <class Visit>
__device__ __forceinline__ void forEachButterfly(int laneBits, int count, const Visit& visit) {
#pragma unroll 1
    for (int index = threadIdx.x >> laneBits; index < count; index += blockDim.x >> laneBits) visit(index);
}

__device__ __forceinline__ int paddedRow(const ColumnPlan& plan, int row) {
    return row + __umulhi(row, plan.paddingInverse);
}

/// A cluster's blocks share the outer butterflies. `visit` gets the first value's place in global and in shared memory,
/// and the twiddles' angle.
template <class Visit>
__device__ __forceinline__ void forEachOuterButterfly(const ColumnPlan& plan, const ColumnLane& lane,
                                                      const Visit& visit) {
    const ColumnPass& pass = plan.passes[0];
    const int begin = lane.rank * pass.share;
    forEachButterfly(plan.laneBits + 1, lesser(pass.share, pass.stride - begin), [&](int index) {
        const int row = begin + index;
        visit(lane.column + row * plan.pitch, lane.shared + (paddedRow(plan, row) << (plan.laneBits + 1)),
              row * pass.halfTurnsPerRow);
    });
}

/// The first pass. A cluster's blocks deal its outputs to each other.
template <int Radix, bool Clustered>
__device__ __forceinline__ void loadTile(const ColumnPlan& plan, const ColumnLane& lane) {
    forEachOuterButterfly(plan, lane, [&](const Complexf* global, float2* shared, float halfTurns) {
        Complexf values[Radix];
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q, global += plan.globalStride) {
            const float2 value = __ldcg(reinterpret_cast<const float2*>(global));  // used once, so it goes past L1
            values[q] = Complexf{value.x, lane.sign * value.y};
        }
        butterfly(values);
        twiddle<Radix>(halfTurns, values);
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) {
            const float2 value{values[q].re, values[q].im};
            if constexpr (Clustered) {
                gpu::storeInBlock(shared + plan.offsetOf[q], plan.ownerOf[q], value);
            } else {
                shared[plan.offsetOf[q]] = value;
            }
        }
    });
}

template <int Radix, bool Clustered>
__device__ __forceinline__ void storeTile(const ColumnPlan& plan, const ColumnLane& lane) {
    forEachOuterButterfly(plan, lane, [&](Complexf* global, float2* shared, float halfTurns) {
        Complexf values[Radix];
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q) {
            float2* place = shared + plan.offsetOf[q];
            const float2 value = Clustered ? gpu::loadFromBlock(place, plan.ownerOf[q]) : *place;
            values[q] = Complexf{value.x, value.y};
        }
        twiddle<Radix>(halfTurns, values);
        butterfly(values);
        GPUPROC_UNROLL
        for (int q = 0; q < Radix; ++q, global += plan.globalStride)
            *global = {values[q].re, -lane.sign * values[q].im};
    });
}

template <int Radix, bool Inverse>
__device__ __forceinline__ void runMiddlePass(const ColumnPlan& plan, const ColumnPass& pass, const PairLane& lane) {
    forEachButterfly(plan.laneBits, pass.share, [&](int index) {
        const int group = int(__umulhi(index, pass.strideInverse));
        const int offset = index - group * pass.stride;
        float4* shared = lane.shared + (paddedRow(plan, group * pass.stride * Radix + offset) << plan.laneBits);
        PairValues<Radix> values;
        values.load(shared, pass.sharedStride);
        if (!Inverse) values.transform();
        twiddle<Radix>(offset * pass.halfTurnsPerRow, values.own, values.mirror);
        if (Inverse) values.transform();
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
template <int Radix, class Gains>
__device__ __forceinline__ void runGainPass(const ColumnPlan& plan, const ColumnPass& pass, const PairLane& lane,
                                            const Gains* gains, float sign) {
    forEachButterfly(plan.laneBits, pass.share, [&](int index) {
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
        float4* shared = lane.shared + (paddedRow(plan, index * Radix) << plan.laneBits);
        PairValues<Radix> values;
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

}  // namespace cv::gpuproc::spectral
