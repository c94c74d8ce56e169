// Between a caller's image and float planes, for the filters that a Convolver cannot run on the image itself.
//
// Holes are filled by push-pull (Gortler et al., The Lumigraph): a pyramid of means over the valid pixels is built
// upwards, then each level's empty cells are interpolated from the level above. A level's pixel holds a float for each
// filtered channel, and last the share of valid pixels under it.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc::filter {

/// Interpolates a channel of a level at the pixel (x, y) of the level below it.
GPUPROC_HD float enlarge(const View& level, int x, int y, int channel) {
    const int nearX = x / 2 * level.channels + channel;
    const int farX = clamped(x / 2 + x % 2 * 2 - 1, 0, level.width - 1) * level.channels + channel;
    const float* nearRow = level.row<float>(y / 2);
    const float* farRow = level.row<float>(clamped(y / 2 + y % 2 * 2 - 1, 0, level.height - 1));
    return (9 * nearRow[nearX] + 3 * (nearRow[farX] + farRow[nearX]) + farRow[farX]) / 16;
}

/// Runs over `coarse`. `fine` is the image if `invalid` has data, else a level.
struct AverageValid {
    View fine;
    View invalid;
    View coarse;

    GPUPROC_HD void operator()(int x, int y) const {
        const int planes = coarse.channels - 1;
        float* cell = coarse.row<float>(y) + x * coarse.channels;
        for (int c = 0; c <= planes; ++c) cell[c] = 0;
        for (int v = 2 * y; v < lesser(2 * y + 2, fine.height); ++v) {
            for (int u = 2 * x; u < lesser(2 * x + 2, fine.width); ++u) {
                const float weight = validShare(u, v) / 4;
                if (weight == 0) continue;
                for (int c = 0; c < planes; ++c) cell[c] += weight * loadValue(fine, u * fine.channels + c, v);
                cell[planes] += weight;
            }
        }
        for (int c = 0; c < planes && cell[planes] > 0; ++c) cell[c] /= cell[planes];
    }

    GPUPROC_HD float validShare(int x, int y) const {
        if (invalid.data != nullptr) return invalid.at<uint8_t>(x, y) == 0 ? 1 : 0;
        return fine.at<float>((x + 1) * fine.channels - 1, y);
    }
};

/// Runs over `fine`.
struct FillEmpty {
    View fine;
    View coarse;

    GPUPROC_HD void operator()(int x, int y) const {
        const int planes = fine.channels - 1;
        float* cell = fine.row<float>(y) + x * fine.channels;
        if (cell[planes] > 0) return;
        for (int c = 0; c < planes; ++c) cell[c] = enlarge(coarse, x, y, c);
    }
};

/// Float planes, one below the other, whose top left corners stand for an image's first channels.
struct Planes {
    View values;
    int count;
    int height;

    GPUPROC_HD float& at(int x, int y, int plane) const { return values.at<float>(x, plane * height + y); }
};

GPUPROC_HD bool isHole(const View& invalid, int x, int y) {
    return invalid.data != nullptr && invalid.at<uint8_t>(x, y) != 0;
}

/// Runs over one plane. Beyond the image lies its mirror image.
struct LoadPlanes {
    View image;
    View invalid;
    View filling;  ///< The pyramid's lowest level.
    Planes planes;

    GPUPROC_HD void operator()(int x, int y) const {
        const int u = lesser(x, 2 * image.width - 1 - x);
        const int v = lesser(y, 2 * image.height - 1 - y);
        const bool hole = isHole(invalid, u, v);
        for (int c = 0; c < planes.count; ++c) {
            planes.at(x, y, c) = hole ? enlarge(filling, u, v, c) : loadValue(image, u * image.channels + c, v);
        }
    }
};

/// Runs over `dst`. Alpha and holes come from `src`, which may be `dst`.
struct StorePlanes {
    Planes planes;
    View src;
    View invalid;
    View dst;
    float maximum;

    GPUPROC_HD void operator()(int x, int y) const {
        const int filtered = isHole(invalid, x, y) ? 0 : planes.count;
        for (int c = 0; c < dst.channels; ++c) {
            const int index = x * dst.channels + c;
            storeValue(dst, index, y, c < filtered ? lesser(planes.at(x, y, c), maximum) : loadValue(src, index, y));
        }
    }
};

}  // namespace cv::gpuproc::filter
