#pragma once

#include <cstddef>

namespace emulator {

/// Fresh memory holds this byte, which makes every float a NaN.
inline constexpr unsigned char kPoison = 0xff;

inline constexpr size_t kDeviceBytes = size_t{4} << 30;

/// Hopper's. GPUPROC_MAX_SHARED_KB lowers it here as on a real GPU.
inline constexpr int kSharedBytesPerBlock = 227 * 1024;

}  // namespace emulator
