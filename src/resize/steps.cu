#include "core/steps.cuh"
#include "resize/pillow_passes.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(resizing::WeightTable<int>);
GPUPROC_STEP(resizing::WeightTable<double>);
GPUPROC_STEP(resizing::FilterAxis<uint8_t>);
GPUPROC_STEP(resizing::FilterAxis<uint16_t>);
GPUPROC_STEP(resizing::FilterAxis<int16_t>);
GPUPROC_STEP(resizing::FilterAxis<float>);
GPUPROC_STEP(resizing::FilterAxis<double>);
GPUPROC_STEP(resizing::ScaleByAlpha);

}  // namespace cv::gpuproc
