// The CUDA runtime behind plain functions and RAII. Failures are cv::Exception.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <opencv2/gpuproc/runtime.hpp>

#include "gpu/context.hpp"

struct CUevent_st;

namespace cv::gpuproc::gpu {

/// Any error whose cause is the GPU or its driver rather than the caller.
class Failure : public Exception {
public:
    Failure(Error::Code cause, const std::string& message) : Exception(cause, message, "", "gpuproc", 0) {}
};

class OutOfMemory : public Failure {
public:
    explicit OutOfMemory(const std::string& message) : Failure(Error::StsNoMem, message) {}
};

/// Kernels are loaded at their first launch, and no error says how much memory that lacked. This stands in for it.
inline constexpr size_t kKernelCodeBytes = size_t{64} << 20;

// Asking about GPUs leaves no context on any of them.

/// Why no GPU at all can be used; empty if some may be. The first call starts the driver.
const std::string& driverFault();
/// Why this GPU cannot be used; empty if it can.
const std::string& faultOf(int device);
/// Either of the two, for the current GPU.
const std::string& currentFault();
inline void requireUsable(const std::string& fault) {
    if (!fault.empty()) throw Failure(Error::GpuNotSupported, "CUDA is unusable: " + fault);
}
inline void requireDriver() { requireUsable(driverFault()); }
inline void requireCurrentGpu() { requireUsable(currentFault()); }
/// Whether the driver has been started, which takes long enough for Backend::Auto to care.
bool started();
CudaInfo describe();

int deviceCount();
int currentDevice();
void setDevice(int device);

struct MemoryKind {
    int device = -1;  ///< -1 for pageable host memory, which no GPU can reach.
    bool pinned = false;
    /// Null for a pool's memory, which belongs to the GPU. All contexts on a GPU reach each other's memory.
    ContextHandle owner = nullptr;
};
MemoryKind kindOf(const void* pointer);

inline constexpr size_t kDefaultCacheBytes = size_t{2} << 30;

/// What is made in the current context may be dropped in any, from any thread, and after its own has been destroyed.
using Memory = std::unique_ptr<void, std::function<void(void*)>>;

Memory allocate(size_t bytes);
Memory allocatePinned(size_t bytes);
/// Stream-ordered memory from the library's own pool, to be dropped within the same call. On a GPU with no pools it
/// is ordinary memory.
Memory allocateOn(StreamHandle stream, size_t bytes);
/// Shrinks every pool's spare memory to `bytes` now, and to `laterBytes` whenever a stream is waited for.
void trimPools(size_t bytes, size_t laterBytes);

StreamHandle createStream();
void destroyStream(const Context& context, StreamHandle stream) noexcept;
/// Waits for all streams of the current context.
void synchronizeContext();
void synchronize(StreamHandle stream);
/// Waits too, but leaves a broken stream for the next call to report.
void drain(StreamHandle stream) noexcept;
bool isCapturing(StreamHandle stream);

/// Copies between any two kinds of memory.
void copyRows(StreamHandle stream, const void* from, size_t fromStep, void* to, size_t toStep, size_t rowBytes,
              size_t rows);
void fillZero(StreamHandle stream, void* to, size_t bytes);

/// A point in a stream. One that was never recorded, or whose context is gone, counts as reached.
class Event {
public:
    Event() = default;
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;
    ~Event();

    void record(StreamHandle stream);
    void delay(StreamHandle stream) const;
    void wait() const;
    bool reached() const;

private:
    void destroy() noexcept;

    CUevent_st* handle_ = nullptr;
    const Context* context_ = nullptr;
};

/// Names a scope in Nsight.
class ProfilerRange {
public:
    explicit ProfilerRange(const char* name);
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;
    ~ProfilerRange();

private:
    void* domain_ = nullptr;
};

}  // namespace cv::gpuproc::gpu
