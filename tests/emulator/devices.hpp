// What belongs to which of the emulated GPUs. As with CUDA, using it on another one is an error.
#pragma once

#include <cuda_runtime_api.h>

namespace emulator {

inline constexpr int kDevices = 2;

inline thread_local int currentDevice = 0;

/// The default stream is always the current device's.
bool isOnCurrentDevice(cudaStream_t stream);
bool isMemoryOfCurrentDevice(const void* pointer);

}  // namespace emulator
