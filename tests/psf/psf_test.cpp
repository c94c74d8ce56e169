// Making point spread functions, and finding them in images.
#include <complex>

#include "core/opencv_geometry.hpp"
#include "deconvolve/scenes.hpp"
#include "ops/psf/trail.hpp"

namespace gpuproc_test {
namespace {

TEST(Psf, OfOpticsIsAsLargeAsItsStackNeeds) {
    const gp::Optics optics{1.4, 460};
    const cv::Point3d voxel(260, 260, 300);
    const auto extentOf = [](const gp::VolumePsf& psf) {
        return cv::Point3i(psf.weights.cols, psf.weights.rows / psf.slices, psf.slices);
    };
    const gp::VolumePsf deep = gp::widefieldPsf(optics, voxel, cv::Point3i(20, 16, 21));
    EXPECT_EQ(extentOf(deep), cv::Point3i(39, 31, 41));
    EXPECT_TRUE(identical(deep.weights, gp::widefieldPsf(optics, voxel, {39, 31}, 41).weights));

    const int usual = gp::widefieldPsf(optics, voxel).slices;
    const cv::Point3i large(2000, 2000, 21);
    EXPECT_EQ(gp::widefieldPsf(optics, voxel, large, 1).slices, usual);
    const size_t limit = size_t{1} << 29;
    const gp::VolumePsf limited = gp::widefieldPsf(optics, voxel, large, limit);
    EXPECT_GT(limited.slices, usual);
    EXPECT_LT(limited.slices, 41);

    // A pinhole blocks the haze, unless it is wide open.
    gp::Optics open = optics;
    open.pinhole = 5;
    EXPECT_LT(gp::confocalPsf(optics, voxel, cv::Point3i(20, 16, 21)).slices, usual);
    EXPECT_EQ(gp::confocalPsf(open, voxel, cv::Point3i(20, 16, 21)).slices, 41);
    EXPECT_EQ(gp::widefieldPsf(optics, {260, 260, 0}, cv::Point3i(20, 16, 1)).slices, 1);
    EXPECT_TRUE(refused([&] { gp::widefieldPsf(optics, voxel, cv::Point3i(20, 0, 4)); }, {"stack"}));
}

TEST(Psf, IsCentredOddAndSumsToOne) {
    for (const double size : {1e-200, 0.3, 1.0, 1.7, 2.0, 6.0, 19.0}) {
        for (const cv::Mat& psf : {gp::gaussianPsf(size), gp::diskPsf(size), gp::motionPsf(size, 0),
                                   gp::motionPsf(size, 45), gp::motionPsf(size, -100)}) {
            ASSERT_EQ(psf.type(), CV_32FC1);
            EXPECT_TRUE(psf.rows % 2 == 1 && psf.cols % 2 == 1);
            EXPECT_TRUE(cv::checkRange(psf, true, nullptr, 0, 1.001));
            EXPECT_NEAR(cv::sum(psf)[0], 1, 1e-6);
            cv::Mat turned;
            cv::flip(psf, turned, -1);
            EXPECT_TRUE(identical(psf, turned));
        }
    }
}

TEST(Psf, GaussianEqualsOpenCvs) {
    const cv::Mat profile = cv::getGaussianKernel(13, 1.5);
    EXPECT_TRUE(within(gp::gaussianPsf(1.5), profile * profile.t(), 1e-8));
}

TEST(Psf, DiskIsEachPixelsCoveredArea) {
    constexpr int kSamples = 64;
    for (const double diameter : {2.0, 7.0, 8.4}) {
        const cv::Mat psf = gp::diskPsf(diameter);
        cv::Mat1d area = cv::Mat1d::zeros(psf.size());
        for (int y = 0; y < psf.rows * kSamples; ++y) {
            for (int x = 0; x < psf.cols * kSamples; ++x) {
                const double distance =
                    std::hypot((x + 0.5) / kSamples - psf.cols / 2.0, (y + 0.5) / kSamples - psf.rows / 2.0);
                area(y / kSamples, x / kSamples) += distance <= diameter / 2 ? 1.0 / (kSamples * kSamples) : 0;
            }
        }
        EXPECT_TRUE(within(psf * (CV_PI * diameter * diameter / 4), area, 5e-3)) << diameter;
    }
}

TEST(Psf, MotionHasItsLengthAndTurnsTowardsPlusY) {
    EXPECT_TRUE(within(gp::motionPsf(5, 0), cv::Mat1f(1, 5, 0.2F), 1e-7));
    EXPECT_TRUE(within(gp::motionPsf(4, 90), cv::Mat1f({5, 1}, {0.125, 0.25, 0.25, 0.25, 0.125}), 1e-7));
    for (const double angle : {20.0, 45.0, 75.0, 135.0, -10.0}) {
        const cv::Mat1f psf = gp::motionPsf(30, angle);
        std::complex<double> squares;  // of x + iy, from the centre
        double spread = 0;
        for (auto weight = psf.begin(); weight != psf.end(); ++weight) {
            const cv::Point offset = weight.pos() - cv::Point(psf.size() / 2);
            const std::complex<double> z(offset.x, offset.y);
            squares += double(*weight) * z * z;
            spread += *weight * std::norm(z);
        }
        const double direction = std::arg(squares) * 90 / CV_PI;
        EXPECT_NEAR(std::remainder(direction - angle, 180), 0, 0.1);
        EXPECT_NEAR(std::sqrt(12 * spread), 30, 0.15);
    }
}

TEST(Psf, RefusesBadSizesByName) {
    for (const double bad : {0.0, -1.0, 1e9, double(NAN), HUGE_VAL}) {
        EXPECT_TRUE(refused([&] { gp::gaussianPsf(bad); }, {"sigma"}));
        EXPECT_TRUE(refused([&] { gp::diskPsf(bad); }, {"diameter"}));
        EXPECT_TRUE(refused([&] { gp::motionPsf(bad, 0); }, {"length"}));
    }
    EXPECT_TRUE(refused([] { gp::motionPsf(5, NAN); }, {"angle"}));
}

class EstimateBlur : public RouteTest {
protected:
    static gp::BlurEstimate estimate(const cv::Mat& image) {
        return gp::estimateBlur(source(image).array(), executor());
    }
    static cv::Mat photo(const cv::Mat& psf, int channels = 1) {
        return Photo({240, 192}, psf, 0.004, channels).blurred;
    }
};

TEST_P(EstimateBlur, FindsMotion) {
    for (const auto& [length, angle] : {std::pair(9.0, 0.0), {21.5, 122.0}}) {
        const gp::BlurEstimate found = estimate(photo(gp::motionPsf(length, angle)));
        EXPECT_TRUE(found.isReliable()) << found.confidence;
        EXPECT_EQ(found.kind, gp::BlurKind::Motion);
        EXPECT_NEAR(found.size, length, 0.5);
        EXPECT_NEAR(std::remainder(found.angle - angle, 180), 0, 2);
        EXPECT_TRUE(found.angle >= 0 && found.angle < 180);
    }
}

TEST_P(EstimateBlur, FindsDefocusInAColourImage) {
    cv::Mat bytes;
    photo(gp::diskPsf(12.5), 3).convertTo(bytes, CV_8U, 255);
    const gp::BlurEstimate found = estimate(bytes);
    EXPECT_TRUE(found.isReliable()) << found.confidence;
    EXPECT_EQ(found.kind, gp::BlurKind::Defocus);
    EXPECT_NEAR(found.size, 12.5, 0.4);
    EXPECT_TRUE(identical(found.psf(), gp::diskPsf(found.size)));
}

TEST_P(EstimateBlur, DoesNotGuess) {
    const cv::Mat tiled = cv::repeat(leaves({24, 20}), 6, 6);
    for (const cv::Mat& image : {leaves({160, 128}), photo(gp::gaussianPsf(2)), tiled, randomImage({64, 64}, CV_16U),
                                 cv::Mat(70, 64, CV_8U, cv::Scalar(9)), cv::Mat(64, 64, CV_32F, cv::Scalar(NAN))}) {
        const gp::BlurEstimate found = estimate(image);
        EXPECT_TRUE(found.confidence >= 0 && found.confidence < 0.4) << found.confidence << image.size();
    }
    EXPECT_TRUE(refused([] { estimate(leaves({100, 63})); }, {"src", "100x63", "64x64"}));
}

GPUPROC_ON_ROUTES(EstimateBlur, backendRoutes());

/// Gibson and Lanni's integral for one point, by Simpson's rule in double.
double quadrature(const gp::Optics& optics, double wavelength, double radius, double focus) {
    constexpr int kIntervals = 200;
    const double wavenumber = 2 * CV_PI / wavelength;
    std::complex<double> field;
    for (int i = 0; i <= kIntervals; ++i) {
        const double sine = optics.aperture * i / kIntervals;
        const auto cosine = [&](double index) { return std::sqrt(index * index - sine * sine); };
        const double path =
            optics.depth * cosine(optics.sampleIndex.value_or(optics.index)) - focus * cosine(optics.index);
        const double weight = i % kIntervals == 0 ? 1 : 2 + 2 * (i % 2);
        field += std::polar(weight * sine, wavenumber * path) * j0(wavenumber * sine * radius);
    }
    return std::norm(field);
}

/// The largest difference from `light(x, y, z)` in nanometres, with both scaled to 1 in the middle, over some voxels.
template <class Model>
double worstError(const gp::VolumePsf& psf, cv::Point3d voxel, const Model& light) {
    const int height = psf.weights.rows / psf.slices;
    const auto at = [&](int x, int y, int z) {
        return psf.weights.at<float>((psf.slices / 2 + z) * height + height / 2 + y, psf.weights.cols / 2 + x);
    };
    const double middle = light(0, 0, 0);
    double worst = 0;
    for (const int z : {-3, -1, 0, 2}) {
        for (const auto& [x, y] : {std::pair(0, 0), {-6, 0}, {5, 9}, {-20, -11}})
            worst = std::max(
                worst, std::abs(at(x, y, z) / at(0, 0, 0) - light(x * voxel.x, y * voxel.y, z * voxel.z) / middle));
    }
    return worst;
}

TEST(Psf, WidefieldEqualsDirectQuadratureAboutItsBrightestSlice) {
    const cv::Point3d voxel(12, 15, 250);
    for (const gp::Optics& optics : {gp::Optics{1.4, 520, 1.515}, {0.75, 600, 1}, {1.25, 520, 1.515, 1.34, 8000}}) {
        int best = 0;
        for (int focus = 0; focus < 1.5 * optics.depth; focus += 4) {
            if (quadrature(optics, optics.wavelength, 0, focus) > quadrature(optics, optics.wavelength, 0, best))
                best = focus;
        }
        const auto light = [&](double x, double y, double z) {
            return quadrature(optics, optics.wavelength, std::hypot(x, y), best + z);
        };
        const gp::VolumePsf psf = gp::widefieldPsf(optics, voxel, {41, 24}, 7);
        EXPECT_NEAR(cv::sum(psf.weights)[0], 1, 1e-5);
        EXPECT_LT(worstError(psf, voxel, light), 0.005) << optics.aperture;
    }
}

TEST(Psf, ConfocalIsTheLasersTimesWhatPassesThePinhole) {
    const gp::Optics optics{1.2, 520, 1.33, {}, 0, 488, 0.8};
    const cv::Point3d voxel(12, 15, 200);
    const double pinhole = optics.pinhole * 0.61 * optics.wavelength / optics.aperture;
    const auto light = [&](double x, double y, double z) {
        constexpr int kRings = 10;
        double passed = 0;
        for (int ring = 0; ring < kRings; ++ring) {
            const double radius = (ring + 0.5) / kRings * pinhole;
            for (int turn = 0; turn < kRings; ++turn)
                passed += radius *
                          quadrature(optics, 520,
                                     std::abs(std::complex(x, y) + std::polar(radius, 2 * CV_PI * turn / kRings)), z);
        }
        return passed * quadrature(optics, 488, std::hypot(x, y), z);
    };
    EXPECT_LT(worstError(gp::confocalPsf(optics, voxel, {41, 24}, 7), voxel, light), 0.01);
}

TEST(Psf, OpticsAreRefusedByName) {
    const cv::Point3d voxel(65, 65, 200);
    EXPECT_TRUE(refused([&] { gp::widefieldPsf({1.4, 520, 1.33}, voxel); }, {"aperture", "1.4", "1.33"}));
    EXPECT_TRUE(refused([&] { gp::widefieldPsf({1.4, 0.52}, voxel); }, {"wavelength", "nanometres"}));
    EXPECT_TRUE(refused([&] { gp::confocalPsf({1.4, 520}, voxel / 1000); }, {"voxel", "nanometres"}));
}

TEST(Psf, ABeadLosesItsBackgroundNoiseAndPlace) {
    const gp::VolumePsf truth = gp::gaussianVolumePsf(1.5, 1);
    const int side = truth.weights.cols;
    cv::Mat1f stack(16 * 40, 50);
    cv::RNG(1).fill(stack, cv::RNG::NORMAL, 100, 3);
    for (int z = 0; z < truth.slices; ++z)
        stack({30, (z + 2) * 40 + 5, side, side}) += truth.weights.rowRange(z * side, (z + 1) * side) * 5e4;
    EXPECT_TRUE(refused([&] { gp::psfFromBead(stack.rowRange(12 * 40, 16 * 40), 4); }, {"bead", "stands out"}));
    stack(300, 7) = 60000;
    const gp::VolumePsf psf = gp::psfFromBead(stack, 16);
    double peak = 0;
    cv::Point at;
    cv::minMaxLoc(psf.weights, nullptr, &peak, nullptr, &at);
    EXPECT_EQ(at, cv::Point(psf.weights.size() / 2));
    EXPECT_NEAR(peak / cv::norm(truth.weights, cv::NORM_INF), 1, 0.06);
}

TEST(Psf, ABeadThatIsStoredAroundItsCornerIsCentred) {
    const auto beadAt = [](cv::Point3i centre) {
        const auto squared = [](int offset, int length) { return std::pow(std::remainder(offset, length), 2); };
        cv::Mat1f stack(9 * 24, 31);
        stack.forEach([&](float& value, const int* at) {
            const double distance = squared(at[1] - centre.x, 31) + squared(at[0] % 24 - centre.y, 24);
            value = float(100 + 1000 * std::exp(-distance / 4 - squared(at[0] / 24 - centre.z, 9) / 2));
        });
        return gp::psfFromBead(stack, 9);
    };
    const gp::VolumePsf centred = beadAt({15, 12, 4});
    for (const int slice : {0, 4}) {
        const gp::VolumePsf wrapped = beadAt({0, 0, slice});
        EXPECT_EQ(wrapped.slices, centred.slices);
        EXPECT_TRUE(identical(wrapped.weights, centred.weights));
    }
}

class EstimatePsf : public RouteTest {
protected:
    void SetUp() override {
        RouteTest::SetUp();
        if (isEmulated()) GTEST_SKIP() << "it takes minutes in this build; EstimatePsfBriefly runs the same steps";
    }

    gp::PsfEstimate estimate(const cv::Mat& image, const gp::PsfOptions& options = {}) {
        return gp::estimatePsf(source(image).array(), psf, options, executor());
    }

    cv::Mat psf;
};

/// A stroke like a tick, which no line explains and which differs from its mirror image.
cv::Mat shake() {
    cv::Mat1f path = cv::Mat1f::zeros(13, 13);
    cv::polylines(path, std::vector<cv::Point>{{1, 6}, {4, 11}, {11, 1}}, false, 1);
    cv::GaussianBlur(path, path, {3, 3}, 0.5);
    return path / cv::sum(path)[0];
}

/// The normalised correlation at the best shift.
double likeness(const cv::Mat& psf, const cv::Mat& truth) {
    cv::Mat padded;
    cv::copyMakeBorder(psf, padded, truth.rows, truth.rows, truth.cols, truth.cols, cv::BORDER_CONSTANT);
    cv::matchTemplate(padded, truth, padded, cv::TM_CCORR);
    return cv::norm(padded, cv::NORM_INF) / (cv::norm(psf) * cv::norm(truth));
}

TEST_P(EstimatePsf, FindsShakeAndItsSizeDespiteUnitsAndBadPixels) {
    cv::Mat1f image = Photo({140, 120}, shake(), 0.004).blurred * 3000 + 500;
    image(30, 40) = 65535;
    image(70, 90) = NAN;
    const gp::PsfEstimate found = estimate(image);
    EXPECT_TRUE(found.isReliable());
    EXPECT_FALSE(found.shape);
    EXPECT_GT(likeness(psf, shake()), 0.85);
    EXPECT_LE(std::max(psf.cols, psf.rows), 19);
    EXPECT_NEAR(cv::sum(psf)[0], 1, 1e-5);
    const cv::Moments sums = cv::moments(psf);
    EXPECT_NEAR(sums.m10, (psf.cols - 1) / 2.0, 0.5);
    EXPECT_NEAR(sums.m01, (psf.rows - 1) / 2.0, 0.5);
}

TEST_P(EstimatePsf, TellsLinearSamplesFromEncodedOnes) {
    cv::Mat1f light;
    cv::pow(leaves({170, 160}), 3, light);
    cv::filter2D(light, light, -1, shake());
    for (const double gamma : {gp::GAMMA_LINEAR, gp::GAMMA_SRGB}) {
        cv::Mat image;
        cv::pow(light, gamma == gp::GAMMA_LINEAR ? 1 : 1 / 2.2, image);
        image.convertTo(image, CV_8U, 250);
        const gp::PsfEstimate found = estimate(image, {{}, gp::GAMMA_AUTO});
        EXPECT_TRUE(found.isReliable());
        EXPECT_EQ(found.gamma, gamma);
    }
}

TEST_P(EstimatePsf, LooksWhereTheEdgesAreOrWhereItIsTold) {
    cv::Mat image(80, 1300, CV_32F, cv::Scalar(0.5));
    leaves({300, 80}).copyTo(image.colRange(950, 1250));
    gp::PsfOptions options;
    options.region = {940, 5, 100, 70};
    const gp::PsfEstimate sharp = estimate(image, options);
    EXPECT_EQ(sharp.region, options.region);
    EXPECT_FALSE(sharp.isReliable());
    EXPECT_TRUE(sharp.seemsSharp);
    EXPECT_TRUE(estimate(image).region.contains(cv::Point(1240, 0)));
    options.region = {0, 0, 100, 70};
    EXPECT_EQ(estimate(image, options).confidence, 0);
}

TEST_P(EstimatePsf, TakesNoSharpPageForBlurred) {
    cv::Mat1b page(200, 300, 255);
    for (int line = 0; line < 16; ++line) {
        const std::string words = "the quick brown fox jumps over the lazy dog, and then it runs far away again";
        cv::putText(page, words.substr(line * 7 % 23), {4, 12 + 12 * line}, cv::FONT_HERSHEY_PLAIN, 0.8, 0);
    }
    EXPECT_FALSE(estimate(page).isReliable());
}

TEST_P(EstimatePsf, TakesNoSoftSpotsForBlurredPoints) {
    cv::RNG random(3);
    cv::Mat1f spots(200, 200);
    random.fill(spots, cv::RNG::NORMAL, 10, 1.5);
    for (int i = 0; i < 50; ++i) {
        const double sigma = random.uniform(2.0, 5.0);
        const cv::Mat spot = gp::gaussianPsf(sigma);
        const cv::Point corner{random.uniform(0, spots.cols - spot.cols), random.uniform(0, spots.rows - spot.rows)};
        spots({corner, spot.size()}) += spot * (sigma * sigma * random.uniform(200, 600));
    }
    EXPECT_FALSE(estimate(cv::Mat1b(spots), {{}, gp::GAMMA_AUTO}).isReliable());
}

TEST_P(EstimatePsf, PrefersADiskWhereThatIsTheBlur) {
    const gp::PsfEstimate found = estimate(Photo({160, 150}, gp::diskPsf(9), 0.002).blurred);
    ASSERT_TRUE(found.isReliable() && found.shape);
    EXPECT_GT(likeness(psf, gp::diskPsf(9)), 0.97);
}

TEST_P(EstimatePsf, CanBeCancelledAndRefusesBadRegions) {
    const cv::Mat image = leaves({80, 70});
    gp::PsfOptions options;
    options.progress = [](int done, int /*total*/) { return done < 3; };
    EXPECT_THROW(estimate(image, options), gp::Cancelled);
    EXPECT_TRUE(refused([&] { estimate(image, {{20, 0, 64, 64}}); }, {"options.region", "within"}));
    EXPECT_TRUE(refused([&] { estimate(image, {{0, 0, 70, 20}}); }, {"options.region", "64x64"}));
    EXPECT_TRUE(psf.empty());
}

GPUPROC_ON_ROUTES(EstimatePsf, backendRoutes());

TEST(EstimatePsfBriefly, FindsShakeInTheSmallestImage) {
    const cv::Mat corner =
        cv::Mat1f({5, 5}, {1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0}) / 9;
    cv::Mat psf;
    gp::estimatePsf(Photo({64, 64}, corner, 0.002).blurred, psf, {}, gp::Backend::Cpu);
    EXPECT_GT(likeness(psf, corner), 0.75);
}

TEST(EstimatePsfBriefly, TakesTheTrailThatLampsAgreeOn) {
    cv::Mat1f night = cv::Mat1f::zeros(90, 140);
    cv::circle(night, {110, 60}, 8, 3);
    night(20, 20) = 30;
    const auto trailOf = [](const cv::Mat1f& scene) {
        cv::Mat1f mirrored;
        cv::flip(shake(), mirrored, -1);
        cv::Mat1f photo;
        cv::filter2D(scene, photo, -1, mirrored);
        return gp::ops::psf::findTrail(cv::Mat1f(cv::min(photo, 1)), 14);
    };
    EXPECT_TRUE(trailOf(night).empty());
    night({60, 50, 2, 2}) = 20;
    night({30, 65, 2, 2}) = 10;
    const cv::Mat trail = trailOf(night);
    ASSERT_FALSE(trail.empty());
    EXPECT_GT(likeness(trail, shake()), 0.7);
}

}  // namespace
}  // namespace gpuproc_test
