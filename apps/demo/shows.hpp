#pragma once

#include "demo/show.hpp"

namespace app {

/// Spoils an 8UC3 image in a way that each operation undoes, and runs them all. `truth` is `original` at a panel's
/// size.
std::vector<Show> showOperations(const cv::Mat& original, const cv::Mat& truth, gp::Backend backend);

/// The same for the tasks of docs/guides, one show for each.
std::vector<Show> showTasks(const cv::Mat& original, const cv::Mat& truth, gp::Backend backend);

}  // namespace app
