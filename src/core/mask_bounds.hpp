#pragma once

#include <opencv2/core.hpp>

namespace cv::gpuproc {

/// The smallest rectangle around the values of an 8UC1 mask that are not 0, or an empty one. OpenCV 5 has
/// `boundingRect` in a further module, which this library does not link.
inline Rect maskBounds(const Mat& mask) {
    Rect bounds;
    for (int y = 0; y < mask.rows; ++y) {
        for (int x = 0; x < mask.cols; ++x) {
            if (mask.at<uchar>(y, x) != 0) bounds |= Rect(x, y, 1, 1);
        }
    }
    return bounds;
}

}  // namespace cv::gpuproc
