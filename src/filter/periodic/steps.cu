#include "core/steps.cuh"
#include "filter/periodic/halftone_steps.hpp"
#include "filter/periodic/margin.hpp"
#include "filter/periodic/residual_steps.hpp"
#include "filter/periodic/steps.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(periodic::SubtractTones);
GPUPROC_STEP(periodic::FillHoles);
GPUPROC_STEP(periodic::GatherPatches);
GPUPROC_REDUCTION(periodic::DampOutliers);
GPUPROC_STEP(periodic::MeasureLevels);
GPUPROC_STEP(periodic::FindSummits);
GPUPROC_STEP(periodic::MeasureRings);
GPUPROC_STEP(periodic::CorrelateRows);
GPUPROC_STEP(periodic::CorrelateColumns);
GPUPROC_STEP(periodic::AverageRim);
GPUPROC_STEP(periodic::ContinuePattern);
GPUPROC_STEP(periodic::MeasureScreen);
GPUPROC_STEP(periodic::PasteCells);

}  // namespace cv::gpuproc
