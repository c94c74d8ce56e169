#include "core/reduce_each.cuh"
#include "ops/align/move_steps.hpp"
#include "ops/align/pose_steps.hpp"
#include "ops/align/search_steps.hpp"
#include "ops/align/shift_steps.hpp"
#include "ops/align/tile_steps.hpp"

namespace cv::gpuproc {

using namespace ops::align;

GPUPROC_REDUCTION_OF_EACH(FlattenFrames);
GPUPROC_STEP(ClipSpikes);
GPUPROC_STEP(HalveLayer);
GPUPROC_STEP(KeepDetail);
GPUPROC_STEP(ExpectPose);
GPUPROC_STEP(ConcludePoses);
GPUPROC_STEP(WriteMotions);

GPUPROC_STEP(PadLayer);
GPUPROC_REDUCTION_OF_EACH(CrossSpectra);
GPUPROC_REDUCTION_OF_EACH(FindCrests);
GPUPROC_STEP(ChooseMatch);
GPUPROC_STEP(UnrollSpectrum);
GPUPROC_STEP(ProposeTurn);

GPUPROC_STEP(TabulateOverlap);
GPUPROC_STEP(CutOverlap);
GPUPROC_STEP(TabulateSlopes);
GPUPROC_REDUCTION_OF_EACH(SumSlopes);
GPUPROC_STEP(ClimbPeak);

GPUPROC_STEP(DescribeTiles);
GPUPROC_STEP(PairLayers);
GPUPROC_STEP(CastBallots);
GPUPROC_REDUCTION_OF_EACH(CountBallots);
GPUPROC_STEP(TrustTiles);
GPUPROC_STEP(BendFields);
GPUPROC_REDUCTION_OF_EACH(SumBallots);
GPUPROC_STEP(SolveCorrection);

GPUPROC_STEP(TabulateFilters);
GPUPROC_STEP(ShiftFrames);
GPUPROC_STEP(WarpFrames);

}  // namespace cv::gpuproc
