#include "core/steps.cuh"
#include "spectral/steps.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(spectral::ScaleValues<float>);
GPUPROC_STEP(spectral::ScaleValues<double>);
GPUPROC_STEP(spectral::MultiplyByGain);

#define GPUPROC_CONVERSION(Step, T)     \
    GPUPROC_STEP(spectral::Step<T, 1>); \
    GPUPROC_STEP(spectral::Step<T, 2>); \
    GPUPROC_STEP(spectral::Step<T, 3>); \
    GPUPROC_STEP(spectral::Step<T, 4>)

GPUPROC_CONVERSION(SplitIntoPlanes, uint8_t);
GPUPROC_CONVERSION(SplitIntoPlanes, uint16_t);
GPUPROC_CONVERSION(SplitIntoPlanes, int16_t);
GPUPROC_CONVERSION(SplitIntoPlanes, float);
GPUPROC_CONVERSION(MergePlanes, uint8_t);
GPUPROC_CONVERSION(MergePlanes, uint16_t);
GPUPROC_CONVERSION(MergePlanes, int16_t);
GPUPROC_CONVERSION(MergePlanes, float);

}  // namespace cv::gpuproc
