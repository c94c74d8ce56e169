#include "spectral/batch/pipeline.hpp"

#include "core/batch.hpp"
#include "spectral/onchip/filter.hpp"
#include "spectral/onchip/tables.hpp"

namespace cv::gpuproc::spectral::batch {
namespace {

int imagesPerRun(const Site& site, const Shape& image, int channels, int images) {
    constexpr int64_t kValuesPerRun = 1 << 23;
    constexpr int64_t kPlanesPerRun = 1 << 12;
    constexpr size_t kValuesThatHideLaunches = 1 << 20;  // from which colours are not worth copying apart
    if (!site.onGpu() || (channels > 1 && image.values() >= kValuesThatHideLaunches)) return 1;
    return evenRun(images, lesser(kValuesPerRun / int64_t(image.values()), kPlanesPerRun / image.batch));
}

/// Of a view of the first image, or of none.
View imagesOf(const View& view, int first, int count) {
    return view.data ? view.rows(first * view.height, count * view.height) : view;
}

/// The `count` images from `first` on, as the slices of one volume.
ImagesInTurn asVolume(ImagesInTurn images, int first, int count) {
    Source& source = images.source;
    Sink& sink = images.sink;
    for (View* view : {&source.image, &source.mask, &sink.image, &sink.mask, &sink.original})
        *view = imagesOf(*view, first, count);
    source.size.slices *= count;
    sink.size.slices *= count;
    return images;
}

/// The same as the planes of one image, which they must be if there are several: each has one channel.
std::pair<Source, Sink> asPlanes(const ImagesInTurn& images, int first, int count) {
    ImagesInTurn run = asVolume(images, first, count);
    run.source.size = images.source.size;
    run.sink.size = images.sink.size;
    run.source.count *= count;
    run.sink.count *= count;
    return {run.source, run.sink};
}

}  // namespace

BatchPipeline::BatchPipeline(const Site& site, const Shape& image, int channels, int images, Purpose purpose)
    : image_(image), channels_(channels), perRun_(imagesPerRun(site, image, channels, images)) {
    const Size size(image.width, image.height);
    const bool fits = onchip::fits(site, size) || onchip::fits(site, size, onchip::ClusterSides());
    if (purpose == Purpose::Filter && image.slices == 1 && fits) return;
    pipeline_.emplace(site, Shape{image.width, image.height, image.slices, image.batch * perRun_}, purpose);
}

void BatchPipeline::reserve(const Site& site) {
    if (pipeline_) pipeline_->reserve(site);
    if (needsCopy({})) planes_ = Buffer::lasting(site, image_.values() * perRun_ * sizeof(float));
}

Gain BatchPipeline::makeGain(const Site& site, bool isComplex) const {
    if (pipeline_) return pipeline_->makeGain(site, isComplex);
    return {Buffer::lasting(site, sizeof(float) * (isComplex ? 2 : 1) * onchip::SquareLayout{image_.width}.bins()),
            isComplex};
}

void BatchPipeline::setGain(const Site& site, const View& response, Gain& gain) const {
    pipeline_ ? pipeline_->setGain(site, response, gain)
              : onchip::arrangeGain(site, response, gain.values.data<float>());
}

void BatchPipeline::convolve(const Site& site, const ImagesInTurn& images, const Gain& gain, std::optional<Fill> fill) {
    const auto work = [&](const Source& source, const Sink& sink) {
        if (pipeline_) return pipeline_->convolve(site, source, sink, gain);
        if constexpr (gpu::kBuilt) {
            onchip::filterSquares(site.stream, {source.image, sink.image, lesser(source.count, source.image.channels),
                                                sink.maximum, gain.values.data<float>(), gain.isComplex});
        }
    };
    if (pipeline_ || needsCopy(images.source)) return forEachRun(site, images, work, fill);
    const ImagesInTurn all = asVolume(images, 0, images.count);
    work(all.source, all.sink);
}

void BatchPipeline::forEachRun(const Site& site, const ImagesInTurn& images, Work work, std::optional<Fill> fill) {
    const bool isMasked = images.source.gaps == Gaps::Masked;
    const bool copies = needsCopy(images.source);
    if (copies && planes_.bytes() == 0) planes_ = Buffer::lasting(site, image_.values() * perRun_ * sizeof(float));
    for (int first = 0, count = 0; first < images.count; first += count) {
        count = lesser(perRun_, images.count - first);
        if (!copies) {
            auto [source, sink] = asPlanes(images, first, count);
            if (isMasked) source.filling = (*fill)(source);
            work(source, sink);
            continue;
        }
        // A mask serves one image, so those with masks are copied one at a time.
        const int atOnce = isMasked ? 1 : count;
        const auto valuesOf = [&](int index) { return planes_.data<float>() + index * image_.values(); };
        for (int index = 0; index < count; index += atOnce) {
            Source source = asVolume(images, first + index, atOnce).source;
            if (isMasked) source.filling = (*fill)(source);
            loadPlanes(site, source, source.size, valuesOf(index));
        }
        work(densePlanes(count), densePlanes(count));
        for (int index = 0; index < count; index += atOnce) {
            const Sink sink = asVolume(images, first + index, atOnce).sink;
            storePlanes(site, valuesOf(index), sink.size, sink);
        }
    }
}

std::pair<Source, Sink> BatchPipeline::firstRun(const Source& source, const Sink& sink) const {
    if (needsCopy(source)) return {densePlanes(perRun_), densePlanes(perRun_)};
    return asPlanes({source, sink}, 0, perRun_);
}

bool BatchPipeline::needsCopy(const Source& source) const {
    if (pipeline_) return perRun_ > 1 && (channels_ > 1 || source.gaps == Gaps::Masked);
    return source.gaps == Gaps::Masked || (source.gaps == Gaps::Nearby && source.image.depth == k32F);
}

Planes BatchPipeline::densePlanes(int images) const {
    return Planes::dense(planes_.data<float>(), image_.extent(), images * image_.batch);
}

}  // namespace cv::gpuproc::spectral::batch
