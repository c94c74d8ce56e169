#include "files/writer.hpp"

#include <opencv2/imgcodecs.hpp>

#include "files/pixels.hpp"
#include "files/png.hpp"
#include "text/text.hpp"

namespace app {
namespace {

std::vector<uchar> encode(const Format& format, cv::Mat image, std::optional<int> quality) {
    const std::string_view name = format.name;
    if (name == "PNG") return encodePng(image);
    if (image.channels() <= 2 && (name == "PPM" || name == "WebP")) {  // which have no grey
        const cv::Mat grey = withoutAlpha(image);
        cv::Mat color;
        cv::merge(std::vector{grey, grey, grey}, color);
        image = withAlphaOf(image, color);
    }
    std::vector<int> parameters;
    if (quality && name == "JPEG") parameters = {cv::IMWRITE_JPEG_QUALITY, *quality};
    if (quality && name == "WebP") parameters = {cv::IMWRITE_WEBP_QUALITY, *quality};
    std::vector<uchar> bytes;
    if (!cv::imencode(text('.', format.extension), image, bytes, parameters)) {
        throw std::runtime_error(text("cannot encode ", name));
    }
    return bytes;
}

}  // namespace

ImageWriter::ImageWriter(const fs::path& path, int pageCount, const WriteOptions& options)
    : format_(formatOf(path)), pageCount_(pageCount), quality_(options.quality), file_(path, options.replace) {}

void ImageWriter::write(const cv::Mat& page, bool premultiplied) {
    requireFits(format_, page, pageCount_);
    if (format_.isTiff()) {
        if (!tiff_) tiff_.emplace(file_, static_cast<double>(page.total() * page.elemSize()) * pageCount_);
        tiff_->write(page, premultiplied);
    } else {
        file_.write(encode(format_, premultiplied ? unpremultiplied(page) : page, quality_));
    }
}

void ImageWriter::commit() {
    tiff_.reset();
    file_.commit();
}

void writeImage(const fs::path& path, const cv::Mat& image, const WriteOptions& options) {
    ImageWriter writer(path, 1, options);
    writer.write(image);
    writer.commit();
}

}  // namespace app
