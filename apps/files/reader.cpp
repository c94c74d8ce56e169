#include "files/reader.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include "files/pixels.hpp"
#include "files/png.hpp"

namespace app {
namespace {

using namespace std::string_view_literals;

constexpr size_t kNowhere = std::string_view::npos;

bool startsWith(std::string_view bytes, std::string_view signature) {
    return bytes.substr(0, signature.size()) == signature;
}

bool isTiff(std::string_view bytes) {
    return startsWith(bytes, "II*\0"sv) || startsWith(bytes, "MM\0*"sv) || startsWith(bytes, "II+\0"sv) ||
           startsWith(bytes, "MM\0+"sv);
}

/// OpenCV 4.6 decodes a cut-off JPEG without complaint. The segments before the scan are skipped, because a
/// thumbnail in one of them has an end marker too.
bool jpegIsWhole(std::string_view bytes) {
    constexpr uchar kStartOfScan = 0xda;
    constexpr uchar kFill = 0xff;
    const auto byte = [&](size_t at) { return static_cast<uchar>(bytes[at]); };
    size_t at = 2;
    while ((at = bytes.find('\xff', at)) != kNowhere && at + 4 <= bytes.size() && byte(at + 1) != kStartOfScan) {
        at += byte(at + 1) == kFill ? 1 : 2 + byte(at + 2) * 256 + byte(at + 3);
    }
    return bytes.find("\xff\xd9", at) != kNowhere;
}

bool isAnimated(std::string_view bytes) {
    if (startsWith(bytes, "\x89PNG")) return bytes.substr(0, bytes.find("IDAT")).find("\0\0\0\bacTL"sv) != kNowhere;
    return startsWith(bytes, "RIFF") && bytes.substr(0, 1024).find("ANIM\6\0\0\0"sv) != kNowhere;
}

cv::Mat decode(std::string_view bytes) {
    if (bytes.empty()) throw std::runtime_error("the file is empty");
    if (isAnimated(bytes) || startsWith(bytes, "GIF8")) {
        throw std::runtime_error("GIF and animations are not supported; save the frames as a multi-page TIFF");
    }
    if (startsWith(bytes, "\x89PNG")) return decodePng(bytes);
    const bool jpeg = startsWith(bytes, "\xff\xd8");
    if (jpeg && !jpegIsWhole(bytes)) throw std::runtime_error("damaged JPEG file: it is cut off");
    if (bytes.size() > INT_MAX) throw std::runtime_error("only PNG and TIFF files may exceed 2 GiB");
    // IMREAD_UNCHANGED keeps alpha, which JPEG lacks, and ignores the EXIF orientation, which it has.
    cv::Mat image = cv::imdecode({reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())},
                                 jpeg ? cv::IMREAD_ANYCOLOR : cv::IMREAD_UNCHANGED);
    if (image.empty()) throw std::runtime_error("not a whole PNG, JPEG, TIFF, WebP, BMP or PNM image");
    return image;
}

}  // namespace

ImageReader::ImageReader(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot read");
    if (fs::is_directory(path)) throw std::runtime_error("a folder, where an image is needed");
    std::string bytes;
    for (size_t wanted = 4096; file; wanted *= 2) {
        const size_t held = bytes.size();
        bytes.resize(held + wanted);
        bytes.resize(held + file.read(&bytes[held], static_cast<std::streamsize>(wanted)).gcount());
        if (isTiff(bytes)) {
            tiff_.emplace(path);
            return;
        }
    }
    image_ = decode(bytes);
}

cv::Mat ImageReader::readStack() {
    cv::Mat page = read();
    if (pageCount() == 1) return page;
    const cv::Size size = page.size();
    cv::Mat stack = allocateImage(size.width, cv::saturate_cast<int>(1.0 * size.height * pageCount()), page.type());
    for (int i = 0; i < pageCount(); ++i) {
        if (i > 0) page = read();
        if (page.size() != size || page.type() != stack.type()) {
            throw std::runtime_error(text("page ", i + 1, " differs in size or type from the first"));
        }
        page.copyTo(stack.rowRange(i * size.height, (i + 1) * size.height));
    }
    return stack;
}

Stack readStack(const fs::path& path) {
    return namingFile(path, [&] {
        ImageReader reader(path);
        return Stack{reader.readStack(), reader.pageCount()};
    });
}

void silenceOpenCv() {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    std::cerr.setstate(std::ios::badbit);  // imgcodecs 4.6 writes here; the programs use stderr
}

}  // namespace app
