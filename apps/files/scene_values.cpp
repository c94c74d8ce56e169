#include "files/scene_values.hpp"

#include "files/holes.hpp"
#include "files/pixels.hpp"

namespace app {
namespace {

/// Returns floats in which NaN and infinity are filled from their surroundings.
cv::Mat finiteFloats(const cv::Mat& pixels, Notes& notes) {
    cv::Mat values = converted(pixels, CV_32F);
    if (cv::checkRange(values)) return values;
    notes.add("NaN and infinity were filled from their surroundings for the search");
    return withHolesFilled(values, merged(std::vector<cv::Mat>(values.channels(), nonFinitePixels(values))));
}

}  // namespace

cv::Mat sceneValues(Image page, Notes& notes) {
    page.resolvePalette();
    page.pixels = withHolesFilled(page.pixels, findHoles(page));
    return page.pixels.depth() == CV_8U ? page.data() : finiteFloats(page.data(), notes);
}

cv::Mat meanScene(ImageReader& reader, const std::vector<int>& pages, Notes& notes) {
    cv::Mat mean;
    for (const int page : pages) {
        const cv::Mat values = meanOfChannels(sceneValues(reader.read(page), notes));
        if (mean.empty()) mean = cv::Mat::zeros(values.size(), CV_32FC1);
        if (values.size() != mean.size())
            throw std::runtime_error(text("page ", page + 1, " differs in size from page ", pages[0] + 1));
        mean += values / double(pages.size());
    }
    return mean;
}

}  // namespace app
