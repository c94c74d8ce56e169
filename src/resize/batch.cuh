// How jobs reach a kernel, and how its results leave. Jobs travel as kernel parameters, which a graph keeps.
#pragma once

#include <cuda_fp16.h>

#include "gpu/launch.cuh"
#include "resize/job.hpp"

namespace cv::gpuproc::resizing {

inline constexpr int kThreads = 128;
inline constexpr int kWarps = kThreads / gpu::kWarp;

/// CUDA 12.1 and its driver raised the size of a kernel's parameters from 4 KB to 32 KB.
inline constexpr size_t kSmallParameterBytes = 4096;
inline constexpr int kJobsPerLaunch = CUDART_VERSION >= 12010 ? 200 : 24;

/// A job cut into tiles, one for each block. A letterbox's padding gets further blocks after those.
struct TiledJob : Job {
    int firstBlock;
    int tilesAcross;
    unsigned acrossInverse;  ///< (2^32 - 1) / tilesAcross.

    int tiles;
    int tileRows;
    int slots;        ///< The most source rows that a tile needs.
    int sharedPitch;  ///< Of those rows in shared memory; 0 if they are read where they lie.

    /// A tile's column and row, with no division.
    __device__ int2 placeOf(int tile) const {
        const int down = int(__umulhi(tile, acrossInverse));
        const int across = tile - down * tilesAcross;
        return across < tilesAcross ? int2{across, down} : int2{across - tilesAcross, down + 1};
    }

    /// Whether there are source rows that no tap reads.
    GPUPROC_HD bool skipsRows(int taps) const { return y.step > taps; }

    /// How far the first taps of `count` neighbours can lie apart. Positions are rounded to float, by up to 1/16.
    static int reach(const Axis& axis, int count) { return int(lesser((count - 1) * axis.step + 1.25, 1e8)); }
};

template <int Capacity>
struct Batch {
    int count;
    int channels;
    bool hasBlob;
    BlobFormat blob;
    TiledJob jobs[Capacity];

    /// A lone plain image has a kernel of its own, which is cheaper to launch and leaves out the blob's code.
    __device__ bool writesBlob() const { return Capacity > 1 && hasBlob; }

    __device__ const TiledJob& jobOfBlock() const {
        int low = 0;
        for (int high = Capacity > 1 ? count : 1; high - low > 1;) {
            const int middle = (low + high) / 2;
            (jobs[middle].firstBlock <= int(blockIdx.x) ? low : high) = middle;
        }
        return jobs[low];
    }
};

inline constexpr int kPaddingRowsPerBlock = 8;

/// Launches `kernelFor(batch)` on as many jobs as fit at a time. `tile(job)` sets the shape of a job's
/// tiles, and returns the shared memory that it needs.
template <int Capacity, class Tile, class KernelFor>
void launchBatches(gpu::StreamHandle stream, Jobs jobs, int channels, const BlobFormat* blob, const Tile& tile,
                   const KernelFor& kernelFor) {
    constexpr int kMostBlocks = 1 << 30;
    Batch<Capacity> batch{0, channels, blob != nullptr, blob ? *blob : BlobFormat{}, {}};
    for (size_t next = 0; next < jobs.size();) {
        int blocks = 0;
        size_t sharedBytes = 0;
        for (batch.count = 0; batch.count < Capacity && next < jobs.size() && blocks < kMostBlocks; ++batch.count) {
            TiledJob& job = batch.jobs[batch.count];
            static_cast<Job&>(job) = jobs[next++];
            sharedBytes = greater(sharedBytes, tile(job));
            job.firstBlock = blocks;
            job.acrossInverse = ~0U / job.tilesAcross;

            job.tiles = job.tilesAcross * divideUp(job.y.count, job.tileRows);
            const bool padded = blob && (job.x.count < blob->width || job.y.count < blob->height);
            blocks += job.tiles + (padded ? divideUp(blob->height, kPaddingRowsPerBlock) : 0);
        }
        gpu::launch(kernelFor(batch), {dim3(blocks), dim3(kThreads), sharedBytes}, stream, batch);
    }
}

/// Each kilobyte of parameters adds to a launch, so batches of up to `Few` jobs may have a kernel of their own.
template <int Few, class Tile, class KernelFor>
void launchJobs(gpu::StreamHandle stream, Jobs jobs, int channels, const BlobFormat* blob, const Tile& tile,
                const KernelFor& kernelFor) {
    const bool keepsSmall = !gpu::limits().takesLargeParameters;
    if (!blob && (jobs.size() == 1 || keepsSmall)) {
        launchBatches<1>(stream, jobs, channels, blob, tile, kernelFor);
    } else if (jobs.size() <= Few || keepsSmall) {
        if (keepsSmall && sizeof(Batch<Few>) > kSmallParameterBytes) gpu::failForLargeParameters();
        launchBatches<Few>(stream, jobs, channels, blob, tile, kernelFor);
    } else {
        launchBatches<kJobsPerLaunch>(stream, jobs, channels, blob, tile, kernelFor);
    }
}

inline double pixelsOf(Jobs jobs) {
    double pixels = 0;
    for (const Job& job : jobs) pixels += double(job.x.count) * job.y.count;
    return pixels;
}

/// The most rows that tiles may have and still fill the GPU, if one-row tiles would be this many.
inline int rowsToFillGpu(double oneRowTiles, int blocksPerMultiprocessor) {
    return int(lesser(oneRowTiles / (blocksPerMultiprocessor * gpu::limits().multiprocessors), 1e3)) + 1;
}

/// Returns false, having done nothing, unless every job is 8-bit linear work that its kernel serves.
bool tryLinear8u(gpu::StreamHandle stream, Jobs jobs, int channels, const BlobFormat* blob);

template <class T>
__device__ __forceinline__ T toBlobValue(float value) {
    if constexpr (std::is_same_v<T, __half>) {
        return __float2half_rn(value);
    } else {
        return saturate<T>(value);
    }
}

/// Stores the first `count` of N values at any alignment.
template <class T, int N>
__device__ __forceinline__ void storeRun(T* to, const Pack<T, N>& values, int count) {
    if (count >= N && reinterpret_cast<uintptr_t>(to) % alignof(Pack<T, N>) == 0) {
        *reinterpret_cast<Pack<T, N>*>(to) = values;
        return;
    }
    GPUPROC_UNROLL
    for (int index = 0; index < N; ++index) {
        if (index < count) to[index] = values[index];
    }
}

/// `x` and `y` count from the blob's corner, and `channel` is the blob's.
template <class T>
__device__ __forceinline__ T* blobAddress(const BlobFormat& blob, const Job& job, int x, int y, int channel,
                                          int channels) {
    const int row = blob.planar ? channel * blob.height + y : y;
    return reinterpret_cast<T*>(job.dst + size_t(row) * job.dstStep) + (blob.planar ? x : x * channels + channel);
}

template <class Visit>
__device__ __forceinline__ void visitBlobDepth(const BlobFormat& blob, const Visit& visit) {
    if (blob.depth == k16F) {
        visit(__half());
    } else if (blob.depth == k32F) {
        visit(float());
    } else {
        visit(uint8_t());
    }
}

/// `x` and `y` count from the image's corner in the blob.
__device__ inline void storeInBlob(const BlobFormat& blob, const Job& job, int x, int y, int channel, int channels,
                                   float value) {
    visitBlobDepth(blob, [&](auto zero) {
        using T = decltype(zero);
        *blobAddress<T>(blob, job, job.x.margin + x, job.y.margin + y, channel, channels) =
            toBlobValue<T>(blob.normalized(value, channel));
    });
}

/// Fills what the image leaves free in one band of a letterbox's rows.
__device__ inline void fillPadding(const BlobFormat& blob, const Job& job, int band, int channels) {
    const int end = lesser((band + 1) * kPaddingRowsPerBlock, blob.height);
    for (int y = band * kPaddingRowsPerBlock + threadIdx.x / gpu::kWarp; y < end; y += kWarps) {
        const int skipped = y >= job.y.margin && y < job.y.margin + job.y.count ? job.x.count : 0;
        for (int channel = 0; channel < channels; ++channel) {
            visitBlobDepth(blob, [&](auto zero) {
                using T = decltype(zero);
                const T value = toBlobValue<T>(blob.normalized(blob.pad[channel], channel));
                T* row = blobAddress<T>(blob, job, 0, y, channel, channels);
                const int stride = blob.planar ? 1 : channels;
                for (int x = threadIdx.x % gpu::kWarp; x < blob.width - skipped; x += gpu::kWarp) {
                    row[(x < job.x.margin ? x : x + skipped) * stride] = value;
                }
            });
        }
    }
}

}  // namespace cv::gpuproc::resizing
