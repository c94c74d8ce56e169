#include "resize/geometry.hpp"

#include <cfloat>

#include <opencv2/imgproc.hpp>

#include "core/errors.hpp"
#include "core/without_ipp.hpp"

namespace cv::gpuproc::resizing {
namespace {

int scaledSide(int side, double factor, const char* name) {
    requirePositive(name, factor);
    const double scaled = std::rint(side * factor);
    if (scaled < 1 || scaled > kMaxSide) {
        refuse(name, " is ", factor, ", which turns ", side, " pixels into ", scaled, ", but a side must be from 1 to ",
               kMaxSide);
    }
    return int(scaled);
}

bool isWhole(double step) { return std::abs(step - std::rint(step)) < DBL_EPSILON; }

}  // namespace

Geometry::Geometry(Size source, int type, Size size, Point2d factors, int interpolation, const char* sizeName)
    : source_(source),
      size_(size),
      ratio_(factors),
      fromFactors_(size.empty() && size.width >= 0 && size.height >= 0 && factors != Point2d()),
      interpolation_(interpolation) {
    if (fromFactors_) {
        size_ = {scaledSide(source.width, factors.x, "fx"), scaledSide(source.height, factors.y, "fy")};
    } else {
        ratio_ = {double(size.width) / source.width, double(size.height) / source.height};
    }
    requireImageSize(sizeName, size_);
    method_ = chooseMethod(type);
    if (method_ == Method::Area && CV_MAT_CN(type) > 4) {
        refuse("interpolation is INTER_AREA on ", typeText(type),
               ", but with more than 4 channels it shrinks only by whole ratios, as in OpenCV");
    }
}

Method Geometry::chooseMethod(int type) const {
    const Point2d step(1 / ratio_.x, 1 / ratio_.y);
    const bool whole = isWhole(step.x) && isWhole(step.y);
    const bool halves = whole && std::rint(step.x) == 2 && std::rint(step.y) == 2;
    const bool isFloat = CV_MAT_DEPTH(type) == CV_32F || CV_MAT_DEPTH(type) == CV_64F;
    Method method = Method::Nearest;
    switch (interpolation_ == INTER_LINEAR_EXACT && isFloat ? INTER_LINEAR : interpolation_) {
    case INTER_NEAREST: break;
    case INTER_LINEAR: method = halves ? Method::Box : Method::Linear; break;
    case INTER_LINEAR_EXACT: method = halves && CV_MAT_CN(type) != 2 ? Method::Box : Method::LinearExact; break;
    case INTER_AREA: method = step.x < 1 || step.y < 1 ? Method::AreaLinear : whole ? Method::Box : Method::Area; break;
    case INTER_CUBIC: method = Method::Cubic; break;
    case INTER_LANCZOS4: method = Method::Lanczos; break;
    case INTER_NEAREST_EXACT:
        refuse("interpolation is INTER_NEAREST_EXACT, on which OpenCV's versions disagree; use INTER_NEAREST");
    default:
        refuse("interpolation is ", interpolation_, ", but must be INTER_NEAREST, INTER_LINEAR, INTER_LINEAR_EXACT, ",
               "INTER_AREA, INTER_CUBIC or INTER_LANCZOS4");
    }
    return size_ == source_ ? Method::Nearest : method;
}

Job Geometry::job(const View& src, const View& dst) const {
    const Point2d ratio = size_ == source_ ? Point2d(1, 1) : ratio_;  // a copy, even if the factors are not quite 1
    const auto axis = [](double ratio, int source, int size) {
        return Axis{ratio, 1 / ratio, source, size, 0, size, 0};
    };
    return {src.data,
            src.step,
            dst.data,
            dst.step,
            axis(ratio.x, source_.width, size_.width),
            axis(ratio.y, source_.height, size_.height),
            method_};
}

void Geometry::runOnCpu(const Mat& src, OutputArray dst) const {
    const WithoutIpp scope;
    cv::resize(src, dst, fromFactors_ ? Size() : size_, ratio_.x, ratio_.y, interpolation_);
}

}  // namespace cv::gpuproc::resizing
