#include <cmath>

#include <opencv2/gpuproc/filter.hpp>

#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using gp::FilterShape;
using gp::Response;

TEST(Response, SmoothShapesHaveHalfGainAtTheirEdges) {
    for (const FilterShape shape : {FilterShape::Butterworth, FilterShape::Gaussian}) {
        EXPECT_NEAR(Response::lowPass(0.25, shape).gain(0.15, -0.2), 0.5, 1e-12);
        EXPECT_NEAR(Response::highPass(0.25, shape, 5).gain(0, 0.25), 0.5, 1e-12);
        for (const double edge : {0.10, 0.14}) {
            EXPECT_NEAR(Response::bandPass(0.10, 0.14, shape).gain(edge, 0), 0.5, 1e-12);
            EXPECT_NEAR(Response::bandStop(0.10, 0.14, shape).gain(0, -edge), 0.5, 1e-12);
        }
        EXPECT_NEAR(Response::notch(0.2, 0.3, 0.01, shape).gain(-0.21, -0.3), 0.5, 1e-6);
    }
}

TEST(Response, FollowsTheFormulaOfEachShape) {
    EXPECT_DOUBLE_EQ(Response::lowPass(0.1).gain(0.2, 0), 1.0 / 17);
    EXPECT_DOUBLE_EQ(Response::lowPass(0.1, FilterShape::Butterworth, 3).gain(0.2, 0), 1.0 / 65);
    EXPECT_DOUBLE_EQ(Response::lowPass(0.1, FilterShape::Gaussian).gain(0.2, 0), 1.0 / 16);
    const Response ideal = Response::bandPass(0.1, 0.3, FilterShape::Ideal);
    for (const double f : {0.1, 0.2, 0.3}) EXPECT_EQ(ideal.gain(f, 0), 1) << f;
    for (const double f : {0.0, 0.0999, 0.3001}) EXPECT_EQ(ideal.gain(f, 0), 0) << f;
}

TEST(Response, IsDefinedAtZeroAndAtExtremes) {
    EXPECT_EQ(Response::bandStop(0.1, 0.2).gain(0, 0), 1);
    EXPECT_EQ(Response::bandPass(0, 0.2).gain(0, 0), 1);
    EXPECT_DOUBLE_EQ(Response::bandPass(0, 0.2).gain(0.3, 0), Response::lowPass(0.2).gain(0.3, 0));
    const Response narrowest = Response::lowPass(1e-300, FilterShape::Butterworth, 100);
    EXPECT_EQ(narrowest.gain(0, 0), 1);
    EXPECT_EQ(narrowest.gain(0.5, 0.5), 0);
}

TEST(Response, StripesStopTheLineAcrossThemAndKeepTheMean) {
    for (const double angle : {0.0, 30.0, 90.0, -400.0}) {
        const Response stripes = Response::stripes(angle);
        const cv::Point2d along(std::cos(angle * CV_PI / 180), std::sin(angle * CV_PI / 180));
        EXPECT_LT(stripes.gain(-0.1 * along.y, 0.1 * along.x), 1e-3) << angle;
        EXPECT_GT(stripes.gain(0.1 * along.x, 0.1 * along.y), 0.999) << angle;
        EXPECT_EQ(stripes.gain(0, 0), 1);
    }
}

TEST(Response, ProductsMultiplyAndPrint) {
    const Response a = Response::bandStop(0.1, 0.14);
    const Response b = Response::notch(0.2, -0.1, 0.05, FilterShape::Butterworth, 4);
    EXPECT_DOUBLE_EQ((a * b).gain(0.15, -0.06), a.gain(0.15, -0.06) * b.gain(0.15, -0.06));
    EXPECT_EQ((a * b * Response::stripes(90)).toString(),
              "Response::bandStop(0.1, 0.14) * Response::notch(0.2, -0.1, 0.05, FilterShape::Butterworth, 4) * "
              "Response::stripes(90)");
    EXPECT_EQ(Response::stripes(0, 0.004, 0.01, FilterShape::Ideal).toString(),
              "Response::stripes(0, 0.004, 0.01, FilterShape::Ideal)");
    EXPECT_EQ(Response().toString(), "Response()");
    ASSERT_EQ((a * b).terms().size(), 2U);
    EXPECT_EQ((a * b).terms()[1].parameters, (std::vector<double>{0.2, -0.1, 0.05}));
}

TEST(Response, ImageIsCentredAndComesBackAsItWent) {
    const Response notch = Response::notch(0.2, 0.1, 0.1);
    for (const cv::Size size : {cv::Size(10, 7), cv::Size(7, 10), cv::Size(8, 8)}) {
        const cv::Mat gains = notch.toImage(size);
        EXPECT_FLOAT_EQ(gains.at<float>(size.height / 2 - 2, size.width / 2 + 1),
                        notch.gain(1.0 / size.width, -2.0 / size.height));
        EXPECT_TRUE(within(Response::fromImage(gains).toImage(size), gains, 1e-6));
    }
}

TEST(Response, WrongFrequenciesAreRefusedWithTheUnits) {
    const double nan = std::nan("");
    EXPECT_TRUE(refused([] { Response::bandStop(0.14, 0.10); }, {"0.14", "below", "cycles per pixel"}));
    EXPECT_TRUE(refused([] { Response::bandStop(0.1, 0.1); }, {"below"}));
    EXPECT_TRUE(refused([] { Response::bandStop(-0.1, 0.1); }, {"low", "-0.1", "cycles per pixel"}));
    EXPECT_TRUE(refused([] { Response::bandPass(0.2, 40); }, {"high", "40", "0.7071", "cycles per pixel"}));
    EXPECT_TRUE(refused([] { Response::lowPass(0); }, {"cutoff"}));
    EXPECT_TRUE(refused([&] { Response::highPass(nan); }, {"cutoff"}));
    EXPECT_TRUE(refused([] { Response::notch(0.1, 0.6, 0.01); }, {"fy", "0.6", "cycles per pixel"}));
    EXPECT_TRUE(refused([] { Response::notch(0.1, 0.1, 0); }, {"radius"}));
    EXPECT_TRUE(refused([&] { Response::stripes(nan); }, {"angle"}));
    EXPECT_TRUE(refused([] { Response::lowPass(0.1, FilterShape::Butterworth, 0); }, {"order"}));
    EXPECT_TRUE(refused([] { Response::lowPass(0.1, FilterShape(7)); }, {"shape", "7"}));
    EXPECT_TRUE(refused([] { Response::fromImage(cv::Mat::ones(4, 4, CV_8U)); }, {"gain", "32F"}));
    EXPECT_TRUE(refused([&] { Response::fromImage(cv::Mat(4, 4, CV_32F, nan)); }, {"gain", "NaN"}));
    EXPECT_TRUE(refused([] { Response().toImage({0, 4}); }, {"size"}));
}

}  // namespace
}  // namespace gpuproc_test
