// The source bytes under a tile, brought to shared memory in aligned 16-byte pieces that are all in flight at once.
// Each row keeps its own misalignment there, so any address and pitch take the same fast path.
#pragma once

#include "resize/batch.cuh"

namespace cv::gpuproc::resizing {

inline constexpr int kPiece = 16;

struct alignas(kPiece) WindowRow {
    const unsigned char* start;  ///< Of the source row.
    int firstPiece;              ///< Bytes from there; negative if the piece begins before the row.
    int offset;                  ///< Of the window's first byte in shared memory.
};

/// Shared memory for a row of `bytes`, which may start anywhere in its first piece.
inline int windowPitch(int bytes) { return roundUp(bytes + kPiece - 1, kPiece); }

inline size_t windowBytes(const TiledJob& job) { return size_t(job.slots) * (sizeof(WindowRow) + job.sharedPitch); }

/// Sets the most tile rows, up to `most`, whose window fits in `bytes`; at least `least`.
inline void fitWindow(TiledJob& job, int taps, int bytes, int least, int most) {
    const int slots = bytes / (int(sizeof(WindowRow)) + job.sharedPitch);
    const double rows = job.skipsRows(taps) ? slots / taps : (slots - taps - 1) * job.y.ratio + 1;
    job.tileRows = greater(int(lesser<double>(rows, most)) / least, 1) * least;
    job.slots = job.skipsRows(taps) ? taps * job.tileRows : TiledJob::reach(job.y, job.tileRows) + taps;
}

/// The rows that a tile's taps read, numbered as slots.
template <class Filter>
class SourceWindow {
public:
    static constexpr int kTaps = Filter::kTaps;

    /// `top` is the tile's first result row and `begin` the first byte that it needs of each source row.
    __device__ SourceWindow(const TiledJob& job, int top, int rows, int begin, void* shared)
        : job_(job), rows_(static_cast<WindowRow*>(shared)), firstRow_(firstTap(top)) {
        slots_ = job.skipsRows(kTaps) ? kTaps * rows : firstTap(top + rows - 1) + kTaps - firstRow_;
        for (int slot = threadIdx.x; slot < slots_; slot += kThreads) {
            const int row = job.skipsRows(kTaps) ? firstTap(top + slot / kTaps) + slot % kTaps : firstRow_ + slot;
            const auto* start = job.sourceRow<unsigned char>(row);
            const int shift = int((reinterpret_cast<uintptr_t>(start) + begin) % kPiece);
            rows_[slot] = {start, begin - shift, slot * job.sharedPitch + shift};
        }
        __syncthreads();
    }

    /// The slot of the first tap of the tile's row `y`, whose taps are these.
    __device__ int slotOf(int y, const typename Filter::Set& taps) const {
        return job_.skipsRows(kTaps) ? kTaps * y : taps.first - firstRow_;
    }

    __device__ const WindowRow& row(int slot) const { return rows_[slot]; }
    __device__ unsigned char* bytes() const { return reinterpret_cast<unsigned char*>(rows_ + job_.slots); }

    __device__ void startLoading(int rowBytes) const {
        const unsigned pieces = job_.sharedPitch / kPiece;
        const unsigned inverse = pieces == 0 ? 0 : ~0U / pieces + 1;
        for (unsigned index = threadIdx.x; index < slots_ * pieces; index += kThreads) {
            const unsigned slot = pieces == 1 ? index : __umulhi(index, inverse);
            const WindowRow from = rows_[slot];
            const int at = from.firstPiece + int(index - slot * pieces) * kPiece;
            unsigned char* to = bytes() + index * kPiece;
            if (at >= 0 && at <= rowBytes - kPiece) {
                startCopy(to, from.start + unsigned(at));
            } else if (at < rowBytes) {
                copyEdge(to, from.start, at, rowBytes);
            }
        }
    }

    __device__ static void awaitLoads() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        __syncthreads();
    }

private:
    __device__ int firstTap(int y) const { return Filter::taps(job_.y, job_.y.first + y, job_.method, false).first; }

    __device__ static void startCopy(unsigned char* shared, const unsigned char* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        const auto address = unsigned(__cvta_generic_to_shared(shared));
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(global) : "memory");
#else
        *reinterpret_cast<uint4*>(shared) = *reinterpret_cast<const uint4*>(global);
#endif
    }

    /// A piece that sticks out of its row.
    __device__ static void copyEdge(unsigned char* shared, const unsigned char* row, int at, int rowBytes) {
        Pack<unsigned char, kPiece> piece;
#pragma unroll
        for (int byte = 0; byte < kPiece; ++byte) {
            piece[byte] = unsigned(at + byte) < unsigned(rowBytes) ? __ldg(row + at + byte) : 0;
        }
        *reinterpret_cast<Pack<unsigned char, kPiece>*>(shared) = piece;
    }

    const TiledJob& job_;
    WindowRow* rows_;
    int firstRow_;
    int slots_;
};

}  // namespace cv::gpuproc::resizing
