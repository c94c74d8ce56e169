// The inputs of running-dft as one record in time: images and stacks, videos, or raw frames.
#pragma once

#include <functional>

#include "files/reader.hpp"
#include "program/arguments.hpp"

namespace app {

/// Takes `count` frames, one below the other.
using FrameSink = std::function<void(Image frames, int count)>;

/// A file's pages as a record in time.
struct Record {
    Series series;
    size_t time;

    Record(const Layout& layout, bool isOneOfMany, Notes& notes);

    /// Each channel and slice is a record of its own.
    std::vector<Run> runs() const { return runsAlong(series, time); }
};

class FrameFiles {
public:
    /// Takes IN, --raw and --raw-depth. It opens no file yet.
    explicit FrameFiles(const Arguments& arguments);

    /// Returns the first file's layout; a video or raw frames count as one page.
    Layout layout();
    Record record(Notes& notes);

    bool hasFrameRate() const;
    /// Throws unless all videos have the same.
    double secondsPerFrame() const;

    /// Returns the length of the record, for which it opens every file. That of a pipe is unknown.
    std::optional<size_t> countFrames();
    /// Returns the number of frames in all runs for the progress bar, or 0 where that would take long to learn.
    size_t guessFrames();

    /// Streams one of the record's `runCount` runs.
    void stream(size_t run, size_t runCount, const FrameSink& sink, Notes& notes);

private:
    struct RawFormat {
        cv::Size size;
        const SampleType* type;

        size_t frameBytes() const { return size_t(type->bits / 8) * size.width * size.height; }
    };

    bool holdsImages(const std::filesystem::path& file) const;
    /// The first file is kept open, since it may be a pipe. Later ones are opened in `later`.
    ImageReader& open(const std::filesystem::path& file, std::optional<ImageReader>& later);
    void streamRaw(const std::filesystem::path& path, const FrameSink& sink) const;

    std::vector<std::filesystem::path> files_;
    std::optional<RawFormat> raw_;
    std::optional<ImageReader> first_;
};

}  // namespace app
