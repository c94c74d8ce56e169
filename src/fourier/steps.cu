#include "core/steps.cuh"
#include "fourier/packed.hpp"
#include "fourier/steps.hpp"

namespace cv::gpuproc {

GPUPROC_STEP(fourier::HermitianPart<float>);
GPUPROC_STEP(fourier::HermitianPart<double>);
GPUPROC_STEP(fourier::CopySpectrum<float>);
GPUPROC_STEP(fourier::CopySpectrum<double>);
GPUPROC_STEP(fourier::MultiplySpectra<float>);
GPUPROC_STEP(fourier::MultiplySpectra<double>);
GPUPROC_STEP(fourier::Roll);
GPUPROC_STEP(fourier::LogMagnitude);

}  // namespace cv::gpuproc
