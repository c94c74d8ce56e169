// The source bytes under a tile, brought to shared memory in aligned 16-byte pieces that are all in flight at once.
// Each row keeps its own misalignment there, so any address and pitch take the same fast path. On Hopper the copy
// engine brings a row's pieces with one instruction.
#pragma once

#include "gpu/async_copy.cuh"
#include "gpu/bulk_copy.cuh"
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

inline size_t windowBytes(const TiledJob& job) {
    return kPiece + size_t(job.slots) * (sizeof(WindowRow) + job.sharedPitch);
}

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
        : job_(job),
          arrivals_(static_cast<uint64_t*>(shared)),
          rows_(static_cast<WindowRow*>(shared) + 1),
          firstRow_(firstTap(top)) {
        slots_ = job.skipsRows(kTaps) ? kTaps * rows : firstTap(top + rows - 1) + kTaps - firstRow_;
        for (int slot = threadIdx.x; slot < slots_; slot += kThreads) {
            const int row = job.skipsRows(kTaps) ? firstTap(top + slot / kTaps) + slot % kTaps : firstRow_ + slot;
            const auto* start = job.sourceRow<unsigned char>(row);
            const int shift = int((reinterpret_cast<uintptr_t>(start) + begin) % kPiece);
            rows_[slot] = {start, begin - shift, slot * job.sharedPitch + shift};
        }
        if (threadIdx.x == 0) gpu::expectBulkCopies(arrivals_, slots_);
        __syncthreads();
    }

    /// The slot of the first tap of the tile's row `y`, whose taps are these.
    __device__ int slotOf(int y, const typename Filter::Set& taps) const {
        return job_.skipsRows(kTaps) ? kTaps * y : taps.first - firstRow_;
    }

    __device__ const WindowRow& row(int slot) const { return rows_[slot]; }
    __device__ unsigned char* bytes() const { return reinterpret_cast<unsigned char*>(rows_ + job_.slots); }

    /// Only for a job with a shared pitch.
    __device__ void startLoading(int rowBytes) const {
        if (gpu::hasBulkCopies()) {
            startRows(rowBytes);
        } else {
            startPieces(rowBytes);
        }
    }

    __device__ void awaitLoads() const {
        if (gpu::hasBulkCopies()) {
            if (job_.sharedPitch > 0) gpu::awaitBulkCopies(arrivals_);
        } else {
            gpu::endCopyBatch();
            gpu::awaitCopies();
        }
        __syncthreads();
    }

private:
    /// A warp issues its bulk copies one by one, so neighbouring rows go to different warps.
    __device__ void startRows(int rowBytes) const {
        for (int slot = threadIdx.x % gpu::kWarp * kWarps + threadIdx.x / gpu::kWarp; slot < slots_; slot += kThreads) {
            const WindowRow from = rows_[slot];
            unsigned char* to = bytes() + slot * job_.sharedPitch;
            const int begin = from.firstPiece < 0 ? kPiece : 0;
            const int end = clamped((rowBytes - from.firstPiece) & -kPiece, begin, job_.sharedPitch);
            gpu::startBulkCopy(to + begin, from.start + (from.firstPiece + begin), end - begin, arrivals_);
            if (begin > 0) copyEdge(to, from.start, from.firstPiece, rowBytes);
            if (end < job_.sharedPitch && from.firstPiece + end < rowBytes)
                copyEdge(to + end, from.start, from.firstPiece + end, rowBytes);
        }
    }

    __device__ void startPieces(int rowBytes) const {
        const unsigned pieces = job_.sharedPitch / kPiece;
        const unsigned inverse = ~0U / pieces + 1;
        for (unsigned index = threadIdx.x; index < slots_ * pieces; index += kThreads) {
            const unsigned slot = pieces == 1 ? index : __umulhi(index, inverse);
            const WindowRow from = rows_[slot];
            const int at = from.firstPiece + int(index - slot * pieces) * kPiece;
            unsigned char* to = bytes() + index * kPiece;
            if (at >= 0 && at <= rowBytes - kPiece) {
                gpu::startCopy(*reinterpret_cast<const uint4*>(from.start + unsigned(at)),
                               *reinterpret_cast<uint4*>(to));
            } else if (at < rowBytes) {
                copyEdge(to, from.start, at, rowBytes);
            }
        }
    }

    __device__ int firstTap(int y) const { return Filter::taps(job_.y, job_.y.first + y, job_.method, false).first; }

    /// A piece that sticks out of its row.
    __device__ static void copyEdge(unsigned char* shared, const unsigned char* row, int at, int rowBytes) {
        Pack<unsigned char, kPiece> piece;
        GPUPROC_UNROLL
        for (int byte = 0; byte < kPiece; ++byte) {
            piece[byte] = unsigned(at + byte) < unsigned(rowBytes) ? row[at + byte] : 0;
        }
        *reinterpret_cast<Pack<unsigned char, kPiece>*>(shared) = piece;
    }

    const TiledJob& job_;
    uint64_t* arrivals_;
    WindowRow* rows_;
    int firstRow_;
    int slots_;
};

}  // namespace cv::gpuproc::resizing
