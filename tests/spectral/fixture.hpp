// The DFT by its definition, and a way to run internal code on a route's side.
#pragma once

#include <complex>

#include "core/operation.hpp"
#include "core/transfer.hpp"
#include "spectral/shape.hpp"
#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {

using gp::spectral::Shape;

/// The DFT by its definition, of a 64FC2 array laid out as `shape` says.
inline cv::Mat directDft(const cv::Mat& values, const Shape& shape) {
    cv::Mat result = values.clone();
    size_t inner = shape.lanes;
    for (const size_t length : {shape.width, shape.height, shape.slices}) {
        const cv::Mat before = result.clone();
        for (size_t at = 0; at < result.total(); ++at) {
            const size_t k = at / inner % length;
            std::complex<double> sum;
            for (size_t n = 0; n < length; ++n) {
                sum += before.ptr<std::complex<double>>()[at + (n - k) * inner] *
                       std::polar(1.0, -2 * CV_PI * double(n * k % length) / double(length));
            }
            result.ptr<std::complex<double>>()[at] = sum;
        }
        inner *= length;
    }
    return result;
}

inline cv::Mat asComplex(const cv::Mat& values) {
    cv::Mat wide;
    values.convertTo(wide, CV_64F);
    if (wide.channels() == 1) cv::merge(std::vector<cv::Mat>{wide, cv::Mat::zeros(wide.size(), CV_64F)}, wide);
    return wide;
}

class Spectral : public RouteTest {
protected:
    /// Runs `work(site, from, to)` on this route's side.
    template <class Work>
    static cv::Mat onSite(const cv::Mat& input, cv::Size size, int type, const Work& work) {
        return run(input, size, type, [&](cv::InputArray src, cv::OutputArray dst, const gp::Executor& executor) {
            gp::Operation operation("test", executor);
            const gp::Array& in = operation.input(src, "src", {gp::kAllDepths});
            gp::Destination& out = operation.output(dst, "dst", size, type);
            operation.run(0, [&](gp::Stage& stage) { work(stage.site(), stage.read(in), stage.write(out)); });
        });
    }
};

}  // namespace gpuproc_test
