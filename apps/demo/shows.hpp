#pragma once

#include "pictures/sheet.hpp"
#include "program/arguments.hpp"

namespace app {

/// One operation at work.
struct Show {
    const char* name;
    std::vector<Panel> panels;  ///< From before to after.
    gp::Backend backend;
};

/// Spoils an 8UC3 image in a way that each operation undoes, and runs them all.
std::vector<Show> runShows(const cv::Mat& original, gp::Backend backend);

}  // namespace app
