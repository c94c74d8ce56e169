// Stands in for the rest of this folder in a build without CUDA.
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {
namespace {

[[noreturn]] void unavailable() { throw Exception(Error::GpuNotSupported, unusableReason(), "", "gpuproc", 0); }

}  // namespace

const std::string& unusableReason() {
    static const std::string& reason = *new std::string("gpuproc was built without a CUDA toolkit");
    return reason;
}

CudaInfo describe() {
    CudaInfo info;
    info.reason = unusableReason();
    return info;
}

bool started() { return true; }
const DeviceLimits& limits() { unavailable(); }
int currentDevice() { unavailable(); }
void setDevice(int) { unavailable(); }
MemoryKind kindOf(const void*) { return {}; }
int deviceOfAllocation(const void*) { return -1; }
DeviceScope::DeviceScope(int device) : outer_(device), previous_(device) {}
DeviceScope::~DeviceScope() {}

void* allocate(size_t) { unavailable(); }
void deallocate(void*) noexcept {}
void* allocatePinned(size_t) { unavailable(); }
void deallocatePinned(void*) noexcept {}
void* allocateOn(StreamHandle, size_t) { unavailable(); }
void deallocateOn(StreamHandle, void*) noexcept {}
void trimPools(size_t, size_t) {}
void setPlanDropper(void (*)()) {}
void copyRows(StreamHandle, const void*, size_t, void*, size_t, size_t, size_t) { unavailable(); }
void fillZero(StreamHandle, void*, size_t) { unavailable(); }

StreamHandle createStream() { unavailable(); }
void destroyStream(StreamHandle) noexcept {}
void synchronize(StreamHandle) { unavailable(); }
void drain(StreamHandle) noexcept {}
bool isCapturing(StreamHandle) { return false; }

Event::~Event() {}
void Event::record(StreamHandle) { unavailable(); }
void Event::delay(StreamHandle) const {}
void Event::wait() const {}
bool Event::reached() const { return handle_ == nullptr; }

ProfilerRange::ProfilerRange(const char*) {}
ProfilerRange::~ProfilerRange() {}

}  // namespace cv::gpuproc::gpu
