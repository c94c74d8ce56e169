// Removes a thermal camera's column offsets, from one frame and then from a video.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    cv::Mat scene(240, 320, CV_16UC1);
    cv::randn(scene, 30000, 5);
    scene(cv::Rect(100, 60, 80, 120)) += 4000;
    cv::Mat offsets(1, scene.cols, CV_16SC1);
    cv::randn(offsets, 0, 50);
    cv::Mat frame;
    cv::add(scene, cv::repeat(offsets, scene.rows, 1), frame, cv::noArray(), CV_16U);

    cv::Mat clean;
    for (const gp::Stripes& stripes : gp::removeStripes(frame, clean)) {
        std::cout << "amplitude " << stripes.amplitude << " at " << stripes.angle << " degrees\n";
    }
    if (cv::norm(clean, scene) > cv::norm(frame, scene) / 3) return 1;

    gp::StripeOptions options;
    options.angle = 90;
    const gp::StripeRemover remover(frame.size(), frame.type(), options);
    remover.apply(frame, clean);
    return cv::norm(clean, scene) > cv::norm(frame, scene) / 3 ? 1 : 0;
}
