// Lets a host compiler build the kernels, so that a machine with no GPU can test their indexing and arithmetic, also
// under AddressSanitizer. Streams run at once and in order; it says nothing about speed or races.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <tuple>

#include <cuda_runtime_api.h>
#include <vector_functions.h>

#undef __shared__
#undef __launch_bounds__
#undef __grid_constant__
#undef __forceinline__
#define __shared__ static thread_local
#define __launch_bounds__(...)
#define __grid_constant__
#define __forceinline__ inline
#define __CUDA_ARCH_LIST__ 900

extern __thread uint3 threadIdx;
extern __thread uint3 blockIdx;
extern __thread uint3 blockDim;
extern __thread uint3 gridDim;
extern __thread unsigned char* dynamicSharedBytes;

namespace emulator {

void blockBarrier();
bool blockVote(bool value);
void clusterBarrier();
unsigned char* sharedBytesOf(unsigned rank);
void warpBarrier();
unsigned lane();
/// Every lane of the warp that is still running offers a value; returns all 32.
const uint64_t* exchange(uint64_t value);

template <class To, class From>
To bitsAs(const From& from) {
    To to{};
    std::memcpy(static_cast<void*>(&to), &from, std::min(sizeof(To), sizeof(From)));
    return to;
}

template <class T>
T shuffle(T value, unsigned source) {
    return bitsAs<T>(exchange(bitsAs<uint64_t>(value))[source % 32]);
}

}  // namespace emulator

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
    const std::tuple<Parameters...> parameters(arguments...);
    std::function<void()> thread = [&] { std::apply(kernel, parameters); };
    void* onlyArgument = &thread;
    return cudaLaunchKernelExC(config, reinterpret_cast<const void*>(kernel), &onlyArgument);
}

inline void __syncthreads() { emulator::blockBarrier(); }
inline int __syncthreads_or(int predicate) { return emulator::blockVote(predicate != 0); }
inline void __syncwarp(unsigned /*mask*/ = ~0U) { emulator::warpBarrier(); }

inline void __cluster_barrier_arrive() {}
inline void __cluster_barrier_wait() { emulator::clusterBarrier(); }
inline void* __cluster_map_shared_rank(const void* own, unsigned rank) {
    return emulator::sharedBytesOf(rank) + (static_cast<const unsigned char*>(own) - dynamicSharedBytes);
}

template <class T>
T __shfl_sync(unsigned /*mask*/, T value, int source, int width = 32) {
    return emulator::shuffle(value, emulator::lane() / width * width + unsigned(source) % width);
}
template <class T>
T __shfl_xor_sync(unsigned /*mask*/, T value, int flip) {
    return emulator::shuffle(value, emulator::lane() ^ flip);
}
template <class T>
T __shfl_down_sync(unsigned /*mask*/, T value, unsigned delta) {
    return emulator::shuffle(value, emulator::lane() + (emulator::lane() + delta < 32 ? delta : 0));
}

inline int __all_sync(unsigned mask, int predicate) {
    int all = predicate != 0;
    for (int flip = 1; flip < 32; flip *= 2) all &= __shfl_xor_sync(mask, all, flip);
    return all;
}
inline int __ffs(int value) { return __builtin_ffs(value); }

template <class T>
T __ldcg(const T* pointer) {
    return *pointer;
}
template <class T>
T __ldcs(const T* pointer) {
    return *pointer;
}
template <class T>
void __stcs(T* pointer, T value) {
    *pointer = value;
}

inline int __popc(unsigned value) { return __builtin_popcount(value); }
inline int __clz(int value) { return value == 0 ? 32 : __builtin_clz(value); }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t{a} * b >> 32; }
inline float __uint_as_float(unsigned bits) { return emulator::bitsAs<float>(bits); }
inline unsigned __float_as_uint(float value) { return emulator::bitsAs<unsigned>(value); }

inline unsigned __brev(unsigned value) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; ++bit) reversed |= (value >> bit & 1) << (31 - bit);
    return reversed;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return (uint64_t{high} << 32 | low) >> (shift & 31);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (int byte = 0; byte < 4; ++byte) {
        result |= ((uint64_t{high} << 32 | low) >> 8 * (selector >> 4 * byte & 7) & 0xff) << 8 * byte;
    }
    return result;
}

inline unsigned __dp2a_lo(unsigned halves, unsigned bytes, unsigned sum) {
    return sum + (halves & 0xffff) * (bytes & 0xff) + (halves >> 16) * (bytes >> 8 & 0xff);
}
inline unsigned __dp2a_hi(unsigned halves, unsigned bytes, unsigned sum) { return __dp2a_lo(halves, bytes >> 16, sum); }

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
}

template <class T>
void sincospi(T turns, T* sine, T* cosine) {
    *sine = T(std::sin(M_PI * std::remainder(double(turns), 2.0)));
    *cosine = T(std::cos(M_PI * std::remainder(double(turns), 2.0)));
}
inline void sincospif(float turns, float* sine, float* cosine) { sincospi(turns, sine, cosine); }
