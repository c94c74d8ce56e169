#include "circulant/math.hpp"
#include "core/steps.cuh"

namespace cv::gpuproc {

GPUPROC_STEP(circulant::Convert);
GPUPROC_STEP(circulant::Reciprocate<float>);
GPUPROC_STEP(circulant::Reciprocate<double>);
GPUPROC_STEP(circulant::MultiplySpectra<float>);
GPUPROC_STEP(circulant::MultiplySpectra<double>);
GPUPROC_REDUCTION(circulant::MagnitudeRange<float>);
GPUPROC_REDUCTION(circulant::MagnitudeRange<double>);
GPUPROC_REDUCTION(circulant::CountZeros<float>);
GPUPROC_REDUCTION(circulant::CountZeros<double>);

}  // namespace cv::gpuproc
