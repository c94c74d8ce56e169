// Work on a PSF's weights, which are few enough for the host. Every PSF here has odd sides and a sum of 1.
#pragma once

#include <opencv2/core.hpp>

namespace cv::gpuproc::ops::psf {

/// Scales a PSF about its centroid, into a square of the given radius.
Mat1f rescaled(const Mat1f& psf, double factor, int radius);

/// Moves the centroid to the middle by whole pixels, and drops the zeros around the weights.
Mat1f centred(const Mat1f& psf);

/// The weight of the heaviest piece, where gaps of a few pixels do not part pieces.
double heaviestPiece(const Mat1f& psf);
/// Drops the pieces that weigh next to nothing beside that one.
Mat1f withoutStrays(const Mat1f& psf);

/// The correlation of two PSFs where they overlap best, from 0 to 1. Faint weights count for little.
double likenessOf(const Mat1f& psf, const Mat1f& other);
/// The diameter of the disk that is most like a PSF's strong weights.
double diameterOf(const Mat1f& psf);

/// How readily a fit gives a PSF faint weights. Too readily, and it takes in the shading around soft edges.
struct Thrift {
    float lasso;       ///< The price of weight, as a share of the largest correlation.
    float leastShare;  ///< Weights under this share of the largest are noise.
    int growth;        ///< How far from its present weights the PSF may gain others.
};

/// Improves a square PSF h towards the least of `h' A h / 2 - b' h` with no negative weight. `autocorrelation` holds
/// A's value for each difference of two positions, and `correlation` is b.
Mat1f fitted(const Mat1f& psf, const Mat1f& autocorrelation, const Mat1f& correlation, const Thrift& thrift);

}  // namespace cv::gpuproc::ops::psf
