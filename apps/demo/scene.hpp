#pragma once

#include <opencv2/core/mat.hpp>

namespace app {

/// Paints a city at dusk, 1920x1440 and 8UC3, with smooth areas, sharp edges and lettering.
cv::Mat paintScene();

}  // namespace app
