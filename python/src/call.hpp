// One call from Python: its arrays as OpenCV headers over their own memory, its stream, and its results.
#pragma once

#include <functional>
#include <list>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include <opencv2/gpuproc.hpp>

#include "library.hpp"
#include "streams.hpp"

namespace cv::gpuproc::python {

/// Any object, which the stubs call _Array: arguments and results that have it are of one kind.
class Array : public nb::object {
public:
    static constexpr auto Name = nb::detail::const_name("_Array");
    static bool check_(nb::handle) { return true; }

    using nb::object::object;
    Array(nb::object array) : nb::object(std::move(array)) {}
};

using Out = std::optional<Array>;

/// An argument whose kind the result does not follow.
using Any = nb::object;

/// How an array's axes become rows, columns and channels.
enum class Layout {
    Image,      ///< (H, W) or (H, W, C).
    Mask,       ///< An image that may be of bool.
    Stack,      ///< (N, H, W) or (N, H, W, C): images one below the other.
    MaskStack,  ///< A stack that may be of bool.
    Rows,       ///< (..., H, W), real or complex, one below the other; (n,) is a row.
    Columns,    ///< The same, but (n,) is a column.
};

/// Returns a NumPy array of the shape (H, W, C) over the same pixels, which it keeps alive.
nb::object viewOf(const Mat& mat);

/// Returns an object that keeps the pixels alive.
nb::capsule ownerOf(const Mat& mat);

/// A header over an array's memory.
struct Header {
    Mat host;
    cuda::GpuMat device;
    bool onDevice = false;

    void point(Size size, int type, uchar* data, size_t step, bool isOnDevice);
    Size size() const { return onDevice ? device.size() : host.size(); }
    int type() const { return onDevice ? device.type() : host.type(); }
    /// Returns the images that lie one below the other.
    std::vector<Header> images(int count) const;

    operator _InputArray() const { return onDevice ? _InputArray(device) : _InputArray(host); }
    /// A const header has a fixed size and type, so a result that does not fit is refused.
    _OutputArray fixed() const { return onDevice ? _OutputArray(device) : _OutputArray(host); }
};

struct Input : Header {
    explicit Input(std::pmr::memory_resource* memory) : shape(memory) {}

    nb::object array;
    const Library* library = nullptr;
    Tensor tensor;
    Layout layout = Layout::Image;
    Shape shape;
    int count = 1;  ///< How many images lie one below the other.

    /// Returns the shape of a result of this size and type that has the same axes.
    Shape shapeFor(Size size, int type) const;
    /// Returns a new array of the same kind.
    nb::object emptyLike(const Shape& wanted, int depth) const;
};

/// The caller's `out`, or else an array of the same kind as `like`, made once the library knows its size.
class Output : private Header, private cuda::GpuMat::Allocator {
public:
    Output(const Input& like, Shape shape);
    Output(const Input& given, nb::handle out);

    operator _OutputArray();
    /// For a result with an image of this size for each of the stack `like`: returns them, to be written one by one.
    std::vector<Header> images(const Input& like, Size size);
    nb::object result();

private:
    uchar* allocateArray(Size size, int type);
    bool allocate(cuda::GpuMat* mat, int rows, int cols, size_t pixelBytes) override;
    void free(cuda::GpuMat*) override {}
    Shape shapeOf(Size size, int type) const { return shape_.empty() ? like_->shapeFor(size, type) : shape_; }
    bool isComplex(int type) const { return like_->layout >= Layout::Rows && CV_MAT_CN(type) == 2; }

    const Input* like_ = nullptr;
    Shape shape_;
    nb::object array_;
};

class Call {
public:
    explicit Call(Backend backend = Backend::Auto) : backend_(backend) {}

    /// Copies the array only if its pixels are not in rows.
    const Input& input(nb::handle array, const char* name, Layout layout = Layout::Image);

    /// Returns the images along an array's first axis, which need not be evenly spaced rows. It refuses an array that
    /// is one image, whose rows would pass for images.
    std::vector<const Input*> images(nb::handle stack);

    /// Stands for an image of another's kind with these channels.
    const Input& like(const Input& other, int channels);
    /// The same in a call that has no input. None means NumPy.
    const Input& like(nb::handle array, int channels);

    /// `shape` is for a result whose axes are not those of `like`.
    Output& output(const Out& out, const Input& like, Shape shape = {});

    /// Calls `function(arguments..., executor)` without the GIL.
    template <class Function, class... Arguments>
    auto run(const Function& function, Arguments&&... arguments) const {
        const nb::gil_scoped_release release;
        const auto work = [&] {
            return std::invoke(function, std::forward<Arguments>(arguments)..., Executor(backend_, streams_.working()));
        };
        streams_.begin();
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            streams_.end();
        } else {
            auto result = work();
            streams_.end();
            return result;
        }
    }

    template <class Object, class... Arguments>
    void construct(Object* place, const Arguments&... arguments) const {
        run([&](const Executor& executor) { new (place) Object(arguments..., executor); });
    }

private:
    Input& read(nb::handle array, const char* name);
    void useStreamOf(const Input& input);

    Backend backend_;
    CallStreams streams_;
    const Library* latestGpuLibrary_ = nullptr;
    std::pmr::monotonic_buffer_resource memory_;  // so that a list of frames does not allocate for each
    std::pmr::list<Input> inputs_{&memory_};
    std::pmr::list<Output> outputs_{&memory_};
};

/// The usual call: `function(src, dst, arguments..., executor)`.
template <class Function, class... Arguments>
nb::object onImage(Backend backend, nb::handle src, const Out& out, const Function& function,
                   const Arguments&... arguments) {
    Call call(backend);
    const Input& in = call.input(src, "src");
    Output& dst = call.output(out, in);
    call.run(function, in, dst, arguments...);
    return dst.result();
}

}  // namespace cv::gpuproc::python
