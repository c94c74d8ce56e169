#include <opencv2/gpuproc/warp.hpp>

#include "core/opencv_geometry.hpp"
#include "core/view.hpp"
#include "warp/cases.hpp"

namespace gpuproc_test {
namespace {

class Warp : public RouteTest {
protected:
    /// Runs `ours(src, dst, executor)` and `theirs(src, dst)` over the same old pixels.
    template <class Ours, class Theirs>
    static void compare(const WarpCase& test, const Ours& ours, const Theirs& theirs) {
        const cv::Mat old = randomImage(test.size, test.image.type(), 99);
        cv::Mat expected = old.clone();
        theirs(test.image, expected);
        TestArray src = source(test.image);
        TestArray dst(GetParam().destination, old);
        ours(src.array(), dst.array(), executor());
        EXPECT_TRUE(likeOpenCv(dst.read(), expected)) << test;
    }

    static void compareByMatrix(const WarpCase& test, const cv::Mat& matrix, int flags) {
        const auto ours = matrix.rows == 2 ? gp::warpAffine : gp::warpPerspective;
        compare(
            test,
            [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
                ours(src, dst, matrix, test.size, flags, test.border, test.value, on);
            },
            [&](const cv::Mat& src, cv::Mat& dst) {
                warpInOpenCv(src, dst, matrix, test.size, flags, test.border, test.value);
            });
    }

    static void compareByMaps(const WarpCase& test, const cv::Mat& first, const cv::Mat& second) {
        const auto theirs = [&](const cv::Mat& src, cv::Mat& dst) {
            cv::remap(src, dst, first, second, test.interpolation, test.border, test.value);
        };
        TestArray map1 = source(first);
        std::optional<TestArray> map2;
        if (!second.empty()) map2.emplace(GetParam().source, second);
        const cv::_InputArray other = map2 ? map2->array() : cv::_OutputArray();
        compare(
            test,
            [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
                gp::remap(src, dst, map1.array(), other, test.interpolation, test.border, test.value, on);
            },
            theirs);
        const gp::Remapper remapper(map1.array(), other, test.interpolation, test.border, test.value, executor());
        compare(
            test,
            [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) { remapper.apply(src, dst, on); },
            theirs);
    }

    /// The routes share the seeds between them where each case is slow.
    static std::vector<WarpCase> cases(int emulated, int real) {
        const int count = isEmulated() || GetParam().backend == gp::Backend::Cpu ? emulated : real;
        const int first = count * (4 * int(GetParam().source) + int(GetParam().destination));
        std::vector<WarpCase> all;
        for (int seed = first; seed < first + count; ++seed) all.emplace_back(seed);
        return all;
    }
};

TEST_P(Warp, MatricesGiveOpenCvsPixels) {
    for (WarpCase& test : cases(96, 600)) {
        cv::Mat matrix = test.matrix(test.rng.uniform(0, 2) == 0);
        if (test.rng.uniform(0, 4) == 0) matrix.convertTo(matrix, CV_32F);
        const bool isInverse = test.rng.uniform(0, 2) == 0;
        compareByMatrix(test, matrix, test.interpolation | (isInverse ? cv::WARP_INVERSE_MAP : 0));
    }
}

TEST_P(Warp, MapsGiveOpenCvsPixelsWithAndWithoutPreparing) {
    for (WarpCase& test : cases(48, 300)) {
        const cv::Mat points = test.points();
        cv::Mat first = points;
        cv::Mat second;
        const int form = test.rng.uniform(0, 4);
        if (form == 1) cv::convertMaps(points, {}, first = cv::Mat(), second, CV_32FC1);
        if (form > 1)
            cv::convertMaps(points, {}, first = cv::Mat(), second, CV_16SC2,
                            form == 3 && test.interpolation == cv::INTER_NEAREST);
        compareByMaps(test, first, second);
    }
}

/// On dense device arrays these have a kernel of their own.
TEST_P(Warp, ColourImagesWhoseRowsAreWholeWords) {
    for (WarpCase& test : cases(24, 100)) {
        test.image = randomImage({gp::roundUp(test.image.cols, 4), test.image.rows}, CV_8UC3, test.seed + 1);
        test.size.width = gp::roundUp(test.size.width, 4);
        test.interpolation = cv::INTER_LINEAR;
        test.border %= cv::BORDER_TRANSPARENT;
        cv::Mat matrix;
        do {  // turned only a little
            matrix = test.matrix(test.seed % 2 == 0);
        } while (std::abs(matrix.at<double>(1, 0)) > std::abs(matrix.at<double>(0, 0)) / 2);
        compareByMatrix(test, matrix, cv::INTER_LINEAR);
        std::vector<cv::Mat> maps = {test.points(), {}};
        if (test.seed % 2 == 0) cv::split(maps[0].clone(), maps);
        compareByMaps(test, maps[0], maps[1]);

        const int flags = cv::INTER_LINEAR | gp::WARP_OPENCV_5;
        const auto inFloats = [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
            if (test.seed % 3 == 0) return gp::remap(src, dst, maps[0], maps[1], flags, test.border, test.value, on);
            (matrix.rows == 2 ? gp::warpAffine : gp::warpPerspective)(src, dst, matrix, test.size, flags, test.border,
                                                                      test.value, on);
        };
        cv::Mat onCpu;  // which OpenCv5sArithmeticFollowsTheExactBlend judges
        inFloats(test.image, onCpu, gp::Backend::Cpu);
        EXPECT_TRUE(within(run(test.image, test.size, CV_8UC3, inFloats), onCpu, CV_VERSION_MAJOR - 4)) << test;
    }
}

TEST_P(Warp, EveryFractionHasOpenCvsWeights) {
    cv::Mat2f points(32, 32);
    points.forEach([](cv::Vec2f& point, const int* at) { point = {4 + at[1] / 32.0F, 4 + at[0] / 32.0F}; });
    for (const int type : {CV_8UC4, CV_32FC1}) {
        for (const int interpolation : {cv::INTER_LINEAR, cv::INTER_CUBIC, cv::INTER_LANCZOS4}) {
            compareByMaps(WarpCase(randomImage({12, 12}, type), points.size(), interpolation, cv::BORDER_CONSTANT),
                          points, {});
        }
    }
}

TEST_P(Warp, WildPointsGiveWhatOpenCv4Gives) {
    if (CV_VERSION_MAJOR != 4) GTEST_SKIP() << "OpenCV 5's releases disagree on them";
    const std::vector<float> wild = {NAN,   INFINITY, -INFINITY, 1e20F,     -1e20F,   7e7F,
                                     -7e7F, 3e9F,     40000.5F,  -40000.5F, 32767.5F, 3.25F};
    cv::Mat2f points(int(wild.size()), int(wild.size()));
    points.forEach([&](cv::Vec2f& point, const int* at) { point = {wild[at[1]], wild[at[0]]}; });
    const cv::Matx33d horizon(1, 0.1, 2, 0, 1, 3, -1.0 / 32, 0, 1);  // column 32 lies on it, and the rest behind
    for (const int interpolation : {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC}) {
        for (const int border : {cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_WRAP}) {
            const cv::Mat image = randomImage({36, 21}, CV_8UC3);
            compareByMaps(WarpCase(image, points.size(), interpolation, border), points, {});
            const WarpCase test(image, {72, 17}, interpolation, border);
            compareByMatrix(test, cv::Mat(horizon), interpolation | cv::WARP_INVERSE_MAP);
            compareByMatrix(test, cv::Mat(cv::Matx23d(1e5, 3e5, -3e6, 1e30, 1, 5)),
                            interpolation | cv::WARP_INVERSE_MAP);
        }
    }
}

TEST_P(Warp, PolarGivesOpenCvsPixels) {
    for (WarpCase& test : cases(24, 60)) {
        const bool rollsUp = test.rng.uniform(0, 2) == 0;
        // OpenCV rolls up through dst, and loses its pixels.
        const bool fills = rollsUp || test.border != cv::BORDER_TRANSPARENT;
        const int flags = test.interpolation | test.rng.uniform(0, 2) * cv::WARP_POLAR_LOG |
                          (rollsUp ? cv::WARP_INVERSE_MAP : 0) | (fills ? cv::WARP_FILL_OUTLIERS : 0);
        const cv::Point2f center(test.rng.uniform(0.0F, 50.0F), test.rng.uniform(0.0F, 30.0F));
        const double radius = test.rng.uniform(5.0, 60.0);
        const auto theirs = [&](const cv::Mat& src, cv::Mat& dst) {
            cv::warpPolar(src, dst, test.size, center, radius, flags);
        };
        compare(
            test,
            [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
                gp::warpPolar(src, dst, test.size, center, radius, flags, on);
            },
            theirs);
        const auto remapper = gp::Remapper::polar(test.image.size(), test.size, center, radius, flags, executor());
        compare(
            test,
            [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) { remapper.apply(src, dst, on); },
            theirs);
    }
    EXPECT_EQ(gp::Remapper::polar({9, 9}, {}, {4, 4}, 10.4, 0, executor()).size(), cv::Size(10, 33));
    EXPECT_EQ(gp::Remapper::polar({9, 9}, {20, 0}, {4, 4}, 10.4, 0, executor()).size(), cv::Size(20, 63));
}

TEST_P(Warp, OpenCv5sArithmeticFollowsTheExactBlend) {
    for (WarpCase& test : cases(32, 200)) {
        const int type = test.image.type();
        test.interpolation = test.rng.uniform(0, 3) == 0 ? cv::INTER_CUBIC : cv::INTER_LINEAR;
        if (test.interpolation == cv::INTER_LINEAR && (CV_MAT_DEPTH(type) == CV_16S || CV_MAT_CN(type) == 2)) continue;
        // The cubic filter's borders stop repeating, which the Python package's tests hold against OpenCV 5.
        test.border %= test.interpolation == cv::INTER_CUBIC ? cv::BORDER_REFLECT : cv::BORDER_TRANSPARENT;
        const cv::Mat matrix = test.matrix(test.rng.uniform(0, 2) == 0);
        const auto warp = matrix.rows == 2 ? gp::warpAffine : gp::warpPerspective;
        const cv::Mat result =
            run(test.image, test.size, type, [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
                warp(src, dst, matrix, test.size, test.interpolation | cv::WARP_INVERSE_MAP | gp::WARP_OPENCV_5,
                     test.border, test.value, on);
            });
        // A float's point is off by up to about 1e-4 pixel here, and neighbours may differ by the whole range.
        const double range = CV_MAT_DEPTH(type) == CV_8U ? 255 : CV_MAT_DEPTH(type) == CV_32F ? 1 : 65535;
        EXPECT_TRUE(within(result, exactWarp(test, matrix), (range > 1 ? 0.5 : 0) + 5e-4 * range)) << test;
    }
}

TEST_P(Warp, WorksInPlaceAndGivesNewTransparentPixelsZero) {
    const cv::Mat image = randomImage({90, 33}, CV_8UC3);
    const cv::Mat turn = cv::getRotationMatrix2D({40, 15}, 25, 0.9);
    for (const int border : {cv::BORDER_REFLECT, cv::BORDER_TRANSPARENT}) {
        cv::Mat expected = image.clone();
        cv::warpAffine(image, expected, turn, {}, cv::INTER_LINEAR, border);
        const cv::Mat result = runInPlace(image, [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
            gp::warpAffine(src, dst, turn, {}, cv::INTER_LINEAR, border, {}, on);
        });
        EXPECT_TRUE(likeOpenCv(result, expected)) << border;
    }
    cv::Mat expected = cv::Mat::zeros(40, 100, CV_8UC3);
    cv::warpAffine(image, expected, turn, expected.size(), cv::INTER_NEAREST, cv::BORDER_TRANSPARENT);
    cv::Mat fresh(3, 3, CV_32F);
    gp::warpAffine(source(image).array(), fresh, turn, expected.size(), cv::INTER_NEAREST, cv::BORDER_TRANSPARENT, {9},
                   executor());
    EXPECT_TRUE(likeOpenCv(fresh, expected));
}

TEST_P(Warp, TakesSourcesTooWideForOpenCv) {
    const cv::Mat image = randomImage({40000, 4}, CV_8UC3);
    const cv::Matx23d shift(1, 0, -39900.25, 0, 1, 0.5);
    cv::Mat expected;
    cv::warpAffine(image.colRange(39000, 40000), expected, cv::Matx23d(1, 0, -900.25, 0, 1, 0.5), {120, 5});
    EXPECT_TRUE(likeOpenCv(run(image, expected.size(), CV_8UC3,
                               [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
                                   gp::warpAffine(src, dst, shift, expected.size(), cv::INTER_LINEAR,
                                                  cv::BORDER_CONSTANT, {}, on);
                               }),
                           expected));
    const cv::Mat2f far(1, 1, {39950, 2});
    cv::Mat picked;
    gp::Remapper(far, {}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, {}, executor()).apply(image, picked, executor());
    EXPECT_TRUE(identical(picked, image(cv::Rect(39950, 2, 1, 1))));
}

GPUPROC_ON_ROUTES(Warp, allRoutes());

class WarpOnGpu : public GpuTest {};

TEST_F(WarpOnGpu, ReadsAMatrixOnTheDeviceAndFillsForABadOne) {
    const cv::Mat image = randomImage({70, 20}, CV_8UC3);
    const cv::Scalar value(1, 2, 3);
    for (const int flags : {cv::INTER_LINEAR, cv::INTER_CUBIC}) {
        for (const int rows : {2, 3}) {
            const auto warp = rows == 2 ? gp::warpAffine : gp::warpPerspective;
            const auto warped = [&](const cv::Matx33f& matrix) {
                cv::Mat result;
                warp(image, result, TestArray(Kind::GpuMatRoi, cv::Mat(matrix).rowRange(0, rows)).array(), {}, flags,
                     cv::BORDER_REPLICATE, value, {});
                return result;
            };
            const cv::Matx33f good(0.9F, 0.2F, 3, -0.1F, 1.1F, 2, 1e-3F, 0, 1);
            cv::Mat expected;
            warpInOpenCv(image, expected, cv::Mat(good).rowRange(0, rows), image.size(), flags, cv::BORDER_REPLICATE,
                         value);
            EXPECT_TRUE(likeOpenCv(warped(good), expected));
            EXPECT_TRUE(identical(warped({1, 2, 3, 2, 4, 6, 0, 0, 1}), cv::Mat(image.size(), CV_8UC3, value)));
            EXPECT_TRUE(identical(warped({1, 0, NAN, 0, 1, 0, 0, 0, 1}), cv::Mat(image.size(), CV_8UC3, value)));
        }
    }
}

TEST_F(WarpOnGpu, LargeImagesHaveTallTiles) {
    if (isEmulated()) GTEST_SKIP() << "too slow in the emulator";
    const cv::Mat image = randomImage({3841, 2163}, CV_8UC3);
    const cv::Mat matrix(cv::Matx33d(1.1, 0.05, -150, 0.02, 1.12, -120, 1e-5, 1.5e-5, 1));
    for (const int rows : {2, 3}) {
        cv::Mat expected;
        cv::Mat result;
        warpInOpenCv(image, expected, matrix.rowRange(0, rows), image.size(), cv::INTER_LINEAR, cv::BORDER_CONSTANT,
                     {});
        (rows == 2 ? gp::warpAffine : gp::warpPerspective)(
            image, result, matrix.rowRange(0, rows), {}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, {}, gp::Backend::Cuda);
        EXPECT_TRUE(likeOpenCv(result, expected));
    }
}

TEST_F(WarpOnGpu, ASmoothMapTakesFourBytesAPixelThere) {
    cv::Mat2f points(64, 128);
    points.forEach([](cv::Vec2f& point, const int* at) { point = {at[1] * 30.3F, at[0] * 20.7F}; });
    const auto bytesOn = [&](gp::Backend backend) {
        return gp::Remapper(points, {}, cv::INTER_LINEAR | gp::WARP_OPENCV_4, 0, {}, backend).bytes();
    };
    EXPECT_LT(double(bytesOn(gp::Backend::Cuda) - bytesOn(gp::Backend::Cpu)), 4.1 * double(points.total()));
}

TEST(WarpArguments, AreRefusedByName) {
    const cv::Mat image = randomImage({8, 8}, CV_8UC1);
    const cv::Mat before = randomImage({3, 3}, CV_8UC1);
    cv::Mat dst = before.clone();
    const cv::Matx23d same(1, 0, 0, 0, 1, 0);
    const cv::Mat1f points(4, 4, 1.0F);
    EXPECT_TRUE(refused([&] { gp::warpAffine(image, dst, cv::Matx23d(1, 2, 0, 2, 4, 0), {}); },
                        {"M is [1, 2, 0; 2, 4, 0]", "singular"}));
    EXPECT_TRUE(refused([&] { gp::warpPerspective(image, dst, cv::Matx33d::all(NAN), {}); }, {"M", "not finite"}));
    EXPECT_TRUE(refused([&] { gp::warpPerspective(image, dst, same, {}); }, {"M has 2 rows of 3", "3 rows"}));
    EXPECT_TRUE(refused([&] { gp::warpAffine(cv::Mat1d(4, 4), dst, same, {}); }, {"src", "64F"}));
    EXPECT_TRUE(refused([&] { gp::warpAffine(image, dst, same, {1 << 21, 1}); }, {"dsize"}));
    EXPECT_TRUE(refused([&] { gp::warpAffine(image, dst, same, {}, cv::INTER_LINEAR_EXACT); }, {"flags is 5"}));
    EXPECT_TRUE(
        refused([&] { gp::warpAffine(image, dst, same, {}, gp::WARP_OPENCV_4 | gp::WARP_OPENCV_5); }, {"both"}));
    EXPECT_TRUE(refused([&] { gp::warpAffine(image, dst, same, {}, cv::INTER_LINEAR, 6); }, {"borderMode is 6"}));
    EXPECT_TRUE(refused([&] { gp::remap(image, dst, points, {}, cv::INTER_LINEAR); }, {"map1 is 32FC1", "map2 empty"}));
    EXPECT_TRUE(
        refused([&] { gp::remap(image, dst, points, points.row(0), cv::INTER_LINEAR); }, {"map2 is 4x1", "4x4"}));
    EXPECT_TRUE(refused([&] { gp::remap(image, dst, points, points, cv::WARP_INVERSE_MAP); }, {"interpolation is 16"}));
    EXPECT_TRUE(refused([&] { gp::warpPolar(image, dst, {}, {}, 0, 0); }, {"maxRadius"}));
    EXPECT_TRUE(refused([&] { gp::warpPolar(image, dst, {}, {}, 1, cv::WARP_POLAR_LOG); }, {"maxRadius", "over 1"}));
    EXPECT_TRUE(refused([&] { gp::Remapper::polar({9, 9}, {}, {}, 5, 0).apply(image, dst); }, {"src", "9x9"}));
    EXPECT_TRUE(identical(dst, before));
}

}  // namespace
}  // namespace gpuproc_test
