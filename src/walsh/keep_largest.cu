#include "core/steps.cuh"
#include "walsh/keep_largest.hpp"

namespace cv::gpuproc {

GPUPROC_REDUCTION(hadamard::CountDigits);
GPUPROC_REDUCTION(hadamard::ClearSmall);

}  // namespace cv::gpuproc
