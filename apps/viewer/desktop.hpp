#pragma once

#include <opencv2/core/types.hpp>

namespace app {

/// Returns the screen's size, or throws if there is no display. highgui can tell neither, and aborts without one.
cv::Size desktopSize();

}  // namespace app
