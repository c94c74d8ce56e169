#include "reliability/subjects.hpp"

#include "reliability/calls.hpp"

namespace gpuproc_test {

using namespace calls;

cv::Mat Subject::resultOf(const cv::Mat& input, Kind kind, const gp::Executor& executor) const {
    cv::Mat result;
    if (kind == Kind::Mat) {
        call(input, result, executor);
        return result;
    }
    const gp::DeviceMat src(input, executor);
    gp::DeviceMat dst;
    call(src, dst, executor);
    dst.download(result, executor);
    return result;
}

cv::Mat Subject::resultOnRois(const cv::Mat& input, const cv::Mat& like, Kind kind,
                              const gp::Executor& executor) const {
    TestArray src(kind, input);
    TestArray dst(kind, like.size(), like.type());
    call(src.array(), dst.array(), executor);
    EXPECT_TRUE(identical(src.read(), input)) << "the input has changed";
    return dst.read();
}

testing::AssertionResult Subject::agrees(const cv::Mat& actual, const cv::Mat& expected) const {
    if (tolerance == kExact || actual.type() != expected.type()) return identical(actual, expected);
    if (expected.depth() < CV_32F) return within(actual, expected, 1);
    const double error = relativeError(actual, expected);
    return testing::AssertionResult(error <= tolerance) << "the relative error is " << error;
}

static std::vector<Subject> listFunctions() {
    const gp::CirculantOptions plain;
    const auto square = [](In src, Out dst, On on) { gp::multiplyCirculant(src, src, dst, {}, on); };
    std::vector<Subject> all = {
        {"resize", CV_8UC3, kExact, resizeBy(0.7, cv::INTER_LINEAR), kLinear | kMayOverlap},
        {"resizeBatch", CV_16UC1, kExact, resizeBatchBy(1.2, cv::INTER_CUBIC), kLinear | kWrapped, "images[0]"},
        {"blobFromImages", CV_8UC3, kExact, blob(CV_32F, gp::BlobLayout::NCHW, gp::BlobFit::Letterbox), kWrapped,
         "images[0]"},
        {"resize as Pillow", CV_8UC3, kExact, resizeBy(0.7, gp::INTER_PILLOW_BICUBIC), kLinear | kMayOverlap},
        {"convertFrame", CV_8UC4, kExact, convertBgra, kMayOverlap, "frame"},
        {"blobFromRegions", CV_16UC1, kExact, regions(gp::PixelFormat::Gray, gp::INTER_PILLOW_BOX, 2), kWrapped,
         "frames[0]"},
        {"dft", CV_32FC1, kRounding, callOf(kDft, gp::DftOptions()), kLinear},
        {"idft", CV_64FC2, kRounding, callOf(kIdft, gp::DftOptions()), kLinear},
        {"fftShift", CV_8UC3, kExact, callOf(gp::fftShift, gp::FftShiftOptions()), kLinear},
        {"ifftShift", CV_64FC1, kExact, callOf(gp::ifftShift, gp::FftShiftOptions()), kLinear},
        {"spectrum", CV_16UC1, kIterated, callOf(gp::spectrum, gp::SpectrumOptions{true})},
        {"bandStop", CV_32FC1, kRounding, bandStop(), kLinear},
        {"highPass", CV_16SC3, kRounding, callOf(gp::highPass, 0.1, gp::BandOptions()), kLinear},
        {"applyFilterMasked", CV_8UC4, kRounding, filterWithHoles, kLinear | kHostOperand},
        {"removePeriodicNoise", CV_32FC1, kIterated, callOf(gp::removePeriodicNoise, gp::PeriodicNoiseOptions()), kSlow,
         "src", periodicNoise},
        {"removeStripes", CV_32FC1, kIterated, callOf(gp::removeStripes, gp::StripeOptions()), kSlow, "src",
         stripedNoise},
        {"packed dft", CV_32FC1, kRounding, packedDft, kLinear},
        {"mulSpectrums", CV_32FC1, kRounding, powerSpectrum, 0, "a"},
        {"filter2D", CV_32FC1, kRounding, filter2D(17), kLinear | kMayOverlap},
        {"matchTemplate", CV_8UC1, kIterated, matchTemplate(8), 0, "image"},
        {"phaseCorrelate", CV_32FC1, kIterated, phaseCorrelate, kWrapped | kHostOperand, "src1"},
        {"walsh", CV_8UC3, kRounding, callOf(gp::walsh, walshOptions(0)), kLinear},
        {"inverseWalsh", CV_32FC1, kRounding, callOf(gp::inverseWalsh, walshOptions(8)), kLinear, "src", wholeBlocks},
        {"keepLargest", CV_32FC1, kExact, callOf(gp::keepLargest, 0.1), 0, "coefficients"},
        {"circulantEigenvalues", CV_32FC1, kRounding, callOf(gp::circulantEigenvalues, plain), kLinear | kLongSides,
         "generator"},
        {"multiplyCirculant", CV_32FC2, kRounding, square, kLongSides, "generator"},
        {"invertCirculant", CV_64FC1, kRounding, callOf(gp::invertCirculant, plain), kLongSides, "generator",
         dominantDiagonal},
        {"solveCirculant", CV_32FC1, kRounding, solveColumns, kLinear | kLongSides | kHostOperand, "b"},
        {"deconvolve by total variation", CV_32FC1, kIterated, deconvolve(briefly(Method::TotalVariation))},
        {"deconvolve by Lucy", CV_16UC1, kIterated, deconvolve(briefly(Method::Lucy))},
        {"deconvolve by Lucy with every option", CV_32FC1, kIterated, deconvolve(steeredLucy())},
        {"deconvolve by Wiener", CV_32FC3, kRounding, deconvolve(briefly(Method::Wiener, Border::Wrap, 0.01)), kLinear},
        {"estimateBlur", CV_8UC1, kIterated, estimateBlur, kWrapped | kSlow, "src", blurredNoise},
        {"RunningDft", CV_16UC1, kRounding, runningDft(3), kLinear | kWrapped | kHostOperand, "frame"},
        {"blobFromImage", CV_8UC1, kExact, blobOfOne, kWrapped, "image"},
        {"blobFromFrames", CV_8UC4, kExact, blobOfBgra, kWrapped, "frames[0]"},
        {"removeStripesMasked", CV_32FC1, kIterated, removeMaskedStripes, kSlow | kHostOperand, "src", stripedNoise},
    };
    // Its thousands of launches take the emulator minutes. It keeps or drops each weight, so rounding may show.
    if (!isEmulated())
        all.push_back({"estimatePsf", CV_8UC1, 0.05, estimatePsf, kWrapped | kSlow, "src", blurredNoise});
    return all;
}

const std::vector<Subject>& everyFunction() {
    static const std::vector<Subject> all = listFunctions();
    return all;
}

const Subject& functionNamed(const std::string& name) {
    const auto& all = everyFunction();
    return all.at(std::find_if(all.begin(), all.end(), [&](auto& one) { return one.name == name; }) - all.begin());
}

std::vector<Subject> preparedObjects(cv::Size size, const gp::Executor& executor) {
    const auto applying = [](auto object) -> Call {
        return [shared = std::make_shared<decltype(object)>(std::move(object))](In src, Out dst, On on) {
            shared->apply(src, dst, on);
        };
    };
    const gp::Response response = gp::Response::bandStop(0.1, 0.2);
    gp::FilterOptions reflected;
    reflected.border = gp::FilterBorder::Reflect;
    std::vector<Subject> objects = {
        {"FrequencyFilter", CV_32FC1, kRounding, applying(gp::FrequencyFilter(size, CV_32FC1, response, {}, executor))},
        {"reflecting FrequencyFilter", CV_8UC3, kRounding,
         applying(gp::FrequencyFilter(size, CV_8UC3, response, reflected, executor))}};
    for (const Method method : {Method::TotalVariation, Method::Wiener, Method::Lucy, Method::Inverse}) {
        const auto options = briefly(method, method == Method::Inverse ? Border::Wrap : Border::Unknown);
        objects.push_back({cv::format("Deconvolver with method %d", int(method)), CV_32FC1, kIterated,
                           applying(gp::Deconvolver(size, CV_32FC1, lopsidedPsf(), options, executor))});
    }
    objects.push_back({"StripeRemover", CV_32FC1, kIterated,
                       applying(gp::StripeRemover(size, CV_32FC1, {90}, executor)), 0, "src", stripedNoise});
    objects.push_back(
        {"LinearFilter", CV_8UC1, kRounding,
         applying(gp::LinearFilter(size, CV_8UC1, -1, kernelOf(17), {-1, -1}, 0, kIsolatedBorder, executor))});
    objects.push_back({"PhaseCorrelator", CV_32FC1, kIterated,
                       applying(gp::PhaseCorrelator(randomImage(size, CV_32FC1), cv::noArray(), {}, executor))});
    const auto matcher =
        std::make_shared<gp::TemplateMatcher>(size, kernelOf(8), cv::TM_CCOEFF_NORMED, cv::noArray(), executor);
    objects.push_back({"TemplateMatcher", CV_32FC1, kIterated,
                       [matcher](In src, Out dst, On on) { matcher->apply(src, dst, 0, on); }});
    return objects;
}

}  // namespace gpuproc_test
