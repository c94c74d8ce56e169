// Finds how far an image has moved, by phase correlation on half spectra.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    cv::Mat scene(300, 400, CV_32FC1);
    cv::randu(scene, 0, 1);
    const cv::Point motion(12, 7);
    const cv::Mat first = scene(cv::Rect(motion, cv::Size(321, 240)));
    const cv::Mat second = scene(cv::Rect({0, 0}, first.size()));

    gp::DftOptions options;
    options.spectrum = gp::DftSpectrum::Half;
    cv::Mat a;
    cv::Mat b;
    gp::dft(first, a, options);  // 321x240 real to 161x240 complex
    gp::dft(second, b, options);

    cv::Mat_<cv::Vec2f> product;
    cv::mulSpectrums(b, a, product, 0, true);
    for (cv::Vec2f& bin : product) bin = cv::normalize(bin);

    options.length = first.cols;  // 161 bins could also stand for 320 values
    options.scale = true;
    cv::Mat correlation;
    gp::idft(product, correlation, options);
    gp::fftShift(correlation, correlation);

    cv::Point peak;
    cv::minMaxLoc(correlation, nullptr, nullptr, nullptr, &peak);
    const cv::Point found = peak - cv::Point(first.cols / 2, first.rows / 2);
    std::cout << "moved by " << found << '\n';
    return found == motion ? 0 : 1;
}
