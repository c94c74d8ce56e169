#include <nanobind/stl/complex.h>

#include "binding.hpp"

GPUPROC_CHOICES(FilterShape, "'ideal', 'butterworth', 'gaussian'");
GPUPROC_CHOICES(FilterBorder, "'wrap', 'reflect'");
GPUPROC_CHOICES(FilterAlpha, "'fourth', 'last', 'none'");

namespace cv::gpuproc::python {
namespace {

using Maximum = std::optional<double>;

FilterOutput outputOf(FilterAlpha alpha, Maximum maximum, const Any& dtype) {
    return {alpha, maximum.value_or(FilterOutput().maximum), depthOf(dtype)};
}

/// Defines a function that ends in the keywords of FilterOutput, then `out` and `backend`.
template <class Function, class... Extras>
void defineFilter(nb::module_& module, const char* name, const Function& function, const Extras&... extras) {
    defineOperation(module, name, function, extras..., "alpha"_a = FilterAlpha::Fourth, "maximum"_a = nb::none(),
                    "dtype"_a = nb::none());
}

/// Wraps a filter with one or two edges.
template <class... Edges, class Filter>
auto withEdges(Filter* filter) {
    return [filter](const Array& src, Edges... edges, FilterShape shape, int order, FilterBorder border,
                    FilterAlpha alpha, Maximum maximum, const Any& dtype, const Out& out, Backend backend) -> Array {
        return onImage(backend, src, out, filter, edges...,
                       BandOptions{{outputOf(alpha, maximum, dtype), border}, shape, order});
    };
}

nb::ndarray<nb::numpy, nb::ndim<2>> gainsOf(const Mat& image) {
    const nb::dlpack::dtype dtype = image.channels() == 2 ? nb::dtype<std::complex<float>>() : nb::dtype<float>();
    return {image.data, {size_t(image.rows), size_t(image.cols)}, ownerOf(image), {}, dtype};
}

void defineResponse(nb::module_& module) {
    const auto shape = "shape"_a = FilterShape::Butterworth;
    const auto order = "order"_a = 2;
    nb::class_<Response>(module, "Response",
                         "A gain for every frequency, in cycles per pixel. `a * b` is both, one after the other.")
        .def(nb::init<>(), "A gain of 1 everywhere.")
        .def_static("low_pass", Response::lowPass, "cutoff"_a, nb::kw_only(), shape, order)
        .def_static("high_pass", Response::highPass, "cutoff"_a, nb::kw_only(), shape, order)
        .def_static("band_pass", Response::bandPass, "low"_a, "high"_a, nb::kw_only(), shape, order)
        .def_static("band_stop", Response::bandStop, "low"_a, "high"_a, nb::kw_only(), shape, order)
        .def_static("notch", Response::notch, "Removes (fx, fy) and its mirror.", "fx"_a, "fy"_a, "radius"_a,
                    nb::kw_only(), shape, order)
        .def_static("stripes", Response::stripes, "Removes stripes that run at `angle` degrees: 90 is vertical.",
                    "angle"_a, nb::kw_only(), "width"_a = Response::kStripeWidth,
                    "keep_below"_a = Response::kStripeKeepBelow, shape, order)
        .def_static(
            "from_image",
            [](const Any& gain) {
                Call call;
                Mat onHost;
                const bool isMatrix = nb::hasattr(gain, "ndim") && nb::cast<int>(gain.attr("ndim")) == 2;
                const Layout layout = isMatrix ? Layout::Rows : Layout::Image;  // only rows may be complex
                call.run(copy, call.input(gain, "gain", layout), onHost);
                return Response::fromImage(onHost);
            },
            "The caller's real or complex gains, centred like spectrum().", "gain"_a)
        .def("__mul__", &Response::operator*, nb::is_operator())
        .def("__repr__", &Response::toString)
        .def_prop_ro("is_complex", &Response::isComplex)
        .def("complex_gain", &Response::complexGain, "fx"_a, "fy"_a)
        .def("gain", &Response::gain, "fx"_a, "fy"_a)
        .def(
            "to_image", [](const Response& self, SizePair size) { return gainsOf(self.toImage(sizeOf(size))); },
            "Returns the gains for an image of size = (width, height), centred like spectrum().", "size"_a);
}

void defineFunctions(nb::module_& module) {
    const auto border = "border"_a = FilterBorder::Wrap;
    defineFilter(
        module, "apply_filter",
        [](const Array& src, const Response& response, const Any& invalid, FilterBorder border, FilterAlpha alpha,
           Maximum maximum, const Any& dtype, const Out& out, Backend backend) -> Array {
            const FilterOptions options{outputOf(alpha, maximum, dtype), border};
            if (invalid.is_none()) return onImage(backend, src, out, applyFilter, response, options);
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in);
            call.run(applyFilterMasked, in, call.input(invalid, "invalid", Layout::Mask), dst, response, options);
            return dst.result();
        },
        "Multiplies each channel's DFT by the response. The result keeps the dtype and units.\n\n"
        "Pixels where the mask `invalid` is true stay as they are, and reach no other pixel.",
        "src"_a, "response"_a, nb::kw_only(), "invalid"_a = nb::none(), border);

    const auto define = [&](const char* name, auto filter, const char* doc, auto... edgeNames) {
        defineFilter(module, name, filter, doc, "src"_a, edgeNames..., nb::kw_only(),
                     "shape"_a = FilterShape::Butterworth, "order"_a = 2, border);
    };
    define("low_pass", withEdges<double>(lowPass), "Keeps what is below `cutoff` cycles per pixel.", "cutoff"_a);
    define("high_pass", withEdges<double>(highPass), "Keeps what is above `cutoff` cycles per pixel.", "cutoff"_a);
    define("band_pass", withEdges<double, double>(bandPass), "Keeps from `low` to `high` cycles per pixel.", "low"_a,
           "high"_a);
    define("band_stop", withEdges<double, double>(bandStop), "Removes from `low` to `high` cycles per pixel.", "low"_a,
           "high"_a);
}

void definePrepared(nb::module_& module) {
    nb::class_<FrequencyFilter> filter(
        module, "FrequencyFilter",
        "apply_filter(), prepared for images of one shape and dtype. It can be captured in a CUDA graph.");
    filter
        .def(
            "__init__",
            [](FrequencyFilter* self, const std::vector<int>& shape, const Any& dtype, const Response& response,
               FilterBorder border, FilterAlpha alpha, Maximum maximum, const Any& outDtype, Backend backend) {
                const auto [size, type] = formatOf(shape, depthOf(dtype));
                Call(backend).construct(self, size, type, response,
                                        FilterOptions{outputOf(alpha, maximum, outDtype), border});
            },
            "shape"_a, "dtype"_a, "response"_a, nb::kw_only(), "border"_a = FilterBorder::Wrap,
            "alpha"_a = FilterAlpha::Fourth, "maximum"_a = nb::none(), "out_dtype"_a = nb::none(),
            "backend"_a = Backend::Auto)
        .def(
            "set_response",
            [](FrequencyFilter& self, const Response& response) {
                Call().run(&FrequencyFilter::setResponse, self, response);
            },
            "Changes the gain and keeps the plans.", "response"_a)
        .def_prop_ro("nbytes", &FrequencyFilter::bytes, nb::call_guard<nb::gil_scoped_release>());
    defineMaskedApply(filter);
}

void definePeriodicNoise(nb::module_& module) {
    defineRecord<PeriodicPeak>(module, "PeriodicPeak", "A pattern that repeats across an image.")
        .def_prop_ro("frequency",
                     [](const PeriodicPeak& self) { return std::pair(self.frequency.x, self.frequency.y); })
        .def_ro("period", &PeriodicPeak::period)
        .def_ro("angle", &PeriodicPeak::angle)
        .def_ro("strength", &PeriodicPeak::strength)
        .def_ro("amplitude", &PeriodicPeak::amplitude)
        .def_ro("radius", &PeriodicPeak::radius)
        .def_prop_ro("region", [](const PeriodicPeak& self) {
            const Rect box = self.region;
            return box.empty() ? std::nullopt : std::optional(std::array{box.x, box.y, box.width, box.height});
        });

    const PeriodicNoiseOptions defaults;
    const auto threshold = "threshold"_a = defaults.threshold;
    const auto minFrequency = "min_frequency"_a = defaults.minFrequency;
    const auto maxPeaks = "max_peaks"_a = defaults.maxPeaks;
    module.def(
        "find_periodic_noise",
        [](const Any& src, const Any& invalid, double threshold, double minFrequency, int maxPeaks, FilterAlpha alpha,
           Backend backend) {
            Call call(backend);
            const Input& in = call.input(src, "src");
            const PeriodicNoiseOptions options{{alpha}, threshold, minFrequency, maxPeaks};
            if (invalid.is_none()) return call.run(findPeriodicNoise, in, options);
            return call.run(findPeriodicNoiseMasked, in, call.input(invalid, "invalid", Layout::Mask), options);
        },
        "Finds interference, scan lines and halftone screens that stand `threshold` dB out, strongest first.\n\n"
        "Pixels where the mask `invalid` is true are left out.",
        "src"_a, nb::kw_only(), "invalid"_a = nb::none(), threshold, minFrequency, maxPeaks,
        "alpha"_a = FilterAlpha::Fourth, "backend"_a = Backend::Auto);
    defineFilter(
        module, "remove_periodic_noise",
        [](const Array& src, const Any& invalid, double threshold, double minFrequency, int maxPeaks, FilterAlpha alpha,
           Maximum maximum, const Any& dtype, const Out& out, Backend backend) {
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in);
            const PeriodicNoiseOptions options{outputOf(alpha, maximum, dtype), threshold, minFrequency, maxPeaks};
            const auto peaks = invalid.is_none() ? call.run(removePeriodicNoise, in, dst, options)
                                                 : call.run(removePeriodicNoiseMasked, in,
                                                            call.input(invalid, "invalid", Layout::Mask), dst, options);
            return std::pair(Array(dst.result()), peaks);
        },
        "Removes what find_periodic_noise() finds. Returns the image and the peaks.", "src"_a, nb::kw_only(),
        "invalid"_a = nb::none(), threshold, minFrequency, maxPeaks);
}

}  // namespace

void defineFilters(nb::module_& module) {
    defineResponse(module);
    defineFunctions(module);
    definePrepared(module);
    definePeriodicNoise(module);
}

}  // namespace cv::gpuproc::python
