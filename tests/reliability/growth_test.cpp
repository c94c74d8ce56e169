// How time and memory grow with the number of calls, threads and pixels. The GPU must be otherwise idle.
#include <fstream>
#include <thread>

#include <malloc.h>
#include <opencv2/gpuproc.hpp>
#include <unistd.h>

#include "reliability/subjects.hpp"
#include "support/cuda_hooks.hpp"

namespace gpuproc_test {
namespace {

constexpr double kMiB = 1 << 20;

/// In MiB.
struct Footprint {
    double heap;
    double resident;
    double gpu;
};

std::ostream& operator<<(std::ostream& out, const Footprint& used) {
    return out << cv::format("heap %.2f, resident %.1f, GPU %.0f MiB", used.heap, used.resident, used.gpu);
}

class HeavyGrowth : public RouteTest {
protected:
    void SetUp() override {
        if (isEmulated()) GTEST_SKIP();
        RouteTest::SetUp();
        if (IsSkipped() || HasFailure()) return;
        gp::clearCache();
        if (GetParam().needsGpu()) stream_.emplace();
    }

    void TearDown() override { gp::setCacheLimit(limit_); }

    gp::Executor queue() const { return stream_ ? gp::Executor(*stream_) : gp::Backend::Cpu; }

    void finish() const {
        if (stream_) stream_->synchronize();
    }

    Footprint footprint() const {
        finish();
        malloc_trim(0);
        const struct mallinfo2 heap = mallinfo2();
        size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages >> pages;
        const gp::CudaInfo gpu = stream_ ? gp::cudaInfo() : gp::CudaInfo();
        return {(heap.uordblks + heap.hblkhd) / kMiB, pages * sysconf(_SC_PAGESIZE) / kMiB,
                (gpu.totalBytes - gpu.freeBytes) / kMiB};
    }

    /// Runs five rounds. The first fills the caches and loads the kernels.
    void expectFlat(const std::function<void()>& round) const {
        std::vector<Footprint> footprints;
        while (footprints.size() < 5) {
            round();
            footprints.push_back(footprint());
            std::cout << "After round " << footprints.size() << ": " << footprints.back() << '\n';
        }
        const Footprint& warm = footprints.front();
        const Footprint& last = footprints.back();
        EXPECT_LT(last.heap - warm.heap, 2);
        EXPECT_LT(last.resident - warm.resident, 16);
        EXPECT_LE(last.gpu - warm.gpu, 8);
    }

private:
    std::optional<gp::Stream> stream_;
    size_t limit_ = gp::cacheLimit();
};

TEST_P(HeavyGrowth, MemoryIsFlatOverAHundredThousandCalls) {
    // Each round needs more plans than the cache keeps, so that they are dropped and made again throughout.
    constexpr int kSizes = 10;
    constexpr int kCallsPerSize = 2000;
    std::vector<const Subject*> subjects;
    std::vector<TestArray> inputs;
    std::vector<TestArray> outputs;
    for (int step = 0; step < kSizes; ++step) {
        for (const Subject& subject : everyFunction()) {
            if (subject.is(kSlow | kWrapped)) continue;
            subjects.push_back(&subject);
            inputs.push_back(source(subject.input({16 + 2 * step, 60 - step})));
            outputs.push_back(source({}));
        }
    }
    const size_t perSize = subjects.size() / kSizes;
    expectFlat([&] {
        for (int call = 0; call < kSizes * kCallsPerSize; ++call) {
            const size_t size = (call / kCallsPerSize + call % 2) % kSizes;
            const size_t index = size * perSize + call / 2 % perSize;
            subjects[index]->call(inputs[index].array(), outputs[index].array(), queue());
        }
    });
}

TEST_P(HeavyGrowth, MemoryIsFlatOverAHundredThreads) {
    const auto work = [] {
        std::optional<gp::Stream> own;
        const gp::Executor executor = GetParam().needsGpu() ? gp::Executor(own.emplace()) : gp::Backend::Cpu;
        for (const Subject& subject : everyFunction()) {
            if (!subject.is(kSlow)) subject.resultOf(subject.input({64, 48}), GetParam().source, executor);
        }
        gp::FrequencyFilter filter({640, 480}, CV_32FC1, {}, {}, executor);
        cv::Mat frame = cv::Mat::ones(filter.size(), filter.type());
        filter.apply(frame, frame, executor);
    };
    expectFlat([&] {
        for (int thread = 0; thread < 20; ++thread) std::thread(work).join();
    });
}

TEST_P(HeavyGrowth, TenTimesThePixelsCostAboutTenTimesAsMuch) {
    // n log n grows 11.4 times. The rest allows for the small image's stay in the processor's caches.
    constexpr double kMostTimeRatio = 20;
    constexpr double kMostMemoryRatio = 11;
    gp::setCacheLimit(SIZE_MAX);  // so that no plan is too large to keep
    for (const Subject& subject : everyFunction()) {
        if (subject.is(kWrapped | kHostOperand)) continue;
        const cv::Mat fourK = subject.input({3840, 2160});
        const auto measure = [&](const cv::Mat& input) {
            TestArray src = source(input);
            TestArray dst = source({});
            // The input, and on the GPU all that a first call allocates; on the CPU, what it keeps.
            const auto memory = [&] { return GetParam().needsGpu() ? bytesAllocated() / kMiB : footprint().heap; };
            gp::clearCache();
            const double before = memory();
            subject.call(src.array(), dst.array(), queue());
            const double used = memory() - before + input.total() * input.elemSize() / kMiB;
            finish();
            double fastest = HUGE_VAL;
            for (int repeat = 0; repeat < 3; ++repeat) {
                const int64_t start = cv::getTickCount();
                subject.call(src.array(), dst.array(), queue());
                finish();
                fastest = std::min(fastest, (cv::getTickCount() - start) * 1e3 / cv::getTickFrequency());
            }
            return std::pair(fastest, used);
        };
        cv::Mat tenfold;
        cv::copyMakeBorder(fourK, tenfold, 0, 6912 - fourK.rows, 0, 12000 - fourK.cols, cv::BORDER_CONSTANT,
                           cv::mean(fourK));
        const auto [smallTime, smallMemory] = measure(fourK);
        const auto [largeTime, largeMemory] = measure(subject.is(kSlow) ? subject.input(tenfold.size()) : tenfold);
        std::cout << cv::format("%-30s %8.3f to %8.3f ms (%4.1f times), %4.0f to %4.0f MiB\n", subject.name.c_str(),
                                smallTime, largeTime, largeTime / smallTime, smallMemory, largeMemory);
        EXPECT_LE(largeTime, kMostTimeRatio * smallTime) << subject.name;
        // cuFFT takes a work area as large as the spectrum for long complex rows, and none for those of 4K.
        const bool gainsWorkArea = subject.name == "circulantEigenvalues" || subject.name == "multiplyCirculant";
        const double workArea = gainsWorkArea && GetParam().needsGpu() ? tenfold.total() * sizeof(cv::Vec2f) / kMiB : 0;
        EXPECT_LE(largeMemory - workArea, kMostMemoryRatio * smallMemory + 1) << subject.name;
    }
}

GPUPROC_ON_ROUTES(HeavyGrowth, backendRoutes());

}  // namespace
}  // namespace gpuproc_test
