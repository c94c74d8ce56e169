// The pointwise work around a Correlator.
#pragma once

#include "core/border.hpp"
#include "core/complex.hpp"
#include "core/magnitudes.hpp"
#include "spectral/planes.hpp"

namespace cv::gpuproc::spectral::correlation {

/// What is done to each value on its way into a plane.
struct Recentring {
    const float* offsets = nullptr;  ///< To subtract: one for each plane, on the site.
    bool squares = false;
};

/// Values that are kept out of the planes, because they are not finite or their rounding would drown the others.
/// Their places are marked, so that the caller can add what they contribute.
struct Outliers {
    static constexpr int kRun = 32;  ///< The points of a row that share a mark.

    const Magnitudes* magnitudes = nullptr;  ///< On the site. Without them no value is kept out.
    float widestRatio = 0;                   ///< To the usual magnitude.
    float largest = 0;
    View marks = {};  ///< 8U and zero at first. It has a row for each of the grid's, and one for any().

    GPUPROC_HD float limit() const { return lesser(magnitudes->usual() * widestRatio, largest); }
    GPUPROC_HD uint8_t& markAt(int x, int y) const { return marks.at<uint8_t>(x / kRun, y); }
    GPUPROC_HD uint8_t& any() const { return markAt(0, marks.height - 1); }
};

/// Fills dense planes, which lie one below the other, from an image's channels. An image of one channel fills them all.
/// Zeros of the border stay zeros. It runs over a plane's columns x its strips of kRows.
template <class Real>
struct FillPlanes {
    static constexpr int kRows = 8;  // loads that a GPU thread has in flight
    static constexpr int kBlocksAtOnce = 4;

    BorderedImage source;
    Recentring recentring;
    Outliers outliers;
    Real* values;
    Extent grid;
    int planes;

    GPUPROC_HD void operator()(int x, int strip) const {
        const View& image = source.image;
        const int column = source.column(x);
        int rows[kRows];
        source.rowsFrom(strip * kRows, rows);
        const Real limit = outliers.magnitudes ? outliers.limit() : 0;

        GPUPROC_ROLLED
        for (int plane = 0; plane < planes; ++plane) {
            const int index = greater(column, 0) * image.channels + lesser(plane, image.channels - 1);
            const Real offset = recentring.offsets ? recentring.offsets[plane] : 0;
            Real found[kRows];
            visitValueDepth(image.depth, [&](auto zero) {
                using T = decltype(zero);
                const auto* first = gpu::opaque(image.data + index * sizeof(T));
                GPUPROC_UNROLL
                for (int i = 0; i < kRows; ++i)
                    found[i] = Real(*reinterpret_cast<const T*>(first + unsigned(greater(rows[i], 0)) * image.step));
            });
            GPUPROC_UNROLL
            for (int i = 0; i < kRows; ++i) found[i] = (column | rows[i]) < 0 ? 0 : found[i] - offset;
            if (outliers.magnitudes) keepOutliersOut(x, strip * kRows, limit, found);
            Real* to = gpu::opaque(values + plane * grid.points() + grid.index(x, strip * kRows));
            GPUPROC_UNROLL
            for (int i = 0; i < kRows; ++i) {
                if (strip * kRows + i < grid.height)
                    to[i * grid.width] = found[i] * (recentring.squares ? found[i] : 1);
            }
        }
    }

    GPUPROC_HD void keepOutliersOut(int x, int top, Real limit, Real (&found)[kRows]) const {
        GPUPROC_UNROLL
        for (int i = 0; i < kRows; ++i) {
            if (std::abs(found[i]) <= limit || top + i >= grid.height) continue;
            found[i] = 0;
            outliers.markAt(x, top + i) = 1;
            outliers.any() = 1;
        }
    }
};

struct CorrelateBins {
    View image;
    View kernel;
    View product;
    double scale;

    GPUPROC_HD void operator()(int x, int y) const {
        using Bin = Complex<double>;
        product.at<Bin>(x, y) = image.at<Bin>(x, y) * conjugate(kernel.at<Bin>(x, y)) * scale;
    }
};

}  // namespace cv::gpuproc::spectral::correlation
