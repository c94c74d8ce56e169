#pragma once

#include <charconv>
#include <sstream>
#include <string>
#include <string_view>

#include <opencv2/core.hpp>

namespace app {

template <class... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    (out << ... << parts);
    return out.str();
}

/// Returns the fewest digits that read back as the same number.
inline std::string exactText(double number) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

inline std::string sizeText(cv::Size size) { return text(size.width, 'x', size.height); }

inline bool startsWith(std::string_view whole, std::string_view start) {
    return whole.substr(0, start.size()) == start;
}

/// Changes only ASCII letters.
inline std::string lowerCase(std::string_view given) {
    std::string lower(given);
    for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return lower;
}

inline std::string utf8OfLatin1(std::string_view latin1) {
    std::string utf8;
    for (const uchar letter : latin1) {
        if (letter >= 0x80) utf8 += char(0xc0 | letter >> 6);
        utf8 += char(letter >= 0x80 ? letter & 0xbf : letter);
    }
    return utf8;
}

/// "a, b, c".
template <class Items>
std::string joined(const Items& items) {
    std::string list;
    for (const auto& item : items) list += text(list.empty() ? "" : ", ", item);
    return list;
}

/// "1 file", "2 files".
inline std::string counted(size_t count, const char* noun) { return text(count, ' ', noun, count == 1 ? "" : "s"); }

/// Returns an error's cause, without OpenCV's source file and line.
inline std::string describe(const std::exception& error) {
    if (const auto* fromOpenCv = dynamic_cast<const cv::Exception*>(&error)) return fromOpenCv->err;
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

}  // namespace app
