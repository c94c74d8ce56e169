// Writes what cv::resize makes of seeded images, as doubles, to a file for each interpolation and depth.
#include <fstream>
#include <string>

#include <opencv2/imgproc.hpp>

namespace {

/// Any sizes, but often a halving or a whole ratio, which have code of their own.
cv::Mat resizeSomething(cv::RNG& random, int interpolation, int depth) {
    cv::Size sizes[2];
    for (cv::Size& size : sizes) {
        size.width = random.uniform(1, 200);
        size.height = random.uniform(1, 60);
    }
    if (const int ratio = random.uniform(2, 10); ratio <= 4) {
        sizes[1] = sizes[1] / ratio + cv::Size(1, 1);
        sizes[0] = sizes[1] * ratio;
    }
    cv::Mat image(sizes[0], CV_16UC(random.uniform(1, 5)));
    random.fill(image, cv::RNG::UNIFORM, 0, depth == CV_8U ? 256 : 65536);
    image.convertTo(image, depth, depth >= CV_32F ? 1. / 65536 : 1, depth == CV_16S ? -32768 : 0);
    cv::resize(image, image, sizes[1], 0, 0, interpolation);
    image.convertTo(image, CV_64F);
    return image;
}

}  // namespace

int main() {
    cv::ipp::setUseIPP(false);
    cv::RNG random(1);
    for (int interpolation = cv::INTER_NEAREST; interpolation <= cv::INTER_LINEAR_EXACT; ++interpolation) {
        for (const int depth : {CV_8U, CV_16U, CV_16S, CV_32F, CV_64F}) {
            std::ofstream file(std::to_string(interpolation) + '-' + cv::depthToString(depth), std::ios::binary);
            for (int round = 0; round < 60; ++round) {
                const cv::Mat result = resizeSomething(random, interpolation, depth);
                file.write(result.ptr<char>(), std::streamsize(result.total() * result.elemSize()));
            }
        }
    }
}
