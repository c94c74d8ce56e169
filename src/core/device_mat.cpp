#include <atomic>
#include <mutex>
#include <unordered_set>

#include <opencv2/gpuproc/device_mat.hpp>

#include "core/array.hpp"
#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/retry.hpp"
#include "core/site_choice.hpp"
#include "core/transfer.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {
namespace {

/// An OutputArray knows only that it holds a GpuMat. The addresses of the living DeviceMats tell which can allocate;
/// a mark in the header would not, since plain GpuMats copy it.
class LivingDeviceMats {
public:
    static LivingDeviceMats& instance() {
        static LivingDeviceMats& living = *new LivingDeviceMats;  // outlives users' static arrays
        return living;
    }

    void add(const cuda::GpuMat* mat) {
        const std::lock_guard lock(mutex_);
        mats_.insert(mat);
        isEmpty_ = false;
    }

    void remove(const cuda::GpuMat* mat) {
        const std::lock_guard lock(mutex_);
        mats_.erase(mat);
        isEmpty_ = mats_.empty();
    }

    bool contains(const cuda::GpuMat* mat) {
        if (isEmpty_) return false;
        const std::lock_guard lock(mutex_);
        return mats_.count(mat) != 0;
    }

private:
    std::mutex mutex_;
    std::unordered_set<const cuda::GpuMat*> mats_;
    std::atomic<bool> isEmpty_ = true;  // a program with only GpuMats takes no lock
};

cuda::GpuMat foreignHeader(Size size, int type, void* data, size_t step) {
    const ErrorContext context("DeviceMat");
    if (size.empty()) refuse("size is ", sizeText(size), ", but must be at least 1x1");
    requireType("type", type, {kAllDepths, CV_CN_MAX});
    if (!data) refuse("data is null, but must point to GPU memory; to set the pixels to 0, pass a cv::Scalar");
    const size_t rowBytes = size_t(size.width) * CV_ELEM_SIZE(type);
    if (step != Mat::AUTO_STEP && step < rowBytes) {
        refuse("step is ", step, ", but must be at least the ", rowBytes, " bytes of a row");
    }
    return {size, type, data, step};
}

}  // namespace

DeviceMat* owningDeviceMat(cuda::GpuMat& header) {
    return LivingDeviceMats::instance().contains(&header) ? static_cast<DeviceMat*>(&header) : nullptr;
}

bool isLost(const cuda::GpuMat& header) {
    return LivingDeviceMats::instance().contains(&header) && static_cast<const DeviceMat&>(header).isLost();
}

struct DeviceMat::Memory {
    const gpu::Context& context;
    gpu::Memory pixels;
};

DeviceMat::DeviceMat() { LivingDeviceMats::instance().add(this); }

DeviceMat::DeviceMat(Size size, int type) : DeviceMat() { create(size, type); }

DeviceMat::DeviceMat(int rows, int cols, int type) : DeviceMat(Size(cols, rows), type) {}

DeviceMat::DeviceMat(Size size, int type, const Scalar& value) : DeviceMat(size, type) {
    setTo(value);
    if (!empty()) gpu::synchronize(nullptr);  // other streams would not wait for the default one
}

DeviceMat::DeviceMat(int rows, int cols, int type, const Scalar& value) : DeviceMat(Size(cols, rows), type, value) {}

DeviceMat::DeviceMat(Size size, int type, void* data, size_t step) : GpuMat(foreignHeader(size, type, data, step)) {
    LivingDeviceMats::instance().add(this);
}

DeviceMat::DeviceMat(int rows, int cols, int type, void* data, size_t step)
    : DeviceMat(Size(cols, rows), type, data, step) {}

DeviceMat::DeviceMat(const DeviceMat& whole, Range rows, Range cols) : DeviceMat(whole(rows, cols)) {}

DeviceMat::DeviceMat(InputArray src, const Executor& executor) : DeviceMat() { upload(src, executor); }

DeviceMat::DeviceMat(const DeviceMat& other) : GpuMat(other), memory_(other.memory_) {
    LivingDeviceMats::instance().add(this);
}

DeviceMat& DeviceMat::operator=(const DeviceMat& other) = default;

DeviceMat::~DeviceMat() { LivingDeviceMats::instance().remove(this); }

void DeviceMat::create(Size size, int type) {
    if (data && size == this->size() && type == this->type() && !isLost()) return;
    const ErrorContext context("DeviceMat::create");
    if (size.width < 0 || size.height < 0) refuse("size is ", sizeText(size), ", but must not be negative");
    if (size.empty()) return release();
    requireType("type", type, {kAllDepths, CV_CN_MAX});
    gpu::requireCurrentGpu();
    const size_t rowBytes = size_t(size.width) * CV_ELEM_SIZE(type);
    if (rowBytes > SIZE_MAX / size.height) refuse("size is ", sizeText(size), ", which no memory can hold");
    auto memory = std::make_shared<Memory>(Memory{gpu::Context::current(), {}});
    retryAfterDroppingCaches([&] { memory->pixels = gpu::allocate(rowBytes * size.height); });
    GpuMat::operator=(GpuMat(size, type, memory->pixels.get()));
    memory_ = std::move(memory);
}

void DeviceMat::create(int rows, int cols, int type) { create(Size(cols, rows), type); }

void DeviceMat::release() { *this = DeviceMat(); }

void DeviceMat::swap(DeviceMat& other) {  // NOLINT(performance-noexcept-swap): it has GpuMat's signature
    GpuMat::swap(other);
    memory_.swap(other.memory_);
}

bool DeviceMat::isLost() const { return memory_ && datastart == memory_->pixels.get() && !memory_->context.isAlive(); }

void DeviceMat::upload(InputArray src, const Executor& executor) { copy(src, *this, executor); }

void DeviceMat::download(OutputArray dst, const Executor& executor) const { copy(*this, dst, executor); }

DeviceMat DeviceMat::clone(const Executor& executor) const {
    return empty() ? DeviceMat() : DeviceMat(*this, executor);
}

DeviceMat DeviceMat::sharedAs(const GpuMat& header) const {
    DeviceMat shared(*this);
    static_cast<GpuMat&>(shared) = header;
    return shared;
}

DeviceMat DeviceMat::reshape(int channels, int rows) const { return sharedAs(GpuMat::reshape(channels, rows)); }

DeviceMat DeviceMat::operator()(Rect roi) const {
    if (roi.empty() || (roi & Rect({}, size())) != roi) {
        refuse("roi is ", roi, ", but must lie within ", sizeText(size()));
    }
    return sharedAs(GpuMat(*this, roi));
}

DeviceMat DeviceMat::operator()(Range rows, Range cols) const {
    if (rows == Range::all()) rows = {0, this->rows};
    if (cols == Range::all()) cols = {0, this->cols};
    return (*this)(Rect(cols.start, rows.start, cols.size(), rows.size()));
}

DeviceMat DeviceMat::rowRange(int begin, int end) const { return (*this)(Rect(0, begin, cols, end - begin)); }

DeviceMat DeviceMat::colRange(int begin, int end) const { return (*this)(Rect(begin, 0, end - begin, rows)); }

void copy(InputArray src, OutputArray dst, const Executor& executor) {
    const ErrorContext context("copy");
    const Array from = inspect(src, "src", {kAllDepths, CV_CN_MAX, false});
    Destination to(dst, "dst", from.size(), from.type());
    to.compareWith(from);

    SiteChoice choice;
    choice.note(to.target());
    // A copy is the one call that may join two GPUs.
    if (!to.target().onDevice() || to.target().device == from.device) choice.note(from);
    const Site site = from.onDevice() || to.onDevice() ? choice.siteFor(executor.stream()) : Site();
    const gpu::ContextScope scope(site.context);
    choice.awaitOtherContexts(site);
    if (from.onDevice() == to.onDevice()) {
        copyWithin(site, from.view, to.allocate());
    } else if (to.onDevice()) {
        upload(site, from.view, to.allocate());
    } else {
        download(site, from.view, to.allocate());
    }
    choice.finishForOtherContexts(site);
    to.publish();
}

}  // namespace cv::gpuproc
