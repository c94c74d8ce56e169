#include "batch/operation.hpp"

#include <opencv2/gpuproc/runtime.hpp>

#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {

cv::Mat Task::filterable() const {
    const bool native = image.depth() == CV_8U || image.depth() == CV_16U || image.depth() == CV_16S;
    return native && !depth ? image : converted(image, CV_32F);
}

Outcome::Outcome(cv::Mat image, int depth) : image(std::move(image)), depth(depth), backend(gp::lastBackend()) {}

cv::Mat resultPicture(const cv::Mat& input, const Outcome& outcome) {
    const cv::Mat result = converted(outcome.image, outcome.depth);
    return toPicture(result, levelsOf(outcome.inInputUnits ? input : result));
}

}  // namespace app
