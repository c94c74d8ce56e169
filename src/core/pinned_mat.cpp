#include <memory>

#include <opencv2/gpuproc/device_mat.hpp>

#include "core/array.hpp"
#include "core/errors.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {
namespace {

class PinnedAllocator : public MatAllocator {
public:
    UMatData* allocate(int dims, const int* sizes, int type, void* /*data*/, size_t* steps, AccessFlag /*flags*/,
                       UMatUsageFlags /*usage*/) const override {
        size_t bytes = CV_ELEM_SIZE(type);
        for (int axis = dims - 1; axis >= 0; --axis) {
            if (steps) steps[axis] = bytes;
            bytes *= sizes[axis];
        }
        auto block = std::make_unique<UMatData>(this);
        auto memory = std::make_unique<gpu::Memory>(gpu::allocatePinned(bytes));
        block->data = block->origdata = static_cast<uchar*>(memory->get());
        block->userdata = memory.release();
        block->size = bytes;
        return block.release();
    }

    bool allocate(UMatData* block, AccessFlag /*flags*/, UMatUsageFlags /*usage*/) const override {
        return block != nullptr;
    }

    void deallocate(UMatData* block) const override {
        if (!block) return;
        delete static_cast<gpu::Memory*>(block->userdata);
        delete block;
    }
};

}  // namespace

Mat pinnedMat(Size size, int type) {
    static auto& allocator = *new PinnedAllocator;  // outlives users' static arrays
    const ErrorContext context("pinnedMat");
    if (size.empty()) refuse("size is ", sizeText(size), ", but must be at least 1x1");
    requireType("type", type, {kAllDepths, CV_CN_MAX});
    if (!cudaUsable()) return Mat(size, type);
    // Mat::create takes ordinary memory if page-locked memory runs out.
    Mat mat;
    mat.allocator = &allocator;
    mat.create(size, type);
    mat.allocator = nullptr;  // or OpenCV would ask it to wrap existing memory
    return mat;
}

}  // namespace cv::gpuproc
