// findMotions on movies whose motions are known.
#include "align/spots.hpp"
#include "support/routes.hpp"
#include "support/scene.hpp"

namespace gpuproc_test {
namespace {

class Series : public RouteTest {
protected:
    void SetUp() override {
        RouteTest::SetUp();
        if (isEmulated()) GTEST_SKIP() << "too large for the emulator";
    }

    static std::vector<gp::Motion> follow(int count, const std::function<cv::Mat(int)>& make,
                                          const gp::SeriesOptions& series = {}, const gp::AlignOptions& options = {}) {
        std::vector<cv::Mat> frames(count);
        for (int i = 0; i < count; ++i) frames[i] = make(i);
        return gp::findMotions(
            count, [&](int i) { return frames.at(i); }, options, series, executor());
    }

    static cv::Point2d jitter(int i) { return {5 * std::sin(2.1 * i), 4 * std::sin(3.7 * i)}; }
    static inline const cv::Size kSize{96, 80};
};

TEST_P(Series, NoisyFramesAreMeasuredBetterThanAgainstOneOfThem) {
    const auto frame = [](int i) { return cv::Mat(spots(kSize, jitter(i)) + noiseImage(kSize, 4, i + 1)); };
    constexpr int kCount = 70;
    const std::vector<gp::Motion> motions = follow(kCount, frame);
    EXPECT_EQ(motions[0].matrix, cv::Matx23d::eye());
    const gp::Aligner aligner(frame(0), {}, cv::noArray(), executor());
    double together = 0;
    double alone = 0;
    for (int i = 1; i < kCount; ++i) {
        EXPECT_TRUE(shiftsBy(motions[i], jitter(i), 0.8)) << i;
        together += cv::norm(motions[i].shift() - jitter(i));
        alone += cv::norm(aligner.find(frame(i), executor())[0].shift() - jitter(i));
    }
    EXPECT_LT(together, 0.9 * alone);
}

TEST_P(Series, OnALatticeThePeakNearestToTheLastIsTaken) {
    const auto drift = [](int i) { return cv::Point2d(0.55, -0.35) * i; };
    const auto frame = [&](int i) {
        cv::Mat1f atoms(kSize);
        atoms.forEach([&](float& value, const int* at) {
            value = float(
                std::exp(std::cos((at[1] - drift(i).x) * CV_PI / 5) + std::cos((at[0] - drift(i).y) * CV_PI / 5)));
        });
        return cv::Mat(atoms + noiseImage(kSize, 0.5, i + 1));
    };
    const std::vector<gp::Motion> motions = follow(60, frame);
    for (int i = 0; i < 60; ++i) EXPECT_TRUE(shiftsBy(motions[i], drift(i), 0.2)) << i;
}

TEST_P(Series, AFrameWithNoMatchTakesItsNeighboursMotion) {
    const auto frame = [](int i) {
        return i == 2 ? cv::Mat1f(kSize, 0.F) : i == 3 || i == 6 ? noiseImage(kSize, 1, i) : spots(kSize, {2.0 * i, 0});
    };
    for (const gp::Anchor anchor : {gp::Anchor::Reference, gp::Anchor::Previous}) {
        const std::vector<gp::Motion> motions = follow(7, frame, {anchor});
        for (int i = 0; i < 7; ++i) {
            EXPECT_EQ(motions[i].isTrusted, i != 2 && i != 3 && i != 6) << i;
            EXPECT_LT(cv::norm(motions[i].shift() - cv::Point2d(2 * std::min(i, 5), 0)), 0.05) << i;
        }
    }
}

TEST_P(Series, AReferenceThatShowsNothingIsNotTrusted) {
    for (const cv::Mat& dark : {cv::Mat(cv::Mat1f(kSize, 0.F)), cv::Mat(noiseImage(kSize, 0.1, 1))}) {
        const std::vector<gp::Motion> motions =
            follow(6, [&](int i) { return i == 0 ? dark : cv::Mat(spots(kSize, jitter(i))); });
        EXPECT_FALSE(motions[0].isTrusted);
        for (int i = 1; i < 6; ++i) EXPECT_TRUE(shiftsBy(motions[i], jitter(i) - jitter(1), 0.03)) << i;
        const auto frame = [](int i) { return spots(kSize, jitter(i)); };
        for (const gp::Motion& motion : follow(6, frame, {gp::Anchor::Reference, dark})) {
            EXPECT_FALSE(motion.isTrusted);
            EXPECT_EQ(motion.matrix, cv::Matx23d::eye());
        }
    }
}

TEST_P(Series, APanIsFollowedBeyondTheReferenceOnBothSides) {
    const auto pan = [](int i) { return cv::Point2d(21.5, 3) * (i - 7); };
    gp::SeriesOptions series;
    series.reference = spots(kSize);
    const std::vector<gp::Motion> motions = follow(
        15, [&](int i) { return spots(kSize, pan(i)); }, series);
    for (int i = 0; i < 15; ++i) EXPECT_TRUE(shiftsBy(motions[i], pan(i), 0.1)) << i;
    gp::AlignOptions limited;
    limited.maxShift = 30;
    const std::vector<gp::Motion> near = follow(
        4, [&](int i) { return spots(kSize, pan(7 + i)); }, {}, limited);
    for (int i = 0; i < 4; ++i) EXPECT_EQ(near[i].isTrusted, i < 2);
}

TEST_P(Series, AChangingSceneIsFollowedFromFrameToFrameWithEveryKindOfMotion) {
    const cv::Size size(128, 112);
    for (const gp::MotionModel model : {gp::MotionModel::Shift, gp::MotionModel::Rigid, gp::MotionModel::Tiles}) {
        const auto sight = [&](int i) -> Sight {
            const double angle = model == gp::MotionModel::Rigid ? 0.3 * i : 0;
            const double bend = model == gp::MotionModel::Tiles ? 0.4 * i : 0;
            return [=](cv::Point2d at) {
                const cv::Point2d own = at - cv::Point2d(64 + 1.5 * i + bend * std::sin(at.y / 30), 56 - i);
                return cv::Point2d(cv::Matx22d(cos(angle), sin(angle), -sin(angle), cos(angle)) * own);
            };
        };
        const auto frame = [&](int i) {
            return cv::Mat(spots(size, sight(i)) * (8 - i) + spots(size, sight(i), 2) * i);
        };
        const gp::Motion last = follow(9, frame, {gp::Anchor::Previous}, {model}).back();
        for (const cv::Point2d point : {cv::Point2d(40, 40), {80, 70}})
            EXPECT_LT(cv::norm(sight(8)(last.map(point)) - sight(0)(point)), 0.4) << int(model);
    }
}

TEST_P(Series, TheMeanLiesAtTheMeanPositionAndNeedsNoGoodFirstFrame) {
    gp::SeriesOptions series{gp::Anchor::Mean};
    std::vector<double> shares;
    series.progress = [&](int done, int total) { return shares.emplace_back(double(done) / total) <= 1; };
    const auto frame = [](int i) { return i == 0 ? cv::Mat1f(kSize, 0.F) : spots(kSize, {3.0 * i, 0}); };
    const std::vector<gp::Motion> motions = follow(6, frame, series);
    for (int i = 1; i < 6; ++i) EXPECT_TRUE(shiftsBy(motions[i], {3.0 * (i - 3), 0}, 0.02));
    EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
    EXPECT_EQ(shares.back(), 1);
    series.progress = [](int done, int /*total*/) { return done < 2; };
    EXPECT_THROW(follow(6, frame, series), gp::Cancelled);
}

GPUPROC_ON_ROUTES(Series, backendRoutes());

TEST(SeriesArguments, AreRefusedByName) {
    const auto frame = [](int i) { return cv::Mat(cv::Mat::zeros(8 + i / 2, 8, CV_8U)); };
    EXPECT_TRUE(refused([&] { gp::findMotions(0, frame); }, {"count is 0"}));
    EXPECT_TRUE(refused([&] { gp::findMotions(3, frame); }, {"frame 2 is 8x9", "8x8"}));
    EXPECT_TRUE(refused([&] { gp::findMotions(2, frame, {}, {gp::Anchor::Mean, frame(0)}); }, {"series.reference"}));
    EXPECT_TRUE(refused([&] { gp::findMotions(2, [](int) { return cv::Mat(); }); }, {"frame 0", "empty"}));
}

}  // namespace
}  // namespace gpuproc_test
