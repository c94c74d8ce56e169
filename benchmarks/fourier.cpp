// Real forward transforms, beside cv::dft on the CPU.
#include <opencv2/gpuproc/fourier.hpp>

#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

void addCase(const std::string& name, cv::Size size, gp::DftSpectrum spectrum) {
    const gp::DftOptions options{gp::DftAxes::Both, spectrum};
    const bool half = spectrum == gp::DftSpectrum::Half;
    const cv::Size bins(half ? size.width / 2 + 1 : size.width, size.height);
    const size_t bytes = bytesOf(size, CV_32FC1) + bytesOf(bins, CV_32FC2);
    Comparison comparison("dft/" + name + "/" + nameOf(size), bytes);
    comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        return [&stream, options, src = Ring(size, CV_32FC1, bytes), dst = Ring(bins, CV_32FC2, bytes)](int turn) {
            gp::dft(src[turn], dst[turn], options, stream);
        };
    });
    comparison.onHost("cv::dft", [=]() -> Call {
        return [half, src = randomImage(size, CV_32FC1), dst = cv::Mat()](int) mutable {
            cv::dft(src, dst, half ? 0 : cv::DFT_COMPLEX_OUTPUT);
        };
    });
}

void addCases() {
    addCase("half-32FC1", {4096, 4096}, gp::DftSpectrum::Half);
    addCase("full-32FC1", {1920, 1080}, gp::DftSpectrum::Full);
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
