// How a block transforms a few lines, rows or columns, that it holds in shared memory.
//
// A line of 4032 = 18 x 14 x 16 values is seen as an array [18][14][16]. Each pass runs butterflies along one index, in
// place. Forwards, sample 224 a + 16 b + c starts at [a][b][c], and bin a + 18 b + 252 c ends there; backwards the
// passes run in the opposite order and bring it back. So nothing is ever reordered, and a filter just stores its gain
// in the order that lies between the two.
//
// A length with a large prime factor becomes a convolution at a friendly length of at least twice as much (Bluestein).
// A filter is a convolution already, so it needs only that padding, which never leaves shared memory.
#pragma once

#include <optional>
#include <vector>

#include "core/complex.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::spectral {

/// Every radix up to this may be in any pass.
inline constexpr int kLargestSmallRadix = 16;
/// These may be in the first. They need more registers, so they have kernels of their own with fewer threads.
using LargeRadices = std::integer_sequence<int, 17, 18, 19, 20, 21, 23, 24, 28, 29, 31, 32, 37, 41, 43, 47>;

/// The threads that a multiprocessor has registers for: 80 each with small radices, and 128 with large ones.
GPUPROC_HD constexpr int mostThreads(bool hasLargeRadix) { return hasLargeRadix ? 512 : 768; }

/// Divides numbers under 2^16 by one multiplication.
struct Divisor {
    unsigned value = 1;
    unsigned inverse = 0;

    Divisor() = default;
    explicit Divisor(int by) : value(by), inverse(by == 1 ? 0 : ~0U / by + 1) {}

    /// For a divisor that is known not to be 1.
    GPUPROC_HD unsigned intoByProduct(unsigned number) const { return unsigned(uint64_t{number} * inverse >> 32); }
    GPUPROC_HD unsigned into(unsigned number) const { return value == 1 ? number : intoByProduct(number); }
};

struct LinePass {
    Divisor radix;
    Divisor span;         ///< The product of the later radices.
    int stride = 0;       ///< From one of a butterfly's values to the next.
    int butterflies = 0;  ///< In all of the block's lines.
    /// The twiddle factors' angle, in half turns for each step of ButterflyPlace's `bin` and `sample`.
    float forwardAngle = 0;
    float backwardAngle = 0;
};

struct ButterflyPlace {
    unsigned slot;    ///< Of its first value.
    unsigned bin;     ///< The number that the earlier indices make as a bin's digits.
    unsigned sample;  ///< The number that the later indices make as a sample's digits.
};

struct LinePlan {
    static constexpr int kMaxPasses = 4;

    int length = 0;
    int paddedLength = 0;  ///< The product of the radices.
    int passCount = 0;     ///< At least 2.
    LinePass passes[kMaxPasses];

    int lineBits = 0;  ///< A block has 2^lineBits lines.
    int threads = 0;
    /// Gaps against bank conflicts: after each of the first pass's segments, and so from line to line.
    int segmentGap = 0;
    int linePitch = 0;
    Divisor segments;      ///< In all of the block's lines.
    int blocksAtOnce = 0;  ///< On the whole GPU.

    GPUPROC_HD int lines() const { return 1 << lineBits; }
    GPUPROC_HD bool isPadded() const { return paddedLength != length; }
    GPUPROC_HD bool hasLargeRadix() const { return passes[0].radix.value > kLargestSmallRadix; }
    GPUPROC_HD const LinePass& lastPass() const { return passes[passCount - 1]; }
    size_t sharedBytes() const { return size_t(lines()) * linePitch * sizeof(Complex<float>); }

    GPUPROC_HD unsigned slotOfSample(unsigned n) const { return n + passes[0].span.intoByProduct(n) * segmentGap; }

    unsigned slotOfBin(unsigned k) const {
        unsigned slot = 0;
        for (int pass = 0; pass < passCount; k /= passes[pass++].radix.value)
            slot += k % passes[pass].radix.value * passes[pass].stride;
        return slot;
    }

    /// In the first pass, neighbouring threads take neighbouring samples. In the others they take neighbouring
    /// segments, whose gaps put them in different banks whatever the stride.
    GPUPROC_HD ButterflyPlace place(int pass, unsigned butterfly) const {
        const Divisor& span = passes[pass].span;
        if (pass == 0) {
            const unsigned line = span.intoByProduct(butterfly);
            const unsigned sample = butterfly - line * span.value;
            return {line * linePitch + sample, 0, sample};
        }
        const unsigned rest = segments.intoByProduct(butterfly);
        const unsigned segment = butterfly - rest * segments.value;
        const unsigned line = passes[0].radix.intoByProduct(segment);
        const unsigned first = segment - line * passes[0].radix.value;
        const unsigned middle = span.into(rest);  // the second and third indices, as far as they are earlier ones
        const unsigned sample = rest - middle * span.value;
        const unsigned third = passes[1].radix.intoByProduct(middle);
        const unsigned second = middle - third * passes[1].radix.value;
        return {
            line * linePitch + first * passes[0].stride + second * passes[1].stride + third * passes[2].stride + sample,
            first + middle * passes[0].radix.value, sample};
    }
};

enum class RadixChoice { Any, SmallIfPossible };

/// The cheapest radices for a length, or for its padded length if that is cheaper or it has none. Empty if even the
/// shortest line that would do exceeds `longest`.
std::vector<int> chooseRadices(int length, int longest, RadixChoice choice = RadixChoice::Any);

/// Lays out 2^lineBits lines for a block whose threads move 2^runBits neighbouring samples of a line, then of the next.
/// Returns nothing if they do not fit in shared memory.
std::optional<LinePlan> planLines(int length, const std::vector<int>& radices, int lineBits, int runBits,
                                  const gpu::DeviceLimits& device);

}  // namespace cv::gpuproc::spectral
