// filter2D of 8-bit colour images with a small square kernel about its middle, on the GPU.
//
// A row is a run of bytes, in which a value's neighbours lie `Channels` apart. A thread owns one word of kRows rows of
// dst, and loads whole words of the source, so the rows of both images must be aligned to 4 bytes. The few values at
// each end of a row, whose words would reach beyond the image, have a thread each. Sums are added in the order of
// DirectSums, so that alignment changes no result.
//
// It is bound by its instructions, so bytes are not converted. The bits of a byte, as a float, are its value times
// 2^-149, which a GPU multiplies at full speed. The weights make up for most of that, and scaling by a power of two
// changes no rounding.
#pragma once

#include "ops/convolve/images.hpp"
#include "spectral/unroll.hpp"

namespace cv::gpuproc::ops::convolve {

/// It runs over width() x the images' strips of kRows.
template <int Channels, int Side>
struct ColourSums {
    static constexpr int kRows = 10;
    static constexpr int kReach = Side / 2;
    static constexpr int kMargin = divideUp(kReach * Channels, 4);  // in words
    static constexpr double kWeightScale = 0x1p100;
    static constexpr double kSumScale = kWeightScale * 0x1p-149;

    FilteredImages images;
    float delta;                 ///< Times kSumScale.
    float weights[Side * Side];  ///< Times kWeightScale, column after column.

    GPUPROC_HD int innerWords() const { return greater(images.dst.width * Channels / 4 - 2 * kMargin, 0); }
    GPUPROC_HD int width() const { return innerWords() + (images.dst.width * Channels - 4 * innerWords()) * kRows; }

    GPUPROC_HD void operator()(int across, int strip) const {
        const FilteredImages image = images.holding(strip, kRows);
        if (across < innerWords()) return sumWords(image, kMargin + across, strip * kRows);
        const int outer = (across - innerWords()) / kRows;
        const int y = strip * kRows + (across - innerWords()) % kRows;
        if (y < image.dst.height) sumValue(image, outer < 4 * kMargin ? outer : outer + 4 * innerWords(), y);
    }

    GPUPROC_HD void sumWords(const FilteredImages& image, int word, int top) const {
        const BorderedImage& source = image.source;
        constexpr int kSpan = kRows + Side - 1;
        const bool isWithin = source.top + top >= 0 && source.top + top + kSpan <= source.image.height;
        const unsigned char* first = source.image.data + (source.left + kReach) * Channels + 4 * (word - kMargin);
        uint32_t words[kSpan][2 * kMargin + 1];
        const auto load = [&](int j, const unsigned char* from) {
            GPUPROC_UNROLL
            for (int i = 0; i <= 2 * kMargin; ++i) words[j][i] = reinterpret_cast<const uint32_t*>(from)[i];
        };
        if (isWithin) {
            const unsigned char* next = first + (source.top + top) * source.image.step;
            GPUPROC_UNROLL
            for (int j = 0; j < kSpan; ++j, next += source.image.step) load(j, next);
        } else {
            int rows[kSpan];
            source.rowsFrom(top, rows);
            GPUPROC_UNROLL
            for (int j = 0; j < kSpan; ++j) {
                load(j, first + greater(rows[j], 0) * source.image.step);
                GPUPROC_UNROLL
                for (uint32_t& each : words[j]) each = rows[j] < 0 ? 0 : each;
            }
        }
        float sums[kRows][4];
        GPUPROC_UNROLL
        for (int tap = 0; tap < Side * Side; ++tap) {
            GPUPROC_UNROLL
            for (int i = 0; i < 4 * kRows; ++i) {
                const int byte = 4 * kMargin + i % 4 + (tap / Side - kReach) * Channels;
                float& sum = sums[i / 4][i % 4];
                sum = plusTap(tap == 0 ? delta : sum, tap, words[i / 4 + tap % Side][byte / 4], byte % 4);
            }
        }
        GPUPROC_UNROLL
        for (int y = 0; y < kRows; ++y) {
            Pack<uint8_t, 4> results;
            GPUPROC_UNROLL
            for (int x = 0; x < 4; ++x) results[x] = byteOf(sums[y][x]);
            if (top + y < image.dst.height) image.dst.at<Pack<uint8_t, 4>>(word, top + y) = results;
        }
    }

    GPUPROC_HD float plusTap(float sum, int tap, uint32_t word, int byte) const {
#ifdef __CUDA_ARCH__
        // Spelled out, so that no flag of a user's build flushes the byte to zero.
        asm("fma.rn.f32 %0, %1, %2, %0;"
            : "+f"(sum)
            : "f"(weights[tap]), "f"(__uint_as_float(__byte_perm(word, 0, 0x4440 + byte))));
        return sum;
#else
        return sum + float(weights[tap] * 0x1p-149 * (word >> 8 * byte & 0xff));
#endif
    }

    GPUPROC_HD static uint8_t byteOf(float sum) {
#ifdef __CUDA_ARCH__
        unsigned byte;
        asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(sum * float(1 / kSumScale)));
        return uint8_t(byte);
#else
        return saturate<uint8_t>(sum * float(1 / kSumScale));
#endif
    }

    GPUPROC_HD void sumValue(const FilteredImages& image, int index, int y) const {
        int rows[Side];
        image.source.rowsFrom(y, rows);
        float sum = delta;
        GPUPROC_ROLLED
        for (int i = 0; i < Side; ++i) {
            const int column = image.source.column(index / Channels + i);
            GPUPROC_UNROLL
            for (int j = 0; j < Side; ++j) {
                const uint32_t value = (rows[j] | column) < 0 ? 0
                                                              : image.source.image.at<uint8_t>(
                                                                    column * Channels + index % Channels, rows[j]);
                sum = plusTap(sum, i * Side + j, value, 0);
            }
        }
        image.dst.at<uint8_t>(index, y) = byteOf(sum);
    }
};

}  // namespace cv::gpuproc::ops::convolve
