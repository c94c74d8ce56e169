// moveBack against Lanczos' formula in double, and commonArea against a search of all rectangles.

#include "align/spots.hpp"
#include "core/opencv_geometry.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

const cv::Size kSize(13, 11);

gp::Motion shifted(double dx, double dy, double dz = 0) { return {kSize, {1, 0, dx, 0, 1, dy}, dz}; }
gp::Motion turned(double degrees) { return {kSize, cv::Matx23d(cv::getRotationMatrix2D({5.5, 5}, degrees, 1.05))}; }

/// A field of three nodes a side, whose middle one is `peak`.
gp::Motion bulged(const cv::Vec2f& peak) {
    gp::Motion motion = shifted(0.5, -1.25);
    motion.field = cv::Mat2f(3, 3, cv::Vec2f());
    motion.field.at<cv::Vec2f>(1, 1) = peak;
    return motion;
}

std::vector<std::pair<int, double>> tapsAt(double at, int length, const gp::MoveOptions& options) {
    const auto sinc = [](double x) { return x == 0 ? 1 : std::sin(CV_PI * x) / (CV_PI * x); };
    const auto place = [&](int index) { return cv::borderInterpolate(index, length, options.borderMode); };
    if (options.wholePixels || at == std::floor(at)) return {{place(cvFloor(at + 0.5)), 1}};
    std::vector<std::pair<int, double>> taps;
    double sum = 0;
    for (int i = cvFloor(at) - 3; i <= cvFloor(at) + 4; ++i)
        sum += taps.emplace_back(place(i), sinc(at - i) * sinc((at - i) / 4)).second;
    for (auto& tap : taps) tap.second /= sum;
    return taps;
}

cv::Mat expected(const cv::Mat& frames, const std::vector<gp::Motion>& motions, const gp::MoveOptions& options) {
    const int channels = frames.channels();
    const cv::Mat1d values = frames.reshape(1);
    const int slices = frames.rows / kSize.height / int(motions.size());
    cv::Mat1d result(values.size(), 0.0);
    for (int i = 0; i < int(result.total()); ++i) {
        const int row = i / result.cols;
        const int frame = row / kSize.height / slices;
        const cv::Point2d at = motions[frame].map(cv::Point(i % result.cols / channels, row % kSize.height));
        for (const auto& [z, deep] : tapsAt(row / kSize.height % slices + motions[frame].dz, slices, options)) {
            for (const auto& [y, down] : tapsAt(at.y, kSize.height, options)) {
                for (const auto& [x, across] : tapsAt(at.x, kSize.width, options)) {
                    const bool isOutside = std::min({x, y, z}) < 0;
                    result(i) +=
                        across * down * deep *
                        (isOutside ? options.borderValue
                                   : values((frame * slices + z) * kSize.height + y, x * channels + i % channels));
                }
            }
        }
    }
    cv::Mat typed;
    result.reshape(channels).convertTo(typed, frames.depth());
    return typed;
}

class MoveBack : public RouteTest {
protected:
    static void check(int type, int slices, const std::vector<gp::Motion>& motions, const gp::MoveOptions& options) {
        const cv::Mat frames = randomImage({kSize.width, kSize.height * slices * int(motions.size())}, type);
        const auto move = [&](auto src, auto dst, const auto& on) { gp::moveBack(src, dst, motions, options, on); };
        const cv::Mat result = run(frames, frames.size(), type, move);
        const double tolerance = options.wholePixels ? 0 : frames.depth() == CV_32F ? 1e-5 : 1;
        EXPECT_TRUE(within(result, expected(frames, motions, options), tolerance)) << type << ' ' << options.borderMode;
        EXPECT_TRUE(identical(runInPlace(frames, move), result));
    }
};

TEST_P(MoveBack, FollowsTheFormulaForEveryKindOfMotionDepthAndBorder) {
    const int types[] = {CV_8UC3, CV_16UC1, CV_16SC2, CV_32FC4, CV_32FC1};
    for (int border = cv::BORDER_CONSTANT; border <= cv::BORDER_REFLECT_101; ++border) {
        const gp::MoveOptions options{false, border, 0.75};
        check(types[border], 1, {shifted(2.3, -1.6), shifted(-3, 0.25), shifted(40.5, 2)}, options);
        check(types[(border + 1) % 5], 1, {turned(25)}, options);
    }
    check(CV_32FC1, 1, {bulged({1.5, -1}), bulged({-0.5, 2})}, {});
    check(CV_32FC1, 5, {shifted(0.4, 1, -1.3)}, {false, cv::BORDER_CONSTANT, 2});
}

TEST_P(MoveBack, WholePixelsKeepEveryBit) {
    check(CV_64FC2, 3, {shifted(2.4, -1.6, 0.8)}, {true});
    check(CV_32SC1, 1, {turned(100)}, {true, cv::BORDER_CONSTANT, -7});
    cv::Mat1f frame = randomImage(kSize, CV_32F);
    frame(5, 6) = NAN;
    const auto move = [](auto src, auto dst, const auto& on) { gp::moveBack(src, dst, {shifted(0, 0)}, {}, on); };
    cv::Mat result = run(frame, kSize, CV_32FC1, move);
    for (const cv::Mat& image : {cv::Mat(frame), result}) cv::patchNaNs(image, -1);
    EXPECT_TRUE(identical(result, frame));
}

GPUPROC_ON_ROUTES(MoveBack, allRoutes());

TEST(Motion, AFieldRunsThroughItsNodesFromCornerToCorner) {
    EXPECT_LT(cv::norm(bulged({1.5, -1}).map({6, 5}) - cv::Point2d(8, 2.75)), 1e-5);
    EXPECT_LT(cv::norm(bulged({1.5, -1}).map({12, 10}) - cv::Point2d(12.5, 8.75)), 1e-5);
    // Half way between two nodes, Catmull and Rom's weights are 9/16.
    EXPECT_NEAR(bulged({1.6F, 0}).map({3, 5}).x, 3 + 0.9 + 0.5, 1e-5);
}

TEST(CommonArea, IsTheLargestRectangleThatEveryFrameSaw) {
    EXPECT_EQ(gp::commonArea({shifted(0, 0), shifted(2.3, -1), shifted(-0.5, 3)}), cv::Rect(1, 1, 9, 7));
    EXPECT_TRUE(gp::commonArea({shifted(8, 0), shifted(-8, 0)}).empty());
    for (const gp::Motion& motion : {turned(20), turned(-50), bulged({0, -7})}) {
        cv::Mat1b isUnseen(kSize);
        for (int i = 0; i < kSize.area(); ++i)
            isUnseen(i) = !cv::Rect2d(-0.01, -0.01, 12.02, 10.02).contains(motion.map(cv::Point(i % 13, i / 13)));
        int largest = 0;
        for (int i = 0; i < kSize.area() * kSize.area(); ++i) {
            const int corner = i / kSize.area();
            const cv::Rect area = cv::Rect(corner % 13, corner / 13, i % 13 + 1, i / 13 % 11 + 1) & cv::Rect({}, kSize);
            if (area.area() > largest && cv::countNonZero(isUnseen(area)) == 0) largest = area.area();
        }
        const cv::Rect found = gp::commonArea({motion});
        EXPECT_EQ(cv::countNonZero(isUnseen(found)), 0);
        EXPECT_EQ(found.area(), largest);
    }
}

TEST(MoveBackArguments, AreRefusedByName) {
    const cv::Mat frames = randomImage({13, 22}, CV_8U);
    const auto with = [&](const std::vector<gp::Motion>& motions) {
        return [&frames, motions] {
            cv::Mat dst;
            gp::moveBack(frames, dst, motions);
        };
    };
    EXPECT_TRUE(refused(with({}), {"motions is empty"}));
    EXPECT_TRUE(refused(with({3, shifted(0, 0)}), {"13x22", "3 frames of 13x11"}));
    EXPECT_TRUE(refused(with({shifted(0, 0), shifted(NAN, 0)}), {"motion 1", "NaN"}));
    EXPECT_TRUE(refused(with({shifted(0, 0), bulged({})}), {"motion 1", "field"}));
    EXPECT_TRUE(refused(with({turned(5)}), {"2 slices", "shifted"}));
}

}  // namespace
}  // namespace gpuproc_test
