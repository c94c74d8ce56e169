#include <opencv2/gpuproc/video_frame.hpp>

#include "core/array.hpp"
#include "core/errors.hpp"

namespace cv::gpuproc {

VideoFrame::VideoFrame(PixelFormat format, InputArray pixels, YuvEncoding encoding)
    : format_(format), encoding_(encoding) {
    add(pixels);
}

VideoFrame::VideoFrame(PixelFormat format, InputArray y, InputArray uv, YuvEncoding encoding)
    : VideoFrame(format, y, encoding) {
    add(uv);
}

VideoFrame::VideoFrame(PixelFormat format, InputArray y, InputArray u, InputArray v, YuvEncoding encoding)
    : VideoFrame(format, y, u, encoding) {
    add(v);
}

void VideoFrame::add(InputArray plane) {
    auto& held = planes_.at(planeCount_++);
    if (plane.isMatVector() || plane.isUMatVector() || plane.isGpuMatVector()) {
        held.emplace(std::vector<Mat>());  // to be refused by name where it is used
    } else if (!plane.isGpuMat()) {
        held.emplace(plane.isUMat() ? plane.getMat().clone() : plane.getMat());
    } else if (auto& header = headerOf<cuda::GpuMat>(plane); owningDeviceMat(header)) {
        held.emplace(*owningDeviceMat(header));
    } else {
        held.emplace(header);
    }
}

_InputArray VideoFrame::plane(size_t index) const {
    if (index >= planeCount_) refuse("index is ", index, ", but the frame has ", planeCount_, " planes");
    return std::visit([](const auto& header) { return _InputArray(header); }, *planes_[index]);
}

}  // namespace cv::gpuproc
