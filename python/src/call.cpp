#include "call.hpp"

#include <algorithm>
#include <climits>

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace cv::gpuproc::python {
namespace {

using Tensor = nb::ndarray<nb::ro>;
using Code = nb::dlpack::dtype_code;

struct Dtype {
    const char* name;
    Code code;
    int depth;

    int values() const { return code == Code::Complex ? 2 : 1; }
    nb::dlpack::dtype dlpack() const { return {uint8_t(code), uint8_t(8 * CV_ELEM_SIZE1(depth) * values()), 1}; }
};

constexpr Dtype kDtypes[] = {
    {"uint8", Code::UInt, CV_8U},          {"int8", Code::Int, CV_8S},       {"uint16", Code::UInt, CV_16U},
    {"int16", Code::Int, CV_16S},          {"int32", Code::Int, CV_32S},     {"float16", Code::Float, CV_16F},
    {"float32", Code::Float, CV_32F},      {"float64", Code::Float, CV_64F}, {"complex64", Code::Complex, CV_32F},
    {"complex128", Code::Complex, CV_64F}, {"bool", Code::Bool, CV_8U}};

template <class Predicate>
const Dtype* findDtype(const Predicate& matches) {
    const Dtype* found = std::find_if(std::begin(kDtypes), std::end(kDtypes), matches);
    return found == std::end(kDtypes) ? nullptr : found;
}

const Dtype& dtypeOf(int type, bool complex) {
    return *findDtype([&](const Dtype& dtype) {
        return dtype.depth == CV_MAT_DEPTH(type) && (dtype.code == Code::Complex) == complex;
    });
}

nb::object helper(const char* name) { return nb::module_::import_("gpuproc._libraries").attr(name); }

std::string textOf(nb::handle object) { return nb::str(object).c_str(); }

/// The tensor is a view: `input.array` keeps the memory alive.
Tensor tensorOf(const Input& input, const char* name) {
    Tensor tensor;
    if (nb::try_cast(input.library.attr("export")(input.array), tensor, false)) return tensor;
    nb::raise_type_error("%s must be a NumPy, PyTorch or CuPy array of numbers in this machine's byte order", name);
}

const Dtype& requireDtype(const Input& input, const Tensor& tensor, const char* name) {
    const Dtype* dtype = findDtype([&](const Dtype& known) { return known.dlpack() == tensor.dtype(); });
    if (!dtype || (dtype->code == Code::Bool && input.layout != Layout::Mask) ||
        (dtype->code == Code::Complex && input.layout < Layout::Rows)) {
        nb::raise_type_error(
            "%s has the dtype %s, which this function does not take; convert it, for example to float32", name,
            textOf(input.array.attr("dtype")).c_str());
    }
    return *dtype;
}

[[noreturn]] void refuseShape(const Input& input, const char* name, const char* wanted) {
    const std::string shape = textOf(input.array.attr("shape"));
    throw nb::value_error(format("%s has the shape %s, but must %s", name, shape.c_str(), wanted).c_str());
}

/// Returns how many of the first axes count rows.
size_t rowAxesOf(const Input& input, const char* name) {
    const size_t axes = input.shape.size();
    if (input.layout >= Layout::Rows) {
        if (axes == 0) refuseShape(input, name, "have an axis");
        return axes == 1 && input.layout == Layout::Columns ? 1 : axes - 1;
    }
    const size_t rowAxes = input.layout == Layout::Stack ? 2 : 1;
    if (axes <= rowAxes || axes > rowAxes + 2) {
        refuseShape(input, name, rowAxes == 2 ? "be (N, H, W) or (N, H, W, C)" : "be (H, W) or (H, W, C)");
    }
    return rowAxes;
}

/// Returns the elements from row to row, or 0 if the array is not evenly spaced, dense rows.
size_t rowStrideOf(const Tensor& tensor, size_t rowAxes) {
    int64_t expected = 1;
    int64_t rowStride = 0;
    for (size_t axis = tensor.ndim(); axis-- > 0;) {
        if (tensor.shape(axis) == 1) continue;
        if (axis < rowAxes && rowStride == 0) rowStride = expected = std::max(expected, tensor.stride(axis));
        if (tensor.stride(axis) != expected) return 0;
        expected *= int64_t(tensor.shape(axis));
    }
    return rowStride == 0 ? expected : rowStride;
}

/// Sets the input's shape and header. Returns false if no header can describe its memory.
bool describe(Input& input, const char* name) {
    const Tensor tensor = tensorOf(input, name);
    const Dtype& dtype = requireDtype(input, tensor, name);
    input.shape.assign(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
    const size_t rowAxes = rowAxesOf(input, name);
    if (tensor.size() == 0) refuseShape(input, name, "not be empty");

    const size_t columns = rowAxes < tensor.ndim() ? tensor.shape(rowAxes) : 1;
    const size_t perPixel = rowAxes + 1 < tensor.ndim() ? input.shape.back() : 1;
    const size_t rows = tensor.size() / columns / perPixel;
    if (perPixel > CV_CN_MAX) refuseShape(input, name, "have its channels last");
    if (rows > INT_MAX || columns > INT_MAX) refuseShape(input, name, "have fewer than 2**31 rows and columns");
    const size_t step = rowStrideOf(tensor, rowAxes) * tensor.itemsize();
    if (step == 0) return false;

    input.count = rowAxes > 1 ? int(rows / tensor.shape(rowAxes - 1)) : 1;
    input.onDevice = tensor.device_type() != nb::device::cpu::value;
    const Size size{int(columns), int(rows)};
    const int type = CV_MAKETYPE(dtype.depth, int(perPixel) * dtype.values());
    void* data = const_cast<void*>(tensor.data());
    if (input.onDevice) {
        input.device = cuda::GpuMat(size, type, data, step);
    } else {
        input.host = Mat(size, type, data, step);
    }
    return true;
}

}  // namespace

int depthOf(nb::handle dtype, int otherwise) {
    if (dtype.is_none()) return otherwise;
    const auto name = nb::cast<std::string>(helper("dtype_name")(dtype));
    const Dtype* found = findDtype([&](const Dtype& known) { return known.name == name; });
    if (found && found == &dtypeOf(found->depth, false)) return found->depth;
    nb::raise_type_error("dtype is %s, but must be a float, or an integer of 8 or 16 bits, or int32", name.c_str());
}

nb::any numpyDtypeOf(int type) {
    return nb::borrow<nb::any>(nb::module_::import_("numpy").attr("dtype")(dtypeOf(type, false).name));
}

nb::object viewOf(const Mat& mat) {
    return nb::cast(nb::ndarray<nb::numpy>(mat.data, {size_t(mat.rows), size_t(mat.cols), size_t(mat.channels())},
                                           ownerOf(mat), {int64_t(mat.step1()), mat.channels(), 1},
                                           dtypeOf(mat.type(), false).dlpack()));
}

nb::capsule ownerOf(const Mat& mat) {
    return {new Mat(mat), [](void* kept) noexcept { delete static_cast<Mat*>(kept); }};
}

Shape Input::shapeFor(Size size, int type) const {
    if (shape.size() == 1) return {size_t(size.area())};
    const size_t outer = layout >= Layout::Rows ? shape.size() - 2 : size_t(layout == Layout::Stack);
    Shape result = shape;
    result[outer] = size.height / count;
    result[outer + 1] = size.width;
    if (layout >= Layout::Rows) return result;
    // One channel has an axis only if the input's one channel has.
    const bool hasAxisOfOne = shape.size() > outer + 2 && shape.back() == 1;
    result.resize(outer + 2);
    if (CV_MAT_CN(type) > 1 || hasAxisOfOne) result.push_back(CV_MAT_CN(type));
    return result;
}

nb::object Input::emptyLike(const Shape& wanted, int depth) const {
    return library.attr("empty")(array, wanted, dtypeOf(depth, false).name);
}

Output::Output(const Input& like, Shape shape) : like_(&like), shape_(std::move(shape)) {
    onDevice = like.onDevice;
    device.allocator = this;
}

Output::Output(const Header& header, nb::handle out) : Header(header), array_(nb::borrow(out)) {}

Output::operator _OutputArray() {
    if (like_) return onDevice ? _OutputArray(device) : _OutputArray(host);
    // A const header has a fixed size and type, so an `out` that does not fit is refused rather than replaced.
    return onDevice ? _OutputArray(std::as_const(device)) : _OutputArray(std::as_const(host));
}

bool Output::allocate(cuda::GpuMat* mat, int rows, int cols, size_t pixelBytes) {
    const nb::gil_scoped_acquire acquire;
    const int type = mat->type();
    array_ =
        like_->library.attr("empty")(like_->array, shapeOf({cols, rows}, type), dtypeOf(type, isComplex(type)).name);
    mat->data = static_cast<uchar*>(nb::cast<nb::ndarray<>>(like_->library.attr("export")(array_)).data());
    mat->step = cols * pixelBytes;
    return true;
}

nb::object Output::result() {
    if (array_.is_valid()) return array_;
    const Shape shape = shapeOf({host.cols, host.rows}, host.type());
    const nb::dlpack::dtype dtype = dtypeOf(host.type(), isComplex(host.type())).dlpack();
    const nb::ndarray<nb::numpy> array(host.data, shape.size(), shape.data(), ownerOf(host), nullptr, dtype);
    return like_->library.attr("from_numpy")(nb::cast(array));
}

const Input& Call::input(nb::handle array, const char* name, Layout layout) {
    Input& input = inputs_.emplace_back();
    input.layout = layout;
    input.library = helper("library_of")(array);
    input.array = input.library.attr("prepare")(array);
    if (!describe(input, name)) {
        input.array = input.library.attr("contiguous")(input.array);
        describe(input, name);
    }
    useStreamOf(input, name);
    return input;
}

const Input& Call::like(nb::handle array, int channels) {
    Input& input = inputs_.emplace_back();
    input.library = helper("library_of")(array);
    input.array = nb::borrow(array);
    input.shape.resize(channels == 1 ? 2 : 3);
    input.onDevice = !array.is_none() && tensorOf(input, "like").device_type() != nb::device::cpu::value;
    useStreamOf(input, "like");
    return input;
}

Output& Call::output(const Out& out, const Input& like, Shape shape) {
    if (!out) return outputs_.emplace_back(like, std::move(shape));
    Input given;
    given.layout = shape.empty() ? like.layout : Layout::Rows;
    given.library = helper("library_of")(*out);
    given.array = *out;
    const bool inRows = describe(given, "out");
    if (!shape.empty() && given.shape != shape) {
        refuseShape(given, "out", ("be " + textOf(nb::tuple(nb::cast(shape)))).c_str());
    }
    nb::ndarray<> writable;
    if (!inRows || !nb::try_cast(given.library.attr("export")(*out), writable, false)) {
        throw nb::value_error("out must be writable, and each of its rows contiguous");
    }
    useStreamOf(given, "out");
    return outputs_.emplace_back(given, *out);
}

void Call::useStreamOf(const Input& input, const char* name) {
    if (!input.onDevice) return;
    if (!gpuLibrary_.is_valid()) {
        gpuLibrary_ = input.library;
        stream_ = static_cast<CUstream_st*>(PyLong_AsVoidPtr(input.library.attr("stream")(input.array).ptr()));
    } else if (!gpuLibrary_.type().is(input.library.type())) {
        nb::raise_type_error(
            "%s belongs to another library than the call's other GPU arrays, and so to another "
            "stream; convert it with from_dlpack()",
            name);
    }
}

}  // namespace cv::gpuproc::python
