// What is done to frames and totals besides summing. x counts values, not pixels.
#pragma once

#include "running_dft/math.hpp"

namespace cv::gpuproc::running {

/// Its x counts quads.
struct HoldFrames {
    View frames;
    View held;  ///< 32F, with whole quads in every row.

    GPUPROC_HD void operator()(int x, int y) const {
        Pack<float, kQuad> quad;
        for (int i = 0; i < kQuad; ++i) quad[i] = loadValue(frames, lesser(x * kQuad + i, frames.width - 1), y);
        held.at<Pack<float, kQuad>>(x, y) = quad;
    }
};

/// An output with no data is left out.
struct ReadField {
    Totals totals;
    int frequency;
    bool polar;
    View first;
    View second;

    GPUPROC_HD void operator()(int x, int y) const {
        const Complex<double> total = totals.at(frequency, x, y);
        if (!polar) {
            if (first.data) storeValue(first, x, y, total.re);
            if (second.data) storeValue(second, x, y, total.im);
        } else if ((first.data ? first : second).depth == k32F && fitsFloat(total)) {
            storePolar(x, y, float(total.re), float(total.im));
        } else {
            storePolar(x, y, total.re, total.im);
        }
    }

    /// Damping can make a total too small for a float, while its phase still counts.
    GPUPROC_HD static bool fitsFloat(Complex<double> total) {
        const float size = std::abs(float(total.re)) + std::abs(float(total.im));
        return size > 1e-30F && size < 1e30F;
    }

    template <class Real>
    GPUPROC_HD void storePolar(int x, int y, Real re, Real im) const {
        if (first.data) storeValue(first, x, y, std::hypot(re, im));
        if (second.data) storeValue(second, x, y, std::atan2(im, re));
    }
};

struct AddField {
    Totals totals;
    int frequency;
    View real;
    View imaginary;

    GPUPROC_HD void operator()(int x, int y) const {
        Complex<double>& total = totals.at(frequency, x, y);
        total = total + Complex<double>{real.at<double>(x, y), imaginary.at<double>(x, y)};
    }
};

struct AddTotals {
    Totals totals;
    Totals other;
    int frequency;

    GPUPROC_HD void operator()(int x, int y) const {
        Complex<double>& total = totals.at(frequency, x, y);
        total = total + other.at(frequency, x, y);
    }
};

}  // namespace cv::gpuproc::running
