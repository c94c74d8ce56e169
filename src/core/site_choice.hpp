// Chooses the GPU and the CUDA context of a call, from its device arrays and its stream.
#pragma once

#include <vector>

#include "core/array.hpp"

namespace cv::gpuproc {

class SiteChoice {
public:
    /// Refuses an array on another GPU than the earlier ones.
    void note(const Array& array);
    /// For an object whose state is on one GPU.
    void pinTo(int device);

    /// -1 while nothing decides it.
    int device() const { return device_; }

    /// Refuses a stream of another GPU, and a GPU that cannot be used.
    Site siteFor(gpu::StreamHandle stream) const;

    /// Each context has its own default stream, but to a caller there is only one. So work on it waits for the default
    /// streams of its arrays' other contexts before it starts, and is waited for once it is queued.
    void awaitOtherContexts(const Site& site) const;
    void finishForOtherContexts(const Site& site) const;

private:
    bool spansContexts(const Site& site) const;

    int device_ = -1;
    gpu::ContextHandle firstOwner_ = nullptr;
    std::vector<gpu::ContextHandle> laterOwners_;  // nearly always none, which spares a call the allocation
};

}  // namespace cv::gpuproc
