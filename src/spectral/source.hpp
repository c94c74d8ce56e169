// How a pixel becomes a float on a transform's grid, for every client and both back ends.
#pragma once

#include "spectral/planes.hpp"
#include "spectral/quick_math.hpp"

namespace cv::gpuproc::spectral {

/// What a grid that is larger than the image holds beyond it.
enum class Outside {
    Zero,
    Missing,  ///< kMissing.
    Blend,    ///< The image's last row, column or slice fades into its first, which the grid wraps around to.
};

/// What becomes of missing samples.
enum class Gaps {
    Kept,
    Nearby,  ///< NaN and infinity become the mean of the nearest finite samples of their slice.
    Masked,  ///< The holes of `mask` are interpolated from `filling`.
};

enum class Window {
    None,
    Hann,
    Taper,  ///< It rises smoothly over the outer quarters.
};

/// Hann's window at `position` of a period.
template <class Real>
GPUPROC_HD Real hann(Real position, int period) {
    const Real sine = std::sin(Real(kPi) * position / Real(period));
    return sine * sine;
}

/// Sampled at pixel centres, so that no pixel is lost.
GPUPROC_HD float weightOf(Window window, int at, int length) {
    const float inwards = quickQuotient(float(lesser(at, length - 1 - at)) + 0.5F, float(length));
    if (window == Window::Hann) {
        const float sine = quickRoot(float(kPi) * inwards).im;
        return sine * sine;
    }
    const float edge = lesser(1.F, 4 * inwards);
    return window == Window::None ? 1 : edge * edge * (3 - 2 * edge);
}

/// Interpolates a channel of a float image at the pixel (x, y) of one twice its size.
GPUPROC_HD float enlarge(const View& level, int x, int y, int channel) {
    const int nearX = x / 2 * level.channels + channel;
    const int farX = clamped(x / 2 + x % 2 * 2 - 1, 0, level.width - 1) * level.channels + channel;
    const float* nearRow = level.row<float>(y / 2);
    const float* farRow = level.row<float>(clamped(y / 2 + y % 2 * 2 - 1, 0, level.height - 1));
    return (9 * nearRow[nearX] + 3 * (nearRow[farX] + farRow[nearX]) + farRow[farX]) / 16;
}

struct Source : Planes {
    Outside outside = Outside::Zero;
    /// For a PSF: its middle, rounded down, goes to the grid's origin, and what lies before that wraps around.
    bool centred = false;
    Gaps gaps = Gaps::Kept;
    View mask;
    View filling;  ///< Float, of half the size, with a channel for each plane.
    Window window = Window::None;
    const Units* units = nullptr;

    Source() = default;
    Source(const Planes& planes) : Planes(planes) {}

    /// Whether a finite pixel's value is its point's, so that rows can be read by a loop for their depth.
    GPUPROC_HD bool takesPixelsAsTheyAre() const {
        return !centred && gaps != Gaps::Masked && window == Window::None && !units && image.depth != k64F;
    }
    /// Whether that holds for every point.
    GPUPROC_HD bool isPlain(const Extent& grid) const {
        return takesPixelsAsTheyAre() && fills(grid) && (gaps == Gaps::Kept || image.depth != k32F);
    }

    GPUPROC_HD float at(int x, int y, int z, int plane, const Extent& grid) const {
        if (centred) {
            x = (x + size.width / 2) % grid.width;
            y = (y + size.height / 2) % grid.height;
            z = (z + size.slices / 2) % grid.slices;
        }
        if (holds(x, y, z)) {
            const float value = sample(x, y, z, plane);
            if (window == Window::None) return value;
            return value * (weightOf(window, x, size.width) * weightOf(window, y, size.height) *
                            weightOf(window, z, size.slices));
        }
        if (outside != Outside::Blend) return outside == Outside::Zero ? 0 : kMissing;

        const Blend across(x, size.width, grid.width);
        const Blend down(y, size.height, grid.height);
        const Blend deep(z, size.slices, grid.slices);
        float sum = 0;
        GPUPROC_ROLLED
        for (int corner = 0; corner < 8; ++corner) {
            const float share = deep.share(corner & 4) * down.share(corner & 2) * across.share(corner & 1);
            if (share != 0)
                sum += share * sample(across.at(corner & 1), down.at(corner & 2), deep.at(corner & 4), plane);
        }
        return sum;
    }

    /// Of a point within the image, with no window.
    GPUPROC_HD float sample(int x, int y, int z, int plane) const {
        float value = gaps == Gaps::Masked && isHole(mask, x, y) ? enlarge(filling, x, y, plane) : load(x, y, z, plane);
        if (gaps == Gaps::Nearby && !isFinite(value)) value = nearby(x, y, z, plane);
        return units ? quickQuotient(value - units->offset[plane], units->scale) : value;
    }

private:
    /// The last coordinate within the image, and how far one beyond it has faded into coordinate 0.
    struct Blend {
        int last;
        float faded;

        GPUPROC_HD Blend(int at, int imageLength, int gridLength)
            : last(lesser(at, imageLength - 1)),
              faded(quickQuotient(float(at - last), float(gridLength - imageLength + 1))) {}

        GPUPROC_HD int at(int isFirst) const { return isFirst != 0 ? 0 : last; }
        GPUPROC_HD float share(int isFirst) const { return isFirst != 0 ? faded : 1 - faded; }
    };

    /// With no finite sample within three pixels, it is the plane's mean if the units know it, or else 0.
    GPUPROC_HD float nearby(int x, int y, int z, int plane) const {
        constexpr int kReach = 3;
        GPUPROC_ROLLED
        for (int reach = 1; reach <= kReach; ++reach) {
            float mean = 0;
            int found = 0;
            GPUPROC_ROLLED
            for (int v = greater(y - reach, 0); v <= lesser(y + reach, size.height - 1); ++v) {
                GPUPROC_ROLLED
                for (int u = greater(x - reach, 0); u <= lesser(x + reach, size.width - 1); ++u) {
                    const float value = row<float>(v, z, plane)[u * image.channels];
                    if (isFinite(value)) mean += quickQuotient(value - mean, float(++found));
                }
            }
            if (found > 0) return mean;
        }
        return units ? units->mean[plane] : 0;
    }
};

}  // namespace cv::gpuproc::spectral
