#pragma once

#include <vector>

#include "core/operation.hpp"

namespace cv::gpuproc::resizing {

/// The checked inputs of a batch: whole images, a crop of each, or many crops of one.
class Crops {
public:
    Crops(Operation& operation, const InputList& images, const std::vector<Rect>& crops, const Accepts& accepts);

    size_t size() const { return rects_.size(); }
    int type() const { return images_.front()->type(); }
    const Rect& operator[](size_t index) const { return rects_[index]; }

    std::vector<View> read(Stage& stage) const;

private:
    std::vector<const Array*> images_;
    std::vector<Rect> rects_;
};

}  // namespace cv::gpuproc::resizing
