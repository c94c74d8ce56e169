#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <tiffio.h>

#include "files/image.hpp"

namespace app {

/// An open TIFF that collects what libtiff has to say about it.
class Libtiff {
public:
    struct Message {
        bool isError;
        std::string module;
        std::string text;
    };

    /// `open` gets the options to pass to one of libtiff's functions that open a file.
    explicit Libtiff(const std::function<TIFF*(TIFFOpenOptions*)>& open);
    Libtiff(const Libtiff&) = delete;
    Libtiff& operator=(const Libtiff&) = delete;

    operator TIFF*() const { return handle_.get(); }

    template <class Value>
    Value field(uint32_t tag, Value fallback = 0) const {
        TIFFGetFieldDefaulted(handle_.get(), tag, &fallback);
        return fallback;
    }

    /// Returns the first error, as the cause of a failure.
    std::string cause() const;

    std::vector<Message> messages;

private:
    std::unique_ptr<TIFF, void (*)(TIFF*)> handle_;
};

uint16_t codeOf(Compression compression);

/// Returns the compression that stands for a TIFF's. One that loses something, or is seldom read, becomes Deflate.
Compression compressionOf(uint16_t code);

/// Throws an error that names the compression unless libtiff has it.
void requireCodec(uint16_t code);

}  // namespace app
