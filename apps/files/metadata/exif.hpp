// EXIF is a TIFF directory with others below it. A TIFF page holds them itself, and other formats as a block of bytes.
#pragma once

#include <string_view>

#include "files/metadata/metadata.hpp"

namespace app {

/// What precedes the block in a JPEG file, and by some programs' mistake in others.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// Tells whether a tag of the main directory is about the picture, in words that hold wherever it goes.
bool isDescriptive(uint16_t id);

/// Tells whether it is about how the samples are stored, or points to another directory.
bool isStructural(uint16_t id);

/// Takes the orientation, the resolution and the lower directories from a main directory, but none of its own tags.
void readExifDirectories(TagReader& reader, const Tags& main, Metadata& metadata);

/// Appends the lower directories as appendDirectory() does, and returns the main one, for a page of this size.
Tags appendExifDirectories(std::string& out, uint64_t base, const Metadata& metadata, cv::Size size,
                           TagEncoding encoding);

/// A resolution that `metadata` already has stays.
void decodeExif(std::string_view block, Metadata& metadata);
std::string encodeExif(const Metadata& metadata, cv::Size size);

}  // namespace app
