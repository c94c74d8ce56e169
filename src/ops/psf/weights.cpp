#include "ops/psf/weights.hpp"

#include <algorithm>
#include <vector>

#include <opencv2/gpuproc/psf.hpp>

#include "core/mask_bounds.hpp"
#include "core/opencv_geometry.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::ops::psf {
namespace {

Point2d centroidOf(const Mat1f& psf) {
    const cv::Moments sums = moments(psf);
    return Point2d(sums.m10, sums.m01) / sums.m00;
}

/// A mask's pixels as rectangles of one row.
std::vector<Rect> runsOf(const Mat1b& mask) {
    std::vector<Rect> runs;
    for (int y = 0; y < mask.rows; ++y) {
        for (int x = 0; x < mask.cols; ++x) {
            if (mask(y, x) == 0) continue;
            if (x == 0 || mask(y, x - 1) == 0) runs.emplace_back(x, y, 0, 1);
            ++runs.back().width;
        }
    }
    return runs;
}

/// Non-negative least squares by cyclic coordinate descent, on the weights in `free`. `downhill` starts as b.
void descend(Mat1f& psf, const Mat1f& autocorrelation, Mat1f& downhill, const Mat1b& free) {
    const int middle = psf.rows - 1;
    const std::vector<Rect> runs = runsOf(free);
    const auto account = [&](Point at, float change) {
        if (change == 0) return;
        for (const Rect& run : runs) {
            const float* column = &autocorrelation(middle + run.y - at.y, middle + run.x - at.x);
            float* slopes = &downhill(run.y, run.x);
            for (int i = 0; i < run.width; ++i) slopes[i] -= change * column[i];
        }
    };
    std::vector<Point> order;
    findNonZero(free, order);
    for (const Point at : order) account(at, psf(at));

    constexpr int kSweeps = 20;
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
        for (const Point at : order) {
            const float change = greater(downhill(at) / autocorrelation(middle, middle), -psf(at));
            psf(at) += change;
            account(at, change);
        }
        std::reverse(order.begin(), order.end());
    }
}

/// Drops faint weights, and specks that have little weight around them.
void prune(Mat1f& psf, float leastShare) {
    constexpr int kSpeckSide = 7;
    constexpr double kLeastAround = 0.4;
    const double peak = norm(psf, NORM_INF);
    psf.setTo(0, psf < leastShare * peak);
    Mat1f around;
    boxFilter(psf, around, -1, {kSpeckSide, kSpeckSide}, {-1, -1}, false, BORDER_CONSTANT);
    psf.setTo(0, around < kLeastAround * peak);
}

/// At each pixel, the whole weight of the piece that it belongs to.
Mat1f weightsOfPieces(const Mat1f& psf) {
    constexpr int kBridge = 5;
    Mat1b bridged;
    dilate(psf > 0, bridged, Mat1b::ones(kBridge, kBridge));
    Mat1i pieces;
    std::vector<float> weights(connectedComponents(bridged, pieces));
    auto weight = psf.begin();
    for (const int piece : pieces) weights[piece] += *weight++;
    Mat1f result(psf.size());
    std::transform(pieces.begin(), pieces.end(), result.begin(), [&](int piece) { return weights[piece]; });
    return result;
}

}  // namespace

Mat1f rescaled(const Mat1f& psf, double factor, int radius) {
    // Each weight is shared among the pixels that its square covers, which is linear interpolation's reach if it grows.
    const Point2d centre = centroidOf(psf);
    const auto shares = [&](int length, double from) {
        Mat1f matrix(2 * radius + 1, length);
        for (int to = 0; to < matrix.rows; ++to) {
            for (int at = 0; at < length; ++at) {
                const double distance = std::abs((at - from) * factor - (to - radius));
                matrix(to, at) = float(greater(1 - distance / greater(factor, 1.0), 0.0));
            }
        }
        return matrix;
    };
    const Mat1f result = shares(psf.rows, centre.y) * psf * shares(psf.cols, centre.x).t();
    return result / sum(result)[0];
}

Mat1f centred(const Mat1f& psf) {
    const Point centre = centroidOf(psf);
    const Rect lit = maskBounds(psf > 0);
    const Point reach(greater(centre.x - lit.x, lit.br().x - 1 - centre.x),
                      greater(centre.y - lit.y, lit.br().y - 1 - centre.y));
    Mat1f result = Mat1f::zeros(2 * reach.y + 1, 2 * reach.x + 1);
    psf(lit).copyTo(result(lit - centre + reach));
    return result;
}

double heaviestPiece(const Mat1f& psf) { return norm(weightsOfPieces(psf), NORM_INF); }

Mat1f withoutStrays(const Mat1f& psf) {
    constexpr double kLeastShare = 0.05;
    const Mat1f weights = weightsOfPieces(psf);
    Mat1f kept = psf.clone();
    kept.setTo(0, weights < kLeastShare * norm(weights, NORM_INF));
    return kept / sum(kept)[0];
}

double likenessOf(const Mat1f& psf, const Mat1f& other) {
    Mat1f sums;
    cv::copyMakeBorder(psf, sums, other.rows / 2, other.rows / 2, other.cols / 2, other.cols / 2, BORDER_CONSTANT);
    cv::filter2D(sums, sums, CV_32F, other, {-1, -1}, 0, BORDER_CONSTANT);
    return norm(sums, NORM_INF) / (norm(psf) * norm(other));
}

double diameterOf(const Mat1f& psf) {
    // This ratio counts the pixels of a flat PSF, and hardly any faint ones. A disk's soft rim makes it a little short.
    const Mat1f squares = psf.mul(psf);
    const double least = 2 * std::sqrt(std::pow(psf.dot(psf), 2) / squares.dot(squares) / CV_PI);
    constexpr int kTrials = 6;
    std::pair<double, double> best;
    for (int trial = 0; trial < kTrials; ++trial) {
        const double diameter = least * (1 + 0.03 * trial);
        best = std::max(best, {likenessOf(psf, diskPsf(diameter)), diameter});
    }
    return best.second;
}

Mat1f fitted(const Mat1f& psf, const Mat1f& autocorrelation, const Mat1f& correlation, const Thrift& thrift) {
    Mat1b free;
    dilate(psf > 0, free, Mat1b::ones(2 * thrift.growth + 1, 2 * thrift.growth + 1));
    Mat1f downhill = correlation - thrift.lasso * norm(correlation, NORM_INF);
    Mat1f result = psf.clone();
    descend(result, autocorrelation, downhill, free);
    prune(result, thrift.leastShare);
    const double total = sum(result)[0];
    return total > 0 ? Mat1f(result / total) : psf;
}

}  // namespace cv::gpuproc::ops::psf
