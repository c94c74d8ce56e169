/** @file
 * @brief Includes the whole library.
 */
#pragma once

#include <opencv2/gpuproc/align.hpp>
#include <opencv2/gpuproc/blob.hpp>
#include <opencv2/gpuproc/circulant.hpp>
#include <opencv2/gpuproc/color.hpp>
#include <opencv2/gpuproc/correlation.hpp>
#include <opencv2/gpuproc/deconvolve.hpp>
#include <opencv2/gpuproc/destripe.hpp>
#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/gpuproc/executor.hpp>
#include <opencv2/gpuproc/filter.hpp>
#include <opencv2/gpuproc/fourier.hpp>
#include <opencv2/gpuproc/layout.hpp>
#include <opencv2/gpuproc/neighbourhood.hpp>
#include <opencv2/gpuproc/periodic.hpp>
#include <opencv2/gpuproc/pointwise.hpp>
#include <opencv2/gpuproc/psf.hpp>
#include <opencv2/gpuproc/resize.hpp>
#include <opencv2/gpuproc/running_dft.hpp>
#include <opencv2/gpuproc/runtime.hpp>
#include <opencv2/gpuproc/statistics.hpp>
#include <opencv2/gpuproc/tile_correlator.hpp>
#include <opencv2/gpuproc/version.hpp>
#include <opencv2/gpuproc/video_frame.hpp>
#include <opencv2/gpuproc/walsh.hpp>
#include <opencv2/gpuproc/warp.hpp>

/** @namespace cv
 * @brief OpenCV's namespace.
 */

/** @namespace cv::gpuproc
 * @brief Holds every name of the library. The samples and the manual shorten it to `gp`.
 */
