#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** A GpuMat that owns its GPU memory even where OpenCV was built without CUDA.
 *
 * As with cv::Mat, copies and ROIs share the pixels, which live as long as one of them does. A plain GpuMat copied
 * from it is only a view. Allocating and freeing may wait for the GPU, as cudaMalloc and cudaFree do, so keep arrays
 * from frame to frame.
 */
class CV_EXPORTS DeviceMat : public cuda::GpuMat {
public:
    DeviceMat();
    DeviceMat(Size size, int type);
    DeviceMat(int rows, int cols, int type);
    /** Makes a copy of any array on the GPU. */
    explicit DeviceMat(InputArray src, const Executor& executor = {});
    DeviceMat(const DeviceMat& other);
    DeviceMat& operator=(const DeviceMat& other);
    ~DeviceMat();

    /** Allocates continuous memory on the current device, unless the size and type already match. */
    void create(Size size, int type);
    void create(int rows, int cols, int type);
    void release();

    /** Tells whether its memory went with its CUDA context, as at cudaDeviceReset. It is then refused as an input, and
     * gets new memory as an output.
     */
    bool isLost() const;

    void upload(InputArray src, const Executor& executor = {});
    void download(OutputArray dst, const Executor& executor = {}) const;
    DeviceMat clone(const Executor& executor = {}) const;

    /** These do as cv::Mat's, with any OpenCV. `dst` and `mask` may be arrays of any kind. A mask is 8U, with one
     * channel or the array's number.
     */
    DeviceMat& setTo(const Scalar& value, const Executor& executor = {});
    DeviceMat& setTo(const Scalar& value, InputArray mask, const Executor& executor = {});
    void copyTo(OutputArray dst, const Executor& executor = {}) const;
    void copyTo(OutputArray dst, InputArray mask, const Executor& executor = {}) const;
    void convertTo(OutputArray dst, int rtype, const Executor& executor = {}) const;
    void convertTo(OutputArray dst, int rtype, double alpha, const Executor& executor = {}) const;
    void convertTo(OutputArray dst, int rtype, double alpha, double beta, const Executor& executor = {}) const;

    DeviceMat operator()(Rect roi) const;
    DeviceMat rowRange(int begin, int end) const;
    DeviceMat colRange(int begin, int end) const;

private:
    struct Memory;

    std::shared_ptr<const Memory> memory_;
};

/** Copies an array of any kind to an array of any kind. */
CV_EXPORTS void copy(InputArray src, OutputArray dst, const Executor& executor = {});

/** Returns a cv::Mat in page-locked memory, which travels to and from the GPU with no staging copy.
 *
 * With no usable GPU it is an ordinary Mat. Like any Mat, it gets new, ordinary memory if it is resized.
 */
CV_EXPORTS Mat pinnedMat(Size size, int type);

/** A function's list of inputs: a std::vector of Mat, GpuMat or DeviceMat, or a mix in braces. */
class InputList {
public:
    template <class Array>
    InputList(const std::vector<Array>& arrays) : arrays_(arrays.begin(), arrays.end()) {}
    InputList(std::initializer_list<_InputArray> arrays) : arrays_(arrays) {}

    size_t size() const { return arrays_.size(); }
    InputArray operator[](size_t index) const { return arrays_[index]; }

private:
    std::vector<_InputArray> arrays_;
};

/** A function's list of outputs: a std::vector of Mat, GpuMat or DeviceMat, which the function resizes. */
class OutputList {
public:
    template <class Array>
    OutputList(std::vector<Array>& arrays)
        : size_(arrays.size()), resize_([&arrays](size_t count) {
              arrays.resize(count);
              return std::vector<_OutputArray>(arrays.begin(), arrays.end());
          }) {}

    /** Returns the length that the vector had when it was passed. */
    size_t size() const { return size_; }
    std::vector<_OutputArray> resize(size_t count) const { return resize_(count); }

private:
    size_t size_;
    std::function<std::vector<_OutputArray>(size_t)> resize_;
};

}  // namespace cv::gpuproc
