// The host's side of the transforms on chip.
#pragma once

#include "core/steps.hpp"
#include "spectral/onchip/layout.hpp"

namespace cv::gpuproc::spectral::onchip {

/// Whether the site is a GPU that can transform images of this size on chip, and their side is listed.
template <class Sides = BlockSides>
bool fits(const Site& site, Size size, Sides listed = {}) {
    const SquareLayout layout{size.width};
    return site.onGpu() && size.width == size.height && visitSide(listed, size.width, [](auto /*side*/) {}) &&
           layout.sharedBytes() <= gpu::limits().sharedBytesPerBlock &&
           (layout.blocks() == 1 || gpu::limits().runsHopperCode);
}

/// Fills a table of bins from the half spectrum of a square.
inline void arrange(const Site& site, const View& half, float scale, float* table) {
    const SquareLayout layout{half.height};
    forEach(site, layout.tasks(), layout.major(), ArrangeBins{layout, half, scale, table});
}

/// The same for a gain, with the scale by which a response of 1 leaves an image as it is.
inline void arrangeGain(const Site& site, const View& response, float* table) {
    arrange(site, response, 0.5F / float(response.height * response.height), table);
}

}  // namespace cv::gpuproc::spectral::onchip
