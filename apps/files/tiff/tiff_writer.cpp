#include "files/tiff/tiff_writer.hpp"

#include <stdexcept>

#include "files/metadata/exif.hpp"
#include "files/pixels.hpp"
#include "files/tiff/settings_tag.hpp"
#include "files/tiff/tiff_page.hpp"
#include "files/tiff/tiff_pixels.hpp"
#include "text/text.hpp"

namespace app {
namespace {

constexpr uint64_t kHeaderRoom = 16;

uint64_t storedBytes(const Image& image) {
    const cv::Size size = image.pageSize();
    return uint64_t(size.width) * size.height * image.pixels.channels() * (image.samples.type->bits / 8);
}

/// Returns rows of the image as the file has them before compression.
cv::Mat storedRows(const Image& image, cv::Range range, cv::Range bands) {
    const cv::Mat rows = selectBands(image.pixels.rowRange(range), bands).reshape(1);
    if (image.storage.bilevel) return packedBits(image.storage.whiteIsZero ? rows == 0 : rows != 0);
    cv::Mat bytes(rows.rows, rows.cols, CV_8UC(image.samples.type->bits / 8));
    for (int y = 0; y < rows.rows; ++y) image.samples.type->store(rows.ptr(y), bytes.ptr(y), rows.cols);
    return bytes;
}

/// Returns more than the header and the first directory of an ImageJ stack take.
uint64_t roomForDirectory(const Layout& layout, const Metadata& metadata) {
    constexpr uint64_t kOtherTags = 1 << 20;
    uint64_t room = kOtherTags + layout.description.size() + metadata.profile.size() + metadata.xmp.size();
    for (const Layout::Block& block : layout.blocks) {
        for (const std::string& item : block.items) room += item.size() + sizeof(uint32_t);
    }
    return room + room % 2;
}

/// Strips are all of one height, so it has to divide that of a portion.
int stripRowsFor(const Image& image, uint64_t rowBytes) {
    constexpr uint64_t kStripBytes = 1 << 18;
    const int height = image.pixels.rows;
    if (image.storage.bilevel) return height;  // a fax is coded row against row, and starts afresh in each strip
    int rows = int(std::clamp<uint64_t>(kStripBytes / rowBytes, 1, height));
    while (image.portion && height % rows != 0) --rows;
    return rows;
}

/// Leaves only what suits these pixels.
Storage storageFor(const Image& image) {
    Storage storage = image.storage;
    const Compression asked = storage.compression;
    storage.bilevel = asked != Compression::None && (storage.bilevel || asked == Compression::Group4) &&
                      !image.samples.palette && !image.portion && isBlackAndWhite(image.pixels);
    if (asked == Compression::Group4 && !storage.bilevel) storage.compression = Compression::Deflate;
    storage.predicts =
        storage.predicts && !storage.bilevel && asked != Compression::None && asked != Compression::PackBits;
    storage.hasPlanes = storage.hasPlanes && !image.samples.color && image.pixels.channels() > 1;
    return storage;
}

/// ImageJ counts pixels to the unit in its description. To all others the resolution alone has to give their size.
void calibrate(Image& image, cv::Point3d voxel, Layout::Dialect dialect) {
    const cv::Point2d side(voxel.x / image.metadata.zoom.x, voxel.y / image.metadata.zoom.y);
    const bool isImageJ = dialect == Layout::Dialect::ImageJ;
    const double unit = nanometresIn(isImageJ ? "micron" : "cm");
    image.metadata.resolution = {{unit / side.x, unit / side.y}, isImageJ ? Resolution::None : Resolution::Centimetre};
    if (isImageJ || dialect == Layout::Dialect::Ome) return;
    image.samples.settings[kVoxelSetting] =
        text(exactText(side.x), ',', exactText(side.y), voxel.z > 0 ? ',' + exactText(voxel.z) : "");
}

}  // namespace

TiffWriter::TiffWriter(const PendingFile& file, const Layout& layout)
    : file_(file), layout_(layout), places_(layout_.pageCount()), samples_(layout_.series.size()) {}

void TiffWriter::begin(const Image& image) {
    // More programs read classic TIFF, which ends at 4 GiB. LZW can grow noise by half.
    const bool compressed = image.storage.compression != Compression::None;
    const double pageBytes =
        double(storedBytes(image)) * (compressed ? 1.5 : 1.01) + double(image.metadata.profile.size());
    const bool isLarge = (pageBytes + 4096) * layout_.pageCount() > 4e9;
    if (layout_.dialect == Layout::Dialect::ImageJ && !compressed) runBytes_ = storedBytes(image);
    if (isLarge && runBytes_ != 0 && pageBytes < 2e9 && !image.storage.hasPlanes) {
        places_.resize(1);
        end_ = kHeaderRoom;
        runStart_ = limit_ = roomForDirectory(layout_, image.metadata);
        return;
    }
    encoding_.wide = isLarge;
    if (isLarge) limit_ = UINT64_MAX;
    runStart_ = kHeaderRoom;
    end_ = runStart_ + runBytes_ * layout_.pageCount();
}

void TiffWriter::write(int page, Image image) {
    image.storage = storageFor(image);
    if (image.storage.bilevel) image.applyWhiteIsZero();  // and it is stored so again
    if (layout_.hasOwnVoxel) calibrate(image, *layout_.placeOf({page}).voxel, layout_.dialect);
    if (end_ == 0) begin(image);
    writeStrips(page, image);
    noteSample(page, image);
    if (!image.endsPage() || size_t(page) >= places_.size()) return;
    Tags tags = formatTagsOf(image);
    tags[TIFFTAG_IMAGELENGTH] = Tag::ofNumbers(Tag::Long, {double(image.pageSize().height)});
    tags[TIFFTAG_ROWSPERSTRIP] = Tag::ofNumbers(Tag::Long, {double(strips_.rows)});
    tags[TIFFTAG_STRIPOFFSETS] = encoding_.offsets(strips_.offsets);
    tags[TIFFTAG_STRIPBYTECOUNTS] = encoding_.offsets(strips_.counts);
    tags.merge(meaningTagsOf(image));
    std::string exif;
    tags.merge(appendExifDirectories(exif, end_, image.metadata, image.pageSize(), encoding_));
    append(exif);
    if (page == 0) {
        firstPage_ = tags;
    } else {
        places_[page] = writeDirectory(tags);
    }
}

void TiffWriter::noteSample(int page, const Image& image) {
    size_t series = 0;
    for (int rest = page; rest >= layout_.series[series].pageCount();) rest -= layout_.series[series++].pageCount();
    SeriesSample& sample = samples_[series];
    sample = {image.pageSize(),     image.pixels.channels(),     image.samples.type,      image.metadata.zoom,
              image.metadata.moved, image.metadata.hasSameUnits, image.storage.hasPlanes, sample.largest};
    if (layout_.dialect != Layout::Dialect::Ome || sample.type->kind == SampleType::Float) return;
    sample.largest = std::max(sample.largest, cv::norm(image.pixels, cv::NORM_INF));
}

void TiffWriter::writeStrips(int page, const Image& image) {
    if (runBytes_ != 0 && (storedBytes(image) != runBytes_ || image.storage.compression != Compression::None)) {
        throw std::runtime_error(text("page ", page + 1, " differs in size or type from the rest of its ImageJ stack"));
    }
    const int height = image.pageSize().height;
    const int planes = image.storage.hasPlanes ? image.pixels.channels() : 1;
    const int bands = image.pixels.channels() / planes;
    const uint64_t rowBytes = storedBytes(image) / height / planes;
    if (image.top() == 0) strips_.rows = stripRowsFor(image, rowBytes);
    const size_t stripsPerPlane = cv::divUp(height, strips_.rows);
    strips_.offsets.resize(planes * stripsPerPlane);
    strips_.counts.resize(planes * stripsPerPlane);
    const Tags format = formatTagsOf(image);
    for (int plane = 0; plane < planes; ++plane) {
        for (int y = 0; y < image.pixels.rows; y += strips_.rows) {
            const cv::Range rows(y, std::min(y + strips_.rows, image.pixels.rows));
            const std::string strip =
                encodeStrip(storedRows(image, rows, {plane * bands, (plane + 1) * bands}), format);
            const uint64_t inRun =
                runStart_ + runBytes_ * page + (uint64_t(plane) * height + image.top() + y) * rowBytes;
            if (runBytes_ != 0) file_.write(strip, inRun);
            const size_t index = plane * stripsPerPlane + (image.top() + y) / strips_.rows;
            strips_.offsets[index] = double(runBytes_ != 0 ? inRun : append(strip));
            strips_.counts[index] = double(strip.size());
        }
    }
}

TiffWriter::Place TiffWriter::writeDirectory(const Tags& tags) {
    std::string bytes;
    const uint64_t directory = appendDirectory(bytes, end_, tags, encoding_);
    append(bytes);
    return {directory, end_ - encoding_.offsetBytes()};
}

uint64_t TiffWriter::append(const std::string& bytes) {
    if (end_ + bytes.size() > limit_) {
        throw std::runtime_error(
            limit_ == runStart_ ? "the tags are too long for an ImageJ stack of over 4 GiB; --strip leaves them out"
                                : "the TIFF outgrows 4 GiB, because later pages are larger than the first; split it");
    }
    file_.write(bytes, end_);
    return std::exchange(end_, end_ + bytes.size());
}

void TiffWriter::finish(Notes& notes) {
    Tags described;
    // Axes that the reader found in a maker's tags need a description once those are gone or no longer hold.
    const bool losesAxes = layout_.dialect == Layout::Dialect::Plain && layout_.series[0].hasNamedAxes() &&
                           !(layout_.hasSamePages && isScanImage(firstPage_));
    switch (losesAxes ? Layout::Dialect::Shaped : layout_.dialect) {
    case Layout::Dialect::Plain: break;
    case Layout::Dialect::ImageJ: described = writeImageJ(layout_, samples_[0], notes); break;
    case Layout::Dialect::Ome:
        described[TIFFTAG_IMAGEDESCRIPTION] = Tag::ofText(writeOme(layout_, samples_, notes));
        break;
    case Layout::Dialect::Shaped:
        described[TIFFTAG_IMAGEDESCRIPTION] = Tag::ofText(writeShaped(layout_, samples_[0]));
        break;
    }
    described.merge(firstPage_);
    places_[0] = writeDirectory(described);
    for (size_t page = 1; page < places_.size(); ++page) {
        CV_Assert(places_[page].directory != 0);
        file_.write(encoding_.number(places_[page].directory, encoding_.offsetBytes()), places_[page - 1].link);
    }
    file_.write(encoding_.header(places_[0].directory), 0);
}

}  // namespace app
