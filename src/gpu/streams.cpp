#include <nvtx3/nvToolsExt.h>

#include "gpu/check.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {

StreamHandle createStream() {
    StreamHandle stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return stream;
}

void destroyStream(StreamHandle stream) noexcept { cudaStreamDestroy(stream); }

void synchronize(StreamHandle stream) { check(cudaStreamSynchronize(stream), "waiting for a stream"); }

void drain(StreamHandle stream) noexcept { cudaStreamSynchronize(stream); }

bool isCapturing(StreamHandle stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &status), "asking about a stream");
    return status != cudaStreamCaptureStatusNone;
}

Event::~Event() {
    if (handle_) cudaEventDestroy(handle_);
}

void Event::record(StreamHandle stream) {
    if (!handle_) check(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming), "creating an event");
    check(cudaEventRecord(handle_, stream), "recording an event");
}

void Event::delay(StreamHandle stream) const {
    if (handle_) check(cudaStreamWaitEvent(stream, handle_, 0), "ordering two streams");
}

void Event::wait() const {
    if (handle_) check(cudaEventSynchronize(handle_), "waiting for an event");
}

bool Event::reached() const { return !handle_ || cudaEventQuery(handle_) != cudaErrorNotReady; }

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
