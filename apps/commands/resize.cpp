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
    difference.add(reference, result, 1);
    cv::Mat distance;
    cv::absdiff(reference, result, distance);
    return {text("difference from cv::resize: ", difference.differing(), " of ", counted(difference.values(), "value")),
            toHeatMap(distance, {0, difference.largest()})};
}

/// Pillow's filters take the last channel of 8UC4, and no other, for alpha. A file's bands may be otherwise.
cv::Mat resizeByRealAlpha(const cv::Mat& image, bool endsInAlpha, const Average& resize) {
    if (image.type() != (endsInAlpha ? CV_8UC2 : CV_8UC4)) return resize(image);
    std::vector<cv::Mat> bands;
    cv::split(image, bands);
    cv::Mat result;
    if (endsInAlpha) {
        cv::merge(std::vector{bands[0], bands[0], bands[0], bands[1]}, result);
        cv::split(resize(result), bands);
        bands.erase(bands.begin(), bands.begin() + 2);
    } else {
        for (cv::Mat& band : bands) band = resize(band);
    }
    cv::merge(bands, result);
    return result;
}

Operation prepare(const Arguments& arguments) {
    arguments.requireAnyOf({"--size", "--scale"});
    arguments.allowOneOf({"--size", "--scale"});
    const auto size = arguments.get("--size", parseOpenSize);
    const double scale = arguments.get("--scale", parseFactor).value_or(0);
    const Choices<int> modes = {{"linear", cv::INTER_LINEAR},
                                {"nearest", cv::INTER_NEAREST},
                                {"area", cv::INTER_AREA},
                                {"cubic", cv::INTER_CUBIC},
                                {"lanczos4", cv::INTER_LANCZOS4},
                                {"linear-exact", cv::INTER_LINEAR_EXACT},
                                {"bilinear", cv::INTER_LINEAR},
                                {"bicubic", cv::INTER_CUBIC},
                                {"pillow-nearest", gp::INTER_PILLOW_NEAREST},
                                {"pillow-box", gp::INTER_PILLOW_BOX},
                                {"pillow-bilinear", gp::INTER_PILLOW_BILINEAR},
                                {"pillow-hamming", gp::INTER_PILLOW_HAMMING},
                                {"pillow-bicubic", gp::INTER_PILLOW_BICUBIC},
                                {"pillow-lanczos", gp::INTER_PILLOW_LANCZOS}};
    const int mode = arguments.choice("--interpolation", modes).value_or(cv::INTER_LINEAR);
    const bool asPillow = mode >= gp::INTER_PILLOW_NEAREST;
    Operation operation{[=](const Task& task) {
        const cv::Mat image = task.image.depth() == CV_32S ? converted(task.image, CV_64F) : task.image;
        const cv::Size target = size ? withAspectOf(image.size(), *size) : cv::Size();
        const Average resize = [&](const cv::Mat& source) {
            cv::Mat result;
            gp::resize(source, result, target, scale, scale, mode, task.backend);
            return result;
        };
        const bool pillowWeighs = asPillow && image.depth() == CV_8U && !task.opacity.empty() && hasAlpha(image) &&
                                  task.alphaBand == image.channels() - 1;
        Outcome outcome(asPillow ? resizeByRealAlpha(image, pillowWeighs, resize) : resize(image));
        const cv::Size made = outcome.image.size();
        cv::Point2d zoom(1.0 * made.width / image.cols, 1.0 * made.height / image.rows);
        // OpenCV's samples lie exactly a factor apart, even where the size had to be rounded.
        if (!size && !asPillow && made != image.size()) zoom = {scale, scale};
        outcome.map = mode == cv::INTER_NEAREST ? PixelMap::ofNearest(zoom, made) : PixelMap::ofResize(zoom);
        if (made != image.size()) {
            if (!pillowWeighs || !task.holes.empty())
                outcome.image = task.reweighed(outcome.image, resize, WhereNoneCounts::Black);
            // A pixel is a hole if most of its weight falls on holes.
            if (!task.holes.empty()) outcome.holes = resize(converted(task.holes, CV_32F, 1 / 255.)) > 0.5;
        }
        if (task.wantsDetail && !asPillow) {
            cv::ipp::setUseIPP(false);
            cv::Mat reference;
            cv::resize(image, reference, target, scale, scale, mode);
            outcome.detail = differencePanel(reference, outcome.image);
        }
        return outcome;
    }};
    operation.takesAlpha = true;
    operation.picksValues = mode == cv::INTER_NEAREST || mode == gp::INTER_PILLOW_NEAREST;
    return operation;
}

}  // namespace

ImageCommand resizeCommand() {
    return {"resize",
            "Resize images, with exactly the pixels of cv::resize or of Pillow",
            {"gpuproc resize photo.png -o small.png --size 640x --interpolation area",
             "gpuproc resize photos -o thumbnails --scale 0.25 --interpolation area --format jpg"},
            {{"--size", "WxH", "The new size; 640x or x480 keeps the aspect ratio"},
             {"--scale", "F", "Or a factor for both sides"},
             {"--interpolation", "MODE",
              "linear, nearest, area, cubic, lanczos4, linear-exact, or pillow- with nearest, box, bilinear, hamming, "
              "bicubic or lanczos [linear]"}},
            prepare};
}

}  // namespace app
