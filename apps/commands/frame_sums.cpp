#include "commands/frame_sums.hpp"

#include <stdexcept>

#include "files/holes.hpp"
#include "files/pixels.hpp"
#include "text/text.hpp"

namespace app {

void FrameSums::add(Image frames, int count) {
    constexpr int kBandsAtOnce = 4;
    frames.resolvePalette();
    frames.dropAlpha();
    const cv::Mat holes = findHoles(frames);
    cv::Mat values = withHolesSet(std::exchange(frames.pixels, {}), holes, 0);
    if (values.depth() == CV_64F || values.depth() == CV_32S) values = converted(values, CV_32F);
    const bool isFirst = sums_.empty();
    if (isFirst) {
        description_ = frames;
        bands_ = values.channels();
    }
    if (values.channels() != bands_) {
        throw std::runtime_error(
            text("a frame has ", counted(values.channels(), "band"), ", but the first has ", bands_));
    }
    for (int band = 0; band < bands_; band += kBandsAtOnce) {
        const cv::Mat some = selectBands(values, {band, std::min(band + kBandsAtOnce, bands_)});
        if (isFirst) sums_.push_back(make_({some.cols, some.rows / count}, some.channels()));
        cv::gpuproc::RunningDft& sums = sums_[band / kBandsAtOnce];
        count == 1 ? sums.add(some) : sums.addStack(some, count);
    }
    if (holes.empty()) return;
    holes_ = holes_.empty() ? holes : holes_ | holes;
    if (!description_.samples.noData) description_.samples.noData = frames.samples.noData;
}

std::array<Image, 2> FrameSums::read(int index, bool polar) const {
    std::array<std::vector<cv::Mat>, 2> parts;
    for (const cv::gpuproc::RunningDft& sums : sums_) {
        cv::Mat& one = parts[0].emplace_back();
        cv::Mat& other = parts[1].emplace_back();
        polar ? sums.readPolar(index, one, other) : sums.read(index, one, other);
    }
    Image field = description_;
    field.samples = {};
    field.samples.type = &sampleTypeOf(CV_32F);
    field.samples.color = description_.samples.color;
    if (const auto marker = description_.samples.noData)
        field.samples.noData = field.samples.type->holds(*marker) ? *marker : NAN;
    field.metadata.hasSameUnits = false;
    field.storage.predicts = false;
    std::array<Image, 2> fields = {field, field};
    for (size_t part = 0; part < fields.size(); ++part) {
        fields[part].pixels = merged(parts[part]);
        markHoles(fields[part], holes_);
    }
    return fields;
}

const cv::gpuproc::RunningDft& FrameSums::first() const {
    if (sums_.empty()) throw std::runtime_error("the input holds no frames");
    return sums_[0];
}

}  // namespace app
