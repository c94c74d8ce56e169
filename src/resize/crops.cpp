#include "resize/crops.hpp"

namespace cv::gpuproc::resizing {
namespace {

void requireCrop(const Rect& crop, size_t index, Size image) {
    if (crop.empty() || crop.x < 0 || crop.y < 0 || crop.width > image.width - crop.x ||
        crop.height > image.height - crop.y) {
        refuse("crops[", index, "] is ", crop, ", but must be at least 1x1 and lie within ", sizeText(image));
    }
}

void requireSameType(const Array& image, const Array& first) {
    if (image.type() != first.type()) {
        refuse(image.name, " is ", typeText(image.type()), ", but ", first.name, " is ", typeText(first.type()),
               " and all must have one type");
    }
}

}  // namespace

Crops::Crops(Operation& operation, const InputList& images, const std::vector<Rect>& crops, const Accepts& accepts)
    : rects_(crops) {
    if (images.size() == 0) refuse("images is empty, but must hold at least one image");
    if (!crops.empty() && images.size() != 1 && crops.size() != images.size()) {
        refuse("crops has ", crops.size(), " entries, but must have one for each of the ", images.size(), " images");
    }
    for (size_t index = 0; index < images.size(); ++index) {
        images_.push_back(&operation.input(images[index], "images[" + std::to_string(index) + ']', accepts));
        requireSameType(*images_.back(), *images_.front());
        if (crops.empty()) rects_.emplace_back(Point(), images_.back()->size());
    }
    for (size_t index = 0; index < crops.size(); ++index) {
        requireCrop(crops[index], index, images_[images_.size() == 1 ? 0 : index]->size());
    }
}

std::vector<View> Crops::read(Stage& stage) const {
    std::vector<View> views;
    views.reserve(size());
    View image;
    for (const Rect& rect : rects_) {
        if (views.size() < images_.size()) image = stage.read(*images_[views.size()]);
        views.push_back(image.crop(rect.x, rect.y, rect.width, rect.height));
    }
    return views;
}

}  // namespace cv::gpuproc::resizing
