#include "files/metadata/exif.hpp"

#include <algorithm>
#include <stdexcept>

#include <tiff.h>

#include "text/text.hpp"

namespace app {
namespace {

constexpr const char* kDamaged = "damaged EXIF data";

Tags readBelow(TagReader& reader, const Tags& parent, uint16_t pointer) {
    const double offset = numberOf(parent, pointer);
    return offset > 0 ? reader.read(cv::saturate_cast<uint64_t>(std::min(offset, 1e18))).tags : Tags();
}

}  // namespace

bool isDescriptive(uint16_t id) {
    constexpr uint16_t kRating = 18246;
    constexpr uint16_t kWindowsTitle = 40091;
    constexpr uint16_t kWindowsSubject = 40095;
    constexpr uint16_t kIds[] = {TIFFTAG_DOCUMENTNAME,
                                 TIFFTAG_IMAGEDESCRIPTION,
                                 TIFFTAG_MAKE,
                                 TIFFTAG_MODEL,
                                 TIFFTAG_PAGENAME,
                                 TIFFTAG_PAGENUMBER,
                                 TIFFTAG_SOFTWARE,
                                 TIFFTAG_DATETIME,
                                 TIFFTAG_ARTIST,
                                 TIFFTAG_HOSTCOMPUTER,
                                 TIFFTAG_WHITEPOINT,
                                 TIFFTAG_COPYRIGHT,
                                 TIFFTAG_PRIMARYCHROMATICITIES,
                                 kRating};
    return std::count(std::begin(kIds), std::end(kIds), id) != 0 || (id >= kWindowsTitle && id <= kWindowsSubject);
}

bool isStructural(uint16_t id) {
    const bool baseline = id >= TIFFTAG_SUBFILETYPE && id <= TIFFTAG_REFERENCEBLACKWHITE && !isDescriptive(id);
    return baseline || id == TIFFTAG_EXIFIFD || id == TIFFTAG_GPSIFD;
}

void readExifDirectories(TagReader& reader, const Tags& main, Metadata& metadata) {
    metadata.orientation = cv::saturate_cast<uchar>(numberOf(main, TIFFTAG_ORIENTATION));
    const int unit = std::clamp<int>(cv::saturate_cast<uchar>(numberOf(main, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH)),
                                     Resolution::None, Resolution::Centimetre);
    if (!metadata.resolution) {
        metadata.resolution = Resolution::of({numberOf(main, TIFFTAG_XRESOLUTION), numberOf(main, TIFFTAG_YRESOLUTION)},
                                             static_cast<Resolution::Unit>(unit));
    }
    Exif& exif = metadata.exif;
    exif.bigEndian = reader.encoding().bigEndian;
    try {
        exif.photo = readBelow(reader, main, TIFFTAG_EXIFIFD);
        exif.gps = readBelow(reader, main, TIFFTAG_GPSIFD);
        exif.interoperability = readBelow(reader, exif.photo, TIFFTAG_INTEROPERABILITYIFD);
    } catch (const std::runtime_error&) {
        metadata.unread.emplace_back(kDamaged);
    }
    exif.photo.erase(TIFFTAG_INTEROPERABILITYIFD);
}

Tags appendExifDirectories(std::string& out, uint64_t base, const Metadata& metadata, cv::Size size,
                           TagEncoding encoding) {
    const auto link = [&](Tags& parent, uint16_t pointer, const Tags& child) {
        if (!child.empty()) parent[pointer] = encoding.offsets({double(appendDirectory(out, base, child, encoding))});
    };
    Exif exif = metadata.exif;
    if (exif.photo.count(EXIFTAG_PIXELXDIMENSION) != 0) {
        exif.photo[EXIFTAG_PIXELXDIMENSION] = Tag::ofNumbers(Tag::Long, {double(size.width)});
        exif.photo[EXIFTAG_PIXELYDIMENSION] = Tag::ofNumbers(Tag::Long, {double(size.height)});
    }
    link(exif.photo, TIFFTAG_INTEROPERABILITYIFD, exif.interoperability);
    link(exif.main, TIFFTAG_EXIFIFD, exif.photo);
    link(exif.main, TIFFTAG_GPSIFD, exif.gps);
    if (const auto& resolution = metadata.resolution) {
        exif.main[TIFFTAG_XRESOLUTION] = Tag::ofNumbers(Tag::Rational, {resolution->pixels.x});
        exif.main[TIFFTAG_YRESOLUTION] = Tag::ofNumbers(Tag::Rational, {resolution->pixels.y});
        exif.main[TIFFTAG_RESOLUTIONUNIT] = Tag::ofNumbers(Tag::Short, {double(resolution->unit)});
    }
    return exif.main;
}

void decodeExif(std::string_view block, Metadata& metadata) {
    if (startsWith(block, kExifPrefix)) block.remove_prefix(kExifPrefix.size());
    if (block.empty()) return;
    std::istringstream stream{std::string(block)};
    try {
        TagReader reader(stream);
        const Tags main = reader.read(reader.firstDirectory()).tags;
        readExifDirectories(reader, main, metadata);
        for (const auto& [id, tag] : main) {
            if (!isStructural(id)) metadata.exif.main.emplace(id, tag);
        }
    } catch (const std::runtime_error&) {
        metadata.unread.emplace_back(kDamaged);
    }
}

std::string encodeExif(const Metadata& metadata, cv::Size size) {
    const TagEncoding encoding{metadata.exif.bigEndian};
    std::string block = encoding.header(0);
    Metadata placed = metadata;
    // A maker's note points into itself with offsets from the block's start, so it must stay where it was.
    constexpr uint64_t kFarthestNote = 32768;
    const auto note = placed.exif.photo.find(EXIFTAG_MAKERNOTE);
    if (note != placed.exif.photo.end() && note->second.count() == note->second.bytes.size() &&
        note->second.offset >= block.size() && note->second.offset < kFarthestNote) {
        block.resize(note->second.offset);
        block += note->second.bytes;
        note->second.isPlaced = true;
    }
    Tags main = appendExifDirectories(block, 0, placed, size, encoding);
    main[TIFFTAG_ORIENTATION] = Tag::ofNumbers(Tag::Short, {ORIENTATION_TOPLEFT});
    const std::string header = encoding.header(appendDirectory(block, 0, main, encoding));
    return block.replace(0, header.size(), header);
}

}  // namespace app
