// One image's resize, as the kernels receive it. There are no tables: kernels work out positions and weights
// themselves, so a call has nothing to allocate, upload or cache.
#pragma once

#include <vector>

#include "core/view.hpp"

namespace cv::gpuproc::resizing {

/// What cv::resize really does for an interpolation flag and a geometry.
enum class Method : unsigned char {
    Nearest,
    Linear,
    AreaLinear,  ///< INTER_AREA when an axis grows: linear, at other positions.
    LinearExact,
    Box,  ///< The mean of whole cells.
    Area,
    Cubic,
    Lanczos,
};

struct Axis {
    double ratio;  ///< Result over source.
    double step;   ///< 1 / ratio, rounded as OpenCV rounds it.
    int source;
    int full;   ///< The result's length.
    int first;  ///< A blob that is cropped to its centre takes `count` of the result's pixels, from this one.
    int count;
    int margin;  ///< Where they start in a letterbox.
};

struct Job {
    const unsigned char* src;
    size_t srcStep;
    unsigned char* dst;  ///< In a blob, the corner of this image's first plane, padding included.
    size_t dstStep;
    Axis x;
    Axis y;
    Method method;

    template <class T>
    GPUPROC_HD const T* sourceRow(int row) const {
        return reinterpret_cast<const T*>(src + size_t(clamped(row, 0, y.source - 1)) * srcStep);
    }
};

/// A view of jobs, so that a lone one needs no allocation.
class Jobs {
public:
    Jobs(const Job& job) : first_(&job), count_(1) {}
    Jobs(const std::vector<Job>& jobs) : first_(jobs.data()), count_(jobs.size()) {}

    size_t size() const { return count_; }
    const Job* begin() const { return first_; }
    const Job* end() const { return first_ + count_; }
    const Job& operator[](size_t index) const { return first_[index]; }

private:
    const Job* first_;
    size_t count_;
};

/// What turns resized pixels into a network's input. Its arrays are in the order of the blob's channels.
struct BlobFormat {
    int width;
    int height;
    int depth;
    bool planar;
    bool swapsChannels;
    float mean[4];
    float scale[4];
    float pad[4];

    GPUPROC_HD int swapped(int channel) const { return swapsChannels && channel % 2 == 0 ? 2 - channel : channel; }
    GPUPROC_HD float normalized(float value, int channel) const { return (value - mean[channel]) * scale[channel]; }
};

/// Resizes images of one type with one interpolation flag. `blob` is null for plain images.
void resizeOnGpu(gpu::StreamHandle stream, Jobs jobs, int depth, int channels, const BlobFormat* blob);

}  // namespace cv::gpuproc::resizing
