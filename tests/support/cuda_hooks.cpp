#include "support/cuda_hooks.hpp"

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <thread>

#if GPUPROC_WITH_CUDA
#include "gpu/check.hpp"
#endif

namespace gpuproc_test {
namespace {

std::atomic<long> allocations{0};
std::atomic<long> blocking{0};
std::atomic<size_t> bytesAsked{0};
std::atomic<long> firstFailing{0};
std::atomic<long> endOfFailing{0};
std::atomic<bool> nextLaunchFails{false};
std::atomic<long> launchesLeft{LONG_MAX};

struct Kernel {
    std::string name;
    std::atomic<bool> launched{false};
};

/// Filled before main() starts, and only read from then on.
std::map<const void*, Kernel>& kernels() {
    static auto& registered = *new std::map<const void*, Kernel>;
    return registered;
}

}  // namespace

FailingAllocations::FailingAllocations(int skipped, int count) {
    firstFailing = allocations + skipped;
    endOfFailing = firstFailing + count;
}

FailingAllocations::~FailingAllocations() { endOfFailing = 0; }

bool FailingAllocations::hasFailedAny() const { return allocations > firstFailing; }

void failNextLaunch() { nextLaunchFails = true; }

BrokenGpu::BrokenGpu(int skipped) { launchesLeft = skipped; }

BrokenGpu::~BrokenGpu() { launchesLeft = LONG_MAX; }

size_t bytesAllocated() { return bytesAsked; }

long blockingAllocations() { return blocking; }

std::vector<std::string> kernelsNeverLaunched() {
    std::vector<std::string> names;
    for (const auto& [address, kernel] : kernels()) {
        if (!kernel.launched) names.push_back(kernel.name);
    }
    return names;
}

size_t kernelCount() { return kernels().size(); }

#if GPUPROC_WITH_CUDA

namespace {

bool allocationFails(size_t bytes) {
    bytesAsked += bytes;
    const long index = allocations++;
    return index >= firstFailing && index < endOfFailing;
}

}  // namespace

// With --wrap=f, the linker sends calls of f to __wrap_f, and calls of __real_f to f.
extern "C" {

decltype(cudaMalloc) __real_cudaMalloc;
cudaError_t __wrap_cudaMalloc(void** pointer, size_t bytes) {
    ++blocking;
    return allocationFails(bytes) ? cudaErrorMemoryAllocation : __real_cudaMalloc(pointer, bytes);
}

decltype(cudaHostAlloc) __real_cudaHostAlloc;
cudaError_t __wrap_cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    ++blocking;
    return allocationFails(bytes) ? cudaErrorMemoryAllocation : __real_cudaHostAlloc(pointer, bytes, flags);
}

decltype(cudaMallocFromPoolAsync) __real_cudaMallocFromPoolAsync;
cudaError_t __wrap_cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    if (allocationFails(bytes)) return cudaErrorMemoryAllocation;
    return __real_cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}

decltype(cudaLaunchKernelExC) __real_cudaLaunchKernelExC;
cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
    if (nextLaunchFails.exchange(false)) return cudaErrorMemoryAllocation;
    if (launchesLeft-- <= 0) return cudaErrorLaunchFailure;
    if (const auto known = kernels().find(kernel); known != kernels().end()) known->second.launched = true;
    return __real_cudaLaunchKernelExC(config, kernel, arguments);
}

}  // extern "C"

#endif

#if GPUPROC_WITH_CUDA && !GPUPROC_EMULATED

extern "C" {

// nvcc calls this once for each kernel as the program starts.
void __real___cudaRegisterFunction(void**, const char*, char*, const char*, int, void*, void*, void*, void*, int*);
void __wrap___cudaRegisterFunction(void** binary, const char* address, char* deviceFunction, const char* name,
                                   int threadLimit, void* thread, void* block, void* threads, void* blocks, int* warp) {
    kernels()[address].name = name;
    __real___cudaRegisterFunction(binary, address, deviceFunction, name, threadLimit, thread, block, threads, blocks,
                                  warp);
}

}  // extern "C"

void stall(cv::gpuproc::gpu::StreamHandle stream, int milliseconds) {
    const auto sleep = [](void* length) {
        const std::unique_ptr<int> owned(static_cast<int*>(length));
        std::this_thread::sleep_for(std::chrono::milliseconds(*owned));
    };
    cv::gpuproc::gpu::check(cudaLaunchHostFunc(stream, sleep, new int(milliseconds)), "stalling a stream");
}

#else

void stall(cv::gpuproc::gpu::StreamHandle /*stream*/, int /*milliseconds*/) {}

#endif

}  // namespace gpuproc_test
