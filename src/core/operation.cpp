#include "core/operation.hpp"

#include <algorithm>
#include <atomic>

#include "core/transfer.hpp"

namespace cv::gpuproc {
namespace {

thread_local Backend latestBackend = Backend::Auto;

/// Backend::Auto's choice for host arrays, from rough rates that only need to be right within a factor of two.
bool gpuFinishesSooner(double cpuSeconds, size_t bytesMoved) {
    constexpr double kCallSeconds = 100e-6;
    constexpr double kBytesPerSecondPerCore = 5e9;
    constexpr double kBusBytesPerSecond = 15e9;
    constexpr double kGainPerFurtherCore = 0.6;
    constexpr int64_t kStartMicroseconds = 400'000;
    if (cpuSeconds <= kCallSeconds) return false;

    const double cores = 1 + kGainPerFurtherCore * (std::max(getNumThreads(), 1) - 1);
    const double transferSeconds = bytesMoved / std::min(kBytesPerSecondPerCore * cores, kBusBytesPerSecond);
    const double savedSeconds = cpuSeconds / cores - kCallSeconds - transferSeconds;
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
    const bool direct = destination.onDevice() == site_.onGpu() && (inPlace == InPlace::Safe || !isInput(final));
    results_.push_back({&destination, direct ? View() : temporaryLike(final)});
    return direct ? final : results_.back().temporary;
}

bool Stage::overwritesHostInput() const {
    return std::any_of(results_.begin(), results_.end(), [&](const Result& result) {
        return !result.destination->onDevice() && isInput(result.destination->target().view);
    });
}

bool Stage::isInput(const View& view) const {
    return std::any_of(inputs_.begin(), inputs_.end(), [&](const Array& in) { return in.view.data == view.data; });
}

void Stage::finish() {
    for (const auto& [destination, temporary] : results_) {
        const View final = destination->target().view;
        if (!temporary.data) continue;
        if (destination->onDevice() == site_.onGpu()) {
            copyWithin(site_, temporary, final);
        } else if (site_.onGpu()) {
            download(site_, temporary, final);
        } else {
            upload(arrays_, temporary, final);
        }
    }
    for (const Result& result : results_) result.destination->publish();
}

Operation::Operation(const char* name, const Executor& executor) : context_(name), range_(name), executor_(executor) {
    requireBackend(executor);
}

const Array& Operation::input(InputArray array, const std::string& name, const Accepts& accepts) {
    choice_.note(inputs_.emplace_back(inspect(array, name, accepts)));
    return inputs_.back();
}

Destination& Operation::output(OutputArray array, const std::string& name, Size size, int type) {
    Destination& destination = outputs_.emplace_back(array, name, size, type);
    choice_.note(destination.target());
    for (const Array& in : inputs_) requireNoPartialOverlap(in, destination.target());
    return destination;
}

bool Operation::hasDeviceArrays() const {
    return choice_.device() >= 0 ||
           std::any_of(outputs_.begin(), outputs_.end(), [](const Destination& out) { return out.onDevice(); });
}

size_t Operation::bytesMoved() const {
    size_t bytes = 0;
    for (const Array& in : inputs_) bytes += in.view.bytes();
    for (const Destination& out : outputs_) bytes += out.target().view.bytes();
    return bytes;
}

void Operation::run(double cpuSeconds, const std::function<void(Stage&)>& work) {
    if (executor_.backend() != Backend::Auto) return attempt(executor_.backend(), work);
    if (hasDeviceArrays()) return attempt(Backend::Cuda, work);
    if (!gpuFinishesSooner(cpuSeconds, bytesMoved())) return attempt(Backend::Cpu, work);
    try {
        return attempt(Backend::Cuda, work);
    } catch (const gpu::Failure& failure) {
        if (overwritesInput_ && failure.code != Error::StsNoMem) throw;  // the GPU was lost half way through a download
    }
    attempt(Backend::Cpu, work);
}

void Operation::runOn(int device, const std::function<void(Stage&)>& work) {
    if (device >= 0) choice_.pinTo(device);
    attempt(device >= 0 ? Backend::Cuda : Backend::Cpu, work);
}

void Operation::attempt(Backend side, const std::function<void(Stage&)>& work) {
    const Site arrays = side == Backend::Cuda || hasDeviceArrays() ? choice_.siteFor(executor_.stream()) : Site();
    const gpu::ContextScope scope(arrays.context);
    choice_.awaitOtherContexts(arrays);
    Stage stage(side == Backend::Cuda ? arrays : Site(), arrays, inputs_);
    work(stage);
    if (stage.site().onGpu() && stage.overwritesHostInput()) {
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
