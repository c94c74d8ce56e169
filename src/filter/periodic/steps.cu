#include "core/steps.cuh"
#include "filter/periodic/margin.hpp"
#include "filter/periodic/steps.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(periodic::SubtractTones);
GPUPROC_STEP(periodic::MeasureLevels);
GPUPROC_STEP(periodic::FindSummits);
GPUPROC_STEP(periodic::MeasureRings);
GPUPROC_STEP(periodic::CorrelateRows);
GPUPROC_STEP(periodic::CorrelateColumns);
GPUPROC_STEP(periodic::AverageRim);
GPUPROC_STEP(periodic::ContinuePattern);

}  // namespace cv::gpuproc
