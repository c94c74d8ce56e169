#pragma once

#include <string>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** Returns the library's version, such as "1.0.0". */
CV_EXPORTS std::string version();

/** What is known about CUDA and the current device. */
struct CudaInfo {
    bool usable = false;
    std::string reason;  //!< Why CUDA is unusable; empty if it is usable.
    int deviceCount = 0;
    std::string deviceName;
    std::string computeCapability;
    size_t totalBytes = 0;
    size_t freeBytes = 0;
    std::string driverVersion;  //!< The newest CUDA that the driver runs. Versions are empty where unknown.
    std::string runtimeVersion;
    std::string cufftVersion;
};

CV_EXPORTS CudaInfo cudaInfo();

/** Tells whether Backend::Cuda would work. */
CV_EXPORTS bool cudaUsable();

/** Makes a GPU the calling thread's current device. Calls on device arrays use the arrays' GPU regardless. */
CV_EXPORTS void setDevice(int device);

/** Returns the back end, Cpu or Cuda, that ran the calling thread's latest operation; Auto before the first. */
CV_EXPORTS Backend lastBackend();

/** Bounds the plans and work areas that free functions keep between calls, for the host and for each GPU.
 *
 * The default is 2 GiB. Spare scratch memory on a GPU is bounded by the same number.
 */
CV_EXPORTS void setCacheLimit(size_t bytes);
CV_EXPORTS size_t cacheLimit();

/** Returns the bytes in cached plans and work areas, on the host and all GPUs together. */
CV_EXPORTS size_t cacheBytes();

/** Frees all that is cached, once the work that uses it has finished. Prepared objects keep their own. */
CV_EXPORTS void clearCache();

}  // namespace cv::gpuproc
