#include "core/buffer.hpp"

#include <cstring>

namespace cv::gpuproc {

Buffer Buffer::scratch(const Site& site, size_t bytes) {
    if (!site.onGpu() || bytes == 0) return lasting(site, bytes);
    Memory memory;
    retryAfterDroppingCaches([&] { memory = gpu::allocateOn(site.stream, bytes); }, site);
    return {std::move(memory), bytes};
}

Buffer Buffer::lasting(const Site& site, size_t bytes) {
    if (bytes == 0) return {};
    if (!site.onGpu()) return {Memory(fastMalloc(bytes), fastFree), bytes};
    Memory memory;
    retryAfterDroppingCaches([&] { memory = gpu::allocate(bytes); }, site);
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

void retryAfterDroppingCaches(const std::function<void()>& allocate, const Site& site) {
    try {
        allocate();
    } catch (const gpu::OutOfMemory&) {
        // The pool gives back only the scratch memory whose work it has seen finish.
        if (site.onGpu() && !gpu::isCapturing(site.stream)) gpu::synchronize(site.stream);
        clearCache();
        allocate();
    }
}

}  // namespace cv::gpuproc
