#pragma once

#include <sstream>
#include <string>

#include <opencv2/core.hpp>

namespace app {

template <class... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    (out << ... << parts);
    return out.str();
}

inline std::string sizeText(cv::Size size) { return text(size.width, 'x', size.height); }

/// Returns the depth as --depth spells it.
inline std::string depthText(int depth) {
    constexpr const char* kNames[] = {"8u", "8s", "16u", "16s", "32s", "32f", "64f", "16f"};
    return depth <= CV_16F ? kNames[depth] : text("depth ", depth);
}

/// "1 file", "2 files".
inline std::string counted(size_t count, const char* noun) { return text(count, ' ', noun, count == 1 ? "" : "s"); }

/// Returns an error's cause, without OpenCV's source file and line.
inline std::string describe(const std::exception& error) {
    if (const auto* fromOpenCv = dynamic_cast<const cv::Exception*>(&error)) return fromOpenCv->err;
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

}  // namespace app
