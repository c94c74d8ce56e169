// Total variation against the same mathematics written plainly: whole arrays in double, cv::dft, and cv::eigen.
#include <complex>

#include "deconvolve/scenes.hpp"

namespace gpuproc_test {
namespace {

using Plane = cv::Mat1d;
using Planes = std::vector<Plane>;
using Spectrum = cv::Mat_<std::complex<double>>;

Spectrum transformed(const Plane& plane) {
    cv::Mat bins;
    cv::dft(plane, bins, cv::DFT_COMPLEX_OUTPUT);
    return bins;
}

/// `gain(y, x)` is of a bin.
template <class Gain>
Plane filtered(const Plane& plane, const Gain& gain) {
    Spectrum bins = transformed(plane);
    for (int y = 0; y < bins.rows; ++y) {
        for (int x = 0; x < bins.cols; ++x) bins(y, x) *= gain(y, x);
    }
    cv::Mat back;
    cv::idft(bins, back, cv::DFT_SCALE | cv::DFT_REAL_OUTPUT);
    return back;
}

/// The value `dx` to the right and `dy` below, around the grid.
Plane moved(const Plane& plane, int dx, int dy) {
    return cv::repeat(plane, 3, 3)(cv::Rect({plane.cols + dx, plane.rows + dy}, plane.size())).clone();
}

Plane smoothed(const Plane& plane) {
    const Plane across = (moved(plane, -1, 0) + 2 * plane + moved(plane, 1, 0)) / 4;
    return (moved(across, 0, -1) + 2 * across + moved(across, 0, 1)) / 4;
}

class Reference {
public:
    /// The image lies at the origin of a periodic grid, which is larger if its border is unknown.
    Reference(const cv::Mat& image, const cv::Mat& psf, cv::Size grid)
        : frame_({}, image.size()), grid_(grid), psfNorm_(cv::norm(psf)) {
        cv::Mat wide;
        image.convertTo(wide, CV_64F);
        cv::Scalar deviations;
        cv::meanStdDev(wide, means_, deviations);
        scale_ = std::sqrt(deviations.dot(deviations) / image.channels());
        cv::split((wide - means_) / scale_, observed_);
        Plane placed = Plane::zeros(grid);
        psf.convertTo(placed({{}, psf.size()}), CV_64F);
        blur_ = transformed(moved(placed, psf.cols / 2, psf.rows / 2));
        measureLevels(psf);
    }

    cv::Mat restore(int iterations) {
        const double ratio = std::clamp(noise_ / detail_, 1e-3, 10.0);
        const double priorPenalty = 0.06 * ratio;
        const double dataPenalty = 0.8 * std::sqrt(priorPenalty);
        const auto solve = [&](const Plane& sum, double data, double prior) {
            return filtered(
                sum, [&](int y, int x) { return 1 / (data * std::norm(blur_(y, x)) + prior * laplacian(y, x)); });
        };
        const auto backProject = [&](const Plane& plane) {
            return filtered(plane, [&](int y, int x) { return std::conj(blur_(y, x)); });
        };
        for (const Plane& plane : observed_)
            scene_.push_back(solve(backProject(extended(plane)), 1, ratio * (ratio + 0.3)));

        constexpr double kRelaxation = 1.8;
        const size_t count = scene_.size();
        Planes carried(3 * count);  // for each plane, of H x and of the gradient's two parts
        for (int iteration = 0; iteration < iterations; ++iteration) {
            if (iteration % 4 == 0)
                reweigh(priorPenalty / std::pow(4, std::max(1 - 2.0 * iteration / iterations, 0.0)));
            Planes v;
            for (const Plane& plane : scene_) {
                v.push_back(filtered(plane, blur_));
                v.emplace_back(moved(plane, 1, 0) - plane);
                v.emplace_back(moved(plane, 0, 1) - plane);
            }
            for (size_t i = 0; i < v.size() && iteration > 0; ++i) v[i] = carried[i] + kRelaxation * v[i];
            const Planes u = proximal(v, dataPenalty);
            for (size_t i = 0; i < v.size(); ++i) carried[i] = v[i] - kRelaxation * u[i];
            for (size_t c = 0; c < count; ++c) {
                const auto pull = [&](size_t part) { return Plane(2 * u[3 * c + part] - v[3 * c + part]); };
                const Plane inflow = moved(pull(1), -1, 0) - pull(1) + moved(pull(2), 0, -1) - pull(2);
                scene_[c] =
                    solve(dataPenalty * backProject(pull(0)) + priorPenalty * inflow, dataPenalty, priorPenalty);
            }
        }
        cv::Mat merged;
        cv::merge(scene_, merged);
        return merged(frame_) * scale_ + means_;
    }

private:
    static constexpr double kChroma = 6;

    double laplacian(int y, int x) const {
        return 4 - 2 * std::cos(2 * CV_PI * x / grid_.width) - 2 * std::cos(2 * CV_PI * y / grid_.height);
    }

    /// Over the margin, the last column fades into the first, and then the last row into the first.
    Plane extended(Plane plane) const {
        for (const int length : {grid_.width, grid_.height}) {
            plane = plane.t();
            const int known = plane.rows;
            for (int at = known; at < length; ++at) {
                const double share = (at - known + 1.0) / (length - known + 1);
                plane.push_back(Plane((1 - share) * plane.row(known - 1) + share * plane.row(0)));
            }
        }
        return plane;
    }

    /// The power of the brightness in each bin, under a window if the frame has edges.
    Plane brightnessPower() const {
        const auto taper = [&](int at, int length) {
            const double edge = std::min(1.0, 4 * (std::min(at, length - 1 - at) + 0.5) / length);
            return grid_ == frame_.size() ? 1 : edge * edge * (3 - 2 * edge);
        };
        Plane window(frame_.size());
        window.forEach(
            [&](double& weight, const int* at) { weight = taper(at[0], window.rows) * taper(at[1], window.cols); });
        Plane sum = Plane::zeros(grid_);
        for (const Plane& plane : observed_) sum(frame_) += plane.mul(window);
        const Spectrum bins = transformed(sum);
        sum.forEach([&](double& power, const int* at) { power = std::norm(bins(at)); });
        return sum / (window.dot(window) * double(observed_.size()));
    }

    /// Fits power = detail^2 (|H|^2 / L^1.2 + ratio) by maximum likelihood, over a ladder of ratios.
    void measureLevels(const cv::Mat& psf) {
        const double bandwidth = 20 / cv::norm(spreadOf(psf), cv::NORM_L2SQR);
        const Plane power = brightnessPower();
        std::vector<cv::Vec3d> bins;  // weight, the model's signal, power
        const int lastX = grid_.width / 2;
        for (int y = 0; y < grid_.height; ++y) {
            for (int x = 0; x <= lastX; ++x) {
                const auto blur = [&](int dx, int dy) {
                    return std::norm(blur_(std::clamp(y + dy, 0, grid_.height - 1), std::clamp(x + dx, 0, lastX)));
                };
                const double spread = blur(0, 0) / 2 + (blur(-1, 0) + blur(1, 0) + blur(0, -1) + blur(0, 1)) / 8;
                const double l = laplacian(y, x);
                bins.push_back(l < 0.01 ? cv::Vec3d(0, 1, 0)
                                        : cv::Vec3d(std::pow(bandwidth / (l + bandwidth), 2), spread / std::pow(l, 1.2),
                                                    power(y, x)));
            }
        }
        const auto ratioAt = [](double rung) { return 1e-7 * std::pow(10, rung / 3); };
        std::vector<double> logPower;
        std::vector<double> cost;
        for (int rung = 0; rung < 30; ++rung) {
            cv::Vec3d sums;
            for (const cv::Vec3d& bin : bins)
                sums += bin[0] * cv::Vec3d(1, std::log(bin[1] + ratioAt(rung)), bin[2] / (bin[1] + ratioAt(rung)));
            logPower.push_back(std::log(sums[2] / sums[0]));
            cost.push_back(logPower.back() + sums[1] / sums[0]);
        }
        const auto best = size_t(std::min_element(cost.begin() + 1, cost.end() - 1) - cost.begin());
        const double shift =
            (cost[best - 1] - cost[best + 1]) / (2 * (cost[best - 1] - 2 * cost[best] + cost[best + 1]));
        const double neighbour = logPower[shift < 0 ? best - 1 : best + 1];
        detail_ = std::exp((logPower[best] + std::abs(shift) * (neighbour - logPower[best])) / 2);
        const double ratio = ratioAt(double(best) + shift) + 5e-5;
        noise_ = detail_ * std::sqrt(ratio);
        for (const cv::Vec3d& bin : bins) determined_ += bin[1] / (bin[1] + ratio) / double(bins.size());
    }

    /// Replaces the penalty, weight * (eigenvalue + knee)^(1/4) of each structure tensor, by the quadratic that touches
    /// it.
    void reweigh(double priorPenalty) {
        const auto count = double(scene_.size());
        Plane brightness = Plane::zeros(grid_);
        for (const Plane& plane : scene_) brightness += plane / count;
        Planes tensor{Plane::zeros(grid_), Plane::zeros(grid_), Plane::zeros(grid_)};
        const auto add = [&](const Plane& plane, double weight) {
            const Plane gradient[] = {moved(plane, 1, 0) - plane, moved(plane, 0, 1) - plane};
            for (int i = 0; i < 3; ++i)
                tensor[i] += smoothed(gradient[i / 2].mul(gradient[(i + 1) / 2])) * weight / (noise_ * noise_);
        };
        add(brightness, count);
        for (const Plane& plane : scene_) add(plane - brightness, kChroma);

        Plane logEnergy;
        cv::log(Plane(tensor[0] + tensor[2] + 0.01)({0, 0, frame_.width - 2, frame_.height - 2}), logEnergy);
        const double energy = std::pow(detail_ / noise_, 2) * determined_ + 0.25;
        const double weight =
            1.3 * std::max({determined_, 0.07, psfNorm_ / 2}) * (count == 1 ? 1 : 1.8) * std::pow(energy, -0.25);
        const double knee = 0.0225 + 0.28 * std::min(std::exp(cv::mean(logEnergy)[0]), energy) * std::pow(energy, -0.3);
        for (int i = 0; i < grid_.area(); ++i) {
            cv::Vec2d values;
            cv::Matx22d vectors;
            cv::eigen(cv::Matx22d(tensor[0](i), tensor[1](i), tensor[1](i), tensor[2](i)), values, vectors);
            const cv::Vec2d slopes(std::pow(values[0] + knee, -0.75), std::pow(values[1] + knee, -0.75));
            const cv::Matx22d slope = vectors.t() * cv::Matx22d::diag(slopes) * vectors * (weight / priorPenalty);
            for (int part = 0; part < 3; ++part) tensor[part](i) = slope(part / 2, (part + 1) / 2);
        }
        weights_ = {smoothed(tensor[0]), smoothed(tensor[1]), smoothed(tensor[2])};
    }

    Planes proximal(const Planes& v, double dataPenalty) const {
        Planes u;
        for (const Plane& plane : v) u.push_back(plane.clone());
        const size_t count = observed_.size();
        for (size_t c = 0; c < count; ++c) {
            const Plane miss((observed_[c] - filtered(scene_[c], blur_)(frame_)) / (2.5 * noise_));
            const Plane variance(cv::max(miss.mul(miss), 1));
            u[3 * c](frame_) += (observed_[c] - v[3 * c](frame_)) / (1 + dataPenalty * variance);
        }
        for (int i = 0; i < grid_.area(); ++i) {
            const cv::Matx22d weight(weights_[0](i), weights_[1](i), weights_[1](i), weights_[2](i));
            const auto gradient = [&](size_t c) { return cv::Vec2d(v[3 * c + 1](i), v[3 * c + 2](i)); };
            cv::Vec2d mean;
            for (size_t c = 0; c < count; ++c) mean += gradient(c) / double(count);
            for (size_t c = 0; c < count; ++c) {
                const cv::Vec2d shrunk = (cv::Matx22d::eye() + weight).inv() * mean +
                                         (cv::Matx22d::eye() + kChroma * weight).inv() * (gradient(c) - mean);
                u[3 * c + 1](i) = shrunk[0];
                u[3 * c + 2](i) = shrunk[1];
            }
        }
        return u;
    }

    cv::Rect frame_;
    cv::Size grid_;
    double psfNorm_;
    cv::Scalar means_;
    double scale_ = 1;
    double noise_ = 0;
    double detail_ = 0;
    double determined_ = 0;
    Planes observed_;
    Spectrum blur_;
    Planes scene_;
    Planes weights_;
};

class TotalVariation : public DeconvolveTest {};

TEST_P(TotalVariation, EqualsTheIterationInDouble) {
    constexpr int kIterations = 10;
    const cv::Mat psf = cv::Mat1f({3, 5}, {0, 1, 3, 2, 0, 1, 4, 8, 3, 1, 0, 2, 3, 3, 1}) / 32;
    for (const int channels : {1, 3}) {
        for (const cv::Size size : {cv::Size(42, 36), cv::Size(41, 35)}) {
            const cv::Mat image = Photo(size, psf, 0.02, channels).blurred;
            for (const Border border : kBorders) {
                // The least even size with the factors 2, 3 and 5 that holds the frame, the PSF's reach and 2 more.
                const cv::Size grid = border == Border::Wrap ? size : cv::Size(48, 40);
                const gp::DeconvolveOptions options = optionsFor(Method::TotalVariation, border, kIterations);
                EXPECT_LT(relativeError(restore(image, psf, options), Reference(image, psf, grid).restore(kIterations)),
                          1e-5)
                    << describe(options) << ", " << channels << " channels, " << size;
            }
        }
    }
}

TEST_P(TotalVariation, AllowsForAnUncertainPsf) {
    const Photo photo({48, 40}, gp::motionPsf(7, 0), 0.0005);
    const cv::Mat turned = gp::motionPsf(7, 12);
    gp::DeconvolveOptions options = optionsFor(Method::TotalVariation, Border::Unknown, 10);
    const cv::Mat trusting = restore(photo.blurred, turned, options);
    options.psfUncertainty = 1e-6;
    EXPECT_TRUE(identical(restore(photo.blurred, turned, options), trusting)) << "the noise is more than that";
    options.psfUncertainty = 0.2;
    const cv::Mat wary = restore(photo.blurred, turned, options);
    options.strength = std::exchange(options.psfUncertainty, 0.9);
    EXPECT_TRUE(identical(restore(photo.blurred, turned, options), wary));
    EXPECT_FALSE(identical(wary, trusting));
    options.psfUncertainty = -1;
    EXPECT_THROW(restore(photo.blurred, turned, options), cv::Exception);
}

GPUPROC_ON_ROUTES(TotalVariation, backendRoutes());

}  // namespace
}  // namespace gpuproc_test
