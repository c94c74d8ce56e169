// Small forward DFTs on values held in registers.
#pragma once

#include <numeric>
#include <utility>

#include "core/complex.hpp"

namespace cv::gpuproc::spectral {

using Complexf = Complex<float>;

/// exp(-2πi·k/n), for compile time.
constexpr Complex<double> rootOfUnity(int k, int n) {
    const double angle = -2 * kPi * (2 * (k % n) > n ? k % n - n : k % n) / n;
    Complex<double> sum{0, 0};
    Complex<double> term{1, 0};
    for (int power = 1; power < 30; ++power) {
        sum = sum + term;
        term = term * Complex<double>{0, angle / power};
    }
    return sum;
}

/// Multiplies by exp(-2πi·K/N), with no arithmetic at quarter turns.
template <int K, int N>
GPUPROC_HD Complexf rotated(Complexf value) {
    if constexpr (K % N == 0) {
        return value;
    } else if constexpr (4 * K == N) {
        return {value.im, -value.re};
    } else {
        constexpr float kCosine = float(rootOfUnity(K, N).re);
        constexpr float kSine = float(rootOfUnity(K, N).im);
        return value * Complexf{kCosine, kSine};
    }
}

template <int N>
GPUPROC_HD void butterfly(Complexf (&v)[N]);

template <int A, int B, int... Index>
GPUPROC_HD void rotateGrid(Complexf (&grid)[B][A], std::integer_sequence<int, Index...> /*cells*/) {
    ((grid[Index / A][Index % A] = rotated<(Index / A) * (Index % A), A * B>(grid[Index / A][Index % A])), ...);
}

/// A DFT of A·B values from DFTs of A and of B: Good-Thomas, which needs no twiddles, where they are coprime.
template <int A, int B>
GPUPROC_HD void compositeButterfly(Complexf (&v)[A * B]) {
    constexpr bool kCoprime = std::gcd(A, B) == 1;
    Complexf grid[B][A];
    GPUPROC_UNROLL
    for (int b = 0; b < B; ++b) {
        GPUPROC_UNROLL
        for (int a = 0; a < A; ++a) grid[b][a] = v[kCoprime ? (B * a + A * b) % (A * B) : B * a + b];
        butterfly(grid[b]);
    }
    if constexpr (!kCoprime) rotateGrid(grid, std::make_integer_sequence<int, A * B>());
    Complexf turned[A][B];
    GPUPROC_UNROLL
    for (int a = 0; a < A; ++a) {
        GPUPROC_UNROLL
        for (int b = 0; b < B; ++b) turned[a][b] = grid[b][a];
        butterfly(turned[a]);
    }
    GPUPROC_UNROLL
    for (int k = 0; k < A * B; ++k) v[k] = turned[k % A][kCoprime ? k % B : k / A];
}

template <int N>
GPUPROC_HD void butterfly(Complexf (&v)[N]) {
    if constexpr (N == 2) {
        const Complexf difference = v[0] - v[1];
        v[0] = v[0] + v[1];
        v[1] = difference;
    } else if constexpr (N == 3) {
        constexpr float kSine = float(-rootOfUnity(1, 3).im);
        const Complexf sum = v[1] + v[2];
        const Complexf even = v[0] - sum * 0.5F;
        const Complexf odd = rotated<1, 4>(v[1] - v[2]);
        v[0] = v[0] + sum;
        v[1] = even + odd * kSine;
        v[2] = even - odd * kSine;
    } else if constexpr (N == 5) {
        constexpr float kCos1 = float(rootOfUnity(1, 5).re);
        constexpr float kCos2 = float(rootOfUnity(2, 5).re);
        constexpr float kSin1 = float(-rootOfUnity(1, 5).im);
        constexpr float kSin2 = float(-rootOfUnity(2, 5).im);
        const Complexf sum1 = v[1] + v[4];
        const Complexf sum2 = v[2] + v[3];
        const Complexf turned1 = rotated<1, 4>(v[1] - v[4]);
        const Complexf turned2 = rotated<1, 4>(v[2] - v[3]);
        const Complexf even1 = v[0] + sum1 * kCos1 + sum2 * kCos2;
        const Complexf even2 = v[0] + sum1 * kCos2 + sum2 * kCos1;
        const Complexf odd1 = turned1 + turned2 * (kSin2 / kSin1);
        const Complexf odd2 = turned1 * (kSin2 / kSin1) - turned2;
        v[0] = v[0] + sum1 + sum2;
        v[1] = even1 + odd1 * kSin1;
        v[4] = even1 - odd1 * kSin1;
        v[2] = even2 + odd2 * kSin1;
        v[3] = even2 - odd2 * kSin1;
    } else {
        constexpr int kFactor = N > 4 && N % 4 == 0 ? 4 : N % 2 == 0 ? 2 : 3;
        compositeButterfly<kFactor, N / kFactor>(v);
    }
}

}  // namespace cv::gpuproc::spectral
