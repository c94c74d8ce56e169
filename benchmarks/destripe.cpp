#include <memory>

#include <opencv2/gpuproc/destripe.hpp>

#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

/// A sensor's frame: shading, noise, and an offset on each column.
cv::Mat stripedFrame(cv::Size size, int type) {
    const double unit = CV_MAT_DEPTH(type) == CV_8U ? 1 : 100;
    const int floats = CV_32FC(CV_MAT_CN(type));
    cv::Mat frame =
        4 * randomImage(size, floats) + cv::repeat(20 * randomImage({size.width, 1}, floats), size.height, 1);
    for (int y = 0; y < size.height; ++y) frame.row(y) += cv::Scalar::all(50 + 100.0 * y / size.height);
    frame.convertTo(frame, type, unit);
    return frame;
}

Comparison addPrepared(int type, cv::Size size, const char* suffix, std::optional<double> angle) {
    const size_t bytes = 2 * bytesOf(size, type);
    Comparison comparison("destripe/" + typeName(type) + '/' + nameOf(size) + suffix, bytes);
    return comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        const auto remover = std::make_shared<gp::StripeRemover>(size, type, gp::StripeOptions{angle}, stream);
        const Ring frames(size, type, bytes);
        const cv::Mat frame = stripedFrame(size, type);
        for (int turn = 0; turn == 0 || &frames[turn] != &frames[0]; ++turn) frames[turn].upload(frame, stream);
        return [=, &stream, results = Ring(size, type, bytes)](int turn) {
            remover->apply(frames[turn], results[turn], stream);
        };
    });
}

void addCases() {
    const cv::Size uhd(3840, 2160);
    addPrepared(CV_16UC1, uhd, "", std::nullopt);
    addPrepared(CV_16UC1, uhd, "-columns", 90);
    addPrepared(CV_16UC1, uhd, "-slanted", 80);
    addPrepared(CV_16UC1, {640, 512}, "", std::nullopt);
    addPrepared(CV_8UC3, {1920, 1080}, "", std::nullopt);

    // The function also looks for the angle, and waits for its findings.
    const auto once = [=](gp::Backend backend) {
        return [=]() -> Call {
            return [backend, frame = stripedFrame(uhd, CV_16UC1), dst = cv::Mat()](int) mutable {
                gp::removeStripes(frame, dst, {}, backend);
            };
        };
    };
    Comparison("destripe/16UC1/3840x2160-host", 2 * bytesOf(uhd, CV_16UC1))
        .onHost(kOurs, once(gp::Backend::Cuda), true)
        .onHost("CPU", once(gp::Backend::Cpu));
}

const Suite suite(addCases);

}  // namespace
}  // namespace gpuproc_bench
