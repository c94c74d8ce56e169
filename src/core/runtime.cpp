#include "gpu/runtime.hpp"

#include "core/errors.hpp"

namespace cv::gpuproc {

std::string version() {
    return format("%d.%d.%d", GPUPROC_VERSION_MAJOR, GPUPROC_VERSION_MINOR, GPUPROC_VERSION_PATCH);
}

CudaInfo cudaInfo() { return gpu::describe(); }

bool cudaUsable() { return gpu::currentFault().empty(); }

void setDevice(int device) {
    gpu::requireDriver();
    const int count = gpu::deviceCount();
    if (device < 0 || device >= count) refuse("device is ", device, ", but must be from 0 to ", count - 1);
    gpu::setDevice(device);
}

}  // namespace cv::gpuproc
