#pragma once

#include <memory>

#include "core/site.hpp"
#include "core/view.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {

/// Uninitialised memory on the host or a GPU, aligned to at least 64 bytes.
class Buffer {
public:
    Buffer() = default;

    /// For the length of one call. On a GPU it is cheap, and is freed in the order of the site's stream.
    static Buffer scratch(const Site& site, size_t bytes);
    /// For plans and prepared objects, which outlive streams. Freeing it waits for the GPU.
    static Buffer lasting(const Site& site, size_t bytes);
    /// Page-locked host memory.
    static Buffer pinned(size_t bytes);

    template <class T = void>
    T* data() const {
        return static_cast<T*>(memory_.get());
    }

    size_t bytes() const { return memory_ ? bytes_ : 0; }

    /// Views the start of the buffer as a dense image.
    View view(int width, int height, int depth, int channels = 1) const {
        return View::dense(data(), width, height, depth, channels);
    }

private:
    using Memory = gpu::Memory;

    Buffer(Memory memory, size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

    Memory memory_;
    size_t bytes_ = 0;
};

void fillZero(const Site& site, void* data, size_t bytes);

}  // namespace cv::gpuproc
