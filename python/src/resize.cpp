#include <variant>

#include <nanobind/stl/variant.h>

#include "binding.hpp"

namespace cv::gpuproc::python {
enum class Interpolation { Linear = INTER_LINEAR };
}

GPUPROC_CHOICES(BlobFit, "'stretch', 'letterbox', 'center-crop'");
GPUPROC_CHOICES(BlobLayout, "'nchw', 'nhwc'");

/// Also takes cv2's constants, whose values are the words' places.
template <>
struct nanobind::detail::type_caster<cv::gpuproc::python::Interpolation>
    : cv::gpuproc::python::ChoiceCaster<cv::gpuproc::python::Interpolation> {
    static constexpr auto Name =
        const_name("typing.Literal['nearest', 'linear', 'cubic', 'area', 'lanczos4', 'linear-exact'] | int");

    bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
        size_t index = 0;
        if (!try_cast(source, index)) return ChoiceCaster::from_python(source, flags, cleanup);
        word = index < words().size() ? words()[index] : std::to_string(index);
        return true;
    }
};

namespace cv::gpuproc::python {
namespace {

using Sizes = std::variant<SizePair, std::vector<SizePair>>;
using Crops = std::vector<std::array<int, 4>>;
using PerChannel = std::variant<double, std::vector<double>>;

std::vector<Size> sizesOf(const Sizes& given) {
    if (const auto* one = std::get_if<SizePair>(&given)) return {sizeOf(*one)};
    std::vector<Size> sizes;
    for (const SizePair& size : std::get<1>(given)) sizes.push_back(sizeOf(size));
    return sizes;
}

std::vector<Rect> rectsOf(const Crops& crops) {
    std::vector<Rect> rects;
    for (const auto& [x, y, width, height] : crops) rects.emplace_back(x, y, width, height);
    return rects;
}

Scalar scalarOf(const PerChannel& given, const char* name, size_t channels) {
    if (const auto* all = std::get_if<double>(&given)) return Scalar::all(*all);
    const auto& values = std::get<1>(given);
    Scalar scalar;
    if (values.size() != channels || channels > size_t(scalar.channels)) {
        throw nb::value_error(
            format("%s has %zu values, but must be one number or have one for each channel", name, values.size())
                .c_str());
    }
    std::copy(values.begin(), values.end(), scalar.val);
    return scalar;
}

/// Runs `work(dst, executor)` for a list of results, each of its input's kind.
template <class Work>
std::vector<Array> resultsOf(Call& call, const std::vector<const Input*>& likes, const Work& work) {
    std::vector<Output*> outputs;
    std::vector<_OutputArray> dst;
    dst.reserve(likes.size());
    for (const Input* like : likes) dst.push_back(*outputs.emplace_back(&call.output({}, *like)));
    call.run(work, dst);
    std::vector<Array> results;
    results.reserve(outputs.size());
    for (Output* output : outputs) results.emplace_back(output->result());
    return results;
}

Array resizeOne(const Array& src, std::optional<SizePair> dsize, double fx, double fy, Interpolation interpolation,
                const Out& out, Backend backend) {
    return onImage(backend, src, out, resize, sizeOf(dsize.value_or(SizePair{})), fx, fy, int(interpolation));
}

std::vector<Array> resizeImages(const std::vector<Array>& images, const Sizes& sizes, Interpolation interpolation,
                                Backend backend) {
    Call call(backend);
    std::vector<const Input*> inputs;
    std::vector<_InputArray> src;
    src.reserve(images.size());
    for (const Array& image : images) src.push_back(*inputs.emplace_back(&call.input(image, "an image")));
    return resultsOf(call, inputs, [&](const OutputList& dst, const Executor& executor) {
        resizeBatch(src, dst, sizesOf(sizes), int(interpolation), executor);
    });
}

std::vector<Array> resizeCrops(const Array& image, const Crops& crops, const Sizes& sizes, Interpolation interpolation,
                               Backend backend) {
    Call call(backend);
    const Input& src = call.input(image, "image");
    return resultsOf(call, std::vector(crops.size(), &src), [&](const OutputList& dst, const Executor& executor) {
        resizeBatch(src, rectsOf(crops), dst, sizesOf(sizes), int(interpolation), executor);
    });
}

std::pair<Array, std::vector<BlobMapping>> makeBlob(const std::vector<Array>& images, SizePair size, BlobFit fit,
                                                    BlobLayout layout, const Any& dtype, bool swapRB,
                                                    const PerChannel& mean, const PerChannel& scale,
                                                    const PerChannel& padValue, Interpolation interpolation,
                                                    const Crops& crops, const Out& out, Backend backend) {
    if (images.empty()) throw nb::value_error("images is empty, but must hold at least one");
    Call call(backend);
    const Input& first = call.input(images[0], "an image");
    std::vector<_InputArray> src{first};
    for (size_t index = 1; index < images.size(); ++index) src.push_back(call.input(images[index], "an image"));

    const size_t count = std::max(images.size(), crops.size());
    const size_t channels = src[0].channels();
    const size_t width = size[0];
    const size_t height = size[1];
    const BlobOptions options{fit,
                              layout,
                              depthOf(dtype, CV_32F),
                              swapRB,
                              scalarOf(mean, "mean", channels),
                              scalarOf(scale, "scale", channels),
                              scalarOf(padValue, "pad_value", channels),
                              int(interpolation),
                              rectsOf(crops)};
    Output& blob = call.output(
        out, first,
        layout == BlobLayout::NCHW ? Shape{count, channels, height, width} : Shape{count, height, width, channels});
    auto mappings = call.run(blobFromImages, src, blob, sizeOf(size), options);
    return {blob.result(), std::move(mappings)};
}

}  // namespace

void defineResize(nb::module_& module) {
    const auto interpolation = "interpolation"_a = Interpolation::Linear;
    const auto backend = "backend"_a = Backend::Auto;

    defineOperation(module, "resize", resizeOne,
                    "Resizes to dsize = (width, height), or by fx and fy, exactly as cv2.resize does with IPP off.",
                    "src"_a, "dsize"_a = nb::none(), nb::kw_only(), "fx"_a = 0., "fy"_a = 0., interpolation);
    module.def("resize_batch", resizeImages, "Resizes images together, to one size or to one each.", "images"_a,
               "sizes"_a, nb::kw_only(), interpolation, backend);
    module.def("resize_crops", resizeCrops, "Resizes the crops (x, y, width, height) of one image together.", "image"_a,
               "crops"_a, "sizes"_a, nb::kw_only(), interpolation, backend);

    defineRecord<BlobMapping>(module, "BlobMapping", "Where an image lies in its blob: blob = source * scale + offset.")
        .def_prop_ro("scale", [](const BlobMapping& self) { return std::pair(self.scale.x, self.scale.y); })
        .def_prop_ro("offset", [](const BlobMapping& self) { return std::pair(self.offset.x, self.offset.y); })
        .def(
            "to_source",
            [](const BlobMapping& self, double x, double y) {
                const Point2d point = self.toSource(Point2d(x, y));
                return std::pair(point.x, point.y);
            },
            "Maps a point of the blob back to the uncropped image.", "x"_a, "y"_a);
    defineOperation(module, "blob_from_images", makeBlob,
                    "Crops, resizes, swaps channels and computes (value - mean) * scale for a network, fused.\n\n"
                    "Returns the 4-D blob, by default of float32, and a mapping for each of its images.",
                    "images"_a, "size"_a, nb::kw_only(), "fit"_a = BlobFit::Stretch, "layout"_a = BlobLayout::NCHW,
                    "dtype"_a = nb::none(), "swap_rb"_a = false, "mean"_a = 0., "scale"_a = 1., "pad_value"_a = 0.,
                    interpolation, "crops"_a = nb::tuple());
}

}  // namespace cv::gpuproc::python
