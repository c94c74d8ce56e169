#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "gpu/check.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {
namespace {

/// The library's pools. The default pool belongs to the application, and its settings with it.
class Pools {
public:
    static Pools& instance() {
        static Pools& pools = *new Pools;
        return pools;
    }

    cudaMemPool_t of(int device) {
        const std::lock_guard lock(mutex_);
        const auto found = pools_.find(device);
        if (found != pools_.end()) return found->second;
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {cudaMemLocationTypeDevice, device};
        cudaMemPool_t pool = nullptr;
        // The first use may come while a stream is being captured, which forbids this call unless told otherwise.
        cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        cudaThreadExchangeStreamCaptureMode(&mode);
        const cudaError_t status = cudaMemPoolCreate(&pool, &properties);
        if (status == cudaSuccess) cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes_);
        cudaThreadExchangeStreamCaptureMode(&mode);
        check(status, "creating a memory pool");
        return pools_[device] = pool;
    }

    void trim(size_t bytes, std::optional<size_t> laterBytes) {
        const std::lock_guard lock(mutex_);
        keptBytes_ = laterBytes.value_or(keptBytes_);
        for (const auto& [device, pool] : pools_) {
            cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes_);
            cudaMemPoolTrimTo(pool, bytes);
        }
    }

private:
    std::mutex mutex_;
    std::map<int, cudaMemPool_t> pools_;
    uint64_t keptBytes_ = kDefaultCacheBytes;
};

/// The devices of living allocations. One that loses its slot to another is merely unknown.
class KnownAllocations {
public:
    void add(const void* pointer, int device) {
        if (uintptr_t(device) < kAlignment) slotOf(pointer) = addressOf(pointer) | device;
    }

    void remove(const void* pointer) {
        if (deviceOf(pointer) >= 0) slotOf(pointer) = 0;
    }

    int deviceOf(const void* pointer) {
        const uintptr_t entry = slotOf(pointer);
        return entry != 0 && entry - entry % kAlignment == addressOf(pointer) ? int(entry % kAlignment) : -1;
    }

private:
    static constexpr uintptr_t kAlignment = 256;  // cudaMalloc's, which leaves room for the device
    static constexpr int kSlotBits = 12;

    static uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

    std::atomic<uintptr_t>& slotOf(const void* pointer) {
        constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
        return slots_[addressOf(pointer) / kAlignment * kGoldenRatio >> (64 - kSlotBits)];
    }

    std::atomic<uintptr_t> slots_[1 << kSlotBits] = {};
};

KnownAllocations knownAllocations;

std::atomic<void (*)()> planDropper{nullptr};

void checkAllocation(cudaError_t status, size_t bytes, const char* kind) {
    if (status != cudaErrorMemoryAllocation) return check(status, "allocating memory");
    cudaGetLastError();
    throw OutOfMemory(format("out of %s memory: %zu more bytes are needed", kind, bytes));
}

}  // namespace

MemoryKind kindOf(const void* pointer) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer), "looking up an array's memory");
    if (attributes.type == cudaMemoryTypeUnregistered) return {};
    return {attributes.device, attributes.type == cudaMemoryTypeHost};
}

int deviceOfAllocation(const void* pointer) { return knownAllocations.deviceOf(pointer); }

void* allocate(size_t bytes) {
    const int device = currentDevice();
    void* pointer = nullptr;
    checkAllocation(cudaMalloc(&pointer, bytes), bytes, "GPU");
    if (pointer) knownAllocations.add(pointer, device);
    return pointer;
}

void deallocate(void* pointer) noexcept {
    knownAllocations.remove(pointer);
    cudaFree(pointer);
}

void* allocatePinned(size_t bytes) {
    void* pointer = nullptr;
    checkAllocation(cudaHostAlloc(&pointer, bytes, cudaHostAllocPortable), bytes, "page-locked");
    return pointer;
}

void deallocatePinned(void* pointer) noexcept { cudaFreeHost(pointer); }

void* allocateOn(StreamHandle stream, size_t bytes) {
    void* pointer = nullptr;
    cudaMemPool_t pool = Pools::instance().of(currentDevice());
    checkAllocation(cudaMallocFromPoolAsync(&pointer, bytes, pool, stream), bytes, "GPU");
    return pointer;
}

void deallocateOn(StreamHandle stream, void* pointer) noexcept { cudaFreeAsync(pointer, stream); }

void trimPools(size_t bytes, size_t laterBytes) { Pools::instance().trim(bytes, laterBytes); }

void setPlanDropper(void (*dropPlans)()) { planDropper = dropPlans; }

void makeRoom(cudaStream_t stream) {
    cudaGetLastError();
    if (isCapturing(stream)) return;  // freeing memory would end the capture
    synchronize(stream);
    if (const auto dropPlans = planDropper.load()) dropPlans();
    Pools::instance().trim(0, std::nullopt);
}

void copyRows(StreamHandle stream, const void* from, size_t fromStep, void* to, size_t toStep, size_t rowBytes,
              size_t rows) {
    const bool dense = rows == 1 || (fromStep == rowBytes && toStep == rowBytes);
    check(dense ? cudaMemcpyAsync(to, from, rowBytes * rows, cudaMemcpyDefault, stream)
                : cudaMemcpy2DAsync(to, toStep, from, fromStep, rowBytes, rows, cudaMemcpyDefault, stream),
          "copying an array");
}

void fillZero(StreamHandle stream, void* to, size_t bytes) {
    check(cudaMemsetAsync(to, 0, bytes, stream), "clearing memory");
}

}  // namespace cv::gpuproc::gpu
