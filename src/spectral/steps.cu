#include "core/steps.cuh"
#include "spectral/steps.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(spectral::ScaleValues<float>);
GPUPROC_STEP(spectral::ScaleValues<double>);
GPUPROC_STEP(spectral::LoadPlanes);
GPUPROC_STEP(spectral::StorePlanes);
GPUPROC_STEP(spectral::MultiplyByGain);
GPUPROC_STEP(spectral::KeepPhases);
GPUPROC_STEP(spectral::MixCosines);
GPUPROC_STEP(spectral::CopyHermitian);

}  // namespace cv::gpuproc
