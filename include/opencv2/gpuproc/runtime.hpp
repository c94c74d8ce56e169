/** @file
 * @brief The library's version, the state of CUDA, and the caches.
 */
#pragma once

#include <string>

#include <opencv2/gpuproc/executor.hpp>
#include <opencv2/gpuproc/version.hpp>

namespace cv::gpuproc {

//! @addtogroup gpuproc_execution
//! @{

/** Returns the version of the library that is loaded, as major.minor.patch. */
CV_EXPORTS std::string version();

/** What is known about CUDA and the current device. */
struct CudaInfo {
    bool usable = false;            //!< Whether Backend::Cuda would work.
    std::string reason;             //!< Why CUDA is unusable; empty if it is usable.
    int deviceCount = 0;            //!< How many GPUs CUDA sees.
    std::string deviceName;         //!< The current GPU's name.
    std::string computeCapability;  //!< The current GPU's architecture, such as "9.0".
    size_t totalBytes = 0;          //!< The size of the current GPU's memory.
    size_t freeBytes = 0;           //!< How much of that memory is free.
    std::string driverVersion;      //!< The newest CUDA that the driver runs. Versions are empty where unknown.
    std::string runtimeVersion;     //!< The version of the CUDA runtime.
    std::string cufftVersion;       //!< The version of cuFFT, NVIDIA's library of Fourier transforms.
};

/** Describes CUDA and the current GPU. It works without a GPU too, and then gives the reason. */
CV_EXPORTS CudaInfo cudaInfo();

/** Tells whether Backend::Cuda would work. */
CV_EXPORTS bool cudaUsable();

/** @brief Makes a GPU the calling thread's current device.
 *
 * A call on device arrays runs on the GPU that holds them, whichever is current.
 *
 * @param device From 0 to one less than CudaInfo::deviceCount.
 */
CV_EXPORTS void setDevice(int device);

/** Returns the back end, Cpu or Cuda, that ran the calling thread's latest operation; Auto before the first. */
CV_EXPORTS Backend lastBackend();

/** @brief Bounds the memory that the library keeps between calls.
 *
 * A function keeps its plans (tables and work areas for one size of image) so that the next call is faster. Beyond the
 * limit, the least recently used are freed. Prepared objects own their plans, which do not count.
 *
 * @param bytes The limit, for the host and for each GPU separately. The default is 2 GiB. Spare scratch memory on a
 *     GPU is bounded by the same number.
 */
CV_EXPORTS void setCacheLimit(size_t bytes);
/** Returns the limit that setCacheLimit() sets, in bytes. */
CV_EXPORTS size_t cacheLimit();

/** Returns the bytes in cached plans and work areas, on the host and all GPUs together. */
CV_EXPORTS size_t cacheBytes();

/** Frees all that is cached, once the work that uses it has finished. Prepared objects keep their own. */
CV_EXPORTS void clearCache();

//! @}

}  // namespace cv::gpuproc
