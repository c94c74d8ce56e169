#include "demo/scene.hpp"

#include <opencv2/imgproc.hpp>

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

}  // namespace app
