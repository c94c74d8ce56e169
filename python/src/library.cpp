#include "library.hpp"

#include <algorithm>
#include <unordered_map>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "device_array.hpp"

namespace cv::gpuproc::python {

/// DLPack's table of C functions, `__dlpack_c_exchange_api__`, as its versions from 1.3 on lay it out. It tells an
/// array's memory and its library's stream without running any Python.
struct Library::Exchange {
    uint32_t major;
    uint32_t minor;
    const Exchange* earlierVersion;
    void (*owningFunctions[3])();
    int (*describe)(PyObject* array, nb::dlpack::dltensor* tensor);  ///< May be null.
    int (*currentStream)(int32_t deviceType, int32_t device, CUstream_st** stream);
};

namespace {

using Code = Dtype::Code;

[[noreturn]] void refuseArray(const char* name) {
    nb::raise_type_error(
        "%s must be an array of numbers in this machine's byte order: NumPy's, PyTorch's, CuPy's, JAX's, or one with "
        "__dlpack__ or __cuda_array_interface__",
        name);
}

[[noreturn]] void refuseReadOnly() { throw nb::value_error("out is read-only, but must be writable"); }

bool isInterface(nb::handle exported) {
    return nb::isinstance<nb::dict>(exported) && nb::borrow<nb::dict>(exported).contains("typestr");
}

nb::ndarray<nb::ro> loanByInterface(const nb::dict& interface, const char* name, bool writable) {
    const nb::object dtype = nb::module_::import_("numpy").attr("dtype")(interface["typestr"]);
    const size_t code = std::string_view("iuf..cb").find(nb::str(dtype.attr("kind")).c_str());  // DLPack's order
    if (code == std::string_view::npos || !nb::cast<bool>(dtype.attr("isnative"))) refuseArray(name);
    if (writable && nb::cast<bool>(nb::bool_(interface["data"][1]))) refuseReadOnly();

    const auto shape = nb::cast<Shape>(interface["shape"]);
    const auto bytes = nb::cast<int64_t>(dtype.attr("itemsize"));
    auto strides = nb::cast<std::optional<std::vector<int64_t>>>(interface.get("strides", nb::none()));
    if (strides) {
        if (strides->size() != shape.size()) refuseArray(name);
        for (int64_t& stride : *strides) {
            if (stride % bytes != 0) throw nb::value_error(format("%s has a stride that splits a value", name).c_str());
            stride /= bytes;
        }
    }
    return {PyLong_AsVoidPtr(nb::int_(interface["data"][0]).ptr()),
            shape.size(),
            shape.data(),
            nb::handle(),
            strides ? strides->data() : nullptr,
            {uint8_t(code), uint8_t(8 * bytes), 1},
            nb::device::cuda::value};
}

Tensor tensorOver(nb::ndarray<nb::ro> loan) {
    return {{const_cast<void*>(loan.data()),
             {loan.device_type(), loan.device_id()},
             int32_t(loan.ndim()),
             loan.dtype(),
             const_cast<int64_t*>(loan.shape_ptr()),
             const_cast<int64_t*>(loan.stride_ptr())},
            std::move(loan)};
}

}  // namespace

nb::tuple tupleOf(const Shape& shape) {
    auto tuple = nb::steal<nb::tuple>(PyTuple_New(Py_ssize_t(shape.size())));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        PyTuple_SetItem(tuple.ptr(), Py_ssize_t(axis), nb::int_(shape[axis]).release().ptr());
    }
    return tuple;
}

nb::handle libraries() {
    static nb::handle module;  // no initialiser, whose lock could meet the GIL that the import lets go
    if (!module.is_valid()) module = nb::module_::import_("gpuproc._libraries").release();
    return module;
}

bool Tensor::onDevice() const {
    return device.device_type != nb::device::cpu::value && device.device_type != nb::device::cuda_host::value;
}

Library::Library(nb::handle description)
    : isForeign_(nb::cast<bool>(description.attr("is_foreign"))),
      arrayType_(description.attr("array_type")),
      prepare_(description.attr("prepare")),
      prepareOut_(description.attr("prepare_out")),
      export_(description.attr("export")),
      contiguous_(description.attr("contiguous")),
      stream_(description.attr("stream")),
      empty_(description.attr("empty")),
      allocator_(description.attr("allocator")),
      adopt_(description.attr("adopt")) {
    constexpr const char* kCapsule = "dlpack_exchange_api";
    const nb::object table = nb::getattr(arrayType_, "__dlpack_c_exchange_api__", nb::none());
    if (!nb::cast<bool>(description.attr("uses_exchange")) || !PyCapsule_IsValid(table.ptr(), kCapsule)) return;
    const auto* exchange = static_cast<const Exchange*>(PyCapsule_GetPointer(table.ptr(), kCapsule));
    if (exchange->major == 1 && exchange->describe) exchange_ = exchange;
}

const Library& Library::of(nb::handle array) {
    // Under the GIL. Both last as long as the process, and so do their keys.
    static auto& byDescription = *new std::unordered_map<PyObject*, Library>;
    static auto& byType = *new std::unordered_map<PyObject*, const Library*>;
    if (const auto found = byType.find(array.type().ptr()); found != byType.end()) return *found->second;

    const nb::object description = libraries().attr("library_of")(array);
    auto found = byDescription.find(description.ptr());
    if (found == byDescription.end()) {
        found = byDescription.emplace(description.ptr(), Library(description)).first;
        byType.emplace(found->second.arrayType_.ptr(), &found->second);
    }
    return found->second;
}

Tensor Library::tensorOf(nb::handle array, const char* name, bool writable) const {
    Tensor tensor;
    if (exchanges(array)) {
        if (exchange_->describe(array.ptr(), &tensor) != 0) {
            nb::python_error cause;
            nb::raise_from(cause, PyExc_TypeError, "%s must be a dense tensor on the host or a GPU", name);
        }
    } else if (const nb::object exported = export_(array); isForeign_ && isInterface(exported)) {
        tensor = tensorOver(loanByInterface(nb::borrow<nb::dict>(exported), name, writable));
    } else if (nb::ndarray<> loan; writable && nb::try_cast(exported, loan, false)) {
        tensor = tensorOver(nb::ndarray<nb::ro>(loan));
    } else if (nb::ndarray<nb::ro> readOnly; nb::try_cast(exported, readOnly, false)) {
        if (writable) refuseReadOnly();
        tensor = tensorOver(std::move(readOnly));
    } else {
        refuseArray(name);
    }
    const int kind = tensor.device.device_type;
    if (tensor.onDevice() && kind != nb::device::cuda::value && kind != nb::device::cuda_managed::value) {
        nb::raise_type_error("%s is on DLPack's kind of device %d, but must be on the host or an NVIDIA GPU", name,
                             kind);
    }
    return tensor;
}

Tensor Library::read(nb::object& array, const char* name) const {
    if (!exchanges(array)) {
        array = prepare_(array);
        return tensorOf(array, name);
    }
    Tensor tensor = tensorOf(array, name);
    // Integers have no gradient and no lazy sign, so there is nothing to prepare.
    if (Code(tensor.dtype.code) == Code::UInt || Code(tensor.dtype.code) == Code::Int) return tensor;
    if (nb::object prepared = prepare_(array); !prepared.is(array)) {
        array = std::move(prepared);
        tensor = tensorOf(array, name);
    }
    return tensor;
}

Tensor Library::write(nb::object& array) const {
    array = prepareOut_(array);
    return tensorOf(array, "out", true);
}

Tensor Library::readContiguous(nb::object& array, const char* name) const {
    array = contiguous_(array);
    if (!array.is_none()) return tensorOf(array, name);
    throw nb::value_error(
        format("%s has rows that are not contiguous or not evenly spaced; make a contiguous copy with its library",
               name)
            .c_str());
}

std::optional<CUstream_st*> Library::streamOf(nb::handle array, const Tensor& tensor) const {
    CUstream_st* stream = nullptr;
    if (exchanges(array)) {
        if (exchange_->currentStream(tensor.device.device_type, tensor.device.device_id, &stream) != 0) {
            throw nb::python_error();
        }
        return stream;
    }
    const nb::object number = stream_(array);
    if (number.is_none()) return {};
    return streamNumbered(nb::cast<uintptr_t>(number));
}

nb::object Library::allocatorFor(nb::handle like, const Tensor& tensor, const Shape& shape, const Dtype& dtype) const {
    constexpr size_t kMostKept = 256;
    const Dtype* const type = &dtype;
    const auto key = std::tie(tensor.device.device_type, tensor.device.device_id, type, shape);
    if (const auto found = allocators_.find(key); found != allocators_.end()) return found->second;
    nb::object allocator = allocator_(like, tupleOf(shape), dtype.word());
    if (allocators_.size() == kMostKept) allocators_.clear();
    allocators_.emplace(key, allocator);
    return allocator;
}

std::pair<nb::object, uchar*> Library::allocate(nb::handle like, const Tensor& tensor, const Shape& shape,
                                                const Dtype& dtype) const {
    if (isForeign_ && tensor.onDevice()) {
        DeviceArray array(shape, dtype, tensor.first());
        uchar* first = array.data();
        return {nb::cast(std::move(array)), first};
    }
    nb::object array =
        exchanges(like) ? allocatorFor(like, tensor, shape, dtype)() : empty_(like, tupleOf(shape), dtype.word());
    const bool isEmpty = std::count(shape.begin(), shape.end(), 0) > 0;
    uchar* first = isEmpty ? nullptr : tensorOf(array, "the result").first();
    return {std::move(array), first};
}

bool isArray(nb::handle object) {
    if (PyList_CheckExact(object.ptr()) || PyTuple_CheckExact(object.ptr()) || object.is_type()) return false;
    return nb::hasattr(object, "shape") || nb::hasattr(object, "__dlpack__") ||
           nb::hasattr(object, "__cuda_array_interface__");
}

Shape shapeOfArray(nb::handle object) {
    if (!isArray(object)) return {};
    if (Shape shape; nb::try_cast(nb::getattr(object, "shape", nb::none()), shape)) return shape;
    nb::object array = nb::borrow(object);
    const Tensor tensor = Library::of(object).read(array, "an array");
    return {tensor.shape, tensor.shape + tensor.ndim};
}

}  // namespace cv::gpuproc::python
