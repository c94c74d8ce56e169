#pragma once

#include <opencv2/imgproc.hpp>

#include "support/checks.hpp"

namespace gpuproc_test {

/// Overlapping shapes of all sizes with some grain, which have a photograph's spectrum. Values are 0.2 to 0.8.
inline cv::Mat scene(cv::Size size, uint64_t seed = 1) {
    cv::RNG random(seed);
    cv::Mat image(size, CV_32FC1, cv::Scalar(0.5));
    for (int i = 1; i <= 60; ++i) {
        // Not as two arguments, whose order compilers choose differently.
        const int y = random.uniform(0, size.height);
        const cv::Point corner(random.uniform(0, size.width), y);
        const int side = 2 + size.width / (1 + i / 3);
        const cv::Scalar grey(random.uniform(0.2, 0.8));
        if (i % 2 == 0) {
            cv::circle(image, corner, side / 2, grey, cv::FILLED);
        } else {
            cv::rectangle(image, cv::Rect(corner, cv::Size(side, side / 2)), grey, cv::FILLED);
        }
    }
    cv::GaussianBlur(image, image, {}, 0.8);
    return image + 0.02 * (randomImage(size, CV_32FC1, seed) - 0.5);
}

/// Normal noise in 32FC1.
inline cv::Mat noiseImage(cv::Size size, double deviation, uint64_t seed = 1) {
    cv::Mat noise(size, CV_32FC1);
    cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, deviation);
    return noise;
}

/// A sky at 1000 with noise of 5, and a few stars that are up to ten thousand times as bright as that noise.
inline cv::Mat starField(cv::Size size) {
    cv::Mat1f stars(size, 0.F);
    cv::RNG random(5);
    for (int i = 0; i < 8; ++i) stars(random(size.height), random(size.width)) = 8e5F / float(1 + i * i);
    cv::GaussianBlur(stars, stars, {}, 1.5);
    return stars + 1000 + noiseImage(size, 5);
}

/// Lines of black letters on white, in 8UC1.
inline cv::Mat textPage(cv::Size size) {
    cv::Mat page(size, CV_8UC1, cv::Scalar(255));
    cv::RNG random(3);
    for (int y = 20; y < size.height - 8; y += 13) {
        std::string line(size.width / 8, ' ');
        for (char& letter : line) letter = random(6) == 0 ? ' ' : char('a' + random(26));
        cv::putText(page, line, {8, y}, cv::FONT_HERSHEY_PLAIN, 0.8, 0, 1, cv::LINE_AA);
    }
    return page;
}

/// Thin black lines on white, from edge to edge, in 8UC1.
inline cv::Mat gridPage(cv::Size size, int period) {
    cv::Mat page(size, CV_8UC1, cv::Scalar(255));
    for (int y = 2; y < size.height; y += period) page.row(y) = 0;
    for (int x = 2; x < size.width; x += period) page.col(x) = 0;
    return page;
}

}  // namespace gpuproc_test
