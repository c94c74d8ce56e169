#include "ops/deconvolve/problem.hpp"

#include <algorithm>
#include <cfloat>

#include "core/operation.hpp"
#include "core/plans.hpp"
#include "spectral/fft.hpp"

namespace cv::gpuproc::ops::deconvolve {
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
        const double limit = options.method == Method::Inverse ? 1
                             : options.method == Method::Lucy  ? 0.1
                                                               : kMaxStrength;
        if (!(strength >= 0 && strength < limit)) {
            refuse("options.strength is ", strength, "; it must be at least 0 and less than ", limit);
        }
    }
    if (!(options.psfUncertainty >= 0 && options.psfUncertainty <= 1))
        refuse("options.psfUncertainty is ", options.psfUncertainty, "; it must be from 0 to 1");
    if (options.iterations && (*options.iterations < 1 || *options.iterations > kMaxIterations)) {
        refuse("options.iterations is ", *options.iterations, "; it must be from 1 to ", kMaxIterations);
    }
    if (options.maximum) requirePositive("options.maximum", *options.maximum);
    if (options.method != Method::Lucy && (options.accelerate || options.background)) {
        refuse(options.accelerate ? "options.accelerate" : "options.background", " is set; only Lucy takes it");
    }
    if (options.background && *options.background != BACKGROUND_AUTO)
        requireFinite("options.background", *options.background);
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

/// Room for all of the scene that the blur carries into the frame, and a little for its two sides to meet in.
int paddedLength(int image, int psf) {
    return image == 1 ? 1 : spectral::fastSize(image + psf - 1 + clamped(image / 16, 1, 4));
}

/// Brings a PSF that is larger than the image down to what matters. A periodic image meets it wrapped around.
/// Otherwise, weights further out than the image is long carry no light from one of its pixels to another.
Mat1d fittedPsf(const Mat1d& psf, Extent& size, const Extent& image, bool wraps) {
    const auto fit = [&](int length, int imageLength) {
        return lesser(length, wraps ? imageLength : 2 * imageLength - 1);
    };
    const auto place = [&](int at, int length, int fitted) {
        const int moved = at - length / 2 + fitted / 2;
        return wraps ? (moved % fitted + fitted) % fitted : moved < fitted ? moved : -1;
    };
    const Extent fitted{fit(size.width, image.width), fit(size.height, image.height), fit(size.slices, image.slices)};
    Mat1d result = Mat1d::zeros(fitted.rows(), fitted.width);
    for (int row = 0; row < psf.rows; ++row) {
        const int y = place(row % size.height, size.height, fitted.height);
        const int z = place(row / size.height, size.slices, fitted.slices);
        for (int column = 0; column < psf.cols && y >= 0 && z >= 0; ++column) {
            const int x = place(column, size.width, fitted.width);
            if (x >= 0) result(z * fitted.height + y, x) += psf(row, column);
        }
    }
    size = fitted;
    return result;
}

Mat1d finiteWeights(InputArray psf, const Executor& executor) {
    Mat weights;
    copy(psf, weights, executor);
    weights.convertTo(weights, CV_64F);
    if (Point at; !checkRange(weights, true, &at)) {
        refuse("psf is ", weights.at<double>(at), " at (", at.x, ", ", at.y, "); it must be finite");
    }
    return weights;
}

Mat1f normalisedPsf(Mat weights, Method method) {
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

Problem::Problem(const char* imageName, Size size, int imageType, InputArray psfArray, const DeconvolveOptions& given,
                 const Executor& executor)
    : options(given), type(imageType) {
    requireType(imageName, type, {});
    check(options);
    encoding = encodingOf(CV_MAT_DEPTH(type), options.gamma, options.white);
    iterations = options.iterations.value_or(defaultIterations(options.method));
    maximum = float(lesser<double>(options.maximum.value_or(FLT_MAX), FLT_MAX));

    if (options.batch < 1 || size.height % options.batch != 0)
        refuse("options.batch is ", options.batch, "; it must be positive and divide the ", size.height, " rows of ",
               imageName);
    const Extent image =
        extentOf(imageName, {size.width, size.height / options.batch}, "options.slices", options.slices);
    psfSize = extentOf("psf", inspect(psfArray, "psf", {kAllDepths, 1, false}).size(), "options.psfSlices",
                       options.psfSlices);
    psf = normalisedPsf(
        fittedPsf(finiteWeights(psfArray, executor), psfSize, image, options.border == DeconvolveBorder::Wrap),
        options.method);
    grid.image = image;
    grid = gridFor(image);
    const int64_t rows = int64_t{grid.height} * grid.slices * grid.planes;
    if (rows > kMaxPixels / 2) refuse("the padded volume has ", rows, " rows; at most ", kMaxPixels / 2, " fit");

    const float* weights = psf[0];
    isSymmetric = psfSize.width % 2 == 1 && psfSize.height % 2 == 1 && psfSize.slices % 2 == 1 &&
                  std::equal(weights, weights + psf.total(), std::make_reverse_iterator(weights + psf.total()));
}

Grid Problem::gridFor(const Extent& tile) const {
    const auto length = [&](int part, int whole, int psfLength) {
        return part == whole && options.border == DeconvolveBorder::Wrap ? part : paddedLength(part, psfLength);
    };
    return {
        {length(tile.width, grid.image.width, psfSize.width), length(tile.height, grid.image.height, psfSize.height),
         length(tile.slices, grid.image.slices, psfSize.slices)},
        tile,
        planesOf(CV_MAT_CN(type))};
}

ProgressCallback progressOfRun(const ProgressCallback& ofAll, int run, int runs) {
    if (!ofAll) return {};
    return [&ofAll, run, runs](int done, int total) {
        const int64_t coarsening = divideUp<int64_t>(int64_t{total} * runs, INT_MAX);
        return ofAll(int((int64_t{run} * total + done) / coarsening), int(int64_t{total} * runs / coarsening));
    };
}

Problem Problem::forImage(int index) const {
    Problem one = *this;
    one.options.batch = 1;
    one.options.progress = progressOfRun(options.progress, index, options.batch);
    return one;
}

Problem Problem::forTile(const Extent& tile) const {
    Problem part = *this;
    part.grid = gridFor(tile);
    if (part.grid.hasMargin()) part.options.border = DeconvolveBorder::Unknown;
    return part;
}

double Problem::bytesFor(const Extent& tile) const {
    const Grid part = gridFor(tile);
    // In floats for each point of the grid. The pipeline may take three for each plane, where cuFFT serves it.
    int forEachPlane = 3 + int(!encoding.isLinear());
    int forAll = 1;
    if (options.method == Method::TotalVariation) {
        forEachPlane += 7;
        forAll += 7;
    } else if (options.method == Method::Lucy) {
        forEachPlane += 3 + int(options.accelerate) + int(options.strength.has_value());
    } else {
        forEachPlane += isSingleFilter() && !part.hasMargin() ? 1 : 5;
        forAll += 3;
    }
    constexpr double kTables = 1 << 20;
    constexpr int kMostPadding = 32;  // of a row's spectrum, and of a slice's rows
    return sizeof(float) * double(part.width + kMostPadding) * (part.height + kMostPadding) * part.slices *
               (forEachPlane * part.planes + forAll) +
           kTables;
}

bool Problem::isSingleFilter() const {
    return options.border == DeconvolveBorder::Wrap &&
           (options.method == Method::Inverse || (options.method == Method::Wiener && options.strength));
}

int Problem::imagesAtOnce() const {
    // A run of images would take more memory than bytesFor() tells.
    return isSingleFilter() && encoding.isLinear() && !options.memoryLimit ? options.batch : 1;
}

std::string Problem::planKey() const {
    return gpuproc::planKey(grid.width, grid.height, grid.slices, grid.image.width, grid.image.height,
                            grid.image.slices, grid.planes, options.method, options.border,
                            options.strength.has_value(), isSymmetric, encoding.isLinear(), options.accelerate,
                            CV_MAT_DEPTH(type) == CV_32F, CV_MAT_CN(type), imagesAtOnce());
}

double Problem::cpuSeconds() const {
    constexpr double kSecondsPerConvolvedValue = 1e-8;
    const bool iterates =
        grid.hasMargin() || options.method == Method::TotalVariation || options.method == Method::Lucy;
    return kSecondsPerConvolvedValue * double(grid.values()) * options.batch * (iterates ? 3.0 * iterations : 1);
}

void Problem::repeat(const Site& site, const std::function<void(int)>& iterate) const {
    for (int index = 0; index < iterations; ++index) {
        iterate(index);
        reportProgress(site, options.progress, index + 1, iterations);
    }
}

}  // namespace cv::gpuproc::ops::deconvolve
