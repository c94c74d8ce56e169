#include "core/buffer.hpp"

#include <cstring>

#include "core/retry.hpp"

namespace cv::gpuproc {

Buffer Buffer::scratch(const Site& site, size_t bytes) {
    if (!site.onGpu() || bytes == 0) return lasting(site, bytes);
    Memory memory;
    retryAfterDroppingCaches([&] { memory = gpu::allocateOn(site.stream, bytes); }, site.stream);
    return {std::move(memory), bytes};
}

Buffer Buffer::lasting(const Site& site, size_t bytes) {
    if (bytes == 0) return {};
    if (!site.onGpu()) return {Memory(fastMalloc(bytes), fastFree), bytes};
    Memory memory;
    retryAfterDroppingCaches([&] { memory = gpu::allocate(bytes); }, site.stream);
    return {std::move(memory), bytes};
}

Buffer Buffer::pinned(size_t bytes) {
    Memory memory;
    retryAfterDroppingCaches([&] { memory = gpu::allocatePinned(bytes); });
    return {std::move(memory), bytes};
}

void fillZero(const Site& site, void* data, size_t bytes) {
    if (site.onGpu()) {
        gpu::fillZero(site.stream, data, bytes);
    } else {
        std::memset(data, 0, bytes);
    }
}

}  // namespace cv::gpuproc
