// The squares that one block or cluster transforms in its shared memory, and the order in which it meets their bins.
#pragma once

#include <utility>

#include "core/complex.hpp"
#include "spectral/shape.hpp"

namespace cv::gpuproc::spectral::onchip {

/// Each side costs the build a few kernels.
using BlockSides = std::integer_sequence<int, 16, 32, 48, 64, 96, 128>;
/// A square of 512 would fit too, but one alone would then have eight multiprocessors for four times the work.
using ClusterSides = std::integer_sequence<int, 256>;

/// Calls `visit(std::integral_constant<int, side>())` if `side` is listed, and returns whether it is.
template <int... Sides, class Visit>
bool visitSide(std::integer_sequence<int, Sides...> /*listed*/, int side, const Visit& visit) {
    return ((side == Sides && (visit(std::integral_constant<int, Sides>()), true)) || ...);
}

/// A line takes two passes, of major() and minor() values. The bins are those of the rows 0 to side / 2, and a task
/// holds major() of them that lie minor() apart in one row. A table of bins lists each task's first, then each task's
/// second and so on, so that a warp reads neighbours.
///
/// Each block of a cluster has lanes() of those rows. It has tasks for the row that follows them too, which only the
/// last block does.
struct SquareLayout {
    /// For what a kernel keeps in shared memory besides the square.
    static constexpr int kSpareBytes = 1536;

    int side;

    GPUPROC_HD constexpr int major() const { return side >= 128 ? 16 : side % 3 == 0 ? 12 : side == 16 ? 4 : 8; }
    GPUPROC_HD constexpr int minor() const { return side / major(); }
    GPUPROC_HD constexpr int half() const { return side / 2; }
    GPUPROC_HD constexpr int lanes() const { return side > 128 ? gpu::kWarp / 2 : half(); }
    GPUPROC_HD constexpr int blocks() const { return half() / lanes(); }
    GPUPROC_HD constexpr int tasks() const { return blocks() * tasksOfBlock(); }
    GPUPROC_HD constexpr int bins() const { return tasks() * major(); }

    // Of each block.
    GPUPROC_HD constexpr int threads() const { return lanes() * minor(); }
    GPUPROC_HD constexpr int tasksOfBlock() const { return (lanes() + 1) * minor(); }
    GPUPROC_HD constexpr int sharedBytes() const {
        return ((2 * lanes() + 2) * (half() + 1) + side) * int(sizeof(Complex<float>)) + kSpareBytes;
    }

    struct Place {
        int row;
        int part;
    };
    /// Of a block's task, where each row has `parts`. The last row's come last, so that the others fill whole warps.
    GPUPROC_HD constexpr Place placeOf(unsigned task, int parts) const {
        const int beyond = int(task) - lanes() * parts;
        return beyond < 0 ? Place{int(task % lanes()), int(task / lanes())} : Place{lanes(), beyond};
    }
};

/// A step over a layout's tasks() x major(): makes a table of bins from a half spectrum, as Pipeline::emit() lays one
/// out.
struct ArrangeBins {
    SquareLayout layout;
    View half;  ///< 32FC1 or 32FC2, as the table will be.
    float scale;
    float* table;

    GPUPROC_HD void operator()(int task, int index) const {
        SquareLayout::Place place = layout.placeOf(task % layout.tasksOfBlock(), layout.minor());
        place.row += task / layout.tasksOfBlock() * layout.lanes();
        const int x = place.part + layout.minor() * index;
        const bool isMirrored = x > layout.half();
        const float* from = half.row<float>(isMirrored ? mirrorBin(place.row, layout.side) : place.row) +
                            (isMirrored ? layout.side - x : x) * half.channels;
        float* to = table + (index * layout.tasks() + task) * half.channels;
        to[0] = from[0] * scale;
        if (half.channels == 2) to[1] = from[1] * (isMirrored ? -scale : scale);
    }
};

}  // namespace cv::gpuproc::spectral::onchip
