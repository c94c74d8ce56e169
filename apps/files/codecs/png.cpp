#include <cstring>
#include <stdexcept>

#include <png.h>
#include <zlib.h>

#include "files/codecs/codecs.hpp"
#include "files/metadata/exif.hpp"
#include "files/pixels.hpp"
#include "text/text.hpp"

namespace app {
namespace {

constexpr const char* kXmpKeyword = "XML:com.adobe.xmp";

/// Owns libpng's state, and turns the longjmp by which it reports an error into an exception.
class Codec {
public:
    Codec(bool reading, Notes& notes) : reading_(reading), notes_(notes) {
        const auto create = reading ? png_create_read_struct : png_create_write_struct;
        png = create(PNG_LIBPNG_VER_STRING, this, onError, onWarning);
        info = png_create_info_struct(png);
        if (info == nullptr) throw std::bad_alloc();
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_set_benign_errors(png, 1);
        png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
        // libpng is to pass these on as they are: the four on colour, EXIF, and the mark of an animation.
        constexpr png_byte kChunks[] = "gAMA\0cHRM\0sRGB\0cICP\0eXIf\0acTL";
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, kChunks, sizeof(kChunks) / 5);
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

    png_structp png = nullptr;
    png_infop info = nullptr;

private:
    static void onError(png_structp png, png_const_charp message) {
        static_cast<Codec*>(png_get_error_ptr(png))->error_ = message;
        png_longjmp(png, 1);
    }
    static void onWarning(png_structp png, png_const_charp message) {
        static_cast<Codec*>(png_get_error_ptr(png))->notes_.add(text("warning: PNG: ", message));
    }

    bool reading_;
    Notes& notes_;
    std::string error_;
};

void readBytes(png_structp png, png_bytep to, size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > rest.size()) png_error(png, "it is cut off");
    std::memcpy(to, rest.data(), count);
    rest.remove_prefix(count);
}

void writeBytes(png_structp png, png_bytep from, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(from), count);
}

Palette readPalette(png_structp png, png_infop info) {
    png_colorp colors = nullptr;
    png_bytep alphas = nullptr;
    int count = 0;
    int alphaCount = 0;
    png_get_PLTE(png, info, &colors, &count);
    png_get_tRNS(png, info, &alphas, &alphaCount, nullptr);
    Palette palette;
    for (int i = 0; i < count; ++i) {
        palette.add(colors[i].red, colors[i].green, colors[i].blue, i < alphaCount ? alphas[i] : 255);
    }
    return palette;
}

/// GIMP and ImageMagick store EXIF as a text: a name, a length, and lines of hexadecimal digits.
std::string bytesOfRawProfile(const char* words) {
    std::istringstream lines(words);
    std::string line;
    lines >> line >> line;
    std::string bytes;
    while (lines >> line) {
        for (size_t at = 0; at + 2 <= line.size(); at += 2) {
            uchar byte = 0;
            std::from_chars(&line[at], &line[at + 2], byte, 16);
            bytes += char(byte);
        }
    }
    return bytes;
}

Metadata readMetadata(png_structp png, png_infop info) {
    Metadata metadata;
    png_charp name = nullptr;
    png_bytep profile = nullptr;
    png_uint_32 size = 0;
    int method = 0;
    if (png_get_iCCP(png, info, &name, &method, &profile, &size) != 0) metadata.profile.assign(profile, profile + size);

    png_uint_32 x = 0;
    png_uint_32 y = 0;
    int unit = 0;
    png_get_pHYs(png, info, &x, &y, &unit);
    metadata.resolution = Resolution::of(cv::Point2d(x, y), Resolution::None);
    if (unit == PNG_RESOLUTION_METER) metadata.resolution = Resolution::ofMetre(cv::Point2d(x, y));

    png_textp texts = nullptr;
    for (int i = 0, count = png_get_text(png, info, &texts, nullptr); i < count; ++i) {
        const std::string_view keyword = texts[i].key;
        const char* words = texts[i].text;
        if (keyword == kXmpKeyword) {
            metadata.xmp = words;
        } else if (keyword == "Raw profile type exif") {
            decodeExif(bytesOfRawProfile(words), metadata);
        } else {
            metadata.texts.emplace_back(
                keyword, texts[i].compression >= PNG_ITXT_COMPRESSION_NONE ? words : utf8OfLatin1(words));
        }
    }
    png_unknown_chunkp chunks = nullptr;
    for (int i = 0, count = png_get_unknown_chunks(png, info, &chunks); i < count; ++i) {
        const std::string kind(chunks[i].name, chunks[i].name + 4);
        const std::string bytes(chunks[i].data, chunks[i].data + chunks[i].size);
        if (kind == "acTL") throw std::runtime_error(kNoAnimations);
        kind == "eXIf" ? decodeExif(bytes, metadata) : void(metadata.colorChunks.emplace_back(kind, bytes));
    }
    return metadata;
}

void setPalette(Codec& codec, const Palette& palette, double largestIndex) {
    std::vector<png_color> colors;
    std::vector<png_byte> alphas;
    for (size_t i = 0; i < palette.colors.size() || double(i) <= largestIndex; ++i) {
        const cv::Vec4b color = palette.bytesAt(i);
        colors.push_back({color[0], color[1], color[2]});
        alphas.push_back(color[3]);
    }
    codec.run([&] {
        png_set_PLTE(codec.png, codec.info, colors.data(), int(colors.size()));
        if (!palette.isOpaque()) png_set_tRNS(codec.png, codec.info, alphas.data(), int(alphas.size()), nullptr);
    });
}

/// In a screenshot, a scanned page or a map of labels, most pixels repeat the one before.
bool isDrawing(const cv::Mat& pixels) {
    const size_t pixelBytes = pixels.elemSize();
    const int step = pixels.rows / 64 + 1;
    int64_t balance = 0;
    for (int y = 0; y < pixels.rows; y += step) {
        for (int x = 1; x < pixels.cols; ++x) {
            balance += std::memcmp(pixels.ptr(y, x - 1), pixels.ptr(y, x), pixelBytes) == 0 ? 1 : -1;
        }
    }
    return balance > 0;
}

void setMetadata(Codec& codec, Metadata metadata, cv::Size size) {
    if (!metadata.xmp.empty()) metadata.texts.emplace_back(kXmpKeyword, metadata.xmp);
    std::vector<png_text> texts;
    for (auto& [keyword, words] : metadata.texts) {
        const bool isAscii = utf8OfLatin1(words) == words && keyword != kXmpKeyword;
        texts.push_back({isAscii ? PNG_TEXT_COMPRESSION_NONE : PNG_ITXT_COMPRESSION_NONE, keyword.data(), words.data(),
                         0, 0, nullptr, nullptr});
    }
    std::vector<Metadata::Named> named = metadata.colorChunks;
    if (!metadata.exif.empty()) named.emplace_back("eXIf", encodeExif(metadata, size));
    std::vector<png_unknown_chunk> chunks;
    for (auto& [kind, bytes] : named) {
        chunks.push_back({{}, reinterpret_cast<png_bytep>(bytes.data()), bytes.size(), PNG_HAVE_IHDR});
        std::memcpy(chunks.back().name, kind.c_str(), 5);
    }
    codec.run([&] {
        png_set_text(codec.png, codec.info, texts.data(), int(texts.size()));
        png_set_unknown_chunks(codec.png, codec.info, chunks.data(), int(chunks.size()));
        if (!metadata.profile.empty()) {
            png_set_iCCP(codec.png, codec.info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                         reinterpret_cast<png_bytep>(metadata.profile.data()), metadata.profile.size());
        }
        if (const auto& resolution = metadata.resolution) {
            const cv::Point pixels = resolution->perMetreOrRatio();
            png_set_pHYs(codec.png, codec.info, pixels.x, pixels.y,
                         resolution->unit == Resolution::None ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
        }
    });
}

}  // namespace

Image decodePng(std::string_view bytes, Notes& notes) {
    Codec codec(/*reading=*/true, notes);
    png_structp png = codec.png;
    png_infop info = codec.info;
    int passes = 1;
    bool hasPalette = false;
    codec.run([&] {
        png_set_read_fn(png, &bytes, readBytes);
        png_read_info(png, info);
        hasPalette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
        hasPalette ? png_set_packing(png) : png_set_expand(png);
        png_set_swap(png);  // to the little-endian order of every machine that CUDA runs on
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    Image image =
        Image::plain(allocateImage(png_get_image_width(png, info), png_get_image_height(png, info),
                                   png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U, png_get_channels(png, info)));
    codec.run([&] {
        for (int pass = 0; pass < passes; ++pass) {
            for (int y = 0; y < image.pixels.rows; ++y) png_read_row(png, image.pixels.ptr(y), nullptr);
        }
        png_read_end(png, info);
    });
    if (hasPalette) image.setPalette(readPalette(png, info));
    image.metadata = readMetadata(png, info);
    image.storage.compression = Compression::Deflate;
    return image;
}

std::string encodePng(const Image& image, Notes& notes) {
    constexpr int kColorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    const cv::Mat& pixels = image.pixels;
    const Palette& palette = image.samples.palette;
    Codec codec(/*reading=*/false, notes);
    png_structp png = codec.png;
    std::string bytes;
    codec.run([&] {
        png_set_write_fn(png, &bytes, writeBytes, [](png_structp) {});
        if (!palette && !isDrawing(pixels)) {
            // Several times as fast as libpng's defaults, and on photos about as small.
            png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
            png_set_compression_level(png, Z_BEST_SPEED);
            png_set_compression_strategy(png, Z_RLE);
        }
        png_set_IHDR(png, codec.info, pixels.cols, pixels.rows, pixels.depth() == CV_16U ? 16 : 8,
                     palette ? PNG_COLOR_TYPE_PALETTE : kColorTypes[pixels.channels() - 1], PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    });
    if (palette) setPalette(codec, palette, cv::norm(pixels, cv::NORM_INF));
    setMetadata(codec, image.metadata, pixels.size());
    codec.run([&] {
        png_write_info(png, codec.info);
        png_set_swap(png);
        for (int y = 0; y < pixels.rows; ++y) png_write_row(png, pixels.ptr(y));
        png_write_end(png, nullptr);
    });
    return bytes;
}

}  // namespace app
