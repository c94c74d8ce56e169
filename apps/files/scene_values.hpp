// What match and align compare: a page's values, without alpha and with nothing missing.
#pragma once

#include "files/reader.hpp"

namespace app {

/// Returns 8U as it is, and other depths as floats.
cv::Mat sceneValues(Image page, Notes& notes);

/// Returns the mean of all bands of some pages, as 32FC1.
cv::Mat meanScene(ImageReader& reader, const std::vector<int>& pages, Notes& notes);

}  // namespace app
