#pragma once

#include <filesystem>
#include <memory>

#include "files/image.hpp"
#include "text/notes.hpp"
#include "video/decoder.hpp"

namespace app {

/// Tells by the extension.
bool isVideo(const std::filesystem::path& file);

/// A video file's frames, in order.
class VideoReader {
public:
    explicit VideoReader(const std::filesystem::path& file);

    /// Returns the next frame as 8-bit RGB. At the end, it notes if frames were missing.
    std::optional<Image> read(Notes& notes);

    /// Uses up the frames. Many formats state only an estimate of their number.
    size_t countFrames();

    /// Throws if the file has no frame rate.
    double secondsPerFrame() const;

private:
    std::unique_ptr<VideoDecoder> decoder_;
    size_t framesRead_ = 0;
};

}  // namespace app
