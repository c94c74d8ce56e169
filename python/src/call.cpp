#include "call.hpp"

#include <algorithm>
#include <climits>
#include <functional>
#include <numeric>

namespace cv::gpuproc::python {
namespace {

using Code = Dtype::Code;

bool takesBool(Layout layout) { return layout == Layout::Mask || layout == Layout::MaskStack; }
bool isStack(Layout layout) { return layout == Layout::Stack || layout == Layout::MaskStack; }

const Dtype& requireDtype(const Input& input, const char* name) {
    const Dtype* dtype = findDtype(input.tensor.dtype);
    if (!dtype || (dtype->code == Code::Bool && !takesBool(input.layout)) ||
        (dtype->code == Code::Complex && input.layout < Layout::Rows)) {
        nb::raise_type_error(
            "%s has the dtype %s, which this function does not take; convert it, for example to float32", name,
            nameOf(input.tensor.dtype).c_str());
    }
    return *dtype;
}

std::string textOf(const Shape& shape) { return nb::str(nb::handle(tupleOf(shape))).c_str(); }

[[noreturn]] void refuseShape(const Shape& shape, const char* name, const char* wanted) {
    throw nb::value_error(format("%s has the shape %s, but must %s", name, textOf(shape).c_str(), wanted).c_str());
}

/// Returns how many of the first axes count rows.
size_t rowAxesOf(const Input& input, const char* name) {
    const size_t axes = input.shape.size();
    if (input.layout >= Layout::Rows) {
        if (axes == 0) refuseShape(input.shape, name, "have an axis");
        return axes == 1 && input.layout == Layout::Columns ? 1 : axes - 1;
    }
    const size_t rowAxes = isStack(input.layout) ? 2 : 1;
    if (axes <= rowAxes || axes > rowAxes + 2) {
        refuseShape(input.shape, name, rowAxes == 2 ? "be (N, H, W) or (N, H, W, C)" : "be (H, W) or (H, W, C)");
    }
    return rowAxes;
}

/// Returns the elements from row to row, or 0 if the array is not evenly spaced, dense rows.
size_t rowStrideOf(const Tensor& tensor, size_t rowAxes) {
    int64_t expected = 1;
    int64_t rowStride = 0;
    for (size_t axis = tensor.ndim; axis-- > 0;) {
        if (tensor.shape[axis] == 1) continue;
        if (axis < rowAxes && rowStride == 0) rowStride = expected = std::max(expected, tensor.strides[axis]);
        if (tensor.strides[axis] != expected) return 0;
        expected *= tensor.shape[axis];
    }
    return rowStride == 0 ? expected : rowStride;
}

/// Sets the input's shape and header from its tensor. Returns false if no header can describe that memory.
bool describe(Input& input, const char* name) {
    const Tensor& tensor = input.tensor;
    const Dtype& dtype = requireDtype(input, name);
    input.shape.assign(tensor.shape, tensor.shape + tensor.ndim);
    const Shape& shape = input.shape;
    const size_t rowAxes = rowAxesOf(input, name);
    const size_t rows = std::accumulate(shape.data(), shape.data() + rowAxes, size_t{1}, std::multiplies());
    const size_t columns = rowAxes < shape.size() ? shape[rowAxes] : 1;
    const size_t perPixel = rowAxes + 1 < shape.size() ? shape.back() : 1;
    if (rows == 0 || columns == 0 || perPixel == 0) refuseShape(shape, name, "not be empty");
    if (perPixel > CV_CN_MAX) refuseShape(shape, name, "have its channels last");
    if (rows > INT_MAX || columns > INT_MAX) refuseShape(shape, name, "have fewer than 2**31 rows and columns");
    if (!tensor.data) nb::raise_type_error("%s has no memory of its own", name);
    const size_t step = rowStrideOf(tensor, rowAxes) * dtype.bytes();
    if (step == 0) return false;

    input.count = rowAxes > 1 ? int(rows / shape[rowAxes - 1]) : 1;
    input.point({int(columns), int(rows)}, CV_MAKETYPE(dtype.depth, int(perPixel) * dtype.values()), tensor.first(),
                step, tensor.onDevice());
    return true;
}

/// Returns one entry along the first axis, which is valid as long as the whole is.
Tensor entryOf(const Tensor& stack, int64_t index) {
    uchar* first = stack.first() + index * stack.strides[0] * (stack.dtype.bits / 8);
    return {{first, stack.device, stack.ndim - 1, stack.dtype, stack.shape + 1, stack.strides + 1}, {}};
}

}  // namespace

nb::object viewOf(const Mat& mat) {
    return nb::cast(nb::ndarray<nb::numpy>(mat.data, {size_t(mat.rows), size_t(mat.cols), size_t(mat.channels())},
                                           ownerOf(mat), {int64_t(mat.step1()), mat.channels(), 1},
                                           dtypeOf(mat.type()).dlpack()));
}

nb::capsule ownerOf(const Mat& mat) {
    return {new Mat(mat), [](void* kept) noexcept { delete static_cast<Mat*>(kept); }};
}

void Header::point(Size size, int type, uchar* data, size_t step, bool isOnDevice) {
    onDevice = isOnDevice;
    if (onDevice) {
        device = cuda::GpuMat(size, type, data, step);
    } else {
        host = Mat(size, type, data, step);
    }
}

std::vector<Header> Header::images(int count) const {
    std::vector<Header> parts(count);
    const int rows = size().height / count;
    const size_t step = onDevice ? device.step : host.step;
    uchar* first = onDevice ? device.data : host.data;
    for (int index = 0; index < count; ++index) {
        parts[index].point({size().width, rows}, type(), first + size_t(index) * rows * step, step, onDevice);
    }
    return parts;
}

Shape Input::shapeFor(Size size, int type) const {
    if (shape.size() == 1) return {size_t(size.area())};
    const size_t outer = layout >= Layout::Rows ? shape.size() - 2 : size_t(isStack(layout));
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
    const nb::object made = library->allocate(array, tensor, wanted, dtypeOf(depth)).first;
    return library->isForeign() ? library->adopt(made) : made;
}

Output::Output(const Input& like, Shape shape) : like_(&like), shape_(std::move(shape)) {
    onDevice = like.onDevice;
    device.allocator = this;
}

Output::Output(const Input& given, nb::handle out) : Header(given), shape_(given.shape), array_(nb::borrow(out)) {}

Output::operator _OutputArray() {
    if (!like_) return fixed();
    return onDevice ? _OutputArray(device) : _OutputArray(host);
}

std::vector<Header> Output::images(const Input& like, Size size) {
    const int64_t rows = int64_t{size.height} * like.count;
    if (size.empty() || rows > INT_MAX) {
        throw nb::value_error("dsize must be positive, and the results must have fewer than 2**31 rows in all");
    }
    const Size whole(size.width, int(rows));
    if (!like_) {
        const Shape wanted = like.shapeFor(whole, like.type());
        if (shape_ != wanted) refuseShape(shape_, "out", ("be " + textOf(wanted)).c_str());
    } else if (onDevice) {
        point(whole, like.type(), allocateArray(whole, like.type()), Mat::AUTO_STEP, true);
    } else {
        host.create(whole, like.type());
    }
    return Header::images(like.count);
}

uchar* Output::allocateArray(Size size, int type) {
    uchar* first = nullptr;
    std::tie(array_, first) =
        like_->library->allocate(like_->array, like_->tensor, shapeOf(size, type), dtypeOf(type, isComplex(type)));
    return first;
}

bool Output::allocate(cuda::GpuMat* mat, int rows, int cols, size_t pixelBytes) {
    const nb::gil_scoped_acquire acquire;
    mat->data = allocateArray({cols, rows}, mat->type());
    mat->step = cols * pixelBytes;
    return true;
}

nb::object Output::result() {
    if (array_.is_valid()) return like_ && like_->library->isForeign() ? like_->library->adopt(array_) : array_;
    const Shape shape = shapeOf({host.cols, host.rows}, host.type());
    const nb::dlpack::dtype dtype = dtypeOf(host.type(), isComplex(host.type())).dlpack();
    const nb::ndarray<nb::numpy> array(host.data, shape.size(), shape.data(), ownerOf(host), nullptr, dtype);
    return like_->library->adopt(nb::cast(array));
}

Input& Call::read(nb::handle array, const char* name) {
    Input& input = inputs_.emplace_back(inputs_.get_allocator().resource());
    input.library = &Library::of(array);
    input.array = nb::borrow(array);
    input.tensor = input.library->read(input.array, name);
    return input;
}

const Input& Call::input(nb::handle array, const char* name, Layout layout) {
    Input& input = read(array, name);
    input.layout = layout;
    if (!describe(input, name)) {
        input.tensor = input.library->readContiguous(input.array, name);
        describe(input, name);
    }
    useStreamOf(input);
    return input;
}

std::vector<const Input*> Call::images(nb::handle stack) {
    constexpr int kMostChannels = 4;
    constexpr const char* kName = "an image";
    Input& whole = read(stack, "images");
    if (whole.tensor.ndim < 3 || (whole.tensor.ndim == 3 && whole.tensor.shape[2] <= kMostChannels)) {
        throw nb::type_error("a list of images is wanted, but this array is one image; write [image]");
    }
    std::vector<const Input*> images(whole.tensor.shape[0]);
    for (size_t index = 0; index < images.size(); ++index) {
        Input& image = inputs_.emplace_back(inputs_.get_allocator().resource());
        image.tensor = entryOf(whole.tensor, int64_t(index));
        if (!describe(image, kName)) {  // all have the same strides, so this is the first
            whole.tensor = whole.library->readContiguous(whole.array, kName);
            image.tensor = entryOf(whole.tensor, 0);
            describe(image, kName);
        }
        image.library = whole.library;
        image.array = whole.array;
        images[index] = &image;
    }
    useStreamOf(whole);
    return images;
}

const Input& Call::like(const Input& other, int channels) {
    Input& input = inputs_.emplace_back(other);
    input.layout = Layout::Image;
    input.count = 1;
    input.shape.assign(channels == 1 ? 2 : 3, 0);
    return input;
}

const Input& Call::like(nb::handle array, int channels) {
    Input& input = read(array.is_none() ? nb::tuple() : array, "like");
    input.onDevice = input.tensor.onDevice();
    useStreamOf(input);
    return like(input, channels);
}

Output& Call::output(const Out& out, const Input& like, Shape shape) {
    if (!out) return outputs_.emplace_back(like, std::move(shape));
    Input& given = inputs_.emplace_back(inputs_.get_allocator().resource());
    given.layout = shape.empty() ? like.layout : Layout::Rows;
    given.library = &Library::of(*out);
    given.array = *out;
    given.tensor = given.library->write(given.array);
    const bool inRows = describe(given, "out");
    if (!shape.empty() && given.shape != shape) refuseShape(given.shape, "out", ("be " + textOf(shape)).c_str());
    if (!inRows) throw nb::value_error("out must be writable, and each of its rows contiguous");
    useStreamOf(given);
    return outputs_.emplace_back(given, *out);
}

void Call::useStreamOf(const Input& input) {
    if (!input.tensor.onDevice()) return;
    // PyTorch and CuPy have one current stream for each GPU, and a call's arrays are all on one GPU.
    if (!input.library->isForeign() && std::exchange(latestGpuLibrary_, input.library) == input.library) return;
    streams_.add(input.tensor.first(), input.library->streamOf(input.array, input.tensor), input.library->isForeign());
}

}  // namespace cv::gpuproc::python
