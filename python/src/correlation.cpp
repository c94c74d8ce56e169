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
    const std::string kernelDoc = R"(
    kernel: A 2-D array of any size.
    anchor: The (x, y) in the kernel that lies on each pixel; -1 is the middle.
    delta: A number to add to each sum.
    border: What lies outside the image, by name or as cv2's constant. 'constant' is zeros.)";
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
        R"(As cv2.filter2D, correlates each channel with a kernel. Flip the kernel to convolve.

Large kernels go through the DFT, where one NaN would spoil the whole result.

Args:
    src: uint8, uint16, int16, float32 or float64, with 1 to 4 channels.)" +
            kernelDoc + R"(
    dtype: The result's, by default that of `src`.)",
        "src"_a, "kernel"_a, nb::kw_only(), anchor, delta, border, "dtype"_a = nb::none());

    auto filter = definePrepared<LinearFilter>(
        module, "LinearFilter", "filter2d(), prepared for many frames. It can be captured in a CUDA graph.");
    defineWithBackend(
        filter, "__init__",
        [](LinearFilter* self, const std::vector<int>& shape, const Any& dtype, const Any& kernel, Anchor anchor,
           double delta, BorderType border, const Any& outDtype, Backend backend) {
            const auto [size, type] = formatOf(shape, depthOf(dtype));
            Call call(backend);
            call.construct(self, size, type, depthOf(outDtype), call.input(kernel, "kernel"),
                           Point(anchor[0], anchor[1]), delta, int(border));
        },
        "Takes a copy of the kernel and makes the plans."s + kPreparedDoc + kernelDoc + kOutDtypeDoc, "shape"_a,
        "dtype"_a, "kernel"_a, nb::kw_only(), anchor, delta, border, "out_dtype"_a = nb::none());
    defineOperation(
        filter, "apply",
        [](const LinearFilter& self, const Array& src, const Out& out, Backend backend) -> Array {
            return onImage(backend, src, out, [&](auto&&... arguments) { self.apply(arguments...); });
        },
        kApplyDoc, "src"_a, nb::kw_only());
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
    const std::string methodDoc = R"(
    method: By name or as cv2's constant. The best score is the least for 'sqdiff' and 'sqdiff-normed',
        and else the greatest.)";
    const auto method = "method"_a = MatchMethod::CcoeffNormed;
    defineOperation(
        module, "match_template",
        [](const Array& image, const Any& templ, MatchMethod method, const Any& mask, const Out& out, Backend backend) {
            return intoOneChannel(backend, image, out, [&](Call& call, const Input& in, Output& dst) {
                call.run(matchTemplate, in, call.input(templ, "templ"), dst, int(method),
                         inputOrNone(call, mask, "mask", Layout::Mask));
            });
        },
        R"(As cv2.matchTemplate, scores a template at every position where it lies within the image.

Returns float32 scores, indexed by the [y, x] of the template's top left corner. Normalised ones are
never NaN. TemplateMatcher.find() returns only the best positions.

Args:
    image: uint8 or float32, with 1 to 4 channels.
    templ: The template, of the same dtype and channels.)" +
            methodDoc + R"(
    mask: Of the template's height and width: bool or uint8 to choose pixels, or float32 to weight them.)",
        "image"_a, "templ"_a, method, nb::kw_only(), "mask"_a = nb::none());

    defineRecord<TemplateMatch>(module, "TemplateMatch", "Where a template was found.")
        .def_ro("index", &TemplateMatch::index, "Which of the matcher's templates it is.")
        .def_prop_ro(
            "x", [](const TemplateMatch& self) { return self.position.x; }, "The column of its left edge.")
        .def_prop_ro(
            "y", [](const TemplateMatch& self) { return self.position.y; }, "The row of its top edge.")
        .def_ro("score", &TemplateMatch::score, "As from match_template().");

    auto matcher = definePrepared<TemplateMatcher>(
        module, "TemplateMatcher", "match_template(), prepared for many frames and for one or many templates.");
    defineWithBackend(
        matcher, "__init__",
        [](TemplateMatcher* self, const std::vector<int>& shape, const std::vector<Any>& templates, MatchMethod method,
           const std::optional<std::vector<Any>>& masks, Backend backend) {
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
        R"(Takes a copy of the templates and makes the plans.

    best = gpuproc.TemplateMatcher(frame.shape, [logo]).find(frame)[0]

Args:
    shape: Of the images that it will search.
    templates: A list of templates of any sizes, with the images' dtype and channels.)" +
            methodDoc + R"(
    masks: A list with a mask or None for each template.)",
        "shape"_a, "templates"_a, method, nb::kw_only(), "masks"_a = nb::none());
    const std::string imageDoc = R"(

Args:
    image: An array of the shape that the matcher was prepared for.)";
    defineWithBackend(
        matcher, "find",
        [](const TemplateMatcher& self, const Any& image, int count, Backend backend) {
            Call call(backend);
            return call.run(&TemplateMatcher::find, self, call.input(image, "image"), count);
        },
        "Returns up to `count` matches of each template that do not overlap, the best first." + imageDoc, "image"_a,
        "count"_a = 1, nb::kw_only());
    const auto defineMethod = [&](const char* name, auto member, const char* doc, const auto& number) {
        defineOperation(
            matcher, name,
            [member](const TemplateMatcher& self, const Array& image, int number, const Out& out, Backend backend) {
                return intoOneChannel(backend, image, out, [&](Call& call, const Input& in, Output& dst) {
                    call.run(member, self, in, dst, number);
                });
            },
            doc + imageDoc, "image"_a, number, nb::kw_only());
    };
    defineMethod("apply", &TemplateMatcher::apply, "Returns the scores of the template with this `index`.",
                 "index"_a = 0);
    defineMethod(
        "find_into", &TemplateMatcher::findInto,
        "As find(), but returns an array, which stays on a GPU: `count` rows of x, y and score for each template.\n\n"
        "Where no further match has room, a row is -1, -1 and NaN.",
        "count"_a = 1);
}

void defineAlignment(nb::module_& module) {
    const std::string optionsDoc = R"(
    window: Floats of the same shape, by which both images are multiplied.
    method: 'centroid' is cv2's, which errs by tenths of a pixel. 'accurate' is within 0.02 pixel for
        sharp images of 256x256 or more that mostly overlap.)";
    const auto window = "window"_a = nb::none();
    const auto method = "method"_a = ShiftMethod::Centroid;
    defineWithBackend(
        module, "phase_correlate",
        [](const Any& src1, const Any& src2, const Any& window, ShiftMethod method, Backend backend) -> Shift {
            Call call(backend);
            double response = 0;
            const Point2d shift = call.run([](const auto&... arguments) { return phaseCorrelate(arguments...); },
                                           call.input(src1, "src1"), call.input(src2, "src2"),
                                           inputOrNone(call, window, "window"), &response, method);
            return {{shift.x, shift.y}, response};
        },
        R"(As cv2.phaseCorrelate, finds by how much the content of one image lies moved from another's.

Returns (dx, dy) and the response, which is near 1 for a pure shift and near 0 for unrelated images.

Args:
    src1: The reference: uint8, uint16, int16, float32 or float64, of the shape (H, W).
    src2: The moved image, of the same shape.)" +
            optionsDoc,
        "src1"_a, "src2"_a, window, nb::kw_only(), method);

    auto correlator = definePrepared<PhaseCorrelator>(module, "PhaseCorrelator",
                                                      "phase_correlate(), prepared for one reference and many frames.");
    defineWithBackend(
        correlator, "__init__",
        [](PhaseCorrelator* self, const Any& reference, const Any& window, ShiftMethod method, Backend backend) {
            Call call(backend);
            call.construct(self, call.input(reference, "reference"), inputOrNone(call, window, "window"), method);
        },
        R"(Takes a copy of the reference and makes the plans.

Args:
    reference: The image that shifts are measured from, of the shape (H, W).)" +
            optionsDoc,
        "reference"_a, window, nb::kw_only(), method);
    const std::string sourceDoc = R"(

Args:
    src: The moved image, of the reference's shape.)";
    defineWithBackend(
        correlator, "find",
        [](const PhaseCorrelator& self, const Any& src, Backend backend) -> Shift {
            Call call(backend);
            double response = 0;
            const Point2d shift = call.run(&PhaseCorrelator::find, self, call.input(src, "src"), &response);
            return {{shift.x, shift.y}, response};
        },
        "Returns (dx, dy) and the response, as phase_correlate() does." + sourceDoc, "src"_a, nb::kw_only());
    defineOperation(
        correlator, "apply",
        [](const PhaseCorrelator& self, const Array& src, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in, {3});
            call.run(&PhaseCorrelator::apply, self, in, dst);
            return dst.result();
        },
        "Returns dx, dy and the response as an array, which stays on a GPU." + sourceDoc, "src"_a, nb::kw_only());
}

}  // namespace

void defineCorrelation(nb::module_& module) {
    defineLinearFilters(module);
    defineMatching(module);
    defineAlignment(module);
}

}  // namespace cv::gpuproc::python
