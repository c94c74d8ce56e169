#pragma once

#include <cuda_runtime_api.h>
#include <nppdefs.h>
#include <opencv2/gpuproc/executor.hpp>

namespace gpuproc_bench {

inline NppStreamContext nppContextFor(const cv::gpuproc::Stream& stream) {
    static NppStreamContext context = [] {
        NppStreamContext made{};
        cudaDeviceProp device{};
        cudaGetDevice(&made.nCudaDeviceId);
        cudaGetDeviceProperties(&device, made.nCudaDeviceId);
        made.nMultiProcessorCount = device.multiProcessorCount;
        made.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
        made.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
        made.nSharedMemPerBlock = device.sharedMemPerBlock;
        made.nCudaDevAttrComputeCapabilityMajor = device.major;
        made.nCudaDevAttrComputeCapabilityMinor = device.minor;
        made.nStreamFlags = cudaStreamNonBlocking;
        return made;
    }();
    context.hStream = stream.handle();
    return context;
}

inline void checkNpp(NppStatus status) {
    if (status < NPP_SUCCESS) CV_Error(cv::Error::GpuApiCallError, cv::format("NPP failed with %d", status));
}

}  // namespace gpuproc_bench
