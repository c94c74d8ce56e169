#include "files/metadata/xmp.hpp"

#include <cmath>
#include <functional>

#include "text/text.hpp"

namespace app {
namespace {

/// Gives `change` a property's whole number or fraction, and puts what it returns in the place of that.
void rewrite(std::string& xmp, const char* name, const std::function<std::string(double)>& change) {
    for (const char* opening : {"=\"", "='", ">"}) {
        const std::string start = text(name, opening);
        const size_t at = xmp.find(start);
        if (at == std::string::npos) continue;
        const char* first = &xmp[at + start.size()];
        const char* last = &xmp[xmp.size()];
        uint32_t numerator = 0;
        uint32_t denominator = 1;
        std::from_chars_result read = std::from_chars(first, last, numerator);
        if (*read.ptr == '/') read = std::from_chars(read.ptr + 1, last, denominator);
        if (read.ec != std::errc() || denominator == 0) continue;
        xmp.replace(at + start.size(), read.ptr - first, change(1.0 * numerator / denominator));
    }
}

}  // namespace

int takeXmpOrientation(std::string& xmp) {
    int orientation = 0;
    rewrite(xmp, "tiff:Orientation", [&](double given) {
        orientation = cv::saturate_cast<int>(given);
        return "1";
    });
    return orientation;
}

void setXmpSize(std::string& xmp, cv::Size size) {
    for (const char* name : {"tiff:ImageWidth", "exif:PixelXDimension"}) {
        rewrite(xmp, name, [&](double) { return text(size.width); });
    }
    for (const char* name : {"tiff:ImageLength", "exif:PixelYDimension"}) {
        rewrite(xmp, name, [&](double) { return text(size.height); });
    }
}

void scaleXmpResolution(std::string& xmp, cv::Point2d factors) {
    constexpr int kDenominator = 10000;
    const auto scale = [&](const char* name, double factor) {
        if (factor == 1) return;
        rewrite(xmp, name,
                [&](double old) { return text(std::llround(old * factor * kDenominator), '/', kDenominator); });
    };
    scale("tiff:XResolution", factors.x);
    scale("tiff:YResolution", factors.y);
}

}  // namespace app
