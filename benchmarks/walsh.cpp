#include <cstring>

#include <opencv2/gpuproc/walsh.hpp>

#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

/// `size` is of the whole array.
Comparison addCase(const std::string& variant, cv::Size size, int type, const gp::WalshOptions& options = {}) {
    const cv::Size image(size.width, size.height / options.count);
    const cv::Size padded = gp::walshSize(image, options);
    const cv::Size dstSize(padded.width, padded.height * options.count);
    const int dstType = CV_MAKETYPE(options.depth, CV_MAT_CN(type));
    const size_t bytes = bytesOf(size, type) + bytesOf(dstSize, dstType);
    Comparison comparison("walsh/" + typeName(type) + '/' + nameOf(image) + variant, bytes);
    return comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        return [=, &stream, src = Ring(size, type, bytes), dst = Ring(dstSize, dstType, bytes)](int turn) {
            gp::walsh(src[turn], dst[turn], options, stream);
        };
    });
}

/// Times `work(src, dst)` on the host, with the pages of both already touched.
template <class Work>
HostSetup onHostImages(int side, const Work& work) {
    return [=]() -> Call {
        cv::Mat src = cv::repeat(randomImage({side, 256}, CV_32F), side / 256, 1);
        return [=, dst = src.clone()](int) mutable { work(src, dst); };
    };
}

template <class Value>
gp::WalshOptions with(Value gp::WalshOptions::*field, Value value, gp::WalshOptions options = {}) {
    options.*field = value;
    return options;
}

void addCases() {
    using Options = gp::WalshOptions;
    const auto onCpu = [](const cv::Mat& src, cv::Mat& dst) { gp::walsh(src, dst, {}, gp::Backend::Cpu); };
    const auto copy = [](const cv::Mat& src, cv::Mat& dst) { std::memcpy(dst.data, src.data, src.rows * src.step); };
    for (int side = 256; side <= 16384; side *= 2) {
        addCase("", {side, side}, CV_32F).onHost("CPU", onHostImages(side, onCpu));
    }
    const cv::Size large(4096, 4096);
    Comparison("walsh/cpu-32FC1/4096x4096", 2 * bytesOf(large, CV_32F))
        .onHost(kOurs, onHostImages(large.width, onCpu))
        .onHost("memcpy", onHostImages(large.width, copy));

    addCase("-block8", large, CV_32F, with(&Options::block, 8));
    addCase("-block64", large, CV_32F, with(&Options::block, 64));
    addCase("-natural", large, CV_32F, with(&Options::order, gp::WalshOrder::Natural));
    addCase("-dyadic", large, CV_32F, with(&Options::order, gp::WalshOrder::Dyadic));
    addCase("-rows", large, CV_32F, with(&Options::axes, gp::WalshAxes::Rows));
    addCase("-columns", large, CV_32F, with(&Options::axes, gp::WalshAxes::Columns));
    addCase("", {32768, 512}, CV_32F);
    addCase("", {512, 32768}, CV_32F);
    addCase("-batch1024", {128, 128 * 1024}, CV_32F, with(&Options::count, 1024));

    const cv::Size medium(2048, 2048);
    for (const int type : {CV_8UC1, CV_16UC1, CV_32FC2, CV_32FC3, CV_32FC4}) addCase("", medium, type);
    addCase("", medium, CV_64F, with(&Options::depth, CV_64F));
    addCase("-exact", medium, CV_8U, with(&Options::depth, CV_32S, with(&Options::norm, gp::WalshNorm::Backward)));
    addCase("-padded", {1920, 1080}, CV_8UC3, with(&Options::padding, gp::WalshPadding::Replicate));
    addCase("-block8", {3840, 2160}, CV_8UC3, with(&Options::block, 8));
}

const Suite suite(addCases);

}  // namespace
}  // namespace gpuproc_bench
