#include "binding.hpp"

GPUPROC_CHOICES(CirculantForm, "'column', 'row'");
GPUPROC_CHOICES(IfSingular, "'raise', 'least-squares'");
GPUPROC_CHOICES(DeconvolveMethod, "'tv', 'wiener', 'lucy', 'inverse'");
GPUPROC_CHOICES(DeconvolveBorder, "'unknown', 'wrap'");
GPUPROC_CHOICES(BlurKind, "'motion', 'defocus'");

namespace cv::gpuproc::python {
namespace {

using Optional = std::optional<double>;

/// Calls `function(generator, dst, options, executor)`.
template <class Function>
Array fromGenerator(const Function& function, const Array& generator, const CirculantOptions& options, const Out& out,
                    Backend backend) {
    Call call(backend);
    const Input& in = call.input(generator, "generator", Layout::Columns);
    Output& dst = call.output(out, in);
    call.run(function, in, dst, options);
    return dst.result();
}

/// Calls `function(generator, operand, dst, options, executor)`.
template <class Function>
Array fromOperand(const Function& function, const Any& generator, const Array& operand, const CirculantOptions& options,
                  const Out& out, Backend backend) {
    Call call(backend);
    const Input& in = call.input(operand, "the operand", Layout::Columns);
    Output& dst = call.output(out, in);
    call.run(function, call.input(generator, "generator", Layout::Columns), in, dst, options);
    return dst.result();
}

void defineCirculant(nb::module_& module) {
    const auto form = "form"_a = CirculantForm::FirstColumn;
    const auto singular = "singular"_a = IfSingular::Throw;
    const auto tolerance = "tolerance"_a = nb::none();

    defineOperation(
        module, "circulant_eigenvalues",
        [](const Array& generator, CirculantForm form, const Out& out, Backend backend) {
            return fromGenerator(circulantEigenvalues, generator, {form, {}, {}}, out, backend);
        },
        "The eigenvalues of the circulant matrix with this first column or row. A 2-D generator is block-circulant.",
        "generator"_a, nb::kw_only(), form);
    defineOperation(
        module, "invert_circulant",
        [](const Array& generator, CirculantForm form, IfSingular singular, Optional tolerance, const Out& out,
           Backend backend) {
            return fromGenerator(invertCirculant, generator, {form, singular, tolerance}, out, backend);
        },
        "The generator of the inverse. Eigenvalues of at most `tolerance` times the largest count as zero.",
        "generator"_a, nb::kw_only(), form, singular, tolerance);
    defineOperation(
        module, "multiply_circulant",
        [](const Any& generator, const Array& x, CirculantForm form, const Out& out, Backend backend) {
            return fromOperand(multiplyCirculant, generator, x, {form, {}, {}}, out, backend);
        },
        "C @ x. A generator (n,) takes (n,) or (n, k); a generator (H, W) takes (..., H, W).", "generator"_a, "x"_a,
        nb::kw_only(), form);
    defineOperation(
        module, "solve_circulant",
        [](const Any& generator, const Array& b, CirculantForm form, IfSingular singular, Optional tolerance,
           const Out& out, Backend backend) {
            return fromOperand(solveCirculant, generator, b, {form, singular, tolerance}, out, backend);
        },
        "Solves C @ x = b, as scipy.linalg.solve_circulant does.", "generator"_a, "b"_a, nb::kw_only(), form, singular,
        tolerance);
}

void definePsfs(nb::module_& module) {
    module.def(
        "gaussian_psf", [](double sigma) { return imageOf(gaussianPsf(sigma)); },
        "A Gaussian point spread function (PSF), cut off at 4 sigma.", "sigma"_a);
    module.def(
        "disk_psf", [](double diameter) { return imageOf(diskPsf(diameter)); }, "The PSF of defocus.", "diameter"_a);
    module.def(
        "motion_psf", [](double length, double angle) { return imageOf(motionPsf(length, angle)); },
        "The PSF of steady motion, at `angle` degrees from +x towards +y (down).", "length"_a, "angle"_a);

    defineRecord<BlurEstimate>(module, "BlurEstimate", "The likeliest blur. Check `is_reliable` before using it.")
        .def_ro("kind", &BlurEstimate::kind)
        .def_ro("size", &BlurEstimate::size)
        .def_ro("angle", &BlurEstimate::angle)
        .def_ro("confidence", &BlurEstimate::confidence)
        .def_prop_ro("is_reliable", &BlurEstimate::isReliable)
        .def("psf", [](const BlurEstimate& self) { return imageOf(self.psf()); });
    module.def(
        "estimate_blur",
        [](const Any& src, Backend backend) {
            Call call(backend);
            return call.run(estimateBlur, call.input(src, "src"));
        },
        "Finds linear motion or defocus.", "src"_a, nb::kw_only(), "backend"_a = Backend::Auto);
}

using Progress = std::optional<nb::typed<nb::callable, nb::object(int, int)>>;

/// The callback stays the caller's to keep alive. Only False cancels, so that one that returns nothing goes on.
std::function<bool(int, int)> callbackOf(const Progress& progress) {
    if (!progress) return {};
    return [callback = nb::handle(*progress)](int done, int total) {
        const nb::gil_scoped_acquire acquire;
        const nb::object answer = callback(done, total);
        return answer.is_none() || bool(nb::bool_(answer));
    };
}

Layout layoutOf(bool volume) { return volume ? Layout::Stack : Layout::Image; }

struct PreparedDeconvolver : Deconvolver {
    using Deconvolver::Deconvolver;
    bool volume = false;
};

void defineDeconvolve(nb::module_& module) {
    const auto method = "method"_a = DeconvolveMethod::TotalVariation;
    const auto border = "border"_a = DeconvolveBorder::Unknown;
    const auto strength = "strength"_a = nb::none();
    const auto iterations = "iterations"_a = nb::none();
    const auto volume = "volume"_a = false;
    const auto maximum = "maximum"_a = nb::none();

    defineOperation(
        module, "deconvolve",
        [](const Array& src, const Any& psf, DeconvolveMethod method, DeconvolveBorder border, Optional strength,
           std::optional<int> iterations, bool volume, Optional maximum, const Progress& progress, const Out& out,
           Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src", layoutOf(volume));
            const Input& blur = call.input(psf, "psf", layoutOf(volume));
            Output& dst = call.output(out, in);
            call.run(deconvolve, in, dst, blur,
                     DeconvolveOptions{method, border, strength, iterations, in.count, blur.count, maximum,
                                       callbackOf(progress)});
            return dst.result();
        },
        "Undoes a known blur. The result keeps the dtype and units. With no `strength`, one is fitted to the noise.\n\n"
        "With `volume`, the first axis of `src` and of `psf` counts slices. `progress(done, total)` is called after\n"
        "each iteration, and raises Cancelled by returning False.",
        "src"_a, "psf"_a, nb::kw_only(), method, border, strength, iterations, volume, maximum,
        "progress"_a = nb::none());

    nb::class_<PreparedDeconvolver> prepared(
        module, "Deconvolver",
        "deconvolve(), prepared for arrays of one shape and dtype. It can be captured in a CUDA graph.");
    prepared
        .def(
            "__init__",
            [](PreparedDeconvolver* self, const std::vector<int>& shape, const Any& dtype, const Any& psf,
               DeconvolveMethod method, DeconvolveBorder border, Optional strength, std::optional<int> iterations,
               bool volume, Optional maximum, Backend backend) {
                const auto [size, type] = formatOf(shape, depthOf(dtype), volume);
                Call call(backend);
                const Input& blur = call.input(psf, "psf", layoutOf(volume));
                call.construct(
                    self, size, type, blur,
                    DeconvolveOptions{
                        method, border, strength, iterations, volume ? shape[0] : 1, blur.count, maximum, {}});
                self->volume = volume;
            },
            "shape"_a, "dtype"_a, "psf"_a, nb::kw_only(), method, border, strength, iterations, volume, maximum,
            "backend"_a = Backend::Auto)
        .def_prop_ro("nbytes", &Deconvolver::bytes, nb::call_guard<nb::gil_scoped_release>());
    defineOperation(
        prepared, "apply",
        [](PreparedDeconvolver& self, const Array& src, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src", layoutOf(self.volume));
            Output& dst = call.output(out, in);
            call.run(&Deconvolver::apply, self, in, dst);
            return dst.result();
        },
        "src"_a, nb::kw_only());
}

}  // namespace

void defineRestoration(nb::module_& module) {
    defineCirculant(module);
    definePsfs(module);
    defineDeconvolve(module);
}

}  // namespace cv::gpuproc::python
