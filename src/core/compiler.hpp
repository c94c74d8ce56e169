// What GCC and Clang offer beyond standard C++, each with a plain equivalent for other compilers.
#pragma once

#if defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define GPUPROC_RARELY_CALLED [[gnu::cold, gnu::noinline]]
#define GPUPROC_HOST_UNROLL _Pragma("GCC unroll 32")
#else
#define GPUPROC_RARELY_CALLED
#define GPUPROC_HOST_UNROLL
#endif

namespace cv::gpuproc {

enum class Cache { Second = 2, Nearest = 3 };

template <Cache kInto>
void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address, 0, int(kInto));
#endif
}

/// Values that arithmetic treats lane by lane, in standard C++.
template <class T, int N>
struct PlainVector {
    T lanes[N];

    T& operator[](int lane) { return lanes[lane]; }
    const T& operator[](int lane) const { return lanes[lane]; }

    template <class Combine>
    PlainVector with(const PlainVector& other, const Combine& combine) const {
        PlainVector result;
        for (int lane = 0; lane < N; ++lane) result[lane] = combine(lanes[lane], other[lane]);
        return result;
    }

    PlainVector operator+(const PlainVector& other) const {
        return with(other, [](T a, T b) { return a + b; });
    }
    PlainVector operator-(const PlainVector& other) const {
        return with(other, [](T a, T b) { return a - b; });
    }
    PlainVector operator*(const PlainVector& other) const {
        return with(other, [](T a, T b) { return a * b; });
    }
    PlainVector operator*(T factor) const {
        return with(*this, [factor](T a, T /*same*/) { return a * factor; });
    }
    PlainVector operator-() const { return *this * T(-1); }
};

/// `Vector` is the same in the processor's vector registers, where the compiler has such types.
template <class T, int N>
struct Lanes {
#ifdef __GNUC__
    using Vector [[gnu::vector_size(N * sizeof(T))]] = T;
#else
    using Vector = PlainVector<T, N>;
#endif
};

}  // namespace cv::gpuproc
