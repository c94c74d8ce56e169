#include "core/steps.cuh"
#include "filter/gain.hpp"
#include "filter/holes.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(filter::SampleResponse);
GPUPROC_STEP(filter::SampleMirrored);
GPUPROC_STEP(filter::AverageValid);
GPUPROC_STEP(filter::FillEmpty);

}  // namespace cv::gpuproc
