// A prepared Deconvolver. The PSF is not symmetric, so every gain is complex, which is the slower case.
#include <iostream>
#include <memory>
#include <stdexcept>

#include <opencv2/gpuproc/deconvolve.hpp>
#include <opencv2/imgproc.hpp>

#include "peers/cufft_pipeline.hpp"
#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

using Method = gp::DeconvolveMethod;

constexpr int kPsfSide = 21;

std::shared_ptr<gp::Deconvolver> prepare(cv::Size size, int type, const gp::DeconvolveOptions& options,
                                         const gp::Executor& executor) {
    return std::make_shared<gp::Deconvolver>(size, type, randomImage({kPsfSide, kPsfSide}, CV_32F), options, executor);
}

/// The Wiener filter is linear and periodic, so the peer's gain is the spectrum of what it makes of an impulse.
std::shared_ptr<CufftPipeline> makePeer(cv::Size size, const gp::DeconvolveOptions& options, const gp::Stream& stream) {
    const auto deconvolver = prepare(size, CV_32F, options, stream);
    cv::Mat1f impulse = cv::Mat1f::zeros(size);
    impulse(0, 0) = 1;
    deconvolver->apply(impulse, impulse, stream);
    cv::Mat gain;
    cv::dft(impulse, gain, cv::DFT_COMPLEX_OUTPUT);
    const cv::Mat half = gain.colRange(0, size.width / 2 + 1).clone();
    auto peer = std::make_shared<CufftPipeline>(size.width, size.height, 1, CufftPipeline::Pixel::F32,
                                                half.ptr<float>(), true, stream.handle());

    const cv::Mat image = randomImage(size, CV_32F);
    cv::Mat theirs(size, CV_32F);
    cv::Mat ours;
    peer->runPageable(image.data, theirs.data);
    deconvolver->apply(image, ours, stream);
    if (!(cv::norm(ours, theirs, cv::NORM_INF) < 1e-3)) {
        throw std::runtime_error("the cuFFT pipeline and Deconvolver disagree at " + nameOf(size));
    }
    return peer;
}

/// The same periodic iterations, from the same start. It throws unless the results agree.
Call lucyPeer(cv::Size size, const gp::DeconvolveOptions& options, const gp::Stream& stream) {
    const cv::Mat psf = randomImage({kPsfSide, kPsfSide}, CV_32F);
    cv::Mat1f centred = cv::Mat1f::zeros(size);
    for (int y = 0; y < kPsfSide; ++y) {
        for (int x = 0; x < kPsfSide; ++x)
            centred((y + size.height - kPsfSide / 2) % size.height, (x + size.width - kPsfSide / 2) % size.width) =
                psf.at<float>(y, x);
    }
    cv::Mat gain;
    cv::dft(centred / cv::sum(psf)[0], gain, cv::DFT_COMPLEX_OUTPUT);
    const cv::Mat half = gain.colRange(0, size.width / 2 + 1).clone();
    const size_t bytes = 2 * bytesOf(size, CV_32F);
    const Ring src(size, CV_32F, bytes);
    const Ring dst(size, CV_32F, bytes);
    cv::Mat image;
    gp::copy(src[0], image, stream);
    const Call call = [src, dst, options, start = float(cv::mean(image)[0]),
                       peer = std::make_shared<CufftPipeline>(size.width, size.height, 1, CufftPipeline::Pixel::F32,
                                                              half.ptr<float>(), true, stream.handle())](int turn) {
        peer->lucy(src[turn].data, dst[turn].data, start, options.iterations.value_or(0));
    };
    call(0);
    cv::Mat ours;
    cv::Mat theirs;
    gp::copy(dst[0], theirs, stream);
    gp::deconvolve(src[0], ours, psf, options, stream);
    if (!(cv::norm(ours, theirs, cv::NORM_INF) < 1e-3)) throw std::runtime_error("the Lucy peer disagrees");
    return call;
}

Comparison addCase(const std::string& method, cv::Size size, int type, const gp::DeconvolveOptions& options,
                   bool withCpu) {
    const char* border = options.border == gp::DeconvolveBorder::Wrap ? "-wrap" : "";
    const std::string work = options.iterations ? cv::format("-psf%d%s-%d", kPsfSide, border, *options.iterations) : "";
    const size_t bytes = 2 * bytesOf(size, type);
    const std::string name = method + "/" + typeName(type) + "/" + nameOf(size) + work;
    Comparison comparison(name, bytes);
    comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        const auto deconvolver = prepare(size, type, options, stream);
        const double floatImages = double(deconvolver->bytes()) / double(bytesOf(size, CV_32FC(CV_MAT_CN(type))));
        std::cerr << name << cv::format(" holds %.1f times the image as floats\n", floatImages);
        return [&stream, deconvolver, src = Ring(size, type, bytes), dst = Ring(size, type, bytes)](int turn) {
            deconvolver->apply(src[turn], dst[turn], stream);
        };
    });
    if (!withCpu) return comparison;
    return comparison.onHost("CPU", [=]() -> Call {
        return [deconvolver = prepare(size, type, options, gp::Backend::Cpu), src = randomImage(size, type),
                dst = cv::Mat(size, type)](int) mutable { deconvolver->apply(src, dst, gp::Backend::Cpu); };
    });
}

gp::DeconvolveOptions iterated(Method method, int iterations) {
    gp::DeconvolveOptions options;
    options.method = method;
    options.iterations = iterations;
    return options;
}

/// A widefield PSF of 65x65x41. Deep in a sample it is not symmetric.
void addVolume(cv::Size slice, int slices, gp::DeconvolveBorder border) {
    const cv::Size size(slice.width, slice.height * slices);
    const size_t bytes = 2 * bytesOf(size, CV_16U);
    const char* work = border == gp::DeconvolveBorder::Wrap ? "-wrap-30" : "-30";
    const std::string name = "lucy3d/16UC1/" + nameOf(slice) + cv::format("x%d%s", slices, work);
    Comparison(name, bytes).onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        const gp::VolumePsf psf = gp::widefieldPsf({1.4, 520, 1.515, 1.4, 5000}, {65, 65, 200}, {65, 65}, 41);
        gp::DeconvolveOptions options = iterated(Method::Lucy, 30);
        options.border = border;
        options.slices = slices;
        options.psfSlices = psf.slices;
        const auto deconvolver = std::make_shared<gp::Deconvolver>(size, CV_16U, psf.weights, options, stream);
        std::cerr << name << cv::format(" holds %.1f GB\n", double(deconvolver->bytes()) / 1e9);
        gp::DeviceMat src;
        gp::copy(randomImage(size, CV_16U), src, stream);
        return [&stream, deconvolver, src, dst = gp::DeviceMat(size, CV_16U)](int) mutable {
            deconvolver->apply(src, dst, stream);
        };
    });
}

/// Overlapping disks, which have a photo's statistics, blurred along a bent path of 40 pixels.
cv::Mat shakenPhoto(cv::Size size) {
    cv::RNG random(1);
    cv::Mat photo(size, CV_8UC3, cv::Scalar::all(128));
    for (int disk = 0; disk < size.area() / 600; ++disk) {
        const int x = random(size.width);
        const int y = random(size.height);
        const cv::Scalar colour = cv::Scalar::all(random(200)) + cv::Scalar(0, disk % 30, disk % 47);
        cv::circle(photo, {x, y}, cvRound(8 / std::sqrt(random.uniform(0.003, 1.0))), colour, cv::FILLED);
    }
    cv::Mat1f shake = cv::Mat1f::zeros(41, 41);
    cv::polylines(shake, std::vector<cv::Point>{{2, 10}, {15, 30}, {25, 24}, {38, 28}}, false, 1);
    cv::filter2D(photo, photo, -1, shake / cv::sum(shake)[0]);
    return photo + randomImage(size, CV_8UC3) / 64;
}

void addBlind(cv::Size size) {
    Comparison("blind/8UC3/" + nameOf(size), 2 * bytesOf(size, CV_8UC3))
        .onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
            gp::DeviceMat src;
            gp::copy(shakenPhoto(size), src, stream);
            return [&stream, src, dst = gp::DeviceMat()](int) mutable {
                gp::DeconvolveOptions options;
                options.gamma = gp::GAMMA_SRGB;
                cv::Mat psf;
                if (!gp::estimatePsf(src, psf, {{}, options.gamma}, stream).isReliable())
                    throw std::runtime_error("no PSF was found");
                gp::deconvolve(src, dst, psf, options, stream);
            };
        });
}

void addCases() {
    gp::DeconvolveOptions wrapped;
    wrapped.method = Method::Wiener;
    wrapped.border = gp::DeconvolveBorder::Wrap;
    wrapped.strength = 0.01;
    const cv::Size size(4096, 4096);
    const size_t bytes = 2 * bytesOf(size, CV_32F);
    addCase("wiener", size, CV_32FC1, wrapped, true).onDevice(kCufft, [=](const gp::Stream& stream) -> Call {
        return [peer = makePeer(size, wrapped, stream), src = Ring(size, CV_32F, bytes),
                dst = Ring(size, CV_32F, bytes)](int turn) { peer->run(src[turn].data, dst[turn].data); };
    });

    addCase("wiener", {1920, 1080}, CV_32FC1, iterated(Method::Wiener, 12), false);
    addCase("lucy", {2048, 2048}, CV_32FC1, iterated(Method::Lucy, 30), true);
    gp::DeconvolveOptions periodic = iterated(Method::Lucy, 30);
    periodic.border = gp::DeconvolveBorder::Wrap;
    addCase("lucy", {2048, 2048}, CV_32FC1, periodic, false).onDevice(kCufft, [=](const gp::Stream& stream) {
        return lucyPeer({2048, 2048}, periodic, stream);
    });
    addCase("tv", {1920, 1080}, CV_32FC1, iterated(Method::TotalVariation, 50), true);
    addCase("tv", {1920, 1080}, CV_8UC3, iterated(Method::TotalVariation, 50), false);
    addVolume({1024, 1024}, 128, gp::DeconvolveBorder::Wrap);
    addVolume({2048, 2048}, 100, gp::DeconvolveBorder::Unknown);
    addBlind({4032, 3024});
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
