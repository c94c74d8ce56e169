// TIFF through libtiff, a page at a time. imgcodecs holds all pages in memory, loses or premultiplies alpha,
// and stores float colour images lossily.
#pragma once

#include <memory>

#include <opencv2/core/mat.hpp>

#include "files/pending_file.hpp"

struct tiff;

namespace app {

using TiffHandle = std::unique_ptr<tiff, void (*)(tiff*)>;

class TiffReader {
public:
    explicit TiffReader(const fs::path& path);

    int pageCount() const { return pageCount_; }

    /// Returns the next page, upright.
    cv::Mat read();

    /// Tells whether the colours of the latest page are multiplied by its alpha.
    bool premultiplied() const;

private:
    TiffHandle tiff_;
    int pageCount_ = 0;
    int pagesRead_ = 0;
};

class TiffWriter {
public:
    /// `expectedBytes` decides between classic TIFF, which more programs read, and BigTIFF.
    TiffWriter(const PendingFile& file, double expectedBytes);

    void write(const cv::Mat& page, bool premultiplied);

private:
    const PendingFile& file_;
    TiffHandle tiff_;
};

}  // namespace app
