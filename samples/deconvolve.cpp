// Finds the motion that blurred a picture and undoes it, once and then as for video.
#include <iostream>

#include <opencv2/gpuproc.hpp>
#include <opencv2/imgproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    cv::Mat scene(240, 320, CV_8UC1, cv::Scalar(128));
    cv::RNG random(1);
    for (int i = 0; i < 600; ++i) {
        const int x = random(scene.cols);
        const int y = random(scene.rows);
        cv::circle(scene, {x, y}, 3 + i % 17, cv::Scalar(random(256)), cv::FILLED, cv::LINE_AA);
    }
    cv::Mat blurred;
    cv::filter2D(scene, blurred, -1, gp::motionPsf(15, 30));

    cv::Mat psf;
    gp::PsfOptions search;
    search.gamma = gp::GAMMA_AUTO;  // or the gamma that you know
    const gp::PsfEstimate found = gp::estimatePsf(blurred, psf, search);
    if (!found.isReliable()) return 1;
    gp::DeconvolveOptions options;
    options.gamma = found.gamma;
    options.psfUncertainty = found.uncertainty;
    cv::Mat sharp;
    gp::deconvolve(blurred, sharp, psf, options);

    options.method = gp::DeconvolveMethod::Wiener;
    gp::Deconvolver deconvolver(blurred.size(), blurred.type(), psf, options);
    cv::Mat frame;
    deconvolver.apply(blurred, frame);  // once for each frame

    const double before = cv::PSNR(blurred, scene);
    std::cout << "a PSF of " << psf.size() << "; PSNR " << before << " dB blurred, " << cv::PSNR(sharp, scene)
              << " dB by total variation, " << cv::PSNR(frame, scene) << " dB by Wiener\n";
    return cv::PSNR(sharp, scene) > before + 5 && cv::PSNR(frame, scene) > before + 2 ? 0 : 1;
}
