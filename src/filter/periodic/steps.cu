#include "core/steps.cuh"
#include "filter/periodic/halftone_steps.hpp"
#include "filter/periodic/margin.hpp"
#include "filter/periodic/residual_steps.hpp"
#include "filter/periodic/steps.hpp"

namespace cv::gpuproc {

using namespace ops::filter::periodic;

GPUPROC_STEP(SubtractTones);
GPUPROC_STEP(FillHoles);
GPUPROC_STEP(GatherPatches);
GPUPROC_REDUCTION(DampOutliers);
GPUPROC_STEP(MeasureLevels);
GPUPROC_STEP(FindSummits);
GPUPROC_STEP(MeasureRings);
GPUPROC_STEP(CorrelateRows);
GPUPROC_STEP(CorrelateColumns);
GPUPROC_STEP(AverageRim);
GPUPROC_STEP(ContinuePattern);
GPUPROC_STEP(MeasureScreen);
GPUPROC_STEP(PasteCells);

}  // namespace cv::gpuproc
