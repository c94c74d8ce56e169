#include "dtype.hpp"

#include <algorithm>

#include "library.hpp"

namespace cv::gpuproc::python {
namespace {

using Code = Dtype::Code;

constexpr Dtype kDtypes[] = {
    {"uint8", Code::UInt, CV_8U},          {"int8", Code::Int, CV_8S},       {"uint16", Code::UInt, CV_16U},
    {"int16", Code::Int, CV_16S},          {"int32", Code::Int, CV_32S},     {"float16", Code::Float, CV_16F},
    {"float32", Code::Float, CV_32F},      {"float64", Code::Float, CV_64F}, {"complex64", Code::Complex, CV_32F},
    {"complex128", Code::Complex, CV_64F}, {"bool", Code::Bool, CV_8U}};

template <class Predicate>
const Dtype* find(const Predicate& matches) {
    const Dtype* found = std::find_if(std::begin(kDtypes), std::end(kDtypes), matches);
    return found == std::end(kDtypes) ? nullptr : found;
}

}  // namespace

nb::handle Dtype::word() const {
    static nb::handle words[std::size(kDtypes)];
    nb::handle& word = words[this - kDtypes];
    if (!word.is_valid()) word = PyUnicode_InternFromString(name);
    return word;
}

const Dtype& dtypeOf(int type, bool complex) {
    return *find([&](const Dtype& dtype) {
        return dtype.depth == CV_MAT_DEPTH(type) && (dtype.code == Code::Complex) == complex;
    });
}

const Dtype* findDtype(nb::dlpack::dtype dtype) {
    return find([&](const Dtype& known) { return known.dlpack() == dtype; });
}

std::string nameOf(nb::dlpack::dtype dtype) {
    constexpr const char* kKinds[] = {"int", "uint", "float", "handle", "bfloat", "complex"};  // by DLPack's code
    if (Code(dtype.code) == Code::Bool) return "bool";
    const std::string name =
        (dtype.code < std::size(kKinds) ? kKinds[dtype.code] : "float") + std::to_string(dtype.bits);
    return dtype.lanes == 1 ? name : name + 'x' + std::to_string(dtype.lanes);
}

int depthOf(nb::handle dtype, int otherwise) {
    if (dtype.is_none()) return otherwise;
    if (nb::isinstance<nb::int_>(dtype)) {
        const int depth = nb::cast<int>(dtype);
        if (depth > CV_16F) nb::raise_type_error("dtype is %d, which is none of cv2.CV_8U to cv2.CV_16F", depth);
        return depth < 0 ? otherwise : depth;
    }
    const nb::str name(libraries().attr("dtype_name")(dtype));
    const Dtype* found =
        find([text = std::string_view(name.c_str())](const Dtype& known) { return known.name == text; });
    if (found && found == &dtypeOf(found->depth)) return found->depth;
    nb::raise_type_error("dtype is %s, but must be a float, or an integer of 8 or 16 bits, or int32", name.c_str());
}

nb::any numpyDtypeOf(int type) {
    return nb::borrow<nb::any>(nb::module_::import_("numpy").attr("dtype")(dtypeOf(type).word()));
}

}  // namespace cv::gpuproc::python
