#include <opencv2/gpuproc/warp.hpp>

#include "core/opencv_geometry.hpp"
#include "peers/npp_warp.hpp"
#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

const cv::Size k4k(3840, 2160);

/// `warp(src, dst, stream)` on rotating 4K images.
template <class Warp>
Call rotating(int type, const gp::Stream& stream, const Warp& warp) {
    const size_t bytes = 2 * bytesOf(k4k, type);
    return [&stream, warp, src = Ring(k4k, type, bytes), dst = Ring(k4k, type, bytes)](int turn) {
        warp(src[turn], dst[turn], stream);
    };
}

void addMatrix(const std::string& family, const std::string& suffix, const cv::Mat& matrix, int type = CV_8UC3,
               int flags = cv::INTER_LINEAR | gp::WARP_OPENCV_4) {
    const auto warp = matrix.rows == 2 ? gp::warpAffine : gp::warpPerspective;
    Comparison comparison(
        family + (matrix.rows == 2 ? "/affine/" : "/perspective/") + typeName(type) + '/' + nameOf(k4k) + suffix,
        2 * bytesOf(k4k, type));
    comparison.onDevice(kOurs, [=](const gp::Stream& stream) {
        return rotating(type, stream, [=](auto& src, auto& dst, auto& on) {
            warp(src, dst, matrix, k4k, flags, cv::BORDER_CONSTANT, {}, on);
        });
    });
#if GPUPROC_WITH_NPP
    comparison.onDevice("NPP", [=](const gp::Stream& stream) {
        return rotating(type, stream,
                        [=](auto& src, auto& dst, auto& on) { nppWarp(src, dst, matrix, flags & cv::INTER_MAX, on); });
    });
#endif
}

struct Lens {
    Lens() {
        constexpr float kFocalLength = 2200;
        constexpr float kBarrel = -0.15F;
        const cv::Point2f middle = cv::Point(k4k) / 2;
        cv::Mat1f xs(k4k);
        cv::Mat1f ys(k4k);
        xs.forEach([&](float& across, const int* at) {
            const cv::Point2f ray = cv::Point2f(cv::Point(at[1], at[0])) - middle;
            const cv::Point2f point = middle + ray * (1 + kBarrel * ray.dot(ray) / (kFocalLength * kFocalLength));
            across = point.x;
            ys(at[0], at[1]) = point.y;
        });
        x.upload(xs);
        y.upload(ys);
    }

    gp::DeviceMat x;
    gp::DeviceMat y;
};

void addLens(bool prepared) {
    constexpr int kFlags = cv::INTER_LINEAR | gp::WARP_OPENCV_4;
    Comparison comparison("warp/remap/8UC3/" + nameOf(k4k) + (prepared ? "-prepared" : ""),
                          2 * bytesOf(k4k, CV_8UC3) + bytesOf(k4k, CV_32FC(prepared ? 1 : 2)));
    comparison.onDevice(kOurs, [=](const gp::Stream& stream) {
        const Lens lens;
        if (!prepared) {
            return rotating(CV_8UC3, stream, [=](auto& src, auto& dst, auto& on) {
                gp::remap(src, dst, lens.x, lens.y, kFlags, cv::BORDER_CONSTANT, {}, on);
            });
        }
        const auto remapper = std::make_shared<gp::Remapper>(lens.x, lens.y, kFlags);
        return rotating(CV_8UC3, stream, [=](auto& src, auto& dst, auto& on) { remapper->apply(src, dst, on); });
    });
#if GPUPROC_WITH_NPP
    comparison.onDevice("NPP", [](const gp::Stream& stream) {
        return rotating(CV_8UC3, stream,
                        [lens = Lens()](auto& src, auto& dst, auto& on) { nppRemap(src, dst, lens.x, lens.y, on); });
    });
#endif
}

void addFaces() {
    static constexpr int kFrames = 16;
    static constexpr int kFaces = 256;
    static constexpr int kBatches = 4;  // so that the frames do not stay in L2
    static constexpr int kFaceSide = 200;
    const cv::Size size(112, 112);
    const cv::Size flat(size.width, kFaces * 3 * size.height);
    const size_t bytes = kFaces * kFaceSide * kFaceSide * 3 / 2 + bytesOf(flat, CV_16F);
    Comparison("blob/16F/256x112x112-warps", bytes).onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        cv::RNG rng;
        std::vector<gp::BlobWarp> warps;
        for (int face = 0; face < kFaces; ++face) {
            const cv::Point2f center(rng.uniform(100.0F, 1820.0F), rng.uniform(100.0F, 980.0F));
            const float side = kFaceSide * rng.uniform(0.8F, 1.2F);
            warps.emplace_back(face * kFrames / kFaces,
                               cv::RotatedRect(center, {side, side}, rng.uniform(-45.0F, 45.0F)), size);
        }
        const Ring one({1920, 1620}, CV_8U, INT_MAX);
        std::vector<std::vector<gp::VideoFrame>> batches(kBatches);
        for (int at = 0; at < kBatches * kFrames; ++at)
            batches[at / kFrames].emplace_back(gp::PixelFormat::NV12, one[0].clone());
        gp::BlobOptions options;
        options.depth = CV_16F;
        options.swapRB = true;
        options.mean = 127.5;
        options.scale = 1 / 127.5;
        const Ring blobs({2 * flat.width, flat.height}, CV_8U, bytes);
        return [=, &stream](int turn) {
            gp::blobFromWarps(batches[turn % kBatches], warps, cv::cuda::GpuMat(flat, CV_16F, blobs[turn].data), size,
                              options, stream);
        };
    });
}

const Suite suite([] {
    const cv::Mat affine(cv::Matx23d(1.04, 0.18, -260, -0.18, 1.04, 300));
    const cv::Mat perspective(cv::Matx33d(1.1, 0.05, -150, 0.02, 1.12, -120, 1e-5, 1.5e-5, 1));
    for (const cv::Mat& matrix : {affine, perspective}) {
        addMatrix("warp", "", matrix);
        addMatrix("warp-kinds", "-opencv5", matrix, CV_8UC3, cv::INTER_LINEAR | gp::WARP_OPENCV_5);
    }
    addLens(false);
    addLens(true);
    addFaces();
    for (const int type : {CV_8UC1, CV_8UC4, CV_16UC1, CV_32FC1, CV_32FC3}) addMatrix("warp-kinds", "", affine, type);
    addMatrix("warp-kinds", "-nearest", affine, CV_8UC3, cv::INTER_NEAREST | gp::WARP_OPENCV_4);
    addMatrix("warp-kinds", "-cubic", affine, CV_8UC3, cv::INTER_CUBIC | gp::WARP_OPENCV_4);
    addMatrix("warp-kinds", "-cubic", affine, CV_8UC1, cv::INTER_CUBIC | gp::WARP_OPENCV_4);
    for (const auto& [degrees, scale] : {std::pair(1, 1.0), {45, 1.0}, {90, 1.0}, {90, 1.8}, {30, 0.5}, {30, 3.0}}) {
        addMatrix("warp-angles", cv::format("-%d-degrees-%gx", degrees, scale),
                  cv::getRotationMatrix2D(cv::Point(k4k) / 2, degrees, scale));
    }
});

}  // namespace
}  // namespace gpuproc_bench
