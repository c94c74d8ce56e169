// Steps that find a threshold digit by digit, without sorting, and apply it.
#pragma once

#include <cstring>

#include "core/view.hpp"

namespace cv::gpuproc::hadamard {

/// The bits of a magnitude as a double, which sort as the magnitudes do, with NaN on top.
GPUPROC_HD uint64_t magnitudeKey(double value) {
    uint64_t key;
    memcpy(&key, &value, sizeof(key));
    return key << 1 >> 1;
}

/// Counts, for each value of one digit, the keys that begin with `prefix` and that digit.
struct CountDigits {
    static constexpr int kBits = 4;
    static constexpr int kDigits = 1 << kBits;

    struct Result {
        uint64_t counts[kDigits];
    };

    View values;
    uint64_t prefix;
    int shift;

    GPUPROC_HD static Result identity() { return {}; }

    GPUPROC_HD static Result combine(Result a, const Result& b) {
        for (int digit = 0; digit < kDigits; ++digit) a.counts[digit] += b.counts[digit];
        return a;
    }

    GPUPROC_HD uint64_t digitAt(int x, int y) const {
        return (magnitudeKey(loadValue<double>(values, x, y)) ^ prefix) >> shift;
    }

    GPUPROC_HD Result operator()(int x, int y) const {
        const uint64_t found = digitAt(x, y);
        Result result;
        for (unsigned digit = 0; digit < kDigits; ++digit) result.counts[digit] = found == digit;
        return result;
    }
};

/// Clears the values whose key is below `threshold`, and counts those left that are not zero.
struct ClearSmall {
    using Result = int64_t;

    View from;
    View to;
    uint64_t threshold;

    GPUPROC_HD static Result identity() { return 0; }
    GPUPROC_HD static Result combine(Result a, Result b) { return a + b; }

    GPUPROC_HD Result operator()(int x, int y) const {
        const double value = loadValue<double>(from, x, y);
        const double kept = magnitudeKey(value) >= threshold ? value : 0;
        storeValue(to, x, y, kept);
        return kept != 0;
    }
};

}  // namespace cv::gpuproc::hadamard
