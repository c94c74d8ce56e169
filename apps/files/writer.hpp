#pragma once

#include <optional>

#include "files/formats.hpp"
#include "files/tiff.hpp"

namespace app {

struct WriteOptions {
    bool replace = false;
    std::optional<int> quality;  ///< Of JPEG and WebP, from 1 to 100. Without it JPEG has 95 and WebP is lossless.
};

/// Writes an image file page by page, in the format of its extension. Nothing appears before commit().
class ImageWriter {
public:
    ImageWriter(const fs::path& path, int pageCount, const WriteOptions& options);

    /// Refuses a page that the format cannot hold.
    void write(const cv::Mat& page, bool premultiplied = false);
    void commit();

private:
    const Format& format_;
    int pageCount_;
    std::optional<int> quality_;
    PendingFile file_;
    std::optional<TiffWriter> tiff_;
};

void writeImage(const fs::path& path, const cv::Mat& image, const WriteOptions& options);

}  // namespace app
