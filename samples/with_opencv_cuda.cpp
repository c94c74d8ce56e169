// Mixes gpuproc's calls with OpenCV's own on one stream. The frames never leave the GPU, and nothing waits in between.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    if (cv::cuda::getCudaEnabledDeviceCount() <= 0) return 77;  // no GPU, or an OpenCV built without CUDA
    cv::Mat frame(2160, 3840, CV_8UC1);
    cv::randu(frame, 0, 256);

    cv::cuda::Stream stream;
    cv::cuda::GpuMat gpuFrame, small, scaled, clean;
    gpuFrame.upload(frame, stream);
    gp::resize(gpuFrame, small, {1280, 720}, 0, 0, cv::INTER_LINEAR, stream);
    small.convertTo(scaled, CV_32F, 1 / 255., stream);
    gp::bandStop(scaled, clean, 0.10, 0.14, {}, stream);
    clean.rowRange(0, 8).setTo(0, stream);
    cv::Mat result;
    clean.download(result, stream);
    stream.waitForCompletion();

    cv::Mat expected;
    gp::resize(frame, expected, {1280, 720}, 0, 0, cv::INTER_LINEAR, gp::Backend::Cpu);
    expected.convertTo(expected, CV_32F, 1 / 255.);
    gp::bandStop(expected, expected, 0.10, 0.14, {}, gp::Backend::Cpu);
    expected.rowRange(0, 8).setTo(0);
    const double difference = cv::norm(result, expected, cv::NORM_INF);
    std::cout << "largest difference from the CPU: " << difference << '\n';
    return difference < 1e-5 ? 0 : 1;
}
