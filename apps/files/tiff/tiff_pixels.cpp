#include "files/tiff/tiff_pixels.hpp"

#include <stdexcept>

#include <unistd.h>

#include "files/pixels.hpp"
#include "text/text.hpp"

namespace app {
namespace {

/// libtiff goes on after much damage. With JPEG it then invents pixels; a fax with a bad line is still a fax.
void checkDecoding(Libtiff& tiff, bool succeeded, Notes& notes) {
    for (const auto& [isError, module, words] : tiff.messages) {
        const bool isJpeg = startsWith(module, "JPEG");
        const bool isLost = words.find("remature end") != std::string::npos || startsWith(words, "Improper JPEG") ||
                            words.find("bad Huffman") != std::string::npos;
        if (isJpeg && isLost) throw std::runtime_error("damaged or cut-off TIFF file: " + words);
    }
    if (!succeeded) throw std::runtime_error("damaged or cut-off TIFF file: " + tiff.cause());
    if (!tiff.messages.empty()) notes.add("warning: TIFF: " + tiff.cause());
}

/// Spreads samples of fewer bits than their type, which are packed from the highest bit down.
template <class Value>
void unpack(const uchar* from, int bits, Value* to, size_t count) {
    uint32_t held = 0;
    int heldBits = 0;
    for (size_t i = 0; i < count; ++i) {
        for (; heldBits < bits; heldBits += 8) held = held << 8 | *from++;
        heldBits -= bits;
        to[i] = static_cast<Value>(held >> heldBits & ((1U << bits) - 1));
    }
}

int planesOf(const Libtiff& tiff) {
    const bool hasPlanes = tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    return hasPlanes ? tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) : 1;
}

cv::Size blockSizeOf(Libtiff& tiff) {
    const auto side = [&](uint32_t tag) { return tiff.field<uint32_t>(tag); };
    if (TIFFIsTiled(tiff) != 0) return {int(side(TIFFTAG_TILEWIDTH)), int(side(TIFFTAG_TILELENGTH))};
    return {int(side(TIFFTAG_IMAGEWIDTH)), int(std::min(side(TIFFTAG_ROWSPERSTRIP), side(TIFFTAG_IMAGELENGTH)))};
}

/// Reads the strips or tiles of a page, from the row `top` on.
class BlockReader {
public:
    BlockReader(Libtiff& tiff, const SampleType& type, int frame, int top)
        : tiff_(tiff),
          type_(type),
          bits_(tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
          isTiled_(TIFFIsTiled(tiff) != 0),
          top_(top),
          shift_(frame * TIFFScanlineSize64(tiff) * tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH) * planesOf(tiff)) {}

    /// `page` has every band, unless the file keeps them apart in planes. Returns false at damage.
    bool read(cv::Mat& page, uint16_t plane, double missing) {
        const cv::Size block = blockSizeOf(tiff_);
        const size_t rowBytes = (size_t(block.width) * page.channels() * bits_ + 7) / 8;
        const cv::Mat room = allocateImage(block.width, block.height, page.depth(), page.channels());
        for (int y = 0; y < page.rows; y += block.height) {
            for (int x = 0; x < page.cols; x += block.width) {
                const uint32_t index =
                    isTiled_ ? TIFFComputeTile(tiff_, x, top_ + y, 0, plane) : TIFFComputeStrip(tiff_, top_ + y, plane);
                cv::Mat area = page(cv::Rect({x, y}, block) & cv::Rect({}, page.size())).reshape(1);
                if (isLeftOut(index)) {
                    area = missing;
                    continue;
                }
                if (!decode(index, room.data, tmsize_t(rowBytes * area.rows))) return false;
                for (int row = 0; row < area.rows; ++row) load(room.data + row * rowBytes, area.row(row));
            }
        }
        return true;
    }

private:
    bool isLeftOut(uint32_t index) const {
        return TIFFGetStrileByteCount(tiff_, index) == 0 && TIFFGetStrileOffset(tiff_, index) == 0;
    }

    bool decode(uint32_t index, uchar* to, tmsize_t bytes) const {
        if (shift_ == 0)
            return (isTiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff_, index, to, bytes) == bytes;
        for (tmsize_t done = 0, got = 0; done < bytes; done += got) {
            got = pread(TIFFFileno(tiff_), to + done, bytes - done,
                        off_t(TIFFGetStrileOffset(tiff_, index) + shift_ + done));
            if (got <= 0) return false;
        }
        if (TIFFIsByteSwapped(tiff_) != 0 && bits_ == type_.bits)
            swapBytes(reinterpret_cast<char*>(to), bytes, bits_ / 8);
        return true;
    }

    void load(const uchar* from, cv::Mat row) const {
        if (bits_ == type_.bits) return type_.load(from, row.data, row.cols);
        bits_ < 8 ? unpack(from, bits_, row.data, row.cols) : unpack(from, bits_, row.ptr<uint16_t>(), row.cols);
    }

    Libtiff& tiff_;
    const SampleType& type_;
    int bits_;
    bool isTiled_;
    int top_;
    uint64_t shift_;
};

}  // namespace

cv::Mat decodeSamples(Libtiff& tiff, const SampleType& type, double missing, int frame, RowRequest rows, Notes& notes) {
    const int bands = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const auto width = tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH);
    const double blockRows = std::max(blockSizeOf(tiff).height, 1);
    const double wanted = blockRows * std::max(std::floor(rows.mostValues / bands / width / blockRows), 1.0);
    const uint32_t left = tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH) - rows.top;
    cv::Mat page = allocateImage(width, uint32_t(std::min<double>(wanted, left)), type.depth, bands);
    BlockReader reader(tiff, type, frame, rows.top);
    bool whole = true;
    if (planesOf(tiff) == 1) {
        whole = reader.read(page, 0, missing);
    } else {
        cv::Mat plane(page.size(), type.depth);
        for (int band = 0; band < bands && whole; ++band) {
            whole = reader.read(plane, band, missing);
            cv::insertChannel(plane, page, band);
        }
    }
    checkDecoding(tiff, whole, notes);
    return page;
}

cv::Mat decodeAsRgb(Libtiff& tiff, Notes& notes) {
    cv::Mat page =
        allocateImage(tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH), CV_8U, 4);
    // Asking for the file's own orientation leaves the rows as they are stored.
    const int whole = TIFFReadRGBAImageOriented(tiff, page.cols, page.rows, page.ptr<uint32_t>(),
                                                tiff.field<uint16_t>(TIFFTAG_ORIENTATION), /*stop on error*/ 1);
    checkDecoding(tiff, whole != 0, notes);
    return withoutAlpha(page);
}

std::string encodeStrip(const cv::Mat& rows, const Tags& format) {
    const auto code = static_cast<uint16_t>(numberOf(format, TIFFTAG_COMPRESSION));
    std::string bytes(rows.ptr<char>(), rows.total() * rows.elemSize());
    if (code == COMPRESSION_NONE) return bytes;
    requireCodec(code);
    // libtiff writes a file of this one strip, and `sink` catches what it appends while it encodes.
    std::string sink;
    const Libtiff tiff([&](TIFFOpenOptions* options) {
        const auto append = [](thandle_t to, void* from, tmsize_t size) {
            static_cast<std::string*>(to)->append(static_cast<char*>(from), size);
            return size;
        };
        const auto end = [](thandle_t of) -> toff_t { return static_cast<std::string*>(of)->size(); };
        const auto seek = [](thandle_t in, toff_t offset, int from) -> toff_t {
            return from == SEEK_END ? static_cast<std::string*>(in)->size() : offset;
        };
        return TIFFClientOpenExt(
            "output", "w", &sink, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; }, append, seek,
            [](thandle_t) { return 0; }, end, nullptr, nullptr, options);
    });
    for (const auto& [id, tag] : format) TIFFSetField(tiff, id, static_cast<uint32_t>(tag.numbers()[0]));
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows.rows);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, rows.rows);
    const size_t start = sink.size();
    if (TIFFWriteEncodedStrip(tiff, 0, bytes.data(), tmsize_t(bytes.size())) < 0) {
        throw std::runtime_error("cannot encode TIFF: " + tiff.cause());
    }
    return sink.substr(start);
}

}  // namespace app
