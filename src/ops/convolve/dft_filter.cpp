#include "ops/convolve/dft_filter.hpp"

#include <cfloat>
#include <cstring>

#include "core/reduce_each.hpp"
#include "ops/convolve/overlap_save.hpp"
#include "spectral/onchip/tables.hpp"

namespace cv::gpuproc::ops::convolve {
namespace {

/// Returns the side of the tiles that take least time, or 0 if the whole image takes less. The batch has no say, so
/// that an image gives the same bits alone.
template <int... Sides>
int chooseTileSide(const Site& site, const DftShape& shape, std::integer_sequence<int, Sides...> /*listed*/) {
    // On an H200, in the time that a tile's pixel takes.
    constexpr double kWholePixel = 3.5;
    constexpr double kWholeLaunches = 4e6;
    double least = kWholePixel * Size2d(shape.reach()).area() + kWholeLaunches / shape.channels;
    int best = 0;
    for (const int side : {Sides...}) {
        const Size step = Size(side + 1, side + 1) - shape.kernel;
        if (shape.depth != k32F || step.empty() || !spectral::onchip::fits(site, {side, side})) continue;
        const double pixels =
            double(side * side) * divideUp(shape.image.width, step.width) * divideUp(shape.image.height, step.height);
        if (pixels < least) std::tie(least, best) = std::pair(pixels, side);
    }
    return best;
}

Size marksFor(const spectral::Shape& grid) { return {divideUp(grid.width, Outliers::kRun), grid.height + 1}; }

}  // namespace

DftFilter::DftFilter(const Site& site, const DftShape& shape)
    : shape_(shape),
      tileSide_(chooseTileSide(site, shape, OverlapSaveSides())),
      magnitudes_(Buffer::lasting(
          site, slotsOfEach(SampleMagnitudes::kSamples, shape.channels) * shape.batch * sizeof(Magnitudes))),
      weights_(Buffer::lasting(site, shape.kernel.area() * sizeof(double))) {
    if (tileSide_ != 0) {
        spectrum_.values =
            Buffer::lasting(site, spectral::onchip::SquareLayout{tileSide_}.bins() * sizeof(Complex<float>));
        return;
    }
    correlator_.emplace(site, shape.reach(), shape.channels, shape.depth);
    spectrum_ = correlator_->makeKernel(site, 1, Lifetime::Object);
    marks_ = Buffer::lasting(site, marksFor(correlator_->shape()).area());
}

size_t DftFilter::bytes() const {
    return (correlator_ ? correlator_->bytes() : 0) + marks_.bytes() + magnitudes_.bytes() + weights_.bytes() +
           spectrum_.bytes();
}

void DftFilter::adopt(const Site& site, const Mat1d& weights) {
    if (!adopted_.empty() && std::memcmp(adopted_.data, weights.data, weights_.bytes()) == 0) return;
    adopted_.release();  // so that a failure half way leaves nothing that looks valid
    const View onSite = weights_.view(weights.cols, weights.rows, k64F);
    upload(site, viewOf(weights), onSite);
    correlator_ ? correlator_->prepare(site, onSite, spectrum_) : transformForTiles(site, weights);
    sumOfMagnitudes_ = norm(weights, NORM_L1);
    adopted_ = weights;
}

/// A tile is so small that the host does this in about the time of a few launches.
void DftFilter::transformForTiles(const Site& site, const Mat1d& weights) const {
    // Mirrored about the origin, the weights convolve where they would correlate.
    Mat1d mirrored = Mat1d::zeros(tileSide_, tileSide_);
    for (int y = 0; y < weights.rows; ++y) {
        for (int x = 0; x < weights.cols; ++x)
            mirrored(spectral::mirrorBin(y, tileSide_), spectral::mirrorBin(x, tileSide_)) = weights(y, x);
    }
    Mat bins;
    cv::dft(mirrored, bins, DFT_COMPLEX_OUTPUT);
    const Mat2f half = bins.colRange(0, tileSide_ / 2 + 1);
    spectral::onchip::arrangeGain(site, SiteCopy(site, half, Lifetime::Call).view, spectrum_.values.data<float>());
}

void DftFilter::specialize(const Site& site, int depth, double delta) {
    if (!correlator_) return;
    const View dst = View::dense(nullptr, shape_.image.width, shape_.image.height, depth, shape_.channels);
    correlator_->specialize([&] {
        if (writesResultItself(delta)) return correlator_->correlateInto(site, spectrum_, dst);
        correlator_->correlateInPlace(site, spectrum_);
    });
}

Outliers DftFilter::defineOutliers(const Site& site, const FilteredImages& images) const {
    const View& image = images.source.image;
    if (!mayHoldOutliers(image)) return {};
    reduceEach(site, SampleMagnitudes::kSamples, image.channels, images.count, SampleEachImage{{image}},
               magnitudes_.data<Magnitudes>());
    // One value this many times the usual ones adds an error of about 4e-6 of them to every result.
    constexpr float kWidestRatio = 1 << 12;
    const double terms = correlator_ ? double(correlator_->shape().length()) : 2.0 * tileSide_ * tileSide_;
    const double unsummable = FLT_MAX / (terms * greater(sumOfMagnitudes_, 1.0));
    return {magnitudes_.data<Magnitudes>(), kWidestRatio, shape_.depth == k32F ? float(unsummable) : FLT_MAX};
}

void DftFilter::run(const Site& site, const FilteredImages& images, double delta) {
    Outliers outliers = defineOutliers(site, images);
    if (!correlator_) {
        if constexpr (gpu::kBuilt) {
            filterByOverlapSave(site.stream, tileSide_,
                                {images, weights_.view(shape_.kernel.width, shape_.kernel.height, k64F),
                                 spectrum_.values.data<Complex<float>>(), float(delta), outliers});
        }
        return;
    }
    for (int index = 0; index < images.count; ++index) {
        runWhole(site, images.at(index), outliers, delta);
        if (outliers.magnitudes) ++outliers.magnitudes;
    }
}

void DftFilter::runWhole(const Site& site, const FilteredImages& image, Outliers outliers, double delta) {
    const View& dst = image.dst;
    if (outliers.magnitudes) {
        const Size marks = marksFor(correlator_->shape());
        outliers.marks = marks_.view(marks.width, marks.height, k8U);
        forEach(site, marks.width, marks.height, ClearMarks{outliers.marks});
    }
    const auto addOutliersTo = [&](const View& sums) {
        if (!outliers.magnitudes) return;
        const View weights = weights_.view(shape_.kernel.width, shape_.kernel.height, k64F);
        forEach(site, dst.width, divideUp(dst.height, AddOutliers::kRows),
                AddOutliers{image.source, outliers, weights, {sums, dst.channels}, dst.height});
    };
    correlator_->load(site, image.source, {}, outliers);
    if (writesResultItself(delta)) {
        correlator_->correlateInto(site, spectrum_, dst);
        return addOutliersTo(dst);
    }
    const View sums = correlator_->correlateInPlace(site, spectrum_);
    addOutliersTo(sums);
    forEach(site, dst.width, dst.height, StoreSums{sums, dst, delta});
}

}  // namespace cv::gpuproc::ops::convolve
