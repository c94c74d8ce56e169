#include <opencv2/gpuproc/resize.hpp>

#include "commands/commands.hpp"
#include "files/pixels.hpp"
#include "pictures/difference.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

/// Fills in the side that "640x" or "x480" leaves out.
cv::Size withAspectOf(cv::Size image, cv::Size wanted) {
    const auto side = [](double exact) { return std::max(1, cvRound(std::min<double>(exact, INT_MAX))); };
    if (wanted.width == 0) wanted.width = side(1.0 * wanted.height * image.width / image.height);
    if (wanted.height == 0) wanted.height = side(1.0 * wanted.width * image.height / image.width);
    return wanted;
}

Panel differencePanel(const cv::Mat& reference, const cv::Mat& result) {
    Difference difference;
    difference.add(reference, result);
    cv::Mat distance;
    cv::absdiff(reference, result, distance);
    return {text("difference from cv::resize: ", difference.differing(), " of ", counted(difference.values(), "value")),
            toHeatMap(distance, {0, difference.largest()})};
}

Operation prepare(const Arguments& arguments) {
    arguments.requireAnyOf({"--size", "--scale"});
    arguments.allowOneOf({"--size", "--scale"});
    const auto size = arguments.get("--size", parseOpenSize);
    const double scale = arguments.get("--scale", parsePositive).value_or(0);
    const Choices<int> modes = {{"linear", cv::INTER_LINEAR},     {"nearest", cv::INTER_NEAREST},
                                {"area", cv::INTER_AREA},         {"cubic", cv::INTER_CUBIC},
                                {"lanczos4", cv::INTER_LANCZOS4}, {"linear-exact", cv::INTER_LINEAR_EXACT}};
    const int mode = arguments.choice("--interpolation", modes).value_or(cv::INTER_LINEAR);
    return {[=](const Task& task) {
        const cv::Mat image = task.image.depth() == CV_32S ? converted(task.image, CV_64F) : task.image;
        const cv::Size target = size ? withAspectOf(image.size(), *size) : cv::Size();
        cv::Mat result;
        gp::resize(image, result, target, scale, scale, mode, task.backend);
        Outcome outcome(result, task.image.depth());
        if (task.wantsDetail) {
            cv::ipp::setUseIPP(false);
            cv::Mat reference;
            cv::resize(image, reference, target, scale, scale, mode);
            outcome.detail = differencePanel(reference, result);
        }
        return outcome;
    }};
}

}  // namespace

ImageCommand resizeCommand() {
    return {"resize",
            "Resize images, with exactly the pixels of cv::resize",
            {"gpuproc resize photo.png -o small.png --size 640x",
             "gpuproc resize photos -o thumbnails --scale 0.25 --interpolation area --format jpg"},
            {{"--size", "WxH", "The new size; 640x or x480 keeps the aspect ratio"},
             {"--scale", "F", "Or a factor for both sides"},
             {"--interpolation", "MODE", "linear, nearest, area, cubic, lanczos4 or linear-exact [linear]"}},
            prepare};
}

}  // namespace app
