#include "ops/align/shift_fit.hpp"

#include "ops/align/shift_steps.hpp"
#include "spectral/fft.hpp"

namespace cv::gpuproc::ops::align {
namespace {

Extent gridAround(const Extent& size) {
    using spectral::fastSize;
    return {fastSize(size.width), fastSize(size.height), size.slices > 1 ? fastSize(size.slices) : 1};
}

}  // namespace

ShiftFit::ShiftFit(const Site& site, const AlignSetup& setup, Fade fade, int capacity)
    : searchLevel_(setup.searchLevel()),
      convincing_(float(0.95 * greater(setup.weights.expectedResponse(0), 0.8))),
      fade_(fade),
      transform_(site, gridAround(setup.size), capacity),
      weights_(site, setup.weights.halfSpectrum(transform_.grid(), 0, DetailFilter::suiting(setup.size)),
               Lifetime::Object),
      ofReference_(transform_.makeSpectra(site, capacity)),
      ofFrames_(transform_.makeSpectra(site, capacity)),
      windows_(Buffer::lasting(site, sizeof(Planar) * tableLength(transform_.grid()) * capacity)),
      slopes_(Buffer::lasting(site, sizeof(Slope) * tableLength(transform_.grid()) * capacity)),
      sums_(slotsFor<SumSlopes>(site, transform_.halfWidth(), stripsOf(transform_.grid()), capacity)) {}

void ShiftFit::refine(const Site& site, const LayerStack& reference, const LayerStack& frames, Pose* poses) {
    const Extent& grid = transform_.grid();
    const Extent& size = frames[0].size;
    const int count = frames.count();
    const int strips = stripsOf(grid);
    forEach(site, tableLength(grid), count,
            TabulateOverlap{size, DetailFilter::suiting(size).margin, grid, poses, windows_.data<Planar>()});
    for (const bool isReference : {true, false}) {
        const LayerStack& from = isReference ? reference : frames;
        forEach(
            site, grid.width, strips * count,
            CutOverlap{from.detail(0), isReference, fade_, poses, windows_.data<Planar>(), grid, transform_.planes()});
        transform_.forward(site, count, isReference ? ofReference_ : ofFrames_);
    }
    auto* sums = sums_.data<SumSlopes::Result>();
    // The search is good to a part of its own pixel, so the peak starts as wide as that. Two steps end the climb.
    for (int left = greater(searchLevel_, 1); left >= 0; --left) {
        const float blur = left > 1 ? float(1 << (left - 1)) : 0;
        forEach(site, tableLength(grid), count, TabulateSlopes{grid, blur, poses, slopes_.data<Slope>()});
        reduceEach(site, transform_.halfWidth(), strips, count,
                   SumSlopes{{},
                             grid,
                             weights_.view.row<float>(0),
                             ofReference_.data<Bin>(),
                             ofFrames_.data<Bin>(),
                             slopes_.data<Slope>()},
                   sums);
        forEach(site, count, 1, ClimbPeak{sums, 1 + blur, left == 0 ? convincing_ : 2, poses});
    }
}

size_t ShiftFit::bytes() const {
    return transform_.bytes() + weights_.memory.bytes() + ofReference_.bytes() + ofFrames_.bytes() + windows_.bytes() +
           slopes_.bytes() + sums_.bytes();
}

}  // namespace cv::gpuproc::ops::align
