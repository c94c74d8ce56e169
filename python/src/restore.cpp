#include <nanobind/stl/variant.h>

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

using Gamma = std::variant<double, std::string>;
using Background = std::optional<std::variant<double, std::string>>;

double numberOr(const std::variant<double, std::string>& given, const char* name,
                std::initializer_list<std::pair<const char*, double>> words) {
    if (const double* number = std::get_if<double>(&given)) return *number;
    std::string message = std::string(name) + " must be a number";
    for (const auto& [word, value] : words) {
        if (std::get<std::string>(given) == word) return value;
        message += std::string(" or '") + word + "'";
    }
    throw nb::value_error(message.c_str());
}

double gammaOf(const Gamma& gamma) {
    return numberOr(gamma, "gamma", {{"linear", GAMMA_LINEAR}, {"srgb", GAMMA_SRGB}});
}

Optional backgroundOf(const Background& background) {
    return background ? Optional(numberOr(*background, "background", {{"auto", BACKGROUND_AUTO}})) : std::nullopt;
}

nb::ndarray<nb::numpy, float, nb::ndim<3>> volumeOf(const VolumePsf& psf) {
    const Mat& weights = psf.weights;
    return {
        weights.data, {size_t(psf.slices), size_t(weights.rows / psf.slices), size_t(weights.cols)}, ownerOf(weights)};
}

void defineVolumePsfs(nb::module_& module) {
    module.def(
        "gaussian_volume_psf",
        [](double sigmaXY, double sigmaZ) { return volumeOf(gaussianVolumePsf(sigmaXY, sigmaZ)); },
        "A Gaussian PSF of the shape (slices, H, W). The sigmas are in voxels.", "sigma_xy"_a, "sigma_z"_a);
    using Voxel = std::array<double, 3>;
    module.def(
        "widefield_psf",
        [](double na, double wavelength, double index, Voxel voxel, Optional sampleIndex, double depth, SizePair size,
           int slices) {
            return volumeOf(widefieldPsf({na, wavelength, index, sampleIndex, depth}, {voxel[0], voxel[1], voxel[2]},
                                         sizeOf(size), slices));
        },
        "A widefield microscope's PSF, by Gibson and Lanni. Lengths are nanometres, and `voxel` is (x, y, z).\n\n"
        "`index` is the immersion's. A `size` or `slices` of 0 is chosen to hold the light.",
        "na"_a, "wavelength"_a, "index"_a, "voxel"_a, nb::kw_only(), "sample_index"_a = nb::none(), "depth"_a = 0.0,
        "size"_a = SizePair{}, "slices"_a = 0);
    module.def(
        "confocal_psf",
        [](double na, double wavelength, double index, Voxel voxel, Optional sampleIndex, double depth,
           Optional excitation, double pinhole, SizePair size, int slices) {
            return volumeOf(confocalPsf({na, wavelength, index, sampleIndex, depth, excitation, pinhole},
                                        {voxel[0], voxel[1], voxel[2]}, sizeOf(size), slices));
        },
        "As widefield_psf(), with the laser's wavelength and the pinhole's diameter in Airy units.", "na"_a,
        "wavelength"_a, "index"_a, "voxel"_a, nb::kw_only(), "sample_index"_a = nb::none(), "depth"_a = 0.0,
        "excitation"_a = nb::none(), "pinhole"_a = 1.0, "size"_a = SizePair{}, "slices"_a = 0);
    module.def(
        "psf_from_bead",
        [](const Any& bead) {
            Call call;
            const Input& in = call.input(bead, "bead", Layout::Stack);
            return volumeOf(call.run(psfFromBead, in, in.count));
        },
        "Removes the background from a stack (slices, H, W) that shows a bead, and centres and crops it.", "bead"_a);
}

struct FoundPsf : PsfEstimate {
    Mat psf;
};

void defineEstimatePsf(nb::module_& module) {
    using Area = std::array<int, 4>;
    defineRecord<FoundPsf>(module, "PsfEstimate", "A photo's PSF. Check `is_reliable` before using it.")
        .def("psf", [](const FoundPsf& self) { return imageOf(self.psf); })
        .def_prop_ro("confidence", [](const FoundPsf& self) { return self.confidence; })
        .def_prop_ro("is_reliable", [](const FoundPsf& self) { return self.isReliable(); })
        .def_prop_ro("shape", [](const FoundPsf& self) { return self.shape; })
        .def_prop_ro("region", [](const FoundPsf& self) {
            return Area{self.region.x, self.region.y, self.region.width, self.region.height};
        });
    module.def(
        "estimate_psf",
        [](const Any& src, Area region, const Gamma& gamma, Optional white, const Progress& progress, Backend backend) {
            Call call(backend);
            const PsfOptions options{
                {region[0], region[1], region[2], region[3]}, gammaOf(gamma), white, callbackOf(progress)};
            Mat psf;
            const PsfEstimate estimate = call.run(estimatePsf, call.input(src, "src"), psf, options);
            return FoundPsf{estimate, psf};
        },
        "Finds the PSF of camera shake, motion or defocus. `region` is (x, y, width, height), or zeros for anywhere.",
        "src"_a, nb::kw_only(), "region"_a = Area{}, "gamma"_a = "linear", "white"_a = nb::none(),
        "progress"_a = nb::none(), "backend"_a = Backend::Auto);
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
    const auto gamma = "gamma"_a = "linear";
    const auto white = "white"_a = nb::none();
    const auto accelerate = "accelerate"_a = false;
    const auto background = "background"_a = nb::none();

    defineOperation(
        module, "deconvolve",
        [](const Array& src, const Any& psf, DeconvolveMethod method, DeconvolveBorder border, Optional strength,
           std::optional<int> iterations, bool volume, Optional maximum, const Progress& progress, const Gamma& gamma,
           Optional white, bool accelerate, const Background& background, std::optional<size_t> memoryLimit,
           const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src", layoutOf(volume));
            const Input& blur = call.input(psf, "psf", layoutOf(volume));
            Output& dst = call.output(out, in);
            call.run(deconvolve, in, dst, blur,
                     DeconvolveOptions{method, border, strength, iterations, in.count, blur.count, maximum,
                                       callbackOf(progress), gammaOf(gamma), white, accelerate,
                                       backgroundOf(background), memoryLimit});
            return dst.result();
        },
        "Undoes a known blur. The result keeps the dtype and units. With no `strength`, one is fitted to the noise.\n\n"
        "With `volume`, the first axis of `src` and of `psf` counts slices. `progress(done, total)` is called after\n"
        "each iteration, and raises Cancelled by returning False. `gamma` is 'linear', 'srgb' or an exponent.\n"
        "Lucy takes `accelerate`, and a `background` or 'auto'. Beyond `memory_limit` bytes the work is done in tiles.",
        "src"_a, "psf"_a, nb::kw_only(), method, border, strength, iterations, volume, maximum,
        "progress"_a = nb::none(), gamma, white, accelerate, background, "memory_limit"_a = nb::none());

    nb::class_<PreparedDeconvolver> prepared(
        module, "Deconvolver",
        "deconvolve(), prepared for arrays of one shape and dtype. It can be captured in a CUDA graph.");
    prepared
        .def(
            "__init__",
            [](PreparedDeconvolver* self, const std::vector<int>& shape, const Any& dtype, const Any& psf,
               DeconvolveMethod method, DeconvolveBorder border, Optional strength, std::optional<int> iterations,
               bool volume, Optional maximum, const Gamma& gamma, Optional white, bool accelerate,
               const Background& background, Backend backend) {
                const auto [size, type] = formatOf(shape, depthOf(dtype), volume);
                Call call(backend);
                const Input& blur = call.input(psf, "psf", layoutOf(volume));
                call.construct(self, size, type, blur,
                               DeconvolveOptions{method,
                                                 border,
                                                 strength,
                                                 iterations,
                                                 volume ? shape[0] : 1,
                                                 blur.count,
                                                 maximum,
                                                 {},
                                                 gammaOf(gamma),
                                                 white,
                                                 accelerate,
                                                 backgroundOf(background)});
                self->volume = volume;
            },
            "shape"_a, "dtype"_a, "psf"_a, nb::kw_only(), method, border, strength, iterations, volume, maximum, gamma,
            white, accelerate, background, "backend"_a = Backend::Auto)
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
    defineVolumePsfs(module);
    defineEstimatePsf(module);
    defineDeconvolve(module);
}

}  // namespace cv::gpuproc::python
