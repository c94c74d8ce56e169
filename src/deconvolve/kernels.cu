#include "deconvolve/linear.hpp"
#include "deconvolve/lucy.hpp"
#include "deconvolve/tiles.hpp"
#include "deconvolve/total_variation.hpp"
#include "spectral/rows.cuh"

namespace cv::gpuproc {

using namespace deconvolution;

GPUPROC_STEP(ChooseUnits);

GPUPROC_STEP(Tabulate<BlurFormula>);

GPUPROC_REDUCTION(SumLogModel);
GPUPROC_REDUCTION(SumPowerOverModel);
GPUPROC_STEP(FitLevels);

GPUPROC_STEP(Tabulate<WienerFormula>);
GPUPROC_STEP(Tabulate<InverseFormula>);
GPUPROC_STEP(Tabulate<MisfitFormula>);
GPUPROC_REDUCTION(Dot);
GPUPROC_STEP(Redirect);
GPUPROC_STEP(Descend);

GPUPROC_STEP(MarkFrame);
GPUPROC_STEP(StartFlat);
GPUPROC_UPDATE(CompareLight);
GPUPROC_UPDATE(CorrectScene);

GPUPROC_STEP(ChoosePenalties);
GPUPROC_STEP(Tabulate<SystemFormula>);
GPUPROC_UPDATE(FitSamples);
GPUPROC_REDUCTION(CountDetermined);
GPUPROC_REDUCTION(SumLogEnergy<1>);
GPUPROC_REDUCTION(SumLogEnergy<kMaxPlanes>);
GPUPROC_STEP(ShapePrior);
GPUPROC_STEP(Differentiate<1>);
GPUPROC_STEP(Differentiate<kMaxPlanes>);
GPUPROC_STEP(GatherWeights);
GPUPROC_STEP(ShrinkGradients<1>);
GPUPROC_STEP(ShrinkGradients<kMaxPlanes>);
GPUPROC_UPDATE(SumPulls);

GPUPROC_STEP(CutTiles);
GPUPROC_STEP(SumTilePower);

}  // namespace cv::gpuproc
