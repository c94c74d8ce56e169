// The periodic grid that a deconvolution works on, and the steps that bring an image to it and back.
#pragma once

#include "core/moments.hpp"

namespace cv::gpuproc::deconvolution {

inline constexpr int kMaxPlanes = 3;

/// The last of 2 or 4 channels is alpha.
GPUPROC_HD int planesOf(int channels) { return channels < kMaxPlanes ? 1 : kMaxPlanes; }

/// Slices lie one below the other, so a point's row is z * height + y.
struct Extent {
    int width = 1;
    int height = 1;
    int slices = 1;

    GPUPROC_HD int rows() const { return height * slices; }
    GPUPROC_HD size_t points() const { return size_t(width) * rows(); }
    GPUPROC_HD size_t index(int x, int row) const { return size_t(row) * width + x; }
};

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

/// A sample is a grid value times `scale` plus `offset`. Grid values are about 1, whatever the image's units.
struct Units {
    float mean[kMaxPlanes];
    float offset[kMaxPlanes];
    float scale;
};

/// Methods that rely on positive values keep the image's zero. The others move it to the mean.
enum class Zero { Kept, AtMean };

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

/// Returns a sample, or for a missing one the mean of the nearest finite ones, or `fallback` if none is near.
GPUPROC_HD float sampleOrNearby(const View& image, int x, int y, int channel, float fallback) {
    constexpr int kReach = 3;
    const float sample = loadValue(image, x * image.channels + channel, y);
    if (isFinite(sample)) return sample;
    for (int reach = 1; reach <= kReach; ++reach) {
        float mean = 0;
        int count = 0;
        for (int v = greater(y - reach, 0); v <= lesser(y + reach, image.height - 1); ++v) {
            for (int u = greater(x - reach, 0); u <= lesser(x + reach, image.width - 1); ++u) {
                const float value = image.at<float>(u * image.channels + channel, v);
                if (isFinite(value)) mean += (value - mean) / float(++count);
            }
        }
        if (count > 0) return mean;
    }
    return fallback;
}

/// Copies a float image, filling in its missing samples.
struct Repair {
    View from;
    View to;
    int planes;

    GPUPROC_HD void operator()(int x, int y) const {
        for (int channel = 0; channel < from.channels; ++channel) {
            const int index = x * from.channels + channel;
            to.at<float>(index, y) =
                channel < planes ? sampleOrNearby(from, x, y, channel, 0) : from.at<float>(index, y);
        }
    }
};

/// The one or two image coordinates that a grid coordinate blends. Over the margin, the last fades into the first.
struct Blend {
    int count;
    int last;
    float firstShare;

    GPUPROC_HD Blend(int at, int imageLength, int gridLength)
        : count(at < imageLength ? 1 : 2),
          last(lesser(at, imageLength - 1)),
          firstShare(float(at - last) / float(gridLength - imageLength + 1)) {}

    GPUPROC_HD int at(int i) const { return i == 0 ? last : 0; }
    GPUPROC_HD float share(int i) const { return i == 0 ? 1 - firstShare : firstShare; }
};

/// Writes an image twice: as observed, with kMissing elsewhere, and with a first guess at what is missing.
struct Load {
    View image;
    Grid grid;
    const Units* units;
    float* observed;
    float* filled;

    GPUPROC_HD void operator()(int x, int row) const {
        const Blend across(x, grid.image.width, grid.width);
        const Blend down(row % grid.height, grid.image.height, grid.height);
        const Blend deep(row / grid.height, grid.image.slices, grid.slices);
        const bool isShown = across.count * down.count * deep.count == 1;
        for (int plane = 0; plane < grid.planes; ++plane) {
            const auto toGrid = [&](float sample) { return (sample - units->offset[plane]) / units->scale; };
            float guess = 0;
            for (int k = 0; k < deep.count; ++k) {
                for (int j = 0; j < down.count; ++j) {
                    const int y = deep.at(k) * grid.image.height + down.at(j);
                    for (int i = 0; i < across.count; ++i) {
                        guess += deep.share(k) * down.share(j) * across.share(i) *
                                 toGrid(sampleOrNearby(image, across.at(i), y, plane, units->mean[plane]));
                    }
                }
            }
            const int y = deep.last * grid.image.height + down.last;
            const size_t index = plane * grid.points() + grid.index(x, row);
            observed[index] = isShown && isFinite(loadValue(image, x * image.channels + plane, y)) ? guess : kMissing;
            filled[index] = guess;
        }
    }
};

/// Crops the frame out of the grid, back into the image's units and type. Alpha comes from `src`.
struct Store {
    const float* values;
    Grid grid;
    const Units* units;
    float maximum;
    View src;
    View dst;

    GPUPROC_HD void operator()(int x, int y) const {
        const size_t point = grid.index(x, y / grid.image.height * grid.height + y % grid.image.height);
        for (int plane = 0; plane < grid.planes; ++plane) {
            const float value = values[plane * grid.points() + point] * units->scale + units->offset[plane];
            storeValue(dst, x * dst.channels + plane, y, lesser(value, maximum));
        }
        const int alpha = x * dst.channels + grid.planes;
        if (grid.planes < dst.channels) storeValue(dst, alpha, y, loadValue(src, alpha, y));
    }
};

}  // namespace cv::gpuproc::deconvolution
