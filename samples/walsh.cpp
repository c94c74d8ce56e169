// Compresses an image to 5% of its Walsh coefficients, then takes 8x8 blocks through exact integers and back.
#include <iostream>

#include <opencv2/gpuproc.hpp>
#include <opencv2/imgproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    cv::Mat image(480, 640, CV_8UC3, cv::Scalar(90, 60, 30));
    cv::circle(image, {320, 240}, 150, {40, 200, 250}, cv::FILLED);
    cv::GaussianBlur(image, image, {}, 3);

    cv::Mat coefficients;
    cv::Mat restored;
    gp::WalshOptions options;
    options.padding = gp::WalshPadding::Replicate;
    gp::walsh(image, coefficients, options);  // 1024x512, 32FC3
    gp::keepLargest(coefficients, coefficients, 0.05);
    options.crop = image.size();
    options.depth = CV_8U;
    gp::inverseWalsh(coefficients, restored, options);
    const double psnr = cv::PSNR(image, restored);

    gp::WalshOptions exact;
    exact.block = 8;
    exact.norm = gp::WalshNorm::Backward;
    exact.depth = CV_16S;
    gp::walsh(image, coefficients, exact);
    exact.depth = CV_8U;
    gp::inverseWalsh(coefficients, restored, exact);
    const double difference = cv::norm(image, restored, cv::NORM_INF);

    std::cout << "5% of the coefficients: " << psnr << " dB\nexact blocks: largest difference " << difference << '\n';
    return psnr > 40 && difference == 0 ? 0 : 1;
}
