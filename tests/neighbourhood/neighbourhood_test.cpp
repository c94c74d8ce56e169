// Every filter against OpenCV's, over seeded sizes, types, ROIs, pitches and borders.
#include <opencv2/gpuproc/neighbourhood.hpp>

#include "gpu/portable.hpp"
#include "support/checks.hpp"
#include "support/graph.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using In = cv::InputArray;
using Out = cv::OutputArray;
using On = const gp::Executor&;
using Ours = std::function<void(In, Out, On)>;
using Theirs = std::function<void(const cv::Mat&, cv::Mat&)>;

/// A filter that both libraries spell alike.
#define BOTH(function, ...)                                                   \
    [&](In src, Out dst, On on) { gp::function(src, dst, __VA_ARGS__, on); }, \
        [&](const cv::Mat& src, cv::Mat& dst) { cv::function(src, dst, __VA_ARGS__); }

class Neighbourhood : public RouteTest {
protected:
    /// Calls `check` for several drawn images. Some span tiles across, some down, and some are smaller than a window.
    void forImages(int emulatedCount, const std::function<void()>& check) {
        const int count = emulatedCount * (isEmulated() || !GetParam().needsGpu() ? 1 : 12);
        for (int turn = 0; turn < count && !HasFailure(); ++turn) {
            depth = std::array{CV_8U, CV_16U, CV_8U, CV_16S, CV_32F}[turn % 5];
            const int channels = draw(1, 4);
            const int scale = isEmulated() ? 1 : draw(1, 3);
            const cv::Size size = oneOf<cv::Size>({{draw(450, 1100) * scale / channels, draw(1, 7) * scale},
                                                   {draw(1, 40) * scale, draw(15, 40) * scale},
                                                   {16 * draw(1, 5), draw(1, 20)},
                                                   {draw(1, 6), draw(1, 6)}});
            const bool isWhole = draw(0, 1) == 0;
            const auto margin = [&] { return isWhole ? 0 : oneOf({0, 1, 2, 9}); };
            roi = {{margin(), margin()}, size};
            whole = randomImage({roi.br().x + margin(), roi.br().y + margin()}, CV_MAKETYPE(depth, channels), turn);
            if (depth == CV_32F) whole = whole * 2 - cv::Scalar::all(1);
            border = oneOf<int>({cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT, cv::BORDER_DEFAULT});
            isIsolated = draw(0, 2) == 0;
            SCOPED_TRACE(testing::Message() << "turn " << turn << ": " << cv::typeToString(whole.type()) << roi
                                            << " in " << whole.size() << ", border " << borderType());
            check();
        }
    }

    int draw(int lowest, int highest) { return random.uniform(lowest, highest + 1); }

    template <class T>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[draw(0, int(choices.size()) - 1)];
    }

    cv::Point anchorWithin(cv::Size size) {
        return oneOf<cv::Point>({{-1, -1}, {draw(0, size.width - 1), draw(0, size.height - 1)}});
    }

    int borderType() const { return border | (isIsolated ? cv::BORDER_ISOLATED : 0); }
    bool isSurrounded() const { return !isIsolated && roi.size() != whole.size(); }

    /// The documented bound for sums in float, whose weights add up to `gain` without their signs.
    double floatBound(double gain, int resultDepth) const {
        const double range = depth == CV_8U ? 255 : depth == CV_16U ? 65535 : depth == CV_16S ? 32768 : 1;
        return 1e-6 * range * gain + (resultDepth < CV_32F ? 1 : 0);
    }

    /// The result goes to a new array, to a misaligned ROI, or over the source.
    void expectSame(const Ours& ours, const Theirs& theirs, double tolerance = 0) {
        cv::Mat expected;
        // OpenCV misreads reflected rows around a low ROI, so it is given them as real ones.
        const int rows = roi.height < whole.rows && border >= cv::BORDER_REFLECT ? 150 : 0;
        cv::Mat taller;
        cv::copyMakeBorder(whole, taller, rows, rows, 0, 0, border);
        theirs(taller(roi + cv::Point(0, rows)), expected);
        const bool onDevice = GetParam().needsGpu();
        cv::Mat host = whole.clone();
        const gp::DeviceMat device = onDevice ? gp::DeviceMat(whole) : gp::DeviceMat();
        cv::Mat hostRoi = host(roi);
        cv::cuda::GpuMat deviceRoi = onDevice ? device(roi) : cv::cuda::GpuMat();
        const cv::_OutputArray src = onDevice ? cv::_OutputArray(deviceRoi) : cv::_OutputArray(hostRoi);
        cv::Mat actual;
        if (expected.size() == roi.size() && expected.type() == whole.type() && draw(0, 3) == 0) {
            ours(src, src, executor());
            gp::copy(src, actual);
        } else {
            const Kind kind = onDevice ? oneOf({Kind::DeviceMat, Kind::GpuMatRoi}) : oneOf({Kind::Mat, Kind::MatRoi});
            TestArray dst(kind, expected.size(), expected.type());
            ours(src, dst.array(), executor());
            actual = dst.read();
        }
        ASSERT_EQ(actual.type(), expected.type());
        EXPECT_TRUE(within(actual, expected, tolerance));
    }

    void expectGaussian(cv::Size size, double sigmaX, double sigmaY) {
        SCOPED_TRACE(testing::Message() << size << ", sigmas " << sigmaX << ' ' << sigmaY);
        const bool isExact = (depth == CV_8U || depth == CV_16U) && !isSurrounded();
        expectSame(BOTH(GaussianBlur, size, sigmaX, sigmaY, borderType()), isExact ? 0 : floatBound(1, depth));
    }

    cv::Mat elementOf(cv::Size size) {
        cv::Mat cells = randomImage(size, CV_8U, random.next()) > 140;
        cells.at<uchar>(draw(0, size.height - 1), draw(0, size.width - 1)) = 1;
        return oneOf({cells, cv::getStructuringElement(cv::MORPH_RECT, size),
                      cv::getStructuringElement(cv::MORPH_ELLIPSE, size)});
    }

    cv::Scalar borderValue() { return oneOf({cv::morphologyDefaultBorderValue(), {}, cv::Scalar(200, -3, 7e4, 90.5)}); }

    cv::RNG random{uint64_t(7 + GTEST_FLAG_GET(random_seed))};  // --gtest_random_seed draws other cases
    cv::Mat whole;
    cv::Rect roi;
    int depth = 0;
    int border = 0;
    bool isIsolated = false;
};

TEST_P(Neighbourhood, GaussianBlurIsOpenCvs) {
    forImages(40, [&] {
        const auto side = [&] { return oneOf({1, 3, 5, 7, 9, 15, 17, 37}); };
        const double sigma = oneOf({0.0, 0.1, random.uniform(0.3, 4.0)});
        const cv::Size size = sigma > 0 && draw(0, 2) == 0 ? cv::Size() : cv::Size{side(), side()};
        expectGaussian(size, sigma, oneOf({0.0, 1.7}));
    });
}

TEST_P(Neighbourhood, KernelsMayOutgrowATile) {
    forImages(10, [&] {
        roi.width = std::min(roi.width, 50);
        roi.height = std::min(roi.height, 9);
        expectGaussian(oneOf<cv::Size>({{111, 3}, {255, 1}, {3, 255}, {301, 3}, {3, 301}}), 40, 0);
    });
}

TEST_P(Neighbourhood, BoxFilterIsOpenCvs) {
    forImages(40, [&] {
        const cv::Size size{draw(1, 20), draw(1, 20)};
        const cv::Point anchor = roi.width > 1 && roi.height > 1 ? anchorWithin(size) : cv::Point(-1, -1);
        const int result = oneOf({depth, depth, depth, CV_16S, CV_32F, CV_64F});
        const bool normalize = draw(0, 2) != 0;
        SCOPED_TRACE(testing::Message() << size << anchor << " to " << result << ", normalize " << normalize);
        const bool isExact = normalize ? depth == CV_8U && result == CV_8U && size.area() <= 256
                                       : depth == CV_8U || (depth != CV_32F && size.area() <= 256);
        expectSame(BOTH(boxFilter, result, size, anchor, normalize, borderType()),
                   isExact ? 0 : floatBound(normalize ? 1 : size.area(), result));
    });
}

TEST_P(Neighbourhood, BlurRoundsBytesAsOpenCvDoes) {
    whole = randomImage({64, 16}, CV_8UC1);
    roi = {{}, whole.size()};
    for (const cv::Size size :
         {cv::Size(1, 1), {2, 1}, {1, 2}, {2, 2}, {3, 3}, {2, 3}, {4, 4}, {7, 2}, {16, 16}, {250, 1}, {1, 256}}) {
        expectSame(BOTH(blur, size, cv::Point(-1, -1), cv::BORDER_DEFAULT));
    }
}

TEST_P(Neighbourhood, WhiteStaysWhite) {
    for (const int type : {CV_8UC1, CV_16UC1}) {
        const cv::Mat white(1, 19, type, cv::Scalar(type == CV_8U ? 255 : 65535));
        const auto expectWhite = [&](const Ours& ours) {
            EXPECT_TRUE(identical(run(white, white.size(), type, ours), white));
        };
        for (const cv::Size size : {cv::Size(2, 1), {1, 2}, {3, 1}, {2, 2}, {5, 51}, {16, 16}, {17, 17}}) {
            expectWhite([&](In src, Out dst, On on) { gp::blur(src, dst, size, {-1, -1}, cv::BORDER_DEFAULT, on); });
        }
        expectWhite([](In src, Out dst, On on) { gp::GaussianBlur(src, dst, {}, 3, 0, cv::BORDER_DEFAULT, on); });
    }
}

TEST_P(Neighbourhood, SepFilter2DIsOpenCvs) {
    forImages(30, [&] {
        const cv::Mat across = randomImage({draw(1, 19), 1}, CV_32F, random.next()) - 0.3;
        const cv::Mat down = randomImage({1, draw(1, 19)}, CV_32F, random.next()) - 0.3;
        const cv::Point anchor = anchorWithin({across.cols, down.rows});
        const int result = oneOf({depth, CV_8U, CV_16U, CV_16S, CV_32F, CV_64F});
        SCOPED_TRACE(testing::Message() << across.cols << 'x' << down.rows << anchor << " to " << result);
        const double gain = cv::norm(across, cv::NORM_L1) * cv::norm(down, cv::NORM_L1);
        expectSame(BOTH(sepFilter2D, result, across, down, anchor, 0.75, borderType()), floatBound(gain + 1, result));
    });
}

TEST_P(Neighbourhood, SobelIsOpenCvs) {
    forImages(40, [&] {
        const int side = oneOf<int>({cv::FILTER_SCHARR, 1, 3, 3, 5, 7, 11});
        const int dx = draw(0, side < 0 ? 1 : 2);
        const int dy = side < 0 ? 1 - dx : draw(dx == 0 ? 1 : 0, 2);
        const int result = oneOf({depth, CV_16S, CV_32F, CV_64F});
        const double scale = oneOf({1.0, 1.0, -0.3});
        const double delta = oneOf({0, 128});
        SCOPED_TRACE(testing::Message() << side << ": " << dx << ' ' << dy << " to " << result << " times " << scale);
        const bool isExact = depth == CV_8U && scale == 1 && (side <= 7 || result == CV_16S || result == CV_64F);
        const double gain = side < 0 ? 32 : std::pow(4, std::max(side - 1, 2));
        expectSame(BOTH(Sobel, result, dx, dy, side, scale, delta, borderType()),
                   isExact ? 0 : floatBound(gain + delta, result));
    });
}

TEST_P(Neighbourhood, MedianBlurIsOpenCvs) {
    forImages(20, [&] {
        const int side = oneOf({1, 3, 3, 5, 5, 5});
        SCOPED_TRACE(side);
        expectSame(BOTH(medianBlur, side));
    });
}

TEST_P(Neighbourhood, MorphologyIsOpenCvs) {
    forImages(40, [&] {
        const cv::Mat kernel = draw(0, 7) == 0 ? cv::Mat() : elementOf({draw(1, 7), draw(1, 7)});
        const cv::Point anchor = anchorWithin(kernel.empty() ? cv::Size(3, 3) : kernel.size());
        const int op = draw(cv::MORPH_ERODE, cv::MORPH_BLACKHAT);
        const int iterations = oneOf({0, 1, 1, 1, 2, 4});
        const cv::Scalar value = borderValue();
        SCOPED_TRACE(testing::Message() << "op " << op << " x" << iterations << anchor << value << '\n' << kernel);
        if (op == cv::MORPH_ERODE) expectSame(BOTH(erode, kernel, anchor, iterations, borderType(), value));
        if (op == cv::MORPH_DILATE) expectSame(BOTH(dilate, kernel, anchor, iterations, borderType(), value));
        expectSame(BOTH(morphologyEx, op, kernel, anchor, iterations, borderType(), value));
    });
}

TEST_P(Neighbourhood, ElementsMayOutgrowATile) {
    forImages(10, [&] {
        const cv::Mat kernel = elementOf(oneOf<cv::Size>({{32, 3}, {70, 2}, {2, 67}, {33, 33}}));
        roi.width = std::min(roi.width, kernel.rows == 33 ? 20 : 150);
        const cv::Point anchor = anchorWithin(kernel.size());
        const int op = draw(cv::MORPH_ERODE, cv::MORPH_DILATE);
        expectSame(BOTH(morphologyEx, op, kernel, anchor, 1, borderType(), cv::morphologyDefaultBorderValue()));
    });
}

TEST_P(Neighbourhood, HitOrMissIsOpenCvs) {
    forImages(12, [&] {
        whole = randomImage(whole.size(), CV_8U, random.next());
        cv::Mat1i kernel(3, 2);
        const int lowest = draw(-1, 0);
        random.fill(kernel, cv::RNG::UNIFORM, lowest, lowest < 0 ? draw(1, 2) : 2);
        kernel(1, 1) = lowest < 0 ? -1 : 1;
        const cv::Scalar value = borderValue();
        const int iterations = draw(1, 2);
        expectSame(BOTH(morphologyEx, cv::MORPH_HITMISS, kernel, cv::Point(-1, -1), iterations, borderType(), value));
    });
}

TEST_P(Neighbourhood, PyramidsAreOpenCvs) {
    forImages(30, [&] {
        const double tolerance = depth == CV_32F ? floatBound(1, depth) : 0;
        const int edge = border == cv::BORDER_CONSTANT ? cv::BORDER_WRAP : border;
        const cv::Size half = oneOf<cv::Size>({{}, {std::max(roi.width / 2, 1), roi.height / 2 + 1}});
        expectSame(BOTH(pyrDown, half, edge), tolerance);
        expectSame(BOTH(pyrUp, cv::Size(), cv::BORDER_DEFAULT), tolerance);
    });
}

// OpenCV's releases differ here, so the oracle is its result at the usual size, cut or continued.
TEST_P(Neighbourhood, PyrUpTakesOddSizes) {
    forImages(10, [&] {
        const cv::Size size = roi.size() * 2 + cv::Size{draw(-1, 1), draw(-1, 1)};
        expectSame([&](In src, Out dst, On on) { gp::pyrUp(src, dst, size, cv::BORDER_DEFAULT, on); },
                   [&](const cv::Mat& src, cv::Mat& dst) {
                       cv::Mat twice;
                       cv::pyrUp(src, twice);
                       twice.push_back(twice.row(twice.rows - 2).clone());
                       cv::copyMakeBorder(twice, dst, 0, 0, 0, 1, cv::BORDER_REPLICATE);
                       dst = dst({{}, size});
                   },
                   depth == CV_32F ? floatBound(1, depth) : 0);
    });
}

GPUPROC_ON_ROUTES(Neighbourhood, backendRoutes());

class NeighbourhoodArrays : public RouteTest {};

TEST_P(NeighbourhoodArrays, AnyKindsMix) {
    const cv::Mat image = randomImage({37, 9}, CV_8UC3);
    cv::Mat expected;
    cv::GaussianBlur(image, expected, {5, 5}, 0);
    const auto gaussian = [](In src, Out dst, On on) {
        gp::GaussianBlur(src, dst, {5, 5}, 0, 0, cv::BORDER_DEFAULT | cv::BORDER_ISOLATED, on);
    };
    EXPECT_TRUE(identical(run(image, image.size(), image.type(), gaussian), expected));
    EXPECT_TRUE(identical(runInPlace(image, gaussian), expected));
}

GPUPROC_ON_ROUTES(NeighbourhoodArrays, allRoutes());

class NeighbourhoodOnGpu : public GpuTest {};

TEST_F(NeighbourhoodOnGpu, AGraphReplaysAChainOfFilters) {
    if (isEmulated()) GTEST_SKIP() << "the emulator has no graphs";
    if (!gp::gpu::limits().hasMemoryPools) GTEST_SKIP() << "capturing scratch memory needs pools";
    const gp::Stream stream;
    gp::DeviceMat frame(randomImage({333, 211}, CV_8UC3), stream);
    gp::DeviceMat even;
    gp::DeviceMat odd;
    gp::DeviceMat half;
    const cv::Mat disc = cv::getStructuringElement(cv::MORPH_ELLIPSE, {35, 5});
    const auto enqueue = [&] {
        gp::GaussianBlur(frame, even, {301, 3}, 0.8, 0, cv::BORDER_DEFAULT, stream);
        gp::medianBlur(even, odd, 5, stream);
        gp::morphologyEx(odd, odd, cv::MORPH_TOPHAT, disc, {-1, -1}, 1, cv::BORDER_REPLICATE, {}, stream);
        gp::blur(odd, even, {3, 3}, {-1, -1}, cv::BORDER_DEFAULT, stream);
        gp::pyrDown(even, half, {}, cv::BORDER_DEFAULT, stream);
    };
    enqueue();
    const Graph graph(stream, enqueue);
    cv::Mat expected = randomImage(frame.size(), frame.type(), 2);
    frame.upload(expected, stream);
    graph.replay();

    cv::GaussianBlur(expected, expected, {301, 3}, 0.8);
    cv::medianBlur(expected, expected, 5);
    cv::morphologyEx(expected, expected, cv::MORPH_TOPHAT, disc, {-1, -1}, 1, cv::BORDER_REPLICATE);
    cv::blur(expected, expected, {3, 3});
    cv::pyrDown(expected, expected);
    cv::Mat actual;
    half.download(actual, stream);
    EXPECT_TRUE(identical(actual, expected));
}

TEST(NeighbourhoodArguments, AreRefusedByName) {
    const cv::Mat src = randomImage({8, 6}, CV_8UC3);
    const cv::Mat line(1, 3, CV_32F, cv::Scalar(1));
    const cv::Mat square(3, 3, CV_8U, cv::Scalar(1));
    cv::Mat dst;
    const auto expectRefused = [](const std::function<void()>& call, const char* words) {
        EXPECT_TRUE(refused(call, {words}));
    };
    expectRefused([&] { gp::GaussianBlur(cv::Mat(4, 4, CV_64F), dst, {3, 3}, 0); }, "64F");
    expectRefused([&] { gp::GaussianBlur(src, dst, {4, 3}, 1); }, "ksize is 4x3");
    expectRefused([&] { gp::GaussianBlur(src, dst, {}, 0); }, "ksize is 0x0");
    expectRefused([&] { gp::GaussianBlur(src, dst, {}, NAN); }, "sigmaX");
    expectRefused([&] { gp::GaussianBlur(src, dst, {}, 1e300); }, "sigmaX");
    expectRefused([&] { gp::GaussianBlur(src, dst, {3, 3}, 0, 0, cv::BORDER_WRAP); }, "borderType is 3");
    expectRefused([&] { gp::blur(src, dst, {0, 3}); }, "ksize");
    expectRefused([&] { gp::blur(src, dst, {3, 3}, {3, 0}); }, "anchor");
    expectRefused([&] { gp::boxFilter(src, dst, CV_32S, {3, 3}); }, "ddepth is 4");
    expectRefused([&] { gp::sepFilter2D(src, dst, -1, line, square); }, "kernelY is 3x3");
    expectRefused([&] { gp::sepFilter2D(src, dst, -1, cv::Mat1f(1, 1, NAN), line); }, "kernelX holds NaN");
    expectRefused([&] { gp::Sobel(src, dst, -1, 0, 0); }, "dx and dy");
    expectRefused([&] { gp::Sobel(src, dst, -1, 3, 0); }, "dx and dy");
    expectRefused([&] { gp::Sobel(src, dst, -1, 1, 1, cv::FILTER_SCHARR); }, "FILTER_SCHARR");
    expectRefused([&] { gp::Sobel(src, dst, -1, 1, 0, 33); }, "ksize is 33");
    expectRefused([&] { gp::medianBlur(src, dst, 7); }, "ksize is 7");
    expectRefused([&] { gp::erode(src, dst, square * 0); }, "kernel has no cell");
    expectRefused([&] { gp::dilate(src, dst, square, {-1, -1}, -1); }, "iterations is -1");
    expectRefused([&] { gp::dilate(src, dst, square, {-1, -1}, INT_MAX); }, "iterations");
    expectRefused([&] { gp::morphologyEx(src, dst, 8, square); }, "op is 8");
    expectRefused([&] { gp::morphologyEx(src, dst, cv::MORPH_HITMISS, square); }, "8UC3");
    expectRefused([&] { gp::pyrDown(src, dst, {6, 3}); }, "dstsize is 6x3");
    expectRefused([&] { gp::pyrDown(src, dst, {}, cv::BORDER_CONSTANT); }, "borderType is 0");
    expectRefused([&] { gp::pyrUp(src, dst, {18, 12}); }, "dstsize is 18x12");
    expectRefused([&] { gp::pyrUp(src, dst, {}, cv::BORDER_REPLICATE); }, "borderType is 1");
    EXPECT_TRUE(dst.empty());
}

}  // namespace
}  // namespace gpuproc_test
