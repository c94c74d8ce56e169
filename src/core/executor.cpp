#include <utility>

#include <opencv2/gpuproc/executor.hpp>

#include "core/errors.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {

Stream::Stream() {
    requireCuda();
    handle_ = gpu::createStream();
}

Stream::Stream(Stream&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}

Stream& Stream::operator=(Stream&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
}

Stream::~Stream() {
    if (handle_) gpu::destroyStream(handle_);
}

void Stream::synchronize() const { gpu::synchronize(handle_); }

}  // namespace cv::gpuproc
