#include <opencv2/gpuproc/neighbourhood.hpp>

#include "core/steps.hpp"
#include "ops/neighbourhood/call.hpp"
#include "ops/neighbourhood/steps.hpp"

namespace cv::gpuproc {
namespace ops::neighbourhood {
namespace {

void halve(const Site& site, const BorderedImage& source, const View& dst) {
    if constexpr (gpu::kBuilt) {
        if (dst.depth != k32F) return launchHalving(site.stream, {movedBy(source, {-2, -2})}, dst);
        launchStep(site.stream, dst.width * dst.channels, divideUp(dst.height, HalveFloats::kRows),
                   HalveFloats{source.image, source.border, dst});
    }
}

void enlarge(const Site& site, const BorderedImage& source, const View& dst) {
    visitDepth<uint8_t, uint16_t, int16_t, float>(dst.depth, [&](auto value) {
        using Step = DoubleImage<decltype(value)>;
        forEach(site, dst.width * dst.channels, divideUp(source.image.height, Step::kRows), Step{source.image, dst});
    });
}

bool isWithin(Size size, Size wanted, int slack) {
    return std::abs(size.width - wanted.width) <= slack && std::abs(size.height - wanted.height) <= slack;
}

}  // namespace
}  // namespace ops::neighbourhood

using namespace ops::neighbourhood;

void pyrDown(InputArray src, OutputArray dst, const Size& dstsize, int borderType, const Executor& executor) {
    Call call("pyrDown", src, executor);
    const Size size = dstsize == Size() ? (call.size() + Size(1, 1)) / 2 : dstsize;
    requireImageSize("dstsize", size);
    if (!isWithin(size * 2, call.size(), 2)) {
        refuse("dstsize is ", sizeText(size), "; twice that must be within 2 of the size of src, ",
               sizeText(call.size()));
    }
    const int border = borderType & ~BORDER_ISOLATED;
    if (border < BORDER_REPLICATE || border > BORDER_REFLECT_101) {
        refuse("borderType is ", borderType, "; it must be BORDER_REPLICATE, _REFLECT, _WRAP or _REFLECT_101");
    }
    call.run(
        dst, size, call.src().depth, {}, border | BORDER_ISOLATED, 1e-9,
        [&](const Mat& from, Mat& to) { cv::pyrDown(from, to, size, border); }, &halve);
}

void pyrUp(InputArray src, OutputArray dst, const Size& dstsize, int borderType, const Executor& executor) {
    Call call("pyrUp", src, executor);
    const Size twice = call.size() * 2;
    const Size size = dstsize == Size() ? twice : dstsize;
    requireImageSize("dstsize", size);
    if (!isWithin(size, twice, 1)) {
        refuse("dstsize is ", sizeText(size), "; it must be within 1 of twice the size of src, ", sizeText(twice));
    }
    if ((borderType & ~BORDER_ISOLATED) != BORDER_DEFAULT) {
        refuse("borderType is ", borderType, "; it must be BORDER_DEFAULT");
    }
    const auto onCpu = [&](const Mat& from, Mat& to) {
        // OpenCV's releases disagree on odd sizes, and 4.6 leaves some of their values unwritten.
        size == twice ? cv::pyrUp(from, to) : enlarge({}, {viewOf(from)}, viewOf(to));
    };
    call.run(dst, size, call.src().depth, {}, borderType | BORDER_ISOLATED, 3e-10, onCpu, &enlarge);
}

}  // namespace cv::gpuproc
