// The DFT of a real square and its inverse, within one block or cluster.
//
// The left and the right half of the square are the real and the imaginary part of one array. A thread brings major()
// of its values in registers, from one column, and gets the results in the same places, so a kernel reads and writes
// whole lines of memory. Between them lie seven passes through shared memory, each in place:
//
//     columns, columns, rows, rows + the caller's work on the bins + rows back, rows back, columns back, columns back
//
// The first pass along the rows also parts the two halves, whose spectra then lie in a row and its mirror row. Lanes
// run across the lines that they transform, and the pitch is odd, so no pass has bank conflicts from a side of 32 up.
// Every index but a thread's first is a constant.
//
// Each block of a cluster takes some of the columns, and then some of the rows with their mirrors. The columns' second
// pass carries the values between them.
#pragma once

#include "core/launch.cuh"
#include "gpu/cluster.cuh"
#include "spectral/butterflies.hpp"
#include "spectral/onchip/layout.hpp"
#include "spectral/planes.hpp"

namespace cv::gpuproc::spectral::onchip {

/// It lives in the block's dynamic shared memory. `Spare` is the kernel's own, and the transforms leave it alone.
template <int Side, class Spare = char>
class Square {
public:
    static constexpr int kMajor = SquareLayout{Side}.major();
    static constexpr int kMinor = SquareLayout{Side}.minor();
    static constexpr int kHalf = SquareLayout{Side}.half();
    static constexpr int kBlocks = SquareLayout{Side}.blocks();
    static constexpr int kTasks = SquareLayout{Side}.tasks();
    static constexpr int kThreads = SquareLayout{Side}.threads();
    /// That leaves a thread 64 registers.
    static constexpr int kBlocksAtOnce = lesser(1024 / kThreads, 16);

    /// A thread's pixels: value `i` has (column(), row(i)) as its real part, and the pixel kHalf further right as the
    /// other. Also a task's bins: value `i` is entry `i * kTasks + task` of a table.
    using Values = Complexf[kMajor];

    static gpu::LaunchShape launchShape(size_t squares) {
        static_assert(sizeof(Square) <= SquareLayout{Side}.sharedBytes());
        return {dim3(unsigned(squares * kBlocks)), dim3(kThreads), sizeof(Square), kBlocks};
    }

    /// Every thread calls it once. It touches no global memory.
    __device__ __forceinline__ static Square& ofBlock() {
        Square& square = *gpu::dynamicShared<Square>();
        if (threadIdx.x < Side) {
            Complexf& root = square.roots_[threadIdx.x];
            sincospif(float(threadIdx.x) * (-2.F / Side), &root.im, &root.re);
        }
        return square;
    }

    __device__ __forceinline__ static int column() { return int(rank() * kLanes + threadIdx.x % kLanes); }
    __device__ __forceinline__ static int row(int i) { return int(threadIdx.x / kLanes) + kMinor * i; }

    /// `tile` is the square, of any depth that visitImageDepth() knows.
    __device__ __forceinline__ static void load(const View& tile, int channel, Values& pixels) {
        visitImageDepth(tile.depth, [&](auto zero) {
            using T = decltype(zero);
            const auto* next =
                reinterpret_cast<const unsigned char*>(tile.row<T>(row(0)) + column() * tile.channels + channel);
            GPUPROC_UNROLL
            for (int i = 0; i < kMajor; ++i, next += kMinor * tile.step) {
                const T* left = reinterpret_cast<const T*>(next);
                pixels[i] = {float(left[0]), float(left[kHalf * tile.channels])};
            }
        });
    }

    /// Rounds and saturates. With kCrops, `tile` may be just the square's top left corner.
    template <bool kCrops = false>
    __device__ __forceinline__ static void store(const Values& pixels, const View& tile, int channel) {
        const bool hasLeft = !kCrops || column() < tile.width;
        const bool hasRight = !kCrops || column() + kHalf < tile.width;
        visitImageDepth(tile.depth, [&](auto zero) {
            using T = decltype(zero);
            size_t offset = row(0) * tile.step + (column() * tile.channels + channel) * sizeof(T);
            GPUPROC_UNROLL
            for (int i = 0; i < kMajor; ++i, offset += kMinor * tile.step) {
                if (kCrops && row(i) >= tile.height) break;
                T* left = reinterpret_cast<T*>(tile.data + offset);
                if (hasLeft) left[0] = saturate<T>(pixels[i].re);
                if (hasRight) left[kHalf * tile.channels] = saturate<T>(pixels[i].im);
            }
        });
    }

    /// Calls `take(bins, task, copies)` for each task with twice the DFT. Each of those bins stands for `copies` of
    /// the whole spectrum's.
    template <class Take>
    __device__ __forceinline__ void emit(Values& pixels, const Take& take) {
        forward(pixels);
        passBins<false>(take);
    }

    /// The same, and then replaces the pixels by the unscaled inverse DFT of what `change` has left in the bins.
    template <class Change>
    __device__ __forceinline__ void filter(Values& pixels, const Change& change) {
        forward(pixels);
        passBins<true>(change);
        __syncthreads();
        passRows<true>();
        syncAll();
        passColumns<true>();
        __syncthreads();
        GPUPROC_UNROLL
        for (int k = 0; k < kMajor; ++k) pixels[k] = inColumn(kMajor * row(0) + k);
        twiddledButterfly<true>(pixels, row(0));
    }

    /// Side x Side floats, free for the kernel's use once a barrier has followed the transforms.
    __device__ __forceinline__ float* floats() { return &rows_[0][0].re; }

    Spare spare;

private:
    static constexpr int kLanes = SquareLayout{Side}.lanes();
    static_assert(kBlocks == 1 || kMajor == kMinor, "a thread must hold all its values while they change places");

    __device__ __forceinline__ static unsigned rank() { return blockIdx.x % kBlocks; }
    __device__ __forceinline__ static void syncAll() { kBlocks == 1 ? __syncthreads() : gpu::syncCluster(); }
    /// The block's rows, not counting their mirrors.
    __device__ __forceinline__ static unsigned ownRows() { return kLanes + (rank() == kBlocks - 1 ? 1 : 0); }
    __device__ __forceinline__ static bool isOwnMirror(int y) { return (y == 0 && rank() == 0) || y == kLanes; }

    // The thread's column in the square's row `y`, while blocks own columns and while they own rows.
    __device__ __forceinline__ Complexf& inColumn(int y) {
        if constexpr (kBlocks == 1) return rows_[y][column()];
        return reinterpret_cast<Complexf*>(rows_)[y * kLanes + threadIdx.x % kLanes];
    }
    __device__ __forceinline__ Complexf& inRow(int y) {
        if constexpr (kBlocks == 1) return inColumn(y);
        const unsigned pair = lesser(y, Side - y);
        const unsigned owner = lesser(pair / kLanes, kBlocks - 1U);
        const unsigned own = pair - owner * kLanes;
        return gpu::inBlock(owner, rows_[y <= kHalf ? own : 2 * kLanes - own][column()]);
    }

    template <bool kInverse, int N>
    __device__ __forceinline__ static void plainButterfly(Complexf (&values)[N]) {
        if constexpr (kInverse) {
            GPUPROC_BUTTERFLY_UNROLL
            for (Complexf& value : values) value = {value.im, value.re};
        }
        butterfly(values);
        if constexpr (kInverse) {
            GPUPROC_BUTTERFLY_UNROLL
            for (Complexf& value : values) value = {value.im, value.re};
        }
    }

    /// A line's first pass, for the values from `first` on, or its inverse.
    template <bool kInverse, int N>
    __device__ __forceinline__ void twiddledButterfly(Complexf (&values)[N], int first) const {
        if constexpr (!kInverse) plainButterfly<false>(values);
        GPUPROC_BUTTERFLY_UNROLL
        for (int k = 1; k < N; ++k)
            values[k] = values[k] * (kInverse ? conjugate(roots_[first * k]) : roots_[first * k]);
        if constexpr (kInverse) plainButterfly<true>(values);
    }

    __device__ __forceinline__ void forward(Values& pixels) {
        __syncthreads();  // for the roots
        twiddledButterfly<false>(pixels, row(0));
        GPUPROC_UNROLL
        for (int k = 0; k < kMajor; ++k) inColumn(kMajor * row(0) + k) = pixels[k];
        __syncthreads();
        passColumns<false>();
        syncAll();
        passRows<false>();
        __syncthreads();
    }

    /// The columns' second pass, which leaves their frequencies in order.
    template <bool kInverse>
    __device__ __forceinline__ void passColumns() {
        GPUPROC_ROLLED
        for (int first = row(0); first < kMajor; first += kMinor) {
            Complexf values[kMinor];
            GPUPROC_UNROLL
            for (int i = 0; i < kMinor; ++i)
                values[i] = kInverse ? inRow(first + kMajor * i) : inColumn(first + kMajor * i);
            plainButterfly<kInverse>(values);
            if constexpr (kBlocks > 1) gpu::syncCluster();
            GPUPROC_UNROLL
            for (int i = 0; i < kMinor; ++i)
                (kInverse ? inColumn(first + kMajor * i) : inRow(first + kMajor * i)) = values[i];
        }
    }

    /// Where the right half of the spectrum of the block's row `y` lies. The two rows that are their own mirrors have a
    /// spare one each.
    __device__ __forceinline__ Complexf* rightOf(int y) { return rows_[y == kLanes ? 2 * kLanes + 1 : 2 * kLanes - y]; }

    template <bool kInverse>
    __device__ __forceinline__ void passRows() {
        constexpr int kEach = kMinor / 2;
        GPUPROC_ROLLED
        for (unsigned task = threadIdx.x; task < ownRows() * kMajor; task += kThreads) {
            const SquareLayout::Place place = SquareLayout{Side}.placeOf(task, kMajor);
            Complexf* left = rows_[place.row] + place.part;
            Complexf* right = rightOf(place.row) + place.part;
            const Complexf* other = !kInverse && isOwnMirror(place.row) ? left : right;
            Complexf values[kMinor];
            GPUPROC_UNROLL
            for (int i = 0; i < kEach; ++i) {
                const Complexf a = left[kMajor * i];
                const Complexf b = other[kMajor * i];
                values[i] = kInverse ? a : a + conjugate(b);
                values[kEach + i] = kInverse ? b : timesMinusI(a - conjugate(b));
            }
            twiddledButterfly<kInverse>(values, place.part);
            GPUPROC_UNROLL
            for (int i = 0; i < kEach; ++i) {
                const Complexf a = values[i];
                const Complexf b = values[kEach + i];
                left[kMajor * i] = kInverse ? a - timesMinusI(b) : a;
                right[kMajor * i] = kInverse ? conjugate(a + timesMinusI(b)) : b;
            }
        }
    }

    template <bool kReturns, class Visit>
    __device__ __forceinline__ void passBins(const Visit& visit) {
        GPUPROC_ROLLED
        for (unsigned task = threadIdx.x; task < ownRows() * kMinor; task += kThreads) {
            const SquareLayout::Place place = SquareLayout{Side}.placeOf(task, kMinor);
            const int first = kMajor * place.part;
            Complexf* run = first < kHalf ? rows_[place.row] + first : rightOf(place.row) + (first - kHalf);
            Values bins;
            GPUPROC_UNROLL
            for (int i = 0; i < kMajor; ++i) bins[i] = run[i];
            plainButterfly<false>(bins);
            visit(bins, int(rank() * (kTasks / kBlocks) + task), isOwnMirror(place.row) ? 1.F : 2.F);
            if constexpr (kReturns) {
                plainButterfly<true>(bins);
                GPUPROC_UNROLL
                for (int i = 0; i < kMajor; ++i) run[i] = bins[i];
            }
        }
    }

    Complexf rows_[2 * kLanes + 2][kHalf + 1];
    Complexf roots_[Side];
};

}  // namespace cv::gpuproc::spectral::onchip
