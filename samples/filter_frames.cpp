// Removes vertical stripes from frames that stay on the GPU, with a filter that is prepared once.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    if (!gp::cudaUsable()) return 77;

    const cv::Size size(1280, 720);
    const gp::Stream stream;
    const gp::FrequencyFilter filter(size, CV_8UC3, gp::Response::stripes(90), {}, stream);
    gp::DeviceMat gpuFrame(size, CV_8UC3);
    gp::DeviceMat gpuClean(size, CV_8UC3);

    for (int grey = 50; grey <= 200; grey += 50) {
        cv::Mat frame(size, CV_8UC3, cv::Scalar::all(grey - 10));
        for (int x = 0; x < size.width; x += 4) frame.col(x) += cv::Scalar::all(40);
        gpuFrame.upload(frame, stream);

        filter.apply(gpuFrame, gpuClean, stream);  // no allocation, no waiting

        gpuClean.download(frame, stream);
        if (cv::norm(frame, cv::Mat(size, CV_8UC3, cv::Scalar::all(grey)), cv::NORM_INF) != 0) return 1;
    }
    std::cout << "the filter holds " << filter.bytes() << " bytes\n";
    return 0;
}
