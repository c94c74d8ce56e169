#pragma once

#include <cstdint>
#include <sstream>
#include <string>

#include <opencv2/core.hpp>

#include "core/compiler.hpp"

namespace cv::gpuproc {

template <class... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out.precision(8);
    (out << ... << parts);
    return out.str();
}

/// Throws a cv::Exception whose `err` is the message and whose `func` is the running Operation.
[[noreturn]] void fail(int code, const std::string& message);

/// Refuses an argument. The parts name it, the value given and what is accepted.
template <class... Parts>
[[noreturn]] GPUPROC_RARELY_CALLED void refuse(const Parts&... parts) {
    fail(Error::StsBadArg, text(parts...));
}

std::string sizeText(Size size);   ///< "640x480"
std::string depthText(int depth);  ///< "8U"
std::string typeText(int type);    ///< "8UC3"

void requireFinite(const char* name, double value);
/// These two refuse NaN and infinity too.
void requirePositive(const char* name, double value);
void requireNonNegative(const char* name, double value);

inline constexpr int kMaxSide = 1 << 20;
inline constexpr int64_t kMaxPixels = int64_t{1} << 31;

inline bool isImageSize(Size size) {
    return !size.empty() && size.width <= kMaxSide && size.height <= kMaxSide &&
           int64_t{size.width} * size.height <= kMaxPixels;
}

[[noreturn]] void refuseImageSize(const char* name, Size size);

/// Refuses a size that is empty or past the library's limits.
inline void requireImageSize(const char* name, Size size) {
    if (!isImageSize(size)) refuseImageSize(name, size);
}

/// Names the operation in errors thrown within a scope.
class ErrorContext {
public:
    explicit ErrorContext(const char* operation);
    ErrorContext(const ErrorContext&) = delete;
    ErrorContext& operator=(const ErrorContext&) = delete;
    ~ErrorContext();

private:
    const char* outer_;
};

}  // namespace cv::gpuproc
