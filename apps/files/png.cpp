#include "files/png.hpp"

#include <cstring>
#include <stdexcept>
#include <string>

#include <png.h>
#include <zlib.h>

#include "files/pixels.hpp"

namespace app {
namespace {

/// Owns libpng's state, and turns the longjmp by which it reports an error into an exception.
class Codec {
public:
    explicit Codec(bool reading) : reading_(reading) {
        const auto create = reading ? png_create_read_struct : png_create_write_struct;
        png = create(PNG_LIBPNG_VER_STRING, this, onError, [](png_structp, png_const_charp) {});
        info = png_create_info_struct(png);
        if (info == nullptr) throw std::bad_alloc();
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    }
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() { reading_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }

    /// `calls` must hold nothing that needs a destructor.
    template <class Calls>
    void run(const Calls& calls) {
        if (setjmp(png_jmpbuf(png)) != 0) {
            throw std::runtime_error((reading_ ? "damaged PNG file: " : "cannot encode PNG: ") + error_);
        }
        calls();
    }

    /// OpenCV's layout: BGR, and 16-bit values in the little-endian order of every machine that CUDA runs on.
    void useOpenCvLayout() const {
        png_set_bgr(png);
        png_set_swap(png);
    }

    png_structp png = nullptr;
    png_infop info = nullptr;

private:
    static void onError(png_structp png, png_const_charp message) {
        static_cast<Codec*>(png_get_error_ptr(png))->error_ = message;
        png_longjmp(png, 1);
    }

    bool reading_;
    std::string error_;
};

void readBytes(png_structp png, png_bytep to, size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > rest.size()) png_error(png, "it is cut off");
    std::memcpy(to, rest.data(), count);
    rest.remove_prefix(count);
}

void writeBytes(png_structp png, png_bytep from, size_t count) {
    auto& bytes = *static_cast<std::vector<uchar>*>(png_get_io_ptr(png));
    bytes.insert(bytes.end(), from, from + count);
}

}  // namespace

cv::Mat decodePng(std::string_view bytes) {
    Codec codec(/*reading=*/true);
    png_structp png = codec.png;
    png_infop info = codec.info;
    int passes = 1;
    codec.run([&] {
        png_set_read_fn(png, &bytes, readBytes);
        png_read_info(png, info);
        png_set_expand(png);
        codec.useOpenCvLayout();
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    const int depth = png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U;
    cv::Mat image = allocateImage(png_get_image_width(png, info), png_get_image_height(png, info),
                                  CV_MAKETYPE(depth, png_get_channels(png, info)));
    codec.run([&] {
        for (int pass = 0; pass < passes; ++pass) {
            for (int y = 0; y < image.rows; ++y) png_read_row(png, image.ptr(y), nullptr);
        }
        png_read_end(png, nullptr);
    });
    return image;
}

std::vector<uchar> encodePng(const cv::Mat& image) {
    constexpr int kColorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    Codec codec(/*reading=*/false);
    png_structp png = codec.png;
    std::vector<uchar> bytes;
    codec.run([&] {
        png_set_write_fn(png, &bytes, writeBytes, [](png_structp) {});
        // Several times as fast as libpng's defaults, and on photos about as small.
        png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
        png_set_compression_level(png, Z_BEST_SPEED);
        png_set_compression_strategy(png, Z_RLE);
        png_set_IHDR(png, codec.info, image.cols, image.rows, image.depth() == CV_16U ? 16 : 8,
                     kColorTypes[image.channels() - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png, codec.info);
        codec.useOpenCvLayout();
        for (int y = 0; y < image.rows; ++y) png_write_row(png, image.ptr(y));
        png_write_end(png, nullptr);
    });
    return bytes;
}

}  // namespace app
