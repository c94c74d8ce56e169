// A prepared Deconvolver. The PSF is not symmetric, so every gain is complex, which is the slower case.
#include <iostream>
#include <memory>
#include <stdexcept>

#include <opencv2/gpuproc/deconvolve.hpp>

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
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
