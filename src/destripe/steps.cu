#include "core/steps.cuh"
#include "destripe/chain.hpp"
#include "destripe/page.hpp"
#include "destripe/ridges.hpp"
#include "destripe/subtract.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(destripe::MeasureCells);
GPUPROC_STEP(destripe::DescribeScene);
GPUPROC_STEP(destripe::RecognisePage);
GPUPROC_STEP(destripe::MeasureSpikes);
GPUPROC_STEP(destripe::FindFaults);
GPUPROC_STEP(destripe::KeepOutliers);
GPUPROC_STEP(destripe::FitLinks);
GPUPROC_STEP(destripe::IsolateRipples);
GPUPROC_STEP(destripe::SettlePrior);
GPUPROC_STEP(destripe::FindShading);
GPUPROC_STEP(destripe::DiscountShading);
GPUPROC_STEP(destripe::PassEvidence);
GPUPROC_STEP(destripe::SettleStripes);
GPUPROC_STEP(destripe::SubtractStripes);
GPUPROC_STEP(destripe::MendDeadLines);
GPUPROC_STEP(destripe::SignDetail);
GPUPROC_STEP(destripe::MeasureRays);
GPUPROC_REDUCTION(destripe::SumCells);
GPUPROC_REDUCTION(destripe::CountPaper);
GPUPROC_REDUCTION(destripe::SumOffsets);
GPUPROC_REDUCTION(destripe::SumLinks);
GPUPROC_REDUCTION(destripe::CorrelateRipples);
GPUPROC_REDUCTION(destripe::SumStripes);

}  // namespace cv::gpuproc
