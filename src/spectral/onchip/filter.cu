// A block or a cluster owns one channel of one square. A thread reads all its pixels before it writes any.
#include "spectral/onchip/filter.hpp"
#include "spectral/onchip/square.cuh"

namespace cv::gpuproc::spectral::onchip {
namespace {

template <int Side>
__global__ void __launch_bounds__(Square<Side>::kThreads, Square<Side>::kBlocksAtOnce)
    filterKernel(const __grid_constant__ SquaresJob job, unsigned channels) {
    using Block = Square<Side>;
    Block& square = Block::ofBlock();
    const int top = int(blockIdx.x / Block::kBlocks / channels) * Side;
    const int channel = int(blockIdx.x / Block::kBlocks % channels);
    gpu::awaitPredecessor();

    typename Block::Values pixels;
    Block::load(job.src.rows(top, Side), channel, pixels);
    if (channel < job.planes) {
        square.filter(pixels, [&](typename Block::Values& bins, int task, float /*copies*/) {
            if (job.isComplex) {
                const Complexf* gain = reinterpret_cast<const Complexf*>(job.gain) + task;
                GPUPROC_UNROLL
                for (int i = 0; i < Block::kMajor; ++i) bins[i] = bins[i] * gain[i * Block::kTasks];
            } else {
                GPUPROC_UNROLL
                for (int i = 0; i < Block::kMajor; ++i) bins[i] = bins[i] * job.gain[i * Block::kTasks + task];
            }
        });
        if (isFinite(job.maximum)) {
            GPUPROC_UNROLL
            for (Complexf& pair : pixels) pair = {lesser(pair.re, job.maximum), lesser(pair.im, job.maximum)};
        }
    }
    Block::store(pixels, job.dst.rows(top, Side), channel);
}

}  // namespace

void filterSquares(gpu::StreamHandle stream, const SquaresJob& job) {
    const unsigned channels = job.dst.data == job.src.data ? job.planes : job.src.channels;
    const auto launch = [&](auto side) {
        constexpr int kSide = decltype(side)::value;
        launchKernel(filterKernel<kSide>, Square<kSide>::launchShape(size_t(job.src.height / kSide) * channels), stream,
                     job, channels);
    };
    if (!visitSide(BlockSides(), job.src.width, launch)) visitSide(ClusterSides(), job.src.width, launch);
}

}  // namespace cv::gpuproc::spectral::onchip
