#include <opencv2/gpuproc/warp.hpp>

#include "commands/commands.hpp"
#include "files/pixels.hpp"

namespace app {
namespace {

/// Where the pixels go.
struct Placing {
    cv::Matx33d matrix;
    cv::Size canvas;

    bool isAffine() const { return matrix.row(2) == cv::Matx13d(0, 0, 1); }

    /// Whether each pixel lands on a pixel, as in a quarter turn, so that there is nothing to interpolate.
    bool keepsPixels() const {
        const auto isWhole = [](double number) { return number == std::round(number); };
        return isAffine() && std::all_of(std::begin(matrix.val), std::end(matrix.val), isWhole) &&
               std::abs(cv::determinant(matrix)) == 1;
    }
};

cv::Matx33d shiftBy(cv::Point2d offset) { return {1, 0, offset.x, 0, 1, offset.y, 0, 0, 1}; }
cv::Point2d middleOf(cv::Size size) { return {(size.width - 1) / 2.0, (size.height - 1) / 2.0}; }

cv::Point2d moved(const cv::Matx33d& matrix, cv::Point2d point) {
    const cv::Vec3d result = matrix * cv::Vec3d(point.x, point.y, 1);
    return {result[0] / result[2], result[1] / result[2]};
}

cv::Matx33d parseTurn(std::string_view given) {
    const double degrees = std::remainder(parseAngle(given), 360);
    cv::Point2d axis(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
    if (std::fmod(degrees, 90) == 0) axis = cv::Point(axis);
    return {axis.x, -axis.y, 0, axis.y, axis.x, 0, 0, 0, 1};
}

cv::Matx33d parseMatrix(std::string_view given) {
    // As NumPy and OpenCV print one.
    std::string list(given);
    std::replace_if(
        list.begin(), list.end(), [](char letter) { return letter == '[' || letter == ']'; }, ' ');
    std::replace(list.begin(), list.end(), ';', ',');
    const std::vector<double> numbers = parseNumbers(list);
    if (numbers.size() != 6 && numbers.size() != 9) {
        throw UsageError(text('\'', given, "' has ", counted(numbers.size(), "number"), ", but a matrix has 6 or 9"));
    }
    cv::Matx33d matrix = cv::Matx33d::eye();
    std::copy(numbers.begin(), numbers.end(), matrix.val);
    if (cv::determinant(matrix) == 0)
        throw UsageError(text('\'', given, "' is singular: it flattens the image to a line"));
    const bool isScaledAffine = matrix(2, 0) == 0 && matrix(2, 1) == 0;
    return isScaledAffine ? matrix.div(cv::Matx33d::all(matrix(2, 2))) : matrix;
}

/// Returns the box around the moved image's outer edges, or nothing if the image reaches the horizon.
std::optional<cv::Rect2d> boundsOf(const cv::Matx33d& matrix, cv::Size image) {
    cv::Point2d least(INFINITY, INFINITY);
    cv::Point2d most = -least;
    int inFront = 0;
    for (const cv::Point corner : {cv::Point(), {image.width, 0}, {0, image.height}, cv::Point(image)}) {
        const cv::Point2d edge(corner.x - 0.5, corner.y - 0.5);
        const double depth = (matrix * cv::Vec3d(edge.x, edge.y, 1))[2];
        inFront += int(depth > 0) - int(depth < 0);
        const cv::Point2d point = moved(matrix, edge);
        least = {std::min(least.x, point.x), std::min(least.y, point.y)};
        most = {std::max(most.x, point.x), std::max(most.y, point.y)};
    }
    return std::abs(inFront) == 4 ? std::optional(cv::Rect2d(least, most)) : std::nullopt;
}

/// Centres the moved image on the least canvas that holds it.
Placing fitted(const cv::Matx33d& matrix, cv::Size image) {
    const std::optional<cv::Rect2d> bounds = boundsOf(matrix, image);
    if (!bounds || std::max(bounds->width, bounds->height) > kMaxSide) {
        throw std::runtime_error("no canvas holds the whole warped image; give --size WxH");
    }
    constexpr double kRounding = 1e-6;
    const cv::Size canvas(std::max(cvCeil(bounds->width - kRounding), 1),
                          std::max(cvCeil(bounds->height - kRounding), 1));
    return {shiftBy(middleOf(canvas) - (bounds->tl() + bounds->br()) / 2) * matrix, canvas};
}

/// Puts the turned image's middle on the canvas's, or half a pixel from it if that keeps pixels whole.
Placing centred(const cv::Matx33d& turn, cv::Size image, cv::Size canvas) {
    cv::Point2d offset = middleOf(canvas) - moved(turn, middleOf(image));
    if (Placing{turn, canvas}.keepsPixels()) offset = {std::floor(offset.x), std::floor(offset.y)};
    return {shiftBy(offset) * turn, canvas};
}

bool cutsOff(const Placing& placing, cv::Size image) {
    const std::optional<cv::Rect2d> bounds = boundsOf(placing.matrix, image);
    return !bounds || std::min(bounds->x, bounds->y) < -1 || bounds->br().x > placing.canvas.width ||
           bounds->br().y > placing.canvas.height;
}

PixelMap mapOf(const Placing& placing, cv::Size image) {
    if (placing.isAffine()) return {placing.matrix.get_minor<2, 3>(0, 0)};
    const cv::Point2d middle = middleOf(image);
    const cv::Point2d there = moved(placing.matrix, middle);
    const cv::Point2d across = moved(placing.matrix, middle + cv::Point2d(1, 0)) - there;
    const cv::Point2d down = moved(placing.matrix, middle + cv::Point2d(0, 1)) - there;
    const cv::Point2d offset = there - across * middle.x - down * middle.y;
    return {{across.x, down.x, offset.x, across.y, down.y, offset.y}, false};
}

struct Warp {
    /// The library takes no 32S or 64F. Where pixels are only picked, their bits go through it as floats.
    cv::Mat operator()(const cv::Mat& image, int border, double outside = 0) const {
        const bool isWide = image.depth() == CV_32S || image.depth() == CV_64F;
        if (!isWide) return ofLibraryType(image, border, outside);
        if (interpolation != cv::INTER_NEAREST) return ofLibraryType(converted(image, CV_32F), border, outside);
        std::vector<cv::Mat> bands = bandsOf(image);
        for (cv::Mat& band : bands) {
            const cv::Mat words(band.size(), CV_32FC(int(band.elemSize() / sizeof(float))), band.data, band.step);
            const cv::Mat picked = ofLibraryType(words, border, 0);
            band = cv::Mat(picked.size(), band.type(), picked.data, picked.step).clone();
        }
        return merged(bands);
    }

    cv::Mat ofLibraryType(const cv::Mat& image, int border, double outside) const {
        cv::Mat result;
        const cv::Mat numbers = cv::Mat(placing.matrix).rowRange(0, placing.isAffine() ? 2 : 3);
        (placing.isAffine() ? gp::warpAffine : gp::warpPerspective)(
            image, result, numbers, placing.canvas, interpolation, border, cv::Scalar::all(outside), backend);
        return result;
    }

    Placing placing;
    int interpolation;
    gp::Backend backend;
};

/// With the constant border, what lies beyond the image is a gap if the file can mark one, and else black.
Outcome warpAroundGaps(const Task& task, const Warp& warp, int border) {
    const bool hasGaps = task.hasNoData || !task.holes.empty();
    const bool fadesByAlpha = task.hasAlpha && !task.isPremultiplied;
    const bool leavesGaps = border == cv::BORDER_CONSTANT && (hasGaps || fadesByAlpha);
    // The edge's own colour, so that no black shows through where the image fades out.
    const Average average = [&](const cv::Mat& image) {
        return warp(image, leavesGaps ? cv::BORDER_REPLICATE : border);
    };
    Outcome outcome(average(task.image));
    if (warp.interpolation != cv::INTER_NEAREST)
        outcome.image = task.reweighed(outcome.image, average, WhereNoneCounts::Black);
    if (leavesGaps && task.hasAlpha) {
        const cv::Mat covered = warp(cv::Mat1f(task.image.size(), 1), border);
        std::vector<cv::Mat> bands = bandsOf(outcome.image);
        for (int band = 0; band < int(bands.size()); ++band) {
            if (band == task.alphaBand || task.isPremultiplied)
                cv::multiply(bands[band], covered, bands[band], 1, bands[band].depth());
            bands[band].setTo(0, covered == 0);
        }
        outcome.image = merged(bands);
    }
    if (hasGaps) {
        const cv::Mat holes =
            task.holes.empty() ? cv::Mat::zeros(task.image.size(), CV_8UC(task.image.channels())) : task.holes;
        // A pixel is a hole if most of its weight falls on holes.
        outcome.holes = warp(converted(holes, CV_32F, 1 / 255.), border, 1) > 0.5;
    }
    return outcome;
}

constexpr int kWhiteBorder = -1;

Outcome warpOntoWhite(const Task& task, const Warp& warp) {
    Outcome outcome = warpAroundGaps(task, warp, cv::BORDER_REPLICATE);
    const cv::Mat covered = warp(cv::Mat1f(task.image.size(), 1), cv::BORDER_CONSTANT);
    const cv::Mat shares =
        converted(merged(std::vector<cv::Mat>(task.image.channels(), cv::min(cv::max(covered, 0), 1))), CV_64F);
    const cv::Scalar white = cv::Scalar::all(task.ownWhite.value_or(task.type->white()));
    outcome.image = converted((converted(outcome.image, CV_64F) - white).mul(shares) + white, outcome.image.depth());
    return outcome;
}

Operation prepare(const Arguments& arguments) {
    arguments.requireAnyOf({"--rotate", "--matrix"});
    arguments.allowOneOf({"--rotate", "--matrix"});
    const bool turns = arguments.has("--rotate");
    const cv::Matx33d matrix =
        turns ? arguments.required("--rotate", parseTurn) : arguments.required("--matrix", parseMatrix);
    const bool fits = arguments.has("--size") ? lowerCase(arguments.required("--size")) == "fit" : turns;
    const std::optional<cv::Size> size = fits ? std::nullopt : arguments.get("--size", parseSize);
    const Choices<int> modes = {{"linear", cv::INTER_LINEAR},   {"nearest", cv::INTER_NEAREST},
                                {"cubic", cv::INTER_CUBIC},     {"lanczos4", cv::INTER_LANCZOS4},
                                {"bilinear", cv::INTER_LINEAR}, {"bicubic", cv::INTER_CUBIC}};
    const Choices<int> borders = {{"constant", cv::BORDER_CONSTANT},      {"white", kWhiteBorder},
                                  {"replicate", cv::BORDER_REPLICATE},    {"reflect", cv::BORDER_REFLECT},
                                  {"reflect101", cv::BORDER_REFLECT_101}, {"wrap", cv::BORDER_WRAP}};
    const int border = arguments.choice("--border", borders).value_or(cv::BORDER_CONSTANT);
    const bool isLossless = Placing{matrix, {}}.keepsPixels();
    const int mode = arguments.choice("--interpolation", modes).value_or(cv::INTER_LINEAR);
    const int interpolation = isLossless ? cv::INTER_NEAREST : mode;
    Operation operation{[=](const Task& task) {
        const cv::Size image = task.image.size();
        const cv::Size canvas = size.value_or(image);
        const Placing placing = fits    ? fitted(matrix, image)
                                : turns ? centred(matrix, image, canvas)
                                        : Placing{matrix, canvas};
        const Warp warp{placing, interpolation, task.backend};
        Outcome outcome = border == kWhiteBorder ? warpOntoWhite(task, warp) : warpAroundGaps(task, warp, border);
        outcome.map = mapOf(placing, image);
        if (!fits && !size && cutsOff(placing, image))
            outcome.notes.add("part of the image lies beyond the canvas, and is cut off; --size fit holds all of it");
        outcome.facts.add("matrix", std::vector(placing.matrix.val, placing.matrix.val + (placing.isAffine() ? 6 : 9)));
        return outcome;
    }};
    operation.takesAlpha = true;
    operation.picksValues = interpolation == cv::INTER_NEAREST && border != kWhiteBorder;
    operation.uncovers = border == cv::BORDER_CONSTANT && !(isLossless && fits);
    return operation;
}

}  // namespace

ImageCommand warpCommand() {
    return {
        "warp",
        "Turn images, or move their pixels by an affine or perspective matrix",
        {"gpuproc warp photo.png -o level.png --rotate -1.5",
         "gpuproc warp photo.png -o page.png --matrix 1.1,0.05,-15,0.02,1.12,-12,1e-5,2e-5,1 --size 800x600"},
        {{"--rotate", "DEGREES", "Turn clockwise about the middle"},
         {"--matrix", "NUMBERS", "Or 6 or 9 numbers, row by row, that take a point of the input to the result"},
         {"--size", "WxH", "The canvas, or fit to hold the whole image [fit for --rotate, the input's for --matrix]"},
         {"--interpolation", "MODE", "linear, nearest, cubic or lanczos4 [linear]"},
         {"--border", "BORDER",
          "constant, which is transparent, no-data or black; white, replicate, reflect, reflect101 or wrap "
          "[constant]"}},
        prepare};
}

}  // namespace app
