// What the tuned kernels make of points whose taps all lie well within the source. A blend has no branch, so that the
// loads of all a thread's pixels are in flight at once. It has:
//
//     using Value;                             // of the source and the result
//     static constexpr Rounding kRounding;
//     static constexpr int kChannels;          // 0 if it takes any number
//     static constexpr int kAfter, kBelow;     // the columns and rows that it may read after a point's own
//     void run(plane, channels, spots, put);   // calls put(pixel, channel, value)
#pragma once

#include "ops/warp/tile_points.cuh"
#include "pixels/source.cuh"

namespace cv::gpuproc::ops::warp {

/// A point's pixel, and how far past it the point lies.
template <class Fraction>
struct Spot {
    int x;
    int y;
    Fraction across;
    Fraction down;
};

__device__ __forceinline__ Spot<unsigned> spotOf(GridPoint point) {
    return {point.x >> kGridBits, point.y >> kGridBits, unsigned(point.x) % kGrid, unsigned(point.y) % kGrid};
}

/// A coordinate beyond 2^22, or NaN, gives a pixel that lies in no image.
__device__ __forceinline__ Spot<float> spotOf(FloatPoint point) {
    constexpr float kShift = 1.5F * (1 << 23);
    const auto shiftedFloor = [](float at) {
#ifdef __CUDA_ARCH__
        return __fadd_rd(at, kShift);
#else
        return std::floor(at) + kShift;
#endif
    };
    const float x = shiftedFloor(point.x);
    const float y = shiftedFloor(point.y);
    return {int(__float_as_uint(x) - __float_as_uint(kShift)), int(__float_as_uint(y) - __float_as_uint(kShift)),
            point.x - (x - kShift), point.y - (y - kShift)};
}

/// Whether any of a linear filter's taps lie in the image.
template <class Fraction>
__device__ __forceinline__ bool meetsImage(const Spot<Fraction>& spot, const View& image) {
    return (unsigned(spot.x) + 1 <= unsigned(image.width)) & (unsigned(spot.y) + 1 <= unsigned(image.height));
}

/// A blend needs one pixel that it can take, and 32-bit offsets.
inline bool suitsBlends(const View& frame) {
    constexpr int kLeastWidth = 4;
    return frame.width >= kLeastWidth && frame.height >= 2 && frame.step * frame.height < UINT_MAX - sizeof(unsigned);
}

/// Whether no tile lies in two of a perspective's runs.
inline bool hasWholeTiles(int width, int height) {
    const int run = Map::runWidthFor(width, height);
    return run == width || run % kTileWidth == 0;
}

inline bool suitsBlends(const ImageJob& job) {
    return job.sampling.transparency == Transparency::None && suitsBlends(job.source.frame) &&
           (job.map.kind != MapKind::Perspective || hasWholeTiles(job.sink.width, job.sink.height));
}

/// An image as a blend reads it.
class Plane {
public:
    __device__ explicit Plane(const View& image)
        : step(image.step), lead_(reinterpret_cast<uintptr_t>(image.data) % 4), start_(image.data - lead_) {}

    /// From the word that holds the image's first byte.
    template <class Fraction>
    __device__ unsigned offsetOf(const Spot<Fraction>& spot, unsigned pixelBytes) const {
        return unsigned(spot.y) * step + (unsigned(spot.x) * pixelBytes + lead_);
    }

    template <class T>
    __device__ const T* at(unsigned offset) const {
        return reinterpret_cast<const T*>(start_ + offset);
    }

    const unsigned step;

private:
    const unsigned lead_;
    const unsigned char* const start_;
};

/// Nearest pixels, of any type of T's size.
template <class T>
struct Pick {
    using Value = T;
    static constexpr Rounding kRounding = Rounding::ToPixel;
    static constexpr int kChannels = 0;
    static constexpr int kAfter = 0;
    static constexpr int kBelow = 0;

    template <class Spots, class Put>
    __device__ static void run(const Plane& plane, int channels, const Spots& spots, const Put& put) {
        GPUPROC_KEEP_LOOP
        for (int channel = 0; channel < channels; ++channel) {
            T values[Strip::kPixels];
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
                values[pixel] = plane.at<T>(plane.offsetOf(spots[pixel], channels * sizeof(T)))[channel];
            }
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < Strip::kPixels; ++pixel) put(pixel, channel, values[pixel]);
        }
    }
};

/// Linear, a channel at a time.
template <class T, Rounding kPoints>
struct BlendValues {
    using Value = T;
    static constexpr Rounding kRounding = kPoints;
    static constexpr int kChannels = 0;
    static constexpr int kAfter = 1;
    static constexpr int kBelow = 1;

    template <class Spots, class Put>
    __device__ static void run(const Plane& plane, int channels, const Spots& spots, const Put& put) {
        GPUPROC_KEEP_LOOP
        for (int channel = 0; channel < channels; ++channel) {
            T values[Strip::kPixels];
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
                const unsigned offset = plane.offsetOf(spots[pixel], channels * sizeof(T)) + channel * sizeof(T);
                const T* upper = plane.at<T>(offset);
                const T* lower = plane.at<T>(offset + plane.step);
                values[pixel] = blend(spots[pixel], upper[0], upper[channels], lower[0], lower[channels]);
            }
            GPUPROC_UNROLL
            for (int pixel = 0; pixel < Strip::kPixels; ++pixel) put(pixel, channel, values[pixel]);
        }
    }

    __device__ static T blend(const Spot<float>& spot, float a, float b, float c, float d) {
        return saturate<T>(between(between(a, b, spot.across), between(c, d, spot.across), spot.down));
    }

    __device__ static T blend(const Spot<unsigned>& spot, T a, T b, T c, T d) {
        if constexpr (std::is_same_v<T, uint8_t>) {
            const unsigned upper = a * (kGrid - spot.across) + b * spot.across;
            const unsigned lower = c * (kGrid - spot.across) + d * spot.across;
            return T((upper * (kGrid - spot.down) + lower * spot.down + kGrid * kGrid / 2) / (kGrid * kGrid));
        } else {
            const float right = float(spot.across) / kGrid;
            const float below = float(spot.down) / kGrid;
            const auto weighted = [](T value, float across, float down) { return times(float(value), across * down); };
            return saturate<T>(weighted(a, 1 - right, 1 - below) + weighted(b, right, 1 - below) +
                               weighted(c, 1 - right, below) + weighted(d, right, below));
        }
    }
};

/// The same a pixel at a time, for 3 or 4 channels of floats, which would leave the L1 cache between their turns.
template <class T, Rounding kPoints>
struct BlendPixels : BlendValues<T, kPoints> {
    template <class Spots, class Put>
    __device__ static void run(const Plane& plane, int channels, const Spots& spots, const Put& put) {
        constexpr int kMostChannels = 4;
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
            const unsigned offset = plane.offsetOf(spots[pixel], channels * sizeof(T));
            const T* upper = plane.at<T>(offset);
            const T* lower = plane.at<T>(offset + plane.step);
            const T* taps[] = {upper, upper + channels, lower, lower + channels};
            T values[kMostChannels];
            GPUPROC_UNROLL
            for (int channel = 0; channel < kMostChannels; ++channel) {
                const auto at = [&](int tap) { return channel < 3 || channels > 3 ? taps[tap][channel] : T(); };
                values[channel] = BlendPixels::blend(spots[pixel], at(0), at(1), at(2), at(3));
            }
            GPUPROC_UNROLL
            for (int channel = 0; channel < kMostChannels; ++channel) {
                if (channel < 3 || channels > 3) put(pixel, channel, values[channel]);
            }
        }
    }
};

/// Two neighbouring 8-bit pixels, from the first byte on.
struct PixelPair {
    unsigned low;
    unsigned high;
};

/// Linear for 8UC3 and 8UC4, which are read as whole words.
template <int Channels, Rounding kPoints>
struct BlendWords {
    using Value = uint8_t;
    static constexpr Rounding kRounding = kPoints;
    static constexpr int kChannels = Channels;
    static constexpr int kAfter = Channels == 3 ? 2 : 1;
    static constexpr int kBelow = 1;
    /// Of the words that blend() gives.
    static constexpr int kResultByte = kPoints == Rounding::None ? 0 : 2;

    template <class Spots, class Put>
    __device__ static void run(const Plane& plane, int /*channels*/, const Spots& spots, const Put& put) {
        blendAll(spots, put, [&](const auto& spot, int down) {
            const unsigned offset = plane.offsetOf(spot, Channels) + down * plane.step;
            return pairAt(plane.at<unsigned char>(offset & ~3U), offset);
        });
    }

    /// For an 8-bit YUV frame, of which only the taps are converted.
    template <class Spots, class Put>
    __device__ static void runOnYuv(const Source& source, const Spots& spots, const Put& put) {
        const bool hasAlignedPairs = (reinterpret_cast<uintptr_t>(source.u.data) | source.u.toOddRow) % 2 == 0;
        if (source.packing == pixels::Packing::SemiPlanarYuv && hasAlignedPairs &&
            source.u.toOddRow <= source.frame.step) {
            return blendAll(spots, put,
                            [&](const auto& spot, int down) { return pairOfNv12(source, spot.x, spot.y + down); });
        }
        blendAll(spots, put, [&](const auto& spot, int down) { return pairOfYuv(source, spot.x, spot.y + down); });
    }

    /// It starts at the byte `offset % 4` of a word.
    __device__ static PixelPair pairAt(const unsigned char* word, unsigned offset) {
        const auto* words = reinterpret_cast<const unsigned*>(word);
        if constexpr (Channels == 4) return {words[0], words[1]};
        const unsigned third = offset % 4 == 3 ? words[2] : 0;  // a load costs by the cache lines that its lanes meet
        return {pixels::bytesFrom(words[0], words[1], offset), pixels::bytesFrom(words[1], third, offset)};
    }

    /// Each byte is put beside the one below it, and the dot-product unit weights the two.
    __device__ static void blend(const Spot<unsigned>& spot, PixelPair upper, PixelPair lower, unsigned* results) {
        const unsigned columns[] = {
            __byte_perm(upper.low, lower.low, 0x5140), __byte_perm(upper.low, lower.low, 0x7362),
            __byte_perm(upper.high, lower.high, 0x5140), __byte_perm(upper.high, lower.high, 0x7362)};
        const auto add = [&](int byte, unsigned weights, unsigned sum) {
            return byte % 2 == 0 ? __dp2a_lo(weights, columns[byte / 2], sum)
                                 : __dp2a_hi(weights, columns[byte / 2], sum);
        };
        const unsigned down = kGrid + spot.down * 0xffffU;  // two weights of 16 bits
        const unsigned ofRight = down * spot.across;
        const unsigned ofLeft = down * kGrid - ofRight;
        GPUPROC_UNROLL
        for (int channel = 0; channel < Channels; ++channel) {
            results[channel] =
                add(channel, ofLeft, add(Channels + channel, ofRight, kGrid * kGrid / 2)) * (0x10000 / (kGrid * kGrid));
        }
    }

    __device__ static void blend(const Spot<float>& spot, PixelPair upper, PixelPair lower, unsigned* results) {
        // A byte in the lowest bits of 2^23 is the float 2^23 + byte, with no conversion.
        constexpr float kShift = 1 << 23;
        const auto shifted = [](PixelPair pair, int byte) {
            return __uint_as_float(
                __byte_perm(byte < 4 ? pair.low : pair.high, __float_as_uint(kShift), 0x7440 + byte % 4));
        };
        GPUPROC_UNROLL
        for (int channel = 0; channel < Channels; ++channel) {
            const auto across = [&](PixelPair pair) {
                const float left = shifted(pair, channel);
                return std::fma(spot.across, shifted(pair, Channels + channel) - left, left - kShift);
            };
            results[channel] = __float_as_uint(between(across(upper), across(lower), spot.down) + kShift);
        }
    }

private:
    template <class Spots, class Put, class PairOf>
    __device__ static void blendAll(const Spots& spots, const Put& put, const PairOf& pairOf) {
        unsigned results[Strip::kPixels][Channels];
        GPUPROC_UNROLL
        for (int pixel = 0; pixel < Strip::kPixels; ++pixel) {
            blend(spots[pixel], pairOf(spots[pixel], 0), pairOf(spots[pixel], 1), results[pixel]);
        }
        GPUPROC_UNROLL
        for (int at = 0; at < Strip::kPixels * Channels; ++at)
            put(at / Channels, at % Channels, uint8_t(results[at / Channels][at % Channels] >> 8 * kResultByte));
    }

    __device__ static PixelPair pairOfNv12(const Source& source, unsigned x, unsigned y) {
        const unsigned char* luma = source.frame.data + (y * unsigned(source.frame.step) + x);
        const auto* chroma =
            reinterpret_cast<const uint16_t*>(source.u.data + (y / 2 * unsigned(source.u.toOddRow) + (x & ~1U)));
        const unsigned first = chroma[0];
        const unsigned second = x % 2 == 0 ? first : chroma[1];
        int values[6];
        source.matrix.apply<uint8_t>(luma[0], pixels::byteOf(first, 0), pixels::byteOf(first, 1), values);
        source.matrix.apply<uint8_t>(luma[1], pixels::byteOf(second, 0), pixels::byteOf(second, 1), values + 3);
        return {pixels::packSaturated(values), pixels::packSaturated(values[4], values[5], 0)};
    }

    GPUPROC_OUT_OF_LINE static PixelPair pairOfYuv(const Source& source, int x, int y) {
        const Pixel<uint8_t> first = source.yuvPixel<uint8_t>(x, y);
        const Pixel<uint8_t> second = source.yuvPixel<uint8_t>(x + 1, y);
        return {first.values[0] | first.values[1] << 8 | first.values[2] << 16 | unsigned(second.values[0]) << 24,
                unsigned(second.values[1] | second.values[2] << 8)};
    }
};

}  // namespace cv::gpuproc::ops::warp
