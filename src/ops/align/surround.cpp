// A field stop leaves one bright convex region in a dark and flat surround. So may a bright object, but that moves.
#include "ops/align/surround.hpp"

#include "core/opencv_geometry.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::ops::align {
namespace {

constexpr int kBlurSide = 5;

float quantileOf(const Mat1f& values, double share) {
    std::vector<float> some;
    const int step = 1 + int(std::sqrt(double(values.total())) / 128);
    for (int y = 0; y < values.rows; y += step) {
        for (int x = 0; x < values.cols; x += step) some.push_back(values(y, x));
    }
    const auto nth = some.begin() + ptrdiff_t(share * double(some.size() - 1));
    std::nth_element(some.begin(), nth, some.end());
    return *nth;
}

/// The largest region of an image that is clearly brighter than its darkest parts.
struct LitRegion {
    explicit LitRegion(const Mat1f& image) {
        blur(image, shares, {kBlurSide, kBlurSide});
        const double dark = quantileOf(shares, 0.002);
        const double bright = quantileOf(shares(Rect(Point(image.size() / 4), image.size() / 2)), 0.5);
        if (!(bright > dark)) return;
        shares.convertTo(shares, CV_32F, 1 / (bright - dark), -dark / (bright - dark));
        constexpr double kLit = 0.15;
        std::vector<std::vector<Point>> outlines;
        findContours(shares > kLit, outlines, RETR_EXTERNAL, CHAIN_APPROX_SIMPLE);
        for (const std::vector<Point>& outline : outlines) {
            if (contourArea(outline) <= area) continue;
            area = contourArea(outline);
            convexHull(outline, hull);
        }
    }

    Point2d centre() const {
        const cv::Moments sums = moments(hull);
        return {sums.m10 / sums.m00, sums.m01 / sums.m00};
    }

    Mat1f shares;  ///< The blurred image, with 0 for dark and 1 for the middle's brightness.
    double area = 0;
    std::vector<Point> hull;
};

/// How far the light still rises inwards from the region's edge.
int widthOfEdge(const Mat1f& shares, const Mat1f& inwards) {
    const int widest = lesser(shares.rows, shares.cols) / 8;
    std::vector<Vec2d> sums(widest + 2);
    for (int y = 0; y < shares.rows; ++y) {
        for (int x = 0; x < shares.cols; ++x) {
            if (inwards(y, x) < float(sums.size())) sums[int(inwards(y, x))] += Vec2d(shares(y, x), 1);
        }
    }
    constexpr double kLeastRise = 0.004;
    int width = kBlurSide - 1;
    while (width < widest && sums[width + 1][0] / sums[width + 1][1] - sums[width][0] / sums[width][1] > kLeastRise)
        ++width;
    return width + 1;
}

}  // namespace

Mat1b findSurround(const std::vector<Mat1f>& images) {
    const Size size = images[0].size();
    if (lesser(size.width, size.height) < 10 * kBlurSide) return {};  // too small to tell it from a scene
    Mat1f average = Mat1f::zeros(size);
    for (const Mat1f& image : images) scaleAdd(image, 1.0 / double(images.size()), average, average);
    const LitRegion lit(average);
    constexpr double kLeastShareLit = 0.1;
    constexpr double kLeastConvexity = 0.9;
    if (lit.area < kLeastShareLit * size.area() || lit.area < kLeastConvexity * contourArea(lit.hull)) return {};

    Mat1b inside = Mat1b::zeros(size);
    fillConvexPoly(inside, lit.hull, UINT8_MAX);
    // A dark corner of a scene fades into the rest. A surround is flat, but for a caption.
    constexpr double kDark = 0.05;
    constexpr double kLeastShareDark = 0.7;
    constexpr double kLeastShareOutside = 0.005;
    const int outside = size.area() - countNonZero(inside);
    if (outside < kLeastShareOutside * size.area() ||
        countNonZero((lit.shares < kDark) & ~inside) < kLeastShareDark * outside)
        return {};

    constexpr double kMostDrift = 0.5;  // of the outline, as the scene behind it changes
    std::vector<Point2d> centres;
    for (const Mat1f& image : images) {
        if (const LitRegion own(image); own.area > lit.area / 2) centres.push_back(own.centre());
    }
    const auto hasMoved = [&](Point2d centre) { return norm(centre - centres[0]) > kMostDrift; };
    if (4 * size_t(std::count_if(centres.begin(), centres.end(), hasMoved)) > centres.size()) return {};

    Mat1f inwards;
    distanceTransform(inside, inwards, DIST_L2, DIST_MASK_5);
    return inwards <= widthOfEdge(lit.shares, inwards);
}

}  // namespace cv::gpuproc::ops::align
