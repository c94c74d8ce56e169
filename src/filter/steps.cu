#include "core/steps.cuh"
#include "filter/gain.hpp"
#include "filter/planes.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(filter::SampleResponse);
GPUPROC_STEP(filter::AverageValid);
GPUPROC_STEP(filter::FillEmpty);
GPUPROC_STEP(filter::LoadPlanes);
GPUPROC_STEP(filter::StorePlanes);

}  // namespace cv::gpuproc
