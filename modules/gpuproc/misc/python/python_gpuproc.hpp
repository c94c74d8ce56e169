// cv2 includes this file ahead of its generated code, as long as it declares something. The rest is in
// shadow_gpuproc.hpp.
#pragma once

#include <opencv2/gpuproc.hpp>

namespace cv {
namespace gpuproc {

CV_EXPORTS_W std::string version();
CV_EXPORTS_W bool cudaUsable();
CV_EXPORTS_W void setDevice(int device);
CV_EXPORTS_W void clearCache();

}  // namespace gpuproc
}  // namespace cv
