#pragma once

#include <optional>
#include <vector>

#include "core/reduce_each.hpp"
#include "ops/align/layers.hpp"

namespace cv::gpuproc::ops::align {

inline Extent halved(const Extent& size, int times) { return {size.width >> times, size.height >> times, size.slices}; }

/// What is taken from a frame to measure it. A view that is not wanted has no data.
struct Flattening {
    std::optional<int> channel;
    View holes = {};
    View grain = {};
};

/// The layers of up to `capacity` frames on a site.
class LayerStack {
public:
    LayerStack(const Site& site, const Extent& size, int levels, const std::vector<int>& levelsOfDetail, int capacity);

    void load(const Site& site, const View& frames, const Flattening& flattening);

    int count() const { return count_; }
    const Layer& operator[](int level) const { return layers_[level]; }
    /// What DetailFilter::suiting() leaves of a layer, for the levels that the constructor was given.
    const Layer& detail(int level) const { return details_[level]; }
    const Tones* tones() const { return tones_.data<Tones>(); }
    size_t bytes() const { return values_.bytes() + tones_.bytes(); }

private:
    std::vector<Layer> layers_;
    std::vector<Layer> details_;
    Buffer values_;
    Buffer tones_;
    int count_ = 0;
};

/// Returns one frame's layer of full size, on the host.
Mat1f flattened(const Mat& frame, int slices, const Flattening& flattening);
/// Returns what DetailFilter::suiting() leaves of a slice, on the host.
Mat1f detailOf(const Mat1f& slice);

}  // namespace cv::gpuproc::ops::align
