#include <nanobind/stl/tuple.h>

#include "blob.hpp"

namespace cv::gpuproc::python {

enum class WarpBorder : int { Constant = BORDER_CONSTANT };
enum class WarpFlags : int { Linear = INTER_LINEAR };

}  // namespace cv::gpuproc::python

template <>
struct nanobind::detail::type_caster<cv::gpuproc::python::WarpBorder>
    : cv::gpuproc::python::ChoiceOrConstantCaster<cv::gpuproc::python::WarpBorder> {
    static constexpr auto Name =
        const_name("typing.Literal['constant', 'replicate', 'reflect', 'wrap', 'reflect101', 'transparent'] | int");
};

template <>
struct nanobind::detail::type_caster<cv::gpuproc::python::WarpFlags>
    : cv::gpuproc::python::ChoiceOrConstantCaster<cv::gpuproc::python::WarpFlags> {
    static constexpr auto Name = const_name("typing.Literal['nearest', 'linear', 'cubic', 'area', 'lanczos4'] | int");
};

namespace cv::gpuproc::python {
namespace {

using Pair = std::pair<double, double>;
using Box = std::tuple<Pair, Pair, double>;  // as cv2 has a RotatedRect
using Matrix = nb::ndarray<nb::numpy, double, nb::shape<3, 3>>;

/// That of the installed cv2, or else OpenCV 4's.
int usersArithmetic() {
    static int chosen = 0;  // no initialiser, whose lock could meet the GIL that the import lets go
    if (chosen != 0) return chosen;
    try {
        const auto version = nb::cast<std::string>(nb::module_::import_("cv2").attr("__version__"));
        chosen = std::stoi(version) >= 5 ? WARP_OPENCV_5 : WARP_OPENCV_4;
    } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_Exception)) throw;
        chosen = WARP_OPENCV_4;
    }
    return chosen;
}

int flagsOf(WarpFlags given, bool inverse = false) {
    const int flags = int(given) | (inverse ? WARP_INVERSE_MAP : 0);
    return (flags & (WARP_OPENCV_4 | WARP_OPENCV_5)) != 0 ? flags : flags | usersArithmetic();
}

int polarFlagsOf(WarpFlags given, bool logarithmic, bool inverse) {
    return flagsOf(given, inverse) | WARP_FILL_OUTLIERS | (logarithmic ? WARP_POLAR_LOG : 0);
}

/// A lone number stands for every channel.
Scalar colorOf(const Numbers& given) {
    const auto* values = std::get_if<std::vector<double>>(&given);
    return scalarOf(given, "border_value", values ? values->size() : 1);
}

/// Lists and whole numbers become float64. GPU arrays stay where they are.
Any asFloats(const Any& numbers) {
    const nb::module_ numpy = nb::module_::import_("numpy");
    const bool isForeign = isArray(numbers) && !nb::isinstance(numbers, numpy.attr("ndarray"));
    return isForeign ? numbers : numpy.attr("asarray")(numbers, "float64");
}

Matrix arrayOf(const Matx33d& matrix) {
    const Mat copy(matrix);
    return {copy.data, {3, 3}, ownerOf(copy)};
}

RotatedRect turnedRectOf(const Box& box) {
    const auto& [center, size, angle] = box;
    return {Point2d(center.first, center.second), Size2d(size.first, size.second), float(angle)};
}

template <decltype(warpAffine) kWarp>
Array warpByMatrix(const Array& src, const Any& matrix, std::optional<SizePair> dsize, WarpFlags interpolation,
                   bool inverse, WarpBorder border, const Numbers& borderValue, const Out& out, Backend backend) {
    Call call(backend);
    const Input& in = call.input(src, "src");
    Output& dst = call.output(out, in);
    call.run(kWarp, in, dst, call.input(asFloats(matrix), "matrix"), sizeOf(dsize.value_or(SizePair{})),
             flagsOf(interpolation, inverse), int(border), colorOf(borderValue));
    return dst.result();
}

constexpr const char* kImageDoc = R"(

Args:
    src: uint8, uint16, int16 or float32, with 1 to 4 channels.)";

constexpr const char* kFilterDoc = R"(
    interpolation: By name, or as cv2's flags. The arithmetic is that of the installed cv2, or else of
        OpenCV 4; to choose, pass for example `cv2.INTER_LINEAR | gpuproc.WARP_OPENCV_4`.)";

constexpr const char* kBorderDoc = R"(
    border: What lies outside the image, by name or as cv2's constant. 'transparent' keeps the pixels
        of `out` there, or else gives zeros.
    border_value: The colour of 'constant': one number for all channels, or one for each.)";

constexpr const char* kMapsDoc = R"(
    map1, map2: x and y as two float32 arrays of the result's (H, W); or (H, W, 2) and None; or the
        int16 and uint16 arrays of cv2.convertMaps.)";

constexpr const char* kPolarDoc = R"(
    dsize: The result's (width, height), or None for (max_radius, pi * max_radius).
    center, max_radius: The disc's (x, y) and its radius.
    log: Puts the radii on a logarithmic scale.
    inverse: Rolls an unrolled image up again.)";

void defineWarps(nb::module_& module) {
    module.attr("WARP_OPENCV_4") = int(WARP_OPENCV_4);
    module.attr("WARP_OPENCV_5") = int(WARP_OPENCV_5);
    const auto interpolation = "interpolation"_a = WarpFlags::Linear;
    const auto inverse = "inverse"_a = false;
    const auto border = "border"_a = WarpBorder::Constant;
    const auto borderValue = "border_value"_a = 0.;
    const auto defineByMatrix = [&](const char* name, const auto& function, const std::string& doc) {
        defineOperation(module, name, function,
                        doc + kImageDoc + R"(
    matrix: Takes a point of `src` to its place in the result. On the host it must have an inverse. A
        GPU array is not waited for, and one with no inverse gives `border_value`.
    dsize: The result's (width, height), by default that of `src`.
    inverse: The matrix goes from the result to `src`.)" +
                            kFilterDoc + kBorderDoc,
                        "src"_a, "matrix"_a, "dsize"_a = nb::none(), nb::kw_only(), interpolation, inverse, border,
                        borderValue);
    };
    defineByMatrix("warp_affine", warpByMatrix<warpAffine>, "Moves an image by a 2x3 matrix, as cv2.warpAffine does.");
    defineByMatrix("warp_perspective", warpByMatrix<warpPerspective>,
                   "Moves an image by a 3x3 matrix, as cv2.warpPerspective does.");

    defineOperation(
        module, "remap",
        [](const Array& src, const Any& map1, const Any& map2, WarpFlags interpolation, WarpBorder border,
           const Numbers& borderValue, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = call.input(src, "src");
            Output& dst = call.output(out, in);
            call.run(remap, in, dst, call.input(map1, "map1"), inputOrNone(call, map2, "map2"), flagsOf(interpolation),
                     int(border), colorOf(borderValue));
            return dst.result();
        },
        "Takes each pixel from the point of `src` that a map names, as cv2.remap does."s + kImageDoc + kMapsDoc +
            kFilterDoc + kBorderDoc,
        "src"_a, "map1"_a, "map2"_a = nb::none(), nb::kw_only(), interpolation, border, borderValue);
    defineOperation(
        module, "warp_polar",
        [](const Array& src, std::optional<SizePair> dsize, Pair center, double maxRadius, WarpFlags interpolation,
           bool logarithmic, bool inverse, const Out& out, Backend backend) -> Array {
            return onImage(backend, src, out, warpPolar, sizeOf(dsize.value_or(SizePair{})),
                           Point2f(Point2d(center.first, center.second)), maxRadius,
                           polarFlagsOf(interpolation, logarithmic, inverse));
        },
        "Unrolls a disc, as cv2.warpPolar does with WARP_FILL_OUTLIERS. Each row has one angle."s + kImageDoc +
            kPolarDoc + kFilterDoc,
        "src"_a, "dsize"_a.none(), "center"_a, "max_radius"_a, nb::kw_only(), interpolation, "log"_a = false, inverse);

    auto remapper = definePrepared<Remapper>(
        module, "Remapper", "remap(), prepared for one map, such as a lens's. It can be captured in a CUDA graph.");
    defineWithBackend(
        remapper, "__init__",
        [](Remapper* self, const Any& map1, const Any& map2, WarpFlags interpolation, WarpBorder border,
           const Numbers& borderValue, Backend backend) {
            Call call(backend);
            call.construct(self, call.input(map1, "map1"), inputOrNone(call, map2, "map2"), flagsOf(interpolation),
                           int(border), colorOf(borderValue));
        },
        "Copies the map and packs it.\n\nArgs:"s + kMapsDoc + kFilterDoc + kBorderDoc, kPickled, "map1"_a,
        "map2"_a = nb::none(), nb::kw_only(), interpolation, border, borderValue);
    const std::string polarDoc =
        "Returns warp_polar(), prepared.\n\nArgs:\n    ssize: The (width, height) of its inputs."s + kPolarDoc +
        kFilterDoc + "\n    backend: The one to prepare for now.";
    remapper.def_static(
        "polar",
        [](SizePair ssize, std::optional<SizePair> dsize, Pair center, double maxRadius, WarpFlags interpolation,
           bool logarithmic, bool inverse, Backend backend) {
            nb::typed<nb::object, Remapper> made =
                nb::cast(Call(backend).run(Remapper::polar, sizeOf(ssize), sizeOf(dsize.value_or(SizePair{})),
                                           Point2f(Point2d(center.first, center.second)), maxRadius,
                                           polarFlagsOf(interpolation, logarithmic, inverse)));
            remember(made, "polar",
                     nb::cast<nb::dict>(nb::handle(&PyDict_Type)(
                         "ssize"_a = ssize, "dsize"_a = dsize, "center"_a = center, "max_radius"_a = maxRadius,
                         "interpolation"_a = int(interpolation), "log"_a = logarithmic, "inverse"_a = inverse,
                         "backend"_a = backend)));
            return made;
        },
        polarDoc.c_str(), "ssize"_a, "dsize"_a.none(), "center"_a, "max_radius"_a, nb::kw_only(), interpolation,
        "log"_a = false, inverse, "backend"_a = Backend::Auto);
    remapper.def_prop_ro(
        "size", [](const Remapper& self) { return std::pair(self.size().width, self.size().height); },
        "The results' (width, height).");
    defineOperation(
        remapper, "apply",
        [](const Remapper& self, const Array& src, const Out& out, Backend backend) -> Array {
            return onImage(backend, src, out, [&](auto&&... arguments) { self.apply(arguments...); });
        },
        "Returns the result for one frame."s + kImageDoc, "src"_a, nb::kw_only());
}

class Warps : public nb::object {
public:
    static constexpr auto Name = nb::detail::const_name("collections.abc.Sequence[BlobWarp] | _Array");
    static bool check_(nb::handle) { return true; }
    using nb::object::object;
};

std::pair<Array, std::vector<WarpMapping>> ofWarps(const Frames& frames, const Warps& warps, SizePair size,
                                                   const Any& frameIndices, BlobLayout layout, const Any& dtype,
                                                   bool gray, bool swapRB, const Numbers& mean, const Numbers& scale,
                                                   const Numbers& padValue, WarpFlags interpolation, bool inverse,
                                                   BorderType border, const Out& out, Backend backend) {
    BlobRequest request{size, BlobOptions(), mean, scale, padValue, out, backend};
    request.options.layout = layout;
    request.options.depth = depthOf(dtype, CV_32F);
    request.options.gray = gray;
    request.options.swapRB = swapRB;
    request.options.interpolation = flagsOf(interpolation, inverse);
    request.options.borderMode = int(border);
    FrameCall call(backend, frames);
    const Shape shape = shapeOfArray(warps);
    const size_t batch = shape.empty() ? nb::len(warps) : shape[0];
    if (batch == 0 || shape.empty()) {
        std::vector<BlobWarp> list;
        if (batch > 0 && (!nb::try_cast(warps, list) || !frameIndices.is_none())) {
            throw nb::type_error("warps must be a list of BlobWarp, or an array of matrices with frame_indices");
        }
        return makeBlob(call, batch, request,
                        [&](const auto& all, auto&&... rest) { return blobFromWarps(all, list, rest...); });
    }
    Header matrices = call.input(asFloats(warps), "warps");
    if (matrices.onDevice) {
        matrices.device = matrices.device.reshape(1);
    } else {
        matrices.host = matrices.host.reshape(1);
    }
    const _InputArray indices = inputOrNone(call, frameIndices, "frame_indices", Layout::Rows);
    return makeBlob(call, batch, request, [&](const auto& all, auto&&... rest) {
        blobFromWarps(all, matrices, indices, rest...);
        return std::vector<WarpMapping>();
    });
}

void defineWarpedBlobs(nb::module_& module) {
    defineRecord<BlobWarp>(module, "BlobWarp", "An affine or perspective region of a frame, for blob_from_warps().")
        .def(
            "__init__",
            [](BlobWarp* self, int frame, const Box& box, SizePair size) {
                new (self) BlobWarp(frame, turnedRectOf(box), sizeOf(size));
            },
            "Stretches a turned `box` of a `frame`, ((x, y), (width, height), degrees) as in cv2, to `size`.",
            "frame"_a, nb::kw_only(), "box"_a, "size"_a)
        .def(
            "__init__",
            [](BlobWarp* self, int frame, const Any& matrix, std::optional<SizePair> size) {
                Call call;
                const Any numbers = nb::module_::import_("numpy").attr("asarray")(matrix, "float64");
                new (self) BlobWarp(frame, call.input(numbers, "matrix").host, sizeOf(size.value_or(SizePair{})));
            },
            R"(Describes a region as warp_affine() or warp_perspective() would cut it.

Args:
    frame: The index of its frame.
    matrix: 2x3 or 3x3, from the frame to the blob's image.
    size: The (width, height) to fill, from the top left corner; the rest is padding. By default all.)",
            "frame"_a, "matrix"_a, "size"_a = nb::none())
        .def_ro("frame", &BlobWarp::frame, "The index of its frame.")
        .def_prop_ro(
            "matrix", [](const BlobWarp& self) { return arrayOf(self.matrix); }, nb::rv_policy::move,
            "3x3, from the frame to the blob's image.")
        .def_ro("is_affine", &BlobWarp::isAffine, "Whether only the first two rows count.")
        .def_prop_ro(
            "size", [](const BlobWarp& self) { return std::pair(self.size.width, self.size.height); },
            "The (width, height) that it fills; (0, 0) is all.");

    defineRecord<WarpMapping>(module, "WarpMapping", "Takes what was found in a warped region back to its frame.")
        .def_prop_ro(
            "matrix", [](const WarpMapping& self) { return arrayOf(self.matrix); }, nb::rv_policy::move,
            "3x3, from the blob's image to the frame.")
        .def(
            "to_source",
            [](const WarpMapping& self, double x, double y) {
                const Point2d point = self.toSource(Point2d(x, y));
                return Pair(point.x, point.y);
            },
            "Maps the point (x, y) of the blob back to the frame.", "x"_a, "y"_a)
        .def(
            "to_source",
            [](const WarpMapping& self, const Box& box) {
                const RotatedRect found = self.toSource(turnedRectOf(box));
                return Box({found.center.x, found.center.y}, {found.size.width, found.size.height}, found.angle);
            },
            "Maps a turned box, ((x, y), (width, height), degrees) as in cv2, back to the frame.", "box"_a);

    defineOperation(module, "blob_from_warps", ofWarps,
                    R"(Makes a network's input from turned or skewed regions of any frames, fused on the GPU.

Returns the 4-D blob, and for a list of BlobWarps a WarpMapping for each.

    blob, mappings = gpuproc.blob_from_warps([frame], [gpuproc.BlobWarp(0, matrix)], (112, 112))

Args:
    frames: A list of images or VideoFrames.
    warps: A list of BlobWarps, or an array of matrices of the shape (N, 2, 3) or (N, 3, 3). A GPU array
        is not waited for. A matrix in an array that has no inverse gives an image of `pad_value`.
    frame_indices: With an array of matrices and several frames, an int32 array with each one's frame.
        An index that names no frame gives an image of `pad_value`.
    inverse: The matrices go from the blob's images to the frames.
    border: What lies outside a frame, by name or as cv2's constant. 'constant' is `pad_value`.)"s +
                        kNormalizationDoc + kFilterDoc,
                    "frames"_a, "warps"_a, "size"_a, nb::kw_only(), "frame_indices"_a = nb::none(),
                    "layout"_a = BlobLayout::NCHW, "dtype"_a = nb::none(), "gray"_a = false, "swap_rb"_a = false,
                    "mean"_a = 0., "scale"_a = 1., "pad_value"_a = 0., "interpolation"_a = WarpFlags::Linear,
                    "inverse"_a = false, "border"_a = BorderType(BORDER_CONSTANT));
}

const Binding kBinding{defineWarps, defineWarpedBlobs};

}  // namespace
}  // namespace cv::gpuproc::python
