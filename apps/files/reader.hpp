#pragma once

#include <optional>

#include "files/tiff.hpp"
#include "text/text.hpp"

namespace app {

/// Reads an image file page by page: upright, at its own depth, with its own channels. Palettes become colour, and
/// fewer than 8 bits become 8. Errors give the cause and leave naming the file to the caller.
class ImageReader {
public:
    explicit ImageReader(const fs::path& path);

    int pageCount() const { return tiff_ ? tiff_->pageCount() : 1; }
    cv::Mat read() { return tiff_ ? tiff_->read() : std::move(image_); }

    /// Reads all pages, which must be alike, into one image, each below the one before.
    cv::Mat readStack();

    /// Tells whether the colours of the latest page are multiplied by its alpha.
    bool premultiplied() const { return tiff_ && tiff_->premultiplied(); }

private:
    std::optional<TiffReader> tiff_;
    cv::Mat image_;
};

struct Stack {
    cv::Mat image;
    int pages = 1;
};

/// Reads all pages of a file that a flag names. Its errors name the file.
Stack readStack(const fs::path& path);

/// Returns what `read` returns, and puts the file's name before any error.
template <class Read>
auto namingFile(const fs::path& path, const Read& read) {
    try {
        return read();
    } catch (const std::exception& error) {
        throw std::runtime_error(path.string() + ": " + describe(error));
    }
}

/// Stops OpenCV from printing about failures that the programs report themselves.
void silenceOpenCv();

}  // namespace app
