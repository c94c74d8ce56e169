#include <opencv2/gpuproc.hpp>

#include "commands/commands.hpp"
#include "demo/shows.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

using gp::Backend;

Panel spectrumPanel(const char* label, const cv::Mat& image, Backend backend) {
    return {label, spectrumPicture(brightnessSpectrum(image, backend), image.size())};
}

/// Adds sinusoids of the given frequencies.
cv::Mat withTones(const cv::Mat& image, const std::vector<cv::Point2d>& tones) {
    cv::Mat_<cv::Vec3f> sum = converted(image, CV_32F);
    sum.forEach([&](cv::Vec3f& pixel, const int* at) {
        for (const cv::Point2d tone : tones)
            pixel += cv::Vec3f::all(18 * std::cos(CV_2PI * tone.dot({1.0 * at[1], 1.0 * at[0]})));
    });
    return photographed(sum);
}

Show showResize(const cv::Mat& original, Backend backend) {
    const std::string size = sizeText(fitInto(original.size(), {120, 90}));
    const Outcome small =
        run(resizeCommand(), Arguments().add("--size", size).add("--interpolation", "area"), original, backend);
    return {"resize",
            {{"input, " + sizeText(original.size()), original}, small.detail, {"resize to " + size, small.image}},
            small.backend};
}

Show showWarp(const cv::Mat& truth, Backend backend) {
    const Outcome turned = run(warpCommand(), Arguments().add("--rotate", "20"), truth, backend);
    return {"warp", {{"input", truth}, {"warp --rotate 20", turned.image}}, turned.backend};
}

Show showPeriodic(const cv::Mat& truth, Backend backend) {
    const cv::Mat noisy = withTones(truth, {{0.113, 0.062}, {-0.041, 0.131}});
    const Outcome clean = run(filterCommand(), Arguments().add("--auto"), noisy, backend);
    return {"filter",
            {scored("interference", noisy, truth), spectrumPanel("spectrum", noisy, backend), clean.detail,
             scored("filter --auto", clean.image, truth)},
            clean.backend};
}

Show showDestripe(const cv::Mat& truth, Backend backend) {
    cv::Mat offsets(1, truth.cols, CV_32F);
    cv::RNG(3).fill(offsets, cv::RNG::NORMAL, 0, 10);
    cv::Mat stripes;
    cv::merge(std::vector(3, cv::repeat(offsets, truth.rows, 1)), stripes);
    const cv::Mat striped = photographed(converted(truth, CV_32F) + stripes);
    const Outcome clean = run(destripeCommand(), {}, striped, backend);
    return {"destripe",
            {scored("a sensor's stripes", striped, truth), clean.detail, scored("destripe", clean.image, truth)},
            clean.backend};
}

Show showDeconvolve(const cv::Mat& truth, Backend backend) {
    cv::Mat smeared;
    cv::filter2D(truth, smeared, CV_32F, gp::motionPsf(19, 30));
    const cv::Mat blurred = photographed(smeared);
    const Outcome sharp = run(deconvolveCommand(), Arguments().add("--psf", "motion:19,30"), blurred, backend);
    return {"deconvolve",
            {scored("motion blur", blurred, truth), sharp.detail, scored("deconvolve", sharp.image, truth)},
            sharp.backend};
}

Show showMatch(const cv::Mat& truth, Backend backend) {
    const cv::Rect cut(truth.cols / 4, truth.rows / 2, truth.cols / 8, truth.rows / 6);
    cv::Mat dim = photographed(converted(truth, CV_32F, 0.5), /*deviation=*/25);
    const gp::TemplateMatcher matcher(dim.size(), truth(cut), cv::TM_CCOEFF_NORMED, cv::noArray(), backend);
    const cv::Point found = matcher.find(dim, 1, backend).front().position;
    cv::rectangle(dim, cv::Rect(found, cut.size()), kAccent, 2);
    return {"match",
            {{text("a template cut at ", cut.x, ',', cut.y), truth(cut)},
             {text("found in a dim, noisy frame at ", found.x, ',', found.y), dim}},
            gp::lastBackend()};
}

Show showWalsh(const cv::Mat& truth, Backend backend) {
    const Outcome kept = run(walshCommand(), Arguments().add("--keep", "0.05").add("--block", "16"), truth, backend);
    const Panel coefficients = {"the largest 5% of Walsh coefficients", scaledTo(kept.detail.picture, truth.size())};
    return {"walsh", {coefficients, scored("walsh --keep 0.05 --block 16", kept.image, truth)}, kept.backend};
}

Show showBandStop(const cv::Mat& truth, Backend backend) {
    const cv::Mat noisy = withTones(truth, {{0.12, 0.16}, {-0.16, 0.12}});
    const Outcome clean = run(filterCommand(), Arguments().add("--band-stop", "0.19:0.21"), noisy, backend);
    return {"band-stop",
            {scored("a screen of 5 px", noisy, truth), clean.detail, scored("filter --band-stop", clean.image, truth)},
            clean.backend};
}

Show showSpectrum(const cv::Mat& truth, Backend backend) {
    const Panel spectrum = spectrumPanel("spectrum", truth, backend);
    return {"spectrum", {{"input", truth}, spectrum}, gp::lastBackend()};
}

Show showCirculant(const cv::Mat& truth, Backend backend) {
    cv::Mat_<float> echo(truth.size(), 0.F);
    echo(0, 0) = 0.6F;
    echo(truth.rows / 20, truth.cols / 14) = 0.4F;
    std::vector<cv::Mat> planes;
    cv::split(converted(truth, CV_32F), planes);
    cv::Mat ghosted;
    for (cv::Mat& plane : planes) gp::multiplyCirculant(echo, plane, plane, {}, backend);
    cv::merge(planes, ghosted);
    cv::Mat solved;
    for (cv::Mat& plane : planes) gp::solveCirculant(echo, plane, plane, {}, backend);
    cv::merge(planes, solved);
    return {
        "circulant", {scored("an echo", ghosted, truth), scored("circulant solve", solved, truth)}, gp::lastBackend()};
}

/// The image flickers faintly under much stronger noise, as in lock-in thermography.
Show showRunningDft(const cv::Mat& truth, Backend backend) {
    constexpr int kFrames = 400;
    constexpr double kFrequency = 0.05;
    gp::RunningDftOptions options;
    options.channels = 3;
    options.scale = 2.0 / kFrames;
    gp::RunningDft sums(truth.size(), {kFrequency}, 1, options, backend);
    const cv::Mat signal = converted(truth, CV_32F);
    cv::Mat frame(truth.size(), CV_32FC3);
    cv::RNG random(2);
    for (int n = 0; n < kFrames; ++n) {
        random.fill(frame, cv::RNG::UNIFORM, -250, 250);
        cv::scaleAdd(signal, std::cos(CV_2PI * kFrequency * n) / 2, frame, frame);
        sums.add(frame);
    }
    cv::Mat real;
    sums.read(0, real, cv::noArray());
    return {"running-dft",
            {{text("one of ", kFrames, " noisy frames"), toPicture(frame, levelsOf(frame))},
             scored("running-dft", real * 2, truth)},
            sums.backend()};
}

}  // namespace

std::vector<Show> showOperations(const cv::Mat& original, const cv::Mat& truth, Backend backend) {
    std::vector<Show> shows = {showResize(original, backend)};
    for (const auto show : {showWarp, showPeriodic, showDestripe, showDeconvolve, showMatch, showWalsh, showBandStop,
                            showSpectrum, showCirculant, showRunningDft}) {
        shows.push_back(show(truth, backend));
    }
    return shows;
}

}  // namespace app
