#include <opencv2/gpuproc/resize.hpp>

#include "support/comparison.hpp"

#if GPUPROC_WITH_DNN
#include <opencv2/dnn.hpp>
#endif

namespace gpuproc_bench {
namespace {

using Format = gp::PixelFormat;

const cv::Size k1080p(1920, 1080);
constexpr int kFrames = 64;

/// Frames of one format, and the array that holds one.
struct Video {
    Format format = Format::Plain;
    cv::Size size = k1080p;

    int type() const {
        return format == Format::Plain  ? CV_8UC3
               : format == Format::YUYV ? CV_8UC2
               : format == Format::P010 ? CV_16UC1
                                        : CV_8UC1;
    }
    cv::Size arraySize() const {
        const bool hasChromaBelow = format == Format::NV12 || format == Format::I420 || format == Format::P010;
        return {size.width, hasChromaBelow ? size.height * 3 / 2 : size.height};
    }
    size_t bytes() const { return bytesOf(arraySize(), type()); }

    std::vector<gp::VideoFrame> onDevice(int count) const {
        const Ring one(arraySize(), type(), INT_MAX);
        std::vector<gp::VideoFrame> frames;
        frames.reserve(count);
        while (int(frames.size()) < count) frames.emplace_back(format, one[0].clone());
        return frames;
    }
};

void addBlob(const std::string& family, const std::string& suffix, const Video& video, int count, cv::Size size,
             int interpolation = cv::INTER_LINEAR, gp::BlobFit fit = gp::BlobFit::Stretch) {
    const cv::Size flat(size.width, count * 3 * size.height);
    const size_t bytes = count * video.bytes() + bytesOf(flat, CV_16F);
    gp::BlobOptions options;
    options.fit = fit;
    options.depth = CV_16F;
    options.swapRB = true;
    options.mean = {123.675, 116.28, 103.53};
    options.scale = {1 / 58.395, 1 / 57.12, 1 / 57.375};
    options.interpolation = interpolation;
    Comparison(family + "/16F/" + std::to_string(count) + 'x' + nameOf(video.size) + '-' + nameOf(size) + suffix, bytes)
        .onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
            std::vector<std::vector<gp::VideoFrame>> batches(2 * kFrames / count);
            for (auto& batch : batches) batch = video.onDevice(count);
            const Ring blobs({2 * flat.width, flat.height}, CV_8U, bytes);
            return [=, &stream](int turn) {
                gp::blobFromFrames(batches[turn % batches.size()], cv::cuda::GpuMat(flat, CV_16F, blobs[turn].data),
                                   size, options, stream);
            };
        });
}

void addConversion(const std::string& name, const Video& video, int code) {
    const int type = CV_MAKETYPE(CV_MAT_DEPTH(video.type()), 3);
    const size_t bytes = video.bytes() + bytesOf(video.size, type);
    const auto onMats = [=](const auto& convert) -> HostSetup {
        return [=]() -> Call {
            return [=, src = randomImage(video.arraySize(), video.type()), dst = cv::Mat()](int) mutable {
                convert(src, dst);
            };
        };
    };
    Comparison("convert-frame/" + name + '/' + nameOf(video.size), bytes)
        .onDevice(kOurs,
                  [=](const gp::Stream& stream) -> Call {
                      return [&stream, src = video.onDevice(kFrames), dst = Ring(video.size, type, bytes)](int turn) {
                          gp::convertFrame(src[turn % kFrames], dst[turn], stream);
                      };
                  })
        .onHost("Backend::Cpu", onMats([=](const cv::Mat& src, cv::Mat& dst) {
                    gp::convertFrame({video.format, src}, dst, gp::Backend::Cpu);
                }))
        .onHost("cv::cvtColor", onMats([=](const cv::Mat& src, cv::Mat& dst) { cv::cvtColor(src, dst, code); }));
}

void addHostArrays(int count, cv::Size size) {
    const auto onMats = [=](const auto& make) -> HostSetup {
        return [=]() -> Call {
            std::vector<cv::Mat> images{randomImage(k1080p, CV_8UC3)};
            while (int(images.size()) < count) images.push_back(images[0].clone());
            return [=, blob = cv::Mat()](int) mutable { make(images, blob); };
        };
    };
    gp::BlobOptions options;
    options.swapRB = true;
    options.mean = cv::Scalar::all(110);
    options.scale = cv::Scalar::all(1 / 255.);
    const auto on = [&](gp::Backend backend) {
        return onMats(
            [=](const auto& images, cv::Mat& blob) { gp::blobFromImages(images, blob, size, options, backend); });
    };
    Comparison comparison("blob-auto/32F/" + std::to_string(count) + 'x' + nameOf(k1080p) + '-' + nameOf(size),
                          count * (bytesOf(k1080p, CV_8UC3) + bytesOf(size, CV_32FC3)));
    comparison.onHost(kOurs, on(gp::Backend::Auto)).onHost("Backend::Cpu", on(gp::Backend::Cpu));
    comparison.onHost("Backend::Cuda", on(gp::Backend::Cuda), true);
#if GPUPROC_WITH_DNN
    comparison.onHost("cv::dnn", onMats([=](const auto& images, cv::Mat& blob) {
                          cv::dnn::blobFromImages(images, blob, options.scale[0], size, options.mean, true);
                      }));
#endif
}

const Suite suite([] {
    const cv::Size detector(640, 640);
    const cv::Size classifier(224, 224);
    addBlob("blob", "", {}, kFrames, detector);
    addBlob("blob", "", {}, 1, detector);
    addBlob("blob-letterbox", "", {}, kFrames, detector, cv::INTER_LINEAR, gp::BlobFit::Letterbox);
    for (const auto& [suffix, format] : {std::pair("-nv12", Format::NV12),
                                         {"-i420", Format::I420},
                                         {"-p010", Format::P010},
                                         {"-yuyv", Format::YUYV},
                                         {"-bayer", Format::BayerRGGB}}) {
        addBlob("blob", suffix, {format}, kFrames, detector);
    }
    addBlob("blob", "-nv12", {Format::NV12}, 1, detector);
    addBlob("blob", "-nv12-area", {Format::NV12}, kFrames, classifier, cv::INTER_AREA);
    addBlob("blob", "-nv12-pillow-bilinear", {Format::NV12}, kFrames, classifier, gp::INTER_PILLOW_BILINEAR);
    addBlob("blob", "-pillow-bilinear", {}, kFrames, classifier, gp::INTER_PILLOW_BILINEAR);
    addBlob("blob", "-pillow-bicubic", {}, kFrames, classifier, gp::INTER_PILLOW_BICUBIC);
    addBlob("blob", "-pillow-bicubic", {Format::Plain, {1001, 2003}}, kFrames, classifier, gp::INTER_PILLOW_BICUBIC);
    addConversion("nv12", {Format::NV12}, cv::COLOR_YUV2BGR_NV12);
    addConversion("bayer", {Format::BayerRGGB}, cv::COLOR_BayerBG2BGR);
    addHostArrays(1, detector);
    addHostArrays(16, detector);
    addHostArrays(16, classifier);
});

}  // namespace
}  // namespace gpuproc_bench
