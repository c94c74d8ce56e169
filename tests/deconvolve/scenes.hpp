// Generated scenes, and blurs by direct sums.
#pragma once

#include <opencv2/gpuproc/deconvolve.hpp>
#include <opencv2/imgproc.hpp>

#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {

using Method = gp::DeconvolveMethod;
using Border = gp::DeconvolveBorder;

inline constexpr Method kMethods[] = {Method::TotalVariation, Method::Wiener, Method::Lucy, Method::Inverse};
inline constexpr Border kBorders[] = {Border::Unknown, Border::Wrap};

inline gp::DeconvolveOptions optionsFor(Method method, Border border = Border::Unknown,
                                        std::optional<int> iterations = {}, std::optional<double> strength = {}) {
    gp::DeconvolveOptions options;
    options.method = method;
    options.border = border;
    options.iterations = iterations;
    options.strength = strength;
    return options;
}

inline testing::Message describe(const gp::DeconvolveOptions& options) {
    return testing::Message() << "method " << int(options.method) << ", border " << int(options.border);
}

/// Overlapping disks of all sizes, from 0.1 to 0.9: the "dead leaves" model, whose statistics are a photograph's.
inline cv::Mat leaves(cv::Size size, int channels = 1, uint64_t seed = 1) {
    constexpr int kOversampling = 4;
    cv::RNG random(seed);
    cv::Mat fine(size * kOversampling, CV_32FC(channels), cv::Scalar::all(0.5));
    for (int leaf = 0; leaf < size.area() / 40; ++leaf) {
        const int x = random.uniform(0, fine.cols);
        const int y = random.uniform(0, fine.rows);
        const int radius = cvRound(3 * kOversampling / std::sqrt(random.uniform(0.005, 1.0)));
        cv::Scalar colour = cv::Scalar::all(random.uniform(0.15, 0.85));
        for (int channel = 0; channel < channels; ++channel) colour[channel] += random.uniform(-0.05, 0.05);
        cv::circle(fine, {x, y}, radius, colour, cv::FILLED);
    }
    cv::Mat scene;
    cv::resize(fine, scene, size, 0, 0, cv::INTER_AREA);
    return scene;
}

/// Periodic convolution, with the origin at (cols / 2, rows / 2).
inline cv::Mat blurWrapped(const cv::Mat& image, const cv::Mat1d& psf) {
    cv::Mat padded;
    cv::copyMakeBorder(image, padded, psf.rows, psf.rows, psf.cols, psf.cols, cv::BORDER_WRAP);
    cv::Mat blurred = cv::Mat::zeros(image.size(), image.type());
    for (int y = 0; y < psf.rows; ++y) {
        for (int x = 0; x < psf.cols; ++x) {
            const cv::Point corner(psf.cols + psf.cols / 2 - x, psf.rows + psf.rows / 2 - y);
            if (psf(y, x) != 0) cv::scaleAdd(padded(cv::Rect(corner, image.size())), psf(y, x), blurred, blurred);
        }
    }
    return blurred;
}

/// Points of light, one in 150 pixels, blurred and with noise about 0.
inline cv::Mat starField(cv::Size size, const cv::Mat& psf, double noise) {
    cv::Mat stars;
    cv::Mat(randomImage(size, CV_32F) < 1.0 / 150).convertTo(stars, CV_32F, 4);
    cv::Mat image(size, CV_32F);
    cv::RNG(3).fill(image, cv::RNG::NORMAL, 0, noise);
    return image + blurWrapped(stars, psf);
}

/// A frame cut out of a larger scene, so that light from outside it is blurred in.
struct Photo {
    cv::Mat truth;
    cv::Mat blurred;

    Photo(cv::Size size, const cv::Mat& psf, double noise, int channels = 1) {
        const cv::Mat scene = leaves(size + psf.size() * 2, channels);
        const cv::Rect frame({psf.cols, psf.rows}, size);
        truth = scene(frame).clone();
        blurred.create(size, scene.type());
        cv::RNG(2).fill(blurred, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(noise));
        blurred += blurWrapped(scene, psf)(frame);
    }

    /// How many decibels closer to the truth a result is than the blurred frame.
    double gain(const cv::Mat& result) const {
        return 20 * std::log10(cv::norm(blurred, truth) / cv::norm(result, truth));
    }
};

class DeconvolveTest : public RouteTest {
protected:
    static cv::Mat restore(const cv::Mat& image, const cv::Mat& psf, const gp::DeconvolveOptions& options = {}) {
        return run(image, image.size(), image.type(),
                   [&](auto src, auto dst, auto executor) { gp::deconvolve(src, dst, psf, options, executor); });
    }
};

}  // namespace gpuproc_test
