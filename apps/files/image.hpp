// A page of an image file with all that the file says about it. It travels from the reader, through an operation, to
// the writer. How a file's pages belong together is its Layout.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files/metadata/metadata.hpp"
#include "files/pixel_map.hpp"
#include "files/sample_type.hpp"
#include "text/notes.hpp"

namespace app {

struct Palette {
    std::vector<cv::Vec4w> colors;  ///< RGBA of 16 bits. Without any, there is no palette.
    bool isForDisplay = false;      ///< The values are measurements that it only colours, not numbers of colours.

    explicit operator bool() const { return !colors.empty(); }
    bool isOpaque() const;
    void add(uchar red, uchar green, uchar blue, uchar alpha = 255);
    cv::Vec4b bytesAt(size_t index) const;
};

/// What a command stores with its result so that it can be used again, such as a transform's order. Only TIFF holds
/// them. A name is that of a flag without its dashes, and its value is as one would type it.
using Settings = std::map<std::string, std::string>;

/// What the values of a page mean. Its bands are the channels of a cv::Mat, in the file's order.
struct Samples {
    const SampleType* type = nullptr;
    bool color = false;        ///< The first three bands are red, green and blue.
    std::optional<int> alpha;  ///< The band that is marked so. All others are data.
    bool premultiplied = false;
    std::optional<double> noData;    ///< The value that marks a hole. It may be NaN.
    Palette palette;                 ///< For the first band.
    std::optional<double> ownWhite;  ///< A white below the type's: 4095 for packed 12 bits or for that maxval.
    bool areShares = false;          ///< Values mean shares of white, as in Netpbm, rather than a sensor's counts.
    bool whiteIsZero = false;        ///< The first band's greater values are shown darker, as in a radiograph.
    Settings settings = {};          ///< They describe these very values, so whoever makes new ones replaces them.

    double white() const { return ownWhite.value_or(type->white()); }
};

enum class Compression { None, Deflate, Lzw, PackBits, Zstd, Lzma, Group4 };

/// How a page was stored, so that a file made from it is about as small and as good.
struct Storage {
    Compression compression = Compression::None;
    bool predicts = false;  ///< Differences between neighbours are compressed, rather than values.
    bool bilevel = false;
    bool whiteIsZero = false;
    bool hasPlanes = false;  ///< One band lies after the other. Colour is not written so, since fewer programs read it.
    cv::Size chromaStep = {2, 2};  ///< The pixels that share a colour in a JPEG.
};

/// Asks for the rows of a page from `top` on: as many as have about `mostValues` samples, if the file lets them be read
/// on their own.
struct RowRequest {
    int top = 0;
    double mostValues = HUGE_VAL;
};

/// Where some rows lie in their page.
struct Portion {
    int top = 0;
    int pageHeight = 0;
};

struct Image {
    cv::Mat pixels;  ///< Of the depth of `samples.type`.
    Samples samples;
    Metadata metadata;
    Storage storage;
    std::vector<Tags> sliceTags;  ///< A volume's Exif::main for each slice, which may have its own name and time.
    std::optional<Portion> portion = {};  ///< Set if `pixels` are not the whole page.

    int top() const { return portion ? portion->top : 0; }
    cv::Size pageSize() const { return {pixels.cols, portion ? portion->pageHeight : pixels.rows}; }
    bool endsPage() const { return top() + pixels.rows == pageSize().height; }

    /// Describes 1 channel as grey, 2 as grey and alpha, 3 as RGB and 4 as RGBA, as most formats do.
    static Image plain(cv::Mat pixels);
    bool isPlain() const;

    /// Returns one of a volume's slices, which lie one below the other.
    Image slice(int index, int slices) const;

    /// Returns the bands besides alpha.
    cv::Mat data() const;

    /// Takes a file's palette for what it is: nothing if it only repeats the values as greys, and for display if its
    /// colours run smoothly, as in a false-colour scale.
    void setPalette(Palette palette);

    /// Corrects what the metadata says of the pixels' size and place, once an operation has moved them so.
    /// `voxel` is that of its stack.
    void move(const PixelMap& map, const std::optional<cv::Point3d>& voxel, Notes& notes);

    /// Turns counts that are shown with white at zero into the brightness that is shown.
    void applyWhiteIsZero();

    void dropAlpha();
    /// Lays it over a grey, from 0 for black to 1 for white, and drops its alpha.
    void flatten(double grey);
    /// Puts the palette's colours in the place of their numbers. A hole becomes one in each colour.
    void applyPalette();
    /// Applies a palette, unless it is only for display.
    void resolvePalette();
};

}  // namespace app
