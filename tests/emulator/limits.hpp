#pragma once

#include <cstdlib>

namespace emulator {

/// Fresh memory holds this byte, which makes every float a NaN.
inline constexpr unsigned char kPoison = 0xff;

inline constexpr size_t kDeviceBytes = size_t{4} << 30;

/// Hopper's, unless GPUPROC_EMULATED_SHARED_KB asks for another GPU's (64 on Turing, 99 on Ada).
inline int sharedBytesPerBlock() {
    static const char* const kilobytes = std::getenv("GPUPROC_EMULATED_SHARED_KB");
    return (kilobytes ? std::atoi(kilobytes) : 227) * 1024;
}

}  // namespace emulator
