#pragma once

#include <map>

#include "ops/align/setup.hpp"

namespace cv::gpuproc::ops::align {

/// The frames of findMotions(), checked and flattened. Some are kept as a sample, from which the setup is made. It uses
/// the constructor's arguments for as long as it lives.
class Movie {
public:
    Movie(int count, const std::function<Mat(int)>& read, const AlignOptions& options, const SeriesOptions& series);

    /// Returns the same movie with another of its frames as the reference.
    Movie withReference(int index) const;

    int count() const { return count_; }
    const AlignSetup& setup() const { return *setup_; }
    Mat1f frame(int index) const;

    /// By their indices. The reference is among them, with -1 if it is none of the frames.
    const std::map<int, Mat1f>& sample() const { return sample_; }
    int reference() const { return reference_; }
    bool isReference(const Mat1f& frame) const;

    void report(double shareDone) const;

private:
    Mat1f flatten(const Mat& pixels, const std::string& name, std::optional<int> channel) const;
    void addReference(const Mat& pixels);
    void studySample();
    int mostTypical() const;

    int count_;
    const std::function<Mat(int)>& read_;
    const AlignOptions& options_;
    const SeriesOptions& series_;
    Size size_;
    std::optional<AlignSetup> setup_;
    std::map<int, Mat1f> sample_;
    int reference_ = 0;
};

}  // namespace cv::gpuproc::ops::align
