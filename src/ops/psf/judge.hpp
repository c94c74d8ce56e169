#pragma once

#include "ops/psf/evidence.hpp"

namespace cv::gpuproc::ops::psf {

/// Compares PSFs for one photo, and says whether restoring it by one would do good. PSFs are at the photo's own scale.
class Judge {
public:
    /// A PSF may reach `radius` from its centroid.
    Judge(const Site& site, const Photo& photo, int radius);

    /// How much better than no blur a PSF explains the photo. It may be of the photo shrunk by `step`.
    double leadOf(const Mat1f& psf, double step = 1);

    /// That of the best small Gaussian, or 0.
    double softLead() const { return softLead_; }

    /// From 0 to 1. `ripples` is estimateBlur()'s confidence for a line or a disk that it found, and else 0.
    double confidenceIn(const Mat1f& psf, double ripples);
    /// Whether no plain softness explains the photo much better than no blur does.
    bool seemsSharp() const;

private:
    double step_;
    double largestBlur_;
    int radius_;
    Evidence evidence_;
    double sharpCost_;
    double variation_ = 0;  // these three are of the photo as it is
    double isotropy_ = 0;
    double spottiness_ = 0;
    double softLead_ = 0;
};

}  // namespace cv::gpuproc::ops::psf
