#include "deconvolve/problem.hpp"

#include <algorithm>
#include <cfloat>

#include "core/operation.hpp"
#include "core/plans.hpp"
#include "spectral/fft.hpp"

namespace cv::gpuproc::deconvolution {
namespace {

using Method = DeconvolveMethod;

constexpr int kMaxIterations = 1000000;
constexpr double kMaxStrength = 1e12;

void check(const DeconvolveOptions& options) {
    if (options.method < Method::TotalVariation || options.method > Method::Inverse) {
        refuse("options.method is ", int(options.method), "; it must be TotalVariation, Wiener, Lucy or Inverse");
    }
    if (options.border != DeconvolveBorder::Unknown && options.border != DeconvolveBorder::Wrap) {
        refuse("options.border is ", int(options.border), "; it must be Unknown or Wrap");
    }
    if (options.strength) {
        const double strength = *options.strength;
        if (options.method == Method::Lucy) {
            refuse("options.strength is ", strength, "; Lucy takes none, and is smoother with fewer iterations");
        }
        const double limit = options.method == Method::Inverse ? 1 : kMaxStrength;
        if (!(strength >= 0 && strength < limit)) {
            refuse("options.strength is ", strength, "; it must be at least 0 and less than ", limit);
        }
    }
    if (options.iterations && (*options.iterations < 1 || *options.iterations > kMaxIterations)) {
        refuse("options.iterations is ", *options.iterations, "; it must be from 1 to ", kMaxIterations);
    }
    if (options.maximum) requirePositive("options.maximum", *options.maximum);
    if (options.method == Method::TotalVariation && options.slices > 1) {
        refuse("options.slices is ", options.slices, "; TotalVariation takes no volumes, so use Lucy or Wiener");
    }
}

int defaultIterations(Method method) {
    return method == Method::TotalVariation ? 50 : method == Method::Lucy ? 30 : 12;
}

Extent extentOf(const char* name, Size size, const char* slicesName, int slices) {
    if (slices < 1 || size.height % slices != 0) {
        refuse(slicesName, " is ", slices, "; it must be positive and divide the ", size.height, " rows of ", name);
    }
    requireImageSize(name, {size.width, size.height / slices});
    if (slices > kMaxSide || int64_t{size.width} * size.height > kMaxPixels) {
        refuse(name, " is ", sizeText(size), " in ", slices, " slices; a volume may have at most ", kMaxSide,
               " slices and ", kMaxPixels, " voxels");
    }
    return {size.width, size.height / slices, slices};
}

std::string extentText(const Extent& extent) {
    const std::string slice = sizeText({extent.width, extent.height});
    return extent.slices == 1 ? slice : text(slice, "x", extent.slices);
}

/// Room for all of the scene that the blur carries into the frame, and a little for its two sides to meet in.
int paddedLength(int image, int psf) {
    return image == 1 ? 1 : spectral::fastSize(image + psf - 1 + clamped(image / 16, 1, 4));
}

Grid gridFor(const Extent& image, const Extent& psf, int channels, DeconvolveBorder border) {
    Grid grid{image, image, planesOf(channels)};
    if (border == DeconvolveBorder::Unknown) {
        grid.width = paddedLength(image.width, psf.width);
        grid.height = paddedLength(image.height, psf.height);
        grid.slices = paddedLength(image.slices, psf.slices);
    }
    const int64_t rows = int64_t{grid.height} * grid.slices * grid.planes;
    if (rows > kMaxPixels / 2) refuse("the padded volume has ", rows, " rows; at most ", kMaxPixels / 2, " fit");
    return grid;
}

Mat1f normalisedPsf(InputArray psf, Method method, const Executor& executor) {
    Mat weights;
    copy(psf, weights, executor);
    weights.convertTo(weights, CV_64F);
    if (Point at; !checkRange(weights, true, &at)) {
        refuse("psf is ", weights.at<double>(at), " at (", at.x, ", ", at.y, "); it must be finite");
    }
    if (method == Method::Lucy) weights = max(weights, 0.0);
    const double magnitude = norm(weights, NORM_L1);
    const double total = sum(weights)[0];
    if (magnitude == 0)
        refuse("psf is all zero", method == Method::Lucy ? " or negative" : "", "; it must have a positive sum");
    if (!(total > FLT_EPSILON * magnitude && std::isnormal(total))) {
        refuse("psf sums to ", total, "; it must have a positive sum");
    }
    Mat1f result;
    weights.convertTo(result, CV_32F, 1 / total);
    return result;
}

}  // namespace

Problem::Problem(const char* imageName, Size size, int type, InputArray psfArray, const DeconvolveOptions& given,
                 const Executor& executor)
    : options(given) {
    requireType(imageName, type, {});
    check(options);
    iterations = options.iterations.value_or(defaultIterations(options.method));
    maximum = float(lesser<double>(options.maximum.value_or(FLT_MAX), FLT_MAX));

    const Extent image = extentOf(imageName, size, "options.slices", options.slices);
    psfSize = extentOf("psf", inspect(psfArray, "psf", {kAllDepths, 1, false}).size(), "options.psfSlices",
                       options.psfSlices);
    if (psfSize.width > image.width || psfSize.height > image.height || psfSize.slices > image.slices) {
        refuse("psf is ", extentText(psfSize), "; it must be no larger than the image, ", extentText(image));
    }
    grid = gridFor(image, psfSize, CV_MAT_CN(type), options.border);
    psf = normalisedPsf(psfArray, options.method, executor);

    const float* weights = psf[0];
    isSymmetric = psfSize.width % 2 == 1 && psfSize.height % 2 == 1 && psfSize.slices % 2 == 1 &&
                  std::equal(weights, weights + psf.total(), std::make_reverse_iterator(weights + psf.total()));
}

bool Problem::isSingleFilter() const {
    return options.border == DeconvolveBorder::Wrap &&
           (options.method == Method::Inverse || (options.method == Method::Wiener && options.strength));
}

std::string Problem::planKey() const {
    return gpuproc::planKey(grid.width, grid.height, grid.slices, grid.image.width, grid.image.height,
                            grid.image.slices, grid.planes, options.method, options.border,
                            options.strength.has_value(), isSymmetric);
}

double Problem::cpuSeconds() const {
    constexpr double kSecondsPerConvolvedValue = 1e-8;
    const bool iterates =
        grid.hasMargin() || options.method == Method::TotalVariation || options.method == Method::Lucy;
    return kSecondsPerConvolvedValue * double(grid.values()) * (iterates ? 3.0 * iterations : 1);
}

void Problem::repeat(const Site& site, const std::function<void(int)>& iterate) const {
    for (int index = 0; index < iterations; ++index) {
        iterate(index);
        if (!options.progress) continue;
        if (site.onGpu()) gpu::synchronize(site.stream);
        if (!options.progress(index + 1, iterations)) throw Cancelled();
    }
}

}  // namespace cv::gpuproc::deconvolution
