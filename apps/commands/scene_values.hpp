// What match and align compare: a page's values, without alpha and with nothing missing.
#pragma once

#include "files/holes.hpp"
#include "files/pixels.hpp"

namespace app {

/// Returns floats in which NaN and infinity are filled from their surroundings.
inline cv::Mat finiteFloats(const cv::Mat& pixels, Notes& notes) {
    cv::Mat values = converted(pixels, CV_32F);
    if (cv::checkRange(values)) return values;
    notes.add("NaN and infinity were filled from their surroundings for the search");
    return withHolesFilled(values, merged(std::vector<cv::Mat>(values.channels(), nonFinitePixels(values))));
}

/// Returns 8U as it is, and other depths as floats.
inline cv::Mat sceneValues(Image page, Notes& notes) {
    page.resolvePalette();
    page.pixels = withHolesFilled(page.pixels, findHoles(page));
    return page.pixels.depth() == CV_8U ? page.data() : finiteFloats(page.data(), notes);
}

}  // namespace app
