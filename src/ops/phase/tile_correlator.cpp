#include "core/operation.hpp"
#include "core/values.hpp"
#include "ops/phase/tile_plan.hpp"

namespace cv::gpuproc {
namespace ops::phase {
namespace {

static_assert(int(TileWindow::None) == int(spectral::Window::None) &&
              int(TileWindow::Hann) == int(spectral::Window::Hann) &&
              int(TileWindow::Taper) == int(spectral::Window::Taper));

constexpr Accepts kFrames{kImageDepths, 1, false};

TileLayout gridOf(Size frame, const TileOptions& options) {
    requireImageSize("size", frame);
    const Rect area = options.area == Rect() ? Rect({}, frame) : options.area;
    if (area.empty() || area.x < 0 || area.y < 0 || area.width > frame.width - area.x ||
        area.height > frame.height - area.y)
        refuse("options.area is ", area, "; it must lie within the frame of ", sizeText(frame));
    constexpr int kShortest = 8;
    const Size tile = options.tile;
    if (lesser(tile.width, tile.height) < kShortest || tile.width > area.width || tile.height > area.height) {
        refuse("options.tile is ", sizeText(tile), "; it must have sides of at least ", kShortest, " and fit within ",
               sizeText(area.size()));
    }
    const Size step = options.step == Size() ? tile / 2 : options.step;
    if (step.empty()) refuse("options.step is ", sizeText(step), "; both must be positive, or 0 for half a tile");
    const Size count((area.width - tile.width) / step.width + 1, (area.height - tile.height) / step.height + 1);
    return {frame.height, area.x, area.y, tile.width, tile.height, step.width, step.height, count.width, count.height};
}

Mat1f windowOf(Size tile, TileWindow window) {
    if (window < TileWindow::None || window > TileWindow::Taper)
        refuse("options.window is ", int(window), "; it must be TileWindow::None, Hann or Taper");
    Mat1f table(1, tile.width + tile.height);
    float* next = table[0];
    for (const int length : {tile.width, tile.height}) {
        for (int at = 0; at < length; ++at)
            *next++ = spectral::weightOf(spectral::Window(window), at, length) / std::sqrt(float(length));
    }
    return table;
}

/// Returns them with 1 as the greatest.
Mat1d checkedWeights(const Mat& given, Size tile) {
    if (given.empty()) return Mat1d::ones(tile);
    const Mat1d weights = finiteHostCopy(given, "options.weights", {depthSet(k32F, k64F), 1}, {});
    if (weights.size() != tile)
        refuse("options.weights is ", sizeText(weights.size()), "; it must have the size of a tile, ", sizeText(tile));
    double least = 0;
    double greatest = 0;
    minMaxLoc(weights, &least, &greatest);
    if (least < 0 || greatest == 0)
        refuse("options.weights lie from ", least, " to ", greatest,
               "; none may be negative, and some must be positive");
    return weights / greatest;
}

Mat1f halfSpectrumOfWeights(const TileOptions& options) {
    requireNonNegative("options.smoothing", options.smoothing);
    const Size tile = options.tile;
    const Mat1d centred = checkedWeights(options.weights, tile);
    const auto given = [&](int x, int y) {
        return centred((y + tile.height / 2) % tile.height, (x + tile.width / 2) % tile.width);
    };
    Mat1f half(tile.height, tile.width / 2 + 1);
    for (int y = 0; y < half.rows; ++y) {
        for (int x = 0; x < half.cols; ++x) {
            const double frequency = std::hypot(double(x) / tile.width, double(shiftAt(y, tile.height)) / tile.height);
            const double gaussian = std::exp(-2 * std::pow(kPi * frequency * options.smoothing, 2));
            half(y, x) = float(gaussian * (given(x, y) + given(tile.width - x, tile.height - y)) / 2);
        }
    }
    half(0, 0) = 0;  // the mean says nothing of a shift
    return half;
}

}  // namespace

TileSetup::TileSetup(Size frameSize, const TileOptions& options)
    : frame(frameSize),
      grid(gridOf(frame, options)),
      batch(options.batch),
      window(windowOf(options.tile, options.window)),
      weights(halfSpectrumOfWeights(options)),
      whitening(float(options.whitening)),
      maxShift(float(lesser<double>(options.maxShift.value_or(kMaxSide), kMaxSide))) {
    if (batch < 1) refuse("options.batch is ", batch, "; it must be positive");
    if (!(options.whitening >= 0 && options.whitening <= 1))
        refuse("options.whitening is ", options.whitening, "; it must be from 0 to 1");
    if (options.maxShift) requirePositive("options.maxShift", *options.maxShift);
}

}  // namespace ops::phase

using namespace ops::phase;

struct TileCorrelator::Impl {
    Impl(TileSetup checked, const Mat& reference)
        : setup(std::move(checked)),
          hasReference(!reference.empty()),
          plans([this, reference](const Site& site) { return std::make_unique<TilePlan>(site, setup, reference); }) {}

    int framesOf(const Array& array) const {
        if (array.view.width != setup.frame.width || array.view.height % setup.frame.height != 0) {
            refuse(array.name, " is ", sizeText(array.size()), "; it must be frames of ", sizeText(setup.frame),
                   ", one below the other");
        }
        return array.view.height / setup.frame.height;
    }

    /// `references` is null for the constructor's.
    void run(Operation& operation, const Array* references, const Array& frames, OutputArray shifts) {
        const int count = framesOf(frames);
        const int64_t tiles = int64_t{count} * setup.grid.perFrame();
        if (tiles > INT_MAX) refuse("src has ", tiles, " tiles; a call takes at most ", INT_MAX);
        if (references && framesOf(*references) != 1 && framesOf(*references) != count)
            refuse("reference has ", framesOf(*references), " frames; it must have 1, or the ", count, " of src");
        Destination& out = operation.output(shifts, "shifts", {setup.grid.columns, setup.grid.rows * count}, CV_32FC3);
        constexpr double kSecondsPerPixel = 2e-8;
        operation.run(kSecondsPerPixel * double(tiles) * Size2d(setup.tile()).area(), [&](Stage& stage) {
            const auto plan = plans.on(stage.site());
            const View moved = stage.read(frames);
            if (!references) return plan->measure(stage.site(), moved, stage.write(out));
            const View still = stage.read(*references);
            plan->measurePairs(stage.site(), still, moved, stage.write(out));
        });
    }

    const TileSetup setup;
    const bool hasReference;
    PreparedPlans<TilePlan> plans;
};

TileCorrelator::TileCorrelator(Size size, const TileOptions& options, InputArray reference, const Executor& executor) {
    const ErrorContext context("TileCorrelator");
    TileSetup setup(size, options);
    Mat pixels;
    if (!reference.empty()) {
        const Array given = inspect(reference, "reference", kFrames);
        if (given.size() != size)
            refuse("reference is ", sizeText(given.size()), "; it must be one frame of ", sizeText(size));
        given.onDevice() ? copy(reference, pixels, executor) : matOf(given.view).copyTo(pixels);
    }
    impl_ = std::make_unique<Impl>(std::move(setup), pixels);
    prepareOrFallBack(executor, [&](const Site& site) { impl_->plans.prepare(site); });
}

TileCorrelator::TileCorrelator(TileCorrelator&& other) noexcept = default;
TileCorrelator& TileCorrelator::operator=(TileCorrelator&& other) noexcept = default;
TileCorrelator::~TileCorrelator() = default;

TileCorrelator::Impl& TileCorrelator::impl() const {
    if (!impl_) refuse("this TileCorrelator has been moved from");
    return *impl_;
}

void TileCorrelator::apply(InputArray src, OutputArray shifts, const Executor& executor) const {
    Operation operation("TileCorrelator::apply", executor);
    if (!impl().hasReference) refuse("this TileCorrelator was given no reference; give it one, or apply it to pairs");
    impl().run(operation, nullptr, operation.input(src, "src", kFrames), shifts);
}

void TileCorrelator::applyPairs(InputArray reference, InputArray src, OutputArray shifts,
                                const Executor& executor) const {
    Operation operation("TileCorrelator::applyPairs", executor);
    const Array& references = operation.input(reference, "reference", kFrames);
    impl().run(operation, &references, operation.input(src, "src", kFrames), shifts);
}

Size TileCorrelator::size() const { return impl().setup.frame; }
Size TileCorrelator::grid() const { return {impl().setup.grid.columns, impl().setup.grid.rows}; }

Rect TileCorrelator::tile(int column, int row) const {
    const ErrorContext context("TileCorrelator::tile");
    const TileLayout& all = impl().setup.grid;
    if (!Rect({}, grid()).contains(Point(column, row)))
        refuse("the tile is ", Point(column, row), "; it must lie within the grid of ", sizeText(grid()));
    return {all.left + column * all.stepX, all.top + row * all.stepY, all.width, all.height};
}

size_t TileCorrelator::bytes() const { return impl().plans.bytes(); }

}  // namespace cv::gpuproc
