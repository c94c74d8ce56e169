#include "gpu/runtime.hpp"

#include "core/errors.hpp"

namespace cv::gpuproc {

std::string version() { return GPUPROC_VERSION; }

CudaInfo cudaInfo() { return gpu::describe(); }

bool cudaUsable() { return gpu::unusableReason().empty(); }

void setDevice(int device) {
    // Selected before anything else, so that a worker leaves no context on GPU 0.
    try {
        gpu::setDevice(device);
    } catch (const Exception&) {
        requireCuda();
        const int count = cudaInfo().deviceCount;
        if (device < 0 || device >= count) refuse("device is ", device, ", but must be from 0 to ", count - 1);
        throw;
    }
}

}  // namespace cv::gpuproc
