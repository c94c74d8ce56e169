#include <nanobind/stl/variant.h>

#include "device_array.hpp"
#include "restoration.hpp"

GPUPROC_CHOICES(MotionModel, "'shift', 'rigid', 'similarity', 'affine', 'tiles'");
GPUPROC_CHOICES(Anchor, "'reference', 'previous', 'mean'");

namespace cv::gpuproc::python {
namespace {

using Pair = std::pair<double, double>;
using Rows = std::array<std::array<double, 3>, 2>;

/// An array's axes besides its channels. No frame is as narrow as a pixel has channels, so the last axis tells.
struct FrameAxes {
    explicit FrameAxes(nb::handle array) : shape(shapeOfArray(array)) {
        if (shape.size() > 2 && shape.back() <= 4) shape.pop_back();
    }

    Layout layout() const {
        return shape.size() <= 2 ? Layout::Image : shape.size() == 3 ? Layout::Stack : Layout::Rows;
    }

    Shape shape;
};

/// Frames of this size, with any axes ahead of theirs.
const Input& framesOf(Call& call, nb::handle array, const char* name, Size size) {
    if (nb::isinstance<nb::list>(array))
        nb::raise_type_error("%s is a list; np.stack makes one array of its frames", name);
    const FrameAxes axes(array);
    const Input& frames = call.input(array, name, axes.layout());
    const size_t count = axes.shape.size();
    if (count < 2 || axes.shape[count - 2] != size_t(size.height) || (count > 3 && frames.shape.size() > count)) {
        throw nb::value_error(format("%s must have the shape (%d, %d), with frames or slices before that or channels "
                                     "after it; a series of volumes has no channels",
                                     name, size.height, size.width)
                                  .c_str());
    }
    return frames;
}

/// One frame, or with `isVolume` its slices.
const Input& oneFrame(Call& call, nb::handle array, const char* name, bool isVolume) {
    if (FrameAxes(array).shape.size() != (isVolume ? 3 : 2)) {
        throw nb::value_error(
            format("%s must have the shape (H, W) or (H, W, C), with slices before that if volume=True", name).c_str());
    }
    return call.input(array, name, isVolume ? Layout::Stack : Layout::Image);
}

Mat hostCopyOf(const Call& call, const Input& input) {
    Mat pixels;
    call.run(copy, input, pixels);
    return pixels;
}

Mat maskOf(Call& call, const Any& mask) {
    return mask.is_none() ? Mat() : hostCopyOf(call, call.input(mask, "mask", Layout::Mask));
}

nb::object arrayOf(const Mat& mat) { return mat.empty() ? nb::none() : viewOf(mat.clone()); }

void defineMotion(nb::module_& module) {
    defineRecord<Motion>(module, "Motion", "Where the reference's points are in a frame.")
        .def(
            "__init__",
            [](Motion* self, SizePair size, const Rows& matrix, double dz, const Any& field, double response,
               bool isTrusted) {
                Call call(Backend::Cpu);
                const Mat nodes = field.is_none() ? Mat() : hostCopyOf(call, call.input(field, "field"));
                const auto& [first, second] = matrix;
                new (self) Motion{sizeOf(size), {first[0], first[1], first[2], second[0], second[1], second[2]},
                                  dz,           nodes,
                                  response,     isTrusted};
            },
            "Takes the `size`, `matrix`, `dz`, `field`, `response` and `is_trusted` that the properties describe.",
            "size"_a, "matrix"_a, "dz"_a = 0, "field"_a = nb::none(), "response"_a = 1, "is_trusted"_a = true)
        .def_prop_ro(
            "size", [](const Motion& self) { return std::pair(self.size.width, self.size.height); },
            "The frame's (width, height).")
        .def_prop_ro(
            "matrix",
            [](const Motion& self) {
                const Mat numbers(self.matrix);
                return nb::ndarray<nb::numpy, double, nb::shape<2, 3>>(numbers.data, {2, 3}, ownerOf(numbers));
            },
            nb::rv_policy::automatic,
            "The 2x3 matrix that takes a point of the reference to the same point in the frame.")
        .def_prop_ro(
            "shift", [](const Motion& self) { return Pair(self.shift().x, self.shift().y); },
            "The (dx, dy) of the frame's middle.")
        .def_ro("dz", &Motion::dz, "The shift from slice to slice, in a volume.")
        .def_prop_ro(
            "field", [](const Motion& self) { return arrayOf(self.field); },
            "None, or a further (dx, dy) in float32 at nodes that are spread evenly from corner to corner.")
        .def_ro("response", &Motion::response, "1 if frame and reference are alike, and near 0 if they are unrelated.")
        .def_ro("is_trusted", &Motion::isTrusted, "Whether the match is beyond chance. If not, this was not measured.")
        .def(
            "map",
            [](const Motion& self, Pair point) {
                const Point2d there = self.map({point.first, point.second});
                return Pair(there.x, there.y);
            },
            "Returns where in the frame the reference's `point` (x, y) is.", "point"_a)
        .def(
            "__reduce__",
            [](nb::handle self) {
                nb::list arguments;
                for (const char* name : {"size", "matrix", "dz", "field", "response", "is_trusted"})
                    arguments.append(self.attr(name));
                return nb::make_tuple(self.type(), nb::tuple(arguments));
            },
            "Pickles it as its properties.");
}

constexpr const char* kOptionsDoc = R"(
    model: 'rigid' also turns, 'similarity' zooms and 'affine' shears. 'tiles' is for a scene that bends.
    mask: Of the shape (H, W), and true where pixels are left out.
    channel: The one to measure on, from 0. By default it is the mean of all.
    max_shift: The largest shift along each axis, by default three quarters of that side.
    volume: Each frame has the shape (Z, H, W), and may drift along z too.)";

constexpr const char* kMovingDoc = R"(
    whole_pixels: Take the nearest pixel, so that no new values arise. Otherwise Lanczos' filter interpolates.
    border: What fills the part that a frame did not see.
    border_value: Of the border 'constant'.)";

void defineAligner(nb::module_& module) {
    auto aligner = definePrepared<Aligner>(
        module, "Aligner",
        R"(Measures each frame on its own against one reference. Its apply() can be captured in a CUDA graph.

A frame with no trustworthy match gets no motion. For a recorded movie, find_motions() does better.)");
    defineWithBackend(
        aligner, "__init__",
        [](Aligner* self, const Any& reference, MotionModel model, const Any& mask, std::optional<int> channel,
           std::optional<double> maxShift, bool isVolume, int batch, const Any& sample, Backend backend) {
            Call call(backend);
            const Input& still = oneFrame(call, reference, "reference", isVolume);
            const Size size(still.size().width, still.size().height / std::max(still.count, 1));
            const _InputArray typical =
                sample.is_none() ? _InputArray() : framesOf(call, sample, "sample", size).operator _InputArray();
            call.construct(self, still, AlignOptions{model, maskOf(call, mask), channel, maxShift, still.count, batch},
                           typical);
        },
        R"(Studies the reference, and makes the plans.

Args:
    reference: One frame of uint8, uint16, int16 or float32, with up to four channels.)"s +
            kOptionsDoc + R"(
    batch: How many frames a call usually brings. It only sizes the work area.
    sample: A few typical frames, which show their noise and what stays put. Give some if the reference is a mean.)",
        kPickled, "reference"_a, nb::kw_only(), "model"_a = MotionModel::Shift, "mask"_a = nb::none(),
        "channel"_a = nb::none(), "max_shift"_a = nb::none(), "volume"_a = false, "batch"_a = 1,
        "sample"_a = nb::none());
    const std::string sourceDoc = R"(

Args:
    src: One frame, or several along a first axis.)";
    defineWithBackend(
        aligner, "find",
        [](const Aligner& self, const Any& src, Backend backend) {
            Call call(backend);
            return call.run(&Aligner::find, self, framesOf(call, src, "src", self.size()));
        },
        "Returns a list with each frame's motion." + sourceDoc, "src"_a, nb::kw_only());
    defineOperation(
        aligner, "apply",
        [](const Aligner& self, const Array& src, const Out& motions, bool wholePixels, BorderType border, double value,
           const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = framesOf(call, src, "src", self.size());
            Output& dst = call.output(out, in);
            const _OutputArray table = motions ? call.input(*motions, "motions").fixed() : _OutputArray(noArray());
            call.run([&](const Executor& executor) {
                self.apply(in, dst, table, {wholePixels, int(border), value}, executor);
            });
            return dst.result();
        },
        "Returns the frames, moved back onto the reference." + sourceDoc + R"(
    motions: A float32 array of the shape (N, 9) to write into: each frame's matrix, dz, response and 1 if trusted.)" +
            kMovingDoc,
        "src"_a, nb::kw_only(), "motions"_a = nb::none(), "whole_pixels"_a = false, "border"_a = "replicate",
        "border_value"_a = 0);
    aligner.def_prop_ro(
        "size", [](const Aligner& self) { return std::pair(self.size().width, self.size().height); },
        "The (width, height) of one frame.");
}

void defineSeries(nb::module_& module) {
    defineWithBackend(
        module, "find_motions",
        [](const Any& frames, MotionModel model, const Any& mask, std::optional<int> channel,
           std::optional<double> maxShift, bool isVolume, Anchor anchor, const Any& reference, const Progress& progress,
           Backend backend) {
            const auto hostFrame = [isVolume](nb::handle frame, const char* name) {
                Call own(Backend::Auto);
                return hostCopyOf(own, oneFrame(own, frame, name, isVolume));
            };
            const auto read = [&](int index) {
                const nb::gil_scoped_acquire acquire;
                return hostFrame(frames[nb::int_(index)], "a frame");
            };
            Call call(backend);
            const int count = int(nb::len(frames));
            const int slices = isVolume && count > 0 ? int(nb::len(Any(frames[nb::int_(0)]))) : 1;
            const SeriesOptions series{anchor, reference.is_none() ? Mat() : hostFrame(reference, "reference"),
                                       callbackOf(progress)};
            return call.run(findMotions, count, read,
                            AlignOptions{model, maskOf(call, mask), channel, maxShift, slices}, series);
        },
        R"(Returns the motion of every frame of a series, whose frames help each other. move_back() undoes them.

A frame with no trustworthy match takes its neighbours' motion. Memory does not grow with the series.

Args:
    frames: Anything with a length that gives a frame for an index, such as a list, an array or a memory map.)"s +
            kOptionsDoc + R"(
    anchor: What motions count from. 'previous' adds them up from frame to frame, for a scene that changes.
    reference: A frame for the anchor 'reference', by default the first.)" +
            kProgressDoc,
        "frames"_a, nb::kw_only(), "model"_a = MotionModel::Shift, "mask"_a = nb::none(), "channel"_a = nb::none(),
        "max_shift"_a = nb::none(), "volume"_a = false, "anchor"_a = Anchor::Reference, "reference"_a = nb::none(),
        "progress"_a = nb::none());
    defineOperation(
        module, "move_back",
        [](const Array& src, const std::variant<Motion, std::vector<Motion>>& given, bool wholePixels,
           BorderType border, double value, const Out& out, Backend backend) -> Array {
            const std::vector<Motion> motions =
                given.index() == 0 ? std::vector{std::get<0>(given)} : std::get<1>(given);
            if (motions.empty()) throw nb::value_error("motions is empty; it must have one for each frame");
            // The library would take surplus frames for slices.
            if (const Shape axes = FrameAxes(src).shape;
                axes.size() > 2 && motions.size() > 1 && axes[0] != motions.size())
                throw nb::value_error(format("src has %zu frames for %zu motions", axes[0], motions.size()).c_str());
            Call call(backend);
            const Input& in = framesOf(call, src, "src", motions[0].size);
            Output& dst = call.output(out, in);
            call.run(moveBack, in, dst, motions, MoveOptions{wholePixels, int(border), value});
            return dst.result();
        },
        R"(Returns frames that are moved back onto their reference.

Args:
    src: A frame or a volume for each motion, along a first axis if there are several.
    motions: A list, as from find_motions(), or one motion.)"s +
            kMovingDoc,
        "src"_a, "motions"_a, nb::kw_only(), "whole_pixels"_a = false, "border"_a = "replicate", "border_value"_a = 0);
    module.def(
        "common_area",
        [](const std::vector<Motion>& motions) {
            const Rect area = commonArea(motions);
            return std::array{area.x, area.y, area.width, area.height};
        },
        "Returns [x, y, width, height] of the largest part of the reference that all frames with these `motions` saw.",
        "motions"_a);
}

const Binding kBinding{defineMotion, defineAligner, defineSeries};

}  // namespace
}  // namespace cv::gpuproc::python
