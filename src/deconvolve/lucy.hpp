// Richardson-Lucy with unobserved samples (Bertero and Boccacci 2005): x *= H'(M y / H x) / H'M, for the mask M.
//
// It is computed as x *= 1 + H'(M (y / H x - 1)) / H'M. Then an image that explains the data does not move at all,
// and bounding 1 / H'M merely slows down the far points that the frame hardly sees.
#pragma once

#include "deconvolve/grid.hpp"

namespace cv::gpuproc::deconvolution {

/// Grid values have a root mean square of 1, so anything smaller than this is the FFT's rounding.
inline constexpr float kLeastLight = 1e-6F;

struct MarkFrame {
    Grid grid;
    float* mask;

    GPUPROC_HD void operator()(int x, int row) const {
        for (size_t i = grid.index(x, row); i < grid.values(); i += grid.points()) mask[i] = grid.shows(x, row) ? 1 : 0;
    }
};

/// Starts from each plane's mean.
struct StartFlat {
    Grid grid;
    const Units* units;
    float* scene;

    GPUPROC_HD void operator()(int x, int row) const {
        constexpr float kLeastStart = 1e-3F;
        for (int plane = 0; plane < grid.planes; ++plane) {
            scene[plane * grid.points() + grid.index(x, row)] = greater(units->mean[plane] / units->scale, kLeastStart);
        }
    }
};

/// Turns the blurred scene into the relative excess of the observed light over it.
struct CompareLight {
    const Quad* observed;
    Quad* blurred;

    GPUPROC_HD void operator()(int x, int y) const {
        const size_t i = quadIndex(x, y);
        const Quad seen = observed[i];
        Quad light = blurred[i];
        GPUPROC_UNROLL
        for (int k = 0; k < 4; ++k) {
            light[k] = isFinite(seen[k]) ? greater(seen[k], 0.F) / greater(light[k], kLeastLight) - 1 : 0;
        }
        blurred[i] = light;
    }
};

struct CorrectScene {
    const Quad* excess;    ///< Carried back through the blur.
    const Quad* coverage;  ///< H'M: the share of a point's light that falls in the frame.
    Quad* scene;

    GPUPROC_HD void operator()(int x, int y) const {
        constexpr float kLeastCoverage = 1e-3F;
        const size_t i = quadIndex(x, y);
        const Quad gain = excess[i];
        const Quad share = coverage[i];
        Quad light = scene[i];
        GPUPROC_UNROLL
        for (int k = 0; k < 4; ++k) light[k] *= greater(0.F, 1 + gain[k] / greater(share[k], kLeastCoverage));
        scene[i] = light;
    }
};

}  // namespace cv::gpuproc::deconvolution
