#include "gpu/portable.hpp"
#include "resize/reference.hpp"
#include "support/checks.hpp"
#include "support/graph.hpp"

namespace gpuproc_test {
namespace {

class PillowResize : public RouteTest {
protected:
    static testing::AssertionResult equalsReference(cv::Size from, int type, cv::Size to, int mode) {
        const cv::Mat image = randomImage(from, type, from.area());
        const cv::Mat result = run(image, to, type, [&](auto src, auto dst, auto executor) {
            gp::resize(src, dst, to, 0, 0, mode, executor);
        });
        const cv::Mat expected = resized(image, to, mode);
        const double tolerance = image.depth() == CV_8U ? 0 : image.depth() < CV_32F ? 1 : 3e-7;
        return within(result, expected, tolerance)
               << "; " << cv::typeToString(type) << ' ' << from << " to " << to << ", mode " << mode;
    }
};

TEST_P(PillowResize, SeededGeometries) {
    cv::RNG random(int(GetParam().source) + 1);
    const auto side = [&] { return random.uniform(1, random(4) == 0 ? 6 : random(3) == 0 ? 260 : 70); };
    for (int round = 0; round < (isEmulated() ? 100 : 400); ++round) {
        const int depth = round % 5 != 0 ? CV_8U : std::vector<int>{CV_16U, CV_16S, CV_32F, CV_64F}[random(4)];
        const int mode = (gp::INTER_PILLOW_NEAREST + round % 6) | (random(3) == 0 ? gp::INTER_PILLOW_ACROSS_FIRST : 0);
        const cv::Size from{side(), side()};
        const cv::Size to{random(8) == 0 ? from.width : side(), random(8) == 0 ? from.height : side()};
        ASSERT_TRUE(equalsReference(from, CV_MAKETYPE(depth, random.uniform(1, 5)), to, mode));
    }
}

TEST_P(PillowResize, ExtremeShapes) {
    const std::vector<std::pair<cv::Size, cv::Size>> shapes{
        {{1, 1}, {131, 7}}, {{9000, 4}, {3, 1}}, {{3, 9001}, {2, 5}}, {{7, 3}, {3000, 2}}, {{701, 299}, {5, 4}}};
    for (const auto& [from, to] : shapes) {
        EXPECT_TRUE(equalsReference(from, CV_8UC4, to, gp::INTER_PILLOW_LANCZOS));
        EXPECT_TRUE(equalsReference(from, CV_8UC3, to, gp::INTER_PILLOW_BOX));
    }
    const int divisor = isEmulated() ? 4 : 1;
    for (const cv::Size from : {cv::Size(1920, 1080), cv::Size(720, 1280)}) {
        EXPECT_TRUE(equalsReference(from / divisor, CV_8UC3, cv::Size(224, 224) / divisor, gp::INTER_PILLOW_BICUBIC));
    }
}

/// At these ratios many positions are whole numbers, on either side of which Pillow's running sum may land.
TEST_P(PillowResize, NearestFollowsTheRunningSum) {
    for (const auto& [from, to] : {std::pair(2, 3), {4, 3}, {10, 7}, {14, 9}, {2, 11}, {22, 5}}) {
        for (const int repeats : {1, 37, 1000}) {
            EXPECT_TRUE(equalsReference({from * repeats, 1}, CV_8UC1, {to * repeats, 2}, gp::INTER_PILLOW_NEAREST));
        }
    }
}

TEST_P(PillowResize, LeavesNoDarkFringeAroundALogo) {
    cv::Mat logo = cv::Mat::zeros(40, 40, CV_8UC4);
    logo(cv::Rect(11, 9, 17, 20)).setTo(cv::Scalar::all(255));
    const cv::Mat4b result = run(logo, {12, 12}, CV_8UC4, [](auto src, auto dst, auto executor) {
        gp::resize(src, dst, {12, 12}, 0, 0, gp::INTER_PILLOW_BILINEAR, executor);
    });
    for (const cv::Vec4b& pixel : result) EXPECT_EQ(pixel[0], pixel[3] == 0 ? 0 : 255);
}

TEST_P(PillowResize, FiltersFurtherChannelsOneByOne) {
    const cv::Mat image = randomImage({31, 23}, CV_8UC(7));
    const cv::Mat result = run(image, {12, 30}, image.type(), [](auto src, auto dst, auto executor) {
        gp::resize(src, dst, {12, 30}, 0, 0, gp::INTER_PILLOW_HAMMING, executor);
    });
    std::vector<cv::Mat> planes;
    cv::split(image, planes);
    for (cv::Mat& plane : planes) plane = resized(plane, {12, 30}, gp::INTER_PILLOW_HAMMING);
    cv::Mat expected;
    cv::merge(planes, expected);
    EXPECT_TRUE(identical(result, expected));
}

GPUPROC_ON_ROUTES(PillowResize, (std::vector<Route>{allRoutes()[1], allRoutes()[3], allRoutes()[4]}));

class PillowOnGpu : public GpuTest {};

TEST_F(PillowOnGpu, AMixedBatchIsOneKernelAndOtherDepthsCanBeCaptured) {
    if (isEmulated()) GTEST_SKIP();
    const gp::Stream stream;
    const cv::Size size(40, 30);
    for (const int type : {CV_8UC4, CV_16UC1}) {
        std::vector<gp::DeviceMat> images;
        std::vector<gp::DeviceMat> results;
        for (const cv::Size from : {size, {300, 200}, {20, 500}}) {
            images.emplace_back(randomImage(from, type), stream);
            results.emplace_back(size, type);
        }
        const auto capture = [&] {
            return Graph(stream, [&] { gp::resizeBatch(images, results, {size}, gp::INTER_PILLOW_BOX, stream); });
        };
        if (type != CV_8UC4 && !gp::gpu::limits().hasMemoryPools) {
            EXPECT_TRUE(refused(capture, {"no memory pools", "captured"}));
            continue;
        }
        const Graph graph = capture();
        EXPECT_EQ(graph.kernels() == 1 && graph.allocations() == 0, type == CV_8UC4);
        graph.replay();
        for (size_t index = 0; index < images.size(); ++index) {
            EXPECT_TRUE(identical(onHost(results[index]), resized(onHost(images[index]), size, gp::INTER_PILLOW_BOX)));
        }
    }
}

}  // namespace
}  // namespace gpuproc_test
