#include "batch/operation.hpp"

#include <opencv2/gpuproc/runtime.hpp>

#include "files/pixels.hpp"

namespace app {

cv::Mat Task::filterable() const {
    const bool native = image.depth() == CV_8U || image.depth() == CV_16U || image.depth() == CV_16S;
    return native ? image : converted(image, CV_32F);
}

Outcome::Outcome(cv::Mat image) : image(std::move(image)), backend(gp::lastBackend()) {}

}  // namespace app
