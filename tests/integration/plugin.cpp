// A host program's plug-in that uses every part of the library, on the GPU if there is one.
#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

/// Returns how far a flat image has strayed through operations that must leave it as it is.
extern "C" double work() {
    const gp::Backend backend = gp::cudaUsable() ? gp::Backend::Cuda : gp::Backend::Cpu;
    cv::Mat image(300, 400, CV_32FC1, cv::Scalar(5));
    gp::resize(image, image, {256, 256}, 0, 0, cv::INTER_LINEAR, backend);
    gp::bandStop(image, image, 0.1, 0.2, {}, backend);
    gp::dft(image, image, {}, backend);
    gp::idft(image, image, {gp::DftAxes::Both, gp::DftSpectrum::Full, true, 1, true}, backend);
    gp::walsh(image, image, {}, backend);
    gp::inverseWalsh(image, image, {}, backend);
    gp::deconvolve(image, image, gp::diskPsf(3), {}, backend);
    gp::solveCirculant(cv::Mat::eye(256, 1, CV_32F), image, image, {}, backend);
    {
        gp::RunningDft sums(image.size(), {0}, 1, {}, backend);
        sums.add(image);
        sums.read(0, image, cv::noArray());
    }
    gp::clearCache();
    return cv::norm(image - 5, cv::NORM_INF);
}
