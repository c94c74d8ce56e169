// What the programs assume of an image: 1 channel is grey, 2 grey and alpha, 3 BGR and 4 BGRA.
#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace app {

/// Allocates the image that a file's header describes, or refuses one past the library's limits.
cv::Mat allocateImage(uint32_t width, uint32_t height, int type);

inline bool hasAlpha(const cv::Mat& image) { return image.channels() == 2 || image.channels() == 4; }
cv::Mat withoutAlpha(const cv::Mat& image);

/// Returns `color` with the alpha of `original`, if that has any.
cv::Mat withAlphaOf(const cv::Mat& original, const cv::Mat& color);

/// Divides the colours of an image with premultiplied alpha by that alpha.
cv::Mat unpremultiplied(const cv::Mat& image);

/// Returns the value of white: an integer depth's largest, and 1 for floating point.
double fullScale(int depth);

/// Changes the depth, rounding and saturating. It copies nothing where nothing changes.
cv::Mat converted(const cv::Mat& image, int depth, double scale = 1);

/// Counts the values that converted() would saturate.
size_t countClipped(const cv::Mat& image, int depth, double scale = 1);

}  // namespace app
