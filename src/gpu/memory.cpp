#include <map>
#include <mutex>

#include "gpu/check.hpp"
#include "gpu/driver.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {
namespace {

/// The library's pools, which belong to GPUs and so outlive contexts. The default pool belongs to the application, and
/// its settings with it.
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
        const auto create = [&] {
            const cudaError_t status = cudaMemPoolCreate(&pool, &properties);
            return status != cudaSuccess ? status
                                         : cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes_);
        };
        check(despiteCapture(create), "creating a memory pool");
        return pools_[device] = pool;
    }

    void trim(size_t bytes, size_t laterBytes) {
        const std::lock_guard lock(mutex_);
        keptBytes_ = laterBytes;
        for (const auto& [device, pool] : pools_) {
            driver().setPoolAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keptBytes_);
            driver().trimPool(pool, bytes);
        }
    }

private:
    std::mutex mutex_;
    std::map<int, cudaMemPool_t> pools_;
    uint64_t keptBytes_ = kDefaultCacheBytes;
};

void checkAllocation(cudaError_t status, size_t bytes, const char* kind) {
    if (status != cudaErrorMemoryAllocation) return check(status, "allocating memory");
    cudaGetLastError();
    throw OutOfMemory(format("out of %s memory: %zu more bytes are needed", kind, bytes));
}

}  // namespace

MemoryKind kindOf(const void* pointer) {
    unsigned type = 0;
    MemoryKind kind;
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                        CU_POINTER_ATTRIBUTE_CONTEXT};
    void* answers[] = {&type, &kind.device, &kind.owner};
    check(driver().pointerAttributes(3, attributes, answers, reinterpret_cast<CUdeviceptr>(pointer)),
          "looking up an array's memory");
    kind.pinned = type == CU_MEMORYTYPE_HOST;
    return type == 0 ? MemoryKind() : kind;
}

Memory allocate(size_t bytes) {
    const Context& context = Context::current();
    void* pointer = nullptr;
    checkAllocation(cudaMalloc(&pointer, bytes), bytes, "GPU");
    return {pointer, [&context](void* used) { context.ifAlive([used] { cudaFree(used); }); }};
}

Memory allocatePinned(size_t bytes) {
    const Context& context = Context::current();
    void* pointer = nullptr;
    checkAllocation(cudaHostAlloc(&pointer, bytes, cudaHostAllocPortable), bytes, "page-locked");
    return {pointer, [&context](void* used) { context.ifAlive([used] { cudaFreeHost(used); }); }};
}

Memory allocateOn(StreamHandle stream, size_t bytes) {
    if (!limits().hasMemoryPools) {
        if (isCapturing(stream)) {
            throw Failure(Error::GpuNotSupported,
                          "this GPU has no memory pools, so a call that needs scratch memory cannot be captured");
        }
        Memory memory = allocate(bytes);
        return {memory.release(), [stream, release = memory.get_deleter()](void* used) {
                    drain(stream);
                    release(used);
                }};
    }
    void* pointer = nullptr;
    cudaMemPool_t pool = Pools::instance().of(Context::current().device());
    checkAllocation(cudaMallocFromPoolAsync(&pointer, bytes, pool, stream), bytes, "GPU");
    return {pointer, [stream](void* used) { cudaFreeAsync(used, stream); }};
}

void trimPools(size_t bytes, size_t laterBytes) { Pools::instance().trim(bytes, laterBytes); }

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
