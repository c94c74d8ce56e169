#include <opencv2/gpuproc/warp.hpp>

#include "reliability/calls.hpp"

namespace gpuproc_test::calls {
namespace {

constexpr int kLinear4 = cv::INTER_LINEAR | gp::WARP_OPENCV_4;

cv::Matx23d turn() { return {0.9, 0.2, 1.5, -0.2, 0.9, 2.25}; }
cv::Matx33d skew() { return {1, 0.1, 2, 0, 1.1, -1, 1e-3, 2e-3, 1}; }

Call affine(int flags, int border = cv::BORDER_REFLECT) {
    return callOf(gp::warpAffine, turn(), cv::Size(), flags, border, cv::Scalar());
}

cv::Mat pointsFor(cv::Size size) { return randomImage(size, CV_32FC2) * std::max(size.width, size.height); }

void remapAtRandom(In src, Out dst, On on) {
    gp::remap(src, dst, pointsFor(operandSize(src)), cv::noArray(), kLinear4, cv::BORDER_WRAP, {}, on);
}

Call faces(gp::PixelFormat format, int flags) {
    return [=](In src, Out dst, On on) {
        gp::BlobOptions options;
        options.interpolation = flags;
        const cv::Size size(13, 11);
        cv::Mat tensor;
        gp::blobFromWarps({{format, src}}, {{0, turn()}, {0, turn(), {5, 4}}}, tensor, size, options, on);
        gp::copy(tensor.reshape(1, {int(tensor.total()) / size.width, size.width}), dst, on);
    };
}

std::vector<Subject> functions() {
    const int polar = kLinear4 | cv::WARP_FILL_OUTLIERS | cv::WARP_INVERSE_MAP;
    return {
        {"warpAffine", CV_8UC3, kExact, affine(kLinear4), kLinear | kMayOverlap},
        {"warpPerspective", CV_8UC1, kExact,
         callOf(gp::warpPerspective, skew(), cv::Size(), cv::INTER_CUBIC | gp::WARP_OPENCV_4, 0, cv::Scalar()),
         kLinear | kMayOverlap},
        {"remap", CV_8UC4, kExact, remapAtRandom, kLinear | kMayOverlap | kHostOperand},
        {"warpPolar", CV_8UC1, kExact, callOf(gp::warpPolar, cv::Size(31, 17), cv::Point2f(14, 9), 12.0, polar),
         kLinear | kMayOverlap},
        {"blobFromWarps", CV_8UC3, kExact, faces(gp::PixelFormat::Plain, kLinear4), kWrapped, "frames[0]"},
    };
}

void addTrials(std::vector<Trial>& trials) {
    const cv::Size size(70, 18);
    for (const int flags :
         {kLinear4, cv::INTER_LINEAR | gp::WARP_OPENCV_5, int(cv::INTER_NEAREST), int(cv::INTER_LANCZOS4)}) {
        const std::string how = cv::format(" with flags %d", flags);
        for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16SC2, CV_32FC1, CV_32FC3}) {
            trials.push_back({{"warpAffine" + how, type, kRounding, affine(flags)}, size});
        }
        trials.push_back({{"NV12 faces" + how, CV_8UC1, kRounding, faces(gp::PixelFormat::NV12, flags)}, size});
    }
    for (const int flags : {kLinear4, cv::INTER_LINEAR | gp::WARP_OPENCV_5}) {
        const cv::Size inWords(72, 18);
        const cv::Scalar none;
        const Call remap = callOf(gp::remap, pointsFor(inWords), cv::Mat(), flags, cv::BORDER_CONSTANT, none);
        for (const Call& call :
             {affine(flags), callOf(gp::warpPerspective, skew(), cv::Size(), flags, cv::BORDER_CONSTANT, none),
              remap}) {
            trials.push_back(
                {{cv::format("warp of whole words with flags %d", flags), CV_8UC3, kRounding, call}, inWords});
        }
    }
    for (const int type : {CV_16UC1, CV_32FC1}) {
        trials.push_back({{"grey faces", type, kRounding, faces(gp::PixelFormat::Gray, kLinear4)}, size});
    }
}

std::vector<Subject> objects(cv::Size size, On executor) {
    return {{"Remapper", CV_8UC3, kExact,
             applying(gp::Remapper(pointsFor(size), cv::noArray(), kLinear4, cv::BORDER_CONSTANT, {}, executor))}};
}

const Listing kListing(functions, addTrials, objects);

}  // namespace
}  // namespace gpuproc_test::calls
