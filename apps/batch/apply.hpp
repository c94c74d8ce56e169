// Runs an operation on a page so that the result means what the page did.
#pragma once

#include "batch/operation.hpp"
#include "files/clipping.hpp"

namespace app {

struct Applied {
    Image image;      ///< Ready to be written.
    Outcome outcome;  ///< Without pixels. Its facts and its detail are the first band's.
};

Applied applyOperation(const Operation& operation, Image input, const Request& request, Clipping& clipping);

/// Returns the result as a picture, on the same scale as the input's where that suits it.
cv::Mat resultPicture(const cv::Mat& shownInput, const Image& result);

}  // namespace app
