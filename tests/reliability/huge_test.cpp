// Every operation on more than 4 GiB. A repeated tile has a known result: the tile's own, repeated or spread out.
#include <atomic>
#include <cmath>

#include <opencv2/gpuproc.hpp>

#include "reliability/subjects.hpp"

namespace gpuproc_test {
namespace {

/// No power of two is a multiple of its sides, so an offset that wraps around finds other values.
const cv::Size kTile(90, 75);
constexpr double kFourGiB = 4294967296.0;

/// An array on the route's side.
class Huge {
public:
    explicit Huge(bool onGpu) : onGpu_(onGpu) {}

    cv::_OutputArray array() { return onGpu_ ? cv::_OutputArray(device_) : cv::_OutputArray(host_); }
    cv::Size size() const { return onGpu_ ? device_.size() : host_.size(); }
    double bytes() const {
        return double(size().width) * size().height * (onGpu_ ? device_.elemSize() : host_.elemSize());
    }

    void tile(const cv::Mat& tile, cv::Size count) {
        const cv::Mat band = cv::repeat(tile, 1, count.width);
        const cv::Size whole(band.cols, band.rows * count.height);
        onGpu_ ? device_.create(whole, tile.type()) : host_.create(whole, tile.type());
        write({}, band);
        const auto fill = [&](auto& all) {
            for (int done = band.rows; done < whole.height; done *= 2) {
                const int rows = std::min(done, whole.height - done);
                gp::copy(all.rowRange(0, rows), all.rowRange(done, done + rows));
            }
        };
        onGpu_ ? fill(device_) : fill(host_);
    }

    void write(cv::Point corner, const cv::Mat& values) {
        const cv::Rect place(corner, values.size());
        onGpu_ ? gp::copy(values, device_(place)) : values.copyTo(host_(place));
    }

    cv::Mat read(cv::Rect place) const {
        cv::Mat values;
        onGpu_ ? device_(place).download(values) : host_(place).copyTo(values);
        return values;
    }

    /// Compares every row, but for a margin, with `expectedRow(y)`.
    template <class ExpectedRow>
    testing::AssertionResult hasRows(const ExpectedRow& expectedRow, double tolerance, int margin = 0) const {
        constexpr int kBandRows = 1000;
        const cv::Range columns(margin, size().width - margin);
        cv::Mat band = onGpu_ ? gp::pinnedMat({size().width, kBandRows}, device_.type()) : cv::Mat();
        for (int top = margin; top < size().height - margin; top += kBandRows) {
            const cv::Range rows(top, std::min(top + kBandRows, size().height - margin));
            band = onGpu_ ? band.rowRange(0, rows.size()) : host_.rowRange(rows);
            if (onGpu_) device_.rowRange(rows.start, rows.end).download(band);
            std::atomic<int> wrong{-1};
            cv::parallel_for_(rows, [&](const cv::Range& some) {
                for (int y = some.start; y < some.end; ++y) {
                    const cv::Mat row = band.row(y - top).colRange(columns);
                    const bool hasNan = row.depth() >= CV_32F && !std::isfinite(cv::norm(row, cv::NORM_L2SQR));
                    if (hasNan || cv::norm(row, expectedRow(y).colRange(columns), cv::NORM_INF) > tolerance) wrong = y;
                }
            });
            if (wrong < 0) continue;
            return within(band.row(wrong - top).colRange(columns), expectedRow(wrong).colRange(columns), tolerance)
                   << ", in row " << wrong;
        }
        return testing::AssertionResult(size().height > 2 * margin);
    }

    testing::AssertionResult repeats(const cv::Mat& tile, double tolerance, int margin = 0) const {
        const cv::Mat band = cv::repeat(tile, 1, size().width / tile.cols);
        return hasRows([&](int y) { return band.row(y % band.rows); }, tolerance, margin);
    }

    /// It is zero, but for `values` on a grid that starts at `first`.
    testing::AssertionResult spreads(const cv::Mat& values, cv::Point first, cv::Size spacing, double tolerance) const {
        cv::Mat rows = cv::Mat::zeros(values.rows + 1, size().width, values.type());
        for (int x = 0; x < values.cols; ++x)
            values.col(x).copyTo(rows(cv::Rect(first.x + x * spacing.width, 1, 1, values.rows)));
        const auto expectedRow = [&](int y) {
            const int index = (y - first.y) / spacing.height;
            return rows.row(y >= first.y && (y - first.y) % spacing.height == 0 && index < values.rows ? index + 1 : 0);
        };
        return hasRows(expectedRow, tolerance);
    }

private:
    bool onGpu_;
    cv::Mat host_;
    gp::DeviceMat device_;
};

class HeavySize : public RouteTest {
protected:
    void SetUp() override {
        if (isEmulated() && GetParam().needsGpu()) GTEST_SKIP();
        RouteTest::SetUp();
    }

    void TearDown() override {
        EXPECT_TRUE(IsSkipped() || std::max(src.bytes(), dst.bytes()) > kFourGiB);
        gp::clearCache();
    }

    /// Expects of `count` tiles what the CPU makes of the middle one of nine.
    void expectAsOnNineTiles(const cv::Mat& tile, cv::Size count, const Call& call, double tolerance, int margin = 0) {
        cv::Mat nine;
        call(cv::repeat(tile, 3, 3), nine, gp::Backend::Cpu);
        const cv::Size side = nine.size() / 3;
        src.tile(tile, count);
        call(src.array(), dst.array(), executor());
        ASSERT_EQ(dst.size(), cv::Size(side.width * count.width, side.height * count.height));
        EXPECT_TRUE(dst.repeats(nine(cv::Rect(side, side)), tolerance, margin));
    }

    /// Zeros, but for the last pixel.
    void makeImpulse(float value) {
        src.tile(cv::Mat::zeros(kTile, CV_32F), floats);
        src.write(cv::Point(src.size()) - cv::Point(1, 1), cv::Mat1f(1, 1, value));
    }

    void expectDeconvolved(gp::DeconvolveMethod method, gp::DeconvolveBorder border, std::optional<double> strength) {
        gp::DeconvolveOptions options;
        options.method = method;
        options.border = border;
        options.strength = strength;
        options.iterations = 2;
        const auto call = [&](auto& in, auto& out, auto& on) { gp::deconvolve(in, out, gp::diskPsf(3), options, on); };
        expectAsOnNineTiles(noise, floats, call, 1e-4, border == gp::DeconvolveBorder::Wrap ? 0 : 16);
    }

    const cv::Mat noise = randomImage(kTile, CV_32FC1);
    const cv::Size floats{400, 400};   // tiles of 32FC1
    const cv::Size colours{450, 480};  // tiles of 8UC3, which are also more than 2^32 values
    Huge src{GetParam().needsGpu()};
    Huge dst{GetParam().needsGpu()};
};

TEST_P(HeavySize, Resize) {
    const auto stretch = [](int interpolation) {
        return [=](auto& in, auto& out, auto& on) { gp::resize(in, out, {}, 0.5, 2, interpolation, on); };
    };
    expectAsOnNineTiles(randomImage(kTile, CV_8UC3), colours, stretch(cv::INTER_LINEAR), 0, 8);
    expectAsOnNineTiles(noise, floats, stretch(cv::INTER_CUBIC), 1e-6, 8);
    const auto average = [](auto& in, auto& out, auto& on) {
        gp::resize(in, out, in.size() / 3, 0, 0, cv::INTER_AREA, on);
    };
    expectAsOnNineTiles(noise, floats, average, 1e-6);
}

TEST_P(HeavySize, Blob) {
    const cv::Mat tile = randomImage(kTile, CV_8UC1);
    src.tile(tile, floats);
    dst.tile(noise, floats);
    gp::blobFromImages({src.array()},
                       GetParam().needsGpu() ? dst.array() : cv::_OutputArray(std::as_const(dst.array().getMatRef())),
                       src.size(), {}, executor());
    EXPECT_TRUE(dst.repeats(cv::Mat1f(tile), 0));
}

TEST_P(HeavySize, Transfers) {
    src.tile(noise, floats);
    cv::Mat host;
    gp::copy(src.array(), host);
    gp::copy(host, dst.array());
    EXPECT_TRUE(dst.repeats(noise, 0));
}

TEST_P(HeavySize, Filter) { expectAsOnNineTiles(noise, floats, functionNamed("bandStop").call, 1e-4); }

TEST_P(HeavySize, FilterInColour) {
    expectAsOnNineTiles(randomImage(kTile, CV_8UC3), colours, functionNamed("bandStop").call, 1);
}

/// An odd width with a large prime factor, which cuFFT handles apart. Its work area for colour would exceed 80 GB.
TEST_P(HeavySize, FilterOfAnAwkwardWidth) {
    expectAsOnNineTiles(randomImage({131, 75}, CV_32FC1), {255, 480}, functionNamed("bandStop").call, 1e-4);
}

TEST_P(HeavySize, FilterWithAHole) {
    const cv::Mat flat(kTile, CV_32F, 0.5);
    const cv::Mat1f hole(9, 9, 7);
    src.tile(flat, floats);
    Huge mask(GetParam().needsGpu());
    mask.tile(cv::Mat::zeros(kTile, CV_8U), floats);
    const cv::Point corner = cv::Point(src.size()) - cv::Point(20, 20);
    src.write(corner, hole);
    mask.write(corner, hole > 0);
    gp::applyFilterMasked(src.array(), mask.array(), dst.array(), gp::Response::lowPass(0.1), {}, executor());
    dst.write(corner, flat(cv::Rect({}, hole.size())));
    EXPECT_TRUE(dst.repeats(flat, 1e-4));
}

TEST_P(HeavySize, PeriodicNoise) {
    cv::Mat1f tone(kTile);
    tone.forEach([](float& value, const int* at) {
        value = 0.5 + 0.1 * std::cos(2 * CV_PI * (7.0 * at[1] / kTile.width + 4.0 * at[0] / kTile.height));
    });
    src.tile(tone, floats);
    EXPECT_EQ(gp::removePeriodicNoise(src.array(), dst.array(), {}, executor()).size(), 1U);
    EXPECT_TRUE(dst.repeats(cv::Mat1f(kTile, 0.5), 1e-3));
}

TEST_P(HeavySize, Fourier) {
    cv::Mat bins;
    cv::dft(noise, bins, cv::DFT_COMPLEX_OUTPUT | cv::DFT_SCALE);
    gp::DftOptions options;
    options.scale = true;
    src.tile(noise, floats);
    gp::dft(src.array(), dst.array(), options, executor());
    EXPECT_TRUE(dst.spreads(bins, {}, floats, 1e-5));
    options = {};
    options.realOutput = true;
    src.tile(cv::Mat::zeros(kTile, CV_32F), floats);
    gp::idft(dst.array(), src.array(), options, executor());
    EXPECT_TRUE(src.repeats(noise, 1e-4));
}

TEST_P(HeavySize, ShiftAndSpectrum) {
    makeImpulse(100);
    gp::fftShift(src.array(), dst.array(), {}, executor());
    EXPECT_TRUE(dst.spreads(cv::Mat1f(1, 1, 100), cv::Point(src.size() / 2) - cv::Point(1, 1), {1, 1}, 0));
    gp::spectrum(src.array(), dst.array(), {}, executor());
    EXPECT_TRUE(dst.repeats(cv::Mat1f(kTile, std::log(101.0F)), 1e-4));
}

TEST_P(HeavySize, Walsh) {
    // Three channels keep this tile's bytes from being a power of two.
    const cv::Mat tile = randomImage({64, 64}, CV_32FC3);
    const gp::WalshOptions options{gp::WalshOrder::Natural, gp::WalshNorm::Forward};
    cv::Mat coefficients;
    gp::walsh(tile, coefficients, options, gp::Backend::Cpu);
    src.tile(tile, {256, 512});
    gp::walsh(src.array(), dst.array(), options, executor());
    EXPECT_TRUE(dst.spreads(coefficients, {}, {1, 1}, 1e-6));
    gp::inverseWalsh(dst.array(), dst.array(), options, executor());
    EXPECT_TRUE(dst.repeats(tile, 1e-4));
}

TEST_P(HeavySize, WalshBlocks) {
    const gp::WalshOptions options{{}, gp::WalshNorm::Backward, {}, 8, 1, CV_16S};
    const auto call = [&](auto& in, auto& out, auto& on) { gp::walsh(in, out, options, on); };
    expectAsOnNineTiles(randomImage({88, 72}, CV_8UC3), {480, 480}, call, 0);
}

TEST_P(HeavySize, KeepLargest) { expectAsOnNineTiles(noise, floats, functionNamed("keepLargest").call, 0); }

TEST_P(HeavySize, Circulant) {
    const auto solve = [](auto& in, auto& out, auto& on) {
        cv::Mat1f column(in.rows(), 1, 0.0F);
        column(0) = 4;
        column(1) = 1;
        gp::solveCirculant(column, in, out, {}, on);
    };
    expectAsOnNineTiles(noise, floats, solve, 1e-5);
    makeImpulse(4);
    gp::invertCirculant(src.array(), dst.array(), {}, executor());
    EXPECT_TRUE(dst.spreads(cv::Mat1f(1, 1, 0.25), {1, 1}, {1, 1}, 1e-5));
}

TEST_P(HeavySize, Wiener) { expectDeconvolved(gp::DeconvolveMethod::Wiener, gp::DeconvolveBorder::Wrap, 0.01); }

TEST_P(HeavySize, Lucy) { expectDeconvolved(gp::DeconvolveMethod::Lucy, gp::DeconvolveBorder::Unknown, {}); }

/// It tunes itself to the whole image, so nine tiles are no guide. But all tiles must come out alike, and sharper.
TEST_P(HeavySize, TotalVariation) {
    const cv::Mat psf = gp::diskPsf(5);
    cv::Mat sharp;
    cv::Mat nine;
    // With half of the bytes in alpha, its many planes fit in 80 GB.
    cv::merge(std::vector<cv::Mat>{randomImage({6, 5}, CV_32FC1), cv::Mat::ones(5, 6, CV_32F)}, sharp);
    cv::resize(sharp, sharp, kTile, 0, 0, cv::INTER_NEAREST);
    cv::filter2D(cv::repeat(sharp, 3, 3), nine, -1, psf);
    const cv::Mat blurred = nine(cv::Rect(kTile, kTile));
    src.tile(blurred, {floats.width / 2, floats.height});
    gp::deconvolve(src.array(), dst.array(), psf,
                   {gp::DeconvolveMethod::TotalVariation, gp::DeconvolveBorder::Wrap, 0.01, 2, 1, 1, {}, {}},
                   executor());
    const cv::Mat first = dst.read({{}, kTile});
    EXPECT_LT(cv::norm(first, sharp), 0.97 * cv::norm(blurred, sharp));  // two iterations are only a start
    EXPECT_TRUE(dst.repeats(first, 1e-3));
}

TEST_P(HeavySize, EstimateBlur) {
    cv::Mat tile;
    cv::filter2D(randomImage(kTile * 20, CV_32FC1), tile, -1, gp::diskPsf(11));
    src.tile(tile, floats / 20);
    const gp::BlurEstimate blur = gp::estimateBlur(src.array(), executor());
    EXPECT_EQ(blur.kind, gp::BlurKind::Defocus);
    EXPECT_NEAR(blur.size, 11, 0.5);
}

TEST_P(HeavySize, RunningDft) {
    const auto twoFrames = [](auto& in, auto& out, auto& on) {
        gp::RunningDft sums(in.size(), {0.1}, 1, {}, on);
        sums.add(in, on);
        sums.add(in, on);
        sums.read(0, out, cv::noArray(), on);
    };
    expectAsOnNineTiles(noise, floats, twoFrames, 1e-5);
}

GPUPROC_ON_ROUTES(HeavySize, backendRoutes());

}  // namespace
}  // namespace gpuproc_test
