// The formulas of a Response, for host and device.
#pragma once

#include "core/view.hpp"

namespace cv::gpuproc::filter {

/// Response::Kind and FilterShape, for files that do not include OpenCV.
enum class Kind { LowPass, HighPass, BandPass, BandStop, Notch, Stripes, Image };
enum class Profile { Ideal, Butterworth, Gaussian };

/// One factor of a response.
struct GainTerm {
    Kind kind = Kind::LowPass;
    Profile profile = Profile::Ideal;
    int order = 1;
    bool wraps = false;  ///< A notch measures distances around the periodic spectrum.
    double low = 0;      ///< A band's lower edge; for stripes, the frequency below which all is kept.
    double high = 0;     ///< A band's upper edge, a cutoff, a notch's radius or the stripes' width.
    double x = 0;        ///< A notch's centre, or the stripes' unit direction.
    double y = 0;
    View image;  ///< Centred gains, 32FC1.

    GPUPROC_HD double operator()(double fx, double fy) const {
        const double f = length(fx, fy);
        switch (kind) {
        case Kind::LowPass: return pass(f / high);
        case Kind::HighPass: return 1 - pass(f / high);
        case Kind::BandPass: return passBand(f);
        case Kind::BandStop: return 1 - passBand(f);
        case Kind::Notch: return stopNear(fx - x, fy - y) * stopNear(fx + x, fy + y);
        case Kind::Stripes: return 1 - pass((fx * x + fy * y) / high) * (1 - pass(f / low));
        default: return sampleImage(fx, fy);
        }
    }

    GPUPROC_HD static double length(double a, double b) { return std::sqrt(a * a + b * b); }

    GPUPROC_HD double pass(double u) const {
        constexpr double kEdge = 1 + 1e-12;  // a bin right on the edge is inside, however u was rounded
        double square = u * u;
        if (profile == Profile::Ideal) return square <= kEdge ? 1 : 0;
        if (profile == Profile::Gaussian) return std::exp2(-square);
        double power = 1;
        for (int bits = order; bits != 0; bits /= 2, square *= square) power *= bits % 2 != 0 ? square : 1;
        return 1 / (1 + power);
    }

    GPUPROC_HD double stopNear(double dx, double dy) const {
        if (wraps) return 1 - pass(length(fold(dx), fold(dy)) / high);
        return 1 - pass(length(dx, dy) / high);
    }

    GPUPROC_HD static double fold(double offset) { return lesser(std::abs(offset), 1 - std::abs(offset)); }

    GPUPROC_HD double passBand(double f) const {
        if (f == 0) return low == 0 ? 1 : 0;
        return pass((f - low * high / f) / (high - low));
    }

    /// Bilinear and periodic. The image's own bins come out as they are.
    GPUPROC_HD double sampleImage(double fx, double fy) const {
        const int centreX = image.width / 2;
        const int centreY = image.height / 2;
        const double u = (fx - std::floor(fx)) * image.width + centreX;
        const double v = (fy - std::floor(fy)) * image.height + centreY;
        const int left = int(u);
        const int top = int(v);
        return blend(sampleRow(left, u - left, top), sampleRow(left, u - left, top + 1), v - top);
    }

    GPUPROC_HD double sampleRow(int left, double share, int row) const {
        const float* gains = image.row<float>(row % image.height);
        return blend(gains[left % image.width], gains[(left + 1) % image.width], share);
    }

    GPUPROC_HD static double blend(double a, double b, double share) { return a + (b - a) * share; }
};

/// Writes a response at the bins of a `width` x `height` DFT. Pixel (zeroX, zeroY) gets frequency zero.
struct SampleResponse {
    const GainTerm* terms;
    int count;
    View gains;
    int width;
    int height;
    int zeroX;
    int zeroY;

    GPUPROC_HD void operator()(int x, int y) const {
        const double fx = frequency(x - zeroX, width);
        const double fy = frequency(y - zeroY, height);
        double gain = product(fx, fy);
        // A bin at -0.5 is also the one at 0.5. The mean keeps the gain Hermitian, and so the result real.
        if (fx == -0.5 || fy == -0.5) gain = (gain + product(fx == -0.5 ? 0.5 : fx, fy == -0.5 ? 0.5 : fy)) / 2;
        gains.at<float>(x, y) = float(gain);
    }

    GPUPROC_HD static double frequency(int bin, int length) {
        return double(2 * bin < length ? bin : bin - length) / length;
    }

    GPUPROC_HD double product(double fx, double fy) const {
        double gain = 1;
        for (int i = 0; i < count; ++i) gain *= terms[i](fx, fy);
        return gain;
    }
};

}  // namespace cv::gpuproc::filter
