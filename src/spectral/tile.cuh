// The lines that a block holds in shared memory, and the passes over them. spectral/line_plan.hpp has the layout.
//
// Every pass is "load, twiddle, butterfly, store", forwards or backwards, so a kernel holds each radix once whatever it
// does before and after. Twiddle factors are powers of one computed root and need no table. An inverse transform is the
// forward one of the conjugate.
#pragma once

#include "gpu/launch.cuh"
#include "spectral/butterflies.hpp"
#include "spectral/tile_jobs.hpp"

namespace cv::gpuproc::spectral {

/// exp(iπ·halfTurns), for less than a Radix-th of a turn.
template <int Radix>
__device__ __forceinline__ Complexf smallRoot(float halfTurns) {
    if constexpr (Radix < 8) {
        return turned(halfTurns);
    } else {  // within an octant, this much of Taylor's series is exact in float
        const float x = halfTurns * float(kPi);
        const float u = x * x;
        return {1 + u * (-0.5F + u * (1.0F / 24 + u * (-1.0F / 720 + u * (1.0F / 40320 - u * (1.0F / 3628800))))),
                x + x * u * (-1.0F / 6 + u * (1.0F / 120 + u * (-1.0F / 5040 + u * (1.0F / 362880))))};
    }
}

/// Multiplies value q by the q-th power of a root. Only the first four powers and the latest fourth stay in registers.
template <int Radix>
__device__ __forceinline__ void twiddle(float halfTurns, Complexf (&values)[Radix]) {
    Complexf powers[Radix];
    powers[1] = smallRoot<Radix>(halfTurns);
    GPUPROC_UNROLL
    for (int q = 1; q < Radix; ++q) {
        const int known = q <= 4 ? q / 2 : (q - 1) & ~3;
        if (q > 1) powers[q] = powers[known] * powers[q - known];
        values[q] = values[q] * powers[q];
    }
}

template <int Offset, int... Radices, class Visit>
__device__ __forceinline__ void visitRadix(int radix, std::integer_sequence<int, Radices...> /*choices*/,
                                           const Visit& visit) {
    static_cast<void>(
        ((radix == Radices + Offset && (visit(std::integral_constant<int, Radices + Offset>()), true)) || ...));
}

template <class Visit>
__device__ __forceinline__ void visitSmallRadix(int radix, const Visit& visit) {
    visitRadix<2>(radix, std::make_integer_sequence<int, kLargestSmallRadix - 1>(), visit);
}

enum class Passes {
    Forward,   ///< From samples to bins.
    Backward,  ///< From bins to samples.
    Convolve,  ///< Forward, a gain, and backward on the conjugate.
};

/// Which passes a kernel has code for. Each kind adds to its build time, and large radices to its registers.
enum class Repertoire { Exact, Convolving, LargeRadices };

class Tile {
public:
    /// A filter needs no chirp, even on a padded line.
    __device__ __forceinline__ Tile(const LineTransform& transform, bool chirps)
        : transform_(transform), plan_(transform.plan), chirp_(chirps ? transform.chirp : nullptr) {}

    __device__ __forceinline__ Complexf* line(int index) const {
        return gpu::dynamicShared<Complexf>() + index * plan_.linePitch;
    }

    // A DFT is putSample, forward() and takeBin. An unscaled inverse is putBin, inverse() and takeSample.

    __device__ __forceinline__ void putSample(Complexf* line, int n, Complexf value) const {
        line[plan_.slotOfSample(n)] = chirp_ ? value * chirp_[n] : value;
    }
    __device__ __forceinline__ Complexf takeBin(const Complexf* line, int k) const {
        return chirp_ ? conjugate(line[plan_.slotOfSample(k)]) * chirp_[k] : line[transform_.binSlots[k]];
    }
    __device__ __forceinline__ void putBin(Complexf* line, int k, Complexf value) const {
        if (chirp_) {
            line[plan_.slotOfSample(k)] = conjugate(value) * chirp_[k];
        } else {
            line[transform_.binSlots[k]] = conjugate(value);
        }
    }
    __device__ __forceinline__ Complexf takeSample(const Complexf* line, int n) const {
        const Complexf value = line[plan_.slotOfSample(n)];
        return chirp_ ? value * conjugate(chirp_[n]) : conjugate(value);
    }

    __device__ __forceinline__ Passes forward() const { return chirp_ ? Passes::Convolve : Passes::Forward; }
    __device__ __forceinline__ Passes inverse() const { return chirp_ ? Passes::Convolve : Passes::Backward; }

    /// Calls `visit(tile)` with a tile whose chirp the compiler knows to be there or not, so that loops have no branch.
    template <class Visit>
    __device__ __forceinline__ void specialised(const Visit& visit) const {
        if (chirp_) {
            visit(*this);
        } else {
            visit(Tile(transform_, false));
        }
    }

    /// Zeroes the samples from `length` up to `end`.
    __device__ __forceinline__ void clearPadding(int end) const {
        Complexf* mine = line(threadIdx.x & (plan_.lines() - 1));
        GPUPROC_ROLLED
        for (int n = plan_.length + (threadIdx.x >> plan_.lineBits); n < end; n += blockDim.x >> plan_.lineBits) {
            mine[plan_.slotOfSample(n)] = {0, 0};
        }
    }

    /// It begins and ends with a barrier.
    template <Repertoire kRepertoire>
    __device__ __forceinline__ void run(Passes passes, const TileGain& gain) const {
        const int count = plan_.passCount;
        __syncthreads();
        GPUPROC_ROLLED
        for (int step = passes == Passes::Backward ? count : 0; step < (passes == Passes::Forward ? count : 2 * count);
             ++step) {
            const int pass = step < count ? step : 2 * count - 1 - step;
            const int radix = plan_.passes[pass].radix.value;
            const auto plain = [&](auto constant) { runPass<decltype(constant)::value>(pass, step >= count); };
            if (kRepertoire != Repertoire::Exact && passes == Passes::Convolve && step == count - 1) {
                visitSmallRadix(radix, [&](auto constant) { runGainPass<decltype(constant)::value>(gain); });
                ++step;
            } else if (radix <= kLargestSmallRadix) {
                visitSmallRadix(radix, plain);
            } else if constexpr (kRepertoire == Repertoire::LargeRadices) {
                visitRadix<0>(radix, LargeRadices(), plain);
            }
            __syncthreads();
        }
    }

private:
    template <int Radix>
    __device__ __forceinline__ void runPass(int index, bool backward) const {
        const LinePass& pass = plan_.passes[index];
        const bool twiddles = index != (backward ? plan_.passCount - 1 : 0);
        GPUPROC_ROLLED
        for (int butterfly = threadIdx.x; butterfly < pass.butterflies; butterfly += blockDim.x) {
            const ButterflyPlace place = plan_.place(Radix > kLargestSmallRadix ? 0 : index, butterfly);
            Complexf* slots = line(0) + place.slot;
            Complexf values[Radix];
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q) values[q] = slots[q * pass.stride];
            if (twiddles)
                twiddle(backward ? float(place.sample) * pass.backwardAngle : float(place.bin) * pass.forwardAngle,
                        values);
            transform(values, [&](int q, Complexf value) { slots[q * pass.stride] = value; });
        }
    }

    /// The last pass forwards, the gain and the first pass backwards, with no trip through shared memory between.
    template <int Radix>
    __device__ __forceinline__ void runGainPass(const TileGain& gain) const {
        const LinePass& pass = plan_.lastPass();
        GPUPROC_ROLLED
        for (int index = threadIdx.x; index < pass.butterflies; index += blockDim.x) {
            float real[Radix];  // they travel during the butterfly
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q) real[q] = gain.values[index + q * pass.butterflies];
            const ButterflyPlace place = plan_.place(greater(plan_.passCount - 1, 1), index);
            Complexf* slots = line(0) + place.slot;
            Complexf values[Radix];
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q) values[q] = slots[q];
            twiddle(float(place.bin) * pass.forwardAngle, values);
            butterfly(values);
            if (gain.imaginarySign == 0) {
                GPUPROC_UNROLL
                for (int q = 0; q < Radix; ++q) values[q] = conjugate(values[q] * real[q]);
            } else {
                GPUPROC_UNROLL
                for (int q = 0; q < Radix; ++q) {
                    const float imaginary = gain.values[index + (Radix + q) * pass.butterflies];
                    values[q] = conjugate(values[q] * Complexf{real[q], gain.imaginarySign * imaginary});
                }
            }
            transform(values, [&](int q, Complexf value) { slots[q] = value; });
        }
    }

    const LineTransform& transform_;
    const LinePlan& plan_;
    const Complexf* chirp_;
};

/// Runs `use(at, fetch(at))` for `at` from `first` up to `end`. The fetches of a batch are all in flight at once.
template <int Batch, class Fetch, class Use>
__device__ __forceinline__ void inBatches(int first, int end, int step, const Fetch& fetch, const Use& use) {
    GPUPROC_ROLLED
    for (int at = first; at < end; at += Batch * step) {
        decltype(fetch(0)) fetched[Batch];
        GPUPROC_UNROLL
        for (int i = 0; i < Batch; ++i) {
            if (at + i * step < end) fetched[i] = fetch(at + i * step);
        }
        GPUPROC_UNROLL
        for (int i = 0; i < Batch; ++i) {
            if (at + i * step < end) use(at + i * step, fetched[i]);
        }
    }
}

}  // namespace cv::gpuproc::spectral
