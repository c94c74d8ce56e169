// Blind estimation: makes a few candidates, and leaves the choice among them to a Judge.
#include "core/operation.hpp"
#include "core/values.hpp"
#include "ops/psf/estimate_blur.hpp"
#include "ops/psf/judge.hpp"
#include "ops/psf/pyramid.hpp"
#include "ops/psf/trail.hpp"
#include "ops/psf/weights.hpp"
#include "spectral/blur/blur.hpp"

namespace cv::gpuproc {
namespace ops::psf {
namespace {

using namespace spectral::blur;

Rect regionOf(const PsfOptions& options, Size size) {
    const Rect all({}, size);
    const Rect region = options.region == Rect() ? all : options.region;
    if (region.x < 0 || region.y < 0 || region.width > size.width - region.x ||
        region.height > size.height - region.y) {
        refuse("options.region is ", sizeText(region.size()), " at (", region.x, ", ", region.y,
               "); it must lie within src, which is ", sizeText(size));
    }
    requireRoomForBlur(region == all ? "src" : "options.region", region.size());
    return region;
}

View cropped(const View& image, Rect area) { return image.crop(area.x, area.y, area.width, area.height); }

/// The image as light by one gamma, with the best draft of its PSF so far.
struct Reading {
    Reading(const Site& site, Photo read, int radius, const std::vector<Mat1f>& drafts)
        : photo(std::move(read)), judge(site, photo, radius), draft(drafts[0]) {
        for (const Mat1f& psf : drafts) offer(psf);
    }

    void offer(const Mat1f& psf) {
        const double rival = judge.leadOf(psf, Pyramid::kDraftStep);
        if (!(rival > lead)) return;
        draft = psf;
        lead = rival;
    }

    Photo photo;
    Judge judge;
    Mat1f draft;
    double lead = -HUGE_VAL;
};

/// Either reading may have found a PSF that the other missed, so each first tries the other's.
bool seemsLinear(Reading& srgb, Reading& linear, Pyramid& pyramid) {
    const Mat1f fromLinear = pyramid.redrafted(srgb.photo, linear.draft);
    linear.offer(pyramid.redrafted(linear.photo, srgb.draft));
    srgb.offer(fromLinear);
    // The leads over no blur and over mere softness count alike. A tie goes to sRGB, which most photos are.
    constexpr double kLeastAdvantage = 0.008;
    return linear.lead - srgb.lead - (linear.judge.softLead() - srgb.judge.softLead()) / 2 > kLeastAdvantage;
}

/// Puts a line or a disk in the place of a free PSF, if it serves as well. Returns whether it did.
bool tryShape(const BlurEstimate& blur, Judge& judge, Mat1f& psf, PsfEstimate& result) {
    // The judge is a second witness, so a weaker case than estimateBlur() asks for will do. With a weaker one still,
    // a shape can only improve on a PSF that was found.
    constexpr double kPlausible = 0.3;
    const bool showsInSpectrum = blur.confidence >= kPlausible;
    if (!showsInSpectrum && !result.isReliable()) return false;
    const Mat1f shape = blur.psf();
    // A PSF that is so like the shape is that shape, with faint weights that have taken in the scene's shading.
    constexpr double kAlike = 0.95;
    if (!result.isReliable() || likenessOf(psf, shape) < kAlike) {
        // The free PSF has hundreds of weights to fit the photo with, and these have two.
        const double handicap = showsInSpectrum ? 0.03 : 0;
        if (result.isReliable() && judge.leadOf(shape) + handicap < judge.leadOf(psf)) return false;
        const double confidence = judge.confidenceIn(shape, showsInSpectrum ? blur.confidence : 0);
        if (confidence < lesser(result.confidence, 0.5)) return false;
        result.confidence = confidence;
    }
    psf = shape;
    result.shape = blur;
    return true;
}

/// Tries the line or disk that the spectrum shows, and else a disk that the free PSF resembles.
void tryPlainShapes(const Site& site, const View& image, Judge& judge, Mat1f& psf, PsfEstimate& result) {
    if (const BlurEstimate blur = findBlur(site, image); blur.confidence > 0 && tryShape(blur, judge, psf, result))
        return;
    if (!result.isReliable()) return;
    constexpr double kRoughlyRound = 0.85;
    const BlurEstimate disk{BlurKind::Defocus, diameterOf(psf)};
    if (likenessOf(psf, disk.psf()) >= kRoughlyRound) tryShape(disk, judge, psf, result);
}

PsfEstimate estimate(const Site& site, const View& image, Encoding encoding, const PsfOptions& options, Mat1f& psf) {
    const bool choosesGamma = options.gamma == GAMMA_AUTO;
    PsfEstimate result;
    result.gamma = choosesGamma ? GAMMA_SRGB : options.gamma;
    result.region = chooseWindow(site, image, encoding.ceiling);
    const View window = cropped(image, result.region);
    std::optional<Photo> photo = readPhoto(site, window, encoding);
    if (!photo) {
        psf = Mat1f::ones(1, 1);
        result.seemsSharp = true;
        return result;
    }

    constexpr double kRoom = 1.18;  // so that a PSF that never stops growing shows as too large
    const int radius = cvCeil(kRoom * largestBlurIn(result.region.size()) / 2);
    Pyramid pyramid(site, radius, choosesGamma,
                    [&](int done, int total) { reportProgress(site, options.progress, done, total); });
    const Mat1f trail = photo->withTrails.empty() ? Mat1f() : findTrail(photo->withTrails, radius);
    auto reading = std::make_unique<Reading>(site, *photo, radius, pyramid.drafts(*photo, trail));
    encoding.gamma = GAMMA_LINEAR;
    if (const auto linear = choosesGamma ? readPhoto(site, window, encoding, photo->trails) : std::nullopt) {
        auto rival = std::make_unique<Reading>(site, *linear, radius, pyramid.drafts(*linear, trail));
        if (seemsLinear(*reading, *rival, pyramid)) {
            reading = std::move(rival);
            result.gamma = GAMMA_LINEAR;
        }
    }

    psf = pyramid.finished(reading->photo, reading->draft);
    result.confidence = reading->judge.confidenceIn(psf, 0);
    tryPlainShapes(site, image, reading->judge, psf, result);
    // On photos of real shake, a weaker strength than this lets the errors of even a sure PSF ring.
    constexpr double kLeastUncertainty = 0.02;
    result.uncertainty = kLeastUncertainty / greater(result.confidence, 0.5);
    result.seemsSharp = !result.isReliable() && reading->judge.seemsSharp() && trail.empty();
    return result;
}

}  // namespace
}  // namespace ops::psf

PsfEstimate estimatePsf(InputArray src, OutputArray psf, const PsfOptions& options, const Executor& executor) {
    using namespace ops::psf;
    Operation operation("estimatePsf", executor);
    const Array& in = operation.input(src, "src");
    const Rect region = regionOf(options, in.size());
    requireNoFillValues(in, {planesOf(in.view.channels)});
    const Encoding encoding =
        encodingOf(in.view.depth, options.gamma == GAMMA_AUTO ? GAMMA_SRGB : options.gamma, options.white);
    constexpr double kSecondsPerPixel = 5e-6;
    const double pixels = lesser(double(region.width) * region.height, 1.0 * kLargestWindow * kLargestWindow);
    PsfEstimate result;
    Mat1f weights;
    operation.run(kSecondsPerPixel * pixels, [&](Stage& stage) {
        result = estimate(stage.site(), cropped(stage.read(in), region), encoding, options, weights);
    });
    copy(weights, psf, executor);
    result.region += region.tl();
    return result;
}

}  // namespace cv::gpuproc
