// Watches and disturbs the library's calls to the CUDA runtime, which the linker routes through cuda_hooks.cpp.
#pragma once

#include <climits>
#include <string>
#include <vector>

#include "gpu/portable.hpp"

namespace gpuproc_test {

/// While it lives, `skipped` allocations of GPU or page-locked memory succeed and the next `count` find none left.
class FailingAllocations {
public:
    explicit FailingAllocations(int skipped, int count = INT_MAX);
    FailingAllocations(const FailingAllocations&) = delete;
    FailingAllocations& operator=(const FailingAllocations&) = delete;
    ~FailingAllocations();

    bool hasFailedAny() const;
};

/// The next launch finds no memory to load its kernel into.
void failNextLaunch();

/// While it lives, `skipped` launches succeed and all later ones fail, as after another library's kernel has crashed.
class BrokenGpu {
public:
    explicit BrokenGpu(int skipped = 0);
    BrokenGpu(const BrokenGpu&) = delete;
    BrokenGpu& operator=(const BrokenGpu&) = delete;
    ~BrokenGpu();
};

/// Adds up all GPU and page-locked memory asked for so far, whether or not it has been freed.
size_t bytesAllocated();

/// Counts the allocations so far that are not ordered on a stream. They, or freeing them, wait for the whole device.
long blockingAllocations();

/// Returns the mangled names of the program's kernels that it has not launched yet. The emulator knows of none.
std::vector<std::string> kernelsNeverLaunched();
size_t kernelCount();

/// Keeps a stream busy, so that the host runs ahead of what it queues next. It needs a real GPU to have any effect.
void stall(cv::gpuproc::gpu::StreamHandle stream, int milliseconds);

}  // namespace gpuproc_test
