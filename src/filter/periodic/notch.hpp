#pragma once

#include <vector>

#include <opencv2/gpuproc/filter.hpp>

#include "core/site.hpp"
#include "core/view.hpp"
#include "filter/arguments.hpp"

namespace cv::gpuproc::periodic {

/// Notches broad peaks, the strongest of which comes first, out of a float image.
///
/// A plain notch leaves half of a pattern at the edges, where the pattern breaks off. So it is first continued into a
/// margin, by a few rounds of Papoulis and Gerchberg's extrapolation.
void notchOut(const Site& site, const View& image, const std::vector<PeriodicPeak>& peaks, const View& dst,
              const filter::Format& format);

}  // namespace cv::gpuproc::periodic
