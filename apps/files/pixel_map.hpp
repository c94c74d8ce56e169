#pragma once

#include <opencv2/core/types.hpp>

namespace app {

/// Where an operation puts its input's pixels, so that what a file says of their size and place can follow them.
struct PixelMap {
    /// Takes a point of the input to the same point of the result. Pixels' centres are whole, as in cv::warpAffine.
    cv::Matx23d matrix = cv::Matx23d::eye();
    /// If not, as for a perspective, the matrix holds only near the input's middle.
    bool isAffine = true;

    /// A resize that keeps the top left corner in its place, as all do but OpenCV's nearest.
    static PixelMap ofResize(cv::Point2d factors);
    /// cv::INTER_NEAREST takes the pixel at floor(x / factor), which lies before the middle of those it stands for.
    /// This map is right on average over the result's pixels, and for each of them if 1 / factor is whole.
    static PixelMap ofNearest(cv::Point2d factors, cv::Size result);

    /// Returns the matrix with the row 0 0 1 below it, so that it can be inverted and chained.
    cv::Matx33d homogeneous() const;
    /// Tells whether it neither turns, shears nor mirrors.
    bool keepsAxes() const;
    /// Returns the width and the height of the input's pixels over those of the result's. Under a turn that depends on
    /// the `aspect` of the input's, their height over their width.
    cv::Point2d zoom(double aspect) const;
};

}  // namespace app
