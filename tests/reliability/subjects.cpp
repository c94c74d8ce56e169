#include "reliability/subjects.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <opencv2/gpuproc.hpp>

namespace gpuproc_test {
namespace {

using In = cv::InputArray;
using Out = cv::OutputArray;
using On = const gp::Executor&;
using Method = gp::DeconvolveMethod;
using Border = gp::DeconvolveBorder;

constexpr double kExact = 0;
constexpr double kRounding = 1e-5;
constexpr double kIterated = 1e-3;  // rounding errors pass through estimates and several transforms

/// Adapts a function whose arguments are the two arrays, `arguments` and the executor.
template <class Function, class... Arguments>
Call callOf(Function function, const Arguments&... arguments) {
    return [=](In src, Out dst, On on) { function(src, dst, arguments..., on); };
}

using TransformWithOptions = void (*)(In, Out, const gp::DftOptions&, On);
constexpr TransformWithOptions kDft = gp::dft;
constexpr TransformWithOptions kIdft = gp::idft;

cv::Mat wholeBlocks(cv::Size size, int type, uint64_t seed) {
    return randomImage({(size.width + 7) / 8 * 8, (size.height + 7) / 8 * 8}, type, seed);
}

/// A generator whose first value outweighs the rest, so that its matrix is far from singular.
cv::Mat dominantDiagonal(cv::Size size, int type, uint64_t seed) {
    cv::Mat generator = randomImage(size, type, seed);
    generator(cv::Rect(0, 0, 1, 1)) += cv::Scalar(2.0 * size.area());
    return generator;
}

cv::Mat allOnes(cv::Size size, int type, uint64_t /*seed*/) { return cv::Mat::ones(size, type); }

/// A tone to subtract, and one whose phase wanders, to notch out.
cv::Mat periodicNoise(cv::Size size, int type, uint64_t seed) {
    cv::Mat1f image = randomImage(size, type, seed) * 0.01;
    for (int y = 0; y < size.height; ++y) {
        const double wander = 2 * std::sin(2 * CV_PI * y / size.height);
        for (int x = 0; x < size.width; ++x) {
            image(y, x) += 0.2 * std::cos(1.3 * x + 1.6 * y + wander) + 0.1 * std::cos(2.1 * x - 0.9 * y);
        }
    }
    return std::move(image);
}

cv::Mat stripedNoise(cv::Size size, int type, uint64_t seed) {
    return randomImage(size, type, seed) * 0.02 +
           cv::repeat(randomImage({size.width, 1}, type, seed), size.height, 1) * 0.5;
}

/// White paper, of which the top left quarter is printed with dots that grow from left to right.
cv::Mat halftonePage(cv::Size size, int type, uint64_t seed) {
    cv::Mat1f page = 1 - randomImage(size, type, seed) * 0.01;
    for (int y = 0; y < size.height / 2; ++y) {
        for (int x = 0; x < size.width / 2; ++x) {
            page(y, x) = 0.3 + 0.5 * x / size.width + 0.1 * (std::cos(1.5 * x + 0.8 * y) + std::cos(0.8 * x - 1.5 * y));
        }
    }
    return std::move(page);
}

cv::Mat blurredNoise(cv::Size size, int type, uint64_t seed) {
    cv::Mat image;
    cv::blur(randomImage({std::max(size.width, 64), std::max(size.height, 64)}, type, seed), image, {9, 1});
    return image;
}

/// The size for a second operand, which stays small where `src` is about to be refused.
cv::Size operandSize(In src) {
    constexpr int kLongest = 1 << 14;
    const cv::Size size = src.dims() > 2 ? cv::Size() : src.size();
    return size.empty() || size.width > kLongest || size.height > kLongest ? cv::Size(1, 1) : size;
}

Call resizeBy(double factor, int interpolation) {
    return callOf(gp::resize, cv::Size(), factor, factor, interpolation);
}

template <class Array>
void resizeSeveral(In src, Out dst, double factor, int interpolation, size_t count, On on) {
    const cv::Size size = cv::Size2d(operandSize(src)) * factor + cv::Size2d(1, 1);
    std::vector<Array> results;
    std::vector<cv::Size> sizes(count, {5, 3});
    sizes.back() = size;
    gp::resizeBatch(std::vector<cv::_InputArray>(count, src), results, sizes, interpolation, on);
    gp::copy(results.back(), dst, on);
}

/// Linear has one kernel for short batches and another for long ones.
Call resizeBatchBy(double factor, int interpolation) {
    const size_t count = interpolation == cv::INTER_LINEAR ? 9 : 2;
    return [=](In src, Out dst, On on) {
        (src.isGpuMat() ? resizeSeveral<gp::DeviceMat> : resizeSeveral<cv::Mat>)(src, dst, factor, interpolation, count,
                                                                                 on);
    };
}

Call blob(int depth, gp::BlobLayout layout, gp::BlobFit fit) {
    const gp::BlobOptions options{fit, layout, depth, true, {1, 2, 3}, cv::Scalar::all(0.5), {9}, cv::INTER_LINEAR, {}};
    return [=](In src, Out dst, On on) {
        const cv::Size size(37, 41);
        if (dst.isGpuMat() && !dst.empty()) {
            // Only a header that cannot be replaced makes a ROI take the blob.
            return void(gp::blobFromImages({src, src}, std::as_const(dst.getGpuMatRef()), size, options, on));
        }
        if (dst.isGpuMat()) return void(gp::blobFromImages({src, src}, dst, size, options, on));
        cv::Mat tensor;
        gp::blobFromImages({src, src}, tensor, size, options, on);
        const int width = layout == gp::BlobLayout::NCHW ? size.width : size.width * src.channels();
        tensor.reshape(1, {int(tensor.total()) / width, width}).copyTo(dst);
    };
}

void convertBgra(In src, Out dst, On on) { gp::convertFrame({gp::PixelFormat::BGRA, src}, dst, on); }

void convertNv12(In src, Out dst, On on) { gp::convertFrame({gp::PixelFormat::NV12, src}, dst, on); }

/// So many regions, which leave the frame unless they are given.
Call regions(gp::PixelFormat format, int interpolation, size_t count, cv::Rect given = {}) {
    return [=](In src, Out dst, On on) {
        gp::BlobOptions options;
        options.interpolation = interpolation;
        const std::vector<gp::BlobRegion> all(count, {0, given.empty() ? cv::Rect({-3, 2}, operandSize(src)) : given});
        const cv::Size size(13, 11);
        cv::Mat tensor;
        gp::blobFromRegions({{format, src}}, all, tensor, size, options, on);
        gp::copy(tensor.reshape(1, {int(tensor.total()) / size.width, size.width}), dst, on);
    };
}

Call bandStop() { return callOf(gp::bandStop, 0.1, 0.2, gp::BandOptions()); }

void filterWithHoles(In src, Out dst, On on) {
    gp::FilterOptions options;
    options.border = gp::FilterBorder::Reflect;
    gp::applyFilterMasked(src, randomImage(operandSize(src), CV_8U) > 230, dst, gp::Response::lowPass(0.2), options,
                          on);
}

void removeMaskedNoise(In src, Out dst, On on) {
    gp::removePeriodicNoiseMasked(src, randomImage(operandSize(src), CV_8U) > 250, dst, {}, on);
}

void packedDft(In src, Out dst, On on) { gp::dft(src, dst, 0, 0, on); }

void powerSpectrum(In src, Out dst, On on) { gp::mulSpectrums(src, src, dst, 0, true, on); }

cv::Mat kernelOf(int side) { return randomImage({side, side}, CV_32F) / (side * side); }

constexpr int kIsolatedBorder = cv::BORDER_DEFAULT | cv::BORDER_ISOLATED;

Call filter2D(int side) { return callOf(gp::filter2D, -1, kernelOf(side), cv::Point(-1, -1), 0, kIsolatedBorder); }

/// The template is cut down to fit a small image.
Call matchTemplate(int side, bool masked = false) {
    return [=](In src, Out dst, On on) {
        const cv::Size size = (cv::Rect({}, operandSize(src)) & cv::Rect(0, 0, side, side)).size();
        const cv::Mat templ = randomImage(size, CV_MAKETYPE(src.depth() == CV_8U ? CV_8U : CV_32F, 1));
        gp::matchTemplate(src, templ, dst, cv::TM_CCOEFF_NORMED, masked ? randomImage(size, CV_32F) : cv::Mat(), on);
    };
}

void phaseCorrelate(In src, Out dst, On on) {
    const cv::Mat window = randomImage(operandSize(src), CV_32F, 3);
    double response = 0;
    const cv::Point2d shift = gp::phaseCorrelate(src, randomImage(window.size(), CV_32F, 1), window, &response, on);
    gp::copy(cv::Mat1d({shift.x, shift.y, response}), dst, on);
}

void findTemplate(In src, Out dst, On on) {
    gp::TemplateMatcher(src.size(), kernelOf(3), cv::TM_CCOEFF_NORMED, cv::noArray(), on).findInto(src, dst, 2, on);
}

void solveColumns(In src, Out dst, On on) {
    gp::solveCirculant(dominantDiagonal({1, operandSize(src).height}, CV_32F, 1), src, dst, {}, on);
}

gp::DeconvolveOptions briefly(Method method, Border border = Border::Unknown, std::optional<double> strength = {}) {
    gp::DeconvolveOptions options;
    options.method = method;
    options.border = border;
    options.strength = strength;
    options.iterations = 2;
    return options;
}

cv::Mat lopsidedPsf() { return cv::Mat1f({2, 3}, {1, 2, 1, 1, 12, 3}); }

Call deconvolve(const gp::DeconvolveOptions& options) { return callOf(gp::deconvolve, lopsidedPsf(), options); }

void estimateBlur(In src, Out dst, On on) {
    const gp::BlurEstimate blur = gp::estimateBlur(src, on);
    gp::copy(cv::Mat1d({blur.size, blur.confidence}), dst, on);
}

void estimatePsf(In src, Out dst, On on) {
    gp::PsfOptions options;
    options.gamma = gp::GAMMA_SRGB;
    cv::Mat psf;
    gp::estimatePsf(src, psf, options, on);
    const cv::Moments shape = cv::moments(psf);
    gp::copy(cv::Mat1d({std::sqrt(shape.mu20), std::sqrt(shape.mu02)}), dst, on);
}

gp::DeconvolveOptions steeredLucy() {
    gp::DeconvolveOptions options = briefly(Method::Lucy, Border::Unknown, 0.01);
    options.iterations = 3;
    options.accelerate = true;
    options.background = gp::BACKGROUND_AUTO;
    options.gamma = 2.2;
    return options;
}

/// Sums the frame three times over, by each of the ways in.
Call runningDft(int frequencies) {
    return [=](In src, Out dst, On on) {
        gp::RunningDftOptions options;
        options.channels = std::min(src.channels(), 4);
        const auto accumulator = [&](int firstFrame) {
            options.firstFrame = firstFrame;
            const cv::Mat1d values = randomImage({frequencies, 1}, CV_64F);
            gp::RunningDft sums(operandSize(src), {values.begin(), values.end()}, 0.1, options, on);
            sums.add(src, on);
            return sums;
        };
        gp::RunningDft sums = accumulator(0);
        sums.merge(accumulator(1), on);
        cv::Mat exported;
        accumulator(2).exportSums(exported, on);
        sums.mergeSums(exported, 2, 1, on);
        sums.read(frequencies - 1, dst, cv::noArray(), on);
    };
}

/// Takes the image as a stack of frames that are one row high.
Call runningDftOfRows(int frequencies) {
    return [=](In src, Out dst, On on) {
        gp::RunningDft sums({src.cols(), 1}, std::vector<double>(frequencies, 0.13), 1, {}, on);
        sums.addStack(src, src.rows(), on);
        sums.exportSums(dst, on);
    };
}

gp::WalshOptions walshOptions(int block, int depth = CV_32F) {
    gp::WalshOptions options;
    options.block = block;
    options.depth = depth;
    options.norm = gp::WalshNorm::Backward;
    options.padding = gp::WalshPadding::Replicate;
    return options;
}

void fillAndConvert(In src, Out dst, On on) {
    gp::DeviceMat array(src, on);
    array.setTo({1, 2, 3}, randomImage(src.size(), CV_8U) > 100, on).convertTo(dst, CV_32F, 0.5, 3, on);
}

void addResizeTrials(std::vector<Trial>& trials) {
    for (const int type : {CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_16UC1, CV_16SC3, CV_32FC1, CV_64FC1}) {
        for (const int interpolation : {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_LINEAR_EXACT, cv::INTER_AREA,
                                        cv::INTER_CUBIC, cv::INTER_LANCZOS4}) {
            for (const double factor : {1.7, 0.5, 0.7, 0.09}) {
                const std::string how = cv::format(" by %g with interpolation %d", factor, interpolation);
                const cv::Size size = factor > 1 ? cv::Size(43, 7) : cv::Size(94, 22);
                trials.push_back({{"resize" + how, type, kExact, resizeBy(factor, interpolation)}, size});
                if (factor != 0.7) continue;
                trials.push_back({{"resizeBatch" + how, type, kExact, resizeBatchBy(factor, interpolation)}, size});
            }
        }
    }
    for (const int type : {CV_8UC1, CV_8UC3, CV_32FC3}) {
        for (const int depth : {CV_8U, CV_16F, CV_32F}) {
            trials.push_back(
                {{"planar blob", type, kExact, blob(depth, gp::BlobLayout::NCHW, gp::BlobFit::Letterbox)}, {61, 23}});
            trials.push_back(
                {{"packed blob", type, kExact, blob(depth, gp::BlobLayout::NHWC, gp::BlobFit::CenterCrop)}, {61, 23}});
        }
    }
}

void addFrameTrials(std::vector<Trial>& trials) {
    const auto add = [&](gp::PixelFormat format, int type, int interpolation, size_t count) {
        const std::string name = cv::format("%zu regions of format %d by %d", count, int(format), interpolation);
        trials.push_back({{name, type, kExact, regions(format, interpolation, count)}, {38, 30}});
    };
    for (const int type : {CV_8UC1, CV_16UC1, CV_32FC1}) {
        for (const int interpolation : {cv::INTER_NEAREST, cv::INTER_AREA, cv::INTER_CUBIC, cv::INTER_LANCZOS4}) {
            add(gp::PixelFormat::Gray, type, interpolation, 2);
        }
    }
    trials.push_back({{"convertFrame of NV12", CV_8UC1, kExact, convertNv12}, {38, 30}});
    for (const size_t count : {1, 9}) {
        const Call within = regions(gp::PixelFormat::NV12, cv::INTER_LINEAR, count, {1, 1, 37, 19});
        trials.push_back({{"regions within NV12", CV_8UC1, kExact, within}, {38, 30}});
        add(gp::PixelFormat::NV12, CV_8UC1, cv::INTER_LINEAR, count);
        add(gp::PixelFormat::BayerGRBG, CV_8UC1, cv::INTER_LINEAR, count);
        add(gp::PixelFormat::YUYV, CV_8UC2, cv::INTER_LINEAR, count);
        for (int channels = 1; channels <= 4; ++channels) {
            add(gp::PixelFormat::Plain, CV_8UC(channels), gp::INTER_PILLOW_BICUBIC, count);
        }
    }
    for (const int type : {CV_16UC1, CV_16SC2, CV_32FC3, CV_64FC1}) {
        trials.push_back({{"Pillow's passes", type, kExact, resizeBy(0.7, gp::INTER_PILLOW_BILINEAR)}, {38, 30}});
    }
    const Call toOneRow = callOf(gp::resize, cv::Size(2, 1), 0, 0, gp::INTER_PILLOW_BOX);
    trials.push_back({{"Pillow's passes", CV_8UC4, kExact, toOneRow}, {9000, 2}});
}

void addSpectralTrials(std::vector<Trial>& trials) {
    for (const int depth : {CV_8U, CV_16U, CV_16S, CV_32F}) {
        for (int channels = 1; channels <= 4; ++channels) {
            trials.push_back({{"bandStop", CV_MAKETYPE(depth, channels), kRounding, bandStop()}, {20, 12}});
        }
    }
    gp::BandOptions capped;
    capped.maximum = 0.6;
    trials.push_back({{"capped", CV_32FC1, kRounding, callOf(gp::lowPass, 0.2, capped)}, {20, 12}});
    // Each radix of the row and column kernels, two to four passes, padded lines, and a side that only an Fft takes.
    const std::vector<cv::Size> sizes{{45, 135}, {38, 80}, {64, 72}, {77, 91},  {34, 46},  {58, 62},   {74, 82},
                                      {86, 94},  {53, 67}, {512, 6}, {6, 4032}, {2401, 4}, {12, 2000}, {1, 30}};
    gp::FilterOptions reflected;
    reflected.border = gp::FilterBorder::Reflect;
    for (const cv::Size size : sizes) {
        trials.push_back({functionNamed("bandStop"), size});
        trials.push_back(
            {{"reflected", CV_32FC1, kRounding, callOf(gp::applyFilter, gp::Response::stripes(30, 0.1), reflected)},
             size});
    }
    // No row kernel takes the solvers' steps at a prime width.
    for (const Method method : {Method::TotalVariation, Method::Lucy}) {
        trials.push_back({{"deconvolve", CV_32FC1, kIterated, deconvolve(briefly(method, Border::Wrap))}, {53, 12}});
    }
    gp::DeconvolveOptions steered = steeredLucy();
    steered.border = Border::Wrap;
    trials.push_back({{"deconvolve", CV_32FC1, kIterated, deconvolve(steered)}, {53, 12}});
    trials.push_back(
        {{"idft", CV_32FC2, kRounding, callOf(kIdft, gp::DftOptions{{}, gp::DftSpectrum::Half})}, {16'001, 2}});
    for (const int depth : {CV_32F, CV_64F}) {
        for (const gp::DftAxes axes : {gp::DftAxes::Both, gp::DftAxes::Columns}) {
            const gp::DftOptions options{axes, gp::DftSpectrum::Full, true, 3, true};
            trials.push_back({{"real dft", depth, kRounding, callOf(kDft, options)}, {11, 15}});
            trials.push_back({{"complex dft", CV_MAKETYPE(depth, 2), kRounding, callOf(kDft, options)}, {11, 15}});
            trials.push_back({{"real idft", CV_MAKETYPE(depth, 2), kRounding, callOf(kIdft, options)}, {11, 15}});
        }
        const gp::CirculantOptions singular{gp::CirculantForm::FirstRow, gp::IfSingular::LeastSquares, {}};
        trials.push_back(
            {{"pseudo-inverse", depth, kRounding, callOf(gp::invertCirculant, singular), 0, "", allOnes}, {11, 15}});
        trials.push_back({{"solveCirculant", depth, kRounding, solveColumns}, {11, 15}});
    }
    for (const Method method : {Method::TotalVariation, Method::Wiener, Method::Lucy, Method::Inverse}) {
        const std::string name = cv::format("deconvolve with method %d", int(method));
        trials.push_back({{name, CV_8UC4, kIterated, deconvolve(briefly(method))}, {22, 13}});
        trials.push_back(
            {{name + ", wrapped", CV_32FC1, kIterated, deconvolve(briefly(method, Border::Wrap))}, {21, 12}});
    }
    gp::DeconvolveOptions settled = briefly(Method::TotalVariation);
    settled.iterations = 13;
    trials.push_back(
        {{"deconvolve until the noise is measured again", CV_8UC1, kIterated, deconvolve(settled)}, {22, 13}});
    gp::DeconvolveOptions tiled = briefly(Method::Lucy);
    tiled.memoryLimit = 1300 << 10;
    trials.push_back({{"deconvolve in tiles", CV_32FC1, kIterated, deconvolve(tiled)}, {300, 6}});
    gp::DeconvolveOptions volume = briefly(Method::Lucy);
    volume.slices = 3;
    trials.push_back({{"deconvolve a volume", CV_16UC1, kIterated, deconvolve(volume)}, {9, 21}});
}

void addCorrelationTrials(std::vector<Trial>& trials) {
    for (const int type : {CV_8UC1, CV_16UC2, CV_16SC1, CV_32FC3, CV_64FC1}) {
        for (const int side : {3, 7}) trials.push_back({{"filter2D", type, kRounding, filter2D(side)}, {9, 45}});
    }
    for (const int type : {CV_8UC1, CV_32FC1}) {
        for (const int side : {3, 8})
            trials.push_back({{"matchTemplate", type, kIterated, matchTemplate(side)}, {20, 12}});
    }
    for (const int type : {CV_8UC1, CV_16UC1, CV_16SC1, CV_32FC1}) {
        for (const int side : {3, 5})
            trials.push_back({{"aligned filter2D", type, kRounding, filter2D(side)}, {12, 9}});
    }
    trials.push_back({{"filter2D in double", CV_64FC1, kRounding, filter2D(17)}, {9, 7}});
    trials.push_back({{"matchTemplate with a mask", CV_8UC1, kIterated, matchTemplate(5, true)}, {20, 12}});
    trials.push_back({{"TemplateMatcher::findInto", CV_32FC1, kRounding, findTemplate}, {20, 12}});
    trials.push_back({{"phaseCorrelate through an Fft", CV_32FC1, kIterated, phaseCorrelate}, {20, 1}});
    trials.push_back({{"packed dft", CV_64FC1, kRounding, packedDft}, {6, 5}});
    trials.push_back({{"mulSpectrums", CV_64FC2, kRounding, powerSpectrum}, {6, 5}});
}

void addSumTrials(std::vector<Trial>& trials) {
    for (const int depth : {CV_32S, CV_32F, CV_64F}) {
        for (const int type : {CV_8UC1, CV_8UC3}) {
            trials.push_back({{"walsh", type, kRounding, callOf(gp::walsh, walshOptions(0, depth))}, {121, 250}});
        }
    }
    for (const int depth : {CV_8U, CV_16U, CV_16S, CV_32F}) {
        for (const int frequencies : {2, 9}) {
            trials.push_back({{"RunningDft of rows", depth, kRounding, runningDftOfRows(frequencies)},
                              {frequencies == 2 ? 36 : 37, 43}});
        }
    }
}

}  // namespace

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

std::vector<Trial> kernelTrials() {
    std::vector<Trial> trials;
    for (const Subject& subject : everyFunction()) {
        const cv::Size size = subject.is(kSlow) ? cv::Size(96, 90) : cv::Size(37, 29);
        // So wide that it has to choose where to look.
        trials.push_back({subject, subject.name == "estimatePsf" ? cv::Size(840, 64) : size});
    }
    trials.push_back({{"setTo and convertTo", CV_8UC3, kExact, fillAndConvert}, {37, 29}});
    trials.push_back(
        {{"a halftone with holes", CV_32FC1, kIterated, removeMaskedNoise, 0, "src", halftonePage}, {96, 96}});
    addResizeTrials(trials);
    addFrameTrials(trials);
    addSpectralTrials(trials);
    addCorrelationTrials(trials);
    addSumTrials(trials);
    return trials;
}

}  // namespace gpuproc_test
