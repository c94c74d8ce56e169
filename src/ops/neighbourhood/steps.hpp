// The steps of pyramids, and the plain steps that serve what does not suit a tile.
#pragma once

#include "ops/neighbourhood/jobs.hpp"

namespace cv::gpuproc::ops::neighbourhood {

/// Integers are summed as integers.
template <class T>
using SumOf = std::conditional_t<std::is_integral_v<T>, int, float>;

/// Divides by 2^kBits. Halves round up.
template <class T, int kBits>
GPUPROC_HD T descaled(SumOf<T> sum) {
    if constexpr (std::is_integral_v<T>) {
        return T((sum + (1 << (kBits - 1))) >> kBits);
    } else {
        return sum * (1.0F / (1 << kBits));
    }
}

/// The weights of a step down a pyramid, for the values `at(0)` to `at(4)`.
template <class At>
GPUPROC_HD auto binomialSum(const At& at) {
    return at(2) * 6 + (at(1) + at(3)) * 4 + at(0) + at(4);
}

/// A step down a pyramid of floats, which gain nothing from a tile. It runs over the values of a result's row x strips
/// of kRows, which weigh each source row once.
struct HalveFloats {
    static constexpr int kTaps = 5;
    static constexpr int kRows = 4;

    View src;
    Border border;  ///< Not the constant.
    View dst;

    GPUPROC_HD void operator()(int x, int strip) const {
        constexpr int kSourceRows = 2 * kRows + kTaps - 2;
        const int pixel = pixelOf(x, dst.channels);
        const int top = strip * kRows;
        int columns[kTaps];
        int rows[kSourceRows];
        placeRunWithin(2 * pixel - kTaps / 2, src.width, border, columns);
        placeRunWithin(2 * top - kTaps / 2, src.height, border, rows);
        float sums[kSourceRows];
        GPUPROC_UNROLL
        for (int y = 0; y < kSourceRows; ++y) {
            const float* row = gpu::opaque(reinterpret_cast<const float*>(src.data + unsigned(rows[y]) * src.step));
            sums[y] = binomialSum([&](int tap) { return row[unsigned(x + (columns[tap] - pixel) * dst.channels)]; });
        }
        GPUPROC_UNROLL
        for (int y = 0; y < kRows; ++y) {
            const float value = descaled<float, 8>(binomialSum([&](int tap) { return sums[2 * y + tap]; }));
            if (top + y < dst.height) dst.at<float>(x, top + y) = value;
        }
    }
};

/// Weighs by 1 6 1 at even places and 4 4 at odd ones, both ways. As in OpenCV the source is reflected at its start and
/// repeated at its end. A point is one value across in the rows of the result that come of kRows rows of the source.
template <class T>
struct DoubleImage {
    static constexpr int kRows = 8;

    View src;
    View dst;

    GPUPROC_HD static int within(int at, int length) { return lesser(at < 0 ? -at : at, length - 1); }

    GPUPROC_HD void operator()(int x, int strip) const {
        using Sum = SumOf<T>;
        const int pixel = pixelOf(x, dst.channels);
        const int place = lesser(pixel, 2 * src.width - 1);  // a further column repeats the last
        const bool isOdd = place % 2 != 0;
        // An odd place has no third tap. It takes its second twice, so that nothing is multiplied by zero.
        const auto columnOf = [&](int at) { return unsigned(x + (within(at, src.width) - pixel) * dst.channels); };
        const unsigned before = columnOf(place / 2 + (isOdd ? 1 : -1));
        const unsigned middle = columnOf(place / 2);
        const unsigned after = columnOf(place / 2 + 1);
        const Sum side = isOdd ? 2 : 1;
        const Sum centre = isOdd ? 4 : 6;
        const int top = strip * kRows;
        Sum sums[kRows + 2];
        GPUPROC_UNROLL
        for (int y = 0; y < kRows + 2; ++y) {
            const T* row = src.row<T>(within(top + y - 1, src.height));
            sums[y] = (Sum(row[before]) + Sum(row[after])) * side + Sum(row[middle]) * centre;
        }
        GPUPROC_UNROLL
        for (int y = 0; y < kRows; ++y) {
            const int row = 2 * (top + y);
            if (top + y >= src.height) break;
            const T even = descaled<T, 6>(sums[y] + sums[y + 1] * 6 + sums[y + 2]);
            dst.at<T>(x, row) = even;
            if (row + 1 < dst.height) dst.at<T>(x, row + 1) = descaled<T, 6>((sums[y + 1] + sums[y + 2]) * 4);
            if (row + 3 == dst.height && top + y + 1 == src.height) dst.at<T>(x, row + 2) = even;
        }
    }
};

/// Adds some taps of one direction to sums in double. The weights travel with the launch, so a graph can hold them.
struct AddTaps {
    static constexpr int kMostTaps = 256;

    BorderedImage source;
    View sums;
    bool isDown;
    bool isFirst;
    int count;
    double weights[kMostTaps];

    GPUPROC_HD void operator()(int x, int y) const {
        const int pixel = pixelOf(x, sums.channels);
        double sum = isFirst ? 0 : sums.at<double>(x, y);
        for (int tap = 0; tap < count; ++tap) {
            const int column = source.column(isDown ? pixel : pixel + tap);
            const int row = source.row(isDown ? y + tap : y);
            if (column < 0 || row < 0) continue;
            sum += weights[tap] * loadValue<double>(source.image, x + (column - pixel) * sums.channels, row);
        }
        sums.at<double>(x, y) = sum;
    }
};

struct ScaleSums {
    View sums;
    Scaling scaling;
    View dst;

    GPUPROC_HD void operator()(int x, int y) const {
        const double scaled = (sums.at<double>(x, y) + scaling.offset) * scaling.factor;
        storeValue(dst, x, y, scaling.roundsDown ? std::floor(scaled) : scaled);
    }
};

enum class Combination { Least, Greatest, Difference, AndNot, Not };

/// A point is kValues values across in kRows rows. `dst` may be either of the others.
template <class T, int kValues = 1>
struct Combine {
    static constexpr int kRows = 8;
    using Values = Pack<T, kValues>;

    View first;
    View second;
    Combination combination;
    View dst;

    GPUPROC_HD T combined(SumOf<T> a, SumOf<T> b) const {
        if constexpr (std::is_same_v<T, uint8_t>) {
            if (combination == Combination::AndNot) return T(a & ~b);
            if (combination == Combination::Not) return T(~a);
        }
        if (combination != Combination::Difference)
            return T(combination == Combination::Least ? lesser(a, b) : greater(a, b));
        if constexpr (std::is_integral_v<T>) {
            return T(clamped<int>(a - b, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()));
        } else {
            return a - b;
        }
    }

    GPUPROC_HD void operator()(int x, int strip) const {
        const int top = strip * kRows;
        Values a[kRows];
        Values b[kRows];
        GPUPROC_UNROLL
        for (int y = 0; y < kRows; ++y) {
            const int row = lesser(top + y, dst.height - 1);
            a[y] = first.at<Values>(x, row);
            b[y] = second.at<Values>(x, row);
        }
        GPUPROC_UNROLL
        for (int y = 0; y < kRows; ++y) {
            GPUPROC_UNROLL
            for (int index = 0; index < kValues; ++index) a[y][index] = combined(a[y][index], b[y][index]);
            if (top + y < dst.height) dst.at<Values>(x, top + y) = a[y];
        }
    }
};

}  // namespace cv::gpuproc::ops::neighbourhood
