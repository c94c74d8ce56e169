#include "files/formats.hpp"

#include <cctype>
#include <stdexcept>

#include "files/pixels.hpp"
#include "text/parse.hpp"
#include "text/text.hpp"

namespace app {
namespace {

using Depths = Format::Depths;

// Other programs disagree on whether a BMP's fourth byte is alpha, so it counts as having none.
constexpr Format kFormats[] = {
    {"png", "PNG", Depths::Word, true, true, kMaxSide},  {"jpg", "JPEG", Depths::Byte, true, false, 65500},
    {"jpeg", "JPEG", Depths::Byte, true, false, 65500},  {"tif", "TIFF", Depths::Any, true, true, kMaxSide},
    {"tiff", "TIFF", Depths::Any, true, true, kMaxSide}, {"webp", "WebP", Depths::Byte, true, true, 16383},
    {"bmp", "BMP", Depths::Byte, true, false, kMaxSide}, {"pnm", "PNM", Depths::Word, true, false, kMaxSide},
    {"ppm", "PPM", Depths::Word, true, false, kMaxSide}, {"pgm", "PGM", Depths::Word, false, false, kMaxSide},
    {"pbm", "PBM", Depths::Bit, false, false, kMaxSide},
};

bool isBlackAndWhite(const cv::Mat& page) { return cv::countNonZero((page != 0) & (page != 255)) == 0; }

}  // namespace

const Format* findFormat(const std::filesystem::path& file) {
    std::string extension = file.extension().string();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    for (const Format& format : kFormats) {
        if (extension == '.' + std::string(format.extension)) return &format;
    }
    return nullptr;
}

const Format& formatOf(const std::filesystem::path& file) {
    if (const Format* format = findFormat(file)) return *format;
    std::string known;
    for (const Format& format : kFormats) known += text(" .", format.extension);
    throw UsageError(text("cannot write '", file.string(), "': the known extensions are", known));
}

void requireFits(const Format& format, const cv::Mat& page, int pageCount) {
    const auto refuse = [&](const std::string& what, const char* better, const char* flags = "") {
        throw std::runtime_error(text(format.name, " cannot hold ", what, "; write .", better,
                                      " (for a folder, --format ", better, ')', flags));
    };
    if (pageCount > 1 && !format.isTiff()) refuse(counted(pageCount, "page"), "tif");
    const int depth = page.depth();
    if (!format.holds(depth)) {
        refuse(depth == CV_16U ? "16-bit values" : depthText(depth) + " values", depth == CV_16U ? "png" : "tif",
               ", or add --depth 8u, with --rescale to keep the brightness rather than the values");
    }
    if (hasAlpha(page) && !format.alpha) refuse("alpha", "png", ", or add --drop-alpha");
    if (page.channels() >= 3 && !format.color) refuse("colour", "png");
    if (format.depths == Depths::Bit && !isBlackAndWhite(page)) refuse("shades of grey", "png");
    if (std::max(page.cols, page.rows) > format.maxSide) refuse(text("a side above ", format.maxSide), "png");
}

}  // namespace app
