#pragma once

#include <filesystem>
#include <string>

#include "files/image.hpp"
#include "files/layout.hpp"

namespace app {

/// A kind of image file, and what it can hold.
struct Format {
    enum class Codec { Tiff, Png, Jpeg, Webp, Bmp, Netpbm };
    enum Feature : unsigned {
        kShades = 1 << 0,  ///< More than black and white.
        kGrey = 1 << 1,    ///< One band, as opposed to three equal ones.
        kColor = 1 << 2,
        kAlpha = 1 << 3,
        kWords = 1 << 4,  ///< 16u.
        kPalette = 1 << 5,
        kMaxval = 1 << 6,
        kResolution = 1 << 7,
        kProfile = 1 << 8,  ///< And EXIF and XMP.
        kIptc = 1 << 9,
        kTexts = 1 << 10,
    };

    const char* extension;  ///< In lower case, without the dot.
    const char* name;
    Codec codec;
    unsigned features;
    int maxSide;

    /// TIFF alone has pages, any bands and sample types, no-data values and georeferencing.
    bool isTiff() const { return codec == Codec::Tiff; }
    bool has(Feature feature) const { return (features & feature) != 0; }
    bool holds(const SampleType& type) const;
};

/// Returns the format that a file's extension names, in either case, or null.
const Format* findFormat(const std::filesystem::path& file);

/// As findFormat, but throws UsageError.
const Format& formatOf(const std::filesystem::path& file);

/// Returns the image as the format can hold it. To lose samples is an error that names the way out, and to lose
/// metadata a note.
Image fittedTo(const Format& format, Image image, Notes& notes);

/// Throws such an error if the format cannot hold the pages.
void requireFits(const Format& format, const Layout& layout);

}  // namespace app
