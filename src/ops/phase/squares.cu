// A TileCorrelator's tiles, each in one block and one trip. The block reads its tile where it lies, and nothing but the
// shift leaves it: the mean and the peak are found among the values that its threads hold in registers anyway.
#include "core/reduce_each.cuh"
#include "ops/phase/tiles.hpp"
#include "spectral/onchip/square.cuh"

namespace cv::gpuproc::ops::phase {
namespace {

using spectral::Complexf;
using spectral::onchip::SquareLayout;

/// What a block learns of its correlation.
struct Findings {
    using Result = Findings;

    Peak peak;
    float total;

    __device__ static Result identity() { return {FindPeak::identity(), 0}; }
    __device__ static Result combine(Result a, Result b) {
        return {FindPeak::combine(a.peak, b.peak), a.total + b.total};
    }
};

template <int kWarps>
struct OfWarps {
    TileLevels levels[kWarps];
    Findings findings[kWarps];
};

template <int Side>
using Block = spectral::onchip::Square<Side, OfWarps<SquareLayout{Side}.threads() / gpu::kWarp>>;

template <int Side>
__device__ __forceinline__ void loadTile(Block<Side>& square, const TileRun& run, const TileRecipe& recipe,
                                         typename Block<Side>::Values& pixels) {
    using B = Block<Side>;
    View tile = run.pixelsOf(int(blockIdx.x));
    tile.channels = 1;  // now the compiler knows
    gpu::awaitPredecessor();
    B::load(tile, 0, pixels);
    constexpr float kShare = 1.F / (Side * Side);
    TileLevels levels;
    GPUPROC_UNROLL
    for (const Complexf& pair : pixels) {
        if (isFinite(pair.re)) levels = TileLevels::combine(levels, TileLevels::ofPixel(pair.re, kShare));
        if (isFinite(pair.im)) levels = TileLevels::combine(levels, TileLevels::ofPixel(pair.im, kShare));
    }
    const Levelling level(reduceBlock<TileLevels>(levels, square.spare.levels));
    // Halved, since the transform doubles.
    const float left = recipe.across[B::column()] / 2;
    const float right = recipe.across[B::column() + B::kHalf] / 2;
    GPUPROC_UNROLL
    for (int i = 0; i < B::kMajor; ++i)
        pixels[i] = Complexf{level(pixels[i].re) * left, level(pixels[i].im) * right} * recipe.down[B::row(i)];
}

template <int Side>
__global__ void __launch_bounds__(Block<Side>::kThreads, Block<Side>::kBlocksAtOnce)
    transformKernel(const __grid_constant__ TileRun run, const __grid_constant__ TileRecipe recipe, Complexf* spectra) {
    using B = Block<Side>;
    B& square = B::ofBlock();
    typename B::Values pixels;
    loadTile<Side>(square, run, recipe, pixels);
    Complexf* table = spectra + size_t(blockIdx.x) * SquareLayout{Side}.bins();
    square.emit(pixels, [&](const typename B::Values& bins, int task, float /*copies*/) {
        GPUPROC_UNROLL
        for (int i = 0; i < B::kMajor; ++i) table[i * B::kTasks + task] = recipe.whitened(bins[i]);
    });
}

template <int Side>
__global__ void __launch_bounds__(Block<Side>::kThreads, Block<Side>::kBlocksAtOnce)
    correlateKernel(const __grid_constant__ TileRun run, const __grid_constant__ TileRecipe recipe,
                    const Complexf* spectra, const __grid_constant__ View shifts) {
    using B = Block<Side>;
    B& square = B::ofBlock();
    typename B::Values pixels;
    loadTile<Side>(square, run, recipe, pixels);
    const Complexf* reference = spectra + size_t(run.referenceOf(int(blockIdx.x))) * SquareLayout{Side}.bins();
    Findings own = Findings::identity();
    square.filter(pixels, [&](typename B::Values& bins, int task, float copies) {
        GPUPROC_UNROLL
        for (int i = 0; i < B::kMajor; ++i) {
            const int index = i * B::kTasks + task;
            own.total += copies * recipe.correlate(bins[i], reference[index], index);
        }
    });

    const auto consider = [&](float value, int x, int y) {
        if (value > own.peak.merit && recipe.reaches(x, Side) && recipe.reaches(y, Side)) own.peak = {value, x, y};
    };
    GPUPROC_UNROLL
    for (int i = 0; i < B::kMajor; ++i) {
        consider(pixels[i].re, B::column(), B::row(i));
        consider(pixels[i].im, B::column() + B::kHalf, B::row(i));
    }
    const Findings found = reduceBlock<Findings>(own, square.spare.findings);
    const View map{reinterpret_cast<unsigned char*>(square.floats()), Side * sizeof(float), Side, Side, k32F};
    GPUPROC_UNROLL
    for (int i = 0; i < B::kMajor; ++i) {
        map.at<float>(B::column(), B::row(i)) = pixels[i].re;
        map.at<float>(B::column() + B::kHalf, B::row(i)) = pixels[i].im;
    }
    __syncthreads();
    if (threadIdx.x == 0) recipe.writeShift(map, found.peak, found.total, run.resultOf(int(blockIdx.x), shifts));
}

}  // namespace

void transformSquares(gpu::StreamHandle stream, const TileRun& run, const TileRecipe& recipe, Complexf* spectra) {
    spectral::onchip::visitSide(spectral::onchip::BlockSides(), run.grid.width, [&](auto side) {
        constexpr int kSide = decltype(side)::value;
        launchKernel(transformKernel<kSide>, Block<kSide>::launchShape(run.count), stream, run, recipe, spectra);
    });
}

void correlateSquares(gpu::StreamHandle stream, const TileRun& run, const TileRecipe& recipe, const Complexf* spectra,
                      const View& shifts) {
    spectral::onchip::visitSide(spectral::onchip::BlockSides(), run.grid.width, [&](auto side) {
        constexpr int kSide = decltype(side)::value;
        launchKernel(correlateKernel<kSide>, Block<kSide>::launchShape(run.count), stream, run, recipe, spectra,
                     shifts);
    });
}

}  // namespace cv::gpuproc::ops::phase
