// The passes over the lines that a block holds in shared memory. spectral/line_plan.hpp has their layout.
//
// Every pass is "load, twiddle, butterfly, store", forwards or backwards, so a kernel holds each radix once whatever it
// does before and after. An inverse transform is the forward one of the conjugate.
#pragma once

#include "spectral/prime_pass.cuh"

namespace cv::gpuproc::spectral {

enum class Passes {
    Forward,   ///< From samples to bins.
    Backward,  ///< From bins to samples.
    Convolve,  ///< Forward, a gain, and backward on the conjugate.
};

/// Where the samples are before and after the passes. In place of this, a kernel may give a class whose `load` and
/// `store` reach global memory for the thread's line, which saves two trips through shared memory.
struct InSharedMemory {
    static constexpr bool loads = false;
    static constexpr bool stores = false;

    template <int Radix>
    __device__ __forceinline__ void load(int /*first*/, int /*step*/, Complexf (& /*values*/)[Radix]) const {}
    template <int Radix>
    __device__ __forceinline__ void store(int /*first*/, int /*step*/, const Complexf (& /*values*/)[Radix]) const {}
    __device__ __forceinline__ void afterLoading() const {}
};

/// Calls `visit` with the radix as a constant.
template <int Least, int Most, class Visit>
__device__ __forceinline__ void visitRadix(int radix, const Visit& visit) {
    constexpr int kMiddle = (Least + Most) / 2;
    if constexpr (Least == Most) {
        visit(std::integral_constant<int, Least>());
    } else if (radix <= kMiddle) {
        visitRadix<Least, kMiddle>(radix, visit);
    } else {
        visitRadix<kMiddle + 1, Most>(radix, visit);
    }
}

/// A thread's butterflies in one pass: every few of one line.
struct PassShare {
    const LinePass& pass;
    Complexf* line;
    int first;
    int step;

    /// The first pass either way has no twiddle factors.
    template <int Radix, class Samples>
    __device__ __forceinline__ void open(const Samples& samples) const {
        GPUPROC_ROLLED
        for (int index = first; index < pass.butterflies; index += step) {
            const Strided slots{line + pass.slotOf(index), pass.strideBytes};
            Complexf values[Radix];
            if (samples.loads) {
                samples.load(index, pass.butterflies, values);
            } else {
                GPUPROC_UNROLL
                for (int q = 0; q < Radix; ++q) values[q] = slots[q];
            }
            transform(values, [&](int q, Complexf value) { slots[q] = value; });
        }
    }

    template <int Radix, class Samples>
    __device__ __forceinline__ void proceed(const Twiddle& twiddle, const Samples& samples, bool isLast) const {
        GPUPROC_ROLLED
        for (int index = first; index < pass.butterflies; index += step) {
            const ButterflyNumber number = pass.numbered(index);
            const Strided slots{line + pass.slot.of(number), pass.strideBytes};
            Complexf values[Radix];
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q) values[q] = slots[q];
            twiddledButterfly(values, twiddleRoot<Radix>(twiddle.angle * float(twiddle.steps.of(number))));
            if (samples.stores && isLast) {
                samples.store(index, pass.butterflies, values);
            } else {
                GPUPROC_UNROLL
                for (int q = 0; q < Radix; ++q) slots[q] = values[q];
            }
        }
    }

    /// The last pass forwards, the gain and the first pass backwards, with no trip through shared memory between.
    template <int Radix>
    __device__ __forceinline__ void turn(const TileGain& gain) const {
        GPUPROC_ROLLED
        for (int index = first, ofBlock = freshThreadIndex(); index < pass.butterflies; index += step, ofBlock += blockDim.x) {
            const float* factors = gain.values + gain.indexOf(gain.isPerLine ? ofBlock : index, Radix);
            float real[Radix];  // they travel during the butterfly
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q) real[q] = factors[q * TileGain::kLanes];
            Complexf* slots = line + pass.slotOf(index);
            Complexf values[Radix];
            GPUPROC_UNROLL
            for (int q = 0; q < Radix; ++q) values[q] = slots[q];
            twiddledButterfly(values, twiddleRoot<Radix>(pass.twiddles[0].angle * float(index)));
            if (gain.imaginarySign == 0) {
                GPUPROC_UNROLL
                for (int q = 0; q < Radix; ++q) values[q] = conjugate(values[q] * real[q]);
            } else {
                GPUPROC_UNROLL
                for (int q = 0; q < Radix; ++q) {
                    const float imaginary = factors[(Radix + q) * TileGain::kLanes];
                    values[q] = conjugate(values[q] * Complexf{real[q], gain.imaginarySign * imaginary});
                }
            }
            transform(values, [&](int q, Complexf value) { slots[q] = value; });
        }
    }
};

/// It begins and ends with a barrier. A kernel that never convolves has no code for it.
template <bool kMayConvolve, class Samples = InSharedMemory>
__device__ __forceinline__ void runPasses(const LineTransform& transform, Passes passes, const TileGain& gain,
                                          const Samples& samples = {}) {
    const LinePlan& plan = transform.plan;
    const int turn = plan.passCount - 1;  // trips go up the passes to the last, and then down
    const int firstTrip = passes == Passes::Backward ? turn : 0;
    const int lastTrip = passes == Passes::Forward ? turn : 2 * turn;
    __syncthreads();
    GPUPROC_ROLLED
    for (int trip = firstTrip; trip <= lastTrip; ++trip) {
        const bool backward = trip > turn;
        const int index = backward ? 2 * turn - trip : trip;
        const LinePass& pass = plan.passes[index];
        const int thread = freshThreadIndex();
        const PassShare share{pass, gpu::dynamicShared<Complexf>() + (thread & (plan.lines() - 1)) * plan.linePitch,
                              thread >> plan.lineBits, int(blockDim.x >> plan.lineBits)};
        if (trip == firstTrip) {
            visitRadix<2, kLargestRadix>(pass.radix, [&](auto radix) { share.open<decltype(radix)::value>(samples); });
            samples.afterLoading();
        } else if (kMayConvolve && passes == Passes::Convolve && trip == turn) {
            visitRadix<2, kLargestLastRadix>(pass.radix, [&](auto radix) { share.turn<decltype(radix)::value>(gain); });
        } else if (pass.radix > kLargestRadix) {
            runPrimePass(transform, index, backward);
        } else {
            visitRadix<2, kLargestRadix>(pass.radix, [&](auto radix) {
                share.proceed<decltype(radix)::value>(pass.twiddles[backward], samples, trip == lastTrip);
            });
        }
        __syncthreads();
    }
}

}  // namespace cv::gpuproc::spectral
