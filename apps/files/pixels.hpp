#pragma once

#include <cstdint>
#include <vector>

#include <opencv2/core.hpp>

namespace app {

/// Allocates the image that a file's header describes, or refuses one past the library's limits.
cv::Mat allocateImage(uint32_t width, uint32_t height, int depth, uint32_t bands = 1);

std::vector<cv::Mat> bandsOf(const cv::Mat& image);
/// Copies nothing if the range covers all bands, or if the image is empty.
cv::Mat selectBands(const cv::Mat& image, cv::Range bands);
cv::Mat merged(const std::vector<cv::Mat>& bands);

/// Turns RGB(A) into BGR(A) and back, at any depth.
cv::Mat swapRedAndBlue(const cv::Mat& image);

/// These two are for plain images, in which the last of 2 or 4 channels is alpha.
inline bool hasAlpha(const cv::Mat& image) { return image.channels() == 2 || image.channels() == 4; }
cv::Mat withoutAlpha(const cv::Mat& image);

/// Tells whether an image is 8UC1 with no other values than 0 and 255.
bool isBlackAndWhite(const cv::Mat& image);

/// Packs a mask into rows of bits, the first pixel in the highest bit.
cv::Mat packedBits(const cv::Mat& mask);

/// Changes the depth, rounding and saturating. It copies nothing where nothing changes.
cv::Mat converted(const cv::Mat& image, int depth, double scale = 1);

cv::Mat meanOfChannels(const cv::Mat& image);

/// Returns a mask of the pixels with a NaN or an infinity in any channel.
cv::Mat nonFinitePixels(const cv::Mat& image);

}  // namespace app
