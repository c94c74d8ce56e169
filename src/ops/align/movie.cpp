#include "ops/align/movie.hpp"

#include <cstring>

#include "core/errors.hpp"
#include "ops/align/running_mean.hpp"
#include "ops/align/study.hpp"

namespace cv::gpuproc::ops::align {
namespace {

bool areSame(const Mat1f& one, const Mat1f& other) {
    return std::memcmp(one.data, other.data, one.total() * sizeof(float)) == 0;
}

Mat1f standardised(const Mat1f& image) {
    Scalar average;
    Scalar deviation;
    meanStdDev(image, average, deviation, isPresent(image));
    Mat1f values = (image - average[0]) / (deviation[0] + FLT_MIN);
    patchNaNs(values);
    return values;
}

}  // namespace

Movie::Movie(int count, const std::function<Mat(int)>& read, const AlignOptions& options, const SeriesOptions& series)
    : count_(count), read_(read), options_(options), series_(series) {
    const Mat first = read(0);
    size_ = inspect(first, "frame 0", kFrames).size();
    setup_.emplace(size_, options);
    // More would gain little, and large frames have enough signal with fewer.
    constexpr int kMostKept = 48;
    constexpr int kKeptPixels = 1 << 24;
    const int kept = lesser(clamped(kKeptPixels / size_.area(), 2, kMostKept), count);
    sample_[0] = flatten(first, "frame 0", options.channel);
    for (int i = 1; i < kept; ++i) {
        const int index = int(int64_t{i} * (count - 1) / (kept - 1));
        sample_.emplace(index, frame(index));
    }
    if (series.anchor == Anchor::Mean) reference_ = mostTypical();
    if (!series.reference.empty()) addReference(series.reference);
    studySample();
}

Movie Movie::withReference(int index) const {
    Movie other = *this;
    other.sample_[other.reference_ = index] = frame(index);
    other.setup_.emplace(size_, options_);
    other.studySample();
    return other;
}

void Movie::studySample() {
    std::vector<Mat1f> others;
    for (const auto& [index, frame] : sample_) {
        if (index != reference_) others.push_back(frame);
    }
    study(*setup_, sample_[reference_], others);
}

Mat1f Movie::frame(int index) const {
    const auto found = sample_.find(index);
    return found != sample_.end() ? found->second : flatten(read_(index), text("frame ", index), options_.channel);
}

bool Movie::isReference(const Mat1f& frame) const { return areSame(frame, sample_.at(reference_)); }

void Movie::report(double shareDone) const {
    if (series_.progress && !series_.progress(cvFloor(shareDone * count_), count_)) throw Cancelled();
}

Mat1f Movie::flatten(const Mat& pixels, const std::string& name, std::optional<int> channel) const {
    if (inspect(pixels, name, kFrames).size() != size_)
        refuse(name, " is ", sizeText(pixels.size()), "; it must have the size of frame 0, ", sizeText(size_));
    requireChannel(channel, pixels.channels(), name.c_str());
    return flattened(pixels, options_.slices, {channel});
}

void Movie::addReference(const Mat& pixels) {
    const Mat1f given = flatten(pixels, "series.reference", pixels.channels() > 1 ? options_.channel : std::nullopt);
    for (const auto& [index, frame] : sample_) {
        reference_ = index;
        if (areSame(frame, given)) return;
    }
    sample_[reference_ = -1] = given;
}

/// The frame that is most like the sample's mean is neither blank nor far out.
int Movie::mostTypical() const {
    RunningMean all(size_);
    for (const auto& [index, frame] : sample_) all.add(frame);
    const Mat1f average = standardised(all.mean());
    std::pair<double, int> best = {-HUGE_VAL, 0};
    for (const auto& [index, frame] : sample_) best = std::max(best, {average.dot(standardised(frame)), index});
    return best.second;
}

}  // namespace cv::gpuproc::ops::align
