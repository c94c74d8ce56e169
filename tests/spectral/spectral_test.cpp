#include <complex>

#include "core/operation.hpp"
#include "core/transfer.hpp"
#include "spectral/convolver.hpp"
#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using gp::spectral::Convolver;
using gp::spectral::Domain;
using gp::spectral::Fft;
using gp::spectral::GainUse;
using gp::spectral::Shape;

/// The DFT by its definition, of a 64FC2 array laid out as `shape` says.
cv::Mat directDft(const cv::Mat& values, const Shape& shape) {
    cv::Mat result = values.clone();
    size_t inner = shape.lanes;
    for (const size_t length : {shape.width, shape.height, shape.slices}) {
        const cv::Mat before = result.clone();
        for (size_t at = 0; at < result.total(); ++at) {
            const size_t k = at / inner % length;
            std::complex<double> sum;
            for (size_t n = 0; n < length; ++n) {
                sum += before.ptr<std::complex<double>>()[at + (n - k) * inner] *
                       std::polar(1.0, -2 * CV_PI * double(n * k % length) / double(length));
            }
            result.ptr<std::complex<double>>()[at] = sum;
        }
        inner *= length;
    }
    return result;
}

cv::Mat asComplex(const cv::Mat& values) {
    cv::Mat wide;
    values.convertTo(wide, CV_64F);
    if (wide.channels() == 1) cv::merge(std::vector<cv::Mat>{wide, cv::Mat::zeros(wide.size(), CV_64F)}, wide);
    return wide;
}

class Spectral : public RouteTest {
protected:
    /// Runs `work(site, from, to)` on this route's side.
    template <class Work>
    static cv::Mat onSite(const cv::Mat& input, cv::Size size, int type, const Work& work) {
        return run(input, size, type, [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& executor) {
            gp::Operation operation("test", executor);
            const gp::Array& in = operation.input(src, "src", {gp::kAllDepths});
            gp::Destination& out = operation.output(dst, "dst", size, type);
            operation.run(0, [&](gp::Stage& stage) { work(stage.site(), stage.read(in), stage.write(out)); });
        });
    }

    static gp::spectral::Gain gainOf(const gp::Site& site, const Convolver& convolver, const cv::Mat& response) {
        const gp::View host = gp::viewOf(response);
        const gp::Buffer memory = gp::Buffer::scratch(site, host.bytes());
        const gp::View view = memory.view(host.width, host.height, host.depth, host.channels);
        gp::upload(site, host, view);
        return convolver.makeGain(site, view);
    }
};

class Transforms : public Spectral {};

TEST_P(Transforms, EqualTheDefinitionAndInvert) {
    const std::vector<Shape> shapes{{1},       {1, 5},         {2, 1, 1, 3},    {12, 7},         {9, 4, 3, 2},
                                    {53, 47},  {211, 1, 1, 2}, {7, 1, 1, 3, 5}, {8, 1, 1, 1, 6}, {1, 1, 1, 2, 3},
                                    {6, 1, 4}, {1, 3, 4}};
    for (const Shape& shape : shapes) {
        for (const int type : {CV_32FC1, CV_32FC2, CV_64FC1, CV_64FC2}) {
            SCOPED_TRACE(
                cv::format("%dx%dx%d, %d lanes, type %d", shape.width, shape.height, shape.slices, shape.lanes, type));
            const int depth = CV_MAT_DEPTH(type);
            const Domain domain = CV_MAT_CN(type) == 1 ? Domain::Real : Domain::Complex;
            const cv::Mat signal = randomImage({shape.width * shape.lanes, shape.rows()}, type);
            const cv::Size kept((domain == Domain::Real ? shape.halfWidth() : shape.width) * shape.lanes, shape.rows());
            const double tolerance = depth == CV_32F ? 2e-6 : 1e-13;

            const cv::Mat spectrum = onSite(signal, kept, CV_MAKETYPE(depth, 2), [&](auto site, auto from, auto to) {
                Fft(site, shape, depth, domain).forward(site, from.data, to.data);
            });
            EXPECT_LT(relativeError(spectrum, directDft(asComplex(signal), shape).colRange(0, kept.width)), tolerance);

            const cv::Mat back = onSite(spectrum, signal.size(), type, [&](auto site, auto from, auto to) {
                const gp::Buffer copy = gp::Buffer::scratch(site, from.bytes());
                gp::copyWithin(site, from, copy.view(from.width, from.height, depth, 2));
                Fft(site, shape, depth, domain).inverse(site, copy.data(), to.data);
            });
            EXPECT_LT(relativeError(back / double(shape.length()), signal), tolerance);
        }
    }
}

GPUPROC_ON_ROUTES(Transforms, backendRoutes());

/// A kernel of a few taps, so that direct convolution is cheap at any size.
struct Taps {
    std::vector<std::pair<cv::Point, double>> taps{{{0, 0}, 0.5}, {{1, 2}, 0.3}, {{-3, 1}, -0.4}, {{7, -5}, 0.2}};

    Taps mirrored() const {
        Taps other = *this;
        for (auto& [offset, weight] : other.taps) offset = -offset;
        return other;
    }

    Taps symmetric() const {
        Taps both = mirrored();
        both.taps.insert(both.taps.end(), taps.begin(), taps.end());
        return both;
    }

    cv::Mat response(cv::Size size, int channels) const {
        cv::Mat_<cv::Vec2d> half(size.height, size.width / 2 + 1, cv::Vec2d());
        half.forEach([&](cv::Vec2d& bin, const int* at) {
            for (const auto& [offset, weight] : taps) {
                const double turns = double(at[1]) * offset.x / size.width + double(at[0]) * offset.y / size.height;
                bin += weight * cv::Vec2d(std::cos(2 * CV_PI * turns), -std::sin(2 * CV_PI * turns));
            }
        });
        cv::Mat result;
        half.convertTo(result, CV_32F);
        if (channels == 1) cv::extractChannel(result.clone(), result, 0);  // OpenCV 5 cannot do it in place
        return result;
    }

    cv::Mat convolve(const cv::Mat& planes, int height) const {
        constexpr int kReach = 8;
        cv::Mat sum = cv::Mat::zeros(planes.size(), CV_64FC(planes.channels()));
        for (int top = 0; top < planes.rows; top += height) {
            cv::Mat wrapped;
            planes.rowRange(top, top + height).convertTo(wrapped, CV_64F);
            cv::copyMakeBorder(wrapped, wrapped, kReach, kReach, kReach, kReach, cv::BORDER_WRAP);
            for (const auto& [offset, weight] : taps) {
                sum.rowRange(top, top + height) +=
                    weight * wrapped({cv::Point(kReach, kReach) - offset, cv::Size(planes.cols, height)});
            }
        }
        return sum;
    }
};

class Convolution : public Spectral {
protected:
    static void expectDirectSum(const Shape& shape, int gainChannels, GainUse use, Convolver::Path path,
                                bool mustFuse = false) {
        SCOPED_TRACE(cv::format("%dx%d, %d planes", shape.width, shape.height, shape.batch));
        const Taps kernel = gainChannels == 1 ? Taps().symmetric() : Taps();
        const cv::Mat planes = randomImage({shape.width, shape.rows()}, CV_32F) - 0.5;
        const cv::Mat result = onSite(planes, planes.size(), CV_32F, [&](auto site, auto from, auto to) {
            Convolver convolver(site, shape, path);
            EXPECT_TRUE(convolver.isFused() || !site.onGpu() || !mustFuse);
            const cv::Mat response = kernel.response({shape.width, shape.height}, gainChannels);
            convolver.apply(site, from, to, gainOf(site, convolver, response), use);
        });
        const Taps applied = use == GainUse::Plain ? kernel : kernel.mirrored();
        EXPECT_LT(relativeError(result, applied.convolve(planes, shape.height)), 3e-6);
    }
};

TEST_P(Convolution, BothPathsEqualTheDirectSum) {
    for (const Shape& shape : std::vector<Shape>{{1, 1}, {31, 17}, {64, 48}, {50, 36, 1, 3}, {45, 40}, {120, 1}}) {
        for (const auto path : {Convolver::Path::Fastest, Convolver::Path::Plain}) {
            expectDirectSum(shape, 1, GainUse::Plain, path);
            expectDirectSum(shape, 2, GainUse::Plain, path);
            expectDirectSum(shape, 2, GainUse::Conjugate, path);
        }
    }
}

TEST_P(Convolution, ImagesKeepTheirTypeAndExtraChannels) {
    const Taps kernel = Taps().symmetric();
    for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC2, CV_16SC3, CV_32FC1, CV_32FC4}) {
        for (const cv::Size size : {cv::Size(40, 24), cv::Size(37, 20)}) {
            const cv::Mat image = randomImage(size, type);
            const int planes = std::min(image.channels(), 3);
            const float maximum = image.depth() == CV_32F ? 0.75F : 200;
            const cv::Mat result = onSite(image, size, type, [&](auto site, auto from, auto to) {
                Convolver convolver(site, {size.width, size.height, 1, planes});
                convolver.applyToImage(site, from, to, gainOf(site, convolver, kernel.response(size, 1)), maximum);
            });
            cv::Mat expected = kernel.convolve(image, size.height).reshape(1);
            cv::Mat(cv::min(expected, maximum)).reshape(image.channels()).convertTo(expected, type);
            if (planes < image.channels()) cv::mixChannels(image, expected, {planes, planes});
            EXPECT_TRUE(within(result, expected, image.depth() == CV_32F ? 1e-5 : 1)) << type << ' ' << size;
        }
    }
}

GPUPROC_ON_ROUTES(Convolution, allRoutes());

class FusedColumns : public Convolution {};

TEST_P(FusedColumns, ServeEveryHeightOfFactors2To5) {
    const std::vector<int> widths{16, 20, 27, 30, 36, 64};
    int turn = 0;
    for (int height = 18; height <= 12'000; height = cv::getOptimalDFTSize(height + 1)) {
        if (isEmulated() && height > 400 && height % 1024 != 0 && height % 1080 != 0) continue;
        ++turn;
        expectDirectSum({widths[turn % widths.size()], height}, 1 + turn / 6 % 2, GainUse::Plain,
                        Convolver::Path::Fastest, height <= 3000);
    }
}

TEST_P(FusedColumns, ServeVideoSizes) {
    for (const Shape& shape : std::vector<Shape>{{640, 360, 1, 3},
                                                 {1920, 1080},
                                                 {3840, 2160},
                                                 {2048, 2048},
                                                 {600, 2048},
                                                 {4000, 3000},
                                                 {96, 4320},
                                                 {4096, 4096},
                                                 {2160, 2160},
                                                 {2201, 1024},
                                                 {512, 8192, 1, 3},
                                                 {24, 32'768}}) {
        if (isEmulated() && shape.values() > 1'000'000) continue;
        expectDirectSum(shape, 2, GainUse::Plain, Convolver::Path::Fastest, shape.height <= 3000);
    }
}

GPUPROC_ON_ROUTES(FusedColumns, std::vector<Route>{backendRoutes().back()});

}  // namespace
}  // namespace gpuproc_test
