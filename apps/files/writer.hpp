#pragma once

#include <optional>

#include "files/formats.hpp"
#include "files/tiff/tiff_writer.hpp"

namespace app {

struct WriteOptions {
    bool replace = false;
    std::optional<int> quality = {};  ///< Of JPEG and WebP, from 1 to 100. Without it JPEG has 95 and WebP is lossless.
    std::optional<Compression> compression = {};  ///< Of TIFF. Without it each page keeps its own.
    /// Leaves out the metadata. Axes, alpha, palette and no-data value are the pixels' own, and stay.
    bool strip = false;
};

/// Writes an image file page by page, in the format of its extension. Nothing appears before commit().
class ImageWriter {
public:
    ImageWriter(const fs::path& path, Layout layout, const WriteOptions& options);

    /// Does as WriteOptions::strip, before any page is written. Returns whether that loses anything of a first page's.
    bool leaveOutMetadata(const Metadata& metadata = {});

    /// Whether a page may come in portions: from the top down, and all of one height but the last.
    bool takesPortions() const { return tiff_ && options_.compression != Compression::Group4; }

    /// Takes the pages in any order, and refuses one that the format cannot hold.
    void write(int page, Image image);
    /// Returns the notes on what the file could not keep.
    const Notes& commit();

private:
    const Format& format_;
    Layout layout_;
    WriteOptions options_;
    PendingFile file_;
    std::optional<TiffWriter> tiff_;
    Notes notes_;
};

/// Describes a picture in OpenCV's order, BGR, for an ImageWriter.
Image imageOfPicture(const cv::Mat& picture);

void writePicture(const fs::path& path, const cv::Mat& picture, const WriteOptions& options);

}  // namespace app
