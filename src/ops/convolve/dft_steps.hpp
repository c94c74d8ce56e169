// The work around the transforms of a large kernel's filter2D.
#pragma once

#include "spectral/correlation/steps.hpp"

namespace cv::gpuproc::ops::convolve {

using spectral::correlation::Outliers;

/// A reduction of each image, as SampleMagnitudes is of one.
struct SampleEachImage : SampleMagnitudes {
    GPUPROC_HD Result operator()(int sample, int channel, int index) const {
        return SampleMagnitudes{image.rows(index * image.height, image.height)}(sample, channel);
    }
};

/// Unlike a memset, it overlaps the launches around it.
struct ClearMarks {
    View marks;

    GPUPROC_HD void operator()(int x, int y) const { marks.at<uint8_t>(x, y) = 0; }
};

/// Adds what the outliers contribute, by direct sums, so that each reaches only the results that read it. It runs over
/// the result's columns x its strips of kRows.
struct AddOutliers {
    static constexpr int kRows = 16;

    BorderedImage source;
    Outliers outliers;
    View weights;  ///< 64FC1.
    spectral::Planes sums;
    int height;  ///< Of the result.

    GPUPROC_HD void operator()(int x, int strip) const {
        if (outliers.any() == 0) return;
        GPUPROC_ROLLED
        for (int plane = 0; plane < sums.count; ++plane) addToPlane(x, strip * kRows, plane);
    }

    GPUPROC_HD void addToPlane(int x, int top, int plane) const {
        const int rows = lesser(kRows, height - top);
        const double limit = outliers.limit();
        double added[kRows] = {};
        GPUPROC_ROLLED
        for (int j = 0; j < rows + weights.height - 1; ++j) {
            GPUPROC_ROLLED
            for (int u = x; u < x + weights.width; ++u) {
                if (outliers.markAt(u, top + j) == 0) {
                    u |= Outliers::kRun - 1;  // on to the next run
                    continue;
                }
                const int column = source.column(u);
                if (column < 0) continue;
                const auto value =
                    loadValue<double>(source.image, column * source.image.channels + plane, source.row(top + j));
                if (std::abs(value) <= limit) continue;
                for (int row = greater(0, j - weights.height + 1); row <= lesser(j, rows - 1); ++row)
                    added[row] += weights.at<double>(u - x, j - row) * value;
            }
        }
        const int index = x * sums.image.channels + sums.channelOf(plane);
        GPUPROC_ROLLED
        for (int row = 0; row < rows; ++row) {
            const int y = sums.rowOf(top + row, 0, plane);
            if (added[row] != 0) storeValue(sums.image, index, y, loadValue<double>(sums.image, index, y) + added[row]);
        }
    }
};

/// From the top left corner of each plane to a channel of `dst`, over which it runs.
struct StoreSums {
    View planes;
    View dst;
    double delta;

    GPUPROC_HD void operator()(int x, int y) const {
        const int height = planes.height / dst.channels;
        for (int channel = 0; channel < dst.channels; ++channel) {
            storeValue(dst, x * dst.channels + channel, y, loadValue<double>(planes, x, channel * height + y) + delta);
        }
    }
};

}  // namespace cv::gpuproc::ops::convolve
