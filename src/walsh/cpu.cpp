// The CPU back end. A thread gathers a tile that fits its L2, transforms it there and writes it out. The first pass
// takes whole rows, and as many as fit; the second takes strips of the rows that are still to be combined.
#include <algorithm>
#include <vector>

#include <opencv2/core/utility.hpp>

#include "walsh/transform.hpp"

namespace cv::gpuproc::hadamard {
namespace {

constexpr int kTileBytes = 256 << 10;
constexpr int kLanes = 4;        // values that the compiler makes into a vector
constexpr int kLineValues = 16;  // a strip is at least a cache line wide
constexpr int kStripPixels = 1024;

/// Transforms `kBits` bits of the index, from the one worth `stride` up, with 2^kBits vectors in registers.
template <int kBits, int kWidth, class Sum>
void radixStep(Sum* data, size_t size, size_t stride) {
    constexpr int kRadix = 1 << kBits;
    for (Sum* group = data; group < data + size; group += stride * kRadix) {
        for (Sum* at = group; at < group + stride; at += kWidth) {
            Sum sums[kRadix][kWidth];
            for (int i = 0; i < kRadix; ++i) {
                for (int lane = 0; lane < kWidth; ++lane) sums[i][lane] = at[i * stride + lane];
            }
            for (int bit = 0; bit < kBits; ++bit) {
                for (int i = 0; i < kRadix; ++i) {
                    if (i >> bit & 1) continue;
                    for (int lane = 0; lane < kWidth; ++lane) {
                        const Sum low = sums[i][lane];
                        const Sum high = sums[i + (1 << bit)][lane];
                        sums[i][lane] = low + high;
                        sums[i + (1 << bit)][lane] = low - high;
                    }
                }
            }
            for (int i = 0; i < kRadix; ++i) {
                for (int lane = 0; lane < kWidth; ++lane) at[i * stride + lane] = sums[i][lane];
            }
        }
    }
}

template <class Sum>
void butterflies(Sum* data, size_t size, size_t stride, int bits) {
    while (bits > 0) {
        const bool vectors = stride % kLanes == 0;
        const int step = vectors && bits != 4 ? lesser(bits, 3) : lesser(bits, 2);
        if (step == 3) {
            radixStep<3, kLanes>(data, size, stride);
        } else if (step == 2) {
            vectors ? radixStep<2, kLanes>(data, size, stride) : radixStep<2, 1>(data, size, stride);
        } else {
            vectors ? radixStep<1, kLanes>(data, size, stride) : radixStep<1, 1>(data, size, stride);
        }
        stride <<= step;
        bits -= step;
    }
}

/// Returns, for each index along an axis, where the shuffled input has it from.
std::vector<int> shuffleOf(const Transform& transform, int bits) {
    std::vector<int> origins(size_t{1} << bits);
    for (int bit = 0; bit < bits; ++bit) {
        const int moved = 1 << (transform.bitReversed ? bits - 1 - bit : bit);
        const int flips = transform.grayCoded ? 2 * moved - 1 : moved;
        for (int i = 0; i < 1 << bit; ++i) origins[i + (1 << bit)] = origins[i] ^ flips;
    }
    return origins;
}

/// Rows `top`, `top + rowStride` and so on of the padded images, from value `left` on.
struct Tile {
    int top;
    int rows;
    int rowStride;
    int left;
    int values;

    int row(int index) const { return top + index * rowStride; }
};

template <class Sum>
class HostTransform {
public:
    HostTransform(const Transform& transform, const View& src, const View& dst)
        : transform_(transform),
          src_(src),
          dst_(dst),
          rowValues_(transform.width * transform.channels),
          rows_(transform.height * transform.count),
          stripValues_(lesser(greater(kStripPixels, 1 << transform.xBits), transform.width) * transform.channels),
          rowOrigins_(shuffleOf(transform, transform.yBits)) {
        if (!transform.bitReversed || transform.xBits == 0) return;
        const std::vector<int> origins = shuffleOf(transform, transform.xBits);
        const int within = int(origins.size()) - 1;
        for (int x = 0; x < stripValues_ / transform.channels; ++x) {
            const int origin = (x & ~within) + origins[x & within];
            for (int c = 0; c < transform.channels; ++c) valueOrigins_.push_back(origin * transform.channels + c);
        }
    }

    void run() const {
        int tileBits = 0;
        while (pitchOf(stripValues_) * sizeof(Sum) << (tileBits + 1) <= kTileBytes) ++tileBits;
        // Blocks take one pass even if their tiles are a little large.
        constexpr int kLargestBlockBits = 6;
        if (transform_.yBits <= greater(tileBits, transform_.xBits <= kLargestBlockBits ? kLargestBlockBits : 0)) {
            return firstPass(greater(tileBits, transform_.yBits), dst_, transform_.scale);
        }
        Buffer scratch;
        const View sums = placeSums(Site{}, transform_, src_, dst_, scratch);
        firstPass(tileBits, sums, 1);
        secondPass(tileBits, sums);
    }

private:
    static size_t pitchOf(int values) { return values < kLanes ? values : roundUp(values, kLanes); }

    /// Calls `work(tile, memory)` on all cores, for tiles like `shape` that cover the images.
    template <class Work>
    void forEachTile(const Tile& shape, const Work& work) const {
        const int across = divideUp(rowValues_, shape.values);
        const int64_t band = int64_t{shape.rows} * shape.rowStride;
        const int tiles = across * int(divideUp<int64_t>(rows_, band)) * shape.rowStride;
        constexpr int kStripesPerThread = 4;
        const auto stripe = [&](const Range& range) {
            std::vector<Sum> memory(pitchOf(shape.values) * (lesser(shape.rows, rows_) + 1));
            for (int index = range.start; index < range.end; ++index) {
                Tile tile = shape;
                tile.left = index % across * shape.values;
                tile.values = lesser(shape.values, rowValues_ - tile.left);
                tile.top = int(index / across / shape.rowStride * band) + index / across % shape.rowStride;
                tile.rows = lesser(shape.rows, rows_ - tile.top);
                work(tile, memory.data());
            }
        };
        parallel_for_(Range(0, tiles), stripe, kStripesPerThread * getNumThreads());
    }

    void firstPass(int tileBits, const View& out, double scale) const {
        forEachTile({0, 1 << tileBits, 1, 0, stripValues_}, [&](const Tile& tile, Sum* memory) {
            const size_t pitch = pitchOf(tile.values);
            for (int i = 0; i < tile.rows; ++i) {
                Sum* row = memory + i * pitch;
                Sum* spare = memory + tile.rows * pitch;
                readPadded(tile, tile.row(i), valueOrigins_.empty() ? row : spare);
                if (!valueOrigins_.empty()) {
                    for (int x = 0; x < tile.values; ++x) row[x] = spare[valueOrigins_[x]];
                }
                butterflies(row, tile.values, transform_.channels, transform_.xBits);
                std::fill(row + tile.values, row + pitch, Sum(0));
            }
            butterflies(memory, tile.rows * pitch, pitch, lesser(tileBits, transform_.yBits));
            write(tile, memory, out, Sum(scale));
        });
    }

    void secondPass(int doneBits, const View& sums) const {
        const int bits = transform_.yBits - doneBits;
        const int values = lesser(greater(int(kTileBytes / sizeof(Sum)) >> bits, kLineValues), rowValues_);
        forEachTile({0, 1 << bits, 1 << doneBits, 0, values}, [&](const Tile& tile, Sum* memory) {
            const size_t pitch = pitchOf(tile.values);
            for (int i = 0; i < tile.rows; ++i) {
                Sum* end = std::copy_n(sums.row<Sum>(tile.row(i)) + tile.left, tile.values, memory + i * pitch);
                std::fill_n(end, pitch - tile.values, Sum(0));
            }
            butterflies(memory, tile.rows * pitch, pitch, bits);
            write(tile, memory, dst_, Sum(transform_.scale));
        });
    }

    /// Reads the tile's part of the source row that the shuffle brings to `row`.
    void readPadded(const Tile& tile, int row, Sum* to) const {
        const int within = int(rowOrigins_.size()) - 1;
        const int y = (row % transform_.height & ~within) + rowOrigins_[row & within];
        const int height = src_.height / transform_.count;
        const int channels = transform_.channels;
        const bool blank = y >= height && !transform_.replicates;
        const int inside = blank ? 0 : clamped(src_.width * channels - tile.left, 0, tile.values);
        visitPixelType<Sum>(src_.depth, [&](auto pixel) {
            const auto* from = src_.row<decltype(pixel)>(row / transform_.height * height + lesser(y, height - 1));
            for (int x = 0; x < inside; ++x) to[x] = Sum(from[tile.left + x]);
            const auto* edge = from + (src_.width - 1) * channels;
            for (int x = inside; x < tile.values; ++x) to[x] = transform_.replicates ? Sum(edge[x % channels]) : Sum(0);
        });
    }

    void write(const Tile& tile, const Sum* memory, const View& out, Sum scale) const {
        const int height = out.height / transform_.count;
        const int inside = lesser(out.width * out.channels - tile.left, tile.values);
        if (inside <= 0) return;
        visitPixelType<Sum>(out.depth, [&](auto pixel) {
            using Pixel = decltype(pixel);
            for (int i = 0; i < tile.rows; ++i) {
                const int y = tile.row(i) % transform_.height;
                if (y >= height) continue;
                const Sum* from = memory + i * pitchOf(tile.values);
                std::transform(from, from + inside,
                               out.row<Pixel>(tile.row(i) / transform_.height * height + y) + tile.left,
                               [scale](Sum sum) { return pixelOf<Pixel>(sum * scale); });
            }
        });
    }

    Transform transform_;
    View src_;
    View dst_;
    int rowValues_;
    int rows_;
    int stripValues_;
    std::vector<int> rowOrigins_;
    std::vector<int> valueOrigins_;  // empty if values stay where they are
};

}  // namespace

void transformOnHost(const Transform& transform, const View& src, const View& dst) {
    visitDepth<int32_t, float, double>(transform.sumDepth,
                                       [&](auto sum) { HostTransform<decltype(sum)>(transform, src, dst).run(); });
}

}  // namespace cv::gpuproc::hadamard
