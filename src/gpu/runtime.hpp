// The CUDA runtime behind plain functions and RAII. Failures are cv::Exception.
#pragma once

#include <string>

#include <opencv2/gpuproc/runtime.hpp>

#include "gpu/portable.hpp"

struct CUevent_st;

namespace cv::gpuproc::gpu {

class OutOfMemory : public Exception {
public:
    explicit OutOfMemory(const std::string& message) : Exception(Error::StsNoMem, message, "", "gpuproc", 0) {}
};

/// Kernels are loaded at their first launch, and no error says how much memory that lacked. This stands in for it.
inline constexpr size_t kKernelCodeBytes = size_t{64} << 20;

/// Empty if CUDA is usable. The first call starts the driver.
const std::string& unusableReason();
/// Whether the driver has been started, which takes long enough for Backend::Auto to care.
bool started();
CudaInfo describe();

int currentDevice();
void setDevice(int device);

struct MemoryKind {
    int device = -1;  ///< -1 for pageable host memory, which no GPU can reach.
    bool pinned = false;
};
MemoryKind kindOf(const void* pointer);
/// The device of a pointer that allocate() returned, or -1 if unknown. It is far cheaper than kindOf().
int deviceOfAllocation(const void* pointer);

/// Makes a device current for a scope. A negative one changes nothing.
class DeviceScope {
public:
    explicit DeviceScope(int device);
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope();

private:
    int outer_;  // the enclosing scope's device
    int previous_ = -1;
};

inline constexpr size_t kDefaultCacheBytes = size_t{2} << 30;

void* allocate(size_t bytes);
void deallocate(void* pointer) noexcept;
void* allocatePinned(size_t bytes);
void deallocatePinned(void* pointer) noexcept;
/// Stream-ordered memory from the library's own pool.
void* allocateOn(StreamHandle stream, size_t bytes);
void deallocateOn(StreamHandle stream, void* pointer) noexcept;
/// Shrinks every pool's spare memory to `bytes` now, and to `laterBytes` whenever a stream is waited for.
void trimPools(size_t bytes, size_t laterBytes);
/// Names what drops the plans of the layers above, when a kernel finds no memory to load into.
void setPlanDropper(void (*dropPlans)());

StreamHandle createStream();
void destroyStream(StreamHandle stream) noexcept;
void synchronize(StreamHandle stream);
/// Waits too, but leaves a broken stream for the next call to report.
void drain(StreamHandle stream) noexcept;
bool isCapturing(StreamHandle stream);

/// Copies between any two kinds of memory.
void copyRows(StreamHandle stream, const void* from, size_t fromStep, void* to, size_t toStep, size_t rowBytes,
              size_t rows);
void fillZero(StreamHandle stream, void* to, size_t bytes);

/// A point in a stream. One that was never recorded counts as reached.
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
    CUevent_st* handle_ = nullptr;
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
