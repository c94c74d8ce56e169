#include <opencv2/gpuproc/statistics.hpp>

#include "gpu/portable.hpp"
#include "support/graph.hpp"
#include "support/like_opencv.hpp"

namespace gpuproc_test {
namespace {

using namespace cv;

class Statistics : public LikeOpenCv {
protected:
    /// Calls `check(image, mask)`, with and without a mask.
    template <class Check>
    static void forEachImage(const std::vector<int>& types, const Check& check) {
        for (const int type : types) {
            for (const Size size : {Size(37, 5), isEmulated() ? Size(131, 9) : Size(1031, 517)}) {
                const Mat image = randomImage(size, type);
                SCOPED_TRACE(testing::Message() << size << ' ' << typeToString(type));
                check(image, Mat());
                check(image, randomImage(size, CV_8U, 2) & 0x42);
            }
        }
    }

    static Mat row(std::initializer_list<double> values, int depth) {
        Mat converted;
        Mat(std::vector(values), true).reshape(1, 1).convertTo(converted, depth);
        return converted;
    }
};

TEST_P(Statistics, ExtremesAndTheirFirstPlaces) {
    const auto check = [](const Mat& image, const Mat& mask) {
        double expected[2];
        double actual[2];
        Point expectedAt[2];
        Point actualAt[2];
        minMaxLoc(image, expected, expected + 1, expectedAt, expectedAt + 1, mask);
        gp::minMaxLoc(source(image).array(), actual, actual + 1, actualAt, actualAt + 1, source(mask).array(),
                      executor());
        for (const int end : {0, 1}) {
            EXPECT_EQ(actual[end], expected[end]);
            EXPECT_EQ(actualAt[end], expectedAt[end]);
        }
        const int depth = image.depth() == CV_32F ? CV_32F : CV_32S;
        TestArray values = destination({2, 1}, depth);
        TestArray places = destination({2, 1}, CV_32S);
        gp::findMinMaxLoc(source(image).array(), values.array(), places.array(), source(mask).array(), executor());
        const auto indexOf = [&](Point at) -> double { return at.x < 0 ? -1 : at.y * image.cols + at.x; };
        EXPECT_TRUE(identical(values.read(), row({expected[0], expected[1]}, depth)));
        EXPECT_TRUE(identical(places.read(), row({indexOf(expectedAt[0]), indexOf(expectedAt[1])}, CV_32S)));
    };
    forEachImage(kImageDepths, check);
    check(Mat(9, 40, CV_8U, Scalar(255)), Mat());
    check(randomImage({40, 9}, CV_32F), Mat::zeros(9, 40, CV_8U));
}

TEST_P(Statistics, ExtremesOfAllChannels) {
    const Mat image = randomImage({37, 5}, CV_16SC3);
    Vec2d expected;
    Vec2d actual;
    minMaxLoc(image.reshape(1), expected.val, expected.val + 1);
    gp::minMaxLoc(source(image).array(), actual.val, actual.val + 1, nullptr, nullptr, noArray(), executor());
    EXPECT_EQ(actual, expected);
}

TEST_P(Statistics, SumsMeansAndDeviations) {
    forEachImage(kImageTypes, [](const Mat& image, const Mat& mask) {
        const double rounding = image.depth() == CV_32F ? 1e-7 : 0;
        Mat chosen = Mat::zeros(image.size(), image.type());
        image.copyTo(chosen, mask);
        const Scalar sums = sum(chosen);
        TestArray src = source(image);
        EXPECT_LE(norm(gp::sum(src.array(), source(mask).array(), executor()) - sums), rounding * norm(sums));
        TestArray total = destination({1, 1}, CV_64FC(image.channels()));
        gp::calcSum(src.array(), total.array(), source(mask).array(), executor());
        EXPECT_LE(relativeError(total.read(), Mat(1, 1, CV_64FC(image.channels()), sums)), rounding);

        Mat means;
        Mat deviations;
        meanStdDev(image, means, deviations, mask);
        TestArray ours = destination(means.size(), CV_64F);
        Scalar asScalar = Scalar::all(-1);
        gp::meanStdDev(src.array(), ours.array(), asScalar, source(mask).array(), executor());
        EXPECT_LE(relativeError(ours.read(), means), 1e-12);
        deviations.resize(4, 0);
        EXPECT_LE(relativeError(Mat(asScalar), deviations), 1e-12);
    });
}

TEST_P(Statistics, AnEmptyMaskGivesZeros) {
    Scalar mean(1);
    gp::meanStdDev(source(randomImage({9, 3}, CV_8UC3)).array(), mean, noArray(), Mat::zeros(3, 9, CV_8U), executor());
    EXPECT_EQ(mean, Scalar());
}

TEST_P(Statistics, Counts) {
    forEachImage(kImageDepths, [](const Mat& image, const Mat& mask) {
        Mat sparse = image.clone();
        sparse.setTo(-0.0, mask);
        TestArray count = destination({1, 1}, CV_32S);
        gp::countNonZero(source(sparse).array(), count.array(), executor());
        EXPECT_EQ(count.read().at<int>(0), countNonZero(sparse));
        EXPECT_EQ(gp::countNonZero(source(sparse).array(), executor()), countNonZero(sparse));
    });
}

GPUPROC_ON_ROUTES(Statistics, allRoutes());

class StatisticsOnGpu : public GpuTest {};

TEST_F(StatisticsOnGpu, PassOverNan) {
    Mat1f image(3, 40, NAN);
    image(1, 7) = 2;
    image(2, 0) = -INFINITY;
    Vec2d values;
    Point at;
    gp::minMaxLoc(gp::DeviceMat(image), values.val, values.val + 1, nullptr, &at);
    EXPECT_EQ(values, Vec2d(-HUGE_VAL, 2));
    EXPECT_EQ(at, Point(7, 1));
}

TEST_F(StatisticsOnGpu, IntoDeviceArraysNeitherCopyNorWait) {
    const gp::Stream stream;
    gp::DeviceMat image(Mat::ones(30, 50, CV_8U), stream);
    gp::DeviceMat results[6];
    const auto enqueue = [&] {
        gp::findMinMaxLoc(image, results[0], results[1], noArray(), stream);
        gp::meanStdDev(image, results[2], results[3], noArray(), stream);
        gp::calcSum(image, results[4], noArray(), stream);
        gp::countNonZero(image, results[5], stream);
    };
    const size_t before = gp::transferredBytes();
    enqueue();
    EXPECT_EQ(gp::transferredBytes(), before);
    if (isEmulated() || !gp::gpu::limits().hasMemoryPools) return;  // capturing scratch memory needs pools
    const Graph graph(stream, enqueue);
    image.row(0).setTo(0, stream);
    graph.replay();
    Mat1i count;
    results[5].download(count, stream);
    EXPECT_EQ(count(0), 29 * 50);
}

TEST(StatisticsArguments, AreRefusedByName) {
    const Mat image = Mat::zeros(4, 6, CV_8UC3);
    Point at;
    EXPECT_TRUE(refused([&] { gp::minMaxLoc(image, nullptr, nullptr, &at); }, {"8UC3", "one channel"}));
    EXPECT_TRUE(refused([&] { gp::countNonZero(image); }, {"src", "3 channels"}));
    EXPECT_TRUE(refused([&] { gp::sum(image, Mat::zeros(4, 5, CV_8U)); }, {"mask", "5x4"}));
}

}  // namespace
}  // namespace gpuproc_test
