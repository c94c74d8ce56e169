#include "support/checks.hpp"
#include "support/graph.hpp"
#include "walsh/reference.hpp"

namespace gpuproc_test {
namespace {

using gp::WalshAxes;
using gp::WalshNorm;
using gp::WalshOrder;
using gp::WalshPadding;

constexpr WalshOrder kOrders[] = {WalshOrder::Sequency, WalshOrder::Natural, WalshOrder::Dyadic};
constexpr int kDepths[] = {CV_8U, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F};

class WalshCase : public RouteTest {
protected:
    static cv::Mat forward(const cv::Mat& input, const gp::WalshOptions& options) {
        const cv::Size size = gp::walshSize({input.cols, input.rows / options.count}, options);
        return run(input, {size.width, size.height * options.count}, CV_MAKETYPE(options.depth, input.channels()),
                   [&](auto src, auto dst, auto executor) { gp::walsh(src, dst, options, executor); });
    }

    /// Returns to the size and type of `like`.
    static cv::Mat inverse(const cv::Mat& coefficients, gp::WalshOptions options, const cv::Mat& like) {
        options.crop = {like.cols, like.rows / options.count};
        options.depth = like.depth();
        return run(coefficients, like.size(), like.type(),
                   [&](auto src, auto dst, auto executor) { gp::inverseWalsh(src, dst, options, executor); });
    }

    static void expectDense(const cv::Mat& input, cv::Size padded, const gp::WalshOptions& options) {
        SCOPED_TRACE(testing::Message() << input.size() << ' ' << cv::typeToString(input.type()) << " to depth "
                                        << options.depth << ", order " << int(options.order) << ", axes "
                                        << int(options.axes) << ", block " << options.block << ", count "
                                        << options.count << ", padding " << int(options.padding));
        const cv::Mat coefficients = forward(input, options);
        const double tolerance = options.depth == CV_32F ? 5e-7 : options.depth == CV_64F ? 1e-14 : 0;
        EXPECT_LE(relativeError(coefficients, denseWalsh(input, padded, options)), tolerance);
        EXPECT_TRUE(within(inverse(coefficients, options, input), input, input.depth() < CV_32F ? 0 : 20 * tolerance));
    }
};

using Walsh = WalshCase;

TEST_P(Walsh, GivesThePublishedExamples) {
    const cv::Mat1f matlab({1, 8}, {19, -1, 11, -9, -7, 13, -15, 5});
    const cv::Mat1f matlabResults({3, 8}, {2, 3, 0, 4, 0, 0, 10, 0, 2, 0, 4, 0, 3, 10, 0, 0, 2, 3, 4, 0, 0, 10, 0, 0});
    const cv::Mat1f spyrit({1, 8}, {1, 3, 0, -1, 7, 5, 1, -2});
    const cv::Mat1f spyritResults(
        {3, 8}, {14, -8, -8, 18, -4, -2, -6, 4, 14, 4, 18, -4, -8, -6, -8, -2, 14, -8, 18, -8, 4, -6, -4, -2});
    for (int i = 0; i < 3; ++i) {
        EXPECT_TRUE(within(forward(matlab, {kOrders[i], WalshNorm::Forward}), matlabResults.row(i), 0));
        EXPECT_TRUE(within(forward(spyrit, {kOrders[i], WalshNorm::Backward}), spyritResults.row(i), 0));
        EXPECT_TRUE(within(forward(spyrit.t(), {kOrders[i], WalshNorm::Backward}), spyritResults.row(i).t(), 0));
    }
    const cv::Mat1b ramp({4, 4}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
    const cv::Mat1f expected({4, 4}, {136, -16, 0, -8, -64, 0, 0, 0, 0, 0, 0, 0, -32, 0, 0, 0});
    EXPECT_TRUE(within(forward(ramp, {WalshOrder::Sequency, WalshNorm::Backward}), expected, 0));
}

TEST_P(Walsh, BasisRowKChangesSignKTimes) {
    const cv::Mat1f basis =
        forward(cv::Mat::eye(128, 128, CV_8U), {WalshOrder::Sequency, WalshNorm::Backward, WalshAxes::Rows});
    for (int k = 0; k < basis.rows; ++k) {
        EXPECT_EQ(cv::countNonZero(basis.row(k).colRange(1, 128) != basis.row(k).colRange(0, 127)), k);
    }
}

TEST_P(Walsh, MatchesDenseMatricesOnSeededRequests) {
    cv::RNG random(6);
    for (int trial = 0; trial < 150; ++trial) {
        gp::WalshOptions options{kOrders[random(3)], WalshNorm(random(3)), WalshAxes(random(2) * random(3))};
        options.block = random(3) == 0 ? 4 << random(5) : 0;
        options.count = random(3) == 0 ? 2 + random(4) : 1;
        options.padding = WalshPadding(random(3));
        const int depth = kDepths[random(6)];
        options.depth = random(4) == 0 ? CV_64F : CV_32F;

        const auto side = [&](bool transformed) {
            const int length = 1 + random(1 << random(8));
            int valid = options.block != 0 || !transformed ? length : 1;
            while (transformed && options.block != 0 && valid % options.block != 0) ++valid;
            while (valid < length) valid *= 2;
            return std::pair(options.padding == WalshPadding::None ? valid : length, valid);
        };
        const auto [width, paddedWidth] = side(options.axes != WalshAxes::Columns);
        const auto [height, paddedHeight] = side(options.axes != WalshAxes::Rows);
        const cv::Mat input = randomImage({width, height * options.count}, CV_MAKETYPE(depth, 1 + random(4)), trial);
        expectDense(input, {paddedWidth, paddedHeight}, options);
    }
}

TEST_P(Walsh, WorksInPlaceInEveryOrder) {
    for (const WalshOrder order : kOrders) {
        for (const cv::Size size : {cv::Size(16, 8), cv::Size(1024, 256)}) {
            const cv::Mat input = randomImage(size, CV_32F);
            const cv::Mat result =
                runInPlace(input, [&](auto src, auto dst, auto executor) { gp::walsh(src, dst, {order}, executor); });
            EXPECT_TRUE(identical(result, forward(input, {order})));
        }
    }
}

TEST_P(Walsh, KeepsTheLargestValues) {
    for (const int depth : {CV_16S, CV_32S, CV_32F, CV_64F}) {
        cv::Mat1d values(1, 600);
        for (int i = 0; i < values.cols; ++i) values(i) = i % 2 == 0 ? i + 1 : -i - 1;
        cv::randShuffle(values);
        cv::Mat input;
        values.reshape(3, 10).convertTo(input, depth);
        for (const auto& [fraction, count] : {std::pair{0.05, 30}, {1.0, 600}, {1e-9, 1}}) {
            cv::Mat1d expected = values.clone();
            expected.setTo(0, cv::abs(values) <= 600 - count);
            int64_t kept = 0;
            const cv::Mat result = runInPlace(input, [&, fraction = fraction](auto src, auto dst, auto executor) {
                kept = gp::keepLargest(src, dst, fraction, executor);
            });
            EXPECT_EQ(kept, count);
            EXPECT_TRUE(within(result, expected.reshape(3, 10), 0));
        }
    }
}

TEST_P(Walsh, KeepsTiesAndNan) {
    const cv::Mat1f input({1, 6}, {2, -2, 1, NAN, 0, 2});
    const cv::Mat1f result = run(input, input.size(), CV_32F, [](auto src, auto dst, auto executor) {
        EXPECT_EQ(gp::keepLargest(src, dst, 1 / 3., executor), 4);
    });
    EXPECT_TRUE(identical(result, cv::Mat1f({1, 6}, {2, -2, 0, NAN, 0, 2})));
}

GPUPROC_ON_ROUTES(Walsh, allRoutes());

using WalshBackend = WalshCase;

TEST_P(WalshBackend, MatchesDenseMatricesOverTwoPasses) {
    for (int channels = 1; channels <= 4; ++channels) {
        gp::WalshOptions options{kOrders[channels % 3]};
        expectDense(randomImage({256, 256}, CV_8UC(channels)), {256, 256}, options);
        options.order = kOrders[(channels + 1) % 3];
        options.padding = channels % 2 == 0 ? WalshPadding::Zero : WalshPadding::Replicate;
        options.depth = channels >= 3 ? CV_64F : CV_32F;
        options.count = 2;
        expectDense(randomImage({101, 2 * 131}, CV_16UC(channels)), {128, 256}, options);
    }
    const gp::WalshOptions columns{WalshOrder::Sequency, WalshNorm::Ortho, WalshAxes::Columns};
    expectDense(randomImage({1030, 128}, CV_32FC3), {1030, 128}, columns);
}

TEST_P(WalshBackend, TransformsBlocksOfEverySize) {
    for (int block = 4; block <= 64; block *= 2) {
        for (const WalshOrder order : kOrders) {
            const gp::WalshOptions options{order, WalshNorm::Ortho, WalshAxes::Both, block};
            const cv::Size size(1088, block == 64 ? 64 : 3 * block);
            expectDense(randomImage(size, CV_32FC(order == WalshOrder::Sequency ? 1 : 1 + block % 3)), size, options);
        }
    }
}

TEST_P(WalshBackend, IntegerModeIsExactUpToItsLimit) {
    gp::WalshOptions options{WalshOrder::Sequency, WalshNorm::Backward};
    options.depth = CV_32S;
    expectDense(randomImage({512, 256}, CV_8U), {512, 256}, options);
    expectDense(randomImage({256, 128}, CV_16UC3), {256, 128}, options);
    expectDense(cv::Mat(128, 256, CV_16U, cv::Scalar(65535)), {256, 128}, options);
    cv::Mat extremes(256, 256, CV_16S, cv::Scalar(-32768));
    expectDense(extremes, {256, 256}, options);
    extremes.colRange(0, 128) = 32767;
    expectDense(extremes, {256, 256}, options);
    options.depth = CV_16S;
    options.block = 8;
    expectDense(randomImage({40, 24}, CV_8U), {40, 24}, options);
}

TEST_P(WalshBackend, InverseRoundsAndSaturates) {
    const gp::WalshOptions options{WalshOrder::Natural, WalshNorm::Forward};
    const cv::Mat1f values({1, 4}, {-3, 2.5, 3.5, 300});
    const cv::Mat1b expected({1, 4}, {0, 2, 4, 255});
    EXPECT_TRUE(identical(inverse(forward(values, options), options, expected), expected));
}

/// Returns basis function k of length n, from the definition of its order.
cv::Mat1f basisFunction(int n, int k, WalshOrder order) {
    int natural = k;
    if (order != WalshOrder::Natural) {
        const int dyadic = order == WalshOrder::Sequency ? k ^ k >> 1 : k;
        natural = 0;
        for (int bit = 1; bit < n; bit *= 2) natural = 2 * natural + ((dyadic & bit) != 0);
    }
    cv::Mat1f function(1, n);
    for (int x = 0; x < n; ++x) function(x) = std::bitset<32>(natural & x).count() % 2 == 0 ? 1 : -1;
    return function;
}

// Dense matrices of these sizes are out of reach, but a few basis images must give exactly as many spikes.
TEST_P(WalshBackend, FindsBasisImagesAtTheLargestSizes) {
    std::vector<cv::Size> sizes = {{32768, 1}, {1, 32768}, {32768, 4}, {4, 32768}, {512, 512}};
    if (!isEmulated() && GetParam().needsGpu()) {
        sizes.insert(sizes.end(), {{2048, 2048}, {4096, 4096}, {8192, 8192}, {32768, 512}, {512, 32768}});
    }
    cv::RNG random(2);
    for (size_t i = 0; i < sizes.size(); ++i) {
        const cv::Size size = sizes[i];
        for (const WalshOrder order : kOrders) {
            if (size.area() > 1 << 22 && order != kOrders[(i + 2) % 3]) continue;
            cv::Mat1f image(size, 0.F);
            cv::Mat1f spikes(size, 0.F);
            for (int weight = 1; weight <= 3; ++weight) {
                const cv::Point at(random(size.width), random(size.height));
                const cv::Mat1f across = basisFunction(size.width, at.x, order);
                const cv::Mat1f down = basisFunction(size.height, at.y, order);
                for (int y = 0; y < size.height; ++y)
                    cv::scaleAdd(across, weight * down(y), image.row(y), image.row(y));
                spikes(at) += weight;
            }
            EXPECT_EQ(cv::norm(forward(image, {order, WalshNorm::Forward}), spikes, cv::NORM_INF), 0) << size;
        }
    }
}

GPUPROC_ON_ROUTES(WalshBackend, backendRoutes());

using WalshGpu = GpuTest;

TEST_F(WalshGpu, IsTwoKernelsInAGraph) {
    if (isEmulated()) GTEST_SKIP() << "graphs need a real GPU";
    const cv::Mat input = randomImage({256, 256}, CV_8U);
    const gp::Stream stream;
    const gp::DeviceMat src(input, stream);
    gp::DeviceMat dst(input.size(), CV_32F);
    const Graph graph(stream, [&] { gp::walsh(src, dst, {}, stream); });
    EXPECT_EQ(graph.kernels(), 2);
    EXPECT_EQ(graph.allocations() + graph.copies(), 0);
    graph.replay();
    cv::Mat result;
    dst.download(result, stream);
    EXPECT_LT(relativeError(result, denseWalsh(input, input.size(), {})), 5e-7);
}

}  // namespace
}  // namespace gpuproc_test
