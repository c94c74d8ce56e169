#include "core/array.hpp"

#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/transfer.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {
namespace {

static_assert(k8U == CV_8U && k8S == CV_8S && k16U == CV_16U && k16S == CV_16S && k32S == CV_32S && k32F == CV_32F &&
              k64F == CV_64F && k16F == CV_16F);

std::string depthsText(unsigned depths) {
    std::string list;
    for (int depth = 0; depths >> depth != 0; ++depth) {
        if ((depths >> depth & 1) == 0) continue;
        if (!list.empty()) list += depths >> depth == 1 ? " or " : ", ";
        list += depthText(depth);
    }
    return list;
}

PlainArray plainOf(const cuda::GpuMat& mat) {
    View view = View::dense(mat.data, mat.cols, mat.rows, mat.depth(), mat.channels());
    if (mat.rows > 1) view.step = mat.step;
    const gpu::MemoryKind kind = gpu::driverFault().empty() && !isLost(mat) ? gpu::kindOf(mat.data) : gpu::MemoryKind();
    return {view, kind.device, kind.owner};
}

bool isWellLaidOut(const View& view) { return view.isAligned(depthBytes(view.depth)) && view.step >= view.rowBytes(); }

void adopt(Array& array, const Mat& mat) {
    array.hostOwner = mat;
    array.view = viewOf(mat);
}

void adopt(Array& array, const cuda::GpuMat& mat) {
    gpu::requireDriver();
    array.deviceOwner = mat;
    static_cast<PlainArray&>(array) = plainOf(mat);
    if (!array.onDevice()) {
        refuse(array.name,
               " is a GpuMat, but points to memory that no GPU can reach: the host's, or a destroyed CUDA context's");
    }
    if (!isWellLaidOut(array.view)) {
        refuse(array.name, " has the address ", static_cast<void*>(mat.data), " and step ", mat.step,
               ", but both must be multiples of ", depthBytes(mat.depth()), " and the step must hold a row");
    }
}

/// An OpenCV without CUDA throws from create(), so there the caller's own allocator is asked directly.
void create(cuda::GpuMat& mat, Size size, int type) {
    if (cuda::GpuMat::defaultAllocator()) return mat.create(size, type);
    cuda::GpuMat request(size, type, static_cast<void*>(nullptr));
    if (!mat.allocator->allocate(&request, size.height, size.width, request.elemSize())) {
        fail(Error::StsNoMem, "its allocator declined");
    }
    request = cuda::GpuMat(size, type, request.data, request.step);
    request.allocator = mat.allocator;
    mat = request;
}

}  // namespace

void requireType(const char* name, int type, const Accepts& accepts) {
    if (type < 0 || !accepts.hasDepth(CV_MAT_DEPTH(type))) {
        refuse(name, " is ", typeText(type), ", but its depth must be ", depthsText(accepts.depths));
    }
    if (CV_MAT_CN(type) > accepts.maxChannels) {
        refuse(name, " is ", typeText(type), " with ", CV_MAT_CN(type), " channels, but may have at most ",
               accepts.maxChannels);
    }
}

Array inspect(InputArray array, const std::string& name, const Accepts& accepts) {
    if (array.isMatVector() || array.isUMatVector() || array.isGpuMatVector()) {
        refuse(name, " is a list of arrays, but must be a single one");
    }
    if (array.empty()) refuse(name, " is empty, but must be at least 1x1");
    if (array.dims() > 2) refuse(name, " has ", array.dims(), " dimensions, but may have at most 2");
    requireType(name.c_str(), array.type(), accepts);
    Array result;
    result.name = name;
    if (array.isGpuMat()) {
        const auto& mat = *static_cast<const cuda::GpuMat*>(array.getObj());
        if (accepts.isImage) requireImageSize(name.c_str(), mat.size());
        adopt(result, mat);
    } else {
        // A UMat cannot be reallocated while it is mapped, and it may be the output too.
        adopt(result, array.isUMat() ? array.getMat().clone() : array.getMat());
        if (accepts.isImage) requireImageSize(name.c_str(), result.size());
    }
    return result;
}

std::optional<PlainArray> glance(InputArray array, const Accepts& accepts) {
    const auto accepted = [&](const auto& mat) {
        return mat.data && accepts.hasDepth(mat.depth()) && mat.channels() <= accepts.maxChannels &&
               isImageSize({mat.cols, mat.rows});
    };
    const int kind = array.getFlags() & _InputArray::KIND_MASK;
    if (kind == _InputArray::MAT) {
        const auto& mat = *static_cast<const Mat*>(array.getObj());
        if (mat.dims == 2 && accepted(mat)) return PlainArray{viewOf(mat)};
    } else if (kind == _InputArray::CUDA_GPU_MAT) {
        const auto& mat = *static_cast<const cuda::GpuMat*>(array.getObj());
        if (!accepted(mat)) return {};
        const PlainArray plain = plainOf(mat);
        if (plain.onDevice() && isWellLaidOut(plain.view)) return plain;
    }
    return {};
}

Destination::Destination(OutputArray array, const std::string& name, Size size, int type) : array_(array) {
    if (!array.needed() || array.isMatVector() || array.isUMatVector() || array.isGpuMatVector()) {
        refuse(name, " must be a single array: a cv::Mat, GpuMat or DeviceMat");
    }
    target_.name = name;
    target_.view = View::dense(nullptr, size.width, size.height, CV_MAT_DEPTH(type), CV_MAT_CN(type));
    const bool sizeFits = !array.empty() && array.dims() <= 2 && array.size() == size;
    fits_ = sizeFits && array.type() == type && !(onDevice() && isLost(array.getGpuMatRef()));
    if (fits_ && onDevice()) adopt(target_, array.getGpuMatRef());
    if (fits_ && array.isMat()) adopt(target_, array.getMatRef());
    if (fits_) return;

    const auto wanted = [&] { return text(sizeText(size), ' ', typeText(type)); };
    if (array.fixedType() && array.type() != type) {
        refuse(name, " is fixed as ", typeText(array.type()), ", but the result is ", wanted());
    }
    if (array.fixedSize() && !sizeFits) refuse(name, " has a fixed size, which is not the result's ", wanted());
    if (onDevice()) gpu::requireDriver();
    if (onDevice() && !owningDeviceMat(array.getGpuMatRef()) && !array.getGpuMatRef().allocator) {
        refuse(name, " is a GpuMat that is not ", wanted(), ", and this OpenCV was built without CUDA, so it cannot ",
               "allocate one; use cv::gpuproc::DeviceMat");
    }
}

View Destination::allocate() {
    if (target_.view.data) return target_.view;
    const Size size = target_.size();
    const int type = target_.type();
    if (!onDevice()) {
        Mat fresh;
        if (array_.isMat()) fresh.allocator = array_.getMatRef().allocator;
        fresh.create(size, type);
        adopt(target_, fresh);
    } else if (owningDeviceMat(array_.getGpuMatRef())) {
        adopt(target_, rechoice_.emplace(size, type));
    } else {
        cuda::GpuMat fresh;
        if (array_.getGpuMatRef().allocator) fresh.allocator = array_.getGpuMatRef().allocator;
        retryAfterDroppingCaches([&] {
            try {
                create(fresh, size, type);
            } catch (const Exception& error) {
                throw gpu::OutOfMemory(text("out of GPU memory: ", target_.view.bytes(), " more bytes are needed for ",
                                            target_.name, " (", error.err, ')'));
            }
        });
        adopt(target_, fresh);
    }
    return target_.view;
}

void Destination::publish() {
    if (rechoice_) {
        std::swap(*owningDeviceMat(array_.getGpuMatRef()), *rechoice_);
    } else if (target_.deviceOwner) {
        if (!fits_) array_.getGpuMatRef() = *target_.deviceOwner;
    } else if (!array_.isMat()) {
        target_.hostOwner.copyTo(array_);
    } else if (!fits_) {
        array_.getMatRef() = target_.hostOwner;
    }
}

Overlap overlapOf(const View& a, const View& b) {
    if (!a.data || !b.data) return Overlap::None;
    if (a.data == b.data && a.step == b.step && a.rowBytes() == b.rowBytes() && a.height == b.height) {
        return Overlap::Same;
    }
    const auto start = [](const View& view, int y) { return reinterpret_cast<uintptr_t>(view.data) + y * view.step; };
    if (start(a, a.height - 1) + a.rowBytes() <= start(b, 0) || start(b, b.height - 1) + b.rowBytes() <= start(a, 0)) {
        return Overlap::None;
    }
    // ROIs side by side interleave without touching, so walk both lists of rows in order of address.
    for (int rowA = 0, rowB = 0; rowA < a.height && rowB < b.height;) {
        if (start(a, rowA) + a.rowBytes() <= start(b, rowB)) {
            ++rowA;
        } else if (start(b, rowB) + b.rowBytes() <= start(a, rowA)) {
            ++rowB;
        } else {
            return Overlap::Partial;
        }
    }
    return Overlap::None;
}

void requireNoPartialOverlap(const Array& input, const Array& output) {
    if (overlapOf(input.view, output.view) == Overlap::Partial) {
        refuse(output.name, " overlaps ", input.name, " in part, but must be the same array or a separate one");
    }
}

}  // namespace cv::gpuproc
