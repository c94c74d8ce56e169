#pragma once

#include <filesystem>
#include <string>

#include <opencv2/core/mat.hpp>

namespace app {

/// A kind of image file, and what it can hold.
struct Format {
    enum class Depths { Bit, Byte, Word, Any };  ///< Each holds those before it too.

    const char* extension;  ///< In lower case, without the dot.
    const char* name;
    Depths depths;
    bool color;
    bool alpha;
    int maxSide;

    bool isTiff() const { return depths == Depths::Any; }
    bool holds(int depth) const { return depth == CV_8U || depths >= (depth == CV_16U ? Depths::Word : Depths::Any); }
};

/// Returns the format that a file's extension names, in either case, or null.
const Format* findFormat(const std::filesystem::path& file);

/// As findFormat, but throws UsageError.
const Format& formatOf(const std::filesystem::path& file);

/// Throws an error that names the way out if writing so many such pages would lose anything.
void requireFits(const Format& format, const cv::Mat& page, int pageCount);

}  // namespace app
