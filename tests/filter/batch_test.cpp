// Batches against their images alone, and the squares that one block filters against cv::dft in double.
#include <opencv2/gpuproc/filter.hpp>

#include "support/checks.hpp"
#include "support/graph.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using FilterBatch = RouteTest;

TEST_P(FilterBatch, SquaresGiveTheExactPeriodicFilter) {
    int trial = 0;
    for (const int side : {16, 32, 48, 64, 96, 128, 256}) {
        ++trial;
        const cv::Size size(side, side);
        cv::Mat1d weights = randomImage(size, CV_64F, 9) - 0.5;
        cv::Mat gains;
        cv::dft(weights / side, gains, cv::DFT_COMPLEX_OUTPUT);
        if (trial % 2 == 0) cv::multiply(gains, cv::Scalar(1, 0), gains);
        cv::Mat centred;
        cv::repeat(gains, 2, 2)({{side / 2, side / 2}, size}).convertTo(centred, CV_32F);
        if (trial % 2 == 0) cv::extractChannel(centred.clone(), centred, 0);  // OpenCV 5 cannot in place

        const cv::Mat stack = randomImage({side, 2 * side}, std::array{CV_8U, CV_16U, CV_32F, CV_16S}[trial % 4]);
        gp::FilterOptions options;
        options.depth = CV_32F;
        options.batch = 2;
        const cv::Mat result = run(stack, stack.size(), CV_32F, [&](auto src, auto dst, auto on) {
            gp::applyFilter(src, dst, gp::Response::fromImage(centred), options, on);
        });
        for (const int top : {0, side}) {
            cv::Mat bins;
            cv::dft(cv::Mat1d(stack.rowRange(top, top + side)), bins, cv::DFT_COMPLEX_OUTPUT);
            cv::mulSpectrums(bins, gains, bins, 0);
            cv::idft(bins, bins, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
            EXPECT_LT(relativeError(result.rowRange(top, top + side), bins), 1e-6) << side;
        }
    }
}

TEST_P(FilterBatch, EachImageGivesWhatItGivesAlone) {
    const gp::Response response = gp::Response::highPass(0.1) * gp::Response::stripes(30);
    int trial = 0;
    for (const cv::Size size : {cv::Size(16, 16), cv::Size(22, 15)}) {
        for (const int type : {CV_32FC1, CV_8UC4, CV_32FC2}) {
            for (const int variant : {0, 1, 2, 3}) {
                gp::FilterOptions options;
                options.border = variant / 2 == 0 ? gp::FilterBorder::Wrap : gp::FilterBorder::Reflect;
                options.alpha = gp::FilterAlpha::Last;
                options.maximum = type == CV_8UC4 ? 60 : HUGE_VAL;
                const cv::Mat stack = randomImage({size.width, 3 * size.height}, type, ++trial);
                if (stack.depth() == CV_32F) stack.rowRange(size.height, 2 * size.height) *= 1e15;
                const cv::Mat holes = randomImage(stack.size(), CV_8U, trial) < 30;
                const auto filter = [&](cv::Range rows, bool inPlace) {
                    const cv::Mat images = stack.rowRange(rows).clone();
                    options.batch = images.rows / size.height;
                    const gp::FrequencyFilter prepared(images.size(), type, response, options, executor());
                    const auto apply = [&](auto src, auto dst, auto on) {
                        variant % 2 == 0 ? prepared.apply(src, dst, on)
                                         : prepared.applyMasked(src, source(holes.rowRange(rows)).array(), dst, on);
                    };
                    return inPlace ? runInPlace(images, apply) : run(images, images.size(), type, apply);
                };
                const cv::Mat together = filter(cv::Range::all(), trial % 3 == 0);
                for (int top = 0; top < stack.rows; top += size.height) {
                    const cv::Range rows(top, top + size.height);
                    const cv::Mat alone = filter(rows, false);
                    EXPECT_TRUE(within(together.rowRange(rows), alone,
                                       stack.depth() == CV_8U ? 1 : 1e-6 * cv::norm(alone, cv::NORM_INF)))
                        << size << " type " << type << " variant " << variant;
                }
            }
        }
    }
}

GPUPROC_ON_ROUTES(FilterBatch, backendRoutes());

TEST(FilterBatchArguments, AreRefusedByName) {
    cv::Mat1f stack = randomImage({8, 12}, CV_32F);
    gp::BandOptions options;
    cv::Mat dst;
    for (const int batch : {0, 5}) {
        options.batch = batch;
        EXPECT_TRUE(refused([&] { gp::lowPass(stack, dst, 0.1, options); }, {"batch", "12 rows"}));
    }
    options.batch = 3;
    stack(9, 2) = NAN;
    EXPECT_TRUE(refused([&] { gp::lowPass(stack, dst, 0.1, options); }, {"image 2 of src", "(2, 1)"}));
    EXPECT_TRUE(dst.empty());
}

using FilterBatchOnGpu = GpuTest;

TEST_F(FilterBatchOnGpu, ManyImagesTakeFewKernelsAndBoundedMemory) {
    if (isEmulated()) GTEST_SKIP() << "the emulator has no graphs";
    const gp::Stream stream;
    const gp::Response response = gp::Response::lowPass(0.1);
    for (const auto& [side, type] : {std::pair(64, CV_32FC3), std::pair(100, CV_32FC1), std::pair(60, CV_32FC3)}) {
        gp::FilterOptions options;
        options.batch = 1001;  // more than one run, and the last is shorter
        cv::Mat stack = randomImage({side, side * options.batch}, type);
        stack.row(side * 990) = NAN;
        const gp::FrequencyFilter filter(stack.size(), type, response, options, stream);
        gp::DeviceMat images(stack, stream);
        const Graph graph(stream, [&] { filter.apply(images, images, stream); });
        graph.replay();
        EXPECT_EQ(graph.allocations(), 0);
        EXPECT_LE(graph.kernels(), side == 64 ? 1 : 30);
        EXPECT_LT(filter.bytes(), side == 64 ? 1U << 16 : 80U << 20);
        cv::Mat result;
        images.download(result, stream);
        for (const int index : {0, 500, 989, 991, 1000}) {
            const cv::Range rows(index * side, (index + 1) * side);
            cv::Mat alone;
            gp::applyFilter(stack.rowRange(rows), alone, response, {}, gp::Backend::Cpu);
            EXPECT_TRUE(within(result.rowRange(rows), alone, 2e-6)) << side << ' ' << index;
        }
    }
}

}  // namespace
}  // namespace gpuproc_test
