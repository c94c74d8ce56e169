#include "files/formats.hpp"

#include <stdexcept>

#include "files/metadata/color_space.hpp"
#include "files/metadata/georeference.hpp"
#include "files/metadata/xmp.hpp"
#include "files/pixels.hpp"
#include "text/parse.hpp"
#include "text/text.hpp"

namespace app {
namespace {

using F = Format;
using Codec = Format::Codec;

constexpr unsigned kPicture = F::kShades | F::kGrey | F::kColor;
constexpr unsigned kPhoto = F::kResolution | F::kProfile;
constexpr unsigned kTiff = kPicture | kPhoto | F::kAlpha | F::kWords | F::kPalette | F::kIptc;
constexpr unsigned kJpeg = kPicture | kPhoto | F::kIptc | F::kTexts;
constexpr unsigned kNetpbm = F::kShades | F::kWords | F::kMaxval;

// Other programs disagree on whether a BMP's fourth byte is alpha, so it counts as having none.
constexpr Format kFormats[] = {
    {"png", "PNG", Codec::Png, kPicture | kPhoto | F::kAlpha | F::kWords | F::kPalette | F::kTexts, kMaxSide},
    {"jpg", "JPEG", Codec::Jpeg, kJpeg, 65500},
    {"jpeg", "JPEG", Codec::Jpeg, kJpeg, 65500},
    {"tif", "TIFF", Codec::Tiff, kTiff, kMaxSide},
    {"tiff", "TIFF", Codec::Tiff, kTiff, kMaxSide},
    {"webp", "WebP", Codec::Webp, F::kShades | F::kColor | F::kAlpha | kPhoto, 16383},
    {"bmp", "BMP", Codec::Bmp, kPicture | F::kPalette | F::kResolution, kMaxSide},
    {"pam", "PAM", Codec::Netpbm, kNetpbm | kPicture | F::kAlpha, kMaxSide},
    {"pnm", "PNM", Codec::Netpbm, kNetpbm | kPicture, kMaxSide},
    {"ppm", "PPM", Codec::Netpbm, kNetpbm | F::kColor, kMaxSide},
    {"pgm", "PGM", Codec::Netpbm, kNetpbm | F::kGrey, kMaxSide},
    {"pbm", "PBM", Codec::Netpbm, F::kGrey, kMaxSide},
};

[[noreturn]] void refuse(const Format& format, const std::string& what, const char* better, const char* flags = "") {
    throw std::runtime_error(
        text(format.name, " cannot hold ", what, "; write .", better, " (for a folder, --format ", better, ')', flags));
}

void requireFits(const Format& format, const Image& image) {
    const SampleType& type = *image.samples.type;
    if (!format.holds(type)) {
        const bool words = &type == &sampleTypeOf(CV_16U);
        refuse(format, words ? "16-bit values" : text(type.name, " values"), words ? "png" : "tif",
               ", or add --depth 8u, with --rescale to keep the brightness rather than the values");
    }
    if (!image.isPlain() && !format.isTiff())
        refuse(format, counted(image.pixels.channels(), "band") + " of data", "tif");
    if (image.samples.alpha && !format.has(F::kAlpha)) refuse(format, "alpha", "png", ", or add --flatten white");
    if (image.samples.color && !format.has(F::kColor)) refuse(format, "colour", "png");
    if (!format.has(F::kShades) && !isBlackAndWhite(image.pixels)) refuse(format, "shades of grey", "png");
    if (std::max(image.pixels.cols, image.pixels.rows) > format.maxSide) {
        refuse(format, text("a side above ", format.maxSide), "png");
    }
}

void fitPalette(const Format& format, Image& image, Notes& notes) {
    const Palette& palette = image.samples.palette;
    if (!palette) return;
    const bool isBytes = image.pixels.depth() == CV_8U && palette.colors.size() <= 256;
    const bool isShown = palette.isForDisplay && (palette.colors.size() <= 256 || image.pixels.depth() == CV_16U);
    const bool suitsTiff = (isBytes || isShown) && palette.isOpaque();
    const bool suitsOthers = isBytes && image.pixels.channels() == 1 && (palette.isOpaque() || format.has(F::kAlpha));
    if (format.has(F::kPalette) && (format.isTiff() ? suitsTiff : suitsOthers)) return;
    if (isBytes && (format.has(F::kColor) || !palette.isForDisplay)) {
        notes.add(text(format.name, " cannot hold this palette, so its colours are written in place of the values"));
        image.applyPalette();
    } else {
        notes.add(text("not kept: the palette, which ", format.name, " cannot hold for such values"));
        image.samples.palette = {};
    }
}

void fitSamples(const Format& format, Image& image, Notes& notes) {
    Samples& samples = image.samples;
    if (samples.whiteIsZero && !format.isTiff()) {
        notes.add(text(format.name, " cannot show zero as white, so the values are inverted to look the same"));
        image.applyWhiteIsZero();
    }
    if (samples.ownWhite && !(samples.areShares && format.has(F::kMaxval))) {
        const double white = *std::exchange(samples.ownWhite, {});
        const std::string start = text("values up to ", white, " are stored as ", samples.type->name);
        notes.add(start + (samples.areShares ? ", scaled so that white stays white" : ", unchanged"));
        if (samples.areShares) image.pixels = converted(image.pixels, image.pixels.depth(), samples.white() / white);
    }
    const bool dividesByAlpha = samples.premultiplied && !format.isTiff();
    const bool repeatsGrey = !samples.color && !format.has(F::kGrey);
    if (!dividesByAlpha && !repeatsGrey) return;
    std::vector<cv::Mat> bands = bandsOf(image.pixels);
    for (size_t i = 0; dividesByAlpha && i + 1 < bands.size(); ++i) {
        cv::divide(bands[i], bands.back(), bands[i], samples.white());
    }
    if (repeatsGrey) {
        bands.insert(bands.begin(), 2, cv::Mat(bands[0]));
        samples.color = true;
        if (samples.alpha) samples.alpha = 3;
    }
    image.pixels = merged(bands);
}

/// Other formats than PNG get its colour space as a profile.
void fitColorSpace(const Format& format, Image& image) {
    Metadata& metadata = image.metadata;
    if (format.codec == Codec::Png || !metadata.profile.empty()) return;
    metadata.profile = profileOfChunks(metadata.png, !image.samples.color && !image.samples.palette);
}

void fitMetadata(const Format& format, Image& image, Notes& notes) {
    Metadata& metadata = image.metadata;
    for (const std::string& unread : metadata.unread) notes.add("not kept: " + unread);
    forgetOldValues(metadata.georeference, metadata.hasSameUnits, notes);
    setXmpSize(metadata.xmp, image.pageSize());
    constexpr size_t kSpaceOffset = 16;
    const std::string space = metadata.profile.substr(std::min(kSpaceOffset, metadata.profile.size()), 4);
    // Grey files with an RGB profile are common, but PNG forbids them.
    const bool isGreyPng = format.codec == Codec::Png && !image.samples.color && !image.samples.palette;
    if (space == "CMYK" || space == "Lab " || (space == "GRAY" && image.samples.color) ||
        (space == "RGB " && isGreyPng)) {
        notes.add("not kept: the colour profile, which is for another colour space");
        metadata.profile.clear();
    }
    fitColorSpace(format, image);
    metadata.png.correct(metadata.zoom, metadata.hasSameUnits ? image.samples.white() : 0, notes);
    std::vector<std::string> lost;
    const auto check = [&](bool isThere, bool isHeld, const std::string& name) {
        if (isThere && !isHeld) lost.push_back(name);
    };
    check(!metadata.profile.empty(), format.has(F::kProfile), "the colour profile");
    check(exceedsProfiles(metadata.png), format.codec == Codec::Png, "the colour encoding, such as HDR's (cICP)");
    for (const std::string& name : metadata.png.names()) check(true, format.codec == Codec::Png, name);
    check(!metadata.exif.empty(), format.has(F::kProfile), "EXIF");
    check(!metadata.xmp.empty(), format.has(F::kProfile), "XMP");
    check(!metadata.iptc.empty(), format.has(F::kIptc), "IPTC");
    check(!metadata.texts.empty(), format.has(F::kTexts), "text comments");
    check(metadata.resolution.has_value(), format.has(F::kResolution), "the resolution");
    check(!metadata.georeference.empty(), format.isTiff(), "georeferencing");
    check(!image.samples.settings.empty(), format.isTiff(), "the settings needed to use it again");
    check(image.samples.noData.has_value(), format.isTiff(),
          text("the no-data value ", image.samples.noData.value_or(0)));
    if (!lost.empty()) notes.add(text("not kept: ", joined(lost), ", which ", format.name, " cannot hold"));
}

}  // namespace

bool Format::holds(const SampleType& type) const {
    return isTiff() || (type.kind == SampleType::Unsigned && type.bits <= (has(kWords) ? 16 : 8));
}

const Format* findFormat(const std::filesystem::path& file) {
    const std::string extension = lowerCase(file.extension().string());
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

Image fittedTo(const Format& format, Image image, Notes& notes) {
    fitPalette(format, image, notes);
    requireFits(format, image);
    fitSamples(format, image, notes);
    fitMetadata(format, image, notes);
    return image;
}

void requireFits(const Format& format, const Layout& layout) {
    if (layout.pageCount() > 1 && !format.isTiff()) refuse(format, counted(layout.pageCount(), "page"), "tif");
}

}  // namespace app
