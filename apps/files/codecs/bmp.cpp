// imgcodecs decodes and encodes the pixels. It passes on neither the palette nor the resolution, so those are taken
// from the header and put into it here.
#include <cstring>
#include <stdexcept>

#include <opencv2/imgcodecs.hpp>

#include "files/codecs/codecs.hpp"
#include "files/pixels.hpp"

namespace app {
namespace {

// Offsets in the file. OS/2's header has fields of half the width, and colours of 3 bytes rather than 4.
constexpr size_t kPixelsOffset = 10;
constexpr size_t kHeader = 14;
constexpr size_t kOs2Bits = 24;
constexpr size_t kBits = 28;
constexpr size_t kResolution = 38;
constexpr size_t kColorSpace = 70;
constexpr size_t kOs2HeaderBytes = 12;
constexpr size_t kHeaderBytes = 40;

uint32_t field(const std::string& bytes, size_t offset, size_t width = 4) {
    uint32_t value = 0;
    if (offset + width <= bytes.size()) std::memcpy(&value, &bytes[offset], width);
    return value;
}

/// Leaves a ramp of greys in its place, so that the pixels decode to their indices.
Palette takePalette(std::string& bytes) {
    const size_t header = field(bytes, kHeader);
    const bool os2 = header == kOs2HeaderBytes;
    const uint32_t bits = field(bytes, os2 ? kOs2Bits : kBits, 2);
    const size_t end = std::min<size_t>(field(bytes, kPixelsOffset), bytes.size());
    Palette palette;
    for (size_t at = kHeader + header; bits <= 8 && at + 3 <= end && palette.colors.size() < (1U << bits);
         at += os2 ? 3 : 4) {
        palette.add(bytes[at + 2], bytes[at + 1], bytes[at]);
        std::memset(&bytes[at], int(palette.colors.size() - 1), 3);
    }
    return palette;
}

}  // namespace

Image decodeBmp(std::string bytes) {
    if (bytes.size() > INT_MAX) throw std::runtime_error("a BMP file may not exceed 2 GiB");
    const size_t header = field(bytes, kHeader);
    const Palette palette = takePalette(bytes);
    // Left to itself, imgcodecs takes every OS/2 file for grey.
    const int mode = palette                     ? cv::IMREAD_GRAYSCALE
                     : header == kOs2HeaderBytes ? cv::IMREAD_COLOR
                                                 : cv::IMREAD_UNCHANGED;
    const cv::Mat pixels = cv::imdecode(cv::Mat(1, int(bytes.size()), CV_8U, bytes.data()), mode);
    if (pixels.empty()) throw std::runtime_error("damaged or cut-off BMP file");
    Image image = Image::plain(swapRedAndBlue(pixels));
    image.setPalette(palette);
    // BMP has no other way to store grey, or black and white.
    const auto isGrey = [](const cv::Vec4w& color) { return color[0] == color[1] && color[1] == color[2]; };
    if (image.samples.palette && std::all_of(palette.colors.begin(), palette.colors.end(), isGrey)) {
        image.applyPalette();
        image = Image::plain(bandsOf(image.pixels)[0]);
    }
    if (header >= kHeaderBytes) {
        image.metadata.resolution =
            Resolution::ofMetre(cv::Point2d(field(bytes, kResolution), field(bytes, kResolution + 4)));
    }
    if (kHeader + header > kColorSpace && bytes.compare(kColorSpace, 4, "DEBM") == 0) {
        image.metadata.unread.emplace_back("the BMP's colour profile");
    }
    return image;
}

std::string encodeBmp(const Image& image) {
    std::vector<uchar> bytes;
    if (!cv::imencode(".bmp", swapRedAndBlue(image.pixels), bytes)) throw std::runtime_error("cannot encode BMP");
    if (const auto& resolution = image.metadata.resolution; resolution && resolution->unit != Resolution::None) {
        const cv::Point perMetre = resolution->perMetreOrRatio();
        std::memcpy(&bytes[kResolution], &perMetre, sizeof(perMetre));
    }
    for (size_t index = 0; image.samples.palette && index < 256; ++index) {
        const cv::Vec4b color = image.samples.palette.bytesAt(index);
        std::reverse_copy(color.val, color.val + 3, &bytes[kHeader + kHeaderBytes + 4 * index]);
    }
    return {bytes.begin(), bytes.end()};
}

}  // namespace app
