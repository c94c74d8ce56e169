#include <opencv2/gpuproc/resize.hpp>

#include "peers/npp_resize.hpp"
#include "support/comparison.hpp"

#if GPUPROC_WITH_CUDAWARPING
#include <opencv2/cudawarping.hpp>
#endif

namespace gpuproc_bench {
namespace {

const cv::Size k1080p(1920, 1080);
const cv::Size k4k(3840, 2160);
const cv::Size k8k(7680, 4320);

struct Case {
    int type;
    cv::Size from;
    cv::Size to;
    int mode = cv::INTER_LINEAR;

    size_t bytes() const { return bytesOf(from, type) + bytesOf(to, type); }
    std::string name() const { return typeName(type) + '/' + nameOf(from) + '-' + nameOf(to); }

    /// `resize(src, dst, stream)` on rotating arrays.
    template <class Resize>
    DeviceSetup rotating(const Resize& resize) const {
        return [*this, resize](const gp::Stream& stream) -> Call {
            return [&stream, resize, src = Ring(from, type, bytes()), dst = Ring(to, type, bytes())](int turn) {
                resize(src[turn], dst[turn], stream);
            };
        };
    }

    template <class Resize>
    HostSetup onMats(Resize resize) const {
        return [*this, resize]() -> Call {
            return [*this, resize, src = randomImage(from, type), dst = cv::Mat()](int) mutable {
                resize(src, dst, to, 0, 0, mode);
            };
        };
    }
};

Comparison besideNpp(const std::string& name, const Case& test) {
    Comparison comparison(name, test.bytes());
    comparison.onDevice(kOurs, test.rotating([test](auto& src, auto& dst, const gp::Stream& stream) {
        gp::resize(src, dst, test.to, 0, 0, test.mode, stream);
    }));
    if (nppServes(test.mode, test.from, test.to)) {
        comparison.onDevice("NPP", test.rotating([test](auto& src, auto& dst, const gp::Stream& stream) {
            nppResize(src, dst, test.mode, stream);
        }));
    }
    return comparison;
}

void openCvResize(const cv::Mat& src, cv::Mat& dst, cv::Size size, double fx, double fy, int mode) {
    cv::resize(src, dst, size, fx, fy, mode);
}

void addHeadlines() {
    for (const Case& test : std::vector<Case>{{CV_8UC3, k1080p, {640, 640}},
                                              {CV_8UC3, k4k, k1080p},
                                              {CV_8UC3, k4k, {2560, 1440}},
                                              {CV_8UC3, k1080p, k4k},
                                              {CV_8UC3, k8k, {5120, 2880}},
                                              {CV_8UC1, k8k, {5120, 2880}},
                                              {CV_32FC1, k8k, {5120, 2880}}}) {
        Comparison comparison = besideNpp("resize/" + test.name(), test);
        comparison.onHost("cv::resize", test.onMats(openCvResize));
#if GPUPROC_WITH_CUDAWARPING
        comparison.onDevice("cv::cuda::resize", test.rotating([test](auto& src, auto& dst, const gp::Stream& stream) {
            static cv::cuda::Stream wrapped;
            if (wrapped.cudaPtr() != stream.handle()) wrapped = cv::cuda::wrapStream(size_t(stream.handle()));
            cv::cuda::resize(src, dst, test.to, 0, 0, test.mode, wrapped);
        }));
#endif
    }
}

/// The odd sizes are dense, so their pitches are odd too.
void addSweep() {
    const std::pair<const char*, int> modes[] = {{"nearest", cv::INTER_NEAREST},    {"linear", cv::INTER_LINEAR},
                                                 {"exact", cv::INTER_LINEAR_EXACT}, {"area", cv::INTER_AREA},
                                                 {"cubic", cv::INTER_CUBIC},        {"lanczos4", cv::INTER_LANCZOS4}};
    const std::pair<cv::Size, cv::Size> shapes[] = {
        {k4k, k1080p}, {{4001, 3001}, {2731, 1999}}, {{1279, 719}, {3001, 1703}}, {k4k, {224, 224}}};
    for (const auto& [name, mode] : modes) {
        for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_32FC1, CV_32FC3}) {
            for (const auto& [from, to] : shapes) {
                const Case test{type, from, to, mode};
                besideNpp(std::string("resize-sweep/") + name + '/' + test.name(), test);
            }
        }
    }
}

void addHostArrays() {
    for (const Case& test : std::vector<Case>{
             {CV_8UC3, {64, 64}, {32, 48}}, {CV_8UC3, {640, 480}, {224, 224}}, {CV_8UC3, k4k, {2560, 1440}}}) {
        Comparison("resize-auto/" + test.name(), test.bytes())
            .onHost(kOurs, test.onMats([](auto&&... arguments) { gp::resize(arguments...); }))
            .onHost("cv::resize", test.onMats(openCvResize));
    }
}

void addBlob(const std::string& name, int count, gp::BlobFit fit) {
    const cv::Size size(640, 640);
    const cv::Size flat(size.width, count * 3 * size.height);
    const size_t bytes = count * bytesOf(k1080p, CV_8UC3) + bytesOf(flat, CV_16F);
    gp::BlobOptions options;
    options.fit = fit;
    options.depth = CV_16F;
    options.swapRB = true;
    options.mean = {123.675, 116.28, 103.53};
    options.scale = {1 / 58.395, 1 / 57.12, 1 / 57.375};
    Comparison(name + "/16F/" + std::to_string(count) + 'x' + nameOf(k1080p) + '-' + nameOf(size), bytes)
        .onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
            const Ring frames(k1080p, CV_8UC3, bytesOf(k1080p, CV_8UC3));  // 68 of them
            std::vector<std::vector<gp::DeviceMat>> batches(64 / count);
            for (int frame = 0; frame < 64; ++frame) batches[frame / count].push_back(frames[frame]);
            const Ring blobs({2 * flat.width, flat.height}, CV_8U, bytes);
            return [=, &stream](int turn) {
                gp::blobFromImages(batches[turn % batches.size()], cv::cuda::GpuMat(flat, CV_16F, blobs[turn].data),
                                   size, options, stream);
            };
        });
}

const Suite suite([] {
    addHeadlines();
    addBlob("blob", 64, gp::BlobFit::Stretch);
    addBlob("blob", 1, gp::BlobFit::Stretch);
    addBlob("blob-letterbox", 64, gp::BlobFit::Letterbox);
    addHostArrays();
    addSweep();
});

}  // namespace
}  // namespace gpuproc_bench
