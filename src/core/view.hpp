// Pixels as loops and kernels see them: a pointer and a step, on one side or the other.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "gpu/portable.hpp"

namespace cv::gpuproc {

/// OpenCV's depth codes, for files that do not include OpenCV.
enum Depth : int { k8U = 0, k8S = 1, k16U = 2, k16S = 3, k32S = 4, k32F = 5, k64F = 6, k16F = 7 };

GPUPROC_HD constexpr int depthBytes(int depth) {
    return depth == k64F ? 8 : depth == k32S || depth == k32F ? 4 : depth == k8U || depth == k8S ? 1 : 2;
}

template <class T>
GPUPROC_HD constexpr T divideUp(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
GPUPROC_HD constexpr T roundUp(T value, T multiple) {
    return divideUp(value, multiple) * multiple;
}

template <class T>
GPUPROC_HD constexpr T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
GPUPROC_HD constexpr T greater(T a, T b) {
    return a < b ? b : a;
}

template <class T>
GPUPROC_HD constexpr T clamped(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

/// Marks samples that were not observed.
inline constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

GPUPROC_HD bool isFinite(float value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

struct View {
    unsigned char* data = nullptr;
    size_t step = 0;  ///< Bytes from row to row: a multiple of the depth's size, and no more aligned than that.
    int width = 0;
    int height = 0;
    int depth = k8U;
    int channels = 1;

    static View dense(void* data, int width, int height, int depth, int channels = 1) {
        return {static_cast<unsigned char*>(data),
                size_t(width) * channels * depthBytes(depth),
                width,
                height,
                depth,
                channels};
    }

    template <class T>
    GPUPROC_HD T* row(int y) const {
        return reinterpret_cast<T*>(data + size_t(y) * step);
    }

    /// `x` counts elements of type T.
    template <class T>
    GPUPROC_HD T& at(int x, int y) const {
        return row<T>(y)[x];
    }

    GPUPROC_HD View crop(int x, int y, int cropWidth, int cropHeight) const {
        return {data + size_t(y) * step + size_t(x) * pixelBytes(), step, cropWidth, cropHeight, depth, channels};
    }

    GPUPROC_HD View rows(int first, int count) const { return crop(0, first, width, count); }
    GPUPROC_HD int pixelBytes() const { return channels * depthBytes(depth); }
    GPUPROC_HD size_t rowBytes() const { return size_t(width) * pixelBytes(); }
    GPUPROC_HD size_t bytes() const { return rowBytes() * height; }
    GPUPROC_HD bool isDense() const { return height == 1 || step == rowBytes(); }

    /// Whether every row starts at a multiple of `bytes`, a power of two.
    GPUPROC_HD bool isAligned(size_t bytes) const {
        return ((reinterpret_cast<uintptr_t>(data) | (height > 1 ? step : 0)) & (bytes - 1)) == 0;
    }
};

/// N values that a kernel moves in one access. N * sizeof(T) is a power of two.
template <class T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Pack {
    T values[N];

    GPUPROC_HD T& operator[](int index) { return values[index]; }
    GPUPROC_HD const T& operator[](int index) const { return values[index]; }
};

/// Converts a float or double as cv::saturate_cast does: to nearest, ties to even. NaN gives an integer's lowest.
template <class T, class Real>
GPUPROC_HD T saturate(Real value) {
    if constexpr (std::is_integral_v<T>) {
        using Wide = std::conditional_t<(sizeof(T) < 4), Real, double>;
        constexpr Wide kLow = std::numeric_limits<T>::lowest();
        constexpr Wide kHigh = std::numeric_limits<T>::max();
        // Adding 1.5 * 2^mantissa rounds to an integer. Unlike rint, it vectorises on every x86-64, and it spares a GPU
        // its slow conversion unit.
        constexpr Wide kShift = Wide(1.5) / std::numeric_limits<Wide>::epsilon();
#ifdef __CUDA_ARCH__
        const Wide shifted = std::fmin(std::fmax(Wide(value), kLow), kHigh) + kShift;
        return T(sizeof(Wide) == 4 ? __float_as_int(float(shifted)) : __double2loint(shifted));
#else
        return T((lesser(greater(kLow, Wide(value)), kHigh) + kShift) - kShift);
#endif
    } else {
        return T(value);
    }
}

/// Not inline: GCC would export it as a unique symbol, which keeps dlclose() from unloading the library.
template <class T>
static constexpr int kDepthOf = std::is_same_v<T, uint8_t>    ? k8U
                                : std::is_same_v<T, uint16_t> ? k16U
                                : std::is_same_v<T, int16_t>  ? k16S
                                : std::is_same_v<T, int32_t>  ? k32S
                                : std::is_same_v<T, float>    ? k32F
                                : std::is_same_v<T, double>   ? k64F
                                                              : -1;

/// Calls `visit(T{})` with the one of `Types` that `depth` names. Validation has made sure that there is one.
template <class... Types, class Visit>
void visitDepth(int depth, Visit&& visit) {
    ((depth == kDepthOf<Types> ? visit(Types{}) : void()), ...);
}

/// Calls `visit(std::integral_constant<int, channels>())` for 1 to 4 channels.
template <class Visit>
void visitChannels(int channels, Visit&& visit) {
    switch (channels) {
    case 1: return visit(std::integral_constant<int, 1>());
    case 2: return visit(std::integral_constant<int, 2>());
    case 3: return visit(std::integral_constant<int, 3>());
    default: return visit(std::integral_constant<int, 4>());
    }
}

/// Returns `visit(T{})` for the type of any depth but 8S and 16F. Several loads within `visit` have no branch between
/// them, so a GPU has them in flight at once.
template <class Visit>
GPUPROC_HD auto visitValueDepth(int depth, const Visit& visit) {
    switch (depth) {
    case k8U: return visit(uint8_t{});
    case k16U: return visit(uint16_t{});
    case k16S: return visit(int16_t{});
    case k32S: return visit(int32_t{});
    case k32F: return visit(float{});
    default: return visit(double{});
    }
}

/// Reads value `index` (x * channels + channel) of row `y`, for steps that run once a call and serve every depth.
template <class Real = float>
GPUPROC_HD Real loadValue(const View& view, int index, int y) {
    return visitValueDepth(view.depth, [&](auto zero) { return Real(view.at<decltype(zero)>(index, y)); });
}

template <class Real>
GPUPROC_HD void storeValue(const View& view, int index, int y, Real value) {
    visitValueDepth(view.depth,
                    [&](auto zero) { view.at<decltype(zero)>(index, y) = saturate<decltype(zero)>(value); });
}

}  // namespace cv::gpuproc
