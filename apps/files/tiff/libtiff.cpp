#include "files/tiff/libtiff.hpp"

#include <cstdio>
#include <stdexcept>

#include "text/text.hpp"

namespace app {
namespace {

constexpr std::pair<Compression, uint16_t> kCodes[] = {
    {Compression::None, COMPRESSION_NONE},        {Compression::Deflate, COMPRESSION_ADOBE_DEFLATE},
    {Compression::Lzw, COMPRESSION_LZW},          {Compression::PackBits, COMPRESSION_PACKBITS},
    {Compression::Zstd, COMPRESSION_ZSTD},        {Compression::Lzma, COMPRESSION_LZMA},
    {Compression::Group4, COMPRESSION_CCITTFAX4}, {Compression::Group4, COMPRESSION_CCITTFAX3},
    {Compression::Group4, COMPRESSION_CCITTRLE},  {Compression::Group4, COMPRESSION_JBIG}};

/// Compressions that libtiff does not even name.
constexpr std::pair<uint16_t, const char*> kForeignCodecs[] = {
    {33003, "JPEG 2000"}, {33004, "JPEG 2000"}, {33005, "JPEG 2000"}, {34712, "JPEG 2000"}, {22610, "JPEG XR"},
    {34934, "JPEG XR"},   {50002, "JPEG XL"},   {52546, "JPEG XL"},   {34933, "PNG"}};

template <bool IsError>
int collect(TIFF* /*tiff*/, void* messages, const char* module, const char* format, va_list arguments) {
    constexpr size_t kMostMessages = 1000;
    char words[256];
    std::vsnprintf(words, sizeof(words), format, arguments);
    auto& list = *static_cast<std::vector<Libtiff::Message>*>(messages);
    if (list.size() < kMostMessages) list.push_back({IsError, module != nullptr ? module : "", words});
    return 1;
}

}  // namespace

Libtiff::Libtiff(const std::function<TIFF*(TIFFOpenOptions*)>& open) : handle_(nullptr, TIFFClose) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), collect<true>, &messages);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), collect<false>, &messages);
    handle_.reset(open(options.get()));
    if (!handle_) throw std::runtime_error("damaged or cut-off TIFF file: " + cause());
}

std::string Libtiff::cause() const {
    for (const Message& message : messages) {
        if (message.isError) return message.text;
    }
    return messages.empty() ? "data is missing" : messages[0].text;
}

uint16_t codeOf(Compression compression) {
    return std::find_if(std::begin(kCodes), std::end(kCodes), [&](auto known) { return known.first == compression; })
        ->second;
}

Compression compressionOf(uint16_t code) {
    for (const auto& [compression, known] : kCodes) {
        if (known == code) return compression;
    }
    return Compression::Deflate;
}

void requireCodec(uint16_t code) {
    if (TIFFIsCODECConfigured(code) != 0) return;
    std::string name = TIFFFindCODEC(code) != nullptr ? TIFFFindCODEC(code)->name : text("number ", code);
    for (const auto& [known, foreign] : kForeignCodecs) {
        if (known == code) name = foreign;
    }
    throw std::runtime_error(text("the TIFF compression ", name, " is not supported; Deflate and LZW always are"));
}

}  // namespace app
