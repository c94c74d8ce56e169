// Takes interference out of a 12-bit scan in three ways: by band, by a notch, and automatically.
#include <cmath>
#include <iostream>

#include <opencv2/gpuproc.hpp>
#include <opencv2/imgproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    cv::Mat truth(480, 640, CV_16UC1, cv::Scalar(1000));
    cv::circle(truth, {320, 240}, 120, 3000, cv::FILLED);
    cv::GaussianBlur(truth, truth, {}, 4);
    cv::Mat scan = truth.clone();
    scan.forEach<uint16_t>([](uint16_t& value, const int* at) {
        value = cv::saturate_cast<uint16_t>(value + 400 * std::cos(2 * CV_PI * (0.1 * at[1] + 0.0625 * at[0])));
    });

    cv::Mat clean;
    gp::bandStop(scan, clean, 0.10, 0.14);
    const double byBand = cv::PSNR(clean, truth, 4095);

    const gp::Response response = gp::Response::notch(0.1, 0.0625, 0.01) * gp::Response::lowPass(0.3);
    gp::FilterOptions options;
    options.maximum = 4095;
    gp::applyFilter(scan, clean, response, options);
    const double byNotch = cv::PSNR(clean, truth, 4095);

    for (const gp::PeriodicPeak& peak : gp::removePeriodicNoise(scan, clean)) {
        std::cout << "period " << peak.period << " px at " << peak.angle << " degrees\n";
    }
    const double automatic = cv::PSNR(clean, truth, 4095);

    std::cout << "PSNR: band " << byBand << " dB, notch " << byNotch << " dB, automatic " << automatic << " dB\n";
    return byBand > 50 && byNotch > 50 && automatic > 50 ? 0 : 1;
}
