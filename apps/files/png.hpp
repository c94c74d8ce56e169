// PNG through libpng, because imgcodecs cannot keep grey with alpha and drops a grey image's transparent colour.
#pragma once

#include <string_view>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace app {

cv::Mat decodePng(std::string_view bytes);

/// Takes 8U or 16U with 1 to 4 channels.
std::vector<uchar> encodePng(const cv::Mat& image);

}  // namespace app
