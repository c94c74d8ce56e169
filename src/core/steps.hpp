// Work that is written once and runs on either side.
//
// A step is a plain struct of views and numbers with `GPUPROC_HD void operator()(int x, int y) const`.
// It may bound its registers with `static constexpr int kBlocksAtOnce`, the blocks that must fit on a multiprocessor.
// A reduction's operator returns its `Result`, and it also has `GPUPROC_HD static Result identity()` and
// `GPUPROC_HD static Result combine(Result, Result)`. Both live in a header that does not include OpenCV, and a .cu
// file makes their kernels with GPUPROC_STEP or GPUPROC_REDUCTION from core/steps.cuh.
#pragma once

#include <vector>

#include <opencv2/core/utility.hpp>

#include "core/buffer.hpp"
#include "core/step_launch.hpp"
#include "core/transfer.hpp"

namespace cv::gpuproc {

/// Cuts a rectangle into pieces of similar size, whatever its shape and however many threads there are.
class HostPieces {
public:
    HostPieces(int width, int height)
        : width_(width),
          height_(height),
          across_(divideUp(width, kValues)),
          rows_(greater(1, kValues / greater(width, 1))) {}

    int count() const { return across_ * divideUp(height_, rows_); }

    /// Calls `visit(piece, y, beginX, endX)` for every run of a row, on all cores.
    template <class Visit>
    void forEachRun(const Visit& visit) const {
        parallel_for_(Range(0, count()), [&](const Range& pieces) {
            for (int piece = pieces.start; piece < pieces.end; ++piece) {
                const int left = piece % across_ * kValues;
                const int top = piece / across_ * rows_;
                for (int y = top; y < lesser(top + rows_, height_); ++y) {
                    visit(piece, y, left, lesser(left + kValues, width_));
                }
            }
        });
    }

private:
    static constexpr int kValues = 1 << 15;

    int width_;
    int height_;
    int across_;
    int rows_;
};

/// Calls `step(x, y)` for every point of a rectangle, in any order.
template <class Step>
void forEach(const Site& site, int width, int height, const Step& step) {
    if (site.onGpu()) {
        if constexpr (gpu::kBuilt) launchStep(site.stream, width, height, step);
        return;
    }
    HostPieces(width, height).forEachRun([&](int /*piece*/, int y, int begin, int end) {
        const Step local = step;  // a copy that the loop's stores cannot alias, so that it vectorises
        for (int x = begin; x < end; ++x) local(x, y);
    });
}

/// Leaves the combined result in `slots[0]` without waiting. `slots` has kReductionSlots entries on the site.
/// The order of combining is fixed for each side, so results repeat bit for bit.
template <class Reduction>
void reduceInto(const Site& site, int width, int height, const Reduction& reduction,
                typename Reduction::Result* slots) {
    if (site.onGpu()) {
        if constexpr (gpu::kBuilt) launchReduction(site.stream, width, height, reduction, slots);
        return;
    }
    const HostPieces pieces(width, height);
    std::vector<typename Reduction::Result> partial(pieces.count(), Reduction::identity());
    pieces.forEachRun([&](int piece, int y, int begin, int end) {
        auto result = partial[piece];
        for (int x = begin; x < end; ++x) result = Reduction::combine(result, reduction(x, y));
        partial[piece] = result;
    });
    slots[0] = Reduction::identity();
    for (const auto& result : partial) slots[0] = Reduction::combine(slots[0], result);
}

/// Returns the combined result, and so waits for the site's stream.
template <class Reduction>
typename Reduction::Result reduceToHost(const Site& site, int width, int height, const Reduction& reduction) {
    using Result = typename Reduction::Result;
    const Buffer slots = Buffer::scratch(site, kReductionSlots * sizeof(Result));
    reduceInto(site, width, height, reduction, slots.data<Result>());
    Result result;
    download(site, bytesAt(slots.data(), sizeof(Result)), bytesAt(&result, sizeof(Result)));
    return result;
}

}  // namespace cv::gpuproc
