#include "batch.hpp"
#include "restoration.hpp"

GPUPROC_CHOICES(DeconvolveMethod, "'tv', 'wiener', 'lucy', 'inverse'");
GPUPROC_CHOICES(DeconvolveBorder, "'unknown', 'wrap'");

namespace cv::gpuproc::python {
namespace {

using Background = std::optional<std::variant<double, std::string>>;

Optional backgroundOf(const Background& background) {
    return background ? Optional(numberOr(*background, "background", {{"auto", BACKGROUND_AUTO}})) : std::nullopt;
}

/// The keywords of a deconvolution. Its options have to wait for the arrays, which tell the numbers of slices.
struct Request {
    DeconvolveOptions options;
    bool volume;
    bool batch;
    Backend backend;

    bool isStack() const { return volume || batch; }

    DeconvolveOptions optionsFor(int leading, const Input& psf) const {
        DeconvolveOptions whole = options;
        (batch ? whole.batch : whole.slices) = leading;
        whole.psfSlices = psf.count;
        return whole;
    }
};

constexpr const char* kRequestDoc = R"(
    method: 'tv' (total variation) for photos and text, 'lucy' (Richardson-Lucy) for photon counts as in
        microscopy, 'wiener' for speed, or 'inverse' for data with next to no noise.
    border: With 'unknown' the scene goes on outside the frame. With 'wrap' the image is periodic.
    strength: More is smoother. For 'tv' 0.01 is little and 0.2 much, for 'wiener' it is scikit-image's
        `balance`, and by default both fit it to the noise. For 'lucy', try 0.003 against speckle.
    psf_uncertainty: The least strength that 'tv' chooses by itself. Pass a PsfEstimate's `uncertainty`.
    iterations: By default 50 for 'tv' and 30 for 'lucy'.
    volume: The first axis of the image and of the PSF counts slices. It needs a method other than 'tv'.
    maximum: Caps the result, such as at 4095 for a 12-bit sensor.
    accelerate: With it, n iterations of 'lucy' go as far as n * n / 7 plain ones.
    background: For 'lucy', the sample that means no light, such as a camera's offset, or 'auto'.
    memory_limit: The bytes to work in, by default a share of the machine's. A larger image is done in tiles.)";

/// Defines `function(request, own...)`, whose own arguments are named by `names`, ahead of the request's keywords.
template <class Scope, class Result, class... Own, class... Names>
void defineDeconvolution(Scope& scope, const char* name, Result (*function)(const Request&, Own...),
                         const std::string& doc, const Names&... names) {
    const auto gather = [function](Own... own, DeconvolveMethod method, DeconvolveBorder border, Optional strength,
                                   std::optional<int> iterations, bool volume, bool batch, Optional maximum,
                                   bool accelerate, const Background& background, std::optional<size_t> memoryLimit,
                                   const Gamma& gamma, Optional white, double psfUncertainty, const Progress& progress,
                                   Backend backend) {
        if (volume && batch) throw nb::value_error("volume and batch both name the first axis; set only one");
        const DeconvolveOptions options{method,
                                        border,
                                        strength,
                                        iterations,
                                        1,
                                        1,
                                        maximum,
                                        callbackOf(progress),
                                        gammaOf(gamma),
                                        white,
                                        accelerate,
                                        backgroundOf(background),
                                        memoryLimit,
                                        1,
                                        psfUncertainty};
        return function({options, volume, batch, backend}, own...);
    };
    const std::string whole = doc + R"(
    psf: The blur's point spread function, such as from disk_psf(). It is scaled to a sum of 1.)" +
                              kRequestDoc + kBatchDoc + kLightDoc + kProgressDoc;
    defineWithBackend(scope, name, gather, whole, names..., "method"_a = DeconvolveMethod::TotalVariation,
                      "border"_a = DeconvolveBorder::Unknown, "strength"_a = nb::none(), "iterations"_a = nb::none(),
                      "volume"_a = false, "batch"_a = false, "maximum"_a = nb::none(), "accelerate"_a = false,
                      "background"_a = nb::none(), "memory_limit"_a = nb::none(), "gamma"_a = "linear",
                      "white"_a = nb::none(), "psf_uncertainty"_a = 0., "progress"_a = nb::none());
}

Array deconvolveArray(const Request& request, const Array& src, const Any& psf, const Out& out) {
    Call call(request.backend);
    const Input& in = call.input(src, "src", layoutOf(request.isStack()));
    const Input& blur = call.input(psf, "psf", layoutOf(request.volume));
    Output& dst = call.output(out, in);
    call.run(deconvolve, in, dst, blur, request.optionsFor(in.count, blur));
    return dst.result();
}

void deconvolveStored(const Request& request, const Any& src, const Any& dst, const Any& psf) {
    const nb::object tiles = nb::module_::import_("gpuproc._tiles").attr("Tiles")(src, dst, request.isStack());
    const auto shape = nb::cast<std::vector<int>>(tiles.attr("shape"));
    const auto [size, type] = formatOf(shape, depthOf(src.attr("dtype")), request.isStack());
    const auto accessBy = [&](const char* method) -> TileAccess {
        return [&tiles, method](int slice, Rect area, Mat& pixels) {
            const nb::gil_scoped_acquire acquire;
            tiles.attr(method)(slice, area.y, area.x, viewOf(pixels));
        };
    };
    Call call(request.backend);
    const Input& blur = call.input(psf, "psf", layoutOf(request.volume));
    call.run(deconvolveTiles, size, type, accessBy("read"), accessBy("write"), blur,
             request.optionsFor(request.isStack() ? shape[0] : 1, blur));
}

using PreparedDeconvolver = WithLeadingAxis<Deconvolver>;

void prepare(const Request& request, PreparedDeconvolver* self, const std::vector<int>& shape, const Any& dtype,
             const Any& psf) {
    const auto [size, type] = formatOf(shape, depthOf(dtype), request.isStack());
    const auto leading = leadingAxisOf(shape, request.isStack());
    Call call(request.backend);
    const Input& blur = call.input(psf, "psf", layoutOf(request.volume));
    // The object's note of its arguments keeps the callback alive, where the garbage collector sees it.
    call.construct(self, size, type, blur, request.optionsFor(leading.value_or(1), blur));
    self->leading = leading;
}

void defineDeconvolve(nb::module_& module) {
    defineDeconvolution(module, "deconvolve", deconvolveArray,
                        R"(Undoes a known blur. The result keeps the shape, the dtype and the units.

    sharp = gpuproc.deconvolve(photo, gpuproc.motion_psf(15, 30), gamma="srgb")

Args:
    src: uint8, uint16, int16 or float32, with 1 to 4 channels. The last of 2 or 4 is alpha, and is
        copied. Samples that are not finite count as missing, and are filled in.
    out: An array of the same shape and dtype to write into, which may be `src`.)",
                        "src"_a, "psf"_a, nb::kw_only(), "out"_a = nb::none());
    defineDeconvolution(module, "deconvolve_tiles", deconvolveStored,
                        R"(As deconvolve(), for an image that need not fit in memory. It returns nothing.

Rectangles are read and written by slicing, in a volume one slice at a time. After an error `dst` may
hold a part of the result.

    src = numpy.load("stack.npy", mmap_mode="r")
    dst = numpy.lib.format.open_memmap("sharp.npy", "w+", src.dtype, src.shape)
    gpuproc.deconvolve_tiles(src, dst, psf, method="lucy", volume=True, memory_limit=4 << 30)

Args:
    src: Anything with a `shape` and a `dtype` that slices as NumPy's arrays do, such as a numpy.memmap,
        a Zarr array or an h5py dataset. Parts of it are read more than once.
    dst: The like, of the same shape and dtype, to assign the result to. It must be stored apart from `src`.)",
                        "src"_a, "dst"_a, "psf"_a, nb::kw_only());

    auto prepared = definePrepared<PreparedDeconvolver>(
        module, "Deconvolver", "deconvolve(), prepared for many frames. It can be captured in a CUDA graph.");
    defineDeconvolution(prepared, "__init__", prepare,
                        "Makes the plans. It refuses a `memory_limit` that would need tiles."s + kPreparedDoc, kPickled,
                        "shape"_a, "dtype"_a, "psf"_a, nb::kw_only());
    prepared
        .def_prop_ro(
            "shape",
            [](const PreparedDeconvolver& self) { return shapeOf(self.size(), CV_MAT_CN(self.type()), self.leading); },
            "The shape of the arrays that it takes.")
        .def_prop_ro(
            "dtype", [](const PreparedDeconvolver& self) { return numpyDtypeOf(self.type()); }, "Their NumPy dtype.");
    defineOperation(
        prepared, "apply",
        [](PreparedDeconvolver& self, const Array& src, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = self.input(call, src);
            Output& dst = call.output(out, in);
            call.run(&Deconvolver::apply, self, in, dst);
            return dst.result();
        },
        kApplyDoc, "src"_a, nb::kw_only());
}

const Binding kBinding{defineDeconvolve};

}  // namespace
}  // namespace cv::gpuproc::python
