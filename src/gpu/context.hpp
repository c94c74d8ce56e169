// CUDA contexts. A GPU has a primary one, which cudaDeviceReset replaces, and video decoders make others beside it.
// Memory, streams, events and plans each belong to one context, and are gone when it is destroyed.
#pragma once

#include <cstdint>
#include <functional>

#include "gpu/portable.hpp"

struct CUctx_st;

namespace cv::gpuproc::gpu {

using ContextHandle = CUctx_st*;

/// One life of a context. Handles are reused, but these objects never are, and they last as long as the process.
class Context {
public:
    /// `handle` is a living context's.
    static const Context& of(ContextHandle handle);
    /// The calling thread's. If it has none, its current GPU's primary context is made current.
    static const Context& current();
    /// Where work on `stream` runs. For a default stream that is the thread's context if it is on GPU `device`, which
    /// may be -1 for any. If it is not, it is `otherwise`, or failing that the GPU's primary context.
    static const Context& forWork(StreamHandle stream, int device, ContextHandle otherwise);

    ContextHandle handle() const { return handle_; }
    int device() const { return device_; }
    bool isAlive() const;

    /// Calls `release` within the context, unless that has been destroyed with all that it owned.
    void ifAlive(const std::function<void()>& release) const noexcept;

private:
    Context(ContextHandle handle, uint64_t id);

    ContextHandle handle_;
    uint64_t id_;
    int device_ = 0;
    // A destroyed context's handle may not be used even to ask about it. Any address may, so this byte of the
    // context's memory tells: once it is gone, or is part of another allocation, so is the context.
    void* witness_ = nullptr;
    uint64_t witnessId_ = 0;
};

/// Makes a context current for a scope. Null changes nothing.
class ContextScope {
public:
    explicit ContextScope(ContextHandle context);
    explicit ContextScope(const Context* context) : ContextScope(context ? context->handle() : nullptr) {}
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    bool pushed_ = false;
};

/// Calls `ask` within some context on a GPU. If the process has none there, it has none afterwards either.
void inBorrowedContext(int device, const std::function<void()>& ask);

/// Whether a handle stands for a stream of whichever context is current: null, cudaStreamLegacy or cudaStreamPerThread.
inline bool isDefault(StreamHandle stream) { return reinterpret_cast<uintptr_t>(stream) <= 2; }

}  // namespace cv::gpuproc::gpu
