#include "files/metadata/tags.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include <tiffio.h>

namespace app {
namespace {

size_t widthOf(uint16_t type) {
    constexpr uint16_t kUtf8 = 129;  // of EXIF 3
    if (type == kUtf8) return 1;
    return type <= TIFF_IFD8 ? TIFFDataWidth(static_cast<TIFFDataType>(type)) : 0;
}

/// A fraction is two numbers, each with its own byte order.
void swapValues(Tag& tag) {
    const bool fraction = tag.type == TIFF_RATIONAL || tag.type == TIFF_SRATIONAL;
    swapBytes(tag.bytes.data(), tag.bytes.size(), fraction ? 4 : widthOf(tag.type));
}

template <class Value>
Value valueAt(const char* bytes, size_t width = sizeof(Value)) {
    Value value = 0;
    std::memcpy(&value, bytes, width);
    return value;
}

std::string fractionBytes(double value) {
    uint64_t denominator = 1;
    const auto isWhole = [&] { return value * denominator == std::round(value * denominator); };
    while (!isWhole() && std::max(value, 1.0) * denominator * 10 <= UINT32_MAX) denominator *= 10;
    const double numerator = std::clamp<double>(std::round(value * denominator), 0, UINT32_MAX);
    return TagEncoding().number(static_cast<uint64_t>(numerator), 4) + TagEncoding().number(denominator, 4);
}

}  // namespace

Tag Tag::ofNumbers(Type type, const std::vector<double>& numbers) {
    Tag tag{type, {}};
    for (const double number : numbers) {
        if (type == Double) {
            tag.bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
        } else {
            tag.bytes +=
                type == Rational ? fractionBytes(number) : TagEncoding().number(uint64_t(number), widthOf(type));
        }
    }
    return tag;
}

size_t Tag::count() const { return bytes.size() / widthOf(type); }

std::vector<double> Tag::numbers() const {
    const bool whole =
        type == Byte || type == Short || type == Long || type == Long8 || type == TIFF_IFD || type == TIFF_IFD8;
    std::vector<double> numbers;
    for (size_t index = 0; index < count(); ++index) {
        const char* at = &bytes[index * widthOf(type)];
        if (whole) numbers.push_back(static_cast<double>(valueAt<uint64_t>(at, widthOf(type))));
        if (type == Double) numbers.push_back(valueAt<double>(at));
        if (type == Rational) numbers.push_back(1.0 * valueAt<uint32_t>(at) / valueAt<uint32_t>(at + 4));
    }
    return numbers;
}

std::vector<double> numbersOf(const Tags& tags, uint16_t id) {
    return tags.count(id) != 0 ? tags.at(id).numbers() : std::vector<double>();
}

double numberOf(const Tags& tags, uint16_t id, double fallback) {
    const std::vector<double> numbers = numbersOf(tags, id);
    return numbers.empty() || !std::isfinite(numbers[0]) ? fallback : numbers[0];
}

std::string textOf(const Tags& tags, uint16_t id) { return tags.count(id) != 0 ? tags.at(id).text() : ""; }
std::string bytesOf(const Tags& tags, uint16_t id) { return tags.count(id) != 0 ? tags.at(id).bytes : ""; }

void swapBytes(char* values, size_t size, size_t width) {
    for (size_t at = 0; width > 1 && at + width <= size; at += width) std::reverse(values + at, values + at + width);
}

std::string TagEncoding::number(uint64_t value, size_t width) const {
    std::string bytes(reinterpret_cast<const char*>(&value), width);
    if (bigEndian) std::reverse(bytes.begin(), bytes.end());
    return bytes;
}

std::string TagEncoding::header(uint64_t firstDirectory) const {
    const std::string version =
        wide ? number(TIFF_VERSION_BIG, 2) + number(8, 2) + number(0, 2) : number(TIFF_VERSION_CLASSIC, 2);
    return (bigEndian ? "MM" : "II") + version + number(firstDirectory, offsetBytes());
}

TagReader::TagReader(std::istream& stream) : stream_(stream) {
    size_ = std::max<std::streamoff>(stream_.seekg(0, std::ios::end).tellg(), 0);
    encoding_.bigEndian = bytesAt(0, 2) == "MM";
    encoding_.wide = number(bytesAt(2, 2)) == TIFF_VERSION_BIG;
    first_ = number(bytesAt(encoding_.offsetBytes(), encoding_.offsetBytes()));
}

std::string TagReader::bytesAt(uint64_t offset, uint64_t count) {
    const bool inside = offset <= size_ && count <= size_ - offset;
    std::string bytes(inside ? count : 0, '\0');
    if (!inside || !stream_.seekg(std::streamoff(offset)).read(bytes.data(), std::streamsize(count))) {
        throw std::runtime_error("damaged or cut-off TIFF file: it points past its end");
    }
    return bytes;
}

uint64_t TagReader::number(std::string_view bytes) const {
    std::string copy(bytes);
    if (encoding_.bigEndian) std::reverse(copy.begin(), copy.end());
    return valueAt<uint64_t>(copy.data(), copy.size());
}

Directory TagReader::read(uint64_t offset) {
    const size_t word = encoding_.offsetBytes();
    const size_t countBytes = encoding_.wide ? 8 : 2;
    const size_t entryBytes = 4 + 2 * word;  // id, type, count, and the values or their offset
    const uint64_t entries = std::min(number(bytesAt(offset, countBytes)), size_);
    const std::string table = bytesAt(offset + countBytes, entries * entryBytes);
    const uint64_t end = offset + countBytes + table.size();
    Directory directory{{}, end + word <= size_ ? number(bytesAt(end, word)) : 0};
    for (std::string_view entry = table; !entry.empty(); entry.remove_prefix(entryBytes)) {
        Tag tag{static_cast<uint16_t>(number(entry.substr(2, 2))), {}};
        const uint64_t size = std::min(number(entry.substr(4, word)), size_ + 1) * widthOf(tag.type);
        if (size > word) tag.offset = number(entry.substr(4 + word, word));
        if (size == 0 || tag.offset > size_ || size > size_ - tag.offset) continue;
        tag.bytes = size > word ? bytesAt(tag.offset, size) : entry.substr(4 + word, size);
        if (encoding_.bigEndian) swapValues(tag);
        directory.tags.emplace(number(entry.substr(0, 2)), std::move(tag));
    }
    return directory;
}

uint64_t appendDirectory(std::string& out, uint64_t base, const Tags& tags, TagEncoding encoding) {
    const size_t word = encoding.offsetBytes();
    const auto append = [&](const std::string& bytes) {
        out.append((base + out.size()) % 2, '\0');  // offsets must be even
        out += bytes;
        return base + out.size() - bytes.size();
    };
    std::string table = encoding.number(tags.size(), encoding.wide ? 8 : 2);
    for (auto [id, tag] : tags) {
        table += encoding.number(id, 2) + encoding.number(tag.type, 2) + encoding.number(tag.count(), word);
        if (encoding.bigEndian) swapValues(tag);
        if (tag.bytes.size() <= word) {
            table += tag.bytes + std::string(word - tag.bytes.size(), '\0');
        } else {
            table += encoding.number(tag.isPlaced ? tag.offset : append(tag.bytes), word);
        }
    }
    return append(table + encoding.number(0, word));
}

}  // namespace app
