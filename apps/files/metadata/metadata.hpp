#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <opencv2/core/types.hpp>

#include "files/metadata/png_facts.hpp"
#include "files/metadata/tags.hpp"

namespace app {

struct Resolution {
    enum Unit { None = 1, Inch, Centimetre };  ///< Numbered as in TIFF. ImageJ names its unit elsewhere.

    cv::Point2d pixels;  ///< To a unit.
    Unit unit = None;

    /// Returns nothing for values that say nothing: zeros, or square pixels of no known size.
    static std::optional<Resolution> of(cv::Point2d pixels, Unit unit);
    /// PNG and BMP count whole pixels to a metre. That is how they say 300 dpi too, which this gives back.
    static std::optional<Resolution> ofMetre(cv::Point2d pixels);
    /// Without a unit only the ratio counts, and the larger side is 10,000.
    cv::Point2d perMetreOrRatio() const;
};

/// EXIF's directories. `main` is also a TIFF page's description, camera, author and so on.
struct Exif {
    Tags main;
    Tags photo;
    Tags gps;
    Tags interoperability;
    bool bigEndian = false;  ///< Kept, because a camera maker's note depends on it.

    /// The name of the program that wrote the file is not worth a block of its own, or a note.
    bool empty() const {
        constexpr uint16_t kSoftware = 305;
        return main.size() == main.count(kSoftware) && photo.empty() && gps.empty();
    }
};

/// What a file says about a page besides its samples, in a form that no one format owns.
struct Metadata {
    using Named = std::pair<std::string, std::string>;

    std::string profile;  ///< ICC.
    Exif exif;
    std::string xmp;
    std::string iptc;
    /// PNG's keywords, in Latin-1, with their texts. A JPEG's or a GIF's is "Comment", and states no encoding.
    std::vector<Named> texts;
    PngFacts png;
    std::optional<Resolution> resolution;
    Tags georeference;                ///< GeoTIFF's and GDAL's tags.
    int orientation = 0;              ///< As in EXIF, from 1 to 8, or 0 if none is given. Readers apply it.
    std::vector<std::string> unread;  ///< What the file holds besides, for a note when the page is written.

    /// How the page differs from the one that was read. A stack's description is corrected by these.
    cv::Point2d zoom = {1, 1};
    cv::Matx23d moved = cv::Matx23d::eye();  ///< As PixelMap::matrix.
    bool hasSameUnits = true;

    bool empty() const;
    /// Returns a pixel's height over its width, if its size is stated.
    std::optional<double> pixelAspect() const;

    /// Corrects the densities of pixels, for a resize by these factors. Image::move() sees to their place.
    void resize(cv::Point2d factors);

    /// Returns the orientation that the pixels need, and corrects the rest for their being turned so.
    int takeOrientation();
};

}  // namespace app
