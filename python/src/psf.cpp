#include "restoration.hpp"

GPUPROC_CHOICES(BlurKind, "'motion', 'defocus'");

namespace cv::gpuproc::python {
namespace {

nb::ndarray<nb::numpy, float, nb::ndim<3>> volumeOf(const VolumePsf& psf) {
    const Mat& weights = psf.weights;
    return {
        weights.data, {size_t(psf.slices), size_t(weights.rows / psf.slices), size_t(weights.cols)}, ownerOf(weights)};
}

using Triple = std::array<double, 3>;
using StackShape = std::optional<std::array<int, 3>>;

/// Calls the form of a microscope's PSF that the keywords ask for.
template <class Model>
auto modelled(const Model& model, const Optics& optics, Triple voxel, SizePair size, int slices, StackShape stack,
              std::optional<size_t> memoryLimit) {
    const Point3d steps(voxel[0], voxel[1], voxel[2]);
    if (!stack) return volumeOf(model(optics, steps, sizeOf(size), slices));
    if (size != SizePair{} || slices != 0) throw nb::value_error("stack_shape takes the place of size and slices");
    return volumeOf(model(optics, steps, Point3i((*stack)[2], (*stack)[1], (*stack)[0]), memoryLimit));
}

void defineVolumePsfs(nb::module_& module) {
    module.def(
        "gaussian_volume_psf",
        [](double sigmaXY, double sigmaZ) { return volumeOf(gaussianVolumePsf(sigmaXY, sigmaZ)); },
        "Returns a Gaussian PSF of the shape (slices, H, W). `sigma_xy` and `sigma_z` are in voxels.", "sigma_xy"_a,
        "sigma_z"_a);
    const std::string opticsDoc = R"(

The PSF has the shape (slices, H, W), for deconvolve() with `volume`. Lengths are nanometres.

Args:
    na: The objective's numerical aperture.
    wavelength: Of the emitted light.
    index: The immersion's refractive index: 1 for air, 1.33 for water and 1.515 for oil.
    voxel: (x, y, z): a pixel's width and height, and the step from slice to slice.
    sample_index: The sample's refractive index, by default the immersion's.
    depth: Of the point below the cover glass.
    size: A slice's (width, height). By default it holds the cone of light.
    slices: By default they reach six times the depth of the focus each way.
    stack_shape: That of the stack to deconvolve, (slices, H, W), in the place of `size` and `slices`. Give it,
        since haze reaches every slice, and only what the PSF holds can be taken back.
    memory_limit: With `stack_shape`, what you will give deconvolve(). The PSF ends where that allows no more.)";
    module.def(
        "widefield_psf",
        [](double na, double wavelength, double index, Triple voxel, Optional sampleIndex, double depth, SizePair size,
           int slices, StackShape stack, std::optional<size_t> memoryLimit) {
            return modelled([](const auto&... given) { return widefieldPsf(given...); },
                            {na, wavelength, index, sampleIndex, depth}, voxel, size, slices, stack, memoryLimit);
        },
        ("Returns a widefield microscope's PSF, by the model of Gibson and Lanni." + opticsDoc).c_str(), "na"_a,
        "wavelength"_a, "index"_a, "voxel"_a, nb::kw_only(), "sample_index"_a = nb::none(), "depth"_a = 0.0,
        "size"_a = SizePair{}, "slices"_a = 0, "stack_shape"_a = nb::none(), "memory_limit"_a = nb::none());
    module.def(
        "confocal_psf",
        [](double na, double wavelength, double index, Triple voxel, Optional sampleIndex, double depth,
           Optional excitation, double pinhole, SizePair size, int slices, StackShape stack,
           std::optional<size_t> memoryLimit) {
            return modelled([](const auto&... given) { return confocalPsf(given...); },
                            {na, wavelength, index, sampleIndex, depth, excitation, pinhole}, voxel, size, slices,
                            stack, memoryLimit);
        },
        ("Returns a confocal microscope's PSF." + opticsDoc + R"(
    excitation: The laser's wavelength, by default the emitted one.
    pinhole: Its diameter in Airy units, or 0 for a point.)")
            .c_str(),
        "na"_a, "wavelength"_a, "index"_a, "voxel"_a, nb::kw_only(), "sample_index"_a = nb::none(), "depth"_a = 0.0,
        "excitation"_a = nb::none(), "pinhole"_a = 1.0, "size"_a = SizePair{}, "slices"_a = 0,
        "stack_shape"_a = nb::none(), "memory_limit"_a = nb::none());
    module.def(
        "psf_from_bead",
        [](const Any& bead) {
            Call call;
            const Input& in = call.input(bead, "bead", Layout::Stack);
            return volumeOf(call.run(psfFromBead, in, in.count));
        },
        R"(Returns the PSF that a bead shows: removes the background and the noise, and centres and crops it.

Args:
    bead: A stack of the shape (slices, H, W). The brightest bead in it is taken.)",
        "bead"_a);
}

constexpr const char* kReliableDoc = "Whether the confidence is at least 0.5.";

struct FoundPsf : PsfEstimate {
    Mat psf;
};

void defineEstimatePsf(nb::module_& module) {
    using Area = std::array<int, 4>;
    defineRecord<FoundPsf>(module, "PsfEstimate", "A photo's PSF. Check `is_reliable` before using it.")
        .def(
            "__getstate__",
            [](const FoundPsf& self) { return std::pair(bytesOf<PsfEstimate>(self), imageOf(self.psf)); }, kStateDoc)
        .def(
            "__setstate__",
            [](FoundPsf* self, const std::pair<nb::bytes, Any>& state) {
                Call call(Backend::Cpu);
                new (self) FoundPsf{recordOf<PsfEstimate>(state.first), call.input(state.second, "psf").host.clone()};
            },
            kStateDoc, "state"_a)
        .def(
            "psf", [](const FoundPsf& self) { return imageOf(self.psf); }, "Returns the PSF, for deconvolve().")
        .def_prop_ro(
            "confidence", [](const FoundPsf& self) { return self.confidence; },
            "From 0 to 1. How clearly the evidence says that the PSF will make the photo better.")
        .def_prop_ro(
            "gamma", [](const FoundPsf& self) { return self.gamma; }, "The gamma to pass on to deconvolve().")
        .def_prop_ro(
            "uncertainty", [](const FoundPsf& self) { return self.uncertainty; },
            "To pass on to deconvolve() as `psf_uncertainty`, against echoes.")
        .def_prop_ro(
            "seems_sharp", [](const FoundPsf& self) { return self.seemsSharp; },
            "Why a PSF is not reliable: there seems to be no blur, or else it could not be found.")
        .def_prop_ro(
            "is_reliable", [](const FoundPsf& self) { return self.isReliable(); }, kReliableDoc)
        .def_prop_ro(
            "shape", [](const FoundPsf& self) { return self.shape; },
            "The line or disk that explains the image best, or None if the PSF has another shape.")
        .def_prop_ro(
            "region",
            [](const FoundPsf& self) {
                return Area{self.region.x, self.region.y, self.region.width, self.region.height};
            },
            "[x, y, width, height] of the part of the image that was used.");
    defineWithBackend(
        module, "estimate_psf",
        [](const Any& src, Area region, const Gamma& gamma, Optional white, const Progress& progress, Backend backend) {
            Call call(backend);
            const double encoding = gamma == Gamma("auto") ? GAMMA_AUTO : gammaOf(gamma);
            const PsfOptions options{
                {region[0], region[1], region[2], region[3]}, encoding, white, callbackOf(progress)};
            Mat psf;
            const PsfEstimate estimate = call.run(estimatePsf, call.input(src, "src"), psf, options);
            return FoundPsf{estimate, psf};
        },
        R"(Finds the PSF of a blurred photo, whatever its shape: camera shake, motion or defocus.

The photo needs edges in several directions, and the same blur all over the region. With
`gamma='auto'` it chooses between 'linear' and 'srgb'.

    estimate = gpuproc.estimate_psf(photo, gamma="auto")
    if estimate.is_reliable:
        photo = gpuproc.deconvolve(photo, estimate.psf(), gamma=estimate.gamma,
                                   psf_uncertainty=estimate.uncertainty)

Args:
    src: As for deconvolve(), and at least 64x64.
    region: Where to look: (x, y, width, height), at least 64x64. Zeros mean anywhere.)"s +
            kLightDoc + kProgressDoc,
        "src"_a, nb::kw_only(), "region"_a = Area{}, "gamma"_a = "linear", "white"_a = nb::none(),
        "progress"_a = nb::none());
}

void definePsfs(nb::module_& module) {
    module.def(
        "gaussian_psf", [](double sigma) { return imageOf(gaussianPsf(sigma)); },
        "Returns a Gaussian point spread function (PSF) of `sigma` pixels, cut off at 4 sigma.", "sigma"_a);
    module.def(
        "disk_psf", [](double diameter) { return imageOf(diskPsf(diameter)); },
        "Returns the PSF of defocus: a disk that is `diameter` pixels wide.", "diameter"_a);
    module.def(
        "motion_psf", [](double length, double angle) { return imageOf(motionPsf(length, angle)); },
        "Returns the PSF of steady motion over `length` pixels, at `angle` degrees from +x towards +y (down).",
        "length"_a, "angle"_a);

    defineRecord<BlurEstimate>(module, "BlurEstimate", "The likeliest blur. Check `is_reliable` before using it.")
        .def_ro("kind", &BlurEstimate::kind, "'motion' or 'defocus'.")
        .def_ro("size", &BlurEstimate::size, "The motion's length or the disk's diameter, in pixels.")
        .def_ro("angle", &BlurEstimate::angle, "Of the motion, in degrees from 0 up to 180.")
        .def_ro("confidence", &BlurEstimate::confidence, "From 0 to 1. It is low for sharp images and other blurs.")
        .def_prop_ro("is_reliable", &BlurEstimate::isReliable, kReliableDoc)
        .def(
            "psf", [](const BlurEstimate& self) { return imageOf(self.psf()); }, "Returns the PSF, for deconvolve().");
    defineWithBackend(
        module, "estimate_blur",
        [](const Any& src, Backend backend) {
            Call call(backend);
            return call.run(estimateBlur, call.input(src, "src"));
        },
        R"(Finds linear motion or defocus of 5 to 100 pixels. estimate_psf() finds other shapes too.

Args:
    src: As for deconvolve(), at least 64x64, and with sides of at least five times the blur.)",
        "src"_a, nb::kw_only());
}

const Binding kBinding{definePsfs, defineVolumePsfs, defineEstimatePsf};

}  // namespace
}  // namespace cv::gpuproc::python
