// Whether a PSF would make a photo better is decided on evidence that the search did not use:
//
// - Its lead: how much likelier than no blur it makes the photo. See evidence.cpp.
// - Its lead over a small Gaussian. A scene that is soft by nature is explained by any wide PSF, but no better.
// - Echoes. Sharpening an edge leaves the scene's total variation as it is, and ringing adds to it.
// - Sharpness. A photo that is restored has crisp edges, and a picture that is smooth by nature has none.
// - Isotropy. A scene whose edges run one way says nothing about blur along them.
// - Spots. Soft spots look like blurred points, and would be restored as bright cores in dark rings.
// - The PSF itself. A camera's path is of one piece, and a PSF that mimics a lattice is not.
#include "ops/psf/judge.hpp"

#include <algorithm>

#include <opencv2/gpuproc/psf.hpp>
#include <opencv2/imgproc.hpp>

#include "core/mask_bounds.hpp"
#include "ops/psf/estimate_blur.hpp"
#include "ops/psf/weights.hpp"
#include "spectral/blur/blur.hpp"

namespace cv::gpuproc::ops::psf {
namespace {

/// Sharp pictures reach 0.43, and blurred ones with a good PSF start at 0.45.
constexpr double kLeastLead = 0.44;
/// Restored barcodes and bones reach 0.25, and photos start at 0.32.
constexpr double kLeastIsotropy = 0.28;

/// At half size a photo's noise is nearly white, and its lens nearly perfect. A small one has no pixels to spare.
double stepFor(Size size) {
    constexpr int kLeastSideToHalve = 128;
    return lesser(size.width, size.height) < kLeastSideToHalve ? 1 : 2;
}

Rect withoutRim(Size size) {
    constexpr int kRim = 5;
    return {kRim, kRim, size.width - 2 * kRim, size.height - 2 * kRim};
}

/// A scene's gradients after some smoothing, in units of its noise.
std::pair<Mat1f, Mat1f> slopesOf(const Evidence::Restored& restored, double sigma) {
    Mat1f smooth;
    GaussianBlur(restored.scene, smooth, {}, sigma);
    Mat1f scale;
    cv::sqrt(restored.precision, scale);
    Mat1f across;
    Mat1f down;
    Scharr(smooth, across, CV_32F, 1, 0);
    Scharr(smooth, down, CV_32F, 0, 1);
    const Rect inner = withoutRim(smooth.size());
    return {across(inner).mul(scale(inner)), down(inner).mul(scale(inner))};
}

double variationOf(const Evidence::Restored& restored) {
    constexpr double kSigma = 1.2;
    const auto [across, down] = slopesOf(restored, kSigma);
    Mat1f lengths;
    magnitude(across, down, lengths);
    return sum(lengths)[0];
}

/// The slopes' strength at a fine scale over that at a coarse one: 1 if smoothing takes nothing away.
double sharpnessOf(const Evidence::Restored& restored) {
    const auto strength = [&](double sigma) {
        const auto [across, down] = slopesOf(restored, sigma);
        return std::sqrt(across.dot(across) + down.dot(down));
    };
    const double coarse = strength(2);
    return coarse > 0 ? strength(0.4) / coarse : 1;
}

/// The smaller eigenvalue of the structure tensor over the larger: 0 if all edges run one way.
double isotropyOf(const Evidence::Restored& restored) {
    constexpr double kSigma = 0.5;
    const auto [across, down] = slopesOf(restored, kSigma);
    const double trace = across.dot(across) + down.dot(down);
    const double gap = std::hypot(across.dot(across) - down.dot(down), 2 * across.dot(down));
    return trace > 0 ? (trace - gap) / (trace + gap) : 0;
}

/// The Hessian's determinant over its squared mean, where the scene curves most: 1 at the top of a round spot, and 0
/// along an edge or a line.
double spottinessOf(const Evidence::Restored& restored) {
    constexpr double kSigma = 2;
    Mat1f smooth;
    GaussianBlur(restored.scene, smooth, {}, kSigma);
    smooth /= norm(smooth, NORM_INF);
    const auto curvature = [&](int dx, int dy) {
        Mat1f values;
        Sobel(smooth, values, CV_32F, dx, dy);
        values.setTo(0, restored.precision == 0);
        return values(withoutRim(values.size()));
    };
    const Mat1f across = curvature(2, 0);
    const Mat1f down = curvature(0, 2);
    const Mat1f twist = curvature(1, 1);
    const Mat1f mean = abs(across + down) / 2;
    const double total = mean.dot(mean.mul(mean));
    return total > 0 ? mean.dot(across.mul(down) - twist.mul(twist)) / total : 0;
}

}  // namespace

Judge::Judge(const Site& site, const Photo& photo, int radius)
    : step_(stepFor(photo.light.size())),
      largestBlur_(largestBlurIn(photo.light.size())),
      radius_(cvCeil(radius / step_) + 1),
      evidence_(site, photo, step_, radius_),
      sharpCost_(evidence_.costOf(Mat1f::ones(1, 1))) {
    const Evidence::Restored unchanged = evidence_.restored();
    variation_ = variationOf(unchanged);
    isotropy_ = isotropyOf(unchanged);
    spottiness_ = spottinessOf(unchanged);
    for (const double sigma : {0.55, 0.75, 1.0, 1.7})
        softLead_ = greater(softLead_, sharpCost_ - evidence_.costOf(gaussianPsf(sigma)));
}

double Judge::leadOf(const Mat1f& psf, double step) {
    return sharpCost_ - evidence_.costOf(rescaled(psf, step / step_, radius_));
}

double Judge::confidenceIn(const Mat1f& psf, double ripples) {
    const double lead = leadOf(psf);
    const Evidence::Restored restored = evidence_.restored();
    const double overSoftness = lead - softLead_;
    const double echoes = std::log(variationOf(restored) / variation_);
    const double isotropy = isotropyOf(restored);
    const double spread = norm(spectral::blur::spreadOf(psf, psf.rows));

    // Each margin is 0 where helpful and harmful PSFs part, and the least one counts.
    constexpr double kLeastSpread = 1.55;  // in pixels; a sharp photo's own lens comes to 1.4
    constexpr double kLeastPiece = 0.5;    // a shake whose faint strokes were lost kept 0.68, and a lattice 0.32
    double margin =
        std::min({(spread - kLeastSpread) / 2, heaviestPiece(psf) - kLeastPiece, isotropy - kLeastIsotropy});
    if (ripples > 0) {
        // Zeros in the spectrum are a second witness, which neither a soft scene nor echoes can account for.
        constexpr double kLeadPerRipples = 0.6;
        constexpr double kMostLag = 0.3;  // blurred print lags softness by 0.18, and a lattice of sharp disks by 0.45
        margin = std::min({margin, lead + kLeadPerRipples * ripples - kLeastLead, overSoftness + kMostLag});
    } else {
        // A PSF that outgrew every blur has not found its size, but followed a long line of the scene.
        const Size lit = maskBounds(psf > 0).size();
        if (greater(lit.width, lit.height) > largestBlur_ + 2) return 0;
        // Softness alone gives a large lead too, so what it explains nearly as well counts against the PSF.
        const double clearLead = lead + 2 * lesser(overSoftness - 0.03, 0.0);
        // The larger a blur, the more variation rightly comes back, but the lead then grows faster.
        const double netLead = lead + lesser(overSoftness, 0.1) / 2 - 0.55 * echoes;
        constexpr double kLeastNetLead = 0.27;  // PSFs that took in a soft scene's shading came to 0.2
        // A free PSF can make up edges across a facade's, so the photo must have some too.
        constexpr double kLeastOwnIsotropy = 0.19;  // facades reach 0.15, and shaken photos start at 0.23
        constexpr double kLeastSharpness = 1.53;  // sinograms and colour wheels reach 1.49, and nearly all photos 1.55
        constexpr double kMostSpottiness = 0.55;  // blurred photos reach 0.52, and fields of spots start at 0.57
        margin = std::min({margin, clearLead - kLeastLead, netLead - kLeastNetLead, isotropy_ - kLeastOwnIsotropy,
                           sharpnessOf(restored) - kLeastSharpness, kMostSpottiness - spottiness_});
    }
    constexpr double kDoubt = 0.04;  // the margin over which the odds grow by e
    return 1 / (1 + std::exp(-margin / kDoubt));
}

bool Judge::seemsSharp() const {
    constexpr double kMostSoftLead = 0.33;  // most sharp pictures are under it, and most blurred ones over
    return softLead_ < kMostSoftLead;
}

}  // namespace cv::gpuproc::ops::psf
