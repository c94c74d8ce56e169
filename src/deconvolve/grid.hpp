// The periodic grid that a deconvolution works on, and the units of its values.
#pragma once

#include "core/moments.hpp"
#include "spectral/steps.hpp"

namespace cv::gpuproc::deconvolution {

inline constexpr int kMaxPlanes = 3;

/// The last of 2 or 4 channels is alpha.
GPUPROC_HD int planesOf(int channels) { return channels < kMaxPlanes ? 1 : kMaxPlanes; }

using spectral::Extent;
using spectral::GridPoint;
using spectral::Units;

/// A dense float plane for each colour. The image lies at the origin; the rest is what the frame does not show.
struct Grid : Extent {
    Extent image;
    int planes = 1;

    GPUPROC_HD size_t values() const { return points() * planes; }
    GPUPROC_HD bool hasMargin() const { return points() != image.points(); }
    GPUPROC_HD bool shows(int x, int row) const {
        return x < image.width && row % height < image.height && row / height < image.slices;
    }
};

/// Pointwise steps see all planes as one run of quads, cut into rows. Buffers are rounded up to whole rows.
using Quad = Pack<float, 4>;
inline constexpr int kQuadsPerRow = 256;

GPUPROC_HD size_t quadIndex(int x, int y) { return size_t(y) * kQuadsPerRow + x; }
inline Quad* quads(float* values) { return reinterpret_cast<Quad*>(values); }

/// The base of reductions that add floats.
struct FloatSum {
    using Result = float;

    GPUPROC_HD static Result identity() { return 0; }
    GPUPROC_HD static Result combine(Result a, Result b) { return a + b; }
};

/// Methods that rely on positive values keep the image's zero. The others move it to the mean.
enum class Zero { Kept, AtMean };

/// Makes grid values about 1, whatever the image's units.
struct ChooseUnits {
    const SumMoments::Result* moments;
    int planes;
    Zero zero;
    Units* units;

    GPUPROC_HD void operator()(int /*x*/, int /*y*/) const {
        constexpr double kLeastContrast = 1e-12;  // below this share of the power, a variance is rounding error
        double power = 0;
        for (int plane = 0; plane < planes; ++plane) {
            const Moments sums = (*moments)[plane];
            const double count = greater(sums.count, 1.0);
            const double mean = sums.sum / count;
            const double meanSquare = sums.squares / count;
            const double offset = zero == Zero::AtMean ? mean : 0;
            units->mean[plane] = float(mean);
            units->offset[plane] = float(offset);
            power += greater(meanSquare - offset * offset, kLeastContrast * meanSquare) / planes;
        }
        units->scale = greater(float(std::sqrt(power)), std::numeric_limits<float>::min());
    }
};

}  // namespace cv::gpuproc::deconvolution
