// A lamp or a glint is a point, so its trail is a picture of the PSF (the light streaks of Hu, Cho, Wang and Yang
// 2014). A top-hat leaves what is thin and bright. Its brightest pieces are cut out, and the one that is most like the
// others is taken, since the scene's own shapes rarely repeat.
#include "ops/psf/trail.hpp"

#include <algorithm>
#include <vector>

#include "core/opencv_geometry.hpp"
#include "core/view.hpp"
#include "ops/psf/weights.hpp"

namespace cv::gpuproc::ops::psf {
namespace {

std::vector<Mat1f> brightPieces(const Mat1f& light, int radius) {
    constexpr int kWidestStroke = 9;
    constexpr int kShortestTrail = 7;
    constexpr int kTries = 48;
    constexpr size_t kEnough = 12;
    constexpr double kFaintest = 0.15;  // of a piece's peak; below it is the lamp's glow
    Mat1f thin;
    morphologyEx(light, thin, MORPH_TOPHAT, Mat1b::ones(kWidestStroke, kWidestStroke));
    Mat1f left = thin.clone();
    std::vector<Mat1f> pieces;
    for (int i = 0; i < kTries && pieces.size() < kEnough; ++i) {
        double peak = 0;
        Point at;
        minMaxLoc(left, nullptr, &peak, nullptr, &at);
        if (!(peak > 0)) break;
        const Point reach(2 * radius, 2 * radius);
        const Rect area = Rect(at - reach, at + reach + Point(1, 1)) & Rect({}, thin.size());
        Mat1b piece = thin(area) > kFaintest * peak;
        Rect bounds;
        constexpr int kDiagonalsToo = 8;
        floodFill(piece, at - area.tl(), 1, &bounds, {}, {}, kDiagonalsToo);
        left(area).setTo(0, piece == 1);
        const bool isWhole = (bounds & Rect(1, 1, area.width - 2, area.height - 2)) == bounds;
        const int length = greater(bounds.width, bounds.height);
        const bool isNew = norm(thin(area), NORM_INF, piece == 1) <= peak;  // and not the rim of a brighter one
        if (!isWhole || !isNew || length < kShortestTrail || length > 2 * radius) continue;
        Mat1f weights = thin(area).clone();
        weights.setTo(0, piece != 1);
        pieces.push_back(centred(weights / sum(weights)[0]));
    }
    return pieces;
}

/// The normalised correlation at the best of the shifts nearby.
double likeness(const Mat1f& one, const Mat1f& other) {
    constexpr int kSlack = 3;
    Mat1f padded;
    copyMakeBorder(one, padded, kSlack, kSlack, kSlack, kSlack, BORDER_CONSTANT | BORDER_ISOLATED);
    double most = 0;
    const Point corner = Point(padded.size() - other.size()) / 2;
    for (int y = -kSlack; y <= kSlack; ++y) {
        for (int x = -kSlack; x <= kSlack; ++x) {
            const Point origin = corner + Point(x, y);
            const Rect shared = Rect(origin, other.size()) & Rect({}, padded.size());
            most = greater(most, padded(shared).dot(other(shared - origin)));
        }
    }
    return most / (norm(one) * norm(other));
}

/// A lamp's own size, and clipping, widen its trail. This keeps the stroke's middle.
Mat1f thinned(const Mat1f& piece) {
    Mat1f padded;
    copyMakeBorder(piece, padded, 1, 1, 1, 1, BORDER_CONSTANT);
    Mat1f depth;
    distanceTransform(padded > 0, depth, DIST_L2, DIST_MASK_5);
    GaussianBlur(depth, depth, {3, 3}, 0);
    Mat1f ridge = depth.mul(padded);
    Mat1f highest;
    dilate(ridge, highest, Mat1b::ones(3, 3));
    constexpr double kSteepness = 5;
    pow(ridge / (highest + std::numeric_limits<float>::min()), kSteepness, ridge);
    ridge = ridge.mul(padded);
    return centred(ridge / sum(ridge)[0]);
}

}  // namespace

Mat1f findTrail(const Mat1f& light, int radius) {
    constexpr double kAlike = 0.7;  // strokes of one shape but of different widths still reach this
    const std::vector<Mat1f> pieces = brightPieces(light, radius);
    std::vector<double> support(pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) {
        for (size_t j = 0; j < i; ++j) {
            const double excess = greater(likeness(pieces[i], pieces[j]) - kAlike, 0.0);
            support[i] += excess;
            support[j] += excess;
        }
    }
    const auto best = std::max_element(support.begin(), support.end());
    return best != support.end() && *best > 0 ? thinned(pieces[best - support.begin()]) : Mat1f();
}

}  // namespace cv::gpuproc::ops::psf
