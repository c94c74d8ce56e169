#include <array>
#include <cmath>

#include <opencv2/core.hpp>

#include "core/complex.hpp"
#include "core/without_ipp.hpp"
#include "spectral/fft_engine.hpp"

namespace cv::gpuproc::spectral {
namespace {

/// cv::dft spends time in proportion to each prime factor above 5. Past this sum, two padded transforms are faster.
bool hasLargeFactors(int length) {
    constexpr int kLargestFactorSum = 40;
    int sum = 0;
    for (int factor = 2; factor <= kLargestFactorSum; ++factor) {
        for (; length % factor == 0; length /= factor) sum += factor > 5 ? factor : 0;
    }
    return length > 1 || sum > kLargestFactorSum;
}

/// The complex DFT of each row of a tile: cv::dft, or Bluestein's convolution with a chirp.
template <class T>
class LineFft {
public:
    explicit LineFft(int length) : length_(length), tileWidth_(length) {
        if (!hasLargeFactors(length)) return;
        tileWidth_ = getOptimalDFTSize(2 * length - 1);
        Mat_<Vec2d> chirp(1, length);
        Mat_<Vec2d> kernel(1, tileWidth_, Vec2d());
        for (int64_t n = 0; n < length; ++n) {
            const double angle = kPi * double(n * n % (2 * int64_t{length})) / length;
            const double cosine = std::cos(angle);
            const double sine = std::sin(angle);
            chirp(int(n)) = {cosine, -sine};
            kernel(int(n)) = kernel(int((tileWidth_ - n) % tileWidth_)) = {cosine, sine};
        }
        const WithoutIpp scope;
        dft(kernel, kernel);
        chirp.convertTo(chirp_, kDepthOf<T>);
        kernel.convertTo(kernel_, kDepthOf<T>, 1.0 / tileWidth_);
    }

    int length() const { return length_; }
    /// A tile's rows have this much room, of which the first length() values count.
    int tileWidth() const { return tileWidth_; }
    size_t bytes() const { return (chirp_.total() + kernel_.total()) * sizeof(Complex<T>); }

    void run(Mat& tile, bool inverse) const {
        if (length_ == 1) return;
        const WithoutIpp scope;  // or the bits would depend on which of the pool's threads takes a tile
        if (chirp_.empty()) return dft(tile, tile, DFT_ROWS | (inverse ? DFT_INVERSE : 0));
        // The kernel is even, so the inverse is the same convolution with both tables conjugated.
        multiplyRows(tile, chirp_, inverse);
        tile.colRange(length_, tileWidth_).setTo(0);
        dft(tile, tile, DFT_ROWS);
        multiplyRows(tile, kernel_, inverse);
        dft(tile, tile, DFT_ROWS | DFT_INVERSE);
        multiplyRows(tile, chirp_, inverse);
    }

private:
    static void multiplyRows(Mat& tile, const Mat& factors, bool conjugated) {
        const T sign = conjugated ? -1 : 1;
        const auto* factor = factors.ptr<Complex<T>>();
        for (int y = 0; y < tile.rows; ++y) {
            auto* row = tile.ptr<Complex<T>>(y);
            for (int x = 0; x < factors.cols; ++x) row[x] = row[x] * Complex<T>{factor[x].re, sign * factor[x].im};
        }
    }

    int length_;
    int tileWidth_;
    Mat chirp_;
    Mat kernel_;
};

/// Transforms every axis by gathering lines into tiles that fit a core's cache, one tile a task.
template <class T>
class CpuFft : public Fft::Engine {
public:
    CpuFft(const Shape& shape, Domain domain)
        : shape_(shape), domain_(domain), across_(shape.width), down_(shape.height), through_(shape.slices) {}

    void run(const Site& /*site*/, const void* in, void* out, bool inverse) override {
        if (domain_ == Domain::Complex) {
            transformAxis(across_, static_cast<const C*>(in), static_cast<C*>(out), shape_.values(), shape_.lanes,
                          inverse);
            transformSlowAxes(static_cast<C*>(out), shape_.width, inverse);
        } else if (!inverse) {
            realRowsToHalves(static_cast<const T*>(in), static_cast<C*>(out));
            transformSlowAxes(static_cast<C*>(out), shape_.halfWidth(), false);
        } else {
            transformSlowAxes(static_cast<C*>(const_cast<void*>(in)), shape_.halfWidth(), true);
            halvesToRealRows(static_cast<const C*>(in), static_cast<T*>(out));
        }
    }

    size_t bytes() const override { return across_.bytes() + down_.bytes() + through_.bytes(); }

private:
    using C = Complex<T>;
    static constexpr int kTileLines = 16;

    /// Calls `load(first, tile)`, transforms the tile's rows, and calls `store(first, tile)`, for `lines` lines in all.
    template <class Load, class Store>
    static void eachTile(const LineFft<T>& fft, size_t lines, bool inverse, const Load& load, const Store& store) {
        constexpr int kLargestTileValues = 1 << 20;
        const size_t perTile = clamped(kLargestTileValues / fft.tileWidth(), 1, kTileLines);
        const Range tiles(0, int(divideUp(lines, perTile)));
        const double stripes = std::min<double>(tiles.end, 1 + double(lines) * fft.tileWidth() / 16384);
        const auto work = [&](const Range& range) {
            Mat memory(int(std::min(perTile, lines)), fft.tileWidth(), CV_MAKETYPE(kDepthOf<T>, 2));
            for (size_t first = range.start * perTile; first < range.end * perTile; first += perTile) {
                Mat tile = memory.rowRange(0, int(std::min(perTile, lines - first)));
                load(first, tile);
                fft.run(tile, inverse);
                store(first, tile);
            }
        };
        parallel_for_(tiles, work, std::min<double>(stripes, 4 * getNumThreads()));
    }

    /// Where line `line` starts in an array [outer][length][inner].
    static size_t lineStart(size_t line, size_t length, size_t inner) {
        return line / inner * length * inner + line % inner;
    }

    static void transformAxis(const LineFft<T>& fft, const C* in, C* out, size_t values, size_t inner, bool inverse) {
        const int length = fft.length();
        if (length == 1 && in == out) return;
        // Visits the array in its own order: along each line if lines are contiguous, else across the tile's lines.
        const auto eachValue = [&](size_t first, Mat& tile, const auto& visit) {
            std::array<size_t, kTileLines> starts{};
            for (int y = 0; y < tile.rows; ++y) starts[y] = lineStart(first + y, length, inner);
            C* const cells = tile.ptr<C>();
            const size_t pitch = tile.cols;
            const int lines = tile.rows;
            const int run = inner == 1 ? length : 1;
            for (int begin = 0; begin < length; begin += run) {
                for (int y = 0; y < lines; ++y) {
                    for (int x = begin; x < begin + run; ++x) visit(cells[y * pitch + x], starts[y] + x * inner);
                }
            }
        };
        eachTile(
            fft, values / length, inverse,
            [&](size_t first, Mat& tile) { eachValue(first, tile, [in](C& cell, size_t at) { cell = in[at]; }); },
            [&](size_t first, Mat& tile) { eachValue(first, tile, [out](C& cell, size_t at) { out[at] = cell; }); });
    }

    void transformSlowAxes(C* data, size_t width, bool inverse) const {
        const size_t values = width * shape_.rows();
        transformAxis(down_, data, data, values, width, inverse);
        transformAxis(through_, data, data, values, width * shape_.height, inverse);
    }

    /// Two real rows make one complex line. Only rows of one transform pair up, so that separate transforms share
    /// neither rounding errors nor NaNs.
    struct RowPair {
        size_t real;
        size_t half;
        bool hasSecond;
    };

    size_t pairsPerPlane() const { return divideUp(shape_.planeRows(), 2); }
    size_t pairCount() const { return pairsPerPlane() * shape_.batch * shape_.lanes; }

    RowPair pairAt(size_t pair) const {
        const size_t rowInPlane = pair % pairsPerPlane() * 2;
        const size_t line = pair / pairsPerPlane() * shape_.planeRows() + rowInPlane;
        return {lineStart(line, shape_.width, shape_.lanes), lineStart(line, shape_.halfWidth(), shape_.lanes),
                rowInPlane + 1 < size_t(shape_.planeRows())};
    }

    /// Wraps `visit(pair, line)` as a tile's load or store.
    template <class Visit>
    auto eachPair(const Visit& visit) const {
        return [this, visit](size_t first, Mat& tile) {
            for (int y = 0; y < tile.rows; ++y) visit(pairAt(first + y), tile.ptr<C>(y));
        };
    }

    void realRowsToHalves(const T* real, C* half) const {
        const size_t width = shape_.width;
        const size_t halfWidth = shape_.halfWidth();
        const size_t lanes = shape_.lanes;
        const auto join = [=](const RowPair& pair, C* line) {
            const T* row = real + pair.real;
            for (size_t x = 0; x < width; ++x) line[x] = {row[x * lanes], pair.hasSecond ? row[width + x] : T(0)};
        };
        const auto separate = [=](const RowPair& pair, C* line) {
            C* row = half + pair.half;
            for (size_t k = 0; k < halfWidth; ++k) {
                const C mirror = conjugate(line[k == 0 ? 0 : width - k]);
                const C odd = (line[k] - mirror) * T(0.5);
                row[k * lanes] = (line[k] + mirror) * T(0.5);
                if (pair.hasSecond) row[halfWidth + k] = {odd.im, -odd.re};
            }
        };
        eachTile(across_, pairCount(), false, eachPair(join), eachPair(separate));
    }

    void halvesToRealRows(const C* half, T* real) const {
        const size_t width = shape_.width;
        const size_t halfWidth = shape_.halfWidth();
        const size_t lanes = shape_.lanes;
        const auto join = [=](const RowPair& pair, C* line) {
            const C* row = half + pair.half;
            for (size_t k = 0; k < halfWidth; ++k) {
                const C a = row[k * lanes];
                const C b = pair.hasSecond ? row[halfWidth + k] : C{0, 0};
                if (k == 0 || 2 * k == width) {
                    line[k] = {a.re, b.re};
                } else {
                    line[k] = {a.re - b.im, a.im + b.re};
                    line[width - k] = {a.re + b.im, b.re - a.im};
                }
            }
        };
        const auto separate = [=](const RowPair& pair, C* line) {
            T* row = real + pair.real;
            for (size_t x = 0; x < width; ++x) row[x * lanes] = line[x].re;
            for (size_t x = 0; pair.hasSecond && x < width; ++x) row[width + x] = line[x].im;
        };
        eachTile(across_, pairCount(), true, eachPair(join), eachPair(separate));
    }

    Shape shape_;
    Domain domain_;
    LineFft<T> across_;
    LineFft<T> down_;
    LineFft<T> through_;
};

}  // namespace

std::unique_ptr<Fft::Engine> makeCpuFft(const Shape& shape, int depth, Domain domain) {
    if (depth == k64F) return std::make_unique<CpuFft<double>>(shape, domain);
    return std::make_unique<CpuFft<float>>(shape, domain);
}

}  // namespace cv::gpuproc::spectral
