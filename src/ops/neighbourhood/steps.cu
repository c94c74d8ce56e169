#include "core/steps.cuh"
#include "ops/neighbourhood/steps.hpp"

namespace cv::gpuproc {

using namespace ops::neighbourhood;

GPUPROC_STEP(HalveFloats);
GPUPROC_STEP(DoubleImage<uint8_t>);
GPUPROC_STEP(DoubleImage<uint16_t>);
GPUPROC_STEP(DoubleImage<int16_t>);
GPUPROC_STEP(DoubleImage<float>);
GPUPROC_STEP(Combine<uint8_t, 4>);
GPUPROC_STEP(Combine<uint8_t>);
GPUPROC_STEP(Combine<uint16_t>);
GPUPROC_STEP(Combine<int16_t>);
GPUPROC_STEP(Combine<float>);
GPUPROC_STEP(AddTaps);
GPUPROC_STEP(ScaleSums);

}  // namespace cv::gpuproc
