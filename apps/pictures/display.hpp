// Turns data of any type into 8UC3 pictures for people to look at.
#pragma once

#include <opencv2/gpuproc/executor.hpp>

#include "files/image.hpp"

namespace app {

/// Returns a page as the functions below take it: grey or BGR, perhaps with alpha. Bands that are not colours are
/// averaged, and holes are transparent.
cv::Mat shownPixels(Image image);

/// The values that show as black and as white.
struct Levels {
    double black = 0;
    double white = 255;
};

/// Shows 8 bits as they are, and stretches other data, which seldom fills its range, ignoring outliers.
Levels levelsOf(const cv::Mat& image);

/// Shows alpha against a chessboard.
cv::Mat toPicture(const cv::Mat& image, Levels levels);

/// Shows the mean of the channels in false colour.
cv::Mat toHeatMap(const cv::Mat& values, Levels levels);

/// Returns the centred log magnitude of the image's brightness, as 32FC1.
cv::Mat brightnessSpectrum(const cv::Mat& image, cv::gpuproc::Backend backend);

/// Shows a spectrum at a given size. When it shrinks, a peak of one bin stays in sight.
cv::Mat spectrumPicture(const cv::Mat& spectrum, cv::Size size);

/// Returns log(1 + |x|) of every value, with |x| in units of its mean, from 0 to 1.
cv::Mat logMagnitude(const cv::Mat& values);

/// A volume's brightest values along z, and along y.
struct Projections {
    cv::Mat above;
    cv::Mat side;
};

/// The side view is stretched by the ratio of a voxel's depth to its width.
Projections project(const cv::Mat& volume, int slices, double stretch = 1);

/// Returns the largest size of the same aspect ratio within `box`.
cv::Size fitInto(cv::Size size, cv::Size box);

/// Averages when it shrinks, and shows each pixel as a square when it enlarges much.
cv::Mat scaledTo(const cv::Mat& picture, cv::Size size);

}  // namespace app
