#include "peers/npp_correlation.hpp"

#if GPUPROC_WITH_NPP

#include <nppi_filtering_functions.h>
#include <nppi_statistics_functions.h>
#include <opencv2/imgproc.hpp>

#include "peers/npp_context.hpp"

namespace gpuproc_bench {

using cv::cuda::GpuMat;
using cv::gpuproc::DeviceMat;

NppCall nppFilter(const cv::Mat1f& kernel, const cv::gpuproc::Stream& stream) {
    cv::Mat reversed;
    cv::flip(kernel, reversed, -1);
    return [&stream, weights = DeviceMat(reversed, stream)](const GpuMat& src, GpuMat& dst) {
        const auto call = [&](auto function, auto value) {
            using T = decltype(value);
            checkNpp(function(src.ptr<T>(), int(src.step), {src.cols, src.rows}, {0, 0}, dst.ptr<T>(), int(dst.step),
                              {dst.cols, dst.rows}, weights.ptr<float>(), {weights.cols, weights.rows},
                              {weights.cols / 2, weights.rows / 2}, NPP_BORDER_REPLICATE, nppContextFor(stream)));
        };
        src.depth() == CV_8U ? call(nppiFilterBorder32f_8u_C1R_Ctx, Npp8u())
                             : call(nppiFilterBorder_32f_C1R_Ctx, Npp32f());
    };
}

NppCall nppMatch(cv::Size image, const cv::Mat& templ, int method, const cv::gpuproc::Stream& stream) {
    const auto measure = templ.depth() == CV_8U ? nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx
                                                : nppiValidNormLevelGetBufferHostSize_32f_C1R_Ctx;
    size_t bytes = 0;
    checkNpp(measure({image.width, image.height}, &bytes, nppContextFor(stream)));
    return [&stream, method, pattern = DeviceMat(templ, stream), work = DeviceMat(1, int(bytes) + 1, CV_8U)](
               const GpuMat& src, GpuMat& dst) {
        const auto call = [&](auto function, auto value, auto... scratch) {
            using T = decltype(value);
            checkNpp(function(src.ptr<T>(), int(src.step), {src.cols, src.rows}, pattern.ptr<T>(), int(pattern.step),
                              {pattern.cols, pattern.rows}, dst.ptr<float>(), int(dst.step), scratch...,
                              nppContextFor(stream)));
        };
        const bool isBytes = src.depth() == CV_8U;
        if (method == cv::TM_CCOEFF_NORMED) {
            isBytes ? call(nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx, Npp8u(), work.data)
                    : call(nppiCrossCorrValid_NormLevel_32f_C1R_Ctx, Npp32f(), work.data);
        } else {
            isBytes ? call(nppiCrossCorrValid_Norm_8u32f_C1R_Ctx, Npp8u())
                    : call(nppiCrossCorrValid_Norm_32f_C1R_Ctx, Npp32f());
        }
    };
}

}  // namespace gpuproc_bench

#else

namespace gpuproc_bench {

NppCall nppFilter(const cv::Mat1f&, const cv::gpuproc::Stream&) { return {}; }
NppCall nppMatch(cv::Size, const cv::Mat&, int, const cv::gpuproc::Stream&) { return {}; }

}  // namespace gpuproc_bench

#endif
