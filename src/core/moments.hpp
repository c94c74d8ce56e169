// The mean and the variance of an image's channels.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc {

/// Sums over the finite samples of a channel.
struct Moments {
    double count;
    double sum;
    double squares;

    friend GPUPROC_HD Moments operator+(const Moments& a, const Moments& b) {
        return {a.count + b.count, a.sum + b.sum, a.squares + b.squares};
    }
};

/// A reduction over runs() x the image's rows. A faint scene on a large offset needs sums in double, which most GPUs
/// are slow at. So a run of samples is summed in float, relative to one of them, and only its totals are widened.
struct SumMoments {
    static constexpr int kRun = 16;
    static constexpr int kChannels = 4;

    struct Result {
        Moments ofChannel[kChannels];

        GPUPROC_HD Moments& operator[](int channel) { return ofChannel[channel]; }
        GPUPROC_HD const Moments& operator[](int channel) const { return ofChannel[channel]; }
    };

    View image;
    int channels;

    GPUPROC_HD int runs() const { return divideUp(image.width, kRun); }

    GPUPROC_HD static Result identity() { return {}; }
    GPUPROC_HD static Result combine(Result a, const Result& b) {
        for (int channel = 0; channel < kChannels; ++channel) a[channel] = a[channel] + b[channel];
        return a;
    }

    GPUPROC_HD Result operator()(int run, int y) const {
        Result result{};
        GPUPROC_UNROLL
        for (int channel = 0; channel < kChannels; ++channel) {
            if (channel < channels) result[channel] = ofRun(run, y, channel);
        }
        return result;
    }

    GPUPROC_HD Moments ofRun(int run, int y, int channel) const {
        float samples[kRun];
        visitValueDepth(image.depth, [&](auto zero) {
            GPUPROC_UNROLL
            for (int i = 0; i < kRun; ++i) {
                const int x = run + i * runs();  // neighbouring threads read neighbouring pixels
                const auto value = image.at<decltype(zero)>(lesser(x, image.width - 1) * image.channels + channel, y);
                samples[i] = x < image.width ? float(value) : kMissing;
            }
        });
        float largest = std::numeric_limits<float>::min();
        float base = 0;
        int count = 0;
        GPUPROC_UNROLL
        for (int i = 0; i < kRun; ++i) {
            if (!isFinite(samples[i])) continue;
            largest = greater(largest, std::abs(samples[i]));
            base = samples[i];
            ++count;
        }
        // A power of two, which keeps the squares within range and changes no digit.
        const float scale = std::ldexp(1.F, -lesser(std::ilogb(largest), 126));
        float sum = 0;
        float squares = 0;
        GPUPROC_UNROLL
        for (int i = 0; i < kRun; ++i) {
            const float offset = isFinite(samples[i]) ? samples[i] * scale - base * scale : 0;
            sum += offset;
            squares += offset * offset;
        }
        const double unit = 1 / scale;
        const double total = sum * unit + double(base) * count;
        return {double(count), total, squares * unit * unit + base * (total + sum * unit)};
    }
};

}  // namespace cv::gpuproc
