#include "ops/align/correlation.hpp"

#include "ops/align/pyramid.hpp"

namespace cv::gpuproc::ops::align {

PlaneTransform::PlaneTransform(const Site& site, const Extent& grid, int capacity)
    : grid_(grid),
      pipeline_(site, {grid.width, grid.height, grid.slices, capacity}, spectral::Purpose::Transform),
      planes_(Buffer::lasting(site, grid.points() * capacity * sizeof(float))) {
    pipeline_.reserve(site);
    constexpr size_t kValuesWorthCompiling = 1 << 21;
    if (capacity == 1 || grid.points() * capacity < kValuesWorthCompiling) return;
    pipeline_.specialize([&] {
        forward(site, capacity, {});
        inverse(site, capacity, {});
    });
}

Buffer PlaneTransform::makeSpectra(const Site& site, int count) const {
    return Buffer::lasting(site, sizeof(Bin) * halfWidth() * grid_.rows() * count);
}

void PlaneTransform::forward(const Site& site, int count, const Buffer& spectra) {
    pipeline_.load(site, spectral::Planes::dense(planes(), grid_, count));
    pipeline_.emit(site, spectra.view(halfWidth(), grid_.rows() * count, k32F, 2));
}

void PlaneTransform::inverse(const Site& site, int count, const Buffer& spectra) {
    pipeline_.absorb(site, spectra.view(halfWidth(), grid_.rows() * count, k32F, 2));
    pipeline_.store(site, spectral::Planes::dense(planes(), grid_, count));
}

WeightedCorrelation::WeightedCorrelation(const Site& site, const Extent& grid, int capacity, const Mat1f& weights)
    : transform_(site, grid, capacity),
      weights_(site, weights, Lifetime::Object),
      reference_(transform_.makeSpectra(site, 1)),
      spectra_(transform_.makeSpectra(site, capacity)),
      energies_(slotsFor<CrossSpectra>(site, transform_.halfWidth(), stripsOf(grid), capacity)),
      crests_(slotsFor<FindCrests>(site, grid.width, stripsOf(grid), capacity)) {}

void WeightedCorrelation::takeReference(const Site& site) { transform_.forward(site, 1, reference_); }

void WeightedCorrelation::findCrests(const Site& site, int count, FindCrests rules) {
    const int strips = stripsOf(grid());
    transform_.forward(site, count, spectra_);
    reduceEach(site, transform_.halfWidth(), strips, count,
               CrossSpectra{{}, grid(), weights_.view.row<float>(0), reference_.data<Bin>(), spectra_.data<Bin>()},
               energies_.data<FloatSums<2>>());
    transform_.inverse(site, count, spectra_);
    rules.maps = maps();
    reduceEach(site, grid().width, strips, count, rules, crests_.data<Crests>());
}

size_t WeightedCorrelation::bytes() const {
    return transform_.bytes() + weights_.memory.bytes() + reference_.bytes() + spectra_.bytes() + energies_.bytes() +
           crests_.bytes();
}

}  // namespace cv::gpuproc::ops::align
