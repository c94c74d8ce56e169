// What real sensors add to a blur: an encoding, clipping, hot pixels, an offset and noise.
#include "deconvolve/scenes.hpp"

namespace gpuproc_test {
namespace {

cv::Mat raised(const cv::Mat& values, double exponent) {
    cv::Mat result;
    cv::pow(cv::max(values, 0), exponent, result);
    return result;
}

class Light : public DeconvolveTest {};

TEST_P(Light, IsDecodedBeforeAndEncodedAfter) {
    const cv::Mat psf = gp::diskPsf(3);
    const cv::Mat image = Photo({30, 20}, psf, 0, 3).blurred;
    gp::DeconvolveOptions options = optionsFor(Method::Wiener, Border::Wrap, {}, 1);
    const cv::Mat byPower = raised(restore(raised(image, 2.2), psf, options), 1 / 2.2);
    const cv::Scalar toe = cv::Scalar::all(0.055);  // the scene is brighter than the straight part of sRGB's curve
    const cv::Mat bySrgb = raised(restore(raised((image + toe) / 1.055, 2.4), psf, options), 1 / 2.4) * 1.055 - toe;
    options.gamma = 2.2;
    EXPECT_TRUE(within(restore(image, psf, options), byPower, 1e-4));
    options.gamma = gp::GAMMA_SRGB;
    EXPECT_TRUE(within(restore(image, psf, options), bySrgb, 1e-4));
    options.white = 4095;
    EXPECT_TRUE(within(restore(image * 4095, psf, options) / 4095, bySrgb, 1e-4));
}

TEST_P(Light, HotAndDeadPixelsSpoilNothing) {
    const cv::Mat psf = gp::gaussianPsf(1);
    const Photo photo({48, 40}, psf, 0.005);
    cv::Mat1f spoiled = photo.blurred.clone();
    spoiled(10, 10) = spoiled(0, 30) = 60;
    spoiled(25, 31) = 0;
    const gp::DeconvolveOptions options = optionsFor(Method::TotalVariation, Border::Unknown, 12);
    EXPECT_GT(photo.gain(restore(spoiled, psf, options)), photo.gain(restore(photo.blurred, psf, options)) - 0.3);
}

TEST_P(Light, AClippedLampSpoilsOnlyItsSurroundings) {
    const cv::Mat psf = gp::motionPsf(9, 30);
    const auto errorAwayFromLamp = [&](double lamp, double white) {
        cv::Mat light = raised(leaves({80, 48}), 2.2);
        const cv::Mat truth = raised(light, 1 / 2.2) * 255;
        light({10, 20, 3, 3}) += lamp;
        cv::Mat image;
        raised(blurWrapped(light, psf), 1 / 2.2).convertTo(image, CV_8U, 255);
        gp::DeconvolveOptions options = optionsFor(Method::TotalVariation, Border::Wrap, 32);
        options.gamma = 2.2;
        options.white = white;
        const cv::Rect away(34, 0, 36, 48);
        return cv::norm(cv::Mat1f(restore(image, psf, options)(away)), truth(away));
    };
    EXPECT_LT(errorAwayFromLamp(40, 255), 1.5 * errorAwayFromLamp(0, 255));
    EXPECT_GT(errorAwayFromLamp(40, 256), 2 * errorAwayFromLamp(0, 256));
}

TEST_P(Light, LucyRecoversTheLightOfAClippedStar) {
    const cv::Mat psf = gp::gaussianPsf(1.5);
    cv::Mat1f scene(24, 24, 1.F);
    scene(12, 12) = 6000;
    cv::Mat image;
    blurWrapped(scene, psf).convertTo(image, CV_32F);
    gp::DeconvolveOptions options = optionsFor(Method::Lucy, Border::Wrap, 30);
    options.accelerate = true;
    options.white = 200;
    const cv::Mat clipped = cv::min(image, 200);
    ASSERT_LT(cv::sum(clipped)[0], 0.85 * cv::sum(scene)[0]);
    EXPECT_NEAR(cv::sum(restore(clipped, psf, options))[0] / cv::sum(scene)[0], 1, 0.05);
}

TEST_P(Light, LucyKeepsTheLightOverAnyBackgroundAndSharpensAlike) {
    const cv::Mat psf = gp::gaussianPsf(1.2);
    const cv::Mat image = starField({40, 36}, psf, 5);
    gp::DeconvolveOptions options = optionsFor(Method::Lucy, Border::Wrap, 10);
    options.background = 0;
    const cv::Mat withoutSky = restore(image, psf, options);
    EXPECT_NEAR(cv::sum(withoutSky)[0] / cv::sum(image)[0], 1, 0.01);
    EXPECT_GT(cv::norm(withoutSky, cv::NORM_INF), 2 * cv::norm(image, cv::NORM_INF));
    for (const double background : {1000.0, gp::BACKGROUND_AUTO}) {
        options.background = background;
        EXPECT_TRUE(within(restore(image + 1000, psf, options) - 1000, withoutSky, 0.1)) << background;
    }
}

TEST_P(Light, LucysStrengthKeepsNoiseFromBecomingSpeckle) {
    const cv::Mat psf = gp::gaussianPsf(1.2);
    const Photo photo({48, 40}, psf, 0.03);
    gp::DeconvolveOptions options = optionsFor(Method::Lucy, Border::Unknown, 25);
    options.accelerate = true;
    EXPECT_LT(photo.gain(restore(photo.blurred, psf, options)), -2);
    options.strength = 0.01;
    EXPECT_GT(photo.gain(restore(photo.blurred, psf, options)), 2);
}

GPUPROC_ON_ROUTES(Light, backendRoutes());

}  // namespace
}  // namespace gpuproc_test
