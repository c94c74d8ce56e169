#include "core/reduce_each.cuh"
#include "ops/convolve/colour_sums.hpp"
#include "ops/convolve/dft_steps.hpp"
#include "ops/convolve/direct_sums.hpp"

namespace cv::gpuproc {

using namespace ops::convolve;

GPUPROC_STEP(DirectSums<uint8_t>);
GPUPROC_STEP(DirectSums<uint16_t>);
GPUPROC_STEP(DirectSums<int16_t>);
GPUPROC_STEP(DirectSums<float>);
GPUPROC_STEP(DirectSums<double>);
GPUPROC_STEP(AlignedSums<uint8_t, 3>);
GPUPROC_STEP(AlignedSums<uint8_t, 5>);
GPUPROC_STEP(AlignedSums<uint16_t, 3>);
GPUPROC_STEP(AlignedSums<uint16_t, 5>);
GPUPROC_STEP(AlignedSums<int16_t, 3>);
GPUPROC_STEP(AlignedSums<int16_t, 5>);
GPUPROC_STEP(AlignedSums<float, 3>);
GPUPROC_STEP(AlignedSums<float, 5>);
GPUPROC_STEP(ColourSums<3, 3>);
GPUPROC_STEP(ColourSums<3, 5>);
GPUPROC_STEP(ColourSums<4, 3>);
GPUPROC_STEP(ColourSums<4, 5>);
GPUPROC_REDUCTION_OF_EACH(SampleEachImage);
GPUPROC_STEP(ClearMarks);
GPUPROC_STEP(AddOutliers);
GPUPROC_STEP(StoreSums);

}  // namespace cv::gpuproc
