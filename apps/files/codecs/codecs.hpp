// The formats of a single page. imgcodecs drops their metadata, palettes and warnings, so most use their own library.
// An encoder is given only what its Format says that it holds.
#pragma once

#include <istream>
#include <string_view>

#include "files/image.hpp"
#include "text/notes.hpp"

namespace app {

inline constexpr const char* kNoAnimations =
    "GIF and animations are not supported; save the frames as a multi-page TIFF";

Image decodePng(std::string_view bytes, Notes& notes);
std::string encodePng(const Image& image, Notes& notes);

Image decodeJpeg(std::string_view bytes, Notes& notes);
std::string encodeJpeg(const Image& image, int quality, Notes& notes);

Image decodeWebp(std::string_view bytes);
/// Without a quality it loses nothing.
std::string encodeWebp(const Image& image, std::optional<int> quality);

Image decodeBmp(std::string bytes);
std::string encodeBmp(const Image& image);

/// Reads PBM, PGM, PPM and PAM, the header first.
Image decodeNetpbm(std::istream& stream);
/// `kind` is the digit of the signature: 4 for PBM, 5 for PGM, 6 for PPM and 7 for PAM.
std::string encodeNetpbm(const Image& image, int kind);

}  // namespace app
