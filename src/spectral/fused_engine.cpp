#include "core/steps.hpp"
#include "spectral/column_plan.hpp"
#include "spectral/convolver_engine.hpp"
#include "spectral/cufft_pair.hpp"

namespace cv::gpuproc::spectral {
namespace {

gpu::FftLayout rowLayout(const ColumnPlan& plan, int planes) {
    const long long rows = static_cast<long long>(plan.height) * planes;
    if (plan.packed) return {gpu::FftKind::ComplexToComplex, false, {plan.width / 2}, rows, {}, {}};
    return {gpu::FftKind::RealToComplex, false, {plan.width}, rows, {1, plan.width}, {1, plan.pitch}};
}

/// cuFFT along the rows, the fused column kernel, and cuFFT back.
class FusedEngine : public Convolver::Engine {
public:
    FusedEngine(const Site& site, const Shape& shape, const ColumnPlan& plan)
        : plan_(plan),
          planes_(shape.batch),
          rows_(site, rowLayout(plan, planes_)),
          spectra_(Buffer::lasting(site, size_t(plan.pitch) * shape.rows() * sizeof(Complex<float>))),
          // Packed rows are transformed in place.
          staging_(Buffer::lasting(site, plan.packed ? 0 : shape.values() * sizeof(float))) {}

    size_t gainValues() const override { return size_t{2} * plan_.tileGains * plan_.tiles; }

    void arrangeGain(const Site& site, const View& response, Gain& gain) const override {
        const double length = double(plan_.packed ? plan_.width / 2 : plan_.width) * plan_.height;
        const View arranged = gain.values.view(2 * plan_.tileGains, plan_.tiles, k32F, response.channels);
        forEach(site, plan_.tileGains, plan_.tiles, ArrangeColumnGain{plan_, response, arranged, float(1 / length)});
    }

    float* staging() const override { return (plan_.packed ? spectra_ : staging_).data<float>(); }

    void run(const Site& site, const float* src, float* dst, const Gain& gain, GainUse use) override {
        // Working in `dst` leaves less for L2 to hold.
        auto* spectra = plan_.packed ? reinterpret_cast<Complex<float>*>(dst) : spectra_.data<Complex<float>>();
        rows_.run(site, src, spectra, false);
        filterColumns(site.stream, plan_, spectra, planes_,
                      {gain.values.data(), gain.isComplex, use == GainUse::Conjugate});
        rows_.run(site, spectra, dst, true);
    }

    size_t bytes() const override { return rows_.bytes() + spectra_.bytes() + staging_.bytes(); }

private:
    ColumnPlan plan_;
    int planes_;
    CufftPair rows_;
    Buffer spectra_;
    Buffer staging_;
};

}  // namespace

std::unique_ptr<Convolver::Engine> makeFusedEngine(const Site& site, const Shape& shape) {
    if (shape.slices > 1) return nullptr;
    const std::optional<ColumnPlan> plan = planColumns(shape.width, shape.height, shape.batch, gpu::limits());
    return plan ? std::make_unique<FusedEngine>(site, shape, *plan) : nullptr;
}

}  // namespace cv::gpuproc::spectral
