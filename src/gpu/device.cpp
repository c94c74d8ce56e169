#include <atomic>
#include <mutex>
#include <vector>

#include "gpu/check.hpp"
#include "gpu/cufft.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {
namespace {

std::atomic<bool> driverStarted{false};

/// The innermost DeviceScope's, which saves asking the runtime again at every launch.
thread_local int scopedDevice = -1;

std::string versionText(int version) {
    return version == 0 ? "" : format("%d.%d", version / 1000, version % 1000 / 10);
}

int driverVersion() {
    int version = 0;
    cudaDriverGetVersion(&version);
    return version;
}

int deviceCount() {
    int count = 0;  // a failing call leaves it unwritten
    cudaGetDeviceCount(&count);
    return count;
}

std::string findUnusableReason() {
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    cudaFuncAttributes attributes{};
    if (status == cudaSuccess) status = probeKernel(&attributes);
    cudaGetLastError();
    driverStarted = true;
    switch (status) {
    case cudaSuccess:
    case cudaErrorMemoryAllocation:  // passes, so it is each call's to report
        return "";
    case cudaErrorStubLibrary:
    case cudaErrorInsufficientDriver:
        if (driverVersion() == 0) return "no NVIDIA driver is installed";
        return "the NVIDIA driver supports CUDA " + versionText(driverVersion()) + ", but gpuproc was built for " +
               versionText(CUDART_VERSION) + "; update the driver";
    case cudaErrorNoDevice: {
        const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
        return visible ? format("CUDA_VISIBLE_DEVICES=\"%s\" hides every GPU", visible) : "the driver finds no GPU";
    }
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorNoKernelImageForDevice:
        return "gpuproc was built with no code for this GPU; add its architecture to CMAKE_CUDA_ARCHITECTURES";
    default: return cudaGetErrorString(status);
    }
}

DeviceLimits readLimits(int device) {
    const auto attribute = [device](cudaDeviceAttr name) {
        int value = 0;
        check(cudaDeviceGetAttribute(&value, name, device), "reading the GPU's limits");
        return value;
    };
    cudaFuncAttributes kernel{};
    check(probeKernel(&kernel), "loading the kernels");
    // Code compiled for an older GPU does not wait for its predecessor, even when it runs on a newer one.
    constexpr int kHopper = 90;
    const bool runsHopperCode = kernel.ptxVersion >= kHopper;
    const int sharedBytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    return {attribute(cudaDevAttrMultiProcessorCount), sharedBytes, runsHopperCode,
            runsHopperCode ? probeLargestCluster(sharedBytes) : 1};
}

}  // namespace

void check(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // so that the next call does not report it again
    if (status == cudaErrorMemoryAllocation) {
        throw OutOfMemory(
            format("out of GPU memory: about %zu more bytes are needed for %s", kKernelCodeBytes, action));
    }
    const std::string message = format("CUDA failed while %s: %s", action, cudaGetErrorString(status));
    throw Exception(Error::GpuApiCallError, message, "", "gpuproc", 0);
}

const std::string& unusableReason() {
    static const std::string& reason = *new std::string(findUnusableReason());  // outlives users' static objects
    return reason;
}

bool started() { return driverStarted; }

CudaInfo describe() {
    CudaInfo info;
    info.reason = unusableReason();
    info.usable = info.reason.empty();
    info.driverVersion = versionText(driverVersion());
    info.runtimeVersion = versionText(CUDART_VERSION);
    info.cufftVersion = cufftVersion();
    info.deviceCount = deviceCount();
    if (info.deviceCount > 0) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, currentDevice()), "describing the GPU");
        info.deviceName = properties.name;
        info.computeCapability = format("%d.%d", properties.major, properties.minor);
        cudaMemGetInfo(&info.freeBytes, &info.totalBytes);
    }
    cudaGetLastError();
    return info;
}

int currentDevice() {
    if (scopedDevice >= 0) return scopedDevice;
    int device = 0;
    check(cudaGetDevice(&device), "finding the current GPU");
    return device;
}

void setDevice(int device) { check(cudaSetDevice(device), "selecting a GPU"); }

const DeviceLimits& limits() {
    struct Entry {
        std::once_flag read;
        std::atomic<bool> ready{false};  // cheaper to test
        DeviceLimits limits;
    };
    static auto& entries = *new std::vector<Entry>(deviceCount());
    const int device = currentDevice();
    Entry& entry = entries[device];
    if (!entry.ready) {
        std::call_once(entry.read, [&] { entry.limits = readLimits(device); });
        entry.ready = true;
    }
    return entry.limits;
}

DeviceScope::DeviceScope(int device) : outer_(scopedDevice) {
    if (device < 0) return;
    if (const int current = currentDevice(); current != device) {
        setDevice(device);
        previous_ = current;
    }
    scopedDevice = device;
}

DeviceScope::~DeviceScope() {
    scopedDevice = outer_;
    if (previous_ >= 0) cudaSetDevice(previous_);
}

}  // namespace cv::gpuproc::gpu
