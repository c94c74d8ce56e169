// Each method against dense matrices in double, and against the truth of generated scenes.
#include "deconvolve/scenes.hpp"

namespace gpuproc_test {
namespace {

using Extent = cv::Point3i;

int countOf(Extent extent) { return extent.x * extent.y * extent.z; }
Extent pointAt(int index, Extent extent) {
    return {index % extent.x, index / extent.x % extent.y, index / extent.x / extent.y};
}
cv::Mat1d column(const cv::Mat& array) { return cv::Mat1d(array.clone()).reshape(1, int(array.total())); }

/// Convolves a periodic `scene` and keeps the `frame` at its origin.
cv::Mat1d blurMatrix(const cv::Mat1d& psf, Extent psfSize, Extent scene, Extent frame) {
    cv::Mat1d matrix = cv::Mat1d::zeros(countOf(frame), countOf(scene));
    const Extent origin(psfSize.x / 2, psfSize.y / 2, psfSize.z / 2);
    for (int i = 0; i < matrix.rows; ++i) {
        for (int k = 0; k < countOf(psfSize); ++k) {
            const Extent from = pointAt(i, frame) - (pointAt(k, psfSize) - origin) + scene;
            matrix(i, (from.z % scene.z * scene.y + from.y % scene.y) * scene.x + from.x % scene.x) += psf(k);
        }
    }
    return matrix;
}

cv::Mat1d laplacianMatrix(Extent scene) {
    cv::Mat1d stencil = cv::Mat1d::zeros(27, 1);
    stencil(13) = 6;
    for (const int step : {1, 3, 9}) stencil(13 - step) = stencil(13 + step) = -1;
    return blurMatrix(stencil, {3, 3, 3}, scene, scene);
}

/// A small random problem, as an array of slices and as matrices.
struct DenseCase {
    DenseCase(Extent frameSize, Extent psfExtent, Border border)
        : frame(frameSize),
          psfSize(psfExtent),
          scene(border == Border::Wrap ? frame : frame + psfSize + Extent(1, 1, 1)) {
        if (frame.z == 1) scene.z = 1;
        psf = randomImage({psfSize.x, psfSize.y * psfSize.z}, CV_64F, 5) + 0.1;
        blur = blurMatrix(column(psf / cv::sum(psf)[0]), psfSize, scene, frame);
        crop = blurMatrix(cv::Mat1d(1, 1, 1.0), {1, 1, 1}, scene, frame);
        const cv::Mat1d values = blur * randomImage({1, countOf(scene)}, CV_64F);
        image = cv::Mat1f(values).reshape(1, frame.y * frame.z);
    }

    gp::DeconvolveOptions inSlices(gp::DeconvolveOptions options) const {
        options.slices = frame.z;
        options.psfSlices = psfSize.z;
        return options;
    }

    cv::Mat1d wiener(double strength) const {
        const cv::Mat1d laplacian = laplacianMatrix(scene);
        cv::Mat1d x;
        cv::solve(blur.t() * blur + strength * laplacian.t() * laplacian, blur.t() * column(image), x,
                  cv::DECOMP_CHOLESKY);
        return cv::Mat1d(crop * x);
    }

    cv::Mat1d lucy(int iterations) const {
        const cv::Mat1d seen = column(image);
        const cv::Mat1d coverage(cv::max(blur.t() * cv::Mat1d::ones(seen.size()), 1e-30));
        cv::Mat1d x = cv::Mat1d::ones(blur.cols, 1);
        for (int i = 0; i < iterations; ++i) x = x.mul(blur.t() * (seen / (blur * x))) / coverage;
        return cv::Mat1d(crop * x);
    }

    Extent frame;
    Extent psfSize;
    Extent scene;
    cv::Mat psf;
    cv::Mat image;
    cv::Mat1d blur;
    cv::Mat1d crop;
};

/// Frames and PSFs: odd and even, thin, a volume, and a stack with a flat PSF.
const std::pair<Extent, Extent> kGeometries[] = {{{12, 10, 1}, {3, 3, 1}},
                                                 {{11, 7, 1}, {4, 2, 1}},
                                                 {{5, 5, 1}, {5, 5, 1}},
                                                 {{6, 5, 4}, {3, 2, 3}},
                                                 {{5, 4, 3}, {2, 3, 1}}};

class Methods : public DeconvolveTest {};

TEST_P(Methods, WrappedWienerSolvesTheNormalEquations) {
    for (const auto& [frame, psfSize] : kGeometries) {
        const DenseCase dense(frame, psfSize, Border::Wrap);
        const cv::Mat result =
            restore(dense.image, dense.psf, dense.inSlices(optionsFor(Method::Wiener, Border::Wrap, {}, 0.02)));
        EXPECT_TRUE(within(column(result), dense.wiener(0.02), 3e-6)) << frame;
    }
}

TEST_P(Methods, WienerWithAnUnknownBorderSolvesTheMaskedNormalEquations) {
    // The margin's width has a slight effect, so these sizes are ones whose grid is exactly the oracle's.
    for (const auto& [frame, psfSize] : {std::pair(Extent(12, 8, 1), Extent(3, 3, 1)), {{7, 13, 1}, {4, 2, 1}}}) {
        DenseCase dense(frame, psfSize, Border::Unknown);
        const cv::Mat result = restore(dense.image, dense.psf, optionsFor(Method::Wiener, Border::Unknown, 60, 0.02));
        EXPECT_TRUE(within(column(result), dense.wiener(0.02), 1e-3)) << frame;
    }
}

TEST_P(Methods, LucyFollowsTheTextbookIteration) {
    for (const auto& [frame, psfSize] : kGeometries) {
        for (const Border border : kBorders) {
            const DenseCase dense(frame, psfSize, border);
            const cv::Mat result = restore(dense.image, dense.psf, dense.inSlices(optionsFor(Method::Lucy, border, 7)));
            EXPECT_TRUE(within(column(result), dense.lucy(7), 2e-5)) << frame << int(border);
        }
    }
}

TEST_P(Methods, AcceleratedLucyFollowsItsIteration) {
    constexpr int kIterations = 6;
    for (const Border border : kBorders) {
        const DenseCase dense({6, 5, 4}, {3, 2, 3}, border);
        const cv::Mat1d coverage(cv::max(dense.blur.t() * cv::Mat1d::ones(dense.blur.rows, 1), 1e-30));
        cv::Mat1d x(dense.blur.cols, 1, cv::mean(dense.image)[0]);
        cv::Mat1d ahead = x.clone();
        for (int i = 0; i < kIterations; ++i) {
            const cv::Mat1d next(ahead.mul(dense.blur.t() * (column(dense.image) / (dense.blur * ahead))) / coverage);
            ahead = next + i / (i + 1.5) * (next - x);
            x = next;
        }
        gp::DeconvolveOptions options = dense.inSlices(optionsFor(Method::Lucy, border, kIterations));
        options.accelerate = true;
        EXPECT_TRUE(within(column(restore(dense.image, dense.psf, options)), cv::Mat1d(dense.crop * x), 5e-5));
    }
}

TEST_P(Methods, APsfLargerThanAPeriodicImageWrapsAroundIt) {
    const DenseCase dense({4, 5, 3}, {7, 3, 5}, Border::Wrap);
    const gp::DeconvolveOptions options = dense.inSlices(optionsFor(Method::Lucy, Border::Wrap, 7));
    EXPECT_TRUE(within(column(restore(dense.image, dense.psf, options)), dense.lucy(7), 2e-5));
}

TEST_P(Methods, APsfMayBeDeeperThanTheStack) {
    const DenseCase dense({5, 4, 3}, {3, 2, 5}, Border::Unknown);
    const gp::DeconvolveOptions options = dense.inSlices(optionsFor(Method::Lucy, Border::Unknown, 7));
    EXPECT_TRUE(within(column(restore(dense.image, dense.psf, options)), dense.lucy(7), 2e-5));
}

TEST_P(Methods, InverseUndoesAPeriodicBlurAndDropsItsZeros) {
    const cv::Mat scene = leaves({30, 21});
    const auto options = optionsFor(Method::Inverse, Border::Wrap);
    const cv::Mat1d symmetric(cv::Matx33d(0, 0.1, 0, 0.1, 0.6, 0.1, 0, 0.1, 0));
    EXPECT_TRUE(within(restore(blurWrapped(scene, symmetric), symmetric, options), scene, 1e-5));

    const cv::Mat1d box(1, 3, 1.0 / 3);  // it has a zero at a third of the sampling rate
    const cv::Mat blurred = blurWrapped(scene, box);
    const cv::Mat result = restore(blurred, box, options);
    EXPECT_TRUE(within(blurWrapped(result, box), blurred, 1e-5));
    EXPECT_LE(cv::norm(result), cv::norm(scene));
}

TEST_P(Methods, InverseRestoresACleanFrameDespiteThePsfsZeros) {
    const cv::Mat psf = gp::motionPsf(9, 0);
    const Photo photo({64, 48}, psf, 0);
    EXPECT_GT(photo.gain(restore(photo.blurred, psf, optionsFor(Method::Inverse))), 3);
}

TEST_P(Methods, TotalVariationDoesNotTakeNoiseForTexture) {
    const cv::Mat psf = randomImage({7, 7}, CV_32F) > 0.8;
    const cv::Mat flat(64, 64, CV_32F, cv::Scalar(0.5));
    cv::Mat noisy(flat.size(), CV_32F);
    cv::RNG(1).fill(noisy, cv::RNG::NORMAL, 0.5, 0.03);
    EXPECT_LT(cv::norm(restore(noisy, psf), flat), 0.2 * cv::norm(noisy, flat));
}

TEST_P(Methods, DefaultsRestoreAFrameUpToItsEdges) {
    struct Case {
        cv::Mat psf;
        double noise;
        double leastGain[3];  // in the order of kMethods
    };
    const Case cases[] = {{gp::diskPsf(7), 0.003, {9, 5, 2.5}},
                          {gp::motionPsf(11, 30), 0.01, {6, 3, 2}},
                          {gp::gaussianPsf(1.5), 0.03, {2, 1, 0.5}}};
    for (const Case& test : cases) {
        const Photo photo({64, 48}, test.psf, test.noise);
        for (int i = 0; i < 3; ++i) {
            const cv::Mat result = restore(photo.blurred, test.psf, optionsFor(kMethods[i]));
            EXPECT_GT(photo.gain(result), test.leastGain[i]) << i << " at noise " << test.noise;
        }
    }
}

TEST_P(Methods, TheAutomaticStrengthIsNearTheBest) {
    const cv::Mat psf = gp::motionPsf(9, 60);
    for (const double noise : {0.002, 0.03}) {
        const Photo photo({50, 50}, psf, noise);
        for (const Method method : {Method::TotalVariation, Method::Wiener}) {
            const double automatic = photo.gain(restore(photo.blurred, psf, optionsFor(method, Border::Unknown, 20)));
            for (const double strength : {0.001, 0.01, 0.1}) {
                const auto options = optionsFor(method, Border::Unknown, 20, strength);
                EXPECT_GT(automatic, photo.gain(restore(photo.blurred, psf, options)) - 1) << describe(options);
            }
        }
    }
}

TEST_P(Methods, AMissingSampleIsFilledFromItsOwnSlice) {
    cv::Mat volume(16, 8, CV_32F, 100.0);
    volume.rowRange(8, 16) = 1;
    const cv::Mat whole = volume.clone();
    volume.at<float>(8, 3) = NAN;
    gp::DeconvolveOptions options = optionsFor(Method::Inverse, Border::Wrap);
    options.slices = 2;
    EXPECT_TRUE(within(restore(volume, cv::Mat::ones(1, 1, CV_32F), options), whole, 1e-3));
}

TEST_P(Methods, ColoursHelpEachOther) {
    const cv::Mat psf = gp::diskPsf(5);
    const Photo photo({48, 40}, psf, 0.02, 3);
    std::vector<cv::Mat> planes;
    cv::split(photo.blurred, planes);
    for (cv::Mat& plane : planes) plane = restore(plane, psf);
    cv::Mat separately;
    cv::merge(planes, separately);
    EXPECT_GT(photo.gain(restore(photo.blurred, psf)), photo.gain(separately) + 0.5);
}

TEST_P(Methods, ADotOnZeroStaysFiniteAndLucyKeepsItNonNegative) {
    cv::Mat1f dot = cv::Mat1f::zeros(24, 24);
    dot(9, 14) = 1;
    for (const Border border : kBorders) {
        const cv::Mat result = restore(dot, gp::gaussianPsf(1), optionsFor(Method::Lucy, border));
        EXPECT_TRUE(cv::checkRange(result, true, nullptr, 0, 10));
        EXPECT_NEAR(cv::sum(result)[0], 1, 1e-3);
        EXPECT_TRUE(cv::checkRange(restore(dot - 0.01, gp::gaussianPsf(1), optionsFor(Method::Lucy, border)), true,
                                   nullptr, 0, 10));
    }
}

/// What must hold under every method and border.
class EveryMethod : public DeconvolveTest {
protected:
    template <class Check>
    static void forAll(std::optional<int> iterations, const Check& check) {
        for (const Method method : kMethods) {
            for (const Border border : kBorders) {
                const gp::DeconvolveOptions options = optionsFor(method, border, iterations);
                SCOPED_TRACE(describe(options));
                check(options);
            }
        }
    }
};

TEST_P(EveryMethod, KeepsAFlatImageFlat) {
    forAll(30, [](const auto& options) {
        for (const float level : {0.5F, 0.F}) {
            const cv::Mat1f flat(16, 18, level);
            EXPECT_TRUE(within(restore(flat, cv::Mat1f::ones(5, 5), options), flat, 1e-5));
        }
    });
}

TEST_P(EveryMethod, UndoesALopsidedPsfInsteadOfMirroringIt) {
    const cv::Mat1d psf(cv::Matx13d(0, 0.7, 0.3));
    cv::Mat1f scene(24, 24, 0.2F);
    scene(cv::Rect(8, 6, 5, 9)) = 0.9F;
    forAll({}, [&](const auto& options) {
        EXPECT_TRUE(within(restore(blurWrapped(scene, psf), psf, options), scene, 0.02));
    });
}

TEST_P(EveryMethod, LeavesADotInPlaceUnderAnEvenPsf) {
    const cv::Mat1d psf = cv::Mat1d(cv::getGaussianKernel(8, 1.5) * cv::getGaussianKernel(8, 1.5).t());
    cv::Mat1f dot = cv::Mat1f::zeros(31, 33);
    dot(14, 17) = 1;
    forAll(20, [&](const auto& options) {
        cv::Point brightest;
        cv::minMaxLoc(restore(blurWrapped(dot, psf), psf, options), nullptr, nullptr, nullptr, &brightest);
        EXPECT_EQ(brightest, cv::Point(17, 14));
    });
}

TEST_P(EveryMethod, IsIndifferentToUnitsAndRoundsOnce) {
    const cv::Mat psf = gp::gaussianPsf(0.6);
    const cv::Mat1b bytes = cv::Mat1b(Photo({26, 20}, psf, 0.01).blurred * 400 - 60);
    forAll(6, [&](const auto& options) {
        const cv::Mat exact = restore(cv::Mat1f(bytes), psf, options);
        gp::DeconvolveOptions clipping = options;
        clipping.white = 255;
        const cv::Mat exactBytes = restore(cv::Mat1f(bytes), psf, clipping);
        EXPECT_TRUE(within(restore(bytes, psf, options), cv::min(cv::max(exactBytes, 0), 255), 0.501));
        EXPECT_TRUE(within(restore(cv::Mat1s(bytes), psf, options), exact, 0.501));
        for (const double scale : {1e-20, 1e20}) {
            EXPECT_TRUE(within(restore(cv::Mat1f(bytes) * scale, psf, options) / scale, exact, 0.02));
        }
        auto capped = options;
        capped.maximum = 1500;
        EXPECT_TRUE(within(restore(cv::Mat1w(bytes) * 10, psf, capped), cv::min(cv::max(exact * 10, 0), 1500), 0.6));
    });
}

TEST_P(EveryMethod, FillsInMissingSamples) {
    const cv::Mat psf = gp::gaussianPsf(0.6);
    const Photo photo({32, 32}, psf, 0.003);
    cv::Mat1f damaged = photo.blurred.clone();
    damaged(10, 20) = NAN;
    damaged(31, 0) = -INFINITY;
    forAll(10, [&](const auto& options) {
        EXPECT_LT(relativeError(restore(damaged, psf, options), restore(photo.blurred, psf, options)), 0.02);
        EXPECT_TRUE(cv::checkRange(restore(cv::Mat1f(8, 8, NAN), psf, options)));
    });
}

TEST_P(EveryMethod, TakesTheSmallestImages) {
    forAll(4, [](const auto& options) {
        for (const cv::Size size : {cv::Size(1, 1), cv::Size(9, 1), cv::Size(1, 9), cv::Size(2, 2)}) {
            const cv::Mat image = randomImage(size, CV_32F);
            const cv::Mat result = restore(image, cv::Mat1f::ones(1, 1), options);
            EXPECT_TRUE(cv::checkRange(result, true, nullptr, -0.1, 1.1)) << size;
            EXPECT_NEAR(cv::mean(result)[0], cv::mean(image)[0], 0.05) << size;
        }
    });
}

GPUPROC_ON_ROUTES(Methods, backendRoutes());
GPUPROC_ON_ROUTES(EveryMethod, backendRoutes());

}  // namespace
}  // namespace gpuproc_test
