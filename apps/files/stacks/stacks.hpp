// The conventions by which a TIFF's first page describes a stack. Each has a reader, and a writer that corrects the
// description for the pages as they are now.
#pragma once

#include <filesystem>

#include "files/image.hpp"
#include "files/layout.hpp"

namespace app {

/// A page of a series as it is written, without its pixels.
struct SeriesSample {
    cv::Size size;
    int bands;
    const SampleType* type;
    cv::Point2d zoom;
    cv::Matx23d moved;
    bool hasSameUnits;
    bool hasPlanes;
    double largest;  ///< The greatest magnitude of the series' integers, which only OME needs.

    bool hasMoved() const { return moved != cv::Matx23d::eye(); }
};

inline constexpr uint16_t kImageJByteCounts = 50838;
inline constexpr uint16_t kImageJBlocks = 50839;

bool isImageJ(const std::string& description);
Layout readImageJ(const Tags& first, bool bigEndian);
Tags writeImageJ(const Layout& layout, const SeriesSample& sample, Notes& notes);

bool isOme(const std::string& description);
/// OME gives each page of the layout the number of its directory, since they may come in any order. Images and planes
/// that lie in other files are left out. A description that makes no sense gives no series. One that only names the
/// file with the real description, a companion or another TIFF, is followed there.
std::optional<Layout> readOme(const std::string& description, const std::filesystem::path& file, int directories,
                              std::vector<int>& order, Notes& notes);
std::string writeOme(const Layout& layout, const std::vector<SeriesSample>& samples, Notes& notes);

/// ScanImage's settings lie in tags that are copied with each page, so its stacks are written as plain ones.
bool isScanImage(const Tags& page);
/// Takes the tags of the first two pages, or of the only one twice.
Layout readScanImage(const Tags& first, const Tags& second, int pages, Notes& notes);

/// Unless told so, tifffile takes the last axis of a picture with several bands for its width.
inline constexpr const char* kBandsLast = "save it with Y and X last, or give tifffile planarconfig='contig' for bands";

/// tifffile's JSON. `pageValues` is the number of samples in a page.
std::optional<Layout> readShaped(const std::string& description, double pageValues);
std::string writeShaped(const Layout& layout, const SeriesSample& sample);

}  // namespace app
