// Directories of tags, the structure that TIFF and EXIF share, copied value for value. libtiff cannot do that: it
// rounds fractions, knows one length for each tag, and so drops what ImageJ and cameras write.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

namespace app {

struct Tag {
    enum Type : uint16_t { Byte = 1, Ascii = 2, Short = 3, Long = 4, Rational = 5, Raw = 7, Double = 12, Long8 = 16 };

    uint16_t type = Raw;
    std::string bytes;      ///< The values, little-endian.
    uint64_t offset = 0;    ///< Where the values lay in their file.
    bool isPlaced = false;  ///< They lie there in the output too, so appendDirectory() only points to them.

    static Tag ofText(const std::string& text) { return {Ascii, text + '\0'}; }
    static Tag ofNumbers(Type type, const std::vector<double>& numbers);

    size_t count() const;
    std::string text() const { return bytes.substr(0, bytes.find('\0')); }
    /// Returns nothing for a type that has no name above.
    std::vector<double> numbers() const;
};

using Tags = std::map<uint16_t, Tag>;

/// These give nothing, or `fallback`, where the tag is absent.
std::vector<double> numbersOf(const Tags& tags, uint16_t id);
double numberOf(const Tags& tags, uint16_t id, double fallback = 0);
std::string textOf(const Tags& tags, uint16_t id);
std::string bytesOf(const Tags& tags, uint16_t id);

/// Reverses the bytes of each value of this width.
void swapBytes(char* values, size_t size, size_t width);

struct TagEncoding {
    bool bigEndian = false;
    bool wide = false;  ///< BigTIFF, whose offsets have 64 bits.

    size_t offsetBytes() const { return wide ? 8 : 4; }
    Tag offsets(const std::vector<double>& values) const {
        return Tag::ofNumbers(wide ? Tag::Long8 : Tag::Long, values);
    }
    std::string number(uint64_t value, size_t width) const;
    std::string header(uint64_t firstDirectory) const;
};

struct Directory {
    Tags tags;
    uint64_t next = 0;  ///< The offset of the following one, or 0.
};

/// Throws where a directory lies outside the stream. A single tag that does is left out.
class TagReader {
public:
    explicit TagReader(std::istream& stream);

    TagEncoding encoding() const { return encoding_; }
    uint64_t firstDirectory() const { return first_; }
    uint64_t size() const { return size_; }
    Directory read(uint64_t offset);
    std::string bytesAt(uint64_t offset, uint64_t count);

private:
    uint64_t number(std::string_view bytes) const;

    std::istream& stream_;
    uint64_t size_ = 0;
    TagEncoding encoding_;
    uint64_t first_ = 0;
};

/// Appends a directory to `out`, whose first byte will lie at `base` in the file, and returns its offset there.
/// The last bytes appended are the offset of the next directory, as 0.
uint64_t appendDirectory(std::string& out, uint64_t base, const Tags& tags, TagEncoding encoding);

}  // namespace app
