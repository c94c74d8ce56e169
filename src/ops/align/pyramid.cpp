#include "ops/align/pyramid.hpp"

namespace cv::gpuproc::ops::align {
namespace {

void flatten(const Site& site, const View& frames, const Flattening& how, const Layer& layer, Tones* tones) {
    const int channels = how.channel ? 1 : frames.channels;
    const FlattenFrames source{frames, how.channel.value_or(0), channels, how.holes, how.grain, layer};
    const int count = frames.height / layer.size.rows();
    reduceEach(site, frames.width, stripsOf(layer.size), count, source, tones);
    forEach(site, frames.width, stripsOf(layer.size) * count, ClipSpikes{source, tones});
}

void keepDetail(const Site& site, const Layer& from, int count, const Tones* tones, float* to) {
    forEach(site, from.size.width, stripsOf(from.size) * count,
            KeepDetail{from, tones, DetailFilter::suiting(from.size), to});
}

}  // namespace

LayerStack::LayerStack(const Site& site, const Extent& size, int levels, const std::vector<int>& levelsOfDetail,
                       int capacity)
    : tones_(slotsFor<FlattenFrames>(site, size.width, stripsOf(size), capacity)) {
    std::vector<Layer*> wanted;
    for (int level = 0; level < levels; ++level) layers_.push_back({nullptr, halved(size, level), 1 << level});
    details_ = layers_;
    for (int level = 0; level < levels; ++level) {
        wanted.push_back(&layers_[level]);
        if (std::count(levelsOfDetail.begin(), levelsOfDetail.end(), level) != 0) wanted.push_back(&details_[level]);
    }
    size_t total = 0;
    for (const Layer* layer : wanted) total += layer->size.points() * capacity;
    values_ = Buffer::lasting(site, total * sizeof(float));
    auto* next = values_.data<float>();
    for (Layer* layer : wanted) layer->values = std::exchange(next, next + layer->size.points() * capacity);
}

void LayerStack::load(const Site& site, const View& frames, const Flattening& flattening) {
    count_ = frames.height / layers_[0].size.rows();
    flatten(site, frames, flattening, layers_[0], tones_.data<Tones>());
    for (size_t level = 1; level < layers_.size(); ++level) {
        const Layer& to = layers_[level];
        forEach(site, to.size.width, to.size.rows() * count_, HalveLayer{layers_[level - 1], to});
    }
    for (size_t level = 0; level < layers_.size(); ++level) {
        if (details_[level].values) keepDetail(site, layers_[level], count_, tones(), details_[level].values);
    }
}

Mat1f flattened(const Mat& frame, int slices, const Flattening& flattening) {
    Mat1f values(frame.size());
    Tones tones;
    flatten({}, viewOf(frame), flattening, {values[0], {frame.cols, frame.rows / slices, slices}}, &tones);
    return values;
}

Mat1f detailOf(const Mat1f& slice) {
    Mat1f values(slice.size());
    Mat1f detail(slice.size());
    const Layer layer{values[0], {slice.cols, slice.rows}};
    Tones tones;
    flatten({}, viewOf(slice), {}, layer, &tones);
    keepDetail({}, layer, 1, &tones, detail[0]);
    return detail;
}

}  // namespace cv::gpuproc::ops::align
