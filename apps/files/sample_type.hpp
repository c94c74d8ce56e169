#pragma once

#include <opencv2/core/mat.hpp>

namespace app {

/// A kind of number that files store. OpenCV lacks some, or cannot compute with them, so they are held in wider depths.
struct SampleType {
    enum Kind { Unsigned = 1, Signed, Float };  ///< Numbered as in TIFF.

    const char* name;  ///< As --depth spells it.
    const char* omeName;
    Kind kind;
    int bits;
    int depth;  ///< Of the cv::Mat that holds it.
    double least;
    double most;
    /// Convert `count` values between a file's little-endian bytes and `depth`. What is stored must be in range.
    void (*load)(const uchar* from, uchar* to, size_t count);
    void (*store)(const uchar* from, uchar* to, size_t count);

    double white() const { return kind == Float ? 1 : most; }
    bool holds(double value) const;
};

/// Returns null where there is none.
const SampleType* findSampleType(int kind, int bits);

/// Returns the type that an OpenCV depth is.
const SampleType& sampleTypeOf(int depth);

}  // namespace app
