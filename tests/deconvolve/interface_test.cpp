// Arrays, the prepared object, progress, memory and bad arguments.
#include "deconvolve/scenes.hpp"
#include "support/graph.hpp"

namespace gpuproc_test {
namespace {

/// One for each way that a problem is solved.
std::vector<gp::DeconvolveOptions> everySolver(int iterations = 5) {
    return {optionsFor(Method::TotalVariation, Border::Unknown, iterations),
            optionsFor(Method::Lucy, Border::Unknown, iterations),
            optionsFor(Method::Wiener, Border::Unknown, iterations), optionsFor(Method::Wiener, Border::Wrap),
            optionsFor(Method::Wiener, Border::Wrap, {}, 0.01)};
}

cv::Mat onCpu(const cv::Mat& image, const cv::Mat& psf, const gp::DeconvolveOptions& options) {
    cv::Mat result;
    gp::deconvolve(image, result, psf, options, gp::Backend::Cpu);
    return result;
}

cv::Mat channelOf(const cv::Mat& image, int channel) {
    cv::Mat plane;
    cv::extractChannel(image, plane, channel);
    return plane;
}

class DeconvolveArrays : public DeconvolveTest {};

TEST_P(DeconvolveArrays, GiveTheSameResultOnEveryRouteAndInPlace) {
    const cv::Mat psf = gp::motionPsf(4, 20);
    for (const int channels : {1, 3}) {
        const cv::Mat image = Photo({27, 20}, psf, 0.01, channels).blurred;
        TestArray psfArray = source(psf);
        for (const auto& options : everySolver()) {
            const cv::Mat result = restore(image, psf, options);
            EXPECT_TRUE(within(result, onCpu(image, psf, options), 2e-4)) << describe(options);
            const cv::Mat inPlace = runInPlace(image, [&](auto src, auto dst, auto executor) {
                gp::deconvolve(src, dst, psfArray.array(), options, executor);
            });
            EXPECT_TRUE(identical(inPlace, result)) << describe(options);
        }
    }
}

TEST_P(DeconvolveArrays, PassAlphaThrough) {
    const cv::Mat psf = gp::diskPsf(3);
    for (const int type : {CV_8UC2, CV_16UC4}) {
        const cv::Mat image = randomImage({13, 12}, type);
        const int alpha = image.channels() - 1;
        std::vector<cv::Mat> planes;
        cv::split(image, planes);
        cv::Mat opaque;
        cv::merge(planes.data(), alpha, opaque);
        for (const auto& options : everySolver(2)) {
            const cv::Mat result = restore(image, psf, options);
            EXPECT_TRUE(identical(channelOf(result, alpha), planes.back())) << describe(options);
            EXPECT_TRUE(identical(channelOf(result, alpha - 1), channelOf(restore(opaque, psf, options), alpha - 1)));
        }
    }
}

TEST_P(DeconvolveArrays, AreUntouchedByACancelledCall) {
    const cv::Mat image = leaves({16, 16});
    const cv::Mat psf = gp::diskPsf(3);
    for (const Method method : kMethods) {
        gp::DeconvolveOptions options = optionsFor(method, Border::Unknown, 4);
        const cv::Mat expected = restore(image, psf, options);
        std::vector<int> reports;
        int last = 2;
        options.progress = [&](int done, int total) {
            EXPECT_EQ(total, 4);
            reports.push_back(done);
            return done != last;
        };
        TestArray both = source(image);
        EXPECT_THROW(gp::deconvolve(both.array(), both.array(), psf, options, executor()), gp::Cancelled);
        EXPECT_TRUE(identical(both.read(), image));
        last = 0;
        EXPECT_TRUE(identical(restore(image, psf, options), expected));
        EXPECT_EQ(reports, std::vector<int>({1, 2, 1, 2, 3, 4}));
    }
}

GPUPROC_ON_ROUTES(DeconvolveArrays, allRoutes());

class PreparedDeconvolver : public DeconvolveTest {};

TEST_P(PreparedDeconvolver, TakesAPsfOfAnyKindOfArray) {
    const cv::Mat image = leaves({40, 40});
    const cv::Mat psf = gp::diskPsf(9);
    const gp::DeconvolveOptions options = optionsFor(Method::Lucy, Border::Wrap, 2);
    const auto resultWith = [&](cv::InputArray anyPsf) {
        cv::Mat result;
        gp::Deconvolver(image.size(), image.type(), anyPsf, options, executor()).apply(image, result, executor());
        return result;
    };
    cv::UMat unified;
    psf.copyTo(unified);
    const cv::Mat expected = resultWith(psf);
    EXPECT_TRUE(identical(resultWith(unified), expected));
    EXPECT_TRUE(identical(resultWith(psf * 2), expected));
}

TEST_P(PreparedDeconvolver, AnswersItsProgressCallbackAndRefusesToBeReentered) {
    const cv::Mat image = leaves({16, 16});
    std::optional<gp::Deconvolver> deconvolver;
    cv::Mat result;
    const auto apply = [&] { deconvolver->apply(image, result, executor()); };
    size_t bytes = 0;
    gp::DeconvolveOptions options = optionsFor(Method::Lucy, Border::Wrap, 2);
    options.progress = [&](int /*done*/, int /*total*/) {
        bytes = deconvolver->bytes();
        gp::clearCache();
        EXPECT_TRUE(refused(apply, {"in use", "callback"}));
        return true;
    };
    deconvolver.emplace(image.size(), image.type(), gp::diskPsf(3), options, executor());
    apply();
    EXPECT_GT(bytes, 0U);
    EXPECT_EQ(bytes, deconvolver->bytes());
}

TEST_P(PreparedDeconvolver, EqualsTheFunctionWhateverCameBefore) {
    const cv::Size size(30, 22);
    const cv::Mat psf = gp::motionPsf(5, 70);
    for (const auto& options : everySolver()) {
        gp::Deconvolver deconvolver(size, CV_32F, psf, options, executor());
        const size_t bytes = deconvolver.bytes();
        for (const cv::Mat& frame : {leaves(size), cv::Mat(size, CV_32F, cv::Scalar(0)), randomImage(size, CV_32F)}) {
            // The function's cached plan has to notice that the PSF changes.
            restore(frame, gp::motionPsf(5, 110), options);
            const cv::Mat result = run(
                frame, size, CV_32F, [&](auto src, auto dst, auto executor) { deconvolver.apply(src, dst, executor); });
            EXPECT_TRUE(identical(result, restore(frame, psf, options))) << describe(options);
        }
        EXPECT_EQ(deconvolver.bytes(), bytes);
    }
}

TEST_P(PreparedDeconvolver, NeedsLittleMoreMemoryPastAPowerOfTwo) {
    for (const Method method : {Method::TotalVariation, Method::Lucy}) {
        const auto bytesFor = [&](int side) {
            return double(
                gp::Deconvolver({side, side}, CV_32F, gp::diskPsf(15), optionsFor(method), executor()).bytes());
        };
        const int side = isEmulated() ? 256 : 1024;
        const double bytes = bytesFor(side);
        EXPECT_LT(bytesFor(side + 1), 1.15 * bytes);
        EXPECT_GT(bytes, 4.0 * side * side * sizeof(float));
        EXPECT_LT(bytes, 25.0 * side * side * sizeof(float));
    }
}

GPUPROC_ON_ROUTES(PreparedDeconvolver, backendRoutes());

using DeconvolveOnGpu = GpuTest;

TEST_F(DeconvolveOnGpu, AgreesWithTheCpuOnALargerImage) {
    const cv::Mat psf = gp::motionPsf(13, 35);
    const cv::Mat image = Photo(isEmulated() ? cv::Size(150, 40) : cv::Size(700, 500), psf, 0.01).blurred;
    for (const auto& options : everySolver(20)) {
        cv::Mat result;
        gp::deconvolve(image, result, psf, options, gp::Backend::Cuda);
        EXPECT_TRUE(within(result, onCpu(image, psf, options), 1e-3)) << describe(options);
    }
}

TEST_F(DeconvolveOnGpu, IsCapturedInAGraphThatAdaptsToEachFrame) {
    if (isEmulated()) return;
    const cv::Mat psf = gp::diskPsf(7);
    const cv::Mat frame = Photo({160, 120}, psf, 0.02).blurred;
    const gp::Stream stream;
    for (const auto& options : everySolver()) {
        gp::Deconvolver deconvolver(frame.size(), frame.type(), psf, options, stream);
        gp::DeviceMat src(leaves(frame.size()), stream);
        gp::DeviceMat dst(frame.size(), frame.type());
        const Graph graph(stream, [&] { deconvolver.apply(src, dst, stream); });
        EXPECT_EQ(graph.allocations(), 0);
        src.upload(frame, stream);
        graph.replay();
        cv::Mat replayed;
        dst.download(replayed, stream);
        cv::Mat direct;
        deconvolver.apply(frame, direct, stream);
        EXPECT_TRUE(identical(replayed, direct)) << describe(options);
    }
}

TEST_F(DeconvolveOnGpu, RunningOutOfMemoryIsAnError) {
    // The largest colour volume that is accepted needs over 200 GB.
    gp::DeconvolveOptions options = optionsFor(Method::Wiener);
    options.slices = 2048;
    const cv::Size size(1024, 1024 * options.slices);
    if (gp::cudaInfo().totalBytes > size_t{200} << 30) return;
    const auto prepare = [&] { gp::Deconvolver(size, CV_32FC3, gp::diskPsf(3), options, gp::Backend::Cuda); };
    EXPECT_TRUE(refused(prepare, {"memory"}));
}

TEST(DeconvolveArguments, BadPsfsAreRefusedByName) {
    const cv::Mat image = leaves({8, 8});
    const std::pair<cv::Mat, const char*> cases[] = {{cv::Mat(), "empty"},
                                                     {cv::Mat::zeros(3, 3, CV_8U), "all zero"},
                                                     {cv::Mat1f({1, NAN}), "finite"},
                                                     {cv::Mat1d({1, HUGE_VAL}), "finite"},
                                                     {cv::Mat1f({1, -1}), "positive sum"},
                                                     {cv::Mat::ones(3, 3, CV_32FC3), "32FC3"}};
    cv::Mat dst;
    for (const auto& test : cases) {
        EXPECT_TRUE(refused([&] { gp::deconvolve(image, dst, test.first); }, {"psf", test.second}));
        EXPECT_TRUE(refused([&] { gp::Deconvolver(image.size(), CV_32F, test.first); }, {"psf", test.second}));
    }
    EXPECT_TRUE(dst.empty());
}

TEST(DeconvolveArguments, BadImagesAndOptionsAreRefusedByName) {
    const cv::Mat image = leaves({8, 8});
    const cv::Mat psf = gp::diskPsf(3);
    cv::Mat dst;
    const auto refuses = [&](Method method, auto field, auto value, const char* name) {
        gp::DeconvolveOptions options = optionsFor(method);
        options.*field = value;
        return refused([&] { gp::deconvolve(image, dst, psf, options); }, {name});
    };
    using Options = gp::DeconvolveOptions;
    for (const double bad : {-1.0, double(NAN), HUGE_VAL}) {
        EXPECT_TRUE(refuses(Method::Wiener, &Options::strength, bad, "options.strength"));
        EXPECT_TRUE(refuses(Method::Wiener, &Options::maximum, bad, "options.maximum"));
    }
    EXPECT_TRUE(refuses(Method::Lucy, &Options::strength, 0.1, "less than 0.1"));
    EXPECT_TRUE(refuses(Method::Inverse, &Options::strength, 1.0, "less than 1"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::method, Method(4), "options.method"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::border, Border(-1), "options.border"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::iterations, 0, "options.iterations"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::slices, 3, "options.slices"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::psfSlices, 0, "options.psfSlices"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::gamma, 0.0, "options.gamma"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::white, -1.0, "options.white"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::background, double(NAN), "options.background"));
    EXPECT_TRUE(refuses(Method::Wiener, &Options::accelerate, true, "only Lucy"));
    EXPECT_TRUE(refuses(Method::Lucy, &Options::memoryLimit, size_t{1000}, "smallest tile"));
    EXPECT_TRUE(refuses(Method::TotalVariation, &Options::slices, 2, "Lucy or Wiener"));

    EXPECT_TRUE(refused([&] { gp::deconvolve(cv::Mat(), dst, psf); }, {"src", "empty"}));
    EXPECT_TRUE(refused([&] { gp::deconvolve(cv::Mat1d(8, 8), dst, psf); }, {"src", "64F"}));
    EXPECT_TRUE(refused([&] { gp::Deconvolver({0, 8}, CV_32F, psf); }, {"frame", "0x8"}));
    EXPECT_TRUE(refused([&] { gp::Deconvolver({8, 8}, CV_8UC(5), psf); }, {"frame", "8UC5"}));
    EXPECT_TRUE(refused([&] { gp::Deconvolver({8, 8}, CV_8U, psf).apply(image, dst); }, {"src", "prepared for"}));
    EXPECT_TRUE(dst.empty());
}

}  // namespace
}  // namespace gpuproc_test
