// Copies of pixels. Both views have the same rows and row length; the host site makes each a plain copy.
#pragma once

#include <opencv2/core.hpp>

#include "core/site.hpp"
#include "core/view.hpp"

namespace cv::gpuproc {

/// Views a 2-D Mat.
View viewOf(const Mat& mat);
/// Wraps a view of host memory.
Mat matOf(const View& view);

void copyWithin(const Site& site, const View& from, const View& to);
/// `host` may be changed or freed on return.
void upload(const Site& site, const View& host, const View& to);
/// `host` is complete on return.
void download(const Site& site, const View& from, const View& host);

inline View bytesAt(const void* data, size_t bytes) {
    return View::dense(const_cast<void*>(data), static_cast<int>(bytes), 1, k8U);
}

}  // namespace cv::gpuproc
