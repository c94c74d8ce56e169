#include "peers/npp_resize.hpp"

#include <opencv2/imgproc.hpp>

#if GPUPROC_WITH_NPP

#include <nppi_geometry_transforms.h>

#include "peers/npp_context.hpp"

namespace gpuproc_bench {
namespace {

int nppMode(int mode) {
    switch (mode) {
    case cv::INTER_NEAREST: return NPPI_INTER_NN;
    case cv::INTER_AREA: return NPPI_INTER_SUPER;
    case cv::INTER_CUBIC: return NPPI_INTER_CUBIC;
    case cv::INTER_LANCZOS4: return NPPI_INTER_LANCZOS;
    default: return NPPI_INTER_LINEAR;
    }
}

}  // namespace

bool nppServes(int mode, cv::Size from, cv::Size to) {
    return mode != cv::INTER_AREA || (to.width < from.width && to.height < from.height);
}

void nppResize(const cv::cuda::GpuMat& src, cv::cuda::GpuMat& dst, int mode, const cv::gpuproc::Stream& stream) {
    const NppStreamContext context = nppContextFor(stream);
    const auto call = [&](auto function, auto value) {
        using T = decltype(value);
        checkNpp(function(src.ptr<T>(), int(src.step), {src.cols, src.rows}, {0, 0, src.cols, src.rows}, dst.ptr<T>(),
                          int(dst.step), {dst.cols, dst.rows}, {0, 0, dst.cols, dst.rows}, nppMode(mode), context));
    };
    switch (src.type()) {
    case CV_8UC1: return call(nppiResize_8u_C1R_Ctx, Npp8u());
    case CV_8UC3: return call(nppiResize_8u_C3R_Ctx, Npp8u());
    case CV_8UC4: return call(nppiResize_8u_C4R_Ctx, Npp8u());
    case CV_16UC1: return call(nppiResize_16u_C1R_Ctx, Npp16u());
    case CV_32FC1: return call(nppiResize_32f_C1R_Ctx, Npp32f());
    case CV_32FC3: return call(nppiResize_32f_C3R_Ctx, Npp32f());
    default: CV_Error(cv::Error::StsBadArg, "no NPP function is listed for this type");
    }
}

}  // namespace gpuproc_bench

#else

bool gpuproc_bench::nppServes(int, cv::Size, cv::Size) { return false; }

void gpuproc_bench::nppResize(const cv::cuda::GpuMat&, cv::cuda::GpuMat&, int, const cv::gpuproc::Stream&) {
    CV_Error(cv::Error::StsNotImplemented, "the toolkit has no NPP");
}

#endif
