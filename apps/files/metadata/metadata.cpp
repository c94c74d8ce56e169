#include "files/metadata/metadata.hpp"

#include "files/metadata/xmp.hpp"

namespace app {
namespace {

constexpr double kMetresInInch = 0.0254;

}  // namespace

std::optional<Resolution> Resolution::of(cv::Point2d pixels, Unit unit) {
    if (!(pixels.x > 0 && pixels.y > 0) || (unit == None && pixels.x == pixels.y)) return std::nullopt;
    return Resolution{pixels, unit};
}

std::optional<Resolution> Resolution::ofMetre(cv::Point2d pixels) {
    const cv::Point2d dpi = pixels * kMetresInInch;
    const cv::Point2d whole = cv::Point(dpi);
    return of(cv::norm(whole - dpi) < kMetresInInch ? whole : dpi, Inch);
}

cv::Point2d Resolution::perMetreOrRatio() const {
    return pixels * (unit == Inch         ? 1 / kMetresInInch
                     : unit == Centimetre ? 100
                                          : 10000 / std::max(pixels.x, pixels.y));
}

bool Metadata::empty() const {
    return profile.empty() && exif.empty() && xmp.empty() && iptc.empty() && texts.empty() && !resolution &&
           georeference.empty() && png.names().empty() && unread.empty();
}

std::optional<double> Metadata::pixelAspect() const {
    if (png.pixelSize) return png.pixelSize->value.y / png.pixelSize->value.x;
    return resolution ? std::optional(resolution->pixels.x / resolution->pixels.y) : std::nullopt;
}

void Metadata::resize(cv::Point2d factors) {
    zoom = {zoom.x * factors.x, zoom.y * factors.y};
    if (resolution) resolution->pixels = {resolution->pixels.x * factors.x, resolution->pixels.y * factors.y};
    scaleXmpResolution(xmp, factors);
    // With the focal length, these give photogrammetry its field of view.
    constexpr uint16_t kFocalPlaneX = 41486;
    constexpr uint16_t kFocalPlaneY = 41487;
    for (const auto& [id, factor] : {std::pair(kFocalPlaneX, factors.x), std::pair(kFocalPlaneY, factors.y)}) {
        const double density = numberOf(exif.photo, id);
        if (density > 0 && factor != 1) exif.photo[id] = Tag::ofNumbers(Tag::Rational, {density * factor});
    }
}

int Metadata::takeOrientation() {
    int needed = std::exchange(orientation, 0);
    const int inXmp = takeXmpOrientation(xmp);
    if (needed == 0) needed = inXmp;
    if (needed < 2 || needed > 8) return 1;
    if (needed >= 5 && resolution) std::swap(resolution->pixels.x, resolution->pixels.y);
    if (needed >= 5 && png.pixelSize) std::swap(png.pixelSize->value.x, png.pixelSize->value.y);
    if (std::exchange(png.offset, {})) unread.emplace_back("the offset of the unturned image");
    if (!std::exchange(georeference, {}).empty()) unread.emplace_back("the georeferencing of the unturned image");
    return needed;
}

}  // namespace app
