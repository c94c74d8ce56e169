// The GPU gives the same bits beside any CPU. A digest carries them from x86-64, where cv::resize vouches for it.
#include "resize/platform.hpp"

#include <opencv2/gpuproc/resize.hpp>

#include "support/checks.hpp"

namespace gpuproc_test {
namespace {

/// FNV-1a.
void addToDigest(uint64_t& digest, const cv::Mat& image) {
    for (const uchar byte : cv::Mat_<uchar>(1, int(image.total() * image.elemSize()), image.data)) {
        digest = (digest ^ byte) * 0x100000001b3;
    }
}

class ResizeAnywhere : public RouteTest {};

TEST_P(ResizeAnywhere, GivesTheBitsOfOpenCvOnX86) {
    if (!kOpenCvIsTheReference && !GetParam().needsGpu()) GTEST_SKIP() << "the CPU back end is this platform's own";
    const std::vector<std::pair<cv::Size, cv::Size>> shapes{
        {{61, 23}, {97, 15}}, {{150, 41}, {37, 19}}, {{70, 22}, {35, 11}}, {{51, 18}, {17, 6}}};
    uint64_t digest = 0xcbf29ce484222325;
    for (int mode = cv::INTER_NEAREST; mode <= cv::INTER_LINEAR_EXACT; ++mode) {
        for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16SC2, CV_32FC1, CV_32FC3, CV_64FC1}) {
            for (const auto& shape : shapes) {
                // Whole numbers, since random floats are themselves rounded by the platform.
                const int drawn = CV_MAT_DEPTH(type) >= CV_32F ? CV_16UC(CV_MAT_CN(type)) : type;
                cv::Mat image;
                randomImage(shape.first, drawn).convertTo(image, type);
                addToDigest(digest, run(image, shape.second, type, [&](auto src, auto dst, auto executor) {
                                gp::resize(src, dst, shape.second, 0, 0, mode, executor);
                            }));
            }
        }
    }
    EXPECT_EQ(digest, 0xbe275829c3de3426U);
}

GPUPROC_ON_ROUTES(ResizeAnywhere, backendRoutes());

}  // namespace
}  // namespace gpuproc_test
