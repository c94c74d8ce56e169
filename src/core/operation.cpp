#include "core/operation.hpp"

#include <algorithm>
#include <atomic>

#include "core/transfer.hpp"

namespace cv::gpuproc {
namespace {

thread_local Backend latestBackend = Backend::Auto;

/// Backend::Auto's choice for host arrays, from rough rates that only need to be right within a factor of two.
bool gpuFinishesSooner(const CpuCost& cost, size_t bytesMoved) {
    constexpr double kCallSeconds = 100e-6;          // launches, and the wait for the result
    constexpr double kBytesPerSecondPerCore = 5e9;   // copying through page-locked memory
    constexpr double kBusBytesPerSecond = 15e9;      // PCIe 3 with 16 lanes
    constexpr double kGainPerFurtherCore = 0.6;      // cores share the memory's bandwidth
    constexpr int64_t kStartMicroseconds = 400'000;  // starting the driver and making a context
    if (cost.seconds <= kCallSeconds) return false;

    const auto gainOf = [](int threads) { return 1 + kGainPerFurtherCore * (std::max(threads, 1) - 1); };
    const int threads = getNumThreads();
    const double transferSeconds = bytesMoved / std::min(kBytesPerSecondPerCore * gainOf(threads), kBusBytesPerSecond);
    const double cpuSeconds = cost.seconds / gainOf(std::min(threads, cost.mostThreads));
    const double savedSeconds = cpuSeconds - kCallSeconds - transferSeconds;
    if (savedSeconds <= 0) return false;
    // Starting CUDA costs more than one small image saves, so it waits until the savings forgone would have paid.
    static std::atomic<int64_t> forgoneMicroseconds{0};
    if (!gpu::started() && (forgoneMicroseconds += int64_t(savedSeconds * 1e6)) < kStartMicroseconds) return false;
    return cudaUsable();
}

void requireBackend(const Executor& executor) {
    const Backend backend = executor.backend();
    if (backend != Backend::Auto && backend != Backend::Cpu && backend != Backend::Cuda) {
        refuse("executor's back end is ", static_cast<int>(backend), ", but must be Auto, Cpu or Cuda");
    }
    if (backend == Backend::Cuda) gpu::requireDriver();
}

}  // namespace

Backend lastBackend() { return latestBackend; }

View Stage::temporaryLike(const View& view) {
    return temporaries_.emplace_back(Buffer::scratch(site_, view.bytes()))
        .view(view.width, view.height, view.depth, view.channels);
}

View Stage::read(const Array& array) {
    if (array.onDevice() == site_.onGpu()) return array.view;
    const View copy = temporaryLike(array.view);
    if (site_.onGpu()) {
        upload(site_, array.view, copy);
    } else {
        download(arrays_, array.view, copy);
    }
    return copy;
}

View Stage::write(Destination& destination, InPlace inPlace) {
    const View final = destination.allocate();
    const bool mayWriteOver =
        destination.overlap() == Overlap::None || (destination.overlap() == Overlap::Same && inPlace == InPlace::Safe);
    const bool direct = destination.onDevice() == site_.onGpu() && mayWriteOver;
    if (!destination.onDevice() && destination.overlap() != Overlap::None) overwritesHostInput_ = true;
    const Result& result = results_.add(Result{&destination, direct ? View() : temporaryLike(final)});
    return direct ? final : result.temporary;
}

void Stage::finish() {
    results_.forEach([&](const Result& result) {
        if (!result.temporary.data) return;
        const View& final = result.destination->target().view;
        if (result.destination->onDevice() == site_.onGpu()) {
            copyWithin(site_, result.temporary, final);
        } else if (site_.onGpu()) {
            download(site_, result.temporary, final);
        } else {
            upload(arrays_, result.temporary, final);
        }
    });
    results_.forEach([](const Result& result) { result.destination->publish(); });
}

Operation::Operation(const char* name, const Executor& executor) : context_(name), range_(name), executor_(executor) {
    requireBackend(executor);
}

const Array& Operation::input(InputArray array, std::string_view name, const Accepts& accepts) {
    const Array& in = inputs_.add(array, name, accepts);
    choice_.note(in);
    hasDeviceArrays_ |= in.onDevice();
    bytesMoved_ += in.view.bytes();
    return in;
}

const Array* Operation::mask(const _InputArray* array, std::string_view name, const Array& image) {
    if (array == nullptr) return nullptr;
    const Array& found = input(*array, name, {depthSet(k8U), 1});
    if (found.size() != image.size()) {
        refuse(name, " is ", sizeText(found.size()), "; it must have the size of ", image.name, ", ",
               sizeText(image.size()));
    }
    return &found;
}

Destination& Operation::output(OutputArray array, std::string_view name, Size size, int type, PartialOverlap overlap) {
    Destination& out = outputs_.add(array, name, size, type);
    choice_.note(out.target());
    inputs_.forEach([&](const Array& in) { out.compareWith(in, overlap == PartialOverlap::ThroughTemporary); });
    hasDeviceArrays_ |= out.onDevice();
    bytesMoved_ += out.target().view.bytes();
    return out;
}

void Operation::run(CpuCost cost, Work work) {
    if (executor_.backend() != Backend::Auto) return attempt(executor_.backend(), work);
    if (hasDeviceArrays_) return attempt(Backend::Cuda, work);
    if (!gpuFinishesSooner(cost, bytesMoved_)) return attempt(Backend::Cpu, work);
    try {
        return attempt(Backend::Cuda, work);
    } catch (const gpu::Failure& failure) {
        if (overwritesInput_ && failure.code != Error::StsNoMem) throw;  // the GPU was lost half way through a download
    }
    attempt(Backend::Cpu, work);
}

void Operation::runOn(int device, Work work) {
    if (device >= 0) choice_.pinTo(device);
    attempt(device >= 0 ? Backend::Cuda : Backend::Cpu, work);
}

void Operation::attempt(Backend side, Work work) {
    const Site arrays = side == Backend::Cuda || hasDeviceArrays_ ? choice_.siteFor(executor_.stream()) : Site();
    const gpu::ContextScope scope(arrays.context);
    choice_.awaitOtherContexts(arrays);
    Stage stage(side == Backend::Cuda ? arrays : Site(), arrays);
    work(stage);
    if (stage.site().onGpu() && stage.overwritesHostInput_) {
        gpu::synchronize(arrays.stream);  // failed work shows now, while the CPU could still take over
        overwritesInput_ = true;
    }
    stage.finish();
    choice_.finishForOtherContexts(arrays);
    latestBackend = side;
}

void prepareOrFallBack(const Executor& executor, const std::function<void(const Site&)>& prepare) {
    requireBackend(executor);
    if (executor.backend() == Backend::Cuda || (executor.backend() == Backend::Auto && cudaUsable())) {
        try {
            const Site site = SiteChoice().siteFor(executor.stream());
            const gpu::ContextScope scope(site.context);
            return prepare(site);
        } catch (const gpu::Failure&) {
            if (executor.backend() != Backend::Auto) throw;
        }
    }
    prepare({});
}

}  // namespace cv::gpuproc
