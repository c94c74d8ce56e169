#include "circulant/steps.hpp"
#include "core/steps.cuh"

namespace cv::gpuproc {

using namespace ops::circulant;

GPUPROC_STEP(Convert);
GPUPROC_STEP(Reciprocate<float>);
GPUPROC_STEP(Reciprocate<double>);
GPUPROC_STEP(MultiplySpectra<float>);
GPUPROC_STEP(MultiplySpectra<double>);
GPUPROC_REDUCTION(MagnitudeRange<float>);
GPUPROC_REDUCTION(MagnitudeRange<double>);
GPUPROC_REDUCTION(CountZeros<float>);
GPUPROC_REDUCTION(CountZeros<double>);

}  // namespace cv::gpuproc
