#include "ops/warp/cpu.hpp"

#include <opencv2/imgproc.hpp>

#include "core/transfer.hpp"
#include "core/without_ipp.hpp"

namespace cv::gpuproc::ops::warp {
namespace {

bool openCvTakes(const View& src, const Map& map, const WarpRules& rules, const View& dst) {
    const bool isSmall = std::max({src.width, src.height, dst.width, dst.height}) < SHRT_MAX;
    const bool lacksFractions = map.kind == MapKind::Shorts && !map.second.data && !rules.picksPixels();
    // OpenCV 5 then takes the old value from another pixel of dst.
    const bool isAtFault =
        map.rounding == Rounding::None && rules.isTransparent() && rules.openCvInterpolation() == INTER_CUBIC;
    // OpenCV 4.13 hands some deeper images to IPP even when that is off, and gets other pixels back.
    constexpr bool kForcesIpp = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 13;
    const bool hasMatrix = map.kind == MapKind::Affine || map.kind == MapKind::Perspective;
    if (kForcesIpp && hasMatrix && src.depth != k8U) return false;
    return rules.followsLinkedOpenCv() && !isAtFault && isSmall && !lacksFractions && map.kind < MapKind::Offsets;
}

void runOpenCv(const Source& source, const Map& map, const WarpRules& rules, Mat dst) {
    const WithoutIpp withoutIpp;
    const Mat src = matOf(source.frame);
    const Scalar outside(source.outside[0], source.outside[1], source.outside[2], source.outside[3]);
    const int flags = rules.openCvInterpolation();
    if (map.kind == MapKind::Affine) {
        cv::warpAffine(src, dst, Matx23d(map.matrix.m), dst.size(), flags | WARP_INVERSE_MAP, rules.borderMode(),
                       outside);
    } else if (map.kind == MapKind::Perspective) {
        cv::warpPerspective(src, dst, Matx33d(map.matrix.m), dst.size(), flags | WARP_INVERSE_MAP, rules.borderMode(),
                            outside);
    } else {
        const bool hasSecond = map.kind == MapKind::Floats ? map.first.channels == 1 : map.second.data != nullptr;
        cv::remap(src, dst, matOf(map.first), hasSecond ? matOf(map.second) : Mat(), flags, rules.borderMode(),
                  outside);
    }
}

template <class T>
void runSampler(const Source& source, const Map& map, const Sampling& sampling, const View& dst) {
    GridWeights weights;
    for (int fraction = 0; fraction < kGrid; ++fraction) weights.fill(sampling.interpolation, fraction);
    const Sampler<T, false> sampler(source, sampling, &weights);
    parallel_for_(Range(0, dst.height), [&](const Range& rows) {
        for (int y = rows.start; y < rows.end; ++y) {
            for (int x = 0; x < dst.width; ++x) sampler.write(map, x, y, dst.row<T>(y) + x * dst.channels);
        }
    });
}

}  // namespace

void warpOnCpu(const Source& source, const Map& map, const WarpRules& rules, const View& dst) {
    if (openCvTakes(source.frame, map, rules, dst)) return runOpenCv(source, map, rules, matOf(dst));
    visitDepth<uint8_t, uint16_t, int16_t, float>(
        dst.depth, [&](auto zero) { runSampler<decltype(zero)>(source, map, rules.sampling(map.rounding), dst); });
}

}  // namespace cv::gpuproc::ops::warp
