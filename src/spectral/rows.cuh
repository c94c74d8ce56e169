// The row kernels. A block owns one group of rows of one plane, and transforms each pair of real rows as one complex
// line. Pixels are read and written one by one, by neighbouring threads, so no pitch, alignment or depth is slower than
// another. Blocks of the same rows' planes run side by side, so interleaved channels meet in L2.
#pragma once

#include "core/steps.cuh"
#include "gpu/bulk_copy.cuh"
#include "spectral/steps.hpp"
#include "spectral/tile.cuh"

namespace cv::gpuproc::spectral {

/// The rows of a block.
struct RowGroup {
    int plane;
    int slice;
    int top;
    float4* spectra;  ///< [bin][line]: the bins of a line's two rows.

    __device__ __forceinline__ RowGroup(const RowJob& job, unsigned block) : plane(block % job.planes) {
        const int group = block / job.planes % job.spectra.groups;
        slice = block / job.planes / job.spectra.groups;
        top = group << job.spectra.groupBits;
        const size_t index = (size_t(plane) * job.grid.slices + slice) * job.spectra.groups + group;
        spectra = reinterpret_cast<float4*>(job.spectra.values + index * job.spectra.groupValues());
    }
};

/// A thread's share of the samples: every `step`-th of one line.
struct RowLane {
    int first;
    int step;
    Complexf* line;
    int rows[2];  ///< Past the last row, the last one again.
    bool has[2];

    __device__ __forceinline__ RowLane(const RowJob& job, const RowGroup& group, const Tile& tile)
        : step(blockDim.x >> job.rows.plan.lineBits) {
        const int index = threadIdx.x / step;
        first = threadIdx.x - index * step;
        line = tile.line(index);
        GPUPROC_UNROLL
        for (int i = 0; i < 2; ++i) {
            const int row = group.top + 2 * index + i;
            has[i] = row < job.grid.height;
            rows[i] = lesser(row, job.grid.height - 1);
            if (job.folds) rows[i] = unfolded(rows[i], job.grid.height);
        }
    }
};

/// Parts each line's spectrum into those of its two rows, doubled.
__device__ __forceinline__ void storeSpectra(const RowJob& job, const RowGroup& group, const Tile& tile) {
    const LinePlan& plan = job.rows.plan;
    const Complexf* line = tile.line(threadIdx.x & (plan.lines() - 1));
    inBatches<4>(
        threadIdx.x, (plan.length / 2 + 1) << plan.lineBits, blockDim.x,
        [&](int at) {
            const int k = at >> plan.lineBits;
            const Complexf own = tile.takeBin(line, k);
            const Complexf mirror = tile.takeBin(line, mirrorBin(k, plan.length));
            return float4{own.re + mirror.re, own.im - mirror.im, own.im + mirror.im, mirror.re - own.re};
        },
        [&](int at, float4 bins) { group.spectra[at] = bins; });
}

/// The reverse. Bins that are their own mirror count with their real part.
__device__ __forceinline__ void loadSpectra(const RowJob& job, const RowGroup& group, const Tile& tile) {
    const LinePlan& plan = job.rows.plan;
    const int index = threadIdx.x & (plan.lines() - 1);
    const bool hasSecond = group.top + 2 * index + 1 < job.grid.height;
    Complexf* line = tile.line(index);
    inBatches<8>(
        threadIdx.x, (plan.length / 2 + 1) << plan.lineBits, blockDim.x,
        [&](int at) { return __ldcg(group.spectra + at); },
        [&](int at, float4 bins) {
            const int k = at >> plan.lineBits;
            const int mirror = mirrorBin(k, plan.length);
            if (!hasSecond) bins.z = bins.w = 0;
            if (mirror == k) bins.y = bins.w = 0;
            tile.putBin(line, k, {bins.x - bins.w, bins.y + bins.z});
            tile.putBin(line, mirror, {bins.x + bins.w, bins.z - bins.y});
        });
}

__device__ __forceinline__ void prefetchSpectra(const RowJob& job) {
    if (threadIdx.x != 0 || job.ahead == 0 || blockIdx.x + job.ahead >= job.blocks()) return;
    gpu::prefetchToL2(RowGroup(job, blockIdx.x + job.ahead).spectra, int(job.spectra.groupValues() * sizeof(Complexf)));
}

template <class Update>
__device__ __forceinline__ void updateSamples(const RowJob& job, const RowGroup& group, const Tile& tile,
                                              const Update& update) {
    const RowLane lane(job, group, tile);
    const GridPoint starts[2] = {GridPoint::at(job.grid, 0, group.slice * job.grid.height + lane.rows[0], group.plane),
                                 GridPoint::at(job.grid, 0, group.slice * job.grid.height + lane.rows[1], group.plane)};
    struct Inputs {
        typename Update::Inputs of[2];
    };
    inBatches<Update::kBatch>(
        lane.first, job.grid.width, lane.step,
        [&](int x) {
            return Inputs{{update.fetch(starts[0].right(x)), update.fetch(starts[1].right(x))}};
        },
        [&](int x, const Inputs& inputs) {
            const Complexf values = tile.takeSample(lane.line, x) * job.scale;
            tile.putSample(lane.line, x,
                           {lane.has[0] ? update(starts[0].right(x), values.re, inputs.of[0]) : 0,
                            lane.has[1] ? update(starts[1].right(x), values.im, inputs.of[1]) : 0});
        });
}

template <class Update>
__global__ void __launch_bounds__(mostThreads(false), 1)
    updateRowsKernel(const __grid_constant__ RowJob job, const __grid_constant__ Update update) {
    const RowGroup group(job, blockIdx.x);
    const Tile tile(job.rows, false);
    gpu::awaitPredecessor();
    prefetchSpectra(job);
    loadSpectra(job, group, tile);
    GPUPROC_ROLLED
    for (int round = 0; round < 2; ++round) {
        if (round == 1) updateSamples(job, group, tile, update);
        tile.run<Repertoire::Exact>(round == 0 ? Passes::Backward : Passes::Forward, {});
    }
    storeSpectra(job, group, tile);
}

inline gpu::Grid gridOf(const RowJob& job) {
    return {dim3(job.blocks()), dim3(job.rows.plan.threads), job.rows.plan.sharedBytes()};
}

template <class Update>
void updateRows(gpu::StreamHandle stream, const RowJob& job, const Update& update) {
    gpu::launch(updateRowsKernel<Update>, gridOf(job), stream, job, update);
}

}  // namespace cv::gpuproc::spectral

/// Makes the kernels that Pipeline::update needs for one step.
#define GPUPROC_UPDATE(...)                                                                             \
    template void spectral::updateRows(gpu::StreamHandle, const spectral::RowJob&, const __VA_ARGS__&); \
    GPUPROC_STEP(spectral::UpdatePlanes<__VA_ARGS__>)
