#pragma once

#include <functional>
#include <initializer_list>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

namespace gpuproc_test {

/// Uniform over the whole range of 8- and 16-bit depths, ±1000 for 32S, and from 0 to 1 for floats.
cv::Mat randomImage(cv::Size size, int type, uint64_t seed = 1);

/// The same size, type and bytes.
testing::AssertionResult identical(const cv::Mat& actual, const cv::Mat& expected);

/// Every value within `tolerance`, compared in double. NaN never passes.
testing::AssertionResult within(const cv::Mat& actual, const cv::Mat& expected, double tolerance);

/// |actual - expected| / |expected| in the L2 norm, in double. NaN if either holds one or the shapes differ.
double relativeError(const cv::Mat& actual, const cv::Mat& expected);

/// The standard deviations in x and y of the light in an image of one channel.
cv::Vec2d spreadOf(const cv::Mat& light);

/// `call` throws a cv::Exception whose message holds all of `words`.
testing::AssertionResult refused(const std::function<void()>& call, std::initializer_list<const char*> words);

}  // namespace gpuproc_test
