// The Walsh transform by its definition: dense matrices in double, ordered by counting sign changes.
#pragma once

#include <bitset>
#include <cmath>
#include <vector>

#include <opencv2/gpuproc/walsh.hpp>

#include "support/routes.hpp"

namespace gpuproc_test {

inline cv::Mat1d walshMatrix(int n, gp::WalshOrder order) {
    cv::Mat1d matrix(n, n);
    cv::Mat1d row(1, n);
    for (int h = 0; h < n; ++h) {
        int changes = 0;
        for (int x = 0; x < n; ++x) {
            row(x) = std::bitset<32>(h & x).count() % 2 == 0 ? 1 : -1;
            changes += x > 0 && row(x) != row(x - 1);
        }
        int reversed = 0;
        for (int bit = 1; bit < n; bit *= 2) reversed = 2 * reversed + ((h & bit) != 0);
        row.copyTo(matrix.row(order == gp::WalshOrder::Natural  ? h
                              : order == gp::WalshOrder::Dyadic ? reversed
                                                                : changes));
    }
    return matrix;
}

/// The sides of one transform within an image of a valid size.
inline cv::Size walshExtent(cv::Size size, const gp::WalshOptions& options) {
    if (options.block != 0) size = {options.block, options.block};
    return {options.axes == gp::WalshAxes::Columns ? 1 : size.width,
            options.axes == gp::WalshAxes::Rows ? 1 : size.height};
}

/// Transforms `options.count` images, each padded to `size`.
inline cv::Mat denseWalsh(const cv::Mat& images, cv::Size size, const gp::WalshOptions& options) {
    const int height = images.rows / options.count;
    const int border = options.padding == gp::WalshPadding::Replicate ? cv::BORDER_REPLICATE : cv::BORDER_CONSTANT;
    cv::Mat all;
    for (int i = 0; i < options.count; ++i) {
        cv::Mat padded;
        cv::copyMakeBorder(images.rowRange(i * height, (i + 1) * height).clone(), padded, 0, size.height - height, 0,
                           size.width - images.cols, border);
        all.push_back(padded);
    }
    const cv::Size extent = walshExtent(size, options);
    const cv::Mat across = walshMatrix(extent.width, options.order).t();
    const cv::Mat down = walshMatrix(extent.height, options.order);
    const double n = extent.area();
    const double divisor = options.norm == gp::WalshNorm::Ortho     ? std::sqrt(n)
                           : options.norm == gp::WalshNorm::Forward ? n
                                                                    : 1;

    all.convertTo(all, CV_64F);
    std::vector<cv::Mat> planes;
    cv::split(all, planes);
    for (cv::Mat& plane : planes) {
        plane = cv::Mat(plane.reshape(1, int(plane.total()) / extent.width) * across).reshape(1, all.rows);
        for (int y = 0; y < plane.rows; y += extent.height) {
            const cv::Mat band = plane.rowRange(y, y + extent.height);
            cv::Mat(down * band / divisor).copyTo(band);
        }
    }
    cv::merge(planes, all);
    return all;
}

}  // namespace gpuproc_test
