#pragma once

#include <functional>

#include <opencv2/gpuproc/executor.hpp>

namespace gpuproc_test {

/// What `enqueue` puts on a stream, captured as a CUDA graph. It needs a real GPU: see isEmulated().
class Graph {
public:
    Graph(const cv::gpuproc::Stream& stream, const std::function<void()>& enqueue);

    /// Launches the graph and waits for it.
    void replay() const { replay_(); }

    int kernels() const { return kernels_; }
    /// Allocations and frees.
    int allocations() const { return allocations_; }
    int copies() const { return copies_; }

private:
    std::function<void()> replay_;
    int kernels_ = 0;
    int allocations_ = 0;
    int copies_ = 0;
};

}  // namespace gpuproc_test
