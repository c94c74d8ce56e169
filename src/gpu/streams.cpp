#include <nvtx3/nvToolsExt.h>

#include "gpu/check.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {

StreamHandle createStream() {
    StreamHandle stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return stream;
}

void destroyStream(const Context& context, StreamHandle stream) noexcept {
    context.ifAlive([stream] { cudaStreamDestroy(stream); });
}

void synchronizeContext() { check(cudaDeviceSynchronize(), "waiting for the GPU"); }

void synchronize(StreamHandle stream) { check(cudaStreamSynchronize(stream), "waiting for a stream"); }

void drain(StreamHandle stream) noexcept { cudaStreamSynchronize(stream); }

bool isCapturing(StreamHandle stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &status), "asking about a stream");
    return status != cudaStreamCaptureStatusNone;
}

Event::~Event() { destroy(); }

void Event::destroy() noexcept {
    if (context_) context_->ifAlive([this] { cudaEventDestroy(handle_); });
    context_ = nullptr;
}

void Event::record(StreamHandle stream) {
    if (const Context* current = &Context::current(); context_ != current) {
        destroy();
        check(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming), "creating an event");
        context_ = current;
    }
    check(cudaEventRecord(handle_, stream), "recording an event");
}

void Event::delay(StreamHandle stream) const {
    if (context_ && context_->isAlive()) check(cudaStreamWaitEvent(stream, handle_, 0), "ordering two streams");
}

void Event::wait() const {
    cudaError_t status = cudaSuccess;
    if (context_) context_->ifAlive([&] { status = cudaEventSynchronize(handle_); });
    check(status, "waiting for an event");
}

bool Event::reached() const {
    return !context_ || !context_->isAlive() || cudaEventQuery(handle_) != cudaErrorNotReady;
}

ProfilerRange::ProfilerRange(const char* name) {
    static nvtxDomainHandle_t domain = nvtxDomainCreateA("gpuproc");
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    nvtxDomainRangePushEx(domain, &attributes);
    domain_ = domain;
}

ProfilerRange::~ProfilerRange() { nvtxDomainRangePop(static_cast<nvtxDomainHandle_t>(domain_)); }

}  // namespace cv::gpuproc::gpu
