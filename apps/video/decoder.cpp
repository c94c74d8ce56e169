#include "video/decoder.hpp"

#include <memory>

#include <opencv2/videoio.hpp>

namespace {

struct Decoder : app::VideoDecoder {
    bool read(cv::Mat& frame) override { return capture.read(frame); }
    bool skip() override { return capture.grab(); }
    double framesPerSecond() const override { return capture.get(cv::CAP_PROP_FPS); }
    double statedFrames() const override { return capture.get(cv::CAP_PROP_FRAME_COUNT); }

    cv::VideoCapture capture;
};

}  // namespace

app::VideoDecoder* gpuprocOpenVideo(const char* path) {
    auto decoder = std::make_unique<Decoder>();
    // Other back ends would take a name for a pipeline, a camera or a pattern of numbered images.
    for (const int backend : {cv::CAP_FFMPEG, cv::CAP_OPENCV_MJPEG}) {
        if (decoder->capture.open(path, backend)) return decoder.release();
    }
    return nullptr;
}
