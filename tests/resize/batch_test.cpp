#include <opencv2/gpuproc/resize.hpp>

#include "resize/platform.hpp"
#include "resize/reference.hpp"
#include "support/checks.hpp"
#include "support/graph.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

std::vector<cv::Rect> randomCrops(cv::Size image, int count) {
    cv::RNG random(count);
    std::vector<cv::Rect> crops(count);
    for (cv::Rect& crop : crops) {
        crop = {random.uniform(0, image.width), random.uniform(0, image.height), 0, 0};
        crop += cv::Size(random.uniform(1, image.width - crop.x + 1), random.uniform(1, image.height - crop.y + 1));
    }
    return crops;
}

class Batches : public JudgedByOpenCv<RouteTest> {
protected:
    /// Images of mixed sizes: among them a copy, a halving and a whole ratio of 36x20.
    static std::vector<cv::Mat> mixedImages(int type) {
        std::vector<cv::Mat> images;
        for (const cv::Size size : {cv::Size(36, 20), {72, 40}, {108, 60}, {151, 37}, {13, 90}, {50, 31}, {1, 1}}) {
            images.push_back(randomImage(size, type, images.size() + 1));
        }
        return images;
    }

    /// Calls `use(list)` with the images in this route's kind of array.
    template <class Use>
    static void withList(const std::vector<cv::Mat>& images, const Use& use) {
        std::vector<TestArray> arrays;
        std::vector<cv::_InputArray> list;
        arrays.reserve(images.size());
        list.reserve(images.size());
        for (const cv::Mat& image : images) list.push_back(arrays.emplace_back(source(image)).array());
        use(list);
    }

    /// Calls `use(results)` with an empty list of this route's outputs.
    template <class Use>
    static void withResults(const Use& use) {
        std::vector<cv::Mat> host;
        std::vector<gp::DeviceMat> device;
        GetParam().destination == Kind::Mat || GetParam().destination == Kind::MatRoi ? use(host) : use(device);
    }

    static cv::Mat blobOf(const std::vector<cv::Mat>& images, cv::Size size, const gp::BlobOptions& options,
                          cv::Size flat) {
        TestArray blob = destination(flat, options.depth);
        withList(images, [&](auto& list) {
            // A Mat that is not continuous can only be filled through a fixed header.
            const bool fixed = GetParam().destination == Kind::MatRoi;
            const cv::Mat roi = fixed ? blob.array().getMat() : cv::Mat();
            if (GetParam().destination == Kind::GpuMatRoi) {
                gp::blobFromImages(list, std::as_const(blob.array().getGpuMatRef()), size, options, executor());
            } else {
                gp::blobFromImages(list, fixed ? cv::_OutputArray(roi) : blob.array(), size, options, executor());
            }
        });
        return blob.read().reshape(1, {flat.height, flat.width});
    }
};

TEST_P(Batches, ImagesOfMixedSizesEqualSingleResizes) {
    for (const int type : {CV_8UC3, CV_8UC2, CV_16UC1, CV_16SC4, CV_32FC1, CV_64FC2}) {
        const std::vector<cv::Mat> images = mixedImages(type);
        for (int mode = cv::INTER_NEAREST; mode <= cv::INTER_LINEAR_EXACT; ++mode) {
            withResults([&](auto& results) {
                withList(images, [&](auto& list) { gp::resizeBatch(list, results, {{36, 20}}, mode, executor()); });
                ASSERT_EQ(results.size(), images.size());
                for (size_t index = 0; index < images.size(); ++index) {
                    EXPECT_TRUE(identical(onHost(results[index]), resized(images[index], {36, 20}, mode)))
                        << "type " << type << ", mode " << mode << ", image " << index;
                }
            });
        }
    }
}

TEST_P(Batches, HundredsOfCropsWithTheirOwnSizes) {
    const cv::Mat image = randomImage({160, 90}, CV_8UC3);
    const std::vector<cv::Rect> crops = randomCrops(image.size(), 230);
    std::vector<cv::Size> sizes;
    for (const cv::Rect& other : randomCrops({40, 30}, 230)) sizes.push_back(other.size());
    withResults([&](auto& results) {
        results.resize(300);
        gp::resizeBatch(source(image).array(), crops, results, sizes, cv::INTER_LINEAR, executor());
        ASSERT_EQ(results.size(), crops.size());
        for (size_t index = 0; index < crops.size(); ++index) {
            ASSERT_TRUE(
                identical(onHost(results[index]), resized(image(crops[index]), sizes[index], cv::INTER_LINEAR)));
        }
        gp::resizeBatch(image, {}, results, sizes);
        EXPECT_TRUE(results.empty());
    });
}

TEST_P(Batches, BlobEqualsResizeAndTheStepsAfterIt) {
    cv::RNG random(3);
    for (int round = 0; round < 84; ++round) {
        gp::BlobOptions options;
        options.fit = gp::BlobFit(round % 3);
        options.layout = gp::BlobLayout(random(2));
        options.depth = std::vector<int>{CV_8U, CV_8S, CV_16F, CV_32F}[random(4)];
        options.swapRB = random(2) == 1;
        options.mean = {103.5, 116.25, 20, 7};
        options.scale = options.depth == CV_8U ? cv::Scalar(1.5, 1, 2, 0.5) : cv::Scalar(0.017, 0.02, 1 / 255., -1);
        options.padValue = {114, 0, 255, 9};
        options.interpolation = round % 4 == 3 ? int(random(6)) : cv::INTER_LINEAR;
        if (round >= 60) {
            options.interpolation = round % 2 == 0 ? cv::INTER_LINEAR : gp::INTER_PILLOW_NEAREST + int(random(6));
            options.anchor = gp::BlobAnchor(random(2));
            options.truncate = options.fit != gp::BlobFit::Stretch && random(2) == 1;
            options.enlarge = random(2) == 1 && options.fit != gp::BlobFit::CenterCrop;
        }
        const int depth = round % 5 == 4 ? (random(2) ? CV_16U : CV_32F) : CV_8U;
        std::vector<cv::Mat> images = mixedImages(CV_MAKETYPE(depth, random.uniform(1, 5)));
        const cv::Size size =
            round % 2 == 0 ? cv::Size(36, 20) : cv::Size(random.uniform(1, 150), random.uniform(1, 24));
        if (round % 7 == 0) options.crops = randomCrops(images[2].size(), 5);
        if (!options.crops.empty()) images = {images[2]};

        cv::Mat expected;
        for (const cv::Rect& crop : options.crops) expected.push_back(expectedBlob(images[0](crop), size, options));
        for (size_t index = 0; options.crops.empty() && index < images.size(); ++index) {
            expected.push_back(expectedBlob(images[index], size, options));
        }
        ASSERT_TRUE(identical(blobOf(images, size, options, expected.size()), expected)) << "round " << round;
    }
}

TEST_P(Batches, AnInt8BlobRoundsToEvenAndSaturates) {
    gp::BlobOptions options;
    options.depth = CV_8S;
    options.mean = 128;
    options.scale = 1.5;
    const cv::Mat image = cv::Mat1b({1, 6}, {0, 125, 127, 129, 212, 255});
    EXPECT_TRUE(
        identical(blobOf({image}, {6, 1}, options, {6, 1}), cv::Mat_<schar>({1, 6}, {-128, -4, -2, 2, 126, 127})));
}

TEST_P(Batches, TextLinesKeepTheirHeightAndEndInZeros) {
    gp::BlobOptions options;
    options.fit = gp::BlobFit::TextLine;
    options.mean = 127.5;
    options.scale = 0.125;
    // 8 * 31 / 10 is 24.8, 8 * 21 / 20 is 8.4, and the last is too long and gets squeezed.
    for (const auto& [source, width] : {std::pair(cv::Size(31, 10), 25), {{21, 20}, 9}, {{90, 5}, 40}}) {
        const cv::Mat image = randomImage(source, CV_8UC1);
        cv::Mat resized;
        cv::resize(image, resized, {width, 8});
        cv::Mat expected = cv::Mat::zeros(8, 40, CV_32F);
        resized.convertTo(expected.colRange(0, width), CV_32F, 0.125, -127.5 * 0.125);
        EXPECT_TRUE(identical(blobOf({image}, {40, 8}, options, {40, 8}), expected)) << source;
    }
}

TEST_P(Batches, HalfFloatsAreFilteredAsFloats) {
    cv::Mat halves;
    cv::Mat floats;
    randomImage({41, 13}, CV_32FC3).convertTo(halves, CV_16F);
    halves.convertTo(floats, CV_32F);
    for (const int interpolation : {cv::INTER_LINEAR, cv::INTER_LINEAR_EXACT, cv::INTER_AREA, cv::INTER_CUBIC}) {
        cv::Mat expected;
        cv::resize(floats, expected, {30, 9}, 0, 0, interpolation);
        expected.convertTo(expected, CV_16F);
        const cv::Mat result =
            run(halves, {30, 9}, CV_16FC3, [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& on) {
                gp::resize(src, dst, {30, 9}, 0, 0, interpolation, on);
            });
        EXPECT_TRUE(identical(result, expected)) << interpolation;
    }
}

TEST_P(Batches, ALoneNumberMeansEveryChannel) {
    const cv::Mat image(1, 1, CV_8UC3, cv::Scalar(10, 20, 30));
    gp::BlobOptions options;
    options.fit = gp::BlobFit::Letterbox;
    options.layout = gp::BlobLayout::NHWC;
    const auto pixelAndPadding = [&] { return std::vector<float>(blobOf({image}, {2, 1}, options, {6, 1}).clone()); };
    options.mean = 4;
    options.scale = 0.5F;
    options.padValue = 114.0;
    EXPECT_EQ(pixelAndPadding(), (std::vector<float>{3, 8, 13, 55, 55, 55}));
    options.mean = {4, 6};
    options.scale = cv::Vec3f(1, 2, 3);
    options.padValue = cv::Scalar(114, 0, 0);
    EXPECT_EQ(pixelAndPadding(), (std::vector<float>{6, 28, 90, 110, -12, 0}));
}

/// The values are those of cv::dnn::blobFromImageWithParams in OpenCV 4.10, 4.12 and 5.1.
TEST_P(Batches, DnnLetterboxPadsWithAPixelOfTheImage) {
    gp::BlobOptions options;
    options.fit = gp::BlobFit::DnnLetterbox;
    options.swapRB = true;
    options.padValue = {1.6, 50, 300};
    options.mean = {1000, 2000, 3000};
    const auto cornersOf = [&](int type) {
        const cv::Mat1f blob = blobOf({cv::Mat::zeros(2, 4, type)}, {4, 4}, options, {4, 12});
        return cv::Vec3f(blob(0, 0), blob(4, 0), blob(8, 0));
    };
    EXPECT_EQ(cornersOf(CV_8UC3), cv::Vec3f(-745, -1950, -2998));
    EXPECT_EQ(cornersOf(CV_32FC3), cv::Vec3f(-700, -1950, -2998.4F));
}

TEST_P(Batches, GrayWithSwapRBTakesTheMeanThatDnnTakes) {
    gp::BlobOptions options;
    options.swapRB = true;
    const auto lessMean = [&](const gp::PerChannel& mean) {
        options.mean = mean;
        return cv::Mat1f(blobOf({cv::Mat1b(1, 1, 100)}, {1, 1}, options, {1, 1}))(0);
    };
    EXPECT_EQ(lessMean({10, 20, 30}), kDnnSwapsForGray ? 70 : 90);
    EXPECT_EQ(lessMean(10), 90);
    EXPECT_EQ(lessMean(cv::Scalar(10)), 90);
}

TEST_P(Batches, WrappedMemoryOfAnotherShapeIsRefused) {
    const cv::Mat before = randomImage({120, 1}, CV_32F);
    cv::Mat hostMemory = before.clone();
    const gp::DeviceMat deviceMemory = GetParam().needsGpu() ? gp::DeviceMat(before) : gp::DeviceMat();
    cv::Mat onTheHost(1, 120, CV_32F, hostMemory.data);
    cv::cuda::GpuMat onTheDevice(deviceMemory.size(), CV_32F, deviceMemory.data);
    const cv::_OutputArray blob = GetParam().needsGpu() ? cv::_OutputArray(onTheDevice) : cv::_OutputArray(onTheHost);
    const auto with = [&](size_t count, int type, int depth) {
        return [=] {
            gp::BlobOptions options;
            options.depth = depth;
            gp::blobFromImages(std::vector(count, randomImage({9, 7}, type)), blob, {4, 5}, options, executor());
        };
    };
    EXPECT_TRUE(refused(with(1, CV_8UC3, CV_32F), {"blob", "120 values", "1x3x5x4"}));
    EXPECT_TRUE(refused(with(2, CV_8UC4, CV_32F), {"blob", "120 values", "2x4x5x4"}));
    EXPECT_TRUE(refused(with(2, CV_8UC3, CV_16F), {"blob", "32F", "16F"}));
    EXPECT_TRUE(gp::blobFromRegions({}, {}, blob, {4, 5}).empty());
    EXPECT_TRUE(identical(onHost(blob), before));
}

GPUPROC_ON_ROUTES(Batches, allRoutes());

TEST(Blob, MappingLeadsBoxesBackToTheSource) {
    cv::Mat image = cv::Mat::zeros(200, 400, CV_8U);
    const cv::Rect box(160, 80, 48, 32);
    image(box).setTo(255);
    for (const gp::BlobFit fit : {gp::BlobFit::Stretch, gp::BlobFit::Letterbox, gp::BlobFit::CenterCrop}) {
        gp::BlobOptions options;
        options.fit = fit;
        options.depth = CV_8U;
        options.crops = {{64, 16, 256, 128}};
        cv::Mat blob;
        const std::vector<gp::BlobMapping> mappings = gp::blobFromImages({image}, blob, {64, 64}, options);
        ASSERT_EQ(std::vector<int>(blob.size.p, blob.size.p + blob.dims), (std::vector<int>{1, 1, 64, 64}));
        std::vector<cv::Point> bright;
        cv::findNonZero(blob.reshape(1, {64, 64}), bright);
        EXPECT_EQ(mappings.at(0).toSource(cv::Rect2d(bright.front(), bright.back() + cv::Point(1, 1))),
                  cv::Rect2d(box));
    }
}

TEST(Blob, PerChannelOptionsServeAsScalars) {
    gp::BlobOptions options;
    options.mean = cv::Scalar(1, 2, 3) * 2;
    options.mean *= 2.0;
    options.padValue = options.swapRB ? options.scale : -options.mean;
    EXPECT_EQ(options.padValue, cv::Scalar(-4, -8, -12));
    const cv::Mat centred = cv::Mat(1, 1, CV_8UC3, cv::Scalar::all(20)) - options.mean;
    EXPECT_EQ(cv::sum(centred), cv::Scalar(16, 12, 8));
    options.mean = {};
    EXPECT_EQ(options.mean, cv::Scalar());
}

TEST(Blob, RefusesByName) {
    const cv::Mat image = randomImage({8, 8}, CV_8UC3);
    cv::Mat blob;
    const auto with = [&](const std::function<void(gp::BlobOptions&)>& change) {
        gp::BlobOptions options;
        change(options);
        return [&, options] { gp::blobFromImages({image, image}, blob, {4, 4}, options); };
    };
    EXPECT_TRUE(refused(with([](auto& options) { options.scale = cv::Scalar(1 / 255.); }), {"scale", "Scalar::all"}));
    EXPECT_TRUE(refused(with([](auto& options) { options.mean[1] = NAN; }), {"mean", "nan"}));
    EXPECT_TRUE(refused(with([](auto& options) { options.depth = CV_64F; }), {"depth", "64F"}));
    EXPECT_TRUE(refused(with([](auto& options) { options.crops.resize(3); }), {"crops", "3", "2 images"}));
    EXPECT_TRUE(refused(with([](auto& options) { options.crops.assign(2, {4, 4, 5, 1}); }), {"crops[0]", "8x8"}));
    EXPECT_TRUE(refused([&] { gp::blobFromImages({image, image.reshape(1)}, blob, {4, 4}); }, {"images[1]", "8UC1"}));
    EXPECT_TRUE(refused([&] { gp::blobFromImages(std::vector<cv::Mat>(), blob, {4, 4}); }, {"images", "empty"}));
    EXPECT_TRUE(blob.empty());
}

TEST(Blob, RefusesOptionsThatItsFitWouldIgnore) {
    const cv::Mat image = randomImage({8, 8}, CV_8UC3);
    cv::Mat blob;
    gp::BlobOptions options;
    const auto call = [&] { gp::blobFromImage(image, blob, {4, 4}, options); };
    options.truncate = true;
    EXPECT_TRUE(refused(call, {"truncate", "Letterbox"}));
    options.shortSide = 6;
    EXPECT_TRUE(refused(call, {"shortSide", "ShortSide"}));
}

TEST(Blob, FitsRoundAsTheirRecipesDo) {
    const auto mappingOf = [](cv::Size from, gp::BlobFit fit, int shortSide = 0) {
        gp::BlobOptions options;
        options.fit = fit;
        options.shortSide = shortSide;
        cv::Mat blob;
        return gp::blobFromImage(cv::Mat(from, CV_8U, 1), blob, {224, 224}, options);
    };
    // 500x375 becomes 341x256, and half of the 117 spare columns is rounded to even; so is half of 119.
    EXPECT_EQ(mappingOf({500, 375}, gp::BlobFit::ShortSide, 256).offset, cv::Point2d(-58, -16));
    EXPECT_EQ(mappingOf({343, 256}, gp::BlobFit::ShortSide, 256).offset, cv::Point2d(-60, -16));
    EXPECT_EQ(mappingOf({500, 375}, gp::BlobFit::DnnCrop).scale.x, double(224 / 375.F));
    EXPECT_EQ(mappingOf({500, 333}, gp::BlobFit::DnnLetterbox).offset, cv::Point2d(0, 37));
}

TEST(Blob, FillsVectorsAndWrappedMemory) {
    const cv::Mat image = randomImage({9, 7}, CV_8UC3);
    const cv::Mat expected = expectedBlob(image, {4, 5}, {}).reshape(1, 1);
    for (const size_t length : {0, 60, 7}) {
        std::vector<float> values(length);
        const float* before = values.data();
        gp::blobFromImage(image, values, {4, 5});
        EXPECT_TRUE(identical(cv::Mat(values).reshape(1, 1), expected));
        EXPECT_EQ(values.data() == before, length == 60);
    }
    std::vector<float> memory(60);
    cv::Mat wrapper(1, 60, CV_32F, memory.data());
    gp::blobFromImage(image, wrapper, {4, 5});
    EXPECT_TRUE(identical(cv::Mat(memory).reshape(1, 1), expected));
    std::vector<double> doubles(60);
    EXPECT_TRUE(refused([&] { gp::blobFromImage(image, doubles, {4, 5}); }, {"blob", "64F", "32F"}));
}

TEST(Batch, RefusalLeavesTheListAsItWas) {
    const cv::Mat image = randomImage({8, 8}, CV_8UC3);
    std::vector<cv::Mat> results{image(cv::Rect(0, 0, 4, 4))};
    EXPECT_TRUE(refused([&] { gp::resizeBatch({image, image}, results, {{4, 4}}); }, {"dst[0] overlaps images[0]"}));
    EXPECT_TRUE(refused([&] { gp::resizeBatch({image, image}, results, {}); }, {"sizes", "2 results"}));
    EXPECT_EQ(results.size(), 1U);
}

class BatchesOnGpu : public JudgedByOpenCv<GpuTest> {};

TEST_F(BatchesOnGpu, BlobFillsTheCallersMemoryInOneKernel) {
    const std::vector<cv::Mat> images{randomImage({64, 48}, CV_8UC3), randomImage({30, 90}, CV_8UC3, 2)};
    const std::vector<gp::DeviceMat> frames{gp::DeviceMat(images[0]), gp::DeviceMat(images[1])};
    gp::BlobOptions options;
    options.fit = gp::BlobFit::Letterbox;
    const gp::DeviceMat engineMemory(1, 2 * 3 * 32 * 32, CV_32F);
    cv::cuda::GpuMat input(engineMemory.size(), CV_32F, engineMemory.data);
    std::vector<gp::DeviceMat> results;
    gp::resizeBatch(frames, results, {{32, 24}}, cv::INTER_AREA);
    onHost(results[0]);  // waits for the default stream

    const gp::Stream stream;
    const auto enqueue = [&] {
        gp::blobFromImages(frames, input, {32, 32}, options, stream);
        gp::resizeBatch(frames, results, {{32, 24}}, cv::INTER_AREA, stream);
    };
    if (isEmulated()) {
        enqueue();
    } else {
        const Graph graph(stream, enqueue);
        EXPECT_EQ(graph.kernels(), 2);
        EXPECT_EQ(graph.allocations() + graph.copies(), 0);
        graph.replay();
    }
    cv::Mat expected = expectedBlob(images[0], {32, 32}, options);
    expected.push_back(expectedBlob(images[1], {32, 32}, options));
    EXPECT_TRUE(identical(onHost(engineMemory), expected.reshape(1, 1)));
}

}  // namespace
}  // namespace gpuproc_test
