// What the demo works on. All of it is painted, so that the truth is known.
#pragma once

#include <opencv2/gpuproc/psf.hpp>

namespace app {

/// Paints a city at dusk, 1920x1440 and 8UC3, with smooth areas, sharp edges and lettering.
cv::Mat paintScene();

/// Paints the bent path of a shaking camera as a PSF, which reaches this many pixels to each side.
cv::Mat paintShake(int reach);

/// A page of text around a picture, in 32FC3 from 0 to 255.
struct Page {
    cv::Mat meant;    ///< The picture has smooth greys.
    cv::Mat printed;  ///< It is made of dots.
};

Page printPage(const cv::Mat& picture);

/// A fluorescent cell with a hollow nucleus and fibres. Both volumes are 32FC1, each slice below the one before.
struct Cell {
    static constexpr int kSlices = 15;
    static constexpr double kVoxelWidth = 100;  ///< In nanometres, like the next.
    static constexpr double kVoxelDepth = 200;

    cv::gpuproc::Optics optics;
    cv::Mat dye;
    cv::Mat stack;  ///< What a widefield microscope with those optics records, with noise and the camera's offset.
};

Cell paintCell();

}  // namespace app
