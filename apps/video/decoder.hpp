// What the program and its video module share. OpenCV's videoio loads a hundred more libraries, which doubles the time
// that a program takes to start. So it is linked into a module, which is loaded only when a video is read.
#pragma once

#include <opencv2/core/mat.hpp>

namespace app {

class VideoDecoder {
public:
    virtual ~VideoDecoder() = default;

    /// Gives the next frame as BGR, or returns false at the end.
    virtual bool read(cv::Mat& frame) = 0;
    virtual bool skip() = 0;

    /// These two are what the file states or its length suggests, or 0.
    virtual double framesPerSecond() const = 0;
    virtual double statedFrames() const = 0;
};

}  // namespace app

/// The module's entry. The caller owns the result, which is null if the file is no video.
extern "C" CV_EXPORTS app::VideoDecoder* gpuprocOpenVideo(const char* path);
