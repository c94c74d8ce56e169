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

void addSensors() {
    for (const Case& test : {Case{CV_8UC3, {2448, 2048}, {1280, 1071}}, Case{CV_8UC3, {4032, 3024}, {1333, 1000}}}) {
        besideNpp("resize/" + test.name(), test);
    }
}

/// With plain GpuMats, as a program that has its own memory would call it.
void addAlone() {
    const Case test{CV_8UC3, k1080p, {640, 360}};
    const auto onPlainMats = [&](const auto& resize) {
        return test.rotating(
            [resize](const cv::cuda::GpuMat& src, const cv::cuda::GpuMat& dst, const gp::Stream& stream) {
                cv::cuda::GpuMat plain[] = {src, dst};
                resize(plain[0], plain[1], stream);
            });
    };
    std::vector<std::pair<std::string, DeviceSetup>> contenders;
    contenders.emplace_back(kOurs, onPlainMats([](auto& src, auto& dst, const gp::Stream& stream) {
                                gp::resize(src, dst, dst.size(), 0, 0, cv::INTER_LINEAR, stream);
                            }));
    const auto npp = [](auto& src, auto& dst, const gp::Stream& stream) {
        nppResize(src, dst, cv::INTER_LINEAR, stream);
    };
    if (nppServes(test.mode, test.from, test.to)) contenders.emplace_back("NPP", onPlainMats(npp));
    Comparison("resize/" + test.name() + "-alone", test.bytes()).aloneOnDevice(contenders);
}

void addPillow() {
    for (const auto& [name, mode] :
         {std::pair("bilinear", gp::INTER_PILLOW_BILINEAR), {"lanczos", gp::INTER_PILLOW_LANCZOS}}) {
        for (const Case& test : std::vector<Case>{{CV_8UC3, k1080p, {224, 224}, mode},
                                                  {CV_8UC3, k4k, k1080p, mode},
                                                  {CV_8UC4, k1080p, k4k, mode},
                                                  {CV_8UC1, {4001, 3001}, {1333, 1000}, mode},
                                                  {CV_32FC1, k4k, k1080p, mode}}) {
            Comparison(std::string("resize-pillow/") + name + '/' + test.name(), test.bytes())
                .onDevice(kOurs, test.rotating([test](auto& src, auto& dst, const gp::Stream& stream) {
                    gp::resize(src, dst, test.to, 0, 0, test.mode, stream);
                }));
        }
    }
}

/// Backend::Auto beside each side that it could have chosen.
void addHostArrays() {
    const cv::Size k1440p(2560, 1440);
    for (const auto& [suffix, test] : std::vector<std::pair<const char*, Case>>{
             {"", {CV_8UC3, {64, 64}, {32, 48}}},
             {"", {CV_8UC3, {640, 480}, {224, 224}}},
             {"", {CV_8UC3, k4k, k1440p}},
             {"-area", {CV_8UC3, k4k, {224, 224}, cv::INTER_AREA}},
             {"-cubic", {CV_8UC3, k4k, k1440p, cv::INTER_CUBIC}},
             {"-lanczos4", {CV_8UC3, k4k, k1440p, cv::INTER_LANCZOS4}},
             {"-pillow-bicubic", {CV_8UC3, k1080p, {224, 224}, gp::INTER_PILLOW_BICUBIC}}}) {
        const auto on = [&test = test](gp::Backend backend) {
            return test.onMats([backend](auto&&... arguments) { gp::resize(arguments..., backend); });
        };
        Comparison comparison("resize-auto/" + test.name() + suffix, test.bytes());
        comparison.onHost(kOurs, on(gp::Backend::Auto)).onHost("Backend::Cuda", on(gp::Backend::Cuda), true);
        if (test.mode < gp::INTER_PILLOW_NEAREST) {
            comparison.onHost("cv::resize", test.onMats(openCvResize));
        } else {
            comparison.onHost("Backend::Cpu", on(gp::Backend::Cpu));
        }
    }
}

const Suite suite([] {
    addHeadlines();
    addSensors();
    addAlone();
    addPillow();
    addHostArrays();
    addSweep();
});

}  // namespace
}  // namespace gpuproc_bench
