#include "gpu/context.hpp"

#include <atomic>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

#include "gpu/check.hpp"
#include "gpu/driver.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc::gpu {
namespace {

/// Users' static objects may be destroyed after CUDA has shut down.
std::atomic<bool> exiting{false};

/// The context that this thread asked about last, which is nearly always the one that it will ask about next.
thread_local const Context* latest = nullptr;

/// Unique for the life of the process; 0 where nothing is allocated.
uint64_t allocationId(const void* pointer) {
    unsigned long long id = 0;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
    void* answer = &id;
    driver().pointerAttributes(1, &attribute, &answer, reinterpret_cast<CUdeviceptr>(pointer));
    return id;
}

/// Null if the thread has no context, or one that has been destroyed. Otherwise it sets `id`.
ContextHandle livingCurrent(unsigned long long& id) {
    ContextHandle handle = nullptr;
    driver().currentContext(&handle);  // first, since compute-sanitizer reports a question about no context
    return handle && driver().contextId(nullptr, &id) == CUDA_SUCCESS ? handle : nullptr;
}

ContextHandle livingCurrent() {
    unsigned long long id = 0;
    return livingCurrent(id);
}

bool hasPrimary(int device) {
    unsigned flags = 0;
    int active = 0;
    check(driver().primaryState(device, &flags, &active), "looking for a context");
    return active != 0;
}

/// If this starts the context, it keeps it, as the runtime would.
ContextHandle primaryOf(int device) {
    const bool wasActive = hasPrimary(device);
    ContextHandle handle = nullptr;
    check(driver().retainPrimary(&handle, device), "starting a GPU");
    if (wasActive) driver().releasePrimary(device);
    return handle;
}

}  // namespace

Context::Context(ContextHandle handle, uint64_t id) : handle_(handle), id_(id) {
    const ContextScope scope(handle);
    check(driver().currentDevice(&device_), "finding a context's GPU");
    check(despiteCapture([&] { return cudaHostAlloc(&witness_, 1, cudaHostAllocDefault); }), "entering a context");
    witnessId_ = allocationId(witness_);
    // Registered after CUDA has started, so it runs before CUDA's own handlers.
    [[maybe_unused]] static const int watching = std::atexit([] { exiting = true; });
}

const Context& Context::of(ContextHandle handle) {
    static std::mutex& mutex = *new std::mutex;
    static auto& known = *new std::map<uint64_t, std::unique_ptr<const Context>>;

    unsigned long long id = 0;
    check(driver().contextId(handle, &id), "identifying a context");
    if (!latest || latest->id_ != id) {
        const std::lock_guard lock(mutex);
        auto& context = known[id];
        if (!context) context.reset(new Context(handle, id));
        latest = context.get();
    }
    return *latest;
}

const Context& Context::current() {
    unsigned long long id = 0;
    if (ContextHandle handle = livingCurrent(id)) return latest && id == latest->id_ ? *latest : of(handle);
    setDevice(currentDevice());
    return of(livingCurrent());
}

const Context& Context::forWork(StreamHandle stream, int device, ContextHandle otherwise) {
    if (!isDefault(stream)) {
        ContextHandle handle = nullptr;
        check(driver().streamContext(stream, &handle), "finding a stream's context");
        return of(handle);
    }
    if (device < 0) return current();
    if (ContextHandle handle = livingCurrent(); handle && of(handle).device() == device) return of(handle);
    return of(otherwise ? otherwise : primaryOf(device));
}

bool Context::isAlive() const {
    if (exiting) return false;
    unsigned long long current = 0;  // the cheaper question first
    return (livingCurrent(current) && current == id_) || allocationId(witness_) == witnessId_;
}

void Context::ifAlive(const std::function<void()>& release) const noexcept {
    if (!isAlive() || driver().pushContext(handle_) != CUDA_SUCCESS) return;
    release();
    driver().popContext(nullptr);
}

ContextScope::ContextScope(ContextHandle context) {
    if (!context) return;
    ContextHandle current = nullptr;
    driver().currentContext(&current);
    if (current == context) return;
    check(driver().pushContext(context), "entering a context");
    pushed_ = true;
}

ContextScope::~ContextScope() {
    if (pushed_) driver().popContext(nullptr);
}

void inBorrowedContext(int device, const std::function<void()>& ask) {
    if (livingCurrent() && currentDevice() == device) return ask();
    if (hasPrimary(device)) {
        const ContextScope scope(primaryOf(device));
        return ask();
    }
    ContextHandle made = nullptr;  // it is current from its creation to its destruction
    check(driver().createContext(&made, nullptr, 0, 0, device), "starting a GPU");
    const std::unique_ptr<CUctx_st, decltype(Driver::destroyContext)> temporary(made, driver().destroyContext);
    ask();
}

}  // namespace cv::gpuproc::gpu
