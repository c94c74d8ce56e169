// How arguments look from Python: enumerations are strings, and sizes and rectangles are tuples.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"

namespace cv::gpuproc::python {

using namespace nb::literals;

void defineResize(nb::module_& module);
void defineBlobs(nb::module_& module);
void defineTransforms(nb::module_& module);
void defineFilters(nb::module_& module);
void defineDestriping(nb::module_& module);
void defineCorrelation(nb::module_& module);
void defineRestoration(nb::module_& module);

using SizePair = std::array<int, 2>;

inline Size sizeOf(SizePair size) { return {size[0], size[1]}; }

/// Returns the size and type of arrays with this shape and depth. A stack's images lie one below the other.
std::pair<Size, int> formatOf(const std::vector<int>& shape, int depth, bool stack = false);

/// Returns a 32FC1 image as a NumPy array.
nb::ndarray<nb::numpy, float, nb::ndim<2>> imageOf(const Mat& image);

/// Defines a function or method that ends in the keywords `out` and `backend`.
template <class Scope, class Function, class... Extras>
void defineOperation(Scope& scope, const char* name, const Function& function, const Extras&... extras) {
    scope.def(name, function, extras..., "out"_a = nb::none(), "backend"_a = Backend::Auto);
}

/// Defines a prepared object's `apply`, which calls applyMasked() if it is given a mask.
template <class Prepared>
void defineMaskedApply(nb::class_<Prepared>& prepared) {
    defineOperation(
        prepared, "apply",
        [](const Prepared& self, const Array& src, const Any& invalid, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in);
            if (invalid.is_none()) {
                call.run(&Prepared::apply, self, in, dst);
            } else {
                call.run(&Prepared::applyMasked, self, in, call.input(invalid, "invalid", Layout::Mask), dst);
            }
            return dst.result();
        },
        "src"_a, nb::kw_only(), "invalid"_a = nb::none());
}

/// Shows an object's properties, as a dataclass does.
nb::str reprOf(nb::handle object);

template <class Record>
nb::class_<Record> defineRecord(nb::module_& module, const char* name, const char* doc) {
    return nb::class_<Record>(module, name, doc).def("__repr__", reprOf);
}

/// Returns the quoted words of a typing.Literal.
std::vector<std::string> wordsOf(const std::string& literal);

/// Converts an enumeration that counts from 0. The caster's Name lists its words in that order.
template <class Enum>
struct ChoiceCaster {
    using Value = Enum;
    template <class>
    using Cast = Enum;
    template <class>
    static constexpr bool can_cast() {
        return true;
    }

    bool from_python(nb::handle source, uint32_t, nb::detail::cleanup_list*) noexcept {
        return nb::try_cast(source, word);
    }

    static nb::handle from_cpp(Enum value, nb::rv_policy, nb::detail::cleanup_list*) noexcept {
        return PyUnicode_FromString(words()[size_t(value)].c_str());
    }

    operator Enum() const {
        const auto found = std::find(words().begin(), words().end(), word);
        if (found != words().end()) return Enum(found - words().begin());
        std::string message = "'" + word + "' is not one of";
        for (const std::string& known : words()) message += " '" + known + "'";
        throw nb::value_error(message.c_str());
    }

    static const std::vector<std::string>& words() {
        static const std::vector<std::string> all = wordsOf(nb::detail::make_caster<Enum>::Name.text);
        return all;
    }

    std::string word;
};

}  // namespace cv::gpuproc::python

#define GPUPROC_CHOICES(Enum, words)                                                                                 \
    template <>                                                                                                      \
    struct nanobind::detail::type_caster<cv::gpuproc::Enum> : cv::gpuproc::python::ChoiceCaster<cv::gpuproc::Enum> { \
        static constexpr auto Name = const_name("typing.Literal[" words "]");                                        \
    }

GPUPROC_CHOICES(Backend, "'auto', 'cpu', 'cuda'");
