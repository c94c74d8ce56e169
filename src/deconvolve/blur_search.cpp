// Motion and defocus put evenly spaced zeros into a spectrum: lines for one, rings for the other. In the cepstrum,
// the transform of the log power, they are a negative peak or ring whose distance from the origin is the blur's size.
// Those give the candidates. Each is then refined by correlating its own ripples with the image's.
#include "deconvolve/blur_search.hpp"

#include <algorithm>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "core/complex.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::deconvolution {
namespace {

constexpr double kSmallest = 4;
constexpr size_t kCandidatesOfAKind = 2;
constexpr double kDegrees = 180 / kPi;
constexpr double kSceneExponent = 2.6;  // of the power law that a sharp scene's spectrum follows

int signedIndex(int index, int side) { return index < side - index ? index : index - side; }

/// Tabulates a function of the distance from the origin of a periodic square.
template <class Function>
Mat1f radial(int side, const Function& function) {
    Mat1f table(side, side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            table(y, x) = float(function(norm(Point(signedIndex(x, side), signedIndex(y, side)))));
        }
    }
    return table;
}

/// The DFT of an array that is symmetric about the origin, which is real and its own inverse up to scale.
Mat1f evenTransform(const Mat& values) {
    Mat spectrum;
    dft(values, spectrum, DFT_COMPLEX_OUTPUT);
    Mat1f real;
    extractChannel(spectrum, real, 0);
    return real;
}

/// Keeps the ripples of a log spectrum that a blur of at least `size` could have made, and drops its trend.
Mat1f lifter(int side, double size) {
    constexpr double kCutoff = 0.6;
    return radial(side, [&](double distance) {
        const double square = distance * distance / (kCutoff * kCutoff * size * size);
        return square > 4 ? 1 : 1 - std::exp(-square * square);
    });
}

/// Weights the first few zeros of a blur, which are the last that noise drowns. The window spoils the lowest bins.
Mat1f band(int side, double size) {
    constexpr double kZeros = 3;
    constexpr double kSpoiltBins = 3;
    return radial(side, [&](double bin) {
        const double zeros = bin * size / side / kZeros;
        return bin * bin / (bin * bin + kSpoiltBins * kSpoiltBins) / (1 + zeros * zeros);
    });
}

Mat1f ripples(const Mat1f& logPower, const Mat1f& lifter, const Mat1f& band) {
    Mat1f result = evenTransform(evenTransform(logPower).mul(lifter));
    normalize(result.mul(band), result);
    return result;
}

/// |H|^2, spread over neighbouring bins as the Hann window spreads it.
Mat1f powerOf(const Mat& psf, int side) {
    Mat plane;
    copyMakeBorder(psf, plane, 0, side - psf.rows, 0, side - psf.cols, BORDER_CONSTANT);
    dft(plane, plane, DFT_COMPLEX_OUTPUT, psf.rows);
    Mat1f power;
    transform(plane.mul(plane), power, Matx12f(1, 1));
    Mat1f wrapped;
    copyMakeBorder(power, wrapped, 1, 1, 1, 1, BORDER_WRAP);
    const Matx13f spread(1.F / 6, 4.F / 6, 1.F / 6);
    sepFilter2D(wrapped(Rect(1, 1, side, side)), power, CV_32F, spread, spread);
    return power;
}

/// Keeps the deepest few.
void addDeepest(std::vector<std::pair<double, BlurEstimate>> dips, std::vector<BlurEstimate>& candidates) {
    std::stable_sort(dips.begin(), dips.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (size_t i = 0; i < lesser(dips.size(), kCandidatesOfAKind); ++i) candidates.push_back(dips[i].second);
}

std::vector<BlurEstimate> findCandidates(const Mat1f& logPower, double largest) {
    const int side = logPower.rows;
    constexpr double kTypicalSize = 15;
    const Mat1f cepstrum = evenTransform(ripples(logPower, lifter(side, kSmallest + 2), band(side, kTypicalSize)));
    const auto at = [&](int x, int y) { return cepstrum((y + side) % side, (x + side) % side); };

    // A scene's own cepstrum fades with distance, so far dips count for more.
    std::vector<std::pair<double, BlurEstimate>> points;
    std::vector<std::pair<double, BlurEstimate>> circles;
    const int reach = cvCeil(largest) + 1;
    std::vector<double> rings(reach + 2);
    for (int y = 0; y <= reach; ++y) {
        for (int x = y == 0 ? 1 : -reach; x <= reach; ++x) {
            const double distance = std::hypot(x, y);
            if (distance > reach) continue;
            const int inner = int(distance);
            rings[inner] += at(x, y) * (inner + 1 - distance);
            rings[inner + 1] += at(x, y) * (distance - inner);
            float lowest = 0;
            for (int i = 0; i < 9; ++i) lowest = lesser(lowest, at(x + i % 3 - 1, y + i / 3 - 1));
            if (distance >= kSmallest && at(x, y) <= lowest) {
                points.push_back(
                    {lowest * std::sqrt(distance), {BlurKind::Motion, distance, std::atan2(y, x) * kDegrees}});
            }
        }
    }
    for (int radius = int(kSmallest); radius < reach; ++radius) {
        if (rings[radius] <= lesser(rings[radius - 1], rings[radius + 1])) {
            circles.push_back({rings[radius], {BlurKind::Defocus, radius + 0.5}});
        }
    }
    std::vector<BlurEstimate> candidates;
    addDeepest(points, candidates);
    addDeepest(circles, candidates);
    return candidates;
}

/// Compares an image's spectrum with those of blurs of about one size.
class Matcher {
public:
    Matcher(const Mat1f& logPower, double size)
        : logPower_(logPower),
          side_(logPower.rows),
          lifter_(lifter(side_, size)),
          band_(band(side_, size)),
          scene_(radial(side_,
                        [&](double bin) { return std::pow(2 * kPi * greater(bin, 1.0) / side_, -kSceneExponent); })),
          observed_(ripples(logPower, lifter_, band_)) {}

    /// Climbs to the best size, angle and noise floor nearby.
    BlurEstimate refine(const BlurEstimate& candidate) const {
        Vec3d best(candidate.size, candidate.angle, -2.5);
        const auto blurAt = [&](const Vec3d& at) { return BlurEstimate{candidate.kind, at[0], at[1]}; };
        const auto score = [&](const Vec3d& at) {
            return ripples(model(blurAt(at), at[2]), lifter_, band_).dot(observed_);
        };
        double bestScore = score(best);
        const Vec3d steps(0.6, candidate.kind == BlurKind::Motion ? 0.6 / candidate.size * kDegrees : 0, 1.5);
        for (const double scale : {1.0, 0.5, 0.25}) {
            for (int axis = 0; axis < 3; ++axis) {
                if (steps[axis] == 0) continue;
                for (const double sign : {1, -1}) {
                    Vec3d trial = best;
                    trial[axis] += sign * scale * steps[axis];
                    if (const double trialScore = score(trial); trialScore > bestScore) {
                        best = trial;
                        bestScore = trialScore;
                        break;
                    }
                }
            }
        }
        BlurEstimate result = blurAt(best);
        result.angle = std::fmod(result.angle + 180, 180);
        result.confidence = clamped(bestScore, 0.0, 1.0) * plausibility(result);
        return result;
    }

private:
    Mat1f model(const BlurEstimate& blur, double noiseDecades) const {
        Mat1f logModel;
        log(powerOf(blur.psf(), side_).mul(scene_) + std::pow(10, noiseDecades), logModel);
        return logModel;
    }

    /// From 0 to 1: whether the power falls towards the blur's first zero, and rises again after it. A sharp picture
    /// of a regular pattern correlates with some blur too, but does not fall; a Gaussian blur does not rise.
    double plausibility(const BlurEstimate& blur) const {
        constexpr double kFirstZeroOfDisk = 1.22;
        constexpr double kEnoughFall = 1.5;  // in natural logarithms of power, beyond a sharp scene's own
        constexpr double kEnoughRise = 0.2;
        constexpr double kResolvedBins = 8;
        const Point2d direction(std::cos(blur.angle / kDegrees), std::sin(blur.angle / kDegrees));
        const double binsPerZero = side_ / blur.size;
        Mat1f phase(side_, side_);  // 1 at the first zero
        phase.forEach([&](float& value, const int* at) {
            const Point2d bin(signedIndex(at[1], side_), signedIndex(at[0], side_));
            const double along = blur.kind == BlurKind::Motion ? bin.dot(direction) : norm(bin) / kFirstZeroOfDisk;
            value = norm(bin) > 1 && norm(bin) < 2 * binsPerZero ? float(std::abs(along) / binsPerZero) : -1;
        });
        const auto between = [&](double low, double high) -> Mat { return (phase >= low) & (phase <= high); };
        const double halfDip = greater(0.06, 0.5 / binsPerZero);
        const Mat passband = between(0, 0.6);
        const Mat dip = between(1 - halfDip, 1 + halfDip);
        const Mat lobe = between(1.2, 1.55);
        if (countNonZero(passband) == 0 || countNonZero(dip) == 0 || countNonZero(lobe) == 0) return 0;

        Mat1f logScene;
        log(scene_, logScene);
        const Mat1f flattened(logPower_ - logScene);
        const double fall = mean(flattened, passband)[0] - mean(flattened, dip)[0];
        // Few bins to a zero blur the dip, and the scene's own slope then hides the rise.
        const Mat1f& levels = binsPerZero < kResolvedBins ? flattened : logPower_;
        const double rise = mean(levels, lobe)[0] - mean(levels, dip)[0];
        return clamped(lesser(fall / kEnoughFall, rise / kEnoughRise), 0.0, 1.0);
    }

    Mat1f logPower_;
    int side_;
    Mat1f lifter_;
    Mat1f band_;
    Mat1f scene_;
    Mat1f observed_;
};

}  // namespace

BlurEstimate searchBlur(const Mat1f& logPower, double largest) {
    if (!checkRange(logPower)) return {};
    // The window spreads the mean brightness over the nine bins about the origin.
    const int side = logPower.rows;
    Mat1f spectrum = logPower.clone();
    spectrum.setTo((logPower(0, 2) + logPower(2, 0)) / 2, radial(side, [](double bin) { return bin; }) < 2);
    spectrum -= mean(spectrum);

    BlurEstimate best;
    for (const BlurEstimate& candidate : findCandidates(spectrum, largest)) {
        const BlurEstimate refined = Matcher(spectrum, candidate.size).refine(candidate);
        if (refined.confidence > best.confidence) best = refined;
    }
    return best;
}

}  // namespace cv::gpuproc::deconvolution
