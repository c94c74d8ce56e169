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
    if (backend == Backend::Cuda) requireCuda();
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
    const auto isFinal = [&](const Array& input) { return input.view.data == final.data; };
    const bool direct = destination.onDevice() == site_.onGpu() &&
                        (inPlace == InPlace::Safe || std::none_of(inputs_.begin(), inputs_.end(), isFinal));
    results_.push_back({&destination, direct ? View() : temporaryLike(final)});
    return direct ? final : results_.back().temporary;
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
    noteDevice(inputs_.emplace_back(inspect(array, name, accepts)));
    return inputs_.back();
}

Destination& Operation::output(OutputArray array, const std::string& name, Size size, int type) {
    Destination& destination = outputs_.emplace_back(array, name, size, type);
    noteDevice(destination.target());
    for (const Array& in : inputs_) requireNoPartialOverlap(in, destination.target());
    return destination;
}

void Operation::noteDevice(const Array& array) {
    if (!array.onDevice()) return;
    if (device_ != Site::kHost && device_ != array.device) {
        refuse(array.name, " is on GPU ", array.device, ", but the call's other arrays are on GPU ", device_);
    }
    device_ = array.device;
}

bool Operation::hasDeviceArrays() const {
    return device_ != Site::kHost ||
           std::any_of(outputs_.begin(), outputs_.end(), [](const Destination& out) { return out.onDevice(); });
}

size_t Operation::bytesMoved() const {
    size_t bytes = 0;
    for (const Array& in : inputs_) bytes += in.view.bytes();
    for (const Destination& out : outputs_) bytes += out.target().view.bytes();
    return bytes;
}

void Operation::run(double cpuSeconds, const std::function<void(Stage&)>& work) {
    if (executor_.backend() == Backend::Cpu) return runOn(Site::kHost, work);
    if (executor_.backend() == Backend::Cuda || hasDeviceArrays()) {
        return runOn(device_ == Site::kHost ? gpu::currentDevice() : device_, work);
    }
    if (!gpuFinishesSooner(cpuSeconds, bytesMoved())) return runOn(Site::kHost, work);
    try {
        runOn(gpu::currentDevice(), work);
    } catch (const gpu::OutOfMemory&) {
        runOn(Site::kHost, work);
    }
}

void Operation::runOn(int device, const std::function<void(Stage&)>& work) {
    const Site site{device, device == Site::kHost ? nullptr : executor_.stream()};
    if (site.onGpu() && device_ != Site::kHost && device_ != device) {
        refuse("the arrays are on GPU ", device_, ", but this object's state is on GPU ", device);
    }
    Site arrays{site.onGpu() ? device : device_, executor_.stream()};
    if (!arrays.onGpu() && hasDeviceArrays()) arrays.device = gpu::currentDevice();

    const gpu::DeviceScope scope(arrays.device);
    Stage stage(site, arrays, inputs_);
    work(stage);
    stage.finish();
    latestBackend = site.onGpu() ? Backend::Cuda : Backend::Cpu;
}

Site preparationSite(const Executor& executor) {
    requireBackend(executor);
    if (executor.backend() == Backend::Cpu || !cudaUsable()) return {};
    return {gpu::currentDevice(), executor.stream()};
}

void prepareOrFallBack(const Executor& executor, const std::function<void(const Site&)>& prepare) {
    try {
        prepare(preparationSite(executor));
    } catch (const gpu::OutOfMemory&) {
        if (executor.backend() != Backend::Auto) throw;
        prepare({});
    }
}

}  // namespace cv::gpuproc
