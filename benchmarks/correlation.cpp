// Prepared convolution and template matching beside NPP, and phase correlation, all of 4K.
#include <opencv2/gpuproc/correlation.hpp>

#include "peers/npp_correlation.hpp"
#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

const cv::Size k4k(3840, 2160);

using Contender = std::function<NppCall(const gp::Stream&)>;

struct Case {
    std::string family;
    int type;
    std::string variant;
    cv::Size resultSize;
    int resultType;

    size_t bytes() const { return bytesOf(k4k, type) + bytesOf(resultSize, resultType); }

    /// `image` takes the place of random pixels.
    DeviceSetup rotating(const Contender& contender, const std::function<cv::Mat()>& image = {}) const {
        return [*this, contender, image](const gp::Stream& stream) -> Call {
            const Ring src(k4k, type, bytes());
            if (image) {
                const gp::DeviceMat pixels(image(), stream);
                for (int turn = 0; turn == 0 || src[turn].data != src[0].data; ++turn)
                    gp::copy(pixels, src[turn], stream);
            }
            return [call = contender(stream), src, dst = Ring(resultSize, resultType, bytes())](int turn) {
                call(src[turn], dst[turn]);
            };
        };
    }

    Comparison time(const Contender& ours, const std::function<cv::Mat()>& image = {}) const {
        Comparison comparison(family + '/' + typeName(type) + '/' + nameOf(k4k) + variant, bytes());
        return comparison.onDevice(kOurs, rotating(ours, image));
    }

    /// NPP is timed only once it has given the result of `same`.
    void timeBesideNpp(const Contender& ours, const Contender& same, const Contender& npp, double tolerance) const {
        Comparison comparison = time(ours);
        if (!GPUPROC_WITH_NPP) return;
        comparison.onDevice("NPP", rotating([=, *this](const gp::Stream& stream) {
                                const Ring image(k4k, type, SIZE_MAX);
                                const auto resultOf = [&](const NppCall& call) {
                                    gp::DeviceMat result(resultSize, resultType);
                                    cv::Mat onHost;
                                    call(image[0], result);
                                    result.download(onHost, stream);
                                    return onHost;
                                };
                                NppCall peer = npp(stream);
                                const double difference =
                                    cv::norm(resultOf(peer), resultOf(same(stream)), cv::NORM_INF);
                                if (!(difference <= tolerance))
                                    CV_Error(cv::Error::StsError, cv::format("NPP differs by %g", difference));
                                return peer;
                            }));
    }
};

Contender filtering(int type, const cv::Mat1f& kernel, int border) {
    return [=](const gp::Stream& stream) -> NppCall {
        const auto filter =
            std::make_shared<gp::LinearFilter>(k4k, type, -1, kernel, cv::Point(-1, -1), 0, border, stream);
        return [filter, &stream](const auto& src, auto& dst) { filter->apply(src, dst, stream); };
    };
}

void addConvolution(int type, int side) {
    const cv::Mat1f kernel = randomImage({side, side}, CV_32F) / (side * side);
    const Case test{"convolve", type, cv::format("-%d", side), k4k, type};
    const Contender ours = filtering(type, kernel, cv::BORDER_DEFAULT);
    if (CV_MAT_CN(type) > 1) return void(test.time(ours));
    test.timeBesideNpp(
        ours, filtering(type, kernel, cv::BORDER_REPLICATE),
        [=](const gp::Stream& stream) { return nppFilter(kernel, stream); }, type == CV_8U ? 1 : 1e-3);
}

Contender matching(const cv::Mat& templ, int method, const cv::Mat& mask = {}, bool findsBest = false) {
    return [=](const gp::Stream& stream) -> NppCall {
        const auto matcher = std::make_shared<gp::TemplateMatcher>(k4k, templ, method, mask, stream);
        return [matcher, findsBest, &stream](const auto& src, auto& dst) {
            findsBest ? matcher->findInto(src, dst, 1, stream) : matcher->apply(src, dst, 0, stream);
        };
    };
}

Case matchCase(int type, int side, const char* variant) {
    return {"match", type, cv::format("-%d-%s", side, variant), k4k - cv::Size(side - 1, side - 1), CV_32F};
}

void addMatch(int type, int side, int method) {
    const cv::Mat templ = randomImage({side, side}, type);
    const Contender ours = matching(templ, method);
    matchCase(type, side, method == cv::TM_CCOEFF_NORMED ? "ccoeff-normed" : "ccorr-normed")
        .timeBesideNpp(
            ours, ours, [=](const gp::Stream& stream) { return nppMatch(k4k, templ, method, stream); }, 1e-2);
}

/// Half of it is so nearly flat that every window there is scored directly: the worst case.
cv::Mat halfNearlyFlat() {
    cv::Mat image;
    cv::resize(randomImage({60, 34}, CV_8U), image, k4k);
    cv::Mat lower = image.rowRange(k4k.height / 2, k4k.height);
    lower.setTo(200).setTo(201, randomImage(lower.size(), CV_8U) == 0);
    return image;
}

void addMatchVariants() {
    constexpr int kSide = 128;
    const cv::Mat templ = randomImage({kSide, kSide}, CV_8U);
    cv::Mat smooth;
    cv::resize(randomImage({3, 3}, CV_8U), smooth, templ.size());
    matchCase(CV_8U, kSide, "masked").time(matching(templ, cv::TM_CCOEFF_NORMED, templ > 50));
    matchCase(CV_8U, kSide, "nearly-flat").time(matching(smooth, cv::TM_CCOEFF_NORMED), halfNearlyFlat);
    matchCase(CV_8UC3, kSide, "ccoeff-normed").time(matching(randomImage(templ.size(), CV_8UC3), cv::TM_CCOEFF_NORMED));
    Case{"match", CV_8U, "-128-best", {3, 1}, CV_32F}.time(matching(templ, cv::TM_CCOEFF_NORMED, {}, true));
}

void addPhase(int type, gp::ShiftMethod method) {
    const Case test{"phase", type, method == gp::ShiftMethod::Accurate ? "-accurate" : "", {3, 1}, CV_64F};
    test.time([=](const gp::Stream& stream) -> NppCall {
        const auto correlator =
            std::make_shared<gp::PhaseCorrelator>(randomImage(k4k, type), cv::noArray(), method, stream);
        return [correlator, &stream](const auto& src, auto& dst) { correlator->apply(src, dst, stream); };
    });
}

void addCases() {
    for (const int type : {CV_8UC1, CV_32FC1}) {
        for (const int side : {3, 5, 7, 11, 13, 31, 127, 255}) addConvolution(type, side);
        for (const int side : {3, 5, 7, 9, 15, 31, 128, 255}) addMatch(type, side, cv::TM_CCOEFF_NORMED);
        for (const int side : {3, 5, 7, 9}) addMatch(type, side, cv::TM_CCORR_NORMED);
        for (const auto method : {gp::ShiftMethod::Centroid, gp::ShiftMethod::Accurate}) addPhase(type, method);
    }
    for (const int side : {3, 127}) addConvolution(CV_8UC3, side);
    addMatchVariants();
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
