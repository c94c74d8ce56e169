// The types of values, as NumPy, DLPack and OpenCV name them.
#pragma once

#include <string>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/typing.h>
#include <opencv2/core.hpp>

namespace cv::gpuproc::python {

namespace nb = nanobind;

struct Dtype {
    using Code = nb::dlpack::dtype_code;

    const char* name;
    Code code;
    int depth;

    int values() const { return code == Code::Complex ? 2 : 1; }
    size_t bytes() const { return CV_ELEM_SIZE1(depth) * values(); }
    nb::dlpack::dtype dlpack() const { return {uint8_t(code), uint8_t(8 * bytes()), 1}; }
    /// The name as a Python string.
    nb::handle word() const;
};

/// Returns the dtype of an OpenCV type's channels, or of pairs of them.
const Dtype& dtypeOf(int type, bool complex = false);

/// Returns null for one that no function takes.
const Dtype* findDtype(nb::dlpack::dtype dtype);

std::string nameOf(nb::dlpack::dtype dtype);

/// Returns the depth that a NumPy or PyTorch dtype or a constant of cv2 stands for, or `otherwise` for None and -1.
int depthOf(nb::handle dtype, int otherwise = -1);

/// Returns the NumPy dtype of an OpenCV type's channels.
nb::any numpyDtypeOf(int type);

}  // namespace cv::gpuproc::python
