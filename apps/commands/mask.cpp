#include "commands/mask.hpp"

#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "program/console.hpp"

namespace app {

Mask::Mask(const Arguments& arguments) {
    if (!arguments.has("--mask")) return;
    const std::string name = arguments.required("--mask");
    marksNan_ = name == "nan";
    if (marksNan_) return;
    const Stack stack = readStack(name);
    printNotes(stack.notes);
    marked_ = meanOfChannels(stack.image) != 0;
}

cv::Mat Mask::over(const cv::Mat& image) const {
    if (marksNan_) return nonFinitePixels(image);
    if (!marked_.empty() && marked_.size() != image.size()) {
        throw std::runtime_error(
            text("--mask is ", sizeText(marked_.size()), ", but the image is ", sizeText(image.size())));
    }
    return marked_;
}

cv::Mat Mask::withHolesOf(const Task& task) const {
    cv::Mat marked = over(task.filterable());
    if (task.holes.empty()) return marked;
    const cv::Mat holes = meanOfChannels(task.holes) != 0;
    return marked.empty() ? holes : holes | marked;
}

}  // namespace app
