// Resizes on the GPU if there is one, and compares with cv::resize.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    cv::Mat frame(1080, 1920, CV_8UC3);
    cv::randu(frame, 0, 256);

    cv::Mat small;
    gp::resize(frame, small, {200, 112}, 0, 0, cv::INTER_AREA, gp::cudaUsable() ? gp::Backend::Cuda : gp::Backend::Cpu);

    cv::Mat expected;
    cv::resize(frame, expected, {200, 112}, 0, 0, cv::INTER_AREA);
    const double difference = cv::norm(small, expected, cv::NORM_INF);
    std::cout << "gpuproc " << gp::version() << " differs from cv::resize by " << difference << '\n';
    return difference == 0 ? 0 : 1;
}
