// An array's library, as gpuproc/_libraries.py describes it, and the memory that its arrays lie in.
#pragma once

#include <map>
#include <memory_resource>
#include <optional>
#include <vector>

#include <opencv2/gpuproc/executor.hpp>

#include "dtype.hpp"

namespace cv::gpuproc::python {

using Shape = std::pmr::vector<size_t>;

nb::tuple tupleOf(const Shape& shape);

/// The module gpuproc._libraries.
nb::handle libraries();

/// Where an array's values lie. It is valid while the array is alive and unchanged.
struct Tensor : nb::dlpack::dltensor {
    uchar* first() const { return static_cast<uchar*>(data) + byte_offset; }
    bool onDevice() const;

    nb::ndarray<nb::ro> loan;  ///< What an export gave, whose producer keeps the memory until it is dropped.
};

class Library {
public:
    static const Library& of(nb::handle array);

    /// Whether its GPU arrays are only lent, so that gpuproc has to choose a stream and allocate the results.
    bool isForeign() const { return isForeign_; }

    /// These replace `array` with the form that the other methods take.
    Tensor read(nb::object& array, const char* name) const;
    Tensor write(nb::object& array) const;
    Tensor readContiguous(nb::object& array, const char* name) const;

    /// Returns the stream that a GPU array is used on, if that is known.
    std::optional<CUstream_st*> streamOf(nb::handle array, const Tensor& tensor) const;

    /// Returns a new array where `like` lies, and its first value.
    std::pair<nb::object, uchar*> allocate(nb::handle like, const Tensor& tensor, const Shape& shape,
                                           const Dtype& dtype) const;

    /// Turns a result that gpuproc allocated, on the host or for a foreign array, into one of this library.
    nb::object adopt(nb::handle result) const { return adopt_(result); }

private:
    struct Exchange;

    explicit Library(nb::handle description);

    bool exchanges(nb::handle array) const { return exchange_ && array.type().is(arrayType_); }
    Tensor tensorOf(nb::handle array, const char* name, bool writable = false) const;
    nb::object allocatorFor(nb::handle like, const Tensor& tensor, const Shape& shape, const Dtype& dtype) const;

    bool isForeign_;
    nb::object arrayType_;
    const Exchange* exchange_ = nullptr;
    nb::object prepare_, prepareOut_, export_, contiguous_, stream_, empty_, allocator_, adopt_;
    /// By the kind of device, its number, the dtype and the shape. The GIL guards it.
    mutable std::map<std::tuple<int, int, const Dtype*, Shape>, nb::object, std::less<>> allocators_;
};

/// Whether the object is an array of any library, rather than a number or a list.
bool isArray(nb::handle object);

/// Returns no axes for what is not an array.
Shape shapeOfArray(nb::handle object);

}  // namespace cv::gpuproc::python
