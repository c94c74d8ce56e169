#include <opencv2/gpuproc/tile_correlator.hpp>

#include "binding.hpp"

GPUPROC_CHOICES(TileWindow, "'none', 'hann', 'taper'");

namespace cv::gpuproc::python {
namespace {

using Box = std::array<int, 4>;

/// One frame of the shape (H, W), or several of (N, H, W).
const Input& framesOf(Call& call, const TileCorrelator& self, const Any& array, const char* name) {
    const bool isStack = shapeOfArray(array).size() > 2;
    const Input& frames = call.input(array, name, isStack ? Layout::Stack : Layout::Image);
    const Size size = self.size();
    if (frames.shape[isStack ? 1 : 0] != size_t(size.height) || frames.shape[isStack ? 2 : 1] != size_t(size.width)) {
        throw nb::value_error(format("%s must have the shape (%d, %d), or (N, %d, %d), with no channels", name,
                                     size.height, size.width, size.height, size.width)
                                  .c_str());
    }
    return frames;
}

void defineTileCorrelator(nb::module_& module) {
    auto correlator = definePrepared<TileCorrelator>(
        module, "TileCorrelator",
        R"(Measures how far each tile of a grid has moved. It can be captured in a CUDA graph.

Its result holds dx, dy and the response of each tile, in the shape (rows, columns, 3), or (N, rows, columns, 3)
for several frames. The response is near 1 for a pure shift. Samples that are not finite count as missing.

    flow = gpuproc.TileCorrelator(movie.shape[1:], tile=(32, 32)).apply_pairs(movie[:-1], movie[1:]))");
    const TileOptions defaults;
    defineWithBackend(
        correlator, "__init__",
        [](TileCorrelator* self, const std::vector<int>& shape, const Any& reference, SizePair tile,
           std::optional<SizePair> step, std::optional<Box> area, int batch, TileWindow window, double whitening,
           double smoothing, const Any& weights, std::optional<double> maxShift, Backend backend) {
            if (shape.size() != 2) throw nb::value_error("shape must be that of one frame, (H, W)");
            const Box box = area.value_or(Box());
            TileOptions options{sizeOf(tile),
                                sizeOf(step.value_or(SizePair())),
                                {box[0], box[1], box[2], box[3]},
                                batch,
                                window,
                                whitening,
                                smoothing,
                                {},
                                maxShift};
            Call call(backend);
            if (!weights.is_none()) call.run(copy, call.input(weights, "weights"), options.weights);
            call.construct(self, Size(shape[1], shape[0]), options, inputOrNone(call, reference, "reference"));
        },
        R"(Makes the plans, and transforms the reference's tiles.

Args:
    shape: Of one frame, (H, W).
    reference: The frame that apply() measures against. apply_pairs() needs none.
    tile: The (width, height) of each tile. On a GPU, squares of 16, 32, 48, 64, 96 and 128 are fastest.
    step: The (x, y) from each tile to the next, by default half a tile.
    area: The [x, y, width, height] of the part of a frame that the grid fills, by default all.
    batch: How many frames a call usually brings. It only sizes the work area.
    window: How tiles are faded towards their edges. 'taper' fades the outer quarters.
    whitening: From 0 for plain cross-correlation to 1 for phase correlation.
    smoothing: The standard deviation in pixels of a Gaussian that blurs the correlation.
    weights: A float for each frequency of a tile, centred like spectrum(), such as its share of signal.
    max_shift: The largest shift along either axis, by default half a tile.)",
        kPickled, "shape"_a, "reference"_a = nb::none(), nb::kw_only(),
        "tile"_a = std::pair(defaults.tile.width, defaults.tile.height), "step"_a = nb::none(), "area"_a = nb::none(),
        "batch"_a = defaults.batch, "window"_a = defaults.window, "whitening"_a = defaults.whitening,
        "smoothing"_a = defaults.smoothing, "weights"_a = nb::none(), "max_shift"_a = nb::none());
    const std::string sourceDoc = R"(
    src: One frame of the shape (H, W) or several of (N, H, W): uint8, uint16, int16 or float32.)";
    defineOperation(
        correlator, "apply",
        [](const TileCorrelator& self, const Array& src, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& in = framesOf(call, self, src, "src");
            Output& dst = call.output(out, in);
            call.run(&TileCorrelator::apply, self, in, dst);
            return dst.result();
        },
        "Returns the shifts of frames from the reference that it was made with.\n\nArgs:" + sourceDoc, "src"_a,
        nb::kw_only());
    defineOperation(
        correlator, "apply_pairs",
        [](const TileCorrelator& self, const Any& reference, const Array& src, const Out& out,
           Backend backend) -> Array {
            Call call(backend);
            const Input& in = framesOf(call, self, src, "src");
            Output& dst = call.output(out, in);
            call.run(&TileCorrelator::applyPairs, self, framesOf(call, self, reference, "reference"), in, dst);
            return dst.result();
        },
        R"(Returns the shifts of frames from references that come with the call.

Args:
    reference: One frame for all of `src`, or one for each.)" +
            sourceDoc,
        "reference"_a, "src"_a, nb::kw_only());
    correlator
        .def_prop_ro(
            "size", [](const TileCorrelator& self) { return std::pair(self.size().width, self.size().height); },
            "The (width, height) of one frame.")
        .def_prop_ro(
            "grid", [](const TileCorrelator& self) { return std::pair(self.grid().width, self.grid().height); },
            "How many tiles a frame has across and down.")
        .def(
            "tile",
            [](const TileCorrelator& self, int column, int row) {
                const Rect place = self.tile(column, row);
                return Box{place.x, place.y, place.width, place.height};
            },
            "Returns [x, y, width, height] of the tile in this `column` and `row` of the grid.", "column"_a, "row"_a);
}

const Binding kBinding{defineTileCorrelator};

}  // namespace
}  // namespace cv::gpuproc::python
