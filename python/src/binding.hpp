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
#include "pickling.hpp"

namespace cv::gpuproc::python {

using namespace nb::literals;
using namespace std::string_literals;

/// A constant of this type adds a file's definitions to the module. Files take their turns by name, so a class that is
/// a default value or a base must be defined earlier in the same file. Signatures may name any class.
struct Binding {
    Binding(std::initializer_list<void (*)(nb::module_&)> definitions, const char* file = __builtin_FILE());
};

using SizePair = std::array<int, 2>;

inline Size sizeOf(SizePair size) { return {size[0], size[1]}; }

/// Returns the size and type of arrays with this shape and depth. A stack's images lie one below the other.
std::pair<Size, int> formatOf(const std::vector<int>& shape, int depth, bool stack = false);

/// Undoes formatOf(): returns (H, W) or (H, W, C), with the number of images ahead of it for a stack.
nb::typed<nb::tuple, int, nb::ellipsis> shapeOf(Size size, int channels, std::optional<int> images = {});

/// Returns a 32FC1 image as a NumPy array.
nb::ndarray<nb::numpy, float, nb::ndim<2>> imageOf(const Mat& image);

inline _InputArray inputOrNone(Call& call, const Any& array, const char* name, Layout layout = Layout::Image) {
    return array.is_none() ? _InputArray() : call.input(array, name, layout).operator _InputArray();
}

// A docstring ends in its list of arguments, so that the lines for shared keywords can be appended to it.

constexpr const char* kPreparedDoc = R"(

Args:
    shape: Of the arrays that it will take, such as `frame.shape`.
    dtype: Theirs, such as `frame.dtype`.)";

constexpr const char* kOutDtypeDoc = R"(
    out_dtype: That of the results, by default `dtype`.)";

constexpr const char* kInvalidDoc = R"(
    invalid: A bool or uint8 mask of the shape (H, W). Where it is true, pixels may hold anything.
        They stay as they are, and reach no other pixel.)";

/// Defines a function or method that ends in the keyword `backend`.
template <class Scope, class Function, class... Extras>
void defineWithBackend(Scope& scope, const char* name, const Function& function, const std::string& doc,
                       const Extras&... extras) {
    const std::string whole = doc + R"(
    backend: 'cpu' or 'cuda'. 'auto' is the GPU for GPU arrays, and else the side that is faster.)";
    scope.def(name, function, whole.c_str(), extras..., "backend"_a = Backend::Auto);
    if constexpr ((std::is_same_v<const Extras, decltype(kPickled)> || ...))
        definePickling(scope, extras..., "backend"_a);
}

/// Defines a function or method that ends in the keywords `out` and `backend`.
template <class Scope, class Function, class... Extras>
void defineOperation(Scope& scope, const char* name, const Function& function, const std::string& doc,
                     const Extras&... extras) {
    const std::string whole = doc + R"(
    out: An array of the result's shape and dtype to write into. It is then the one returned.)";
    defineWithBackend(scope, name, function, whole, extras..., "out"_a = nb::none());
}

/// Defines the class of an object that is prepared once and then applied to many frames.
template <class Prepared>
nb::class_<Prepared> definePrepared(nb::module_& module, const char* name, const char* doc) {
    return nb::class_<Prepared>(module, name, doc, nb::dynamic_attr())
        .def_prop_ro("nbytes", &Prepared::bytes, nb::call_guard<nb::gil_scoped_release>(),
                     "The bytes of memory that it holds in plans and work areas.");
}

constexpr const char* kApplyDoc = R"(Returns the result for one frame.

Args:
    src: An array of the shape and dtype that the object was prepared for.)";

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
        std::string(kApplyDoc) + kInvalidDoc, "src"_a, nb::kw_only(), "invalid"_a = nb::none());
}

/// Calls a function whose options count the images that lie one below the other.
template <class Options>
Array transformAll(void (*function)(InputArray, OutputArray, const Options&, const Executor&), Options options,
                   int Options::*count, const Array& src, Layout layout, const Out& out, Backend backend) {
    Call call(backend);
    const Input& in = call.input(src, "src", layout);
    Output& dst = call.output(out, in);
    options.*count = in.count;
    call.run(function, in, dst, options);
    return dst.result();
}

/// Shows an object's properties, as a dataclass does.
nb::str reprOf(nb::handle object);

/// A record of plain numbers can be pickled.
template <class Record>
nb::class_<Record> defineRecord(nb::module_& module, const char* name, const char* doc) {
    auto record = nb::class_<Record>(module, name, doc).def("__repr__", reprOf);
    if constexpr (std::is_trivially_copyable_v<Record>) {
        record.def("__getstate__", bytesOf<Record>, kStateDoc);
        record.def(
            "__setstate__", [](Record* self, const nb::bytes& state) { new (self) Record(recordOf<Record>(state)); },
            kStateDoc, "state"_a);
    }
    return record;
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

/// Also takes cv2's constant, which the library checks.
template <class Enum>
struct ChoiceOrConstantCaster : ChoiceCaster<Enum> {
    bool from_python(nb::handle source, uint32_t flags, nb::detail::cleanup_list* cleanup) noexcept {
        isConstant = nb::try_cast(source, constant);
        return isConstant || ChoiceCaster<Enum>::from_python(source, flags, cleanup);
    }

    operator Enum() const { return isConstant ? Enum(constant) : ChoiceCaster<Enum>::operator Enum(); }

    bool isConstant = false;
    int constant = 0;
};

enum class BorderType : int { Reflect101 = BORDER_REFLECT_101 };

}  // namespace cv::gpuproc::python

template <>
struct nanobind::detail::type_caster<cv::gpuproc::python::BorderType>
    : cv::gpuproc::python::ChoiceOrConstantCaster<cv::gpuproc::python::BorderType> {
    static constexpr auto Name =
        const_name("typing.Literal['constant', 'replicate', 'reflect', 'wrap', 'reflect101'] | int");
};

#define GPUPROC_CHOICES(Enum, words)                                                                                 \
    template <>                                                                                                      \
    struct nanobind::detail::type_caster<cv::gpuproc::Enum> : cv::gpuproc::python::ChoiceCaster<cv::gpuproc::Enum> { \
        static constexpr auto Name = const_name("typing.Literal[" words "]");                                        \
    }

GPUPROC_CHOICES(Backend, "'auto', 'cpu', 'cuda'");
