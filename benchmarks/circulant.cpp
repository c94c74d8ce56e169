// Inverting a circulant matrix beside the same work with cv::dft.
#include <stdexcept>

#include <opencv2/gpuproc/circulant.hpp>

#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

/// Random, with a diagonal that keeps it far from singular.
cv::Mat generatorOf(int order) {
    cv::Mat1f generator(randomImage({order, 1}, CV_32F) - 0.5);
    generator(0) += 4 * std::sqrt(float(order));
    return generator;
}

/// A real transform each way, and in between the reciprocal of its packed bins. The order is even.
void invertWithDft(const cv::Mat& generator, cv::Mat1f& spectrum, cv::Mat& inverse) {
    cv::dft(generator, spectrum);
    float* bins = spectrum[0];
    const int last = spectrum.cols - 1;
    bins[0] = 1 / bins[0];
    bins[last] = 1 / bins[last];
    for (int i = 1; i < last; i += 2) {
        const float scale = 1 / (bins[i] * bins[i] + bins[i + 1] * bins[i + 1]);
        bins[i] *= scale;
        bins[i + 1] *= -scale;
    }
    cv::idft(spectrum, inverse, cv::DFT_SCALE | cv::DFT_REAL_OUTPUT);
}

void addCase(int order) {
    const cv::Size size(order, 1);
    const size_t bytes = 2 * bytesOf(size, CV_32F);
    const auto ours = [=](const gp::Stream& stream) -> Call {
        const cv::Mat generator = generatorOf(order);
        const Ring src(size, CV_32F, bytes);
        int turn = 0;
        do src[turn].upload(generator, stream);
        while (src[++turn].data != src[0].data);
        return [&stream, src, dst = Ring(size, CV_32F, bytes)](int at) {
            gp::invertCirculant(src[at], dst[at], {}, stream);
        };
    };
    const auto withDft = [=]() -> Call {
        const cv::Mat generator = generatorOf(order);
        cv::Mat1f spectrum;
        cv::Mat theirs;
        cv::Mat expected;
        invertWithDft(generator, spectrum, theirs);
        gp::invertCirculant(generator, expected);
        if (!(cv::norm(theirs, expected, cv::NORM_L2 | cv::NORM_RELATIVE) < 1e-4)) {
            throw std::runtime_error("cv::dft and invertCirculant disagree");
        }
        return [=](int) mutable { invertWithDft(generator, spectrum, theirs); };
    };
    const auto onCpu = [=]() -> Call {
        return [generator = generatorOf(order), dst = cv::Mat()](int) mutable {
            gp::invertCirculant(generator, dst, {}, gp::Backend::Cpu);
        };
    };
    Comparison("circulant/32F/invert-" + std::to_string(order), bytes)
        .onDevice(kOurs, ours)
        .onHost("cv::dft", withDft)
        .onHost("CPU", onCpu);
}

const Suite kSuite([] { addCase(1 << 22); });

}  // namespace
}  // namespace gpuproc_bench
