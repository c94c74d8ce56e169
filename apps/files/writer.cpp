#include "files/writer.hpp"

#include "files/codecs/codecs.hpp"
#include "files/pixels.hpp"
#include "text/text.hpp"

namespace app {
namespace {

std::string encode(const Format& format, const Image& image, std::optional<int> quality, Notes& notes) {
    switch (format.codec) {
    case Format::Codec::Png: return encodePng(image, notes);
    case Format::Codec::Jpeg: return encodeJpeg(image, quality.value_or(95), notes);
    case Format::Codec::Webp: return encodeWebp(image, quality);
    case Format::Codec::Bmp: return encodeBmp(image);
    default:
        return encodeNetpbm(image, format.has(Format::kAlpha)    ? 7
                                   : image.samples.color         ? 6
                                   : format.has(Format::kShades) ? 5
                                                                 : 4);
    }
}

}  // namespace

ImageWriter::ImageWriter(const fs::path& path, Layout layout, const WriteOptions& options)
    : format_(formatOf(path)), layout_(std::move(layout)), options_(options), file_(path, options.replace) {
    requireFits(format_, layout_);
    if (options.strip) leaveOutMetadata();
    if (format_.isTiff()) tiff_.emplace(file_, layout_);
    if (options.compression && !tiff_)
        notes_.add(text("--compression is for TIFF, and does not change ", format_.name));
}

bool ImageWriter::leaveOutMetadata(const Metadata& metadata) {
    const bool loses = !std::exchange(options_.strip, true) && !(metadata.empty() && layout_.description.empty());
    layout_ = {layout_.series, layout_.pageCount() > 1 ? layout_.dialect : Layout::Dialect::Plain};
    return loses;
}

void ImageWriter::write(int page, Image image) {
    if (options_.strip) image.metadata = {};
    if (const auto voxel = layout_.series[0].voxel; voxel && !tiff_ && !options_.strip) {
        // Without the stack's description, only the resolution can give the pixel size.
        const cv::Point2d zoom = image.metadata.zoom * nanometresIn("cm");
        image.metadata.resolution = Resolution::of({zoom.x / voxel->x, zoom.y / voxel->y}, Resolution::Centimetre);
    }
    image = fittedTo(format_, std::move(image), notes_);
    if (!tiff_) return file_.write(encode(format_, image, options_.quality, notes_), 0);
    if (options_.compression == Compression::Group4 && (image.samples.palette || !isBlackAndWhite(image.pixels))) {
        throw std::runtime_error("--compression group4 holds only black and white; deflate holds anything");
    }
    if (options_.compression && *options_.compression != image.storage.compression) {
        image.storage.compression = *options_.compression;
        image.storage.predicts |= image.samples.type->kind != SampleType::Float && !image.samples.palette;
        image.storage.predicts &= image.storage.compression != Compression::Deflate;  // which ImageJ would misread
    }
    tiff_->write(page, std::move(image));
}

const Notes& ImageWriter::commit() {
    if (tiff_) tiff_->finish(notes_);
    if (!tiff_ && !layout_.description.empty()) {
        notes_.add(text("not kept: the TIFF's description, which ", format_.name, " cannot hold"));
    }
    file_.commit();
    return notes_;
}

Image imageOfPicture(const cv::Mat& picture) { return Image::plain(swapRedAndBlue(picture)); }

void writePicture(const fs::path& path, const cv::Mat& picture, const WriteOptions& options) {
    ImageWriter writer(path, Layout::plain(1), options);
    writer.write(0, imageOfPicture(picture));
    writer.commit();
}

}  // namespace app
