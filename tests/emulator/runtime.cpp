// The calls of the CUDA runtime that the library makes, for devices whose memory is the host's.
#include <map>
#include <mutex>

#include "devices.hpp"
#include "include/cuda_runtime.h"
#include "limits.hpp"

namespace {

using emulator::currentDevice;

struct Allocation {
    size_t bytes;
    cudaMemoryType type;
    int device;
};

std::mutex memoryMutex;
auto& allocations = *new std::map<const char*, Allocation, std::greater<>>;
size_t deviceBytes[emulator::kDevices] = {};

cudaError_t allocate(void** pointer, size_t bytes, cudaMemoryType type) {
    const std::lock_guard lock(memoryMutex);
    size_t& used = deviceBytes[currentDevice];
    if (type == cudaMemoryTypeDevice && bytes > emulator::kDeviceBytes - used) return cudaErrorMemoryAllocation;
    if (posix_memalign(pointer, 256, bytes) != 0) return cudaErrorMemoryAllocation;
    constexpr size_t kLargestPoisoned = size_t{64} << 20;  // tests fill the device with blocks that they never touch
    if (bytes <= kLargestPoisoned) std::memset(*pointer, emulator::kPoison, bytes);
    allocations[static_cast<char*>(*pointer)] = {bytes, type, currentDevice};
    if (type == cudaMemoryTypeDevice) used += bytes;
    return cudaSuccess;
}

/// A stream, event or pool is the number of its device.
template <class Handle>
cudaError_t newHandle(Handle* handle) {
    *handle = reinterpret_cast<Handle>(new int(currentDevice));
    return cudaSuccess;
}

cudaError_t deleteHandle(void* handle) {
    delete static_cast<int*>(handle);
    return cudaSuccess;
}

int deviceOf(const void* handle) { return handle ? *static_cast<const int*>(handle) : currentDevice; }

/// GPUPROC_EMULATED_DRIVER stands for an old driver, such as 11040, or with 0 for none.
int driverVersion() {
    const char* version = std::getenv("GPUPROC_EMULATED_DRIVER");
    return version ? std::atoi(version) : CUDART_VERSION;
}

template <class T, class Value>
cudaError_t answer(T* out, const Value& value) {
    *out = value;
    return cudaSuccess;
}

}  // namespace

bool emulator::isOnCurrentDevice(cudaStream_t stream) { return deviceOf(stream) == currentDevice; }

bool emulator::isMemoryOfCurrentDevice(const void* pointer) {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, pointer);
    return attributes.type != cudaMemoryTypeUnregistered && attributes.device == currentDevice;
}

cudaError_t cudaGetDeviceCount(int* count) {
    if (driverVersion() < CUDART_VERSION) return cudaErrorInsufficientDriver;
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible && *visible == '\0' ? cudaErrorNoDevice : answer(count, emulator::kDevices);
}

cudaError_t cudaGetDevice(int* device) { return answer(device, currentDevice); }
cudaError_t cudaSetDevice(int device) {
    int count = 0;
    cudaGetDeviceCount(&count);
    return device >= 0 && device < count ? answer(&currentDevice, device) : cudaErrorInvalidDevice;
}
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, driverVersion()); }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t error) {
    if (error == cudaErrorInvalidResourceHandle) return "a stream, event or pool belongs to another GPU";
    return error == cudaErrorLaunchFailure ? "threads wait at different barriers" : "invalid argument or launch size";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    return answer(properties, cudaDeviceProp{"emulator"});
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    switch (attribute) {
    case cudaDevAttrMultiProcessorCount: return answer(value, 4);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return answer(value, emulator::sharedBytesPerBlock());
    case cudaDevAttrL2CacheSize: return answer(value, 2 << 20);
    default: return cudaErrorInvalidValue;
    }
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
    return answer(&attributes->ptxVersion, emulator::sharedBytesPerBlock() > 200 * 1024 ? 90 : 75);
}
cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) { return cudaSuccess; }
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void*, const cudaLaunchConfig_t*) {
    return answer(blocks, 16);
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, cudaMemoryTypeDevice); }
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) {
    return allocate(pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void* pointer) {
    const std::lock_guard lock(memoryMutex);
    const auto found = allocations.find(static_cast<char*>(pointer));
    if (found == allocations.end()) return cudaErrorInvalidValue;
    if (found->second.type == cudaMemoryTypeDevice) deviceBytes[found->second.device] -= found->second.bytes;
    allocations.erase(found);
    std::free(pointer);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    if (deviceOf(pool) != currentDevice || deviceOf(stream) != currentDevice) return cudaErrorInvalidResourceHandle;
    return cudaMalloc(pointer, bytes);
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) { return newHandle(pool); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
    const std::lock_guard lock(memoryMutex);
    *total = emulator::kDeviceBytes;
    return answer(available, emulator::kDeviceBytes - deviceBytes[currentDevice]);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    const std::lock_guard lock(memoryMutex);
    const auto* address = static_cast<const char*>(pointer);
    const auto found = allocations.lower_bound(address);
    if (found == allocations.end() || address >= found->first + found->second.bytes) {
        return answer(attributes, cudaPointerAttributes{cudaMemoryTypeUnregistered});
    }
    return answer(attributes, cudaPointerAttributes{found->second.type, found->second.device});
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t) {
    std::memcpy(to, from, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toStep, const void* from, size_t fromStep, size_t rowBytes, size_t rows,
                              cudaMemcpyKind, cudaStream_t) {
    if (rowBytes > toStep || rowBytes > fromStep) return cudaErrorInvalidPitchValue;
    for (size_t y = 0; y < rows; ++y) {
        std::memcpy(static_cast<char*>(to) + y * toStep, static_cast<const char*>(from) + y * fromStep, rowBytes);
    }
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t) {
    std::memset(to, value, bytes);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return newHandle(stream); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return deleteHandle(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
    return answer(status, cudaStreamCaptureStatusNone);
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return newHandle(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return deleteHandle(event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return deviceOf(event) == deviceOf(stream) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaSuccess; }
