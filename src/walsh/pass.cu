// A block owns a tile of up to 2^15 values and keeps it in registers, 64 floats to a thread. A round transforms the
// index bits that lie within a thread; the tile then crosses shared memory once, to be dealt anew for the next round.
// Three rounds cover 16 bits. Every access is 16 bytes wide, but for the one scatter that puts the tile into the
// order of the output. A thread issues all its loads before it uses one, so few warps keep memory busy.
#include "gpu/launch.cuh"
#include "walsh/pass.hpp"
#include "walsh/transform.hpp"

namespace cv::gpuproc::hadamard {
namespace {

template <class T>
using Vector = Pack<T, kVectorValues>;

template <class Sum>
constexpr int kVectors = 1 << vectorBitsFor(sizeof(Sum));

template <class Sum>
using Registers = Vector<Sum>[kVectors<Sum>];

__device__ __forceinline__ unsigned slotOf(Place place) { return unsigned(place) & ~(kVectorValues - 1U); }
__device__ __forceinline__ unsigned rowOf(Place place) { return unsigned(place >> kRowShift); }

/// Where the vector at a place lies, in an array of any layout.
struct Spot {
    unsigned begin;  // its first value within the row
    unsigned y;
    unsigned image;

    __device__ __forceinline__ Spot(const Access& array, Place place)
        : begin(slotOf(place) / kVectorValues * array.vectorValues),
          y(rowOf(place) & ((1U << array.imageShift) - 1)),
          image(rowOf(place) >> array.imageShift) {}

    __device__ __forceinline__ unsigned valuesInRow(const Access& array) const {
        return y < array.height && image < array.count ? array.rowValues : 0;
    }

    template <class Pixel>
    __device__ __forceinline__ Pixel* nearestRow(const Access& array) const {
        const unsigned row = lesser(image, array.count - 1) * array.height + lesser(y, array.height - 1);
        return reinterpret_cast<Pixel*>(array.data + row * array.step);
    }
};

__device__ __forceinline__ Place firstPlace(const Access& array, unsigned tile) {
    Place place = array.ofThread(threadIdx.x);
    for (int bit = 0; tile != 0; ++bit, tile >>= 1) {
        if (tile & 1) place ^= array.ofTileBit[bit];
    }
    return place;
}

/// Whether all of a thread's vectors can move whole, with no test of bounds.
__device__ __forceinline__ bool movesWhole(const Access& array, Place first) {
    const Place last = first | array.threadSpan;
    return array.packed && rowOf(last) < array.height && slotOf(last) + kVectorValues <= array.rowValues;
}

template <class Pixel>
__device__ __forceinline__ Vector<Pixel>& wholeVector(const Access& array, Place place) {
    unsigned char* row = array.data + size_t(rowOf(place)) * unsigned(array.step);
    return *reinterpret_cast<Vector<Pixel>*>(reinterpret_cast<Pixel*>(row) + slotOf(place));
}

template <class Pixel, class Sum>
__device__ __forceinline__ void loadWhole(const Access& in, Place first, Registers<Sum>& sums) {
    GPUPROC_UNROLL
    for (int v = 0; v < kVectors<Sum>; ++v) {
        const Vector<Pixel> pixels = wholeVector<Pixel>(in, first ^ in.ofVector(v));
        GPUPROC_UNROLL
        for (int i = 0; i < kVectorValues; ++i) sums[v][i] = Sum(pixels[i]);
    }
}

/// Reads the nearest pixel for one outside, so that no load waits for a branch.
template <class Pixel, class Sum>
__device__ __forceinline__ void loadPadded(const Access& in, Place first, bool replicates, Registers<Sum>& sums) {
    GPUPROC_UNROLL
    for (int v = 0; v < kVectors<Sum>; ++v) {
        const Spot spot(in, first ^ in.ofVector(v));
        const Pixel* row = spot.nearestRow<Pixel>(in);
        const unsigned firstZero = greater(spot.valuesInRow(in), replicates ? ~0U : 0U);
        GPUPROC_UNROLL
        for (unsigned i = 0; i < kVectorValues; ++i) {
            const Sum value = Sum(row[lesser(spot.begin + i, in.lastPixel[i])]);
            sums[v][i] = spot.begin + i < firstZero ? value : Sum(0);
        }
    }
}

template <class Pixel, class Sum>
__device__ __forceinline__ void storeWhole(const Access& out, Place first, Sum scale, const Registers<Sum>& sums) {
    GPUPROC_UNROLL
    for (int v = 0; v < kVectors<Sum>; ++v) {
        Vector<Pixel> pixels;
        GPUPROC_UNROLL
        for (int i = 0; i < kVectorValues; ++i) pixels[i] = scaledPixel<Pixel>(sums[v][i], scale);
        wholeVector<Pixel>(out, first ^ out.ofVector(v)) = pixels;
    }
}

template <class Pixel, class Sum>
__device__ __forceinline__ void storeCropped(const Access& out, Place first, Sum scale, const Registers<Sum>& sums) {
    GPUPROC_UNROLL
    for (int v = 0; v < kVectors<Sum>; ++v) {
        const Spot spot(out, first ^ out.ofVector(v));
        Pixel* pixels = spot.nearestRow<Pixel>(out) + spot.begin;
        const int count = lesser(int(out.vectorValues), int(spot.valuesInRow(out) - spot.begin));
        GPUPROC_UNROLL
        for (int i = 0; i < kVectorValues; ++i) {
            const Pixel pixel = scaledPixel<Pixel>(sums[v][i], scale);
            if (i < count) pixels[i] = pixel;
        }
    }
}

/// A Gray code runs through every other vector backwards.
template <class Sum>
__device__ __forceinline__ void unfold(const Pass& pass, Place first, Registers<Sum>& sums) {
    const unsigned backwards = (first & 2) != 0 ? ~pass.backwards : pass.backwards;
    if (pass.unfold == Unfold::Values) {
        GPUPROC_UNROLL
        for (int v = 0; v < kVectors<Sum>; ++v) {
            const auto [a, b, c, d] = sums[v].values;
            const bool back = backwards >> v & 1;
            sums[v] = {{back ? d : a, back ? c : b, back ? a : d, back ? b : c}};
        }
    } else if (pass.unfold == Unfold::Pairs) {
        GPUPROC_UNROLL
        for (int v = 0; v < kVectors<Sum>; ++v) {
            const auto [a, b, c, d] = sums[v].values;
            const bool back = backwards >> v & 1;
            sums[v] = {{back ? c : a, back ? d : b, back ? a : c, back ? b : d}};
        }
    }
}

template <int kStride, class Sum>
__device__ __forceinline__ void butterfly(Registers<Sum>& sums) {
    GPUPROC_UNROLL
    for (int i = 0; i < kVectors<Sum> * kVectorValues - kStride; ++i) {
        if (i & kStride) continue;
        Sum& low = sums[i / kVectorValues][i % kVectorValues];
        Sum& high = sums[(i + kStride) / kVectorValues][(i + kStride) % kVectorValues];
        const Sum difference = low - high;
        low += high;
        high = difference;
    }
}

/// Two butterflies under one branch can end in the registers they began in. One alone needs a move.
template <class Sum, int kStride = 1>
__device__ __forceinline__ void butterflies(unsigned bits, Registers<Sum>& sums) {
    if constexpr (kStride < kVectors<Sum> * kVectorValues) {
        const unsigned pair = bits / kStride % 4;
        if (pair == 3) {
            butterfly<kStride, Sum>(sums);
            butterfly<2 * kStride, Sum>(sums);
        } else if (pair == 2) {
            butterfly<2 * kStride, Sum>(sums);
        } else if (pair == 1) {
            butterfly<kStride, Sum>(sums);
        }
        butterflies<Sum, 4 * kStride>(bits, sums);
    }
}

template <class T>
__device__ __forceinline__ T& sharedAt(unsigned offset) {
    return *reinterpret_cast<T*>(gpu::dynamicShared<unsigned char>() + offset);
}

/// Takes the first round's values and leaves the last round's.
template <class Sum>
__device__ __forceinline__ void runRounds(const Pass& pass, Registers<Sum>& sums) {
    const Round& opening = pass.rounds[0];
    butterflies<Sum>(opening.butterflies, sums);
    unsigned mine = opening.ofThread(threadIdx.x);
    if (pass.scatters) {
        GPUPROC_UNROLL
        for (int v = 0; v < kVectors<Sum>; ++v) {
            GPUPROC_UNROLL
            for (int i = 0; i < kVectorValues; ++i) {
                sharedAt<Sum>(mine ^ opening.ofVector(v) ^ pass.ofValue(i)) = sums[v][i];
            }
        }
    } else {
        GPUPROC_UNROLL
        for (int v = 0; v < kVectors<Sum>; ++v) sharedAt<Vector<Sum>>(mine ^ opening.ofVector(v)) = sums[v];
    }
    // A thread writes back just where it has read, so one barrier a round is enough.
    for (int index = 1;; ++index) {
        const Round& round = pass.rounds[index];
        mine = round.ofThread(threadIdx.x);
        __syncthreads();
        GPUPROC_UNROLL
        for (int v = 0; v < kVectors<Sum>; ++v) sums[v] = sharedAt<Vector<Sum>>(mine ^ round.ofVector(v));
        butterflies<Sum>(round.butterflies, sums);
        if (index + 1 == pass.roundCount) return;
        GPUPROC_UNROLL
        for (int v = 0; v < kVectors<Sum>; ++v) sharedAt<Vector<Sum>>(mine ^ round.ofVector(v)) = sums[v];
    }
}

template <class Sum>
__global__ void __launch_bounds__(1 << kMaxThreadBits) passKernel(const __grid_constant__ Pass pass) {
    const unsigned tile = (blockIdx.x / pass.tilesAcross << pass.acrossBits) + blockIdx.x % pass.tilesAcross;
    const Place from = firstPlace(pass.in, tile);
    const Place to = firstPlace(pass.out, tile);
    gpu::awaitPredecessor();

    Registers<Sum> sums;
    visitPixelType<Sum>(pass.in.depth, [&](auto pixel) {
        if (movesWhole(pass.in, from)) {
            loadWhole<decltype(pixel), Sum>(pass.in, from, sums);
        } else {
            loadPadded<decltype(pixel), Sum>(pass.in, from, pass.replicates, sums);
        }
    });
    unfold<Sum>(pass, from, sums);
    runRounds<Sum>(pass, sums);
    visitPixelType<Sum>(pass.out.depth, [&](auto pixel) {
        if (movesWhole(pass.out, to)) {
            storeWhole<decltype(pixel)>(pass.out, to, Sum(pass.scale), sums);
        } else {
            storeCropped<decltype(pixel)>(pass.out, to, Sum(pass.scale), sums);
        }
    });
}

}  // namespace

void launchPass(gpu::StreamHandle stream, const Pass& pass) {
    visitDepth<int32_t, float, double>(pass.sumDepth, [&](auto sum) {
        using Sum = decltype(sum);
        const unsigned threads = (1U << pass.tileBits) / (kVectors<Sum> * kVectorValues);
        gpu::launch(passKernel<Sum>, {dim3(pass.tiles), dim3(threads), sizeof(Sum) << pass.tileBits}, stream, pass);
    });
}

}  // namespace cv::gpuproc::hadamard
