#pragma once

#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>

struct CUstream_st;  // cudaStream_t points to this

namespace cv::gpuproc {

/** Where an operation runs. Every back end takes every kind of array, and copies it over if it has to. */
enum class Backend {
    Auto,  //!< The GPU for device arrays; for host arrays whichever side finishes sooner, transfers included.
    Cpu,
    Cuda,  //!< Never falls back: with no usable GPU the call throws and says why.
};

/** Owns a non-blocking CUDA stream in the current CUDA context. Unlike cv::cuda::Stream it works with any OpenCV. */
class CV_EXPORTS Stream {
public:
    Stream();
    Stream(Stream&& other) noexcept;
    Stream& operator=(Stream&& other) noexcept;
    ~Stream();

    /** Returns the cudaStream_t. */
    CUstream_st* handle() const { return handle_; }

    /** Waits for everything queued so far. */
    void synchronize() const;

private:
    CUstream_st* handle_ = nullptr;
    const void* context_ = nullptr;
};

/** The last argument of every operation: a back end, a stream, or both.
 *
 * A stream alone means Backend::Cuda; a back end alone means CUDA's default stream. Device outputs are ordered on
 * the stream. Host outputs are complete on return, and host inputs may be changed on return.
 */
class CV_EXPORTS Executor {
public:
    Executor(Backend backend = Backend::Auto) : backend_(backend) {}
    Executor(CUstream_st* stream) : backend_(Backend::Cuda), stream_(stream) {}
    Executor(const Stream& stream) : Executor(stream.handle()) {}
    Executor(const cuda::Stream& stream) : Executor(static_cast<CUstream_st*>(stream.cudaPtr())) {}
    Executor(Backend backend, const Executor& stream) : backend_(backend), stream_(stream.stream_) {}

    Backend backend() const { return backend_; }
    CUstream_st* stream() const { return stream_; }

private:
    Backend backend_;
    CUstream_st* stream_ = nullptr;
};

}  // namespace cv::gpuproc
