#include "pixels/regions.hpp"

#include <charconv>

namespace cv::gpuproc::pixels {
namespace {

std::string nameOfEntry(const char* list, size_t index) {
    constexpr int kMostDigits = 20;
    char suffix[kMostDigits + 2] = "[";
    char* end = std::to_chars(suffix + 1, suffix + 1 + kMostDigits, index).ptr;
    *end++ = ']';
    return std::string(list).append(suffix, end - suffix);
}

void requireCrop(const Rect& crop, size_t index, Size image) {
    if (crop.empty() || crop.x < 0 || crop.y < 0 || crop.width > image.width - crop.x ||
        crop.height > image.height - crop.y) {
        refuse("crops[", index, "] is ", crop, ", but must be at least 1x1 and lie within ", sizeText(image));
    }
}

}  // namespace

Regions::Regions(Operation& operation, const InputList& images, const char* listName, const Accepts& accepts)
    : listName_(listName) {
    frames_.reserve(images.size());
    for (size_t index = 0; index < images.size(); ++index) {
        frames_.emplace_back(operation.input(images[index], nameOfEntry(listName, index), accepts));
    }
    requireOneType();
}

Regions::Regions(Operation& operation, const std::vector<VideoFrame>& frames, const char* listName)
    : listName_(listName) {
    frames_.reserve(frames.size());
    for (const VideoFrame& frame : frames)
        frames_.emplace_back(operation, frame, nameOfEntry(listName, frames_.size()));
    requireOneType();
}

Regions::Regions(Operation& operation, const VideoFrame& frame, const char* name)
    : listName_(name), frames_{{operation, frame, name}} {}

void Regions::requireOneType() const {
    for (size_t index = 1; index < frames_.size(); ++index) {
        if (frames_[index].type() == type()) continue;
        refuse(nameOfEntry(listName_, index), " gives ", typeText(frames_[index].type()), ", but ",
               nameOfEntry(listName_, 0), " gives ", typeText(type()), " and all must have one type");
    }
}

void Regions::choose(const std::vector<Rect>& crops, EmptyCrops empty) {
    if (frames_.empty()) refuse(listName_, " is empty, but must hold at least one image");
    if (!crops.empty() && frames_.size() != 1 && crops.size() != frames_.size()) {
        refuse("crops has ", crops.size(), " entries, but must have one for each of the ", frames_.size(), ' ',
               listName_);
    }
    regions_.resize(crops.empty() ? frames_.size() : crops.size());
    for (size_t index = 0; index < regions_.size(); ++index) {
        const int frame = frames_.size() == 1 ? 0 : int(index);
        const Rect rect = crops.empty() ? Rect({}, frames_[frame].size()) : crops[index];
        if (!rect.empty() || empty == EmptyCrops::Refused) requireCrop(rect, index, frames_[frame].size());
        regions_[index] = {frame, rect.empty() ? Rect() : rect};
    }
}

void Regions::choose(const std::vector<BlobRegion>& regions) {
    regions_ = regions;
    for (size_t index = 0; index < regions.size(); ++index) {
        auto& [frame, rect] = regions_[index];
        if (frame < 0 || size_t(frame) >= frames_.size()) {
            refuse("regions[", index, "] names frame ", frame, ", but ", listName_, " has ", frames_.size(),
                   " entries");
        }
        if (rect.empty()) {
            rect = {};
        } else if (!isImageSize(rect.size()) || std::min(rect.x, rect.y) < -kMaxSide ||
                   std::max(rect.x, rect.y) > kMaxSide) {
            refuse("regions[", index, "] is ", rect, ", but must have an image's size, and start within ", kMaxSide,
                   " pixels of its frame's corner");
        }
    }
}

std::vector<Source> Regions::read(Stage& stage) const {
    std::vector<int> firstUse(frames_.size(), -1);
    std::vector<Source> sources;
    sources.reserve(size());
    for (const auto& [frame, rect] : regions_) {
        Source source = firstUse[frame] < 0 ? frames_[frame].read(stage) : sources[firstUse[frame]];
        if (firstUse[frame] < 0) firstUse[frame] = int(sources.size());
        source.left = rect.x;
        source.top = rect.y;
        source.width = rect.width;
        source.height = rect.height;
        sources.push_back(source);
    }
    return sources;
}

}  // namespace cv::gpuproc::pixels
