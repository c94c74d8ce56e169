#pragma once

#include <atomic>

#include "files/reader.hpp"
#include "viewer/state.hpp"

namespace app {

/// What a state does to the image, ready to be shown.
struct Rendering {
    Mode mode = Mode::Filter;
    Panel result;
    Panel detail;
    std::string status;  ///< What the command would print, or why it would fail.
};

/// The image that the viewer has open: one page of its file.
class Document {
public:
    Document(fs::path path, gp::Backend backend);

    const fs::path& path() const { return path_; }
    const Image& image() const { return image_; }
    /// Returns the image as shownPixels() gives it.
    const cv::Mat& shown() const { return shown_; }
    const cv::Mat& spectrum() const { return spectrum_; }
    gp::Backend backend() const { return backend_; }

    /// Such as "page 3 of 20, channel 1 of 2", or nothing for a single page.
    std::string pageText() const;
    /// Moves on through the slices and times of this channel, and through the channels, as far as there are any.
    void turn(int pages, int channels);

    /// Runs the state's command on the whole image. Long work stops once `cancelled` is set. One call at a time.
    Rendering render(const ViewerState& state, const std::atomic<bool>& cancelled) const;

    /// Returns a name in the current folder that is free, in a format that loses nothing.
    fs::path unusedName(Mode mode) const;

    /// Writes the full-size result by running the state's command, and returns that command for a shell.
    std::string save(const ViewerState& state, const fs::path& output, bool replace) const;

private:
    void load(int page);
    Operation operationOf(const ViewerState& state, const std::atomic<bool>& cancelled) const;
    Panel lessFirstFrame(const Image& result) const;

    fs::path path_;
    gp::Backend backend_;
    ImageReader reader_;
    int page_ = 0;
    Image image_;
    cv::Mat shown_;
    cv::Mat spectrum_;
    mutable FoundPsfs foundPsfs_;  // so that moving a slider does not start the search again
    mutable std::pair<std::string, Operation::Apply>
        surveyed_;  // by its flags, so that turning a page measures nothing
};

}  // namespace app
