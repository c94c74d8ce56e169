// The conversions that shadow_gpuproc.hpp needs. OpenCV compiles this file into cv2.
#pragma once

#include <optional>

#include <opencv2/gpuproc.hpp>

/// An option that may be left out is None.
template <class Value>
struct PyOpenCV_Converter<std::optional<Value>> {
    static PyObject* from(const std::optional<Value>& value) {
        if (value) return pyopencv_from(*value);
        Py_RETURN_NONE;
    }

    static bool to(PyObject* object, std::optional<Value>& value, const ArgInfo& info) {
        Value given{};
        if (!pyopencv_to(object, given, info)) return false;
        value = object == Py_None ? std::nullopt : std::optional(given);
        return true;
    }
};
