#pragma once

#include <string>

#include <opencv2/gpuproc/deconvolve.hpp>

#include "core/site.hpp"
#include "deconvolve/grid.hpp"

namespace cv::gpuproc::deconvolution {

/// A deconvolution's arguments, checked and with their defaults filled in.
struct Problem {
    Problem(const char* imageName, Size size, int type, InputArray psf, const DeconvolveOptions& options,
            const Executor& executor);

    /// Whether the result is one fixed filter of the image.
    bool isSingleFilter() const;
    /// Problems with the same key need the same plans and memory.
    std::string planKey() const;
    double cpuSeconds() const;

    /// Runs `iterate(index)` for every iteration, reporting progress after each.
    void repeat(const Site& site, const std::function<void(int)>& iterate) const;

    DeconvolveOptions options;
    int iterations = 0;
    float maximum = 0;
    Grid grid;
    Mat1f psf;  ///< Continuous, with a sum of 1.
    Extent psfSize;
    bool isSymmetric = false;  ///< Then the transfer function is real, and gains take half the memory traffic.
};

}  // namespace cv::gpuproc::deconvolution
