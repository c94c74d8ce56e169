#include "demo/scene.hpp"

#include <opencv2/imgproc.hpp>

#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

constexpr int kWidth = 1920;
constexpr int kHeight = 1440;
constexpr int kShore = 1080;

void paintSky(cv::Mat& scene) {
    const std::vector<cv::Vec3b> stops = {{110, 50, 40}, {140, 80, 120}, {120, 140, 220}, {130, 200, 230}};
    cv::resize(cv::Mat(stops).reshape(3, 4), scene.rowRange(0, kShore), {kWidth, kShore});
    cv::circle(scene, {1460, 400}, 150, {190, 225, 235}, cv::FILLED, cv::LINE_AA);
}

void paintRidge(cv::Mat& scene, int level, const cv::Scalar& color, cv::RNG& random) {
    std::vector<cv::Point> outline = {{0, kShore}};
    for (int x = 0; x < kWidth + 160; x += random.uniform(40, 160))
        outline.emplace_back(x, level + random.uniform(-70, 70));
    outline.emplace_back(kWidth, kShore);
    cv::fillPoly(scene, std::vector<std::vector<cv::Point>>{outline}, color, cv::LINE_AA);
}

void paintTowers(cv::Mat& scene, cv::RNG& random) {
    for (int left = 20; left < kWidth;) {
        const int width = random.uniform(110, 210);
        const int top = random.uniform(560, 900);
        const double shade = random.uniform(0, 30);
        cv::rectangle(scene, {left, top}, {left + width, kShore}, {65 + shade, 42 + shade, 38 + shade}, cv::FILLED);
        const cv::Size pitch(random.uniform(30, 52), random.uniform(38, 64));
        for (int y = top + 22; y + pitch.height < kShore; y += pitch.height) {
            for (int x = left + 16; x + pitch.width < left + width + 6; x += pitch.width) {
                if (random.uniform(0, 10) < 4) continue;
                const cv::Scalar light(random.uniform(90, 200), random.uniform(190, 225), 230);
                cv::rectangle(scene, cv::Rect({x, y}, pitch / 2), light, cv::FILLED);
            }
        }
        left += width + random.uniform(4, 50);
    }
}

void paintLake(cv::Mat& scene, cv::RNG& random) {
    cv::Mat mirrored;
    cv::flip(scene.rowRange(kShore / 4, kShore), mirrored, 0);
    cv::resize(mirrored, mirrored, {kWidth, kHeight - kShore}, 0, 0, cv::INTER_AREA);
    double ripple = 0;
    for (int y = 0; y < mirrored.rows; ++y) {
        ripple = 0.9 * ripple + random.gaussian(5);
        cv::Mat row;
        cv::getRectSubPix(mirrored, {kWidth, 1}, cv::Point2d(kWidth / 2.0 + ripple, y), row);
        scene.row(kShore + y) = row * 0.6 + cv::Scalar(45, 22, 8);
    }
}

/// Prints greys from 0 to 1 as dots on a slanted grid, each as large as its place is dark.
cv::Mat halftoned(const cv::Mat1f& greys) {
    constexpr double kFrequency = 0.19;
    cv::Mat1f dots(greys.size());
    dots.forEach([&](float& dot, const int* at) {
        const double phase = CV_2PI * kFrequency;
        const double screen = 0.5 + (std::cos(phase * (at[1] + at[0])) + std::cos(phase * (at[1] - at[0]))) / 4;
        dot = std::clamp(0.5 + 3 * (greys(at) - screen), 0.0, 1.0);
    });
    return dots;
}

/// Returns the voxels of a cell that hold dye, within a slice of this size.
std::vector<cv::Point3i> dyedVoxels(cv::Size size) {
    constexpr double kRadius = 10;
    constexpr double kFlattening = Cell::kVoxelWidth / Cell::kVoxelDepth;
    const cv::Vec3d nucleus(size.width * 0.3, size.height * 0.5, Cell::kSlices * 0.5);
    cv::RNG random(5);
    std::vector<cv::Point3i> voxels;
    const auto randomDirection = [&] {
        cv::Vec3d direction;
        random.fill(direction, cv::RNG::NORMAL, 0, 1);
        return cv::normalize(direction);
    };
    const auto dye = [&](const cv::Vec3d& offset) {
        const cv::Point3i voxel(cv::Vec3i(nucleus + offset.mul({1, 1, kFlattening})));
        if (cv::Rect({}, size).contains(cv::Point(voxel.x, voxel.y)) && voxel.z >= 0 && voxel.z < Cell::kSlices)
            voxels.push_back(voxel);
    };
    for (int speck = 0; speck < 400; ++speck) dye(kRadius * randomDirection());
    for (int fibre = 0; fibre < 10; ++fibre) {
        cv::Vec3d heading = cv::normalize(randomDirection().mul({1, 1, 0.3}) + cv::Vec3d(0.6, 0, 0));
        cv::Vec3d place = heading * (kRadius + 3);
        for (int step = 0; step < 140; ++step) {
            heading = cv::normalize(heading.mul({1, 0.995, 0.99}) + 0.06 * randomDirection());
            dye(place += heading / 2);
        }
    }
    return voxels;
}

}  // namespace

cv::Mat paintScene() {
    cv::Mat scene(kHeight, kWidth, CV_8UC3);
    cv::RNG random(7);
    paintSky(scene);
    paintRidge(scene, 600, {135, 95, 140}, random);
    paintRidge(scene, 740, {110, 70, 90}, random);
    paintTowers(scene, random);
    paintLake(scene, random);
    cv::putText(scene, "gpuproc", {110, 290}, cv::FONT_HERSHEY_DUPLEX, 7.5, cv::Scalar::all(235), 18, cv::LINE_AA);
    return scene;
}

cv::Mat paintShake(int reach) {
    constexpr int kSteps = 400;
    const int middle = reach + 2;  // with room for the smoothing
    cv::Mat1f path(2 * middle + 1, 2 * middle + 1, 0.F);
    for (int step = 0; step < kSteps; ++step) {
        const double time = 2.0 * step / kSteps - 1;
        path(cvRound(middle + 0.6 * reach * std::sin(4 * time)), cvRound(middle + reach * time)) += 1.F / kSteps;
    }
    cv::GaussianBlur(path, path, {3, 3}, 0.5);
    return path;
}

Page printPage(const cv::Mat& picture) {
    constexpr double kInk = 30;
    constexpr double kPaper = 235;
    const cv::Rect frame(154, 44, 236, 177);
    cv::Mat3b page(300, 400, cv::Vec3b::all(kPaper));
    const auto write = [&](const char* words, int baseline, double scale) {
        cv::putText(page, words, {10, baseline}, cv::FONT_HERSHEY_DUPLEX, scale, cv::Scalar::all(kInk), 1, cv::LINE_AA);
    };
    write("The Evening Post", 30, 0.9);
    int baseline = 37;
    for (const char* line : {"A press has no", "grey ink, so it", "prints a photo as", "rows of dots. The",
                             "scanner sees each", "one of them, and", "they beat against", "a screen's pixels.", "",
                             "Only the picture should be smoothed. These words",
                             "must stay as sharp as they were printed, and so", "must the paper around them."}) {
        write(line, baseline += 21, 0.45);
    }
    cv::Mat1f greys;
    cv::normalize(meanOfChannels(scaledTo(picture, frame.size())), greys, 0.15, 0.9, cv::NORM_MINMAX);
    const auto pageWith = [&](const cv::Mat& shares) {
        cv::Mat result = converted(page, CV_32F);
        cv::cvtColor(kInk + (kPaper - kInk) * shares, result(frame), cv::COLOR_GRAY2BGR);
        return result;
    };
    return {pageWith(greys), pageWith(halftoned(greys))};
}

Cell paintCell() {
    constexpr double kPhotons = 20000;  // from each speck of dye
    constexpr double kOffset = 100;
    const cv::Size size(96, 41);
    Cell cell{{/*aperture=*/1.2, /*wavelength=*/520, /*index=*/1.33}, {}, {}};
    // This reaches from any voxel to any other, so that a part of it is a speck's whole image.
    const cv::Size reach = size * 2 - cv::Size(1, 1);
    const cv::Mat psf =
        cv::gpuproc::widefieldPsf(cell.optics, {Cell::kVoxelWidth, Cell::kVoxelWidth, Cell::kVoxelDepth}, reach,
                                  2 * Cell::kSlices - 1)
            .weights;
    cell.dye = cv::Mat::zeros(size.height * Cell::kSlices, size.width, CV_32F);
    cv::Mat light = cell.dye.clone();
    for (const cv::Point3i voxel : dyedVoxels(size)) {
        cell.dye.at<float>(voxel.z * size.height + voxel.y, voxel.x) += kPhotons;
        for (int z = 0; z < Cell::kSlices; ++z) {
            const int top = (z - voxel.z + Cell::kSlices - 1) * reach.height;
            const cv::Point corner(size.width - 1 - voxel.x, top + size.height - 1 - voxel.y);
            cv::accumulate(psf({corner, size}), light.rowRange(z * size.height, (z + 1) * size.height));
        }
    }
    // The noise of counting photons is the root of their number.
    cv::Mat deviation;
    cv::sqrt(light * kPhotons, deviation);
    cv::Mat noise(light.size(), CV_32F);
    cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 1);
    cell.stack = light * kPhotons + deviation.mul(noise) + kOffset;
    return cell;
}

}  // namespace app
