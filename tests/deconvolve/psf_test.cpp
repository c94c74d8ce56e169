// Making point spread functions, and finding them in images.
#include <complex>

#include "deconvolve/scenes.hpp"

namespace gpuproc_test {
namespace {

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

}  // namespace
}  // namespace gpuproc_test
