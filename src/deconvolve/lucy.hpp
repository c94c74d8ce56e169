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
    using Inputs = float;
    static constexpr int kBatch = 16;

    const float* observed;

    GPUPROC_HD Inputs fetch(GridPoint point) const { return observed[point.index]; }
    GPUPROC_HD float operator()(GridPoint /*point*/, float light, Inputs seen) const {
        return isFinite(seen) ? spectral::quickQuotient(greater(seen, 0.F), greater(light, kLeastLight)) - 1 : 0;
    }
};

/// Turns that excess, carried back through the blur, into the next scene.
struct CorrectScene {
    struct Inputs {
        float coverage;
        float light;
    };
    static constexpr int kBatch = 8;

    const float* coverage;  ///< H'M: the share of a point's light that falls in the frame.
    float* scene;

    GPUPROC_HD Inputs fetch(GridPoint point) const { return {coverage[point.index], scene[point.index]}; }
    GPUPROC_HD float operator()(GridPoint point, float excess, Inputs old) const {
        constexpr float kLeastCoverage = 1e-3F;
        return scene[point.index] =
                   old.light * greater(0.F, 1 + spectral::quickQuotient(excess, greater(old.coverage, kLeastCoverage)));
    }
};

}  // namespace cv::gpuproc::deconvolution
