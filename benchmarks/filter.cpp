// A prepared band-stop filter beside the hand-written cuFFT pipeline.
#include <cmath>
#include <memory>
#include <stdexcept>

#include <opencv2/gpuproc/filter.hpp>
#include <opencv2/gpuproc/fourier.hpp>

#include "peers/cufft_pipeline.hpp"
#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

gp::Response response() { return gp::Response::bandStop(0.10, 0.14); }

std::shared_ptr<gp::FrequencyFilter> makeFilter(cv::Size size, int type, const gp::Executor& executor) {
    return std::make_shared<gp::FrequencyFilter>(size, type, response(), gp::FilterOptions{}, executor);
}

/// Throws unless the peer gives our result, since only then do their times compare.
std::shared_ptr<CufftPipeline> makePeer(cv::Size size, int type, const gp::Stream& stream) {
    using Pixel = CufftPipeline::Pixel;
    cv::Mat gain;
    gp::ifftShift(response().toImage(size), gain, {}, gp::Backend::Cpu);
    const cv::Mat half = gain.colRange(0, size.width / 2 + 1).clone();
    const int depth = CV_MAT_DEPTH(type);
    const Pixel pixel = depth == CV_8U ? Pixel::U8 : depth == CV_16U ? Pixel::U16 : Pixel::F32;
    auto peer = std::make_shared<CufftPipeline>(size.width, size.height, CV_MAT_CN(type), pixel, half.ptr<float>(),
                                                false, stream.handle());

    const cv::Mat image = randomImage(size, type);
    cv::Mat theirs(size, type);
    cv::Mat ours;
    peer->runPageable(image.data, theirs.data);
    makeFilter(size, type, stream)->apply(image, ours, stream);
    if (!(cv::norm(ours, theirs, cv::NORM_INF) <= (pixel == Pixel::F32 ? 1e-4 : 1))) {
        throw std::runtime_error("the cuFFT pipeline and FrequencyFilter disagree at " + nameOf(size));
    }
    return peer;
}

HostSetup oursOnHostArrays(cv::Size size, int type, gp::Backend backend) {
    return [=]() -> Call {
        return [backend, filter = makeFilter(size, type, backend), src = randomImage(size, type),
                dst = cv::Mat(size, type)](int) mutable { filter->apply(src, dst, backend); };
    };
}

void addDeviceCase(cv::Size size, int type, bool withCpu = false) {
    const size_t bytes = 2 * bytesOf(size, type);
    Comparison comparison("filter/" + typeName(type) + "/" + nameOf(size), bytes);
    comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        return [&stream, filter = makeFilter(size, type, stream), src = Ring(size, type, bytes),
                dst = Ring(size, type, bytes)](int turn) { filter->apply(src[turn], dst[turn], stream); };
    });
    comparison.onDevice("cuFFT", [=](const gp::Stream& stream) -> Call {
        return [peer = makePeer(size, type, stream), src = Ring(size, type, bytes),
                dst = Ring(size, type, bytes)](int turn) { peer->run(src[turn].data, dst[turn].data); };
    });
    if (withCpu) comparison.onHost("CPU", oursOnHostArrays(size, type, gp::Backend::Cpu));
}

void addHostCase(cv::Size size, int type) {
    const auto pageablePeer = [=]() -> Call {
        const auto stream = std::make_shared<gp::Stream>();
        return [stream, peer = makePeer(size, type, *stream), src = randomImage(size, type),
                dst = cv::Mat(size, type)](int) { peer->runPageable(src.data, dst.data); };
    };
    Comparison("filter/host-" + typeName(type) + "/" + nameOf(size), 2 * bytesOf(size, type))
        .onHost(kOurs, oursOnHostArrays(size, type, gp::Backend::Cuda), true)
        .onHost("pageable cuFFT", pageablePeer, true)
        .onHost("CPU", oursOnHostArrays(size, type, gp::Backend::Cpu));
}

/// The search waits for its stream, so it is timed by the clock.
void addPeriodicCase(cv::Size size) {
    const auto on = [size](gp::Backend backend) -> HostSetup {
        return [=]() -> Call {
            cv::Mat_<uint8_t> image = randomImage(size, CV_8UC1) / 4;
            image.forEach([](uint8_t& value, const int* at) {
                value += cvRound(64 + 25 * std::cos(0.7 * at[1] + 0.4 * at[0]) + 12 * std::cos(1.3 * at[0]));
            });
            return [backend, image, dst = cv::Mat()](int) mutable { gp::removePeriodicNoise(image, dst, {}, backend); };
        };
    };
    Comparison("periodic/host-8UC1/" + nameOf(size) + "-2", 2 * bytesOf(size, CV_8UC1))
        .onHost(kOurs, on(gp::Backend::Cuda), true)
        .onHost("CPU", on(gp::Backend::Cpu));
}

void addCases() {
    using Sizes = std::initializer_list<cv::Size>;
    for (const cv::Size size : Sizes{{1920, 1080}, {4096, 4096}, {4000, 3000}, {4001, 3001}}) {
        addDeviceCase(size, CV_32FC1, true);
    }
    for (const cv::Size size : Sizes{{2048, 2048},
                                     {3840, 2160},
                                     {8192, 8192},
                                     {6000, 4000},
                                     {1280, 720},
                                     {640, 480},
                                     {256, 256},
                                     {1215, 1125},
                                     {1792, 1344},
                                     {1021, 1021}}) {
        addDeviceCase(size, CV_32FC1);
    }
    addDeviceCase({3840, 2160}, CV_8UC3, true);
    addHostCase({4096, 4096}, CV_16UC1);
    addPeriodicCase({3840, 2160});
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
