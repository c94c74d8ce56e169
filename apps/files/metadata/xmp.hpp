// XMP may repeat what EXIF says of the pixels. Those values are changed in place, so that the rest stays as it is.
#pragma once

#include <string>

#include <opencv2/core/types.hpp>

namespace app {

/// Returns the orientation, or 0 if there is none, and resets it.
int takeXmpOrientation(std::string& xmp);

void setXmpSize(std::string& xmp, cv::Size size);
void scaleXmpResolution(std::string& xmp, cv::Point2d factors);

}  // namespace app
