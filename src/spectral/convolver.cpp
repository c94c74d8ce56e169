#include <cfloat>

#include "core/steps.hpp"
#include "spectral/convolver_engine.hpp"
#include "spectral/steps.hpp"

namespace cv::gpuproc::spectral {
namespace {

/// A whole forward transform, a multiplication and a whole inverse: any shape, either side.
class PlainEngine : public Convolver::Engine {
public:
    PlainEngine(const Site& site, const Shape& shape)
        : shape_(shape),
          fft_(site, shape, k32F, Domain::Real),
          spectra_(Buffer::lasting(site, shape.halfValues() * sizeof(Complex<float>))),
          staging_(Buffer::lasting(site, shape.values() * sizeof(float))) {}

    size_t gainValues() const override { return shape_.halfValues() / shape_.batch; }

    void arrangeGain(const Site& site, const View& response, Gain& gain) const override {
        forEach(site, response.width * response.channels, response.height,
                ScaleValues<float>{response, viewOf(gain), float(1.0 / double(shape_.length()))});
    }

    float* staging() const override { return staging_.data<float>(); }

    void run(const Site& site, const float* src, float* dst, const Gain& gain, GainUse use) override {
        const View spectra = spectra_.view(shape_.halfWidth(), shape_.rows(), k32F, 2);
        fft_.forward(site, src, spectra.data);
        forEach(site, spectra.width, shape_.planeRows(),
                MultiplyByGain{spectra, viewOf(gain), use == GainUse::Conjugate ? -1.0F : 1.0F});
        fft_.inverse(site, spectra.data, dst);
    }

    size_t bytes() const override { return fft_.bytes() + spectra_.bytes() + staging_.bytes(); }

private:
    View viewOf(const Gain& gain) const {
        return gain.values.view(shape_.halfWidth(), shape_.planeRows(), k32F, gain.isComplex ? 2 : 1);
    }

    Shape shape_;
    Fft fft_;
    Buffer spectra_;
    Buffer staging_;
};

bool suitsEngine(const View& planes) {
    return planes.isDense() && reinterpret_cast<uintptr_t>(planes.data) % sizeof(Complex<float>) == 0;
}

}  // namespace

Convolver::Convolver(const Site& site, const Shape& shape, Path path) : shape_(shape) {
    if constexpr (gpu::kBuilt) {
        if (site.onGpu() && path == Path::Fastest) engine_ = makeFusedEngine(site, shape);
    }
    fused_ = engine_ != nullptr;
    if (!fused_) engine_ = std::make_unique<PlainEngine>(site, shape);
}

Convolver::~Convolver() = default;

Gain Convolver::makeGain(const Site& site, const View& response) const {
    Gain gain{Buffer::lasting(site, engine_->gainValues() * response.pixelBytes()), response.channels == 2};
    updateGain(site, response, gain);
    return gain;
}

Gain Convolver::scratchGain(const Site& site) const {
    return {Buffer::scratch(site, engine_->gainValues() * sizeof(float)), false};
}

void Convolver::updateGain(const Site& site, const View& response, Gain& gain) const {
    CV_Assert(response.width == shape_.halfWidth() && response.height == shape_.planeRows());
    CV_Assert(response.depth == k32F && response.channels == (gain.isComplex ? 2 : 1));
    engine_->arrangeGain(site, response, gain);
}

void Convolver::apply(const Site& site, const View& src, const View& dst, const Gain& gain, GainUse use) {
    const View staging = View::dense(engine_->staging(), shape_.width, shape_.rows(), k32F);
    const View from = suitsEngine(src) ? src : staging;
    const View to = suitsEngine(dst) ? dst : staging;
    copyWithin(site, src, from);
    engine_->run(site, from.row<float>(0), to.row<float>(0), gain, use);
    copyWithin(site, to, dst);
}

void Convolver::applyToImage(const Site& site, const View& src, const View& dst, const Gain& gain, float maximum) {
    if (src.depth == k32F && src.channels == 1 && maximum >= FLT_MAX) return apply(site, src, dst, gain);
    const View planes = View::dense(engine_->staging(), shape_.width, shape_.rows(), k32F);
    const int runs = divideUp(src.width, kPixelRun);
    visitDepth<uint8_t, uint16_t, int16_t, float>(src.depth, [&](auto value) {
        visitChannels(src.channels, [&](auto channels) {
            using T = decltype(value);
            constexpr int kChannels = decltype(channels)::value;
            forEach(site, runs, src.height, SplitIntoPlanes<T, kChannels>{{src, planes}});
            apply(site, planes, planes, gain);
            forEach(site, runs, src.height, MergePlanes<T, kChannels>{{dst, planes}, src, maximum});
        });
    });
}

size_t Convolver::bytes() const { return engine_->bytes(); }

}  // namespace cv::gpuproc::spectral
