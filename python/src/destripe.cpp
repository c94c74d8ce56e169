#include "binding.hpp"

namespace cv::gpuproc::python {

void defineDestriping(nb::module_& module) {
    defineRecord<Stripes>(module, "Stripes", "What was removed in one direction.")
        .def_ro("angle", &Stripes::angle)
        .def_ro("amplitude", &Stripes::amplitude)
        .def_ro("dead_lines", &Stripes::deadLines);

    const auto angle = "angle"_a = nb::none();
    const auto strength = "strength"_a = StripeOptions().strength;
    const auto invalid = "invalid"_a = nb::none();
    defineOperation(
        module, "remove_stripes",
        [](const Array& src, std::optional<double> angle, double strength, const Any& invalid, const Any& dtype,
           const Out& out, Backend backend) {
            const StripeOptions options{angle, strength, depthOf(dtype)};
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in);
            const auto found = invalid.is_none() ? call.run(removeStripes, in, dst, options)
                                                 : call.run(removeStripesMasked, in,
                                                            call.input(invalid, "invalid", Layout::Mask), dst, options);
            return std::pair(Array(dst.result()), found);
        },
        "Finds stripes and removes them, keeping the scene. Returns the image and what was removed.\n\n"
        "`angle` is the direction in which they run, in degrees: 90 is vertical. NaN, and pixels where the mask\n"
        "`invalid` is true, stay as they are and reach no other pixel.",
        "src"_a, nb::kw_only(), angle, strength, invalid, "dtype"_a = nb::none());

    nb::class_<StripeRemover> remover(module, "StripeRemover",
                                      "remove_stripes(), prepared for frames of one shape and dtype. Without an angle "
                                      "it treats columns and rows. It can be captured in a CUDA graph.");
    remover
        .def(
            "__init__",
            [](StripeRemover* self, const std::vector<int>& shape, const Any& dtype, std::optional<double> angle,
               double strength, const Any& outDtype, Backend backend) {
                const auto [size, type] = formatOf(shape, depthOf(dtype));
                Call(backend).construct(self, size, type, StripeOptions{angle, strength, depthOf(outDtype)});
            },
            "shape"_a, "dtype"_a, nb::kw_only(), angle, strength, "out_dtype"_a = nb::none(),
            "backend"_a = Backend::Auto)
        .def_prop_ro("nbytes", &StripeRemover::bytes, nb::call_guard<nb::gil_scoped_release>());
    defineMaskedApply(remover);
}

}  // namespace cv::gpuproc::python
