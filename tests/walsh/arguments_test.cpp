#include <opencv2/gpuproc/walsh.hpp>

#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using Options = gp::WalshOptions;

template <class Value>
Options with(Value Options::*field, Value value, Options options = {}) {
    options.*field = value;
    return options;
}

/// The call is refused in these words and leaves its output alone.
void expectRefused(decltype(gp::walsh)* transform, cv::Size size, int type, const Options& options,
                   std::initializer_list<const char*> words) {
    const cv::Mat before = randomImage({3, 2}, CV_32F);
    cv::Mat dst = before.clone();
    EXPECT_TRUE(refused([&] { transform(cv::Mat::zeros(size, type), dst, options, {}); }, words));
    EXPECT_TRUE(identical(dst, before));
}

TEST(WalshArguments, OtherSizesAreRefusedWithTheNextValidOne) {
    expectRefused(gp::walsh, {12, 1}, CV_32F, {}, {"12x1", "power of two", "16x1", "options.padding"});
    expectRefused(gp::walsh, {20, 9}, CV_32F, with(&Options::block, 8), {"20x9", "multiple", "24x16"});
    expectRefused(gp::walsh, {65536, 1}, CV_8U, {}, {"65536x1", "32768"});
    expectRefused(gp::inverseWalsh, {12, 4}, CV_32F, with(&Options::padding, gp::WalshPadding::Zero), {"16x4"});
    expectRefused(gp::walsh, {8, 8}, CV_32F, with(&Options::count, 3), {"options.count", "divide", "8"});
}

TEST(WalshArguments, BadOptionsAndTypesAreRefused) {
    const cv::Size size(8, 8);
    expectRefused(gp::walsh, {}, CV_32F, {}, {"src", "empty"});
    expectRefused(gp::walsh, size, CV_8S, {}, {"src", "8S"});
    expectRefused(gp::walsh, size, CV_8UC(5), {}, {"src", "5"});
    expectRefused(gp::walsh, size, CV_8U, with(&Options::order, gp::WalshOrder(3)), {"options.order", "Dyadic"});
    expectRefused(gp::walsh, size, CV_8U, with(&Options::norm, gp::WalshNorm(-1)), {"options.norm", "-1"});
    expectRefused(gp::walsh, size, CV_8U, with(&Options::axes, gp::WalshAxes(7)), {"options.axes", "7"});
    expectRefused(gp::walsh, size, CV_8U, with(&Options::padding, gp::WalshPadding(3)), {"options.padding"});
    expectRefused(gp::walsh, size, CV_8U, with(&Options::count, 0), {"options.count", "at least 1"});
    for (const int block : {-8, 2, 12, 128}) {
        expectRefused(gp::walsh, size, CV_8U, with(&Options::block, block), {"options.block", "64"});
    }
    for (const int depth : {-1, CV_8U, CV_16F, 99}) {
        expectRefused(gp::walsh, size, CV_8U, with(&Options::depth, depth), {"options.depth", "64F"});
    }
    for (const cv::Size crop : {cv::Size(9, 8), cv::Size(4, 0), cv::Size(-1, -1)}) {
        expectRefused(gp::inverseWalsh, size, CV_32F, with(&Options::crop, crop), {"options.crop", "8x8"});
    }
}

TEST(WalshArguments, IntegerModeIsRefusedWhereItCouldOverflow) {
    const Options exact = with(&Options::depth, CV_32S, with(&Options::norm, gp::WalshNorm::Backward));
    expectRefused(gp::walsh, {256, 256}, CV_16U, exact, {"overflow", "4294901760", "64F"});
    expectRefused(gp::walsh, {512, 256}, CV_16S, exact, {"overflow"});
    expectRefused(gp::walsh, {4096, 4096}, CV_8U, exact, {"overflow"});
    expectRefused(gp::walsh, {2, 1}, CV_32S, exact, {"overflow"});
    expectRefused(gp::walsh, {16, 16}, CV_8U, with(&Options::depth, CV_16S, exact), {"overflow", "65280"});
    expectRefused(gp::walsh, {8, 8}, CV_32F, exact, {"32F", "integer"});
    expectRefused(gp::walsh, {8, 8}, CV_8U, with(&Options::depth, CV_32S), {"options.norm", "Backward"});
}

TEST(WalshArguments, PaddedSizeFollowsTheOptions) {
    EXPECT_EQ(gp::walshSize({1920, 1080}), cv::Size(2048, 2048));
    EXPECT_EQ(gp::walshSize({1920, 1080}, with(&Options::block, 16)), cv::Size(1920, 1088));
    EXPECT_EQ(gp::walshSize({1920, 40000}, with(&Options::axes, gp::WalshAxes::Rows)), cv::Size(2048, 40000));
    EXPECT_TRUE(refused([] { gp::walshSize({0, 4}); }, {"size", "0x4"}));
}

TEST(WalshArguments, KeptFractionIsChecked) {
    cv::Mat values = randomImage({4, 4}, CV_32F);
    for (const double fraction : {0.0, -0.1, 1.5, double(NAN)}) {
        EXPECT_TRUE(refused([&] { gp::keepLargest(values, values, fraction); }, {"fraction", "at most 1"}));
    }
}

}  // namespace
}  // namespace gpuproc_test
