// The one adapter from cv::Mat, GpuMat and DeviceMat to views.
#pragma once

#include <optional>
#include <string>

#include <opencv2/gpuproc/device_mat.hpp>

#include "core/site.hpp"
#include "core/view.hpp"

namespace cv::gpuproc {

template <class... Depths>
constexpr unsigned depthSet(Depths... depths) {
    return ((1U << depths) | ...);
}

inline constexpr unsigned kImageDepths = depthSet(k8U, k16U, k16S, k32F);
inline constexpr unsigned kAllDepths = depthSet(k8U, k8S, k16U, k16S, k32S, k32F, k64F, k16F);

/// What an operation takes as one of its inputs.
struct Accepts {
    unsigned depths = kImageDepths;
    int maxChannels = 4;
    /// False for stacks and long vectors: the operation then applies the size limits to what they hold.
    bool isImage = true;

    bool hasDepth(int depth) const { return (depths >> depth & 1) != 0; }
};

void requireType(const char* name, int type, const Accepts& accepts);

/// A caller's pixels, wherever they live.
struct PlainArray {
    View view;
    int device = -1;                     ///< -1 on the host.
    gpu::ContextHandle owner = nullptr;  ///< As in gpu::MemoryKind.

    Size size() const { return {view.width, view.height}; }
    int type() const { return CV_MAKETYPE(view.depth, view.channels); }
    bool onDevice() const { return device >= 0; }
};

/// The same with a name for errors, and kept alive.
struct Array : PlainArray {
    std::string name;
    Mat hostOwner;
    std::optional<cuda::GpuMat> deviceOwner;
};

/// Refuses an array that is empty, has extra dimensions or is not accepted. Nothing is copied.
Array inspect(InputArray array, const std::string& name, const Accepts& accepts = {});

/// A cheaper inspect() that refuses nothing: it returns nothing for an array that needs a closer look.
std::optional<PlainArray> glance(InputArray array, const Accepts& accepts);

/// A caller's output, checked but not yet touched.
class Destination {
public:
    /// Refuses an output that cannot take this size and type.
    Destination(OutputArray array, const std::string& name, Size size, int type);

    /// The result's name, size and type. Its `view.data` is null until the array has the memory for it.
    const Array& target() const { return target_; }
    bool onDevice() const { return array_.isGpuMat(); }

    /// Returns memory for the result on the array's side, leaving the caller's array as it is.
    View allocate();
    /// Hands that memory to the caller's array.
    void publish();

private:
    _OutputArray array_;
    Array target_;
    bool fits_ = false;
    std::optional<DeviceMat> rechoice_;  // once published, the memory that it replaced, which may be an input
};

/// Returns the DeviceMat that `header` is part of, or null.
DeviceMat* owningDeviceMat(cuda::GpuMat& header);

/// Whether `header` is a DeviceMat whose context is gone. Its address may be another array's by now.
bool isLost(const cuda::GpuMat& header);

enum class Overlap { None, Partial, Same };
Overlap overlapOf(const View& a, const View& b);

/// Refuses an output that shares some but not all of an input's memory.
void requireNoPartialOverlap(const Array& input, const Array& output);

}  // namespace cv::gpuproc
