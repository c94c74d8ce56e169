// Kernels that are compiled at run time give the general ones' bits, which pipeline_test.cpp holds to direct sums.
#include "spectral/tiled/fixed_kernels.hpp"

#include <filesystem>
#include <fstream>

#include <opencv2/gpuproc/deconvolve.hpp>
#include <opencv2/gpuproc/filter.hpp>
#include <opencv2/gpuproc/runtime.hpp>

#include "gpu/jit/compiler.hpp"
#include "gpu/jit/disk_cache.hpp"
#include "ops/deconvolve/lucy.hpp"
#include "spectral/fixture.hpp"
#include "spectral/pipeline.hpp"
#include "spectral/tiled/plans.hpp"
#include "support/graph.hpp"

#if GPUPROC_WITH_CUDA

#include "gpu/driver.hpp"

namespace gpuproc_test {
namespace {

namespace fs = std::filesystem;
namespace spectral = gp::spectral;
using gp::gpu::jit::DiskCache;
using spectral::Pipeline;
using spectral::Planes;
using spectral::Purpose;

/// Sets an environment variable for a scope.
class Variable {
public:
    Variable(const char* name, const std::string& value) : name_(name) {
        if (const char* old = std::getenv(name)) old_ = old;
        setenv(name, value.c_str(), 1);
    }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

struct Folder {
    const fs::path path = cv::tempfile();

    Folder() = default;
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() { fs::remove_all(path); }

    std::vector<fs::path> files() const {
        return fs::exists(path) ? std::vector<fs::path>(fs::directory_iterator(path), {}) : std::vector<fs::path>();
    }
};

bool hasCompiler() {
    const Variable noCache("GPUPROC_CACHE_DIR", "");
    return !gp::gpu::jit::machineCode("", 90).empty();
}

bool haveSameBits(const cv::Mat& a, const cv::Mat& b) {
    return a.size() == b.size() && a.type() == b.type() &&
           std::memcmp(a.clone().data, b.clone().data, a.total() * a.elemSize()) == 0;
}

/// A pipeline with two arrays, a gain, and memory for whatever else a case needs.
struct Bench {
    gp::Site site;
    Pipeline& pipeline;
    gp::View from;
    gp::View to;
    const spectral::Gain& gain;
    float* planes;  ///< Random, and enough for the half spectra.

    Planes of(const gp::View& array) const { return {array, pipeline.shape().batch, pipeline.shape().slices}; }
    gp::View half() const {
        return gp::View::dense(planes, pipeline.shape().halfWidth(), pipeline.shape().rows(), CV_32F, 2);
    }
};

struct Case {
    Shape shape;
    int type = CV_32FC1;
    Purpose purpose = Purpose::Filter;
    bool hasComplexGain = false;
    cv::Size margin = {};  ///< By which the grid exceeds the image.
    bool hasGaps = false;
    int unevenRows = INT_MAX;  ///< Below them each row of the gain is its mirror's.
};

class FixedKernels : public Spectral {
protected:
    void SetUp() override {
        Spectral::SetUp();
        if (!IsSkipped() && !isEmulated() && !hasCompiler()) GTEST_SKIP() << "NVRTC is not installed";
    }

    /// Returns the result, and how many kernels were compiled for it.
    static std::pair<cv::Mat, int> resultOf(const Case& tried, const std::function<void(const Bench&)>& work,
                                            const char* choice) {
        const Variable chosen("GPUPROC_SPECIALIZE", choice);
        const Shape& shape = tried.shape;
        const int planes = CV_MAT_CN(tried.type) == 1 ? shape.batch : 1;
        cv::Mat image = randomImage(
            {shape.width - tried.margin.width, (shape.height - tried.margin.height) * shape.slices * planes},
            tried.type);
        if (tried.hasGaps) image.at<float>(image.rows - 1, 3) = image.at<float>(2, image.cols / 2) = NAN;
        const cv::Mat values = randomImage({2 * shape.halfWidth(), shape.rows()}, CV_32F);
        for (int y = shape.height - 1; y > std::max(tried.unevenRows, shape.height / 2); --y)
            values.row(shape.height - y).copyTo(values.row(y));
        int kernels = 0;
        const cv::Mat result = onSite(image, image.size(), image.type(), [&](auto site, auto from, auto to) {
            Pipeline pipeline(site, shape, tried.purpose);
            const gp::Buffer memory = gp::Buffer::scratch(site, values.total() * sizeof(float));
            gp::upload(site, gp::viewOf(values), memory.view(values.cols, values.rows, CV_32F));
            spectral::Gain gain = pipeline.makeGain(site, tried.hasComplexGain);
            gp::View response = memory.view(shape.halfWidth(), shape.planeRows(), CV_32F, 2);
            response.channels = tried.hasComplexGain ? 2 : 1;
            pipeline.setGain(site, response, gain);
            const Bench bench{site, pipeline, from, to, gain, memory.data<float>()};
            pipeline.specialize([&] { work(bench); });
            work(bench);
            gp::gpu::synchronize(site.stream);
            kernels = pipeline.fixedKernels();
        });
        return {result, kernels};
    }

    static void expectSameBits(const Case& tried, int kernels, const std::function<void(const Bench&)>& work) {
        SCOPED_TRACE(cv::format("%dx%dx%d, %d planes of type %d", tried.shape.width, tried.shape.height,
                                tried.shape.slices, tried.shape.batch, tried.type));
        const auto [general, none] = resultOf(tried, work, "never");
        const auto [fixed, compiled] = resultOf(tried, work, "always");
        EXPECT_EQ(none, 0);
        EXPECT_EQ(compiled, kernels);
        EXPECT_TRUE(cv::checkRange(general));
        EXPECT_GT(cv::norm(general), 0);
        EXPECT_TRUE(haveSameBits(fixed, general)) << cv::norm(fixed, general, cv::NORM_INF);
    }

    static void convolve(const Bench& bench) {
        spectral::Sink sink = bench.of(bench.to);
        sink.original = bench.from;
        bench.pipeline.convolve(bench.site, bench.of(bench.from), sink, bench.gain);
    }

    /// The same through the public interface, which has compiled something if the cache has files.
    static void expectSameBits(const std::function<cv::Mat(const gp::Executor&)>& call) {
        const gp::Stream stream;
        const Folder cache;
        const Variable place("GPUPROC_CACHE_DIR", cache.path);
        cv::Mat general;
        {
            const Variable never("GPUPROC_SPECIALIZE", "never");
            general = call(stream);
            gp::clearCache();
        }
        EXPECT_TRUE(cache.files().empty());
        const Variable usual("GPUPROC_SPECIALIZE", "");
        EXPECT_TRUE(haveSameBits(call(stream), general));
        EXPECT_FALSE(cache.files().empty());
    }
};

/// Both sides are primes, so both are padded, and the last block has an odd number of rows.
TEST_P(FixedKernels, FilterPaddedLines) { expectSameBits({{131, 37}}, 3, convolve); }

/// The rows have a prime pass.
TEST_P(FixedKernels, UpdateInRegisters) {
    expectSameBits({{4 * 23, 21}, CV_32FC1, Purpose::Iterate}, 3, [](const Bench& bench) {
        bench.pipeline.load(bench.site, bench.of(bench.from));
        bench.pipeline.update(bench.site, gp::ops::deconvolve::CorrectScene{nullptr, bench.planes});
        bench.pipeline.store(bench.site, bench.of(bench.to));
    });
}

TEST_P(FixedKernels, AreLeftOutWithoutACompiler) {
    const cv::Mat general = resultOf({{64, 48}}, convolve, "never").first;
    const Variable missing("GPUPROC_NVRTC", "libnvrtc-that-is-not-installed.so");
    const auto [result, kernels] = resultOf({{64, 48}}, convolve, "always");
    EXPECT_EQ(kernels, 0);
    EXPECT_TRUE(haveSameBits(result, general));
}

TEST_P(FixedKernels, RefuseAnUnknownChoice) {
    try {
        resultOf({{64, 48}}, convolve, "yes");
        ADD_FAILURE();
    } catch (const cv::Exception& error) {
        EXPECT_NE(error.err.find("GPUPROC_SPECIALIZE is \"yes\""), std::string::npos) << error.err;
    }
}

GPUPROC_ON_ROUTES(FixedKernels, std::vector<Route>{backendRoutes().back()});

/// The emulator takes seconds to compile a kernel, so it runs these only with GPUPROC_TEST_ALL_FIXED_KERNELS set.
class MoreFixedKernels : public FixedKernels {
protected:
    void SetUp() override {
        FixedKernels::SetUp();
        if (isEmulated() && !std::getenv("GPUPROC_TEST_ALL_FIXED_KERNELS")) GTEST_SKIP() << "it needs a GPU";
    }

    /// The emulator gets the small one.
    static Shape either(const Shape& large, const Shape& small) { return isEmulated() ? small : large; }
};

TEST_P(MoreFixedKernels, FilterSizesOfSensors) {
    if (isEmulated()) return expectSameBits({{96, 64}}, 3, convolve);
    const int widest = gp::gpu::limits().sharedBytesPerBlock > 64 * 1024 ? 8192 : 6144;  // longer rows go to cuFFT
    for (const Shape& shape : std::vector<Shape>{{3840, 2160}, {2480, 3508}, {4001, 3001}, {widest, 1216}})
        expectSameBits({shape, CV_32FC1, Purpose::Filter, shape.width == 2480}, 3, convolve);
}

TEST_P(MoreFixedKernels, FilterSeededSizes) {
    cv::RNG random(30);
    const int longest = isEmulated() ? 200 : 3000;
    for (int turn = 0; turn < 5; ++turn)
        expectSameBits(
            {{random.uniform(2, longest), random.uniform(2, longest)}, CV_32FC1, Purpose::Filter, turn % 2 == 0}, 3,
            convolve);
}

/// Half of an even gain is fetched, and all of one that differs from that in a single row.
TEST_P(MoreFixedKernels, TellAnEvenGain) {
    for (const Shape& shape : {either({640, 1080}, {16, 45}), either({640, 4096}, {16, 256})}) {
        for (const int unevenRows : {0, shape.height / 2 + 1})
            expectSameBits({shape, CV_32FC1, Purpose::Filter, false, {}, false, unevenRows}, 3, convolve);
    }
}

TEST_P(MoreFixedKernels, FilterEveryKindOfPixel) {
    expectSameBits({either({1920, 1081, 1, 3}, {60, 31, 1, 3}), CV_8UC3}, 3, convolve);
    expectSameBits({either({1009, 640, 1, 3}, {139, 20, 1, 3}), CV_16UC4}, 3, convolve);
    expectSameBits({either({1280, 720}, {48, 20}), CV_16SC1}, 3, convolve);
}

TEST_P(MoreFixedKernels, TakeEverySourceAndSink) {
    Case tried{either({1200, 901}, {72, 45}), CV_32FC1, Purpose::Filter, true, {13, 0}, true};
    for (const auto outside : {spectral::Outside::Zero, spectral::Outside::Blend}) {
        expectSameBits(tried, 3, [&](const Bench& bench) {
            spectral::Source source = bench.of(bench.from);
            source.outside = outside;
            source.gaps = spectral::Gaps::Nearby;
            spectral::Sink sink = bench.of(bench.to);
            sink.maximum = 0.4F;
            if (outside == spectral::Outside::Blend)
                source.units = sink.units = reinterpret_cast<spectral::Units*>(bench.planes);
            bench.pipeline.convolve(bench.site, source, sink, bench.gain, spectral::GainUse::Conjugate);
        });
        tried.margin.height = 8;
    }
}

TEST_P(MoreFixedKernels, MixCosines) {
    for (const Shape& shape : {either({2048, 1080}, {64, 30}), either({1009, 877}, {131, 137})}) {
        expectSameBits({shape, CV_32FC1, Purpose::Cosines}, 3, [&](const Bench& bench) {
            bench.pipeline.load(bench.site, bench.of(bench.from));
            bench.pipeline.filter(bench.site, spectral::CosineGain{bench.planes, shape.width, shape.height, true});
            spectral::Sink sink = bench.of(bench.to);
            if (shape.width % 2 != 0) sink.chequered = bench.planes;
            bench.pipeline.store(bench.site, sink);
        });
    }
}

TEST_P(MoreFixedKernels, KeepPhases) {
    expectSameBits({either({1280, 720}, {40, 36}), CV_32FC1, Purpose::Phases, true}, 3, [](const Bench& bench) {
        spectral::Source source = bench.of(bench.from);
        source.window = spectral::Window::Hann;
        bench.pipeline.load(bench.site, source);
        bench.pipeline.correlatePhases(bench.site, bench.gain, {1e-3F, 0.01F, 0.01F});
        bench.pipeline.store(bench.site, bench.of(bench.to));
    });
}

TEST_P(MoreFixedKernels, TransformAndInvert) {
    for (const Shape& shape : {either({1920, 1080, 1, 2}, {30, 24, 1, 2}), either({700, 877}, {12, 131})}) {
        expectSameBits({shape, CV_32FC1, Purpose::Transform}, 4, [](const Bench& bench) {
            bench.pipeline.load(bench.site, bench.of(bench.from));
            bench.pipeline.emit(bench.site, bench.half(), 0.3F);
            bench.pipeline.absorb(bench.site, bench.half(), 1e-3F);
            bench.pipeline.store(bench.site, bench.of(bench.to));
        });
    }
}

TEST_P(MoreFixedKernels, FilterVolumes) {
    expectSameBits({either({256, 250, 36}, {20, 18, 12}), CV_16UC1, Purpose::Iterate, true}, 5, convolve);
}

TEST_P(MoreFixedKernels, ServePreparedObjectsAndLoopsOfCalls) {
    if (isEmulated()) GTEST_SKIP() << "it needs a GPU";
    const cv::Mat image = randomImage({1000, 750}, CV_32F);
    const cv::Mat psf = randomImage({9, 7}, CV_32F);
    cv::Mat result;
    for (const auto method : {gp::DeconvolveMethod::Lucy, gp::DeconvolveMethod::TotalVariation}) {
        expectSameBits([&](const gp::Executor& executor) {
            gp::DeconvolveOptions options;
            options.method = method;
            options.iterations = 5;
            options.accelerate = method == gp::DeconvolveMethod::Lucy;
            gp::Deconvolver(image.size(), image.type(), psf, options, executor).apply(image, result, executor);
            return result.clone();
        });
    }
    expectSameBits([&](const gp::Executor& executor) {
        gp::FrequencyFilter(image.size(), image.type(), gp::Response::bandStop(0.1, 0.2), {}, executor)
            .apply(image, result, executor);
        return result.clone();
    });
    expectSameBits([&](const gp::Executor& executor) {
        for (int call = 0; call < 20; ++call) gp::lowPass(image.rowRange(0, 720), result, 0.1, {}, executor);
        return result.clone();
    });
}

TEST_P(MoreFixedKernels, ServeGraphsAndOtherContexts) {
    if (isEmulated()) GTEST_SKIP() << "it needs a GPU";
    const cv::Mat image = randomImage({1024, 600}, CV_32F);
    const gp::Stream stream;
    gp::FrequencyFilter filter(image.size(), image.type(), gp::Response::lowPass(0.1), {}, stream);
    gp::DeviceMat src;
    gp::DeviceMat dst(image.size(), image.type());
    gp::copy(image, src, stream);
    const Graph graph(stream, [&] { filter.apply(src, dst, stream); });
    EXPECT_EQ(graph.kernels(), 3);
    graph.replay();
    cv::Mat replayed;
    gp::copy(dst, replayed, stream);

    cv::Mat general;
    gp::lowPass(image, general, 0.1, {}, stream);
    EXPECT_TRUE(haveSameBits(replayed, general));

    CUcontext other = nullptr;
    ASSERT_EQ(gp::gpu::driver().createContext(&other, nullptr, 0, 0, 0), CUDA_SUCCESS);
    cv::Mat elsewhere;
    filter.apply(image, elsewhere, gp::Backend::Cuda);
    gp::gpu::driver().destroyContext(other);  // with the filter's kernels, which it must not unload again
    EXPECT_TRUE(haveSameBits(elsewhere, general));
}

GPUPROC_ON_ROUTES(MoreFixedKernels, std::vector<Route>{backendRoutes().back()});

/// It needs no GPU.
TEST(RunTimeCompiler, TakesEachKernelAndKeepsIt) {
    namespace tiled = spectral::tiled;
    const Variable real("GPUPROC_NVRTC", "");
    if (!hasCompiler()) GTEST_SKIP() << "NVRTC is not installed";
    const Folder cache;
    const Variable place("GPUPROC_CACHE_DIR", cache.path);
    const tiled::TilePlans plans = tiled::planTiles({12, 6}, Purpose::Filter, {132, 227 * 1024}).value();
    const tiled::FixedPlans fixed = planFixedKernels({12, 6}, plans, {132, 227 * 1024});
    const tiled::RowJob rows{{plans.rows, {}, 0, {}}, plans.spectra, {12, 6}};
    tiled::ColumnJob columns;
    columns.columns.plan = plans.columns;
    columns.spectra = plans.spectra;
    const tiled::UpdateName update{"ops/deconvolve/total_variation.hpp", "ops::deconvolve::FitSamples"};
    for (const std::string& source : {sourceOf(formOf(fixed, rows, spectral::Source())),
                                      sourceOf(formOf(fixed, columns)), sourceOf(formOfUpdate(fixed, rows), update)})
        EXPECT_EQ(gp::gpu::jit::machineCode(source, 90).substr(1, 3), "ELF") << source;
    EXPECT_EQ(cache.files().size(), 3U);
}

TEST(KernelCache, GivesBackOnlyWhatIsWholeAndWasKeptUnderTheKey) {
    const Folder folder;
    const DiskCache cache(folder.path / "");
    const std::string code("some\0code", 9);
    EXPECT_EQ(cache.find("key"), "");
    cache.keep("key", code);
    EXPECT_EQ(cache.find("key"), code);
    EXPECT_EQ(cache.find("other"), "");
    ASSERT_EQ(folder.files().size(), 1U);

    const fs::path file = folder.files()[0];
    const uintmax_t size = fs::file_size(file);
    for (uintmax_t at = 0; at < size; ++at) {
        std::fstream(file, std::ios::in | std::ios::out).seekp(std::streamoff(at)).put('#');
        EXPECT_EQ(cache.find("key"), "") << "changed at " << at;
        cache.keep("key", code);
        fs::resize_file(file, at);
        EXPECT_EQ(cache.find("key"), "") << "cut at " << at;
        cache.keep("key", code);
    }
    EXPECT_EQ(cache.find("key"), code);
    fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(cache.find("key"), "");
}

TEST(KernelCache, DropsTheLeastRecentlyUsedAndLeavesOtherFilesAlone) {
    const Folder folder;
    const DiskCache cache(folder.path, 2500);
    const std::string code(1000, 'c');
    cache.keep("used", code);
    cache.keep("unused", code);
    std::ofstream(folder.path / "notes.txt") << code << code << code;
    for (const fs::path& file : folder.files())
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    EXPECT_EQ(cache.find("used"), code);
    cache.keep("new", code);
    EXPECT_EQ(cache.find("unused"), "");
    EXPECT_EQ(cache.find("used"), code);
    EXPECT_EQ(cache.find("new"), code);
    EXPECT_TRUE(fs::exists(folder.path / "notes.txt"));
}

TEST(KernelCache, DoesWithoutAFolderThatCannotBeWritten) {
    const Folder folder;
    std::ofstream(folder.path) << "a file where the folder should be";
    for (const DiskCache& cache : {DiskCache(folder.path), DiskCache(folder.path / "below"), DiskCache({})}) {
        cache.keep("key", "code");
        EXPECT_EQ(cache.find("key"), "");
    }
}

TEST(KernelCache, NeverShowsAFileThatIsBeingReplaced) {
    const Folder folder;
    const DiskCache cache(folder.path);
    const std::string code(100'000, 'c');
    cache.keep("key", code);
    const auto use = [&] {
        for (int turn = 0; turn < 20; ++turn) {
            cache.keep("key", code);
            EXPECT_TRUE(cache.find("key") == code);
        }
    };
    std::thread other(use);
    use();
    other.join();
    EXPECT_EQ(folder.files().size(), 1U);
}

}  // namespace
}  // namespace gpuproc_test

#endif
