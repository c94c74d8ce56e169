#pragma once

#include <vector>

#include <opencv2/gpuproc/filter.hpp>

#include "core/plans.hpp"
#include "spectral/convolver.hpp"

namespace cv::gpuproc::filter {

/// What a Pipeline is planned for.
struct Geometry {
    Size image;
    int planes;
    bool reflects;

    std::string key() const { return planKey(image.width, image.height, planes, reflects); }

    /// The transformed planes: a reflected image repeats at twice its size.
    spectral::Shape shape() const {
        const int factor = reflects ? 2 : 1;
        return {factor * image.width, factor * image.height, 1, planes};
    }
};

/// The arrays of one call, on the pipeline's site.
struct Frame {
    View src;
    View invalid;  ///< No data: no holes.
    View dst;
};

/// Filters images of one geometry with any gain. It is a plan in the sense of core/plans.hpp.
///
/// Most frames go straight through the Convolver. Those that are reflected, have holes or change depth pass through
/// float planes, which are allocated when first needed.
class Pipeline {
public:
    Pipeline(const Site& site, const Geometry& geometry);

    /// Allocates what run() would.
    void reserve(const Site& site, bool changesDepth, bool hasHoles);

    /// Fills `gain`, and allocates it if it is empty.
    void computeGain(const Site& site, const Response& response, spectral::Gain& gain) const;

    void run(const Site& site, const Frame& frame, const spectral::Gain& gain, float maximum);

    /// For callers that bring their own planes.
    spectral::Convolver& convolver() { return convolver_; }

    size_t bytes() const;

private:
    bool needsPlanes(bool changesDepth, bool hasHoles) const { return geometry_.reflects || changesDepth || hasHoles; }
    void allocatePyramid(const Site& site);
    void fillPyramid(const Site& site, const Frame& frame) const;

    Geometry geometry_;
    spectral::Convolver convolver_;
    Buffer planes_;
    Buffer pyramid_;
    std::vector<View> levels_;
};

inline Lease<Pipeline> cachedPipeline(const Site& site, const Geometry& geometry) {
    return cachedPlan<Pipeline>(site, geometry.key(), geometry);
}

}  // namespace cv::gpuproc::filter
