#include <climits>
#include <map>
#include <sstream>

#include "binding.hpp"

namespace cv::gpuproc::python {
namespace {

void defineErrors(nb::module_& module) {
    const auto define = [&](const char* name, const char* doc) {
        const std::string fullName = nb::cast<std::string>(module.attr("__name__")) + '.' + name;
        PyObject* type = PyErr_NewExceptionWithDoc(fullName.c_str(), doc, PyExc_RuntimeError, nullptr);
        module.attr(name) = nb::handle(type);
        return type;
    };
    static PyObject* const cudaError = define("CudaError", "CUDA is unusable, or a call to it failed.");
    static PyObject* const cancelled = define("Cancelled", "A progress callback returned False.");

    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Cancelled& error) {
            PyErr_SetString(cancelled, error.err.c_str());
        } catch (const Exception& error) {
            PyObject* type = PyExc_RuntimeError;
            if (error.code == Error::StsBadArg) type = PyExc_ValueError;
            if (error.code == Error::StsNoMem) type = PyExc_MemoryError;
            if (error.code == Error::GpuNotSupported || error.code == Error::GpuApiCallError) type = cudaError;
            PyErr_SetString(type, error.err.c_str());
        }
    });
}

void defineRuntime(nb::module_& module) {
    const nb::call_guard<nb::gil_scoped_release> withoutGil;
    defineRecord<CudaInfo>(module, "CudaInfo", "What is known about CUDA and the current device.")
        .def_ro("usable", &CudaInfo::usable, "Whether backend='cuda' would work.")
        .def_ro("reason", &CudaInfo::reason, "Why CUDA is unusable; empty if it is usable.")
        .def_ro("device_count", &CudaInfo::deviceCount, "How many GPUs this process sees.")
        .def_ro("device_name", &CudaInfo::deviceName, "The current GPU's name.")
        .def_ro("compute_capability", &CudaInfo::computeCapability, "The current GPU's generation, such as '9.0'.")
        .def_ro("total_bytes", &CudaInfo::totalBytes, "The current GPU's memory.")
        .def_ro("free_bytes", &CudaInfo::freeBytes, "How much of that memory is free.")
        .def_ro("driver_version", &CudaInfo::driverVersion, "The newest CUDA that the driver runs; empty if unknown.")
        .def_ro("runtime_version", &CudaInfo::runtimeVersion, "The CUDA runtime's version; empty if unknown.")
        .def_ro("cufft_version", &CudaInfo::cufftVersion, "cuFFT's version; empty if unknown.");

    module.def("version", version, "Returns the library's version, as major.minor.patch.");
    module.def("cuda_info", cudaInfo, withoutGil, "Describes CUDA and the current GPU, or says why none is usable.");
    module.def("cuda_usable", cudaUsable, withoutGil, "Tells whether backend='cuda' would work.");
    module.def("set_device", setDevice, "device"_a, withoutGil,
               "Makes GPU number `device` this thread's, for host arrays and new objects. GPU arrays use their own.");
    module.def("last_backend", lastBackend,
               "Returns the side, 'cpu' or 'cuda', that ran this thread's latest operation; 'auto' before the first.");
    module.def("set_cache_limit", setCacheLimit, "bytes"_a, withoutGil,
               "Keeps at most `bytes` of plans and work areas between calls, on the host and on each GPU.");
    module.def("cache_limit", cacheLimit, withoutGil, "Returns the bound of set_cache_limit(), by default 2 GiB.");
    module.def("cache_bytes", cacheBytes, withoutGil, "Returns the bytes in cached plans and work areas.");
    module.def("clear_cache", clearCache, withoutGil, "Frees all that is cached. Prepared objects keep their own.");
    module.def(
        "pinned_empty",
        [](const std::vector<int>& shape, const Any& dtype) {
            const auto [size, type] = formatOf(shape, depthOf(dtype, CV_32F));
            return nb::cast<nb::ndarray<nb::numpy>>(viewOf(pinnedMat(size, type)).attr("reshape")(shape));
        },
        R"(As numpy.empty, but in page-locked memory, which travels to and from the GPU with no staging copy.

Keep such arrays from frame to frame, as inputs and as `out`. With no usable GPU the memory is ordinary.

Args:
    shape: (H, W) or (H, W, C).
    dtype: By default float32.)",
        "shape"_a, "dtype"_a = nb::none());
}

using Definition = void (*)(nb::module_&);

std::map<std::string, std::vector<Definition>>& bindings() {
    static std::map<std::string, std::vector<Definition>> byFile;
    return byFile;
}

}  // namespace

Binding::Binding(std::initializer_list<Definition> definitions, const char* file) {
    std::vector<Definition>& all = bindings()[file];
    all.insert(all.end(), definitions);
}

std::pair<Size, int> formatOf(const std::vector<int>& shape, int depth, bool stack) {
    const size_t outer = stack ? 1 : 0;
    if (shape.size() < outer + 2 || shape.size() > outer + 3 || *std::min_element(shape.begin(), shape.end()) < 1) {
        throw nb::value_error(stack ? "shape must be (N, H, W) or (N, H, W, C), all positive"
                                    : "shape must be (H, W) or (H, W, C), all positive");
    }
    const int64_t rows = int64_t{stack ? shape[0] : 1} * shape[outer];
    const int channels = shape.size() > outer + 2 ? shape.back() : 1;
    if (rows > INT_MAX || channels > 4) throw nb::value_error("shape may have under 2**31 rows, and 1 to 4 channels");
    return {Size(shape[outer + 1], int(rows)), CV_MAKETYPE(depth, channels)};
}

nb::typed<nb::tuple, int, nb::ellipsis> shapeOf(Size size, int channels, std::optional<int> images) {
    std::vector<int> shape{size.height / images.value_or(1), size.width};
    if (images) shape.insert(shape.begin(), *images);
    if (channels > 1) shape.push_back(channels);
    return nb::tuple(nb::cast(shape));
}

nb::ndarray<nb::numpy, float, nb::ndim<2>> imageOf(const Mat& image) {
    return {image.data, {size_t(image.rows), size_t(image.cols)}, ownerOf(image), {int64_t(image.step1()), 1}};
}

nb::str reprOf(nb::handle object) {
    nb::list fields;
    for (const nb::handle item : object.type().attr("__dict__").attr("items")()) {
        if (nb::hasattr(item[1], "fget"))
            fields.append(nb::str("{}={!r}").format(item[0], nb::getattr(object, item[0])));
    }
    return nb::str("{}({})").format(object.type().attr("__name__"), nb::str(", ").attr("join")(fields));
}

std::vector<std::string> wordsOf(const std::string& literal) {
    std::vector<std::string> words;
    std::istringstream stream(literal);
    for (std::string between, word; std::getline(stream, between, '\'') && std::getline(stream, word, '\'');) {
        words.push_back(word);
    }
    return words;
}

}  // namespace cv::gpuproc::python

NB_MODULE(_core, module) {
    using namespace cv::gpuproc::python;
    nb::set_leak_warnings(false);  // torch.compile keeps its functions' constants beyond the interpreter's end
    defineErrors(module);
    defineRuntime(module);
    for (const auto& [file, definitions] : bindings()) {
        for (const auto define : definitions) define(module);
    }
}
