#include "filter/pipeline.hpp"

#include "core/steps.hpp"
#include "filter/planes.hpp"
#include "filter/response.hpp"

namespace cv::gpuproc::filter {

Pipeline::Pipeline(const Site& site, const Geometry& geometry)
    : geometry_(geometry), convolver_(site, geometry.shape()) {}

void Pipeline::reserve(const Site& site, bool changesDepth, bool hasHoles) {
    if (needsPlanes(changesDepth, hasHoles) && planes_.bytes() == 0) {
        planes_ = Buffer::lasting(site, geometry_.shape().values() * sizeof(float));
    }
    if (hasHoles && levels_.empty()) allocatePyramid(site);
}

void Pipeline::computeGain(const Site& site, const Response& response, spectral::Gain& gain) const {
    const spectral::Shape shape = geometry_.shape();
    const Buffer memory = Buffer::scratch(site, sizeof(float) * shape.halfWidth() * shape.height);
    const View half = memory.view(shape.halfWidth(), shape.height, k32F);
    ResponseAccess::sample(site, response, {shape.width, shape.height}, {0, 0}, half);
    if (gain.bytes() == 0) {
        gain = convolver_.makeGain(site, half);
    } else {
        convolver_.updateGain(site, half, gain);
    }
}

void Pipeline::run(const Site& site, const Frame& frame, const spectral::Gain& gain, float maximum) {
    const bool changesDepth = frame.src.depth != frame.dst.depth;
    const bool hasHoles = frame.invalid.data != nullptr;
    if (!needsPlanes(changesDepth, hasHoles)) return convolver_.applyToImage(site, frame.src, frame.dst, gain, maximum);

    reserve(site, changesDepth, hasHoles);
    if (hasHoles) fillPyramid(site, frame);
    const spectral::Shape shape = geometry_.shape();
    const Planes planes{planes_.view(shape.width, shape.rows(), k32F), shape.batch, shape.height};
    forEach(site, shape.width, shape.height,
            LoadPlanes{frame.src, frame.invalid, hasHoles ? levels_.front() : View{}, planes});
    convolver_.apply(site, planes.values, planes.values, gain);
    forEach(site, frame.dst.width, frame.dst.height, StorePlanes{planes, frame.src, frame.invalid, frame.dst, maximum});
}

size_t Pipeline::bytes() const { return convolver_.bytes() + planes_.bytes() + pyramid_.bytes(); }

void Pipeline::allocatePyramid(const Site& site) {
    std::vector<View> levels;
    size_t total = 0;
    Size size = geometry_.image;
    do {
        size = {divideUp(size.width, 2), divideUp(size.height, 2)};
        levels.push_back(View::dense(nullptr, size.width, size.height, k32F, geometry_.planes + 1));
        total += levels.back().bytes();
    } while (size != Size(1, 1));

    pyramid_ = Buffer::lasting(site, total);
    auto* next = pyramid_.data<unsigned char>();
    for (View& level : levels) {
        level.data = next;
        next += level.bytes();
    }
    levels_ = std::move(levels);
}

void Pipeline::fillPyramid(const Site& site, const Frame& frame) const {
    for (size_t i = 0; i < levels_.size(); ++i) {
        const View& level = levels_[i];
        forEach(site, level.width, level.height,
                i == 0 ? AverageValid{frame.src, frame.invalid, level} : AverageValid{levels_[i - 1], {}, level});
    }
    for (size_t i = levels_.size() - 1; i > 0; --i) {
        const View& level = levels_[i - 1];
        forEach(site, level.width, level.height, FillEmpty{level, levels_[i]});
    }
}

}  // namespace cv::gpuproc::filter
