// Aligner against motions that are known exactly.

#include "align/spots.hpp"
#include "core/opencv_geometry.hpp"
#include "support/graph.hpp"
#include "support/routes.hpp"
#include "support/scene.hpp"

namespace gpuproc_test {
namespace {

class AlignerArrays : public RouteTest {};

TEST_P(AlignerArrays, FramesComeBackOntoTheReferenceAndABlankOneStays) {
    const cv::Size size(44, 36);
    const std::vector<cv::Point2d> shifts = {{2.3, -1.6}, {-4.75, 3}};
    cv::Mat frames;
    stacked({spots(size, shifts[0]), cv::Mat1f(size, 2.F), spots(size, shifts[1])})
        .convertTo(frames, CV_16U, 1000, 100);
    gp::AlignOptions options;
    options.batch = 2;
    const gp::Aligner aligner(source(spots(size)).array(), options, cv::noArray(), executor());
    TestArray motions = destination({9, 3}, CV_32FC1);
    const cv::Mat steady = run(frames, frames.size(), CV_16UC1, [&](auto src, auto dst, const auto& on) {
        aligner.apply(src, dst, motions.array(), {}, on);
    });

    const cv::Mat1f table = motions.read();
    EXPECT_TRUE(identical(table.row(1), cv::Mat1f({1, 9}, {1, 0, 0, 0, 1, 0, 0, 0, 0})));
    EXPECT_TRUE(identical(steady.rowRange(36, 72), frames.rowRange(36, 72)));
    const cv::Rect inner(9, 6, 29, 23);
    for (const int i : {0, 1}) {
        const cv::Mat1d row({1, 9}, {1, 0, shifts[i].x, 0, 1, shifts[i].y, 0, 1, 1});
        EXPECT_TRUE(within(table.row(2 * i), cv::Mat1f(row), 0.05));
        cv::Mat truth;
        spots(size)(inner).convertTo(truth, CV_16U, 1000, 100);
        EXPECT_LT(relativeError(steady(inner + cv::Point(0, 72 * i)), truth), 0.02);
    }
}

GPUPROC_ON_ROUTES(AlignerArrays, isEmulated() ? backendRoutes() : allRoutes());

/// These are about the method, whose kernels the emulator runs in subjects.cpp.
class Aligning : public RouteTest {
protected:
    void SetUp() override {
        RouteTest::SetUp();
        if (isEmulated()) GTEST_SKIP() << "too large for the emulator";
    }

    static gp::Motion find(const cv::Mat& reference, const cv::Mat& frame, const gp::AlignOptions& options = {}) {
        return gp::Aligner(reference, options, frame, executor()).find(source(frame).array(), executor())[0];
    }

    static inline const cv::Size kSize{160, 128};
};

TEST_P(Aligning, AShiftIsFoundToAHundredthOfAPixelInAnyUnitAndAtAnySize) {
    const cv::Point2d shift(5.37, -8.81);
    for (const cv::Size size : {kSize, cv::Size(101, 67), cv::Size(421, 283)}) {
        const cv::Mat reference = spots(size);
        const cv::Mat frame = spots(size, shift);
        for (const double unit : {1e-25, 1.0, 1e30}) {
            const gp::Motion motion = find(reference * unit, (frame * 0.7 + 40) * unit);
            EXPECT_TRUE(shiftsBy(motion, shift, 0.01)) << size << unit;
            EXPECT_GT(motion.response, 0.98);
        }
    }
}

TEST_P(Aligning, AShiftBeyondHalfTheFrameIsNotTakenForItsWrappedTwin) {
    for (const cv::Point2d shift : {cv::Point2d(97.5, 6), {-104, -11.25}, {9, 80.5}})
        EXPECT_TRUE(shiftsBy(find(spots(kSize), spots(kSize, shift)), shift, 0.05));
}

TEST_P(Aligning, UnrelatedBlankOrTooDistantFramesGetNoMotion) {
    gp::AlignOptions limited;
    limited.maxShift = 10;
    std::vector<gp::Motion> motions = {
        find(spots(kSize), noiseImage(kSize, 1)), find(spots(kSize), cv::Mat1f(kSize, NAN)),
        find(cv::Mat1f(kSize, NAN), spots(kSize)), find(cv::Mat1f(kSize, 3.F), spots(kSize)),
        find(spots(kSize), spots(kSize, {30, 2}), limited)};
    for (int model = 0; model <= int(gp::MotionModel::Tiles); ++model) {
        motions.push_back(find(spots(kSize), spots(kSize, cv::Point2d(), 2 + model), {gp::MotionModel(model)}));
        motions.push_back(find(spots(kSize), cv::Mat1f(kSize, 0.F), {gp::MotionModel(model)}));
    }
    for (const gp::Motion& motion : motions) {
        EXPECT_FALSE(motion.isTrusted) << &motion - motions.data();
        EXPECT_EQ(motion.map({17, 23}), cv::Point2d(17, 23));
    }
    EXPECT_TRUE(shiftsBy(find(spots(kSize), spots(kSize, {9.5, -9.5}), limited), {9.5, -9.5}, 0.02));
}

TEST_P(Aligning, WhatStaysPutDoesNotHoldTheShiftBack) {
    const cv::Point2d shift(4.4, -3.3);
    cv::Mat1f stop(kSize, 0.F);
    cv::circle(stop, {80, 64}, 58, 1, cv::FILLED);
    cv::Mat1f softStop;
    cv::GaussianBlur(stop, softStop, {}, 3);
    cv::Mat1f shading;
    cv::GaussianBlur(stop, shading, {}, 30);
    const cv::Mat columns = cv::repeat(noiseImage({kSize.width, 1}, 2), kSize.height, 1);
    cv::Mat1f gaps(kSize, 0.F);
    gaps(cv::Rect(0, 0, 50, 70)) = NAN;
    gaps.setTo(INFINITY, randomImage(kSize, CV_32F) < 0.02);
    const std::vector<std::tuple<const char*, std::function<cv::Mat(const cv::Mat&)>, double>> faults = {
        {"field stop", [&](const cv::Mat& frame) { return cv::Mat(stop.mul(frame + 100)); }, 0.05},
        {"soft stop", [&](const cv::Mat& frame) { return cv::Mat(softStop.mul(frame + 30)); }, 0.1},
        {"shading", [&](const cv::Mat& frame) { return cv::Mat(shading.mul(frame + 30)); }, 0.1},
        {"gaps", [&](const cv::Mat& frame) { return cv::Mat(frame + gaps); }, 0.05},
        {"grain", [&](const cv::Mat& frame) { return cv::Mat(frame + noiseImage(kSize, 4)); }, 0.4},
        {"columns", [&](const cv::Mat& frame) { return cv::Mat(frame + columns); }, 0.2},
    };
    for (const auto& [name, spoil, tolerance] : faults)
        EXPECT_TRUE(shiftsBy(find(spoil(spots(kSize)), spoil(spots(kSize, shift))), shift, tolerance)) << name;
}

TEST_P(Aligning, CosmicRaysDoNotOutweighTheSceneAndSharpStarsAreNoneOfThem) {
    const cv::Point2d shift(2.3, -4.45);
    cv::Mat1f reference = spots(kSize);
    cv::Mat1f frame = spots(kSize, shift);
    reference(30, 40) = frame(80, 70) = frame(81, 70) = 4000;
    EXPECT_TRUE(shiftsBy(find(reference, frame), shift, 0.1));

    const auto stars = [](cv::Point2d moved, uint64_t seed) {
        cv::Mat1f sky = noiseImage(kSize, 1, seed);
        for (int i = 0; i < 7; ++i) {
            const cv::Point2d star = cv::Point2d(30 + 15.7 * i, 64 + 35 * std::sin(2 * i)) + moved;
            sky.forEach([=](float& value, const int* at) {
                value += float(2000 * std::exp(-std::pow(cv::norm(cv::Point2d(at[1], at[0]) - star), 2) / 1.2));
            });
        }
        return sky;
    };
    EXPECT_TRUE(shiftsBy(find(stars({}, 1), stars(shift, 2)), shift, 0.03));
}

TEST_P(Aligning, AnEvenDiscIsNoFieldStopAndSpeckleIsNoGrain) {
    const auto disc = [](cv::Point2d shift) {
        cv::Mat1f image(kSize);
        image.forEach([=](float& value, const int* at) {
            value = float(1 - std::tanh(cv::norm(cv::Point2d(at[1] - 80, at[0] - 64) - shift) - 40));
        });
        return cv::Mat(image + noiseImage(kSize, 0.01, uint64_t(100 + 10 * shift.x)));
    };
    for (const cv::Point2d shift : {cv::Point2d(0.3, -0.2), {6, 4}})
        EXPECT_TRUE(shiftsBy(find(disc({}), disc(shift)), shift, 0.05));
    const cv::Mat speckle = noiseImage({200, 200}, 1);
    for (const cv::Point shift : {cv::Point(), {7, 3}}) {
        const cv::Mat frame = speckle(cv::Rect(cv::Point(20, 20) - shift, kSize)) + noiseImage(kSize, 0.3, 2);
        EXPECT_TRUE(shiftsBy(find(speckle(cv::Rect({20, 20}, kSize)), frame), shift, 0.05));
    }
}

TEST_P(Aligning, TheMaskAndTheChannelChooseWhatIsFollowed) {
    const cv::Point2d shift(-3.5, 2.25);
    const auto withBrightPart = [](const cv::Mat1f& frame) {
        cv::Mat(20 * spots({90, 128}, cv::Point2d(), 7)).copyTo(frame.colRange(0, 90));
        return frame;
    };
    gp::AlignOptions masked;
    masked.mask = cv::Mat::zeros(kSize, CV_8U);
    masked.mask.colRange(0, 90) = 1;
    EXPECT_TRUE(shiftsBy(find(withBrightPart(spots(kSize)), withBrightPart(spots(kSize, shift)), masked), shift, 0.05));

    const auto coloured = [](cv::Point2d second) {
        cv::Mat frame;
        cv::merge(std::vector<cv::Mat>{20 * spots(kSize, cv::Point2d(), 7), spots(kSize, second)}, frame);
        return frame;
    };
    gp::AlignOptions onSecond;
    onSecond.channel = 1;
    EXPECT_TRUE(shiftsBy(find(coloured({}), coloured(shift), onSecond), shift, 0.02));
    EXPECT_TRUE(shiftsBy(find(coloured({}), coloured(shift)), {}, 0.05));
}

TEST_P(Aligning, TurnsZoomsAndShearsAreFoundFromAnyAngle) {
    const cv::Size size(240, 200);
    const cv::Mat reference = spots(size) + noiseImage(size, 0.1);
    const std::vector<std::tuple<gp::MotionModel, double, double, double>> cases = {
        {gp::MotionModel::Rigid, 0.4, 1, 0},         {gp::MotionModel::Rigid, 171, 1, 0},
        {gp::MotionModel::Similarity, -93, 0.8, 0},  {gp::MotionModel::Similarity, 38, 1.4, 0},
        {gp::MotionModel::Affine, -140, 1.1, 0.025}, {gp::MotionModel::Affine, 0, 1, -0.03}};
    for (const auto& [model, degrees, zoom, shear] : cases) {
        const cv::Matx23d truth = cv::Matx23d(cv::getRotationMatrix2D({125, 92}, degrees, zoom)) *
                                  cv::Matx33d(1 + shear, shear, 3.3, 0, 1, -4.6, 0, 0, 1);
        cv::Matx23d back;
        cv::invertAffineTransform(truth, back);
        const cv::Mat frame = spots(size, [&](cv::Point2d at) { return cv::Point2d(back * cv::Vec3d(at.x, at.y, 1)); });
        const gp::Motion motion = find(reference, frame * 0.8 + noiseImage(size, 0.1, 2), {model});
        EXPECT_TRUE(motion.isTrusted);
        for (const cv::Vec3d& corner : {cv::Vec3d(0, 0, 1), {240, 0, 1}, {0, 200, 1}, {240, 200, 1}})
            EXPECT_LT(cv::norm((motion.matrix - truth) * corner), 0.04) << degrees;
        if (model != gp::MotionModel::Rigid) continue;
        EXPECT_NEAR(cv::determinant(motion.matrix.get_minor<2, 2>(0, 0)), 1, 1e-5);
    }
}

TEST_P(Aligning, AFieldFollowsABendAndTheFrameComesBack) {
    const cv::Size size(224, 192);
    const Sight sight = [](cv::Point2d at) {
        return at + cv::Point2d(6 + 3 * std::sin(at.y / 35), -4 + 2.5 * std::cos(at.x / 30 + at.y / 70));
    };
    const cv::Mat frame = spots(size, sight);
    const gp::Aligner aligner(spots(size), {gp::MotionModel::Tiles}, cv::noArray(), executor());
    const gp::Motion motion = aligner.find(frame, executor())[0];
    for (int y = 24; y < 170; y += 13) {
        for (int x = 24; x < 200; x += 13)
            ASSERT_LT(cv::norm(sight(motion.map(cv::Point(x, y))) - cv::Point2d(x, y)), 0.3);
    }
    cv::Mat applied;
    cv::Mat moved;
    aligner.apply(frame, applied, executor());
    gp::moveBack(frame, moved, {motion}, {}, executor());
    EXPECT_TRUE(within(moved, applied, 1e-3));
    const cv::Rect inner(20, 20, 184, 152);
    EXPECT_LT(relativeError(applied(inner), spots(size)(inner)), 0.02);
}

TEST_P(Aligning, AVolumeDriftsAlongZToo) {
    const cv::Size size(64, 56);
    constexpr int kSlices = 21;
    const auto volume = [&](cv::Point2d shift, double dz) {
        cv::Mat1f all(size.height * kSlices, size.width, 0.F);
        for (int sheet = -2; sheet < 9; ++sheet) {
            const cv::Mat own = spots(size, shift, 10 + sheet);
            for (int z = 0; z < kSlices; ++z)
                all.rowRange(z * size.height, (z + 1) * size.height) +=
                    own * std::exp(-std::pow(z - dz - 3 * sheet, 2) / 4);
        }
        return all;
    };
    gp::AlignOptions options;
    options.slices = kSlices;
    const gp::Motion motion = find(volume({}, 0), volume({3.2, -2.7}, 2.4), options);
    EXPECT_TRUE(shiftsBy(motion, {3.2, -2.7}, 0.03));
    EXPECT_NEAR(motion.dz, 2.4, 0.05);
}

GPUPROC_ON_ROUTES(Aligning, backendRoutes());

class AlignerGraphs : public GpuTest {};

TEST_F(AlignerGraphs, EveryModelIsCapturedWithoutAllocatingAndABatchEqualsItsFrames) {
    if (isEmulated()) GTEST_SKIP();
    const cv::Size size(384, 320);
    std::vector<cv::Mat> frames(20);
    for (int i = 0; i < 20; ++i) frames[i] = i < 3 ? spots(size, {1.7 * i, -2.1 * i}) : frames[i % 3];
    const gp::Stream stream;
    const gp::DeviceMat src(stacked(frames), stream);
    for (int model = 0; model <= int(gp::MotionModel::Tiles); ++model) {
        gp::AlignOptions options{gp::MotionModel(model)};
        options.batch = 18;
        const gp::Aligner aligner(frames[0], options, cv::noArray(), stream);
        gp::DeviceMat dst(src.size(), src.type());
        const Graph graph(stream, [&] { aligner.apply(src, dst, stream); });
        EXPECT_EQ(graph.allocations() + graph.copies(), 0);
        graph.replay();
        cv::Mat all;
        cv::Mat last;
        dst.download(all, stream);
        aligner.apply(frames[19], last, stream);
        EXPECT_TRUE(within(all.rowRange(19 * size.height, all.rows), last, 1e-3)) << model;
        const cv::Rect inner(20, 20, 340, 280);
        EXPECT_LT(relativeError(last(inner), frames[0](inner)), 0.02) << model;
    }
}

TEST(AlignerArguments, AreRefusedByName) {
    const cv::Mat frame = cv::Mat::zeros(16, 12, CV_8UC2);
    const auto with = [&](const std::function<void(gp::AlignOptions&)>& change) {
        return [&frame, change] {
            gp::AlignOptions options;
            change(options);
            gp::Aligner(frame, options, cv::noArray(), gp::Backend::Cpu);
        };
    };
    using Options = gp::AlignOptions&;
    EXPECT_TRUE(refused(with([](Options o) { o.model = gp::MotionModel(9); }), {"options.model", "9"}));
    EXPECT_TRUE(
        refused(with([](Options o) { o.mask = cv::Mat::zeros(3, 3, CV_8U); }), {"options.mask", "3x3", "12x16"}));
    EXPECT_TRUE(refused(with([](Options o) { o.mask = cv::Mat::ones(16, 12, CV_8U); }), {"every pixel"}));
    EXPECT_TRUE(refused(with([](Options o) { o.channel = 2; }), {"options.channel", "0 to 1"}));
    EXPECT_TRUE(refused(with([](Options o) { o.maxShift = NAN; }), {"options.maxShift"}));
    EXPECT_TRUE(refused(with([](Options o) { o.slices = 3; }), {"options.slices", "16 rows"}));
    EXPECT_TRUE(refused(with([](Options o) { o.slices = 4; }), {"12x4", "at least 8"}));
    EXPECT_TRUE(refused(with([](Options o) { o = {gp::MotionModel::Rigid, {}, {}, {}, 2}; }), {"volume"}));
    EXPECT_TRUE(refused(with([](Options o) { o.batch = 0; }), {"options.batch"}));
    const gp::Aligner aligner(frame, {}, cv::noArray(), gp::Backend::Cpu);
    cv::Mat dst;
    EXPECT_TRUE(refused([&] { aligner.apply(frame.rowRange(0, 9), dst); }, {"src is 12x9", "12x16"}));
    EXPECT_TRUE(refused(
        [&] {
            aligner.apply(frame, dst, cv::noArray(), {false, cv::BORDER_TRANSPARENT});
        },
        {"borderMode"}));
    EXPECT_TRUE(dst.empty());
}

}  // namespace
}  // namespace gpuproc_test
