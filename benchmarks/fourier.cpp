// Real forward transforms, beside cuFFT's and cv::dft on the CPU.
#include <stdexcept>

#include <opencv2/gpuproc/fourier.hpp>

#include "peers/cufft_pipeline.hpp"
#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

/// Throws unless the peer gives our result.
std::shared_ptr<CufftPipeline> makePeer(cv::Size size, const gp::DftOptions& options, const gp::Stream& stream) {
    const cv::Mat1f gain(size.height, size.width / 2 + 1, 1);
    auto peer = std::make_shared<CufftPipeline>(size.width, size.height, 1, CufftPipeline::Pixel::F32, gain[0], false,
                                                stream.handle());
    const Ring image(size, CV_32FC1, SIZE_MAX);
    const gp::DeviceMat bins(gain.size(), CV_32FC2);
    cv::Mat ours;
    cv::Mat theirs;
    peer->transform(image[0].data, bins.data);
    gp::dft(image[0], ours, options, stream);
    gp::copy(bins, theirs, stream);
    if (!(cv::norm(ours, theirs, cv::NORM_L2 | cv::NORM_RELATIVE) < 1e-5))
        throw std::runtime_error("cuFFT and dft disagree at " + nameOf(size));
    return peer;
}

void addCase(cv::Size size, gp::DftSpectrum spectrum) {
    const gp::DftOptions options{gp::DftAxes::Both, spectrum};
    const bool half = spectrum == gp::DftSpectrum::Half;
    const cv::Size bins(half ? size.width / 2 + 1 : size.width, size.height);
    const size_t bytes = bytesOf(size, CV_32FC1) + bytesOf(bins, CV_32FC2);
    Comparison comparison("dft/32FC1/" + nameOf(size) + (half ? "-half" : "-full"), bytes);
    comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        return [&stream, options, src = Ring(size, CV_32FC1, bytes), dst = Ring(bins, CV_32FC2, bytes)](int turn) {
            gp::dft(src[turn], dst[turn], options, stream);
        };
    });
    if (half) {
        comparison.onDevice(kCufft, [=](const gp::Stream& stream) -> Call {
            return [peer = makePeer(size, options, stream), src = Ring(size, CV_32FC1, bytes),
                    dst = Ring(bins, CV_32FC2, bytes)](int turn) { peer->transform(src[turn].data, dst[turn].data); };
        });
    }
    comparison.onHost("cv::dft", [=]() -> Call {
        return [half, src = randomImage(size, CV_32FC1), dst = cv::Mat()](int) mutable {
            cv::dft(src, dst, half ? 0 : cv::DFT_COMPLEX_OUTPUT);
        };
    });
}

void addCases() {
    addCase({3840, 2160}, gp::DftSpectrum::Half);
    addCase({4096, 4096}, gp::DftSpectrum::Half);
    addCase({1920, 1080}, gp::DftSpectrum::Full);
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
