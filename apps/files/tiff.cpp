#include "files/tiff.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include "files/pixels.hpp"
#include "text/text.hpp"

namespace app {
namespace {

struct SampleType {
    uint16_t format;
    uint16_t bits;
    int depth;
};

constexpr SampleType kSampleTypes[] = {
    {SAMPLEFORMAT_UINT, 8, CV_8U},     {SAMPLEFORMAT_UINT, 16, CV_16U},   {SAMPLEFORMAT_INT, 16, CV_16S},
    {SAMPLEFORMAT_INT, 32, CV_32S},    {SAMPLEFORMAT_IEEEFP, 16, CV_16F}, {SAMPLEFORMAT_IEEEFP, 32, CV_32F},
    {SAMPLEFORMAT_IEEEFP, 64, CV_64F},
};

thread_local std::string firstError;

void rememberError(const char* /*module*/, const char* format, va_list arguments) {
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    if (firstError.empty()) firstError = message.data();
}

/// imgcodecs installs handlers of its own when it likes, so ours go in before each use.
void captureErrors() {
    TIFFSetErrorHandler(rememberError);
    TIFFSetWarningHandler(nullptr);
    firstError.clear();
}

void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error("damaged or cut-off TIFF file: " + firstError);
}

template <class Value>
Value field(TIFF* tiff, uint32_t tag, Value value = 0) {
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

cv::Mat allocatePage(TIFF* tiff, int type) {
    return allocateImage(field<uint32_t>(tiff, TIFFTAG_IMAGEWIDTH), field<uint32_t>(tiff, TIFFTAG_IMAGELENGTH), type);
}

/// Turns RGB(A) into BGR(A) and back, at any depth.
cv::Mat swapRedAndBlue(const cv::Mat& image) {
    if (image.channels() != 3 && image.channels() != 4) return image;
    constexpr int kFromTo[] = {0, 2, 1, 1, 2, 0, 3, 3};
    cv::Mat swapped(image.size(), image.type());
    cv::mixChannels(&image, 1, &swapped, 1, kFromTo, image.channels());
    return swapped;
}

/// Reads the strips or tiles of one plane, which holds every channel unless the file keeps them apart.
cv::Mat readPlane(TIFF* tiff, int type, uint16_t plane) {
    cv::Mat page = allocatePage(tiff, type);
    const bool tiled = TIFFIsTiled(tiff) != 0;
    cv::Mat block =
        tiled ? allocateImage(field<uint32_t>(tiff, TIFFTAG_TILEWIDTH), field<uint32_t>(tiff, TIFFTAG_TILELENGTH), type)
              : allocateImage(page.cols, std::min<uint32_t>(field<uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), page.rows),
                              type);
    for (int y = 0; y < page.rows; y += block.rows) {
        for (int x = 0; x < page.cols; x += block.cols) {
            const cv::Rect area = cv::Rect({x, y}, block.size()) & cv::Rect({}, page.size());
            const auto bytes = static_cast<tmsize_t>(block.step * area.height);
            const tmsize_t got =
                tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), block.data, bytes)
                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), block.data, bytes);
            require(got == bytes);
            block(cv::Rect({}, area.size())).copyTo(page(area));
        }
    }
    return page;
}

cv::Mat readSamples(TIFF* tiff, int depth, int channels) {
    if (field<uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
        return readPlane(tiff, CV_MAKETYPE(depth, channels), 0);
    }
    std::vector<cv::Mat> planes(channels);
    for (int i = 0; i < channels; ++i) planes[i] = readPlane(tiff, depth, i);
    cv::Mat page;
    cv::merge(planes, page);
    return page;
}

/// Has libtiff render what is not plain samples: fewer than 8 bits, palettes, YCbCr and CMYK.
cv::Mat readRendered(TIFF* tiff, bool grey) {
    cv::Mat page = allocatePage(tiff, CV_8UC4);
    // Asking for the file's own orientation leaves the rows as they are stored.
    require(TIFFReadRGBAImageOriented(tiff, page.cols, page.rows, page.ptr<uint32_t>(),
                                      field<uint16_t>(tiff, TIFFTAG_ORIENTATION), /*stop on error*/ 1) != 0);
    cv::cvtColor(page, page, grey ? cv::COLOR_RGBA2GRAY : cv::COLOR_RGBA2BGR);
    return page;
}

cv::Mat readStored(TIFF* tiff) {
    const auto format = field<uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
    const auto bits = field<uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
    const auto channels = field<uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL);
    const auto photometric = field<uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const bool inverted = photometric == PHOTOMETRIC_MINISWHITE;
    const bool grey = inverted || photometric == PHOTOMETRIC_MINISBLACK;
    for (const SampleType& type : kSampleTypes) {
        if (type.format != format || type.bits != bits || channels > 4) continue;
        if (!grey && photometric != PHOTOMETRIC_RGB) continue;
        cv::Mat page = swapRedAndBlue(readSamples(tiff, type.depth, channels));
        if (inverted && format == SAMPLEFORMAT_UINT) page = withAlphaOf(page, ~withoutAlpha(page));
        return type.depth == CV_16F ? converted(page, CV_32F) : page;
    }
    const int colors = grey || photometric == PHOTOMETRIC_PALETTE ? 1 : photometric == PHOTOMETRIC_SEPARATED ? 4 : 3;
    if (format == SAMPLEFORMAT_UINT && bits <= 8 && channels == colors) return readRendered(tiff, grey);
    throw std::runtime_error(text("a TIFF with ", counted(channels, "channel"), " of ", bits,
                                  " bits in this sample format and colour space is not supported; grey or RGB with "
                                  "optional alpha is, in 8u, 16u, 16s, 32s or floating point"));
}

cv::Mat upright(cv::Mat page, int orientation) {
    if (orientation >= ORIENTATION_LEFTTOP) page = page.t();
    const int corner = (orientation - 1) % 4;  // of the first pixel, clockwise from the top left
    if (corner == 1 || corner == 2) cv::flip(page, page, 1);
    if (corner == 2 || corner == 3) cv::flip(page, page, 0);
    return page;
}

}  // namespace

TiffReader::TiffReader(const fs::path& path) : tiff_(nullptr, TIFFClose) {
    captureErrors();
    tiff_.reset(TIFFOpen(path.c_str(), "rm"));  // not mapped, so that a long record never fills memory
    require(tiff_ != nullptr);
    firstError.clear();
    pageCount_ = static_cast<int>(TIFFNumberOfDirectories(tiff_.get()));
    require(firstError.empty());
}

cv::Mat TiffReader::read() {
    captureErrors();
    if (pagesRead_++ > 0) require(TIFFReadDirectory(tiff_.get()) != 0);
    return upright(readStored(tiff_.get()), field<uint16_t>(tiff_.get(), TIFFTAG_ORIENTATION));
}

bool TiffReader::premultiplied() const {
    uint16_t count = 0;
    uint16_t* kinds = nullptr;
    TIFFGetField(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

// TIFFCleanup leaves the descriptor open for its owner.
TiffWriter::TiffWriter(const PendingFile& file, double expectedBytes) : file_(file), tiff_(nullptr, TIFFCleanup) {
    constexpr double kClassicLimit = 3.5e9;  // 4 GiB, less room for the directories
    captureErrors();
    tiff_.reset(TIFFFdOpen(file.descriptor(), "output", expectedBytes < kClassicLimit ? "w" : "w8"));
    if (!tiff_) file_.fail();
}

void TiffWriter::write(const cv::Mat& page, bool premultiplied) {
    const auto* type = std::find_if(std::begin(kSampleTypes), std::end(kSampleTypes),
                                    [&](const SampleType& known) { return known.depth == page.depth(); });
    CV_Assert(type != std::end(kSampleTypes));
    TIFF* tiff = tiff_.get();
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.cols);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.rows);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, page.channels());
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, type->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, type->format);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, page.channels() >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (hasAlpha(page)) {
        const uint16_t kind = premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &kind);
    }
    constexpr size_t kStripBytes = size_t{1} << 18;
    const size_t rowBytes = page.cols * page.elemSize();
    const int stripRows = static_cast<int>(std::clamp<size_t>(kStripBytes / rowBytes, 1, page.rows));
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, stripRows);
    for (int y = 0; y < page.rows; y += stripRows) {
        const cv::Mat strip = swapRedAndBlue(page.rowRange(y, std::min(y + stripRows, page.rows))).clone();
        const auto bytes = static_cast<tmsize_t>(strip.rows * rowBytes);
        if (TIFFWriteEncodedStrip(tiff, y / stripRows, strip.data, bytes) != bytes) file_.fail();
    }
    if (TIFFWriteDirectory(tiff) == 0) file_.fail();
}

}  // namespace app
