// Prepared objects keep a copy of the arguments that made them, by which gpuproc/_pickling.py makes them again.
// Records of results go as their bytes.
#pragma once

#include <cstring>

#include "library.hpp"

namespace cv::gpuproc::python {

/// Notes that `maker`, which is `__init__` or a static method, made the object from these keywords.
void remember(nb::handle prepared, const char* maker, const nb::dict& arguments);

/// Defines `__reduce__` as a function of that module.
void defineReduce(nb::handle type, const char* function);

struct RememberArguments {
    static void precall(PyObject**, size_t, nb::detail::cleanup_list*) {}
    static void postcall(PyObject** arguments, size_t count, nb::handle result);
};

/// Given to defineWithBackend() for a prepared object's one constructor, it lets the object be pickled.
constexpr nb::call_policy<RememberArguments> kPickled;

template <class Extra>
auto addParameter(nb::list& names, const Extra& extra) -> decltype(void(extra.name_)) {
    names.append(extra.name_);
}
inline void addParameter(nb::list&, nb::kw_only) {}
inline void addParameter(nb::list&, decltype(kPickled)) {}

/// `extras` are those of the constructor's definition.
template <class... Extras>
void definePickling(nb::handle type, const Extras&... extras) {
    nb::list names;
    (addParameter(names, extras), ...);
    type.attr("_parameters") = names;
    defineReduce(type, "reduce_prepared");
}

constexpr const char* kStateDoc = "The `state` that pickles it, for a process with the same release of gpuproc.";

template <class Record>
nb::bytes bytesOf(const Record& record) {
    return nb::bytes(&record, sizeof record);
}

template <class Record>
Record recordOf(const nb::bytes& bytes) {
    if (bytes.size() != sizeof(Record)) throw nb::value_error("this record was pickled by another release of gpuproc");
    alignas(Record) char aligned[sizeof(Record)];
    std::memcpy(aligned, bytes.data(), sizeof aligned);
    return *reinterpret_cast<const Record*>(aligned);
}

}  // namespace cv::gpuproc::python
