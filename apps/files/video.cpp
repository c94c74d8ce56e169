#include "files/video.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>

#include <dlfcn.h>

#include "files/pixels.hpp"
#include "text/text.hpp"

namespace app {
namespace {

/// The module lies in the program's run path, beside the library. It is never unloaded.
decltype(&gpuprocOpenVideo) loadModule() {
    void* module = dlopen("libgpuproc_video.so", RTLD_LAZY);
    void* entry = module != nullptr ? dlsym(module, "gpuprocOpenVideo") : nullptr;
    if (entry == nullptr) {
        throw std::runtime_error(text("videos need a build with OpenCV's videoio (", dlerror(),
                                      "); without one, decode it with ffmpeg and use --raw"));
    }
    return reinterpret_cast<decltype(&gpuprocOpenVideo)>(entry);
}

}  // namespace

bool isVideo(const std::filesystem::path& file) {
    constexpr std::array kExtensions = {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv",  ".mov", ".mp4", ".mpeg",
                                        ".mpg", ".mts", ".mxf", ".ogv",  ".ts",  ".webm", ".wmv", ".y4m"};
    return std::find(kExtensions.begin(), kExtensions.end(), lowerCase(file.extension().string())) != kExtensions.end();
}

VideoReader::VideoReader(const std::filesystem::path& file) {
    if (!std::ifstream(file)) throw std::system_error(errno, std::generic_category(), "cannot read");
    // An absolute path cannot be taken for a URL.
    decoder_.reset(loadModule()(std::filesystem::absolute(file).c_str()));
    if (!decoder_) throw std::runtime_error("it is damaged, or no video that OpenCV's videoio can decode");
}

std::optional<Image> VideoReader::read(Notes& notes) {
    cv::Mat frame;
    if (decoder_->read(frame)) {
        ++framesRead_;
        return Image::plain(swapRedAndBlue(frame));
    }
    // An estimate from the duration may be one too many.
    if (decoder_->statedFrames() > static_cast<double>(framesRead_ + 1)) {
        notes.add(text("warning: ", counted(framesRead_, "frame"), " could be decoded, where the video's header gives ",
                       std::llround(decoder_->statedFrames()), "; it may be cut off, or have an uneven frame rate"));
    }
    return std::nullopt;
}

size_t VideoReader::countFrames() {
    while (decoder_->skip()) ++framesRead_;
    return framesRead_;
}

double VideoReader::secondsPerFrame() const {
    const double rate = decoder_->framesPerSecond();
    if (!(rate > 0 && std::isfinite(rate))) throw std::runtime_error("it states no frame rate; give --dt");
    return 1 / rate;
}

}  // namespace app
