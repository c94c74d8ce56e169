#include <cmath>
#include <thread>

#include <opencv2/gpuproc/filter.hpp>
#include <opencv2/imgproc.hpp>

#include "support/checks.hpp"
#include "support/graph.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using gp::FilterShape;
using gp::Response;
using GainAt = std::function<double(double fx, double fy)>;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// The real part of the full complex filter, by cv::dft in double.
cv::Mat filterInDouble(const cv::Mat& image, const GainAt& gain) {
    const auto frequency = [](int bin, int n) { return double(2 * bin < n ? bin : bin - n) / n; };
    std::vector<cv::Mat> planes;
    cv::split(image, planes);
    for (cv::Mat& plane : planes) {
        cv::Mat_<cv::Vec2d> bins;
        plane.convertTo(plane, CV_64F);
        cv::merge(std::vector<cv::Mat>{plane, cv::Mat::zeros(plane.size(), CV_64F)}, bins);
        cv::dft(bins, bins);
        for (int y = 0; y < bins.rows; ++y) {
            for (int x = 0; x < bins.cols; ++x) bins(y, x) *= gain(frequency(x, bins.cols), frequency(y, bins.rows));
        }
        cv::idft(bins, bins, cv::DFT_SCALE);
        cv::extractChannel(bins, plane, 0);
    }
    cv::Mat result;
    cv::merge(planes, result);
    return result;
}

double butterworth(double u) { return 1 / (1 + std::pow(u, 4)); }

Response testBand() { return Response::bandStop(0.10, 0.14); }

double testBandGain(double fx, double fy) {
    const double f = std::hypot(fx, fy);
    return 1 - butterworth((f * f - 0.10 * 0.14) / (f * 0.04));
}

cv::Mat channelOf(const cv::Mat& image, int channel) {
    cv::Mat plane;
    cv::extractChannel(image, plane, channel);
    return plane;
}

/// Floats are within 1e-5 overall. Integers are the exact result saturated and rounded, give or take float's error.
testing::AssertionResult matches(const cv::Mat& actual, const cv::Mat& exact) {
    if (actual.depth() == CV_32F) {
        const double error = relativeError(actual, exact);
        return error < 1e-5 ? testing::AssertionSuccess() : testing::AssertionFailure() << "relative error " << error;
    }
    const double low = actual.depth() == CV_16S ? -32768 : 0;
    const double high = actual.depth() == CV_8U ? 255 : low + 65535;
    const cv::Mat capped = cv::min(exact.reshape(1), high);
    return within(actual.reshape(1), cv::max(capped, low), 0.5 + 2e-6 * (high - low));
}

class Filter : public RouteTest {
protected:
    static cv::Mat filtered(const cv::Mat& image, const Response& response, const gp::FilterOptions& options = {}) {
        const int type = options.depth < 0 ? image.type() : CV_MAKETYPE(options.depth, image.channels());
        return run(image, image.size(), type,
                   [&](auto in, auto out, auto executor) { gp::applyFilter(in, out, response, options, executor); });
    }

    static cv::Mat masked(const cv::Mat& image, const cv::Mat& invalid, const Response& response) {
        TestArray mask = source(invalid);
        return run(image, image.size(), image.type(), [&](auto in, auto out, auto executor) {
            gp::applyFilterMasked(in, mask.array(), out, response, {}, executor);
        });
    }
};

TEST_P(Filter, EveryTypeMatchesTheOracle) {
    gp::FilterOptions options;
    options.alpha = gp::FilterAlpha::None;
    for (const int depth : {CV_8U, CV_16U, CV_16S, CV_32F}) {
        for (int channels = 1; channels <= 4; ++channels) {
            const cv::Mat image =
                randomImage(channels % 2 == 0 ? cv::Size(37, 21) : cv::Size(40, 24), CV_MAKETYPE(depth, channels));
            EXPECT_TRUE(matches(filtered(image, testBand(), options), filterInDouble(image, testBandGain)))
                << cv::typeToString(image.type());
        }
    }
}

TEST_P(Filter, EverySizeMatchesTheOracle) {
    // A notch near the highest frequency is not symmetric there, which a half spectrum must make up for.
    const Response response = testBand() * Response::notch(0.45, 0.4, 0.15);
    const auto gain = [](double fx, double fy) {
        return testBandGain(fx, fy) * (1 - butterworth(std::hypot(fx - 0.45, fy - 0.4) / 0.15)) *
               (1 - butterworth(std::hypot(fx + 0.45, fy + 0.4) / 0.15));
    };
    std::vector<cv::Size> sizes{{1, 1}, {1, 9}, {8, 1}, {2, 2}, {3, 2}, {64, 64}, {45, 60}, {101, 53}};
    cv::RNG random(3);
    for (int i = 0; i < 4; ++i) sizes.emplace_back(random.uniform(2, 70), random.uniform(2, 70));
    for (const cv::Size size : sizes) {
        const cv::Mat image = randomImage(size, CV_32FC1);
        EXPECT_TRUE(matches(filtered(image, response), filterInDouble(image, gain))) << size;
    }
}

TEST_P(Filter, NamedFunctionsPassOnTheirShape) {
    const cv::Mat image = randomImage({30, 20}, CV_32FC1);
    const auto expect = [&](const auto& call, const GainAt& gain) {
        EXPECT_TRUE(matches(run(image, image.size(), image.type(), call), filterInDouble(image, gain)));
    };
    gp::BandOptions options;
    expect([&](auto in, auto out, auto on) { gp::bandStop(in, out, 0.10, 0.14, options, on); }, testBandGain);
    options.order = 3;
    expect([&](auto in, auto out, auto on) { gp::lowPass(in, out, 0.2, options, on); },
           [](double fx, double fy) { return 1 / (1 + std::pow(std::hypot(fx, fy) / 0.2, 6)); });
    options.shape = FilterShape::Gaussian;
    expect([&](auto in, auto out, auto on) { gp::highPass(in, out, 0.2, options, on); },
           [](double fx, double fy) { return 1 - std::exp2(-(fx * fx + fy * fy) / 0.04); });
    options.shape = FilterShape::Ideal;  // with bins right on both edges
    expect([&](auto in, auto out, auto on) { gp::bandPass(in, out, 0.1, 0.25, options, on); },
           [](double fx, double fy) { return std::abs(std::hypot(fx, fy) - 0.175) < 0.075 + 1e-9 ? 1 : 0; });
}

TEST_P(Filter, OneSidedGainGivesTheRealPartAtEverySize) {
    for (const cv::Size size : {cv::Size(16, 16), cv::Size(15, 16), cv::Size(16, 15), cv::Size(21, 13)}) {
        const cv::Mat image = randomImage(size, CV_32FC1);
        cv::Mat gains = randomImage(size, CV_32FC1, 2);
        gains.colRange(0, size.width / 2) = 0;
        const auto gain = [&](double fx, double fy) {
            return gains.at<float>(cvRound(fy * size.height) + size.height / 2,
                                   cvRound(fx * size.width) + size.width / 2);
        };
        EXPECT_TRUE(matches(filtered(image, Response::fromImage(source(gains).array())), filterInDouble(image, gain)))
            << size;
    }
}

TEST_P(Filter, ReflectEqualsASpatialFilterWithThatBorder) {
    const cv::Mat image = randomImage({41, 30}, CV_32FC2);
    const double sigma = 2.5;
    gp::FilterOptions options;
    options.border = gp::FilterBorder::Reflect;
    const Response gaussian = Response::lowPass(std::sqrt(std::log(2) / 2) / (CV_PI * sigma), FilterShape::Gaussian);
    cv::Mat expected;
    cv::GaussianBlur(image, expected, {31, 31}, sigma, sigma, cv::BORDER_REFLECT);
    EXPECT_TRUE(matches(filtered(image, gaussian, options), expected));
}

TEST_P(Filter, ReflectEqualsFilteringTheMirroredImageWithAnyResponse) {
    gp::FilterOptions options;
    options.border = gp::FilterBorder::Reflect;
    for (const Response& response :
         {testBand(), Response::stripes(90, 0.05), Response::stripes(25, 0.05) * Response::notch(0.3, -0.2, 0.1)}) {
        for (const cv::Size size :
             {cv::Size(1, 7), cv::Size(2, 2), cv::Size(24, 18), cv::Size(15, 53), cv::Size(67, 34)}) {
            const cv::Mat image = randomImage(size, CV_32FC2);
            cv::Mat mirrored;
            cv::copyMakeBorder(image, mirrored, 0, size.height, 0, size.width, cv::BORDER_REFLECT);
            const cv::Mat exact = filterInDouble(mirrored, [&](double fx, double fy) { return response.gain(fx, fy); });
            EXPECT_TRUE(matches(filtered(image, response, options), exact({{}, size}))) << response.toString() << size;
        }
    }
}

TEST_P(Filter, IsLinearAndComposes) {
    const cv::Mat a = randomImage({36, 25}, CV_32FC1, 1);
    const cv::Mat b = randomImage({36, 25}, CV_32FC1, 2);
    const Response stripes = Response::stripes(30, 0.02);
    EXPECT_TRUE(matches(filtered(3 * a - b, stripes), 3 * filtered(a, stripes) - filtered(b, stripes)));
    EXPECT_TRUE(matches(filtered(a, stripes * testBand()), filtered(filtered(a, stripes), testBand())));
    EXPECT_TRUE(matches(filtered(a, Response::lowPass(0.2)) + filtered(a, Response::highPass(0.2)), a));
    EXPECT_TRUE(matches(filtered(a, Response()), a));
}

TEST_P(Filter, AlphaPassesThroughUncapped) {
    for (const auto border : {gp::FilterBorder::Wrap, gp::FilterBorder::Reflect}) {
        for (const int channels : {2, 4}) {
            gp::FilterOptions options;
            options.border = border;
            options.maximum = 200;
            if (channels == 2) options.alpha = gp::FilterAlpha::Last;
            const cv::Mat image = randomImage({24, 18}, CV_8UC(channels));
            const cv::Mat result = filtered(image, testBand(), options);
            EXPECT_TRUE(identical(channelOf(result, channels - 1), channelOf(image, channels - 1)));
            EXPECT_TRUE(within(channelOf(result, 0), filtered(channelOf(image, 0), testBand(), options), 1));
        }
    }
}

TEST_P(Filter, MaximumCapsRinging) {
    cv::Mat edge(24, 32, CV_16UC1, cv::Scalar(0));
    edge.colRange(8, 24) = 4095;
    const cv::Mat exact = filterInDouble(edge, testBandGain);
    ASSERT_GT(cv::norm(exact, cv::NORM_INF), 4200);
    gp::FilterOptions options;
    options.maximum = 4095;
    EXPECT_TRUE(matches(filtered(edge, testBand(), options), cv::min(exact, 4095)));
}

TEST_P(Filter, DepthChangesAndValuesStay) {
    const cv::Mat image = randomImage({27, 20}, CV_8UC3);
    const cv::Mat exact =
        filterInDouble(image, [](double fx, double fy) { return 1 - butterworth(std::hypot(fx, fy) / 0.1); });
    for (const int depth : {CV_16U, CV_16S, CV_32F}) {
        gp::FilterOptions options;
        options.depth = depth;
        EXPECT_TRUE(matches(filtered(image, Response::highPass(0.1), options), exact)) << depth;
    }
}

TEST_P(Filter, WorksInPlace) {
    const cv::Mat image = randomImage({32, 30}, CV_16UC4);
    for (const auto border : {gp::FilterBorder::Wrap, gp::FilterBorder::Reflect}) {
        gp::FilterOptions options;
        options.border = border;
        const auto call = [&](auto in, auto out, auto on) { gp::applyFilter(in, out, testBand(), options, on); };
        EXPECT_TRUE(within(runInPlace(image, call), filtered(image, testBand(), options), 1));
    }
}

TEST_P(Filter, HolesReachNoOtherPixelAndStay) {
    cv::Mat_<cv::Vec2f> scene(45, 51);
    for (int y = 0; y < scene.rows; ++y) {
        for (int x = 0; x < scene.cols; ++x) scene(y, x) = {100 + 0.5F * x, 50 - 0.25F * y};
    }
    cv::Mat invalid = randomImage(scene.size(), CV_8UC1) < 10;
    invalid(cv::Rect(20, 15, 9, 7)) = 1;
    invalid.col(40) = 255;
    const auto withHoles = [&](const cv::Mat& image, float value) {
        return image.clone().setTo(cv::Scalar::all(value), invalid);
    };
    const cv::Mat result = masked(withHoles(scene, 1e6), invalid, testBand());
    EXPECT_TRUE(within(result, withHoles(filtered(scene, testBand()), 1e6), 0.25));
    EXPECT_TRUE(identical(masked(withHoles(scene, kNan), invalid, testBand()), withHoles(result, kNan)));
}

TEST_P(Filter, MaskMayBeEmptyOrFull) {
    for (const cv::Size size : {cv::Size(1, 1), cv::Size(19, 6)}) {
        const cv::Mat image = randomImage(size, CV_8UC3);
        EXPECT_TRUE(
            matches(masked(image, cv::Mat::zeros(size, CV_8U), testBand()), filterInDouble(image, testBandGain)));
        EXPECT_TRUE(identical(masked(image, cv::Mat::ones(size, CV_8U), testBand()), image));
    }
}

TEST_P(Filter, PreparedFilterMatchesTheOracleAndTakesANewResponse) {
    const cv::Mat image = randomImage({48, 36}, CV_16UC3);
    gp::FrequencyFilter filter(image.size(), image.type(), Response::lowPass(0.2), {}, executor());
    const auto apply = [&](auto in, auto out, auto on) { filter.apply(in, out, on); };
    const size_t bytes = filter.bytes();
    EXPECT_TRUE(identical(run(image, image.size(), image.type(), apply), filtered(image, Response::lowPass(0.2))));
    filter.setResponse(testBand(), executor());
    EXPECT_TRUE(matches(run(image, image.size(), image.type(), apply), filterInDouble(image, testBandGain)));
    EXPECT_EQ(filter.bytes(), bytes);

    const cv::Mat invalid = randomImage(image.size(), CV_8UC1) < 30;
    const auto applyMasked = [&](auto in, auto out, auto on) { filter.applyMasked(in, invalid, out, on); };
    EXPECT_TRUE(identical(run(image, image.size(), image.type(), applyMasked), masked(image, invalid, testBand())));
}

GPUPROC_ON_ROUTES(Filter, allRoutes());

class FilterOnGpu : public GpuTest {};

cv::Mat onHost(const gp::DeviceMat& array, const gp::Executor& executor = {}) {
    cv::Mat copy;
    array.download(copy, executor);
    return copy;
}

TEST_F(FilterOnGpu, CommonSizesMatchTheOracleInFourCopiesOfMemory) {
    const std::vector<cv::Size> common{{1920, 1080}, {2048, 2048}, {3840, 2160}};
    for (const cv::Size size : isEmulated() ? std::vector<cv::Size>{{256, 240}} : common) {
        const cv::Mat image = randomImage(size, CV_32FC1);
        const gp::FrequencyFilter filter(size, CV_32FC1, testBand(), {}, gp::Backend::Cuda);
        gp::DeviceMat result;
        filter.apply(gp::DeviceMat(image), result);
        EXPECT_TRUE(matches(onHost(result), filterInDouble(image, testBandGain))) << size;
        EXPECT_LE(filter.bytes(), 4 * sizeof(float) * size.area()) << size;
    }
}

TEST_F(FilterOnGpu, NewResponseReachesBothSides) {
    const cv::Mat image = randomImage({20, 18}, CV_32FC1);
    gp::FrequencyFilter filter(image.size(), image.type(), Response(), {}, gp::Backend::Cuda);
    cv::Mat result;
    filter.apply(image, result, gp::Backend::Cpu);
    filter.setResponse(testBand());
    for (const auto backend : {gp::Backend::Cpu, gp::Backend::Cuda}) {
        filter.apply(image, result, backend);
        EXPECT_TRUE(matches(result, filterInDouble(image, testBandGain)));
    }
}

TEST_F(FilterOnGpu, PreparedFilterIsCapturedWithNoAllocation) {
    if (isEmulated()) GTEST_SKIP() << "graphs need a real GPU";
    for (const auto border : {gp::FilterBorder::Wrap, gp::FilterBorder::Reflect}) {
        for (const cv::Size size : {cv::Size(320, 240), cv::Size(211, 97)}) {
            const gp::Stream stream;
            gp::FilterOptions options;
            options.border = border;
            gp::FrequencyFilter filter(size, CV_8UC3, Response::lowPass(0.1), options, stream);
            gp::DeviceMat src(size, CV_8UC3);
            gp::DeviceMat dst(size, CV_8UC3);
            const Graph graph(stream, [&] { filter.apply(src, dst, stream); });
            EXPECT_EQ(graph.allocations(), 0);

            const cv::Mat image = randomImage(size, CV_8UC3);
            src.upload(image, stream);
            filter.setResponse(testBand(), stream);
            graph.replay();
            cv::Mat expected;
            gp::applyFilter(image, expected, testBand(), options, gp::Backend::Cpu);
            EXPECT_TRUE(within(onHost(dst, stream), expected, 1)) << size;
        }
    }
}

TEST_F(FilterOnGpu, GraphWithAReflectedBorderTakesAnObliqueResponseLater) {
    if (isEmulated()) GTEST_SKIP() << "graphs need a real GPU";
    gp::FilterOptions options;
    options.border = gp::FilterBorder::Reflect;
    const cv::Mat image = randomImage({90, 70}, CV_32FC1);
    const gp::Stream stream;
    const gp::DeviceMat src(image, stream);
    gp::DeviceMat dst(image.size(), image.type());
    gp::FrequencyFilter filter(image.size(), image.type(), testBand(), options, stream);
    const Graph graph(stream, [&] { filter.apply(src, dst, stream); });
    for (const Response& response : {Response::stripes(30, 0.05), testBand()}) {
        filter.setResponse(response, stream);
        graph.replay();
        cv::Mat result;
        cv::Mat expected;
        dst.download(result, stream);
        gp::applyFilter(image, expected, response, options, gp::Backend::Cpu);
        EXPECT_LT(relativeError(result, expected), 1e-5);
    }
}

TEST_F(FilterOnGpu, TwoStreamsGiveTheSerialResults) {
    const cv::Size size = isEmulated() ? cv::Size(31, 31) : cv::Size(1021, 1021);
    const gp::FrequencyFilter shared(size, CV_32FC1, testBand());
    const gp::Stream streams[2];
    gp::DeviceMat src[2];
    gp::DeviceMat byFunction[2];
    gp::DeviceMat byFilter[2];
    cv::Mat serial[2];
    for (int i = 0; i < 2; ++i) {
        src[i].upload(randomImage(size, CV_32FC1, i + 1), streams[i]);
        gp::bandStop(src[i], serial[i], 0.10, 0.14, {}, streams[i]);
    }
    for (int turn = 0; turn < 8; ++turn) {
        const int i = turn % 2;
        gp::bandStop(src[i], byFunction[i], 0.10, 0.14, {}, streams[i]);
        shared.apply(src[i], byFilter[i], streams[i]);
    }
    for (int i = 0; i < 2; ++i) {
        EXPECT_TRUE(identical(onHost(byFunction[i], streams[i]), serial[i]));
        EXPECT_TRUE(identical(onHost(byFilter[i], streams[i]), serial[i]));
    }
}

TEST_F(FilterOnGpu, ShortLivedThreadsShareOnePlan) {
    const cv::Mat image = randomImage({24, 20}, CV_32FC1);
    const auto filterOnce = [&] {
        cv::Mat result;
        gp::bandStop(image, result, 0.10, 0.14, {}, gp::Backend::Cuda);
    };
    gp::clearCache();
    filterOnce();
    const size_t bytes = gp::cacheBytes();
    EXPECT_GT(bytes, 0U);
    for (int i = 0; i < 100; ++i) std::thread(filterOnce).join();
    EXPECT_EQ(gp::cacheBytes(), bytes);
}

TEST(FilterCache, NewResponseAddsOnlyAGain) {
    const cv::Mat image = randomImage({64, 64}, CV_32FC1);
    cv::Mat result;
    gp::clearCache();
    gp::lowPass(image, result, 0.1, {}, gp::Backend::Cpu);
    const size_t bytes = gp::cacheBytes();
    gp::lowPass(image, result, 0.2, {}, gp::Backend::Cpu);
    EXPECT_LT(gp::cacheBytes() - bytes, sizeof(float) * image.total());
}

TEST(FilterArguments, AreRefusedByNameAndLeaveDstAlone) {
    const cv::Mat image = randomImage({12, 10}, CV_32FC1);
    cv::Mat dst = image.clone();
    const auto withOptions = [&](const auto& change) {
        return [&, change] {
            gp::FilterOptions options;
            change(options);
            gp::applyFilter(image, dst, testBand(), options);
        };
    };
    EXPECT_TRUE(refused(withOptions([](auto& o) { o.border = gp::FilterBorder(4); }), {"border", "4"}));
    EXPECT_TRUE(refused(withOptions([](auto& o) { o.alpha = gp::FilterAlpha(4); }), {"alpha", "4"}));
    EXPECT_TRUE(refused(withOptions([](auto& o) { o.depth = CV_64F; }), {"depth", "CV_32F"}));
    EXPECT_TRUE(refused(withOptions([](auto& o) { o.maximum = kNan; }), {"maximum"}));
    EXPECT_TRUE(refused([&] { gp::bandStop(cv::Mat(), dst, 0.1, 0.2); }, {"src"}));
    EXPECT_TRUE(refused([&] { gp::bandStop(randomImage({4, 4}, CV_64FC1), dst, 0.1, 0.2); }, {"src", "64F"}));
    EXPECT_TRUE(refused([&] { gp::bandStop(image, dst, 30, 50); }, {"30", "cycles per pixel"}));
    EXPECT_TRUE(refused([&] { gp::applyFilter(image, dst, Response::fromImage(image.t())); }, {"10x12", "12x10"}));
    EXPECT_TRUE(
        refused([&] { gp::applyFilterMasked(image, cv::Mat::zeros(3, 3, CV_8U), dst, {}); }, {"invalid", "3x3"}));
    EXPECT_TRUE(refused([&] { gp::applyFilterMasked(image, image, dst, {}); }, {"invalid", "8U"}));

    for (const float bad : {kNan, -std::numeric_limits<float>::infinity()}) {
        cv::Mat broken = image.clone();
        broken.at<float>(7, 5) = bad;
        EXPECT_TRUE(refused([&] { gp::bandStop(broken, dst, 0.1, 0.2); }, {"NaN", "(5, 7)", "mask"}));
        EXPECT_TRUE(refused([&] { gp::applyFilterMasked(broken, cv::Mat::eye(10, 12, CV_8U), dst, {}); }, {"(5, 7)"}));
    }

    EXPECT_TRUE(refused([] { gp::FrequencyFilter({-1, 4}, CV_8UC1, {}); }, {"size"}));
    EXPECT_TRUE(refused([] { gp::FrequencyFilter({4, 4}, CV_8UC(5), {}); }, {"type"}));
    const gp::FrequencyFilter filter({12, 10}, CV_8UC1, {}, {}, gp::Backend::Cpu);
    EXPECT_TRUE(refused([&] { filter.apply(image, dst); }, {"32FC1", "prepared for 12x10 8UC1"}));
    EXPECT_TRUE(identical(dst, image));
}

}  // namespace
}  // namespace gpuproc_test
