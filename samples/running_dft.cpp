// Lock-in thermography: finds a spot that swings by 20 mK under 100 mK of noise. The record is summed in two halves.
#include <cmath>
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    const cv::Size size(64, 48);
    const cv::Rect spot(20, 10, 8, 8);
    const double dt = 0.01;
    const int frames = 4000;
    const auto capture = [&](int n) {
        cv::Mat1f frame(size);
        cv::randn(frame, 300, 0.1);
        frame(spot) += 0.02 * std::cos(2 * CV_PI * 5 * n * dt - 0.7);
        return frame;
    };

    gp::RunningDftOptions options;
    options.scale = 2.0 / frames;  // a tone's amplitude comes out in the frames' units
    gp::RunningDft dft(size, {5, 10}, dt, options);
    for (int n = 0; n < frames / 2; ++n) dft.add(capture(n));

    options.firstFrame = frames / 2;
    gp::RunningDft rest(size, {5, 10}, dt, options);
    for (int n = frames / 2; n < frames; ++n) rest.add(capture(n));
    dft.merge(rest);

    cv::Mat amplitude;
    cv::Mat phase;
    dft.readPolar(0, amplitude, phase);

    const double kelvins = cv::mean(amplitude(spot))[0];
    const double radians = cv::mean(phase(spot))[0];
    std::cout << "at 5 Hz the spot swings by " << kelvins * 1000 << " mK, with phase " << radians << '\n';
    return std::abs(kelvins - 0.02) < 0.002 && std::abs(radians + 0.7) < 0.1 ? 0 : 1;
}
