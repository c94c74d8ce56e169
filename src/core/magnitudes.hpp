// How large an image's values usually are. A transform in float errs everywhere by a share of the largest value, so a
// hot pixel or a fill value that lies far above the others would drown them.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc {

/// Sensors' counts lie below this, and the values that files are filled with, such as 1e20 or -FLT_MAX, above it.
inline constexpr float kHugeValue = 1 << 24;

struct Magnitudes {
    float largestSmall = 0;  ///< Of those under kHugeValue.
    float leastHuge = std::numeric_limits<float>::infinity();
    float largestHuge = 0;

    /// The largest that is common, or 0 if nearly all values are 0. One huge value beside small ones is a fill.
    GPUPROC_HD float usual() const {
        const bool isFill = leastHuge == largestHuge && largestSmall > 0;
        return isFill ? largestSmall : greater(largestSmall, largestHuge);
    }
};

/// A reduction over kSamples x the channels of a 32F or 64F image. A sample is the least of three nearby values, so
/// that a lone one does not count. Zeros and what is not finite are passed over.
struct SampleMagnitudes {
    using Result = Magnitudes;
    static constexpr int kSamples = 1024;

    View image;
    View invalid = {};  ///< 8UC1, or no data.

    GPUPROC_HD static Result identity() { return {}; }
    GPUPROC_HD static Result combine(Result a, Result b) {
        return {greater(a.largestSmall, b.largestSmall), lesser(a.leastHuge, b.leastHuge),
                greater(a.largestHuge, b.largestHuge)};
    }

    GPUPROC_HD Result operator()(int sample, int channel) const {
        // Two irrational steps, in 32 bits, spread the samples evenly and follow no pattern of the image.
        const auto spread = [&](uint32_t step, int length) { return int(uint64_t{step * sample} * length >> 32); };
        const int left = spread(0xC13FA9A9, image.width);
        const int top = spread(0x91E10DA5, image.height);
        const auto column = [&](int i) { return (left + 2 * i) % image.width; };
        const auto row = [&](int i) { return (top + i * i) % image.height; };
        float magnitudes[3];
        const auto load = [&](auto zero) {
            GPUPROC_UNROLL
            for (int i = 0; i < 3; ++i)
                magnitudes[i] = std::abs(float(image.at<decltype(zero)>(column(i) * image.channels + channel, row(i))));
        };
        image.depth == k32F ? load(float()) : load(double());
        float least = std::numeric_limits<float>::infinity();
        GPUPROC_UNROLL
        for (int i = 0; i < 3; ++i) {
            if (magnitudes[i] > 0 && (!invalid.data || invalid.at<uint8_t>(column(i), row(i)) == 0))
                least = lesser(least, magnitudes[i]);
        }
        if (!isFinite(least)) return {};
        return least < kHugeValue ? Result{least} : Result{0, least, least};
    }
};

}  // namespace cv::gpuproc
