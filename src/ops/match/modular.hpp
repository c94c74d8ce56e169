// Arithmetic modulo a prime under 2^30, for number-theoretic transforms: DFTs of integers, with no rounding.
//
// Products are by Shoup's and Montgomery's methods. Values are reduced only as far as the next step needs, so each
// function says what multiple of the prime p they stay under.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc::ops::match {

GPUPROC_HD uint32_t highProduct(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    return __umulhi(a, b);
#else
    return uint32_t(uint64_t{a} * b >> 32);
#endif
}

/// A constant to multiply by.
struct alignas(2 * sizeof(uint32_t)) Factor {
    uint32_t value;
    uint32_t quotient;  ///< value · 2^32 / p
};

class Modulus {
public:
    Modulus() = default;
    explicit Modulus(uint32_t prime) : prime_(prime), twice_(2 * prime), negated_(0 - prime) {
        for (int bit = 1; bit < 32; ++bit) inverse_ |= inverse_ * prime & 1U << bit;
    }

    GPUPROC_HD uint32_t prime() const { return prime_; }

    /// From under 4p to under 2p, and from under 2p to under p.
    GPUPROC_HD uint32_t halved(uint32_t value) const { return lesser(value, value - twice_); }
    GPUPROC_HD uint32_t least(uint32_t value) const { return lesser(value, value + negated_); }

    /// Under 2p, for any value.
    GPUPROC_HD uint32_t times(uint32_t value, Factor factor) const {
        return value * factor.value + highProduct(value, factor.quotient) * negated_;
    }

    /// Returns value / 2^32: under 2p if the value is under p · 2^32, and under 4p if it is under 2^63.
    GPUPROC_HD uint32_t shifted(uint64_t value) const {
        return uint32_t(value >> 32) - highProduct(uint32_t(value) * inverse_, prime_) + prime_;
    }
    /// The same for either sign, up to 2^61.
    GPUPROC_HD uint32_t residueOf(int64_t value) const { return shifted(uint64_t(value) + (uint64_t{prime_} << 32)); }

    /// Cooley and Tukey's butterfly, on values under 4p.
    GPUPROC_HD void split(uint32_t& a, uint32_t& b, Factor root) const {
        const uint32_t first = halved(a);
        const uint32_t second = times(b, root);
        a = first + second;
        b = first - second + twice_;
    }

    /// Its inverse times two, on values under 2p.
    GPUPROC_HD void join(uint32_t& a, uint32_t& b, Factor inverseRoot) const {
        const uint32_t difference = a - b + twice_;
        a = halved(a + b);
        b = times(difference, inverseRoot);
    }

    uint32_t product(uint64_t a, uint64_t b) const { return uint32_t(a * b % prime_); }
    uint32_t power(uint32_t base, uint32_t exponent) const {
        uint32_t result = 1;
        for (; exponent != 0; exponent /= 2, base = product(base, base)) {
            if (exponent % 2 != 0) result = product(result, base);
        }
        return result;
    }
    uint32_t reciprocal(uint32_t value) const { return power(value, prime_ - 2); }
    Factor factorOf(uint32_t value) const { return {value, uint32_t((uint64_t{value} << 32) / prime_)}; }

private:
    uint32_t prime_ = 0;
    // Stored, because a compiler that sees them derived spends multiplications on them, and those bound a butterfly.
    uint32_t twice_ = 0;
    uint32_t negated_ = 0;
    uint32_t inverse_ = 1;  // of the prime, modulo 2^32
};

}  // namespace cv::gpuproc::ops::match
