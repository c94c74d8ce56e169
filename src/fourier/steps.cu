#include "core/steps.cuh"
#include "fourier/steps.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(fourier::HermitianPart<float>);
GPUPROC_STEP(fourier::HermitianPart<double>);
GPUPROC_STEP(fourier::Roll);
GPUPROC_STEP(fourier::LogMagnitude);

}  // namespace cv::gpuproc
