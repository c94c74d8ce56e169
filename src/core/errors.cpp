#include "core/errors.hpp"

#include <cmath>
#include <utility>

namespace cv::gpuproc {
namespace {

thread_local const char* runningOperation = "";

}  // namespace

ErrorContext::ErrorContext(const char* operation) : outer_(std::exchange(runningOperation, operation)) {}

ErrorContext::~ErrorContext() { runningOperation = outer_; }

void fail(int code, const std::string& message) {
    throw Exception(static_cast<Error::Code>(code), message, runningOperation, "gpuproc", 0);
}

std::string sizeText(Size size) { return text(size.width, 'x', size.height); }

std::string depthText(int depth) {
    const char* name = depthToString(depth);
    const bool known = name != nullptr && std::string(name).rfind("CV_", 0) == 0;
    return known ? name + 3 : text(depth);
}

std::string typeText(int type) { return text(depthText(CV_MAT_DEPTH(type)), 'C', CV_MAT_CN(type)); }

void requireFinite(const char* name, double value) {
    if (!std::isfinite(value)) refuse(name, " is ", value, ", but must be finite");
}

void requirePositive(const char* name, double value) {
    if (!std::isfinite(value) || value <= 0) refuse(name, " is ", value, ", but must be positive and finite");
}

void requireNonNegative(const char* name, double value) {
    if (!std::isfinite(value) || value < 0) refuse(name, " is ", value, ", but must be finite and not negative");
}

void refuseImageSize(const char* name, Size size) {
    if (size.empty()) refuse(name, " is ", sizeText(size), ", but must be at least 1x1");
    refuse(name, " is ", sizeText(size), ", but the limits are ", kMaxSide, " a side and ", kMaxPixels, " pixels");
}

}  // namespace cv::gpuproc
