#pragma once

#include <vector>

#include <cuda_runtime_api.h>

namespace cv::gpuproc::gpu {

/// Throws a cv::Exception that names `action` unless `status` is success.
void check(cudaError_t status, const char* action);

/// Waits for the stream and has the caches dropped, after the call that just failed for lack of memory.
void makeRoom(cudaStream_t stream);

/// For calls that may have to load a kernel. If there is no memory for its code, `call` is tried once more.
template <class Call>
void checkLoading(cudaStream_t stream, const char* action, const Call& call) {
    cudaError_t status = call();
    if (status == cudaErrorMemoryAllocation) {
        makeRoom(stream);
        status = call();
    }
    check(status, action);
}

/// For set-up that is done once and may fall within a capture, which forbids allocations unless told otherwise.
template <class Call>
cudaError_t despiteCapture(const Call& call) {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    const cudaError_t status = call();
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

/// Reports that the driver is too old for a kernel's parameters.
[[noreturn]] void failForLargeParameters();

int attributeOf(int device, cudaDeviceAttr name);
int driverVersion();

/// The compute capabilities that the kernels were compiled for, as 860 for 8.6.
std::vector<int> compiledArchitectures();

/// Loads a trivial kernel, which fails if the library holds no code for the current device.
cudaError_t loadTrialKernel(cudaFuncAttributes* attributes);

}  // namespace cv::gpuproc::gpu
