#include <list>

#include <opencv2/gpuproc/warp.hpp>

#include "core/opencv_geometry.hpp"
#include "support/graph.hpp"
#include "warp/cases.hpp"

namespace gpuproc_test {
namespace {

const cv::Size kSize(70, 18);

gp::BlobOptions networkOptions() {
    gp::BlobOptions options;
    options.swapRB = true;
    options.mean = {100, 110, 120};
    options.scale = {0.5, 0.25, 0.125};
    options.padValue = {7, 8, 9};
    return options;
}

/// One image of a blob from networkOptions(), as interleaved floats in the frame's own values and order.
cv::Mat restored(const cv::Mat& blob, int index, const gp::BlobOptions& options, int channels) {
    cv::Mat floats;
    blob.reshape(1, {int(blob.total()), 1})
        .rowRange(index * kSize.area() * channels, (index + 1) * kSize.area() * channels)
        .convertTo(floats, CV_32F);
    std::vector<cv::Mat> planes;
    cv::split(floats.reshape(channels, kSize.height), planes);
    for (int channel = 0; channel < channels; ++channel) {
        if (options.layout == gp::BlobLayout::NCHW)
            planes[channel] = floats.reshape(1, channels).row(channel).reshape(1, kSize.height).clone();
        planes[channel] = planes[channel] / options.scale[channel] + options.mean[channel];
    }
    if (channels >= 3) std::swap(planes[0], planes[2]);
    cv::merge(planes, floats);
    return floats;
}

cv::Mat expectedOf(const cv::Mat& image, const gp::BlobWarp& warp, const gp::BlobOptions& options) {
    const cv::Scalar pad = image.channels() >= 3 ? cv::Scalar(9, 8, 7) : cv::Scalar(7, 8);
    cv::Mat canvas(kSize, image.type(), pad);
    cv::Mat part = canvas(cv::Rect({}, warp.size.empty() ? kSize : warp.size));
    warpInOpenCv(image, part, cv::Mat(warp.matrix).rowRange(0, warp.isAffine ? 2 : 3), part.size(),
                 options.interpolation, options.borderMode, pad);
    return canvas;
}

class BlobFromWarps : public RouteTest {
protected:
    void addFrame(gp::PixelFormat format, const cv::Mat& pixels, int conversion) {
        frames.emplace_back(format, arrays.emplace_back(GetParam().source, pixels).array());
        images.push_back(pixels);
        if (conversion >= 0) cv::cvtColor(pixels, images.back() = cv::Mat(), conversion);
    }

    std::vector<gp::BlobWarp> someWarps(int count, int affineEvery) const {
        std::vector<gp::BlobWarp> warps;
        for (int index = 0; index < count; ++index) {
            const int frame = index * 7 % int(frames.size());
            WarpCase test(images[frame], kSize, 0, 0);
            test.rng = cv::RNG(index + 1);
            warps.emplace_back(frame, test.matrix(affineEvery > 0 && index % affineEvery == 0));
        }
        return warps;
    }

    void expectBlob(const cv::Mat& blob, const std::vector<gp::BlobWarp>& warps, const gp::BlobOptions& options) const {
        const int channels = images[0].channels();
        ASSERT_EQ(blob.total(), warps.size() * kSize.area() * channels);
        for (int index = 0; index < int(warps.size()); ++index) {
            const cv::Mat expected = expectedOf(images[warps[index].frame], warps[index], options);
            cv::Mat actual = restored(blob, index, options, channels);
            actual.convertTo(actual, expected.depth());
            EXPECT_TRUE(expected.depth() == CV_32F ? within(actual, expected, 1e-3) : likeOpenCv(actual, expected))
                << index;
        }
    }

    void check(const std::vector<gp::BlobWarp>& warps, const gp::BlobOptions& options) const {
        cv::Mat blob;
        EXPECT_EQ(gp::blobFromWarps(frames, warps, blob, kSize, options, executor()).size(), warps.size());
        expectBlob(blob, warps, options);
    }

    std::list<TestArray> arrays;
    std::vector<gp::VideoFrame> frames;
    std::vector<cv::Mat> images;
};

TEST_P(BlobFromWarps, EqualsOpenCvsStepsForEveryKindOfFrame) {
    addFrame(gp::PixelFormat::NV12, randomImage({86, 45}, CV_8U, 1), cv::COLOR_YUV2BGR_NV12);
    addFrame(gp::PixelFormat::I420, randomImage({60, 39}, CV_8U, 2), cv::COLOR_YUV2BGR_I420);
    addFrame(gp::PixelFormat::UYVY, randomImage({50, 31}, CV_8UC2, 3), cv::COLOR_YUV2BGR_UYVY);
    addFrame(gp::PixelFormat::Plain, randomImage({77, 40}, CV_8UC3, 4), -1);
    gp::BlobOptions options = networkOptions();
    std::vector<gp::BlobWarp> warps = someWarps(8, 3);
    warps[1].size = {33, 17};
    warps[3].size = {70, 3};
    options.depth = CV_16F;
    check(warps, options);
    options.layout = gp::BlobLayout::NHWC;
    options.depth = CV_32F;
    options.borderMode = cv::BORDER_REPLICATE;
    options.interpolation |= cv::WARP_INVERSE_MAP;
    check(warps, options);

    addFrame(gp::PixelFormat::BayerRGGB, randomImage({40, 30}, CV_8U, 5), cv::COLOR_BayerBG2BGR);
    for (const int interpolation : {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC}) {
        options.interpolation = interpolation;
        warps = someWarps(5, 2);
        warps[0].size = {20, 9};
        check(warps, options);
    }
}

TEST_P(BlobFromWarps, TakesOtherTypes) {
    for (const int type : {CV_8UC1, CV_16UC3, CV_32FC2}) {
        frames.clear();
        images.clear();
        addFrame(gp::PixelFormat::Plain, randomImage({50, 30}, type), -1);
        gp::BlobOptions options = networkOptions();
        options.swapRB = type == CV_16UC3;
        check(someWarps(2, 2), options);
    }
}

TEST_P(BlobFromWarps, TakesMoreRegionsAndFramesThanOneLaunchHolds) {
    for (int index = 0; index < 66; ++index)
        addFrame(gp::PixelFormat::Plain, randomImage({20, 12}, CV_8UC3, index + 1), -1);
    check(someWarps(70, 1), networkOptions());
    frames.erase(frames.begin() + 2, frames.end());
    check(someWarps(260, 1), networkOptions());
}

TEST_P(BlobFromWarps, ReadsMatricesFromAnArrayAndPadsForBadOnes) {
    for (int index = 0; index < 66; ++index)
        addFrame(gp::PixelFormat::NV12, randomImage({40, 24}, CV_8U, index + 1), cv::COLOR_YUV2BGR_NV12);
    for (const int numbers : {6, 9}) {
        std::vector<gp::BlobWarp> warps = someWarps(10, numbers == 6 ? 1 : 0);
        warps[9].frame = 65;
        cv::Mat1d matrices;
        cv::Mat1i indices;
        for (const gp::BlobWarp& warp : warps) {
            matrices.push_back(cv::Mat1d(cv::Mat(warp.matrix).reshape(1, 1).colRange(0, numbers)));
            indices.push_back(warp.frame);
        }
        matrices.row(1) = 0;
        matrices(2, 4) = NAN;
        indices(3) = -1;
        indices(4) = 66;
        for (int index = 1; index <= 4; ++index) warps[index] = {0, cv::Matx23d(1, 0, 1000, 0, 1, 0)};  // all outside
        cv::Mat blob;
        gp::blobFromWarps(frames, source(matrices).array(),
                          source(numbers == 6 ? indices : cv::Mat1i(indices.t())).array(), blob, kSize,
                          networkOptions(), executor());
        expectBlob(blob, warps, networkOptions());
    }
}

TEST_P(BlobFromWarps, FollowsOpenCv5AsTheWarpsDo) {
    addFrame(gp::PixelFormat::NV12, randomImage({86, 45}, CV_8U, 1), cv::COLOR_YUV2BGR_NV12);
    gp::BlobOptions options = networkOptions();
    options.interpolation |= gp::WARP_OPENCV_5 | cv::WARP_INVERSE_MAP;
    const std::vector<gp::BlobWarp> warps = someWarps(2, 2);
    cv::Mat blob;
    gp::blobFromWarps(frames, warps, blob, kSize, options, executor());
    WarpCase test(images[0], kSize, cv::INTER_LINEAR, cv::BORDER_CONSTANT);
    test.value = {9, 8, 7};
    for (int index = 0; index < 2; ++index) {
        EXPECT_TRUE(within(restored(blob, index, options, 3), exactWarp(test, cv::Mat(warps[index].matrix)), 0.55));
    }
}

GPUPROC_ON_ROUTES(BlobFromWarps, (std::vector<Route>{allRoutes().front(), allRoutes().back()}));

class WarpsOnGpu : public GpuTest {};

TEST_F(WarpsOnGpu, AGraphOfOneKernelReadsTheMatricesAnew) {
    if (isEmulated()) GTEST_SKIP() << "the emulator has no graphs";
    const cv::Mat image = randomImage({90, 60}, CV_8UC3);
    const gp::DeviceMat frame(image);
    gp::DeviceMat matrices(cv::Mat::zeros(1, 6, CV_64F));
    gp::DeviceMat blob(3 * kSize.height, kSize.width, CV_32F);
    const gp::Stream stream;
    const Graph graph(
        stream, [&] { gp::blobFromWarps({frame}, matrices, cv::noArray(), blob, kSize, networkOptions(), stream); });
    EXPECT_EQ(graph.kernels(), 1);
    EXPECT_EQ(graph.allocations() + graph.copies(), 0);
    const cv::Mat turn = cv::getRotationMatrix2D({30, 20}, 20, 0.8);
    matrices.upload(turn.reshape(1, 1));
    graph.replay();
    cv::Mat result;
    blob.download(result);
    EXPECT_TRUE(within(restored(result, 0, networkOptions(), 3), expectedOf(image, {0, turn}, networkOptions()),
                       CV_VERSION_MAJOR - 4));
}

TEST(WarpMapping, TakesPointsAndBoxesBackToTheFrame) {
    const cv::RotatedRect face({200, 120}, {80, 40}, 30);
    const std::vector<cv::Point2f> quad = {{10, 20}, {90, 5}, {100, 70}, {0, 60}};
    const std::vector<cv::Point2f> corners = {{0, 0}, {39, 0}, {39, 19}, {0, 19}};
    cv::Mat blob;
    const auto mappings =
        gp::blobFromWarps({randomImage({9, 9}, CV_8U)},
                          {{0, face, {40, 20}}, {0, cv::getPerspectiveTransform(quad, corners)}}, blob, {40, 20});
    cv::Point2f expected[4];
    face.points(expected);
    EXPECT_LT(cv::norm(mappings[0].toSource({-0.5, -0.5}) - cv::Point2d(expected[1])), 1e-4);
    const cv::RotatedRect box = mappings[0].toSource(cv::RotatedRect({19.5, 9.5}, {10, 4}, 15));
    EXPECT_LT(cv::norm(cv::Vec<float, 5>(box.center.x, box.center.y, box.size.width, box.size.height, box.angle) -
                       cv::Vec<float, 5>(200, 120, 20, 8, 45)),
              1e-4);
    for (int index = 0; index < 4; ++index)
        EXPECT_LT(cv::norm(mappings[1].toSource(corners[index]) - cv::Point2d(quad[index])), 1e-4);
}

TEST(BlobFromWarpsArguments, AreRefusedByName) {
    const std::vector<gp::VideoFrame> frames(2, randomImage({9, 9}, CV_8UC3));
    const cv::Matx23d same(1, 0, 0, 0, 1, 0);
    cv::Mat blob(2, 2, CV_32F);
    const auto cut = [&](const gp::BlobWarp& warp, const gp::BlobOptions& options = {}) {
        return [&, warp, options] { gp::blobFromWarps(frames, {{0, same}, warp}, blob, kSize, options); };
    };
    gp::BlobOptions fitted;
    fitted.fit = gp::BlobFit::Letterbox;
    EXPECT_TRUE(refused(cut({2, same}), {"warps[1]", "frame 2"}));
    EXPECT_TRUE(refused(cut({0, cv::Matx23d()}), {"warps[1].matrix", "singular"}));
    EXPECT_TRUE(refused(cut({0, same, {71, 1}}), {"warps[1].size", "70x18"}));
    EXPECT_TRUE(refused(cut({0, same}, fitted), {"fit"}));
    EXPECT_TRUE(refused([] { gp::BlobWarp(0, cv::Mat()); }, {"matrix has 0 rows"}));
    const cv::Mat1f matrices(3, 6, 1.0F);
    EXPECT_TRUE(refused([&] { gp::blobFromWarps(frames, matrices, cv::noArray(), blob, kSize); },
                        {"frameIndices", "2 frames"}));
    EXPECT_TRUE(
        refused([&] { gp::blobFromWarps(frames, matrices, cv::Mat1i(2, 1), blob, kSize); }, {"frameIndices", "of 3"}));
    EXPECT_TRUE(
        refused([&] { gp::blobFromWarps(frames, matrices.t(), cv::noArray(), blob, kSize); }, {"matrices", "6 or 9"}));
    EXPECT_EQ(blob.total(), 4U);
    EXPECT_TRUE(gp::blobFromWarps(frames, {}, blob, kSize).empty());
    EXPECT_TRUE(blob.empty());
}

}  // namespace
}  // namespace gpuproc_test
