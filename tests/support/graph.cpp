#include "support/graph.hpp"

#if GPUPROC_WITH_CUDA && !GPUPROC_EMULATED

#include <memory>
#include <vector>

#include "gpu/check.hpp"

namespace gpuproc_test {

using cv::gpuproc::gpu::check;

Graph::Graph(const cv::gpuproc::Stream& stream, const std::function<void()>& enqueue) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream.handle(), cudaStreamCaptureModeGlobal), "starting a capture");
    try {
        enqueue();
    } catch (...) {
        if (cudaStreamEndCapture(stream.handle(), &graph) == cudaSuccess) cudaGraphDestroy(graph);
        throw;
    }
    check(cudaStreamEndCapture(stream.handle(), &graph), "ending a capture");

    size_t count = 0;
    cudaGraphGetNodes(graph, nullptr, &count);
    std::vector<cudaGraphNode_t> nodes(count);
    cudaGraphGetNodes(graph, nodes.data(), &count);
    for (cudaGraphNode_t node : nodes) {
        cudaGraphNodeType type{};
        cudaGraphNodeGetType(node, &type);
        kernels_ += type == cudaGraphNodeTypeKernel;
        copies_ += type == cudaGraphNodeTypeMemcpy;
        allocations_ += type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree;
    }

    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, 0), "instantiating a graph");
    cudaGraphDestroy(graph);
    replay_ = [&stream, owner = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
        check(cudaGraphLaunch(owner.get(), stream.handle()), "launching a graph");
        stream.synchronize();
    };
}

}  // namespace gpuproc_test

#else

gpuproc_test::Graph::Graph(const cv::gpuproc::Stream& /*stream*/, const std::function<void()>& /*enqueue*/) {
    CV_Error(cv::Error::GpuNotSupported, "graphs need a real GPU");
}

#endif
