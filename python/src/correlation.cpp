#include "binding.hpp"

namespace cv::gpuproc::python {

enum class BorderType : int { Reflect101 = BORDER_REFLECT_101 };
enum class MatchMethod : int { CcoeffNormed = TM_CCOEFF_NORMED };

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

}  // namespace cv::gpuproc::python

template <>
struct nanobind::detail::type_caster<cv::gpuproc::python::BorderType>
    : cv::gpuproc::python::ChoiceOrConstantCaster<cv::gpuproc::python::BorderType> {
    static constexpr auto Name =
        const_name("typing.Literal['constant', 'replicate', 'reflect', 'wrap', 'reflect101'] | int");
};

template <>
struct nanobind::detail::type_caster<cv::gpuproc::python::MatchMethod>
    : cv::gpuproc::python::ChoiceOrConstantCaster<cv::gpuproc::python::MatchMethod> {
    static constexpr auto Name = const_name(
        "typing.Literal['sqdiff', 'sqdiff-normed', 'ccorr', 'ccorr-normed', 'ccoeff', 'ccoeff-normed'] | int");
};

GPUPROC_CHOICES(ShiftMethod, "'centroid', 'accurate'");

namespace cv::gpuproc::python {
namespace {

using Anchor = std::array<int, 2>;
using Shift = std::pair<std::pair<double, double>, double>;

_InputArray inputOrNone(Call& call, const Any& array, const char* name, Layout layout = Layout::Image) {
    return array.is_none() ? _InputArray() : call.input(array, name, layout).operator _InputArray();
}

void defineLinearFilters(nb::module_& module) {
    const auto anchor = "anchor"_a = std::pair(-1, -1);
    const auto delta = "delta"_a = 0.0;
    const auto border = "border"_a = BorderType::Reflect101;
    defineOperation(
        module, "filter2d",
        [](const Array& src, const Any& kernel, Anchor anchor, double delta, BorderType border, const Any& dtype,
           const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in);
            call.run(filter2D, in, dst, depthOf(dtype), call.input(kernel, "kernel"), Point(anchor[0], anchor[1]),
                     delta, int(border));
            return dst.result();
        },
        "cv2.filter2D: correlates each channel with a kernel of any size. `anchor` is (x, y).", "src"_a, "kernel"_a,
        nb::kw_only(), anchor, delta, border, "dtype"_a = nb::none());

    nb::class_<LinearFilter> filter(
        module, "LinearFilter",
        "filter2d(), prepared for images of one shape and dtype. It can be captured in a CUDA graph.");
    filter
        .def(
            "__init__",
            [](LinearFilter* self, const std::vector<int>& shape, const Any& dtype, const Any& kernel, Anchor anchor,
               double delta, BorderType border, const Any& outDtype, Backend backend) {
                const auto [size, type] = formatOf(shape, depthOf(dtype));
                Call call(backend);
                call.construct(self, size, type, depthOf(outDtype), call.input(kernel, "kernel"),
                               Point(anchor[0], anchor[1]), delta, int(border));
            },
            "shape"_a, "dtype"_a, "kernel"_a, nb::kw_only(), anchor, delta, border, "out_dtype"_a = nb::none(),
            "backend"_a = Backend::Auto)
        .def_prop_ro("nbytes", &LinearFilter::bytes);
    defineOperation(
        filter, "apply",
        [](const LinearFilter& self, const Array& src, const Out& out, Backend backend) -> Array {
            return onImage(backend, src, out, [&](auto&&... arguments) { self.apply(arguments...); });
        },
        "src"_a, nb::kw_only());
}

/// Calls `function(call, image, result)` for a result of shape (H, W), whatever the image's channels.
template <class Function>
Array intoOneChannel(Backend backend, const Array& image, const Out& out, const Function& function) {
    Call call(backend);
    const Input& in = call.input(image, "image");
    Output& dst = call.output(out, call.like(in.array, 1));
    function(call, in, dst);
    return dst.result();
}

void defineMatching(nb::module_& module) {
    const auto method = "method"_a = MatchMethod::CcoeffNormed;
    defineOperation(
        module, "match_template",
        [](const Array& image, const Any& templ, MatchMethod method, const Any& mask, const Out& out, Backend backend) {
            return intoOneChannel(backend, image, out, [&](Call& call, const Input& in, Output& dst) {
                call.run(matchTemplate, in, call.input(templ, "templ"), dst, int(method),
                         inputOrNone(call, mask, "mask", Layout::Mask));
            });
        },
        "cv2.matchTemplate, for uint8 and float32. Normalised scores are never NaN.", "image"_a, "templ"_a, method,
        nb::kw_only(), "mask"_a = nb::none());

    defineRecord<TemplateMatch>(module, "TemplateMatch", "Where the top left corner of the template `index` lies.")
        .def_ro("index", &TemplateMatch::index)
        .def_prop_ro("x", [](const TemplateMatch& self) { return self.position.x; })
        .def_prop_ro("y", [](const TemplateMatch& self) { return self.position.y; })
        .def_ro("score", &TemplateMatch::score);

    nb::class_<TemplateMatcher> matcher(
        module, "TemplateMatcher", "match_template(), prepared for images of one shape and for a list of templates.");
    matcher
        .def(
            "__init__",
            [](TemplateMatcher* self, const std::vector<int>& shape, const std::vector<Any>& templates,
               MatchMethod method, const std::optional<std::vector<Any>>& masks, Backend backend) {
                Call call(backend);
                std::vector<_InputArray> patterns;
                patterns.reserve(templates.size());
                std::vector<_InputArray> weights;
                for (const Any& templ : templates) patterns.push_back(call.input(templ, "a template"));
                for (const Any& mask : masks.value_or(std::vector<Any>())) {
                    weights.push_back(inputOrNone(call, mask, "a mask", Layout::Mask));
                }
                new (self) TemplateMatcher(
                    call.run(TemplateMatcher::ofMany, formatOf(shape, CV_8U).first, patterns, int(method), weights));
            },
            "shape"_a, "templates"_a, method, nb::kw_only(), "masks"_a = nb::none(), "backend"_a = Backend::Auto)
        .def(
            "find",
            [](const TemplateMatcher& self, const Any& image, int count, Backend backend) {
                Call call(backend);
                return call.run(&TemplateMatcher::find, self, call.input(image, "image"), count);
            },
            "Returns up to `count` matches of each template that do not overlap, the best first.", "image"_a,
            "count"_a = 1, nb::kw_only(), "backend"_a = Backend::Auto)
        .def_prop_ro("nbytes", &TemplateMatcher::bytes);
    const auto defineMethod = [&](const char* name, auto member, const char* doc, const auto& number) {
        defineOperation(
            matcher, name,
            [member](const TemplateMatcher& self, const Array& image, int number, const Out& out, Backend backend) {
                return intoOneChannel(backend, image, out, [&](Call& call, const Input& in, Output& dst) {
                    call.run(member, self, in, dst, number);
                });
            },
            doc, "image"_a, number, nb::kw_only());
    };
    defineMethod("apply", &TemplateMatcher::apply, "Returns the scores of one template.", "index"_a = 0);
    defineMethod("find_into", &TemplateMatcher::findInto, "find() as rows of x, y and score, which stay on a GPU.",
                 "count"_a = 1);
}

void defineAlignment(nb::module_& module) {
    const auto window = "window"_a = nb::none();
    const auto method = "method"_a = ShiftMethod::Centroid;
    module.def(
        "phase_correlate",
        [](const Any& src1, const Any& src2, const Any& window, ShiftMethod method, Backend backend) -> Shift {
            Call call(backend);
            double response = 0;
            const Point2d shift = call.run([](const auto&... arguments) { return phaseCorrelate(arguments...); },
                                           call.input(src1, "src1"), call.input(src2, "src2"),
                                           inputOrNone(call, window, "window"), &response, method);
            return {{shift.x, shift.y}, response};
        },
        "cv2.phaseCorrelate: returns (dx, dy), by which `src2` lies moved from `src1`, and the response.\n\n"
        "The method 'accurate' is within 0.02 pixel, where cv2's centroid errs by tenths.",
        "src1"_a, "src2"_a, window, nb::kw_only(), method, "backend"_a = Backend::Auto);

    nb::class_<PhaseCorrelator> correlator(module, "PhaseCorrelator", "phase_correlate(), prepared for one reference.");
    correlator
        .def(
            "__init__",
            [](PhaseCorrelator* self, const Any& reference, const Any& window, ShiftMethod method, Backend backend) {
                Call call(backend);
                call.construct(self, call.input(reference, "reference"), inputOrNone(call, window, "window"), method);
            },
            "reference"_a, window, nb::kw_only(), method, "backend"_a = Backend::Auto)
        .def(
            "find",
            [](const PhaseCorrelator& self, const Any& src, Backend backend) -> Shift {
                Call call(backend);
                double response = 0;
                const Point2d shift = call.run(&PhaseCorrelator::find, self, call.input(src, "src"), &response);
                return {{shift.x, shift.y}, response};
            },
            "Returns (dx, dy) and the response.", "src"_a, nb::kw_only(), "backend"_a = Backend::Auto)
        .def_prop_ro("nbytes", &PhaseCorrelator::bytes);
    defineOperation(
        correlator, "apply",
        [](const PhaseCorrelator& self, const Array& src, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in, {3});
            call.run(&PhaseCorrelator::apply, self, in, dst);
            return dst.result();
        },
        "Returns dx, dy and the response as an array, which stays on a GPU.", "src"_a, nb::kw_only());
}

}  // namespace

void defineCorrelation(nb::module_& module) {
    defineLinearFilters(module);
    defineMatching(module);
    defineAlignment(module);
}

}  // namespace cv::gpuproc::python
