// A cv::cuda pipeline's step, moved to gpuproc. It works whether or not OpenCV itself was built with CUDA.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    if (!gp::cudaUsable()) return 77;
    cv::Mat frame(1080, 1920, CV_8UC3);
    cv::randu(frame, 0, 256);

    gp::Stream stream;
    gp::DeviceMat gpuFrame(frame, stream);
    gp::DeviceMat gpuSmall;
    gp::resize(gpuFrame, gpuSmall, {640, 360}, 0, 0, cv::INTER_LINEAR, stream);
    cv::Mat small;
    gpuSmall.download(small, stream);

    // Memory that something else owns, such as a decoder's surface, goes in as a GpuMat, with no copy.
    const cv::cuda::GpuMat surface(gpuFrame.size(), CV_8UC3, gpuFrame.data, gpuFrame.step);
    cv::Mat fromSurface;
    gp::resize(surface, fromSurface, {640, 360}, 0, 0, cv::INTER_LINEAR, stream);

    cv::ipp::setUseIPP(false);
    cv::Mat expected;
    cv::resize(frame, expected, {640, 360});
    const double difference = cv::norm(small, expected, cv::NORM_INF) + cv::norm(fromSurface, expected, cv::NORM_INF);
    std::cout << "largest difference from cv::resize: " << difference << '\n';
    return difference == 0 ? 0 : 1;
}
