// Threads, streams, graphs and GPUs that share the library's caches and prepared objects.
#include <future>
#include <thread>

#include <opencv2/gpuproc.hpp>

#include "gpu/runtime.hpp"
#include "reliability/subjects.hpp"
#include "support/cuda_hooks.hpp"
#include "support/graph.hpp"

namespace gpuproc_test {
namespace {

constexpr int kStallMilliseconds = 15;

bool onRealGpu() { return gp::cudaUsable() && !isEmulated(); }

/// Large enough for kernels to overlap on a real GPU, and for host arrays to pass through the staging slots.
cv::Size usualSize() { return onRealGpu() ? cv::Size(640, 480) : cv::Size(24, 18); }

std::vector<Subject> functionsAndObjects(const gp::Executor& executor) {
    std::vector<Subject> subjects = preparedObjects(usualSize(), executor);
    subjects.insert(subjects.end(), everyFunction().begin(), everyFunction().end());
    return subjects;
}

class Threads : public RouteTest {
protected:
    void TearDown() override { gp::setCacheLimit(limit_); }

    /// Calls `work(thread, executor)` on so many threads at once, each with a stream of its own.
    template <class Work>
    static void inParallel(int threads, const Work& work) {
        std::vector<std::future<void>> running;
        running.reserve(threads);
        for (int thread = 0; thread < threads; ++thread) {
            running.push_back(std::async(std::launch::async, [&work, thread] {
                if (!GetParam().needsGpu()) return work(thread, gp::Backend::Cpu);
                const gp::Stream stream;
                work(thread, stream);
            }));
        }
        for (std::future<void>& one : running) one.get();
    }

    static gp::Backend backend() { return GetParam().needsGpu() ? gp::Backend::Cuda : gp::Backend::Cpu; }

private:
    size_t limit_ = gp::cacheLimit();
};

TEST_P(Threads, SixteenGetTheSerialResultsWhileCachesAreDropped) {
    struct Task {
        Subject subject;
        cv::Mat input;
        cv::Mat expected;
    };
    std::vector<Task> tasks;
    const auto add = [&](const Subject& subject, cv::Size size) {
        const cv::Mat input = subject.input(size, tasks.size());
        tasks.push_back({subject, input, subject.resultOf(input, GetParam().source, backend())});
    };
    const cv::Size size = usualSize();
    for (const Subject& subject : functionsAndObjects(backend())) {
        if (subject.is(kSlow) && !onRealGpu()) continue;
        add(subject, size);
        add(subject, size);  // the same plans on other pixels
    }
    for (const Subject& subject : everyFunction()) {
        if (!subject.is(kSlow)) add(subject, {size.width / 2 + int(tasks.size()) % 7, size.height / 2 + 1});
    }

    const int turns = onRealGpu() ? 60 : 20;
    inParallel(16, [&](int thread, const gp::Executor& executor) {
        cv::RNG random(thread + 1);
        for (int turn = 0; turn < turns; ++turn) {
            const Task& task = tasks[random.uniform(0, int(tasks.size()))];
            const Kind kind = turn % 4 == 0 ? Kind::Mat : GetParam().source;
            EXPECT_TRUE(identical(task.subject.resultOf(task.input, kind, executor), task.expected))
                << task.subject.name;
            if (thread == 0 && turn % 8 == 0) gp::clearCache();
            if (thread == 1) gp::setCacheLimit(turn % 8 == 0 ? gp::cacheBytes() / 2 : size_t{1} << 30);
        }
    });
}

TEST_P(Threads, AFilterWhoseResponseIsChangingUsesOneOrTheOther) {
    const cv::Mat input = randomImage(usualSize(), CV_32FC1);
    const gp::Response responses[] = {gp::Response::lowPass(0.1), gp::Response::highPass(0.1)};
    gp::FrequencyFilter filter(input.size(), input.type(), responses[0], {}, backend());
    const Subject subject{"", input.type(), 0, [&](auto& src, auto& dst, auto& on) { filter.apply(src, dst, on); }};
    const cv::Mat low = subject.resultOf(input, GetParam().source, backend());
    filter.setResponse(responses[1]);
    const cv::Mat high = subject.resultOf(input, GetParam().source, backend());
    ASSERT_FALSE(identical(low, high));
    inParallel(4, [&](int thread, const gp::Executor& executor) {
        for (int turn = 0; turn < 20; ++turn) {
            if (thread < 2) filter.setResponse(responses[turn % 2], executor);
            const cv::Mat result = subject.resultOf(input, GetParam().source, executor);
            EXPECT_TRUE(identical(result, low) || identical(result, high));
        }
    });
}

TEST_P(Threads, AHundredShortLivedOnesShareOnePlan) {
    const Subject& subject = functionNamed("deconvolve by Wiener");
    const cv::Mat input = subject.input({24, 18});
    gp::clearCache();
    const cv::Mat expected = subject.resultOf(input, GetParam().source, backend());
    const size_t cached = gp::cacheBytes();
    for (int thread = 0; thread < 100; ++thread) {
        inParallel(1, [&](int /*thread*/, const gp::Executor& executor) {
            EXPECT_TRUE(identical(subject.resultOf(input, GetParam().source, executor), expected));
        });
    }
    EXPECT_GT(cached, 0U);
    EXPECT_EQ(gp::cacheBytes(), cached);
}

TEST_P(Threads, TheCacheStaysWithinItsLimitAndCanBeCleared) {
    const Subject& subject = functionNamed("bandStop");
    const auto filter = [&](int width) {
        return subject.resultOf(subject.input({width, 18}), GetParam().source, backend());
    };
    gp::clearCache();
    const cv::Mat expected = filter(24);
    const size_t limit = 5 * gp::cacheBytes();
    gp::setCacheLimit(limit);
    EXPECT_EQ(gp::cacheLimit(), limit);
    for (int width = 12; width < 32; ++width) {
        filter(width);
        EXPECT_GT(gp::cacheBytes(), 0U);
        EXPECT_LE(gp::cacheBytes(), limit);
    }
    gp::setCacheLimit(limit / 2);
    EXPECT_LE(gp::cacheBytes(), limit / 2);
    gp::clearCache();
    EXPECT_EQ(gp::cacheBytes(), 0U);
    gp::setCacheLimit(0);
    EXPECT_TRUE(identical(filter(24), expected));
    EXPECT_EQ(gp::cacheBytes(), 0U);
}

GPUPROC_ON_ROUTES(Threads, backendRoutes());

cv::Mat hostCopy(const gp::DeviceMat& array, const gp::Executor& executor) {
    cv::Mat copy;
    array.download(copy, executor);
    return copy;
}

/// A stream, with arrays on which one subject has already run, so that a repeat has no reason to wait.
struct Lane {
    Lane(const Subject& subject, uint64_t seed)
        : input(subject.input(usualSize(), seed), stream), other(subject.input(usualSize(), seed + 100), stream) {
        subject.call(input, dst, stream);
        expected = hostCopy(dst, stream);
        src = other.clone(stream);
        subject.call(src, dst, stream);
        stream.synchronize();
    }

    /// The input is in place only for the length of the call, and only after a stall.
    void enqueue(const Call& call) {
        stall(stream.handle(), kStallMilliseconds);
        gp::copy(input, src, stream);
        call(src, dst, stream);
        gp::copy(other, src, stream);
    }

    testing::AssertionResult isRight() const { return identical(hostCopy(dst, stream), expected); }

    gp::Stream stream;
    gp::DeviceMat input;
    gp::DeviceMat other;
    gp::DeviceMat src;
    gp::DeviceMat dst;
    cv::Mat expected;
};

class Streams : public GpuTest {};

TEST_F(Streams, ARepeatedCallNeitherAllocatesNorFreesOutsideItsStream) {
    if (!gp::gpu::limits().hasMemoryPools) GTEST_SKIP();
    for (const Subject& subject : functionsAndObjects(gp::Backend::Cuda)) {
        if (subject.is(kWrapped)) continue;
        const gp::DeviceMat src(subject.input(subject.is(kSlow) ? cv::Size(96, 90) : usualSize()));
        gp::DeviceMat dst;
        subject.call(src, dst, {});
        const long before = blockingAllocations();
        subject.call(src, dst, {});
        EXPECT_EQ(blockingAllocations(), before) << subject.name;
    }
}

/// The emulator runs everything at once, so it has nothing to reorder or capture.
class RealStreams : public GpuTest {
protected:
    void SetUp() override {
        if (isEmulated()) GTEST_SKIP();
        GpuTest::SetUp();
    }
};

TEST_F(RealStreams, WorkWaitsForItsProducerAndKeepsItsPlansUntilItHasRun) {
    for (Subject& subject : functionsAndObjects(gp::Backend::Cuda)) {
        Lane first(subject, 1);
        Lane second(subject, 2);
        first.enqueue(subject.call);
        subject.call(second.input, second.dst, second.stream);
        EXPECT_TRUE(second.isRight()) << subject.name << " overtaking a stalled stream";
        EXPECT_TRUE(first.isRight()) << subject.name << " on a stalled stream";

        second.enqueue(subject.call);
        subject.call = nullptr;
        gp::clearCache();
        const gp::DeviceMat reusesTheMemory(randomImage(usualSize() * 2, CV_32FC1), first.stream);
        EXPECT_TRUE(second.isRight()) << subject.name << " whose plans were dropped";
    }
}

TEST_F(RealStreams, TheCpuAndARunningDftWaitForTheProducerToo) {
    gp::RunningDft sums(usualSize(), {0.1}, 1);
    const Subject accumulating{"RunningDft", CV_32FC1, 0, [&](auto& src, auto& dst, auto& on) {
                                   sums.reset(1, on);
                                   sums.add(src, on);
                                   sums.read(0, dst, cv::noArray(), on);
                               }};
    const Subject onCpu{"the CPU", CV_32FC1, 0, [](auto& src, auto& dst, auto& on) {
                            gp::walsh(src, dst, {{}, {}, {}, 8}, {gp::Backend::Cpu, on});
                        }};
    for (const Subject& subject : {accumulating, onCpu}) {
        Lane lane(subject, 1);
        lane.enqueue(subject.call);
        EXPECT_TRUE(lane.isRight()) << subject.name;
    }
}

TEST_F(RealStreams, AGainImageIsReadAfterItsProducer) {
    const gp::Stream stream;
    const gp::DeviceMat halves(cv::Mat(8, 8, CV_32F, 0.5), stream);
    for (const bool namesStream : {true, false}) {
        gp::DeviceMat gain(cv::Mat::zeros(8, 8, CV_32F), stream);
        stall(stream.handle(), kStallMilliseconds);
        gp::copy(halves, gain, stream);
        EXPECT_EQ((namesStream ? gp::Response::fromImage(gain, stream) : gp::Response::fromImage(gain)).gain(0, 0),
                  0.5);
    }
}

TEST_F(RealStreams, HostInputsMayChangeOnReturnEvenBehindAStall) {
    const gp::Stream stream;
    for (const int side : {16, 300, 3000}) {
        const cv::Mat image = randomImage({side, side}, CV_8UC3);
        for (cv::Mat host : {image.clone(), gp::pinnedMat(image.size(), image.type())}) {
            gp::DeviceMat device(cv::Mat::zeros(image.size(), image.type()), stream);
            image.copyTo(host);
            stall(stream.handle(), kStallMilliseconds);
            device.upload(host, stream);
            host.setTo(0);
            EXPECT_TRUE(identical(hostCopy(device, stream), image)) << side;
        }
    }
}

TEST_F(RealStreams, GraphsReplayOnNewFramesAfterTheCacheIsCleared) {
    std::vector<Subject> subjects = preparedObjects(usualSize(), gp::Backend::Cuda);
    for (const char* name : {"resize", "blobFromImages", "fftShift"}) subjects.push_back(functionNamed(name));
    if (gp::gpu::limits().hasMemoryPools) {
        for (const char* name : {"walsh", "inverseWalsh"}) subjects.push_back(functionNamed(name));
    }
    for (const Subject& subject : subjects) {
        Lane lane(subject, 1);
        const cv::Mat ofOther = hostCopy(lane.dst, lane.stream);
        const Graph graph(lane.stream, [&] { subject.call(lane.src, lane.dst, lane.stream); });
        gp::clearCache();
        for (const bool usesInput : {true, false, true}) {
            gp::copy(usesInput ? lane.input : lane.other, lane.src, lane.stream);
            graph.replay();
            EXPECT_TRUE(identical(hostCopy(lane.dst, lane.stream), usesInput ? lane.expected : ofOther))
                << subject.name;
        }
    }
}

TEST_F(RealStreams, ACallThatAGraphWouldOutliveIsRefused) {
    const Subject& subject = functionNamed("bandStop");
    Lane lane(subject, 1);
    const auto capturing = [&](const cv::_InputArray& src) {
        return [&, src] { Graph(lane.stream, [&] { subject.call(src, lane.dst, lane.stream); }); };
    };
    EXPECT_TRUE(refused(capturing(lane.src), {"captured", "FrequencyFilter"}));
    const char* firstObstacle = gp::gpu::limits().hasMemoryPools ? "host arrays" : "no memory pools";
    EXPECT_TRUE(refused(capturing(lane.expected), {"captured", firstObstacle}));
    lane.enqueue(subject.call);
    EXPECT_TRUE(lane.isRight());
}

class TwoGpus : public GpuTest {
protected:
    void SetUp() override {
        GpuTest::SetUp();
        if (gp::cudaInfo().deviceCount < 2) GTEST_SKIP();
    }

    void TearDown() override {
        if (gp::cudaUsable()) gp::setDevice(0);
    }

    /// Makes something with GPU 1 current, and goes back to GPU 0.
    template <class Make>
    static auto onSecond(const Make& make) {
        const gp::gpu::ContextScope scope(&gp::gpu::Context::forWork(nullptr, 1, nullptr));
        return make();
    }
};

TEST_F(TwoGpus, EachHasItsOwnPlansAndTheCurrentOneStays) {
    const gp::Stream stream = onSecond([] { return gp::Stream(); });
    for (const Subject& subject : functionsAndObjects(gp::Backend::Cuda)) {
        if (subject.is(kWrapped | kSlow)) continue;
        SCOPED_TRACE(subject.name);
        const cv::Mat input = subject.input(usualSize());
        gp::clearCache();
        const cv::Mat expected = subject.resultOf(input, Kind::DeviceMat, {});
        const size_t cachedForOne = gp::cacheBytes();

        const gp::DeviceMat src = onSecond([&] { return gp::DeviceMat(input, stream); });
        gp::DeviceMat dst;
        subject.call(src, dst, stream);
        EXPECT_EQ(gp::gpu::currentDevice(), 0);
        EXPECT_EQ(gp::gpu::kindOf(dst.data).device, 1);
        EXPECT_TRUE(identical(hostCopy(dst, stream), expected));
        EXPECT_GE(gp::cacheBytes(), 2 * cachedForOne);
        gp::clearCache();
        EXPECT_EQ(gp::gpu::currentDevice(), 0);
    }
}

TEST_F(TwoGpus, ANewResponseReachesBothAndMixedArraysAreRefused) {
    const cv::Mat input = randomImage(usualSize(), CV_32FC1);
    const gp::Stream stream;
    gp::DeviceMat first(input);
    gp::DeviceMat second = onSecond([&] { return gp::DeviceMat(input); });
    gp::FrequencyFilter filter(input.size(), input.type(), {});
    filter.apply(second, second);
    EXPECT_TRUE(refused([&] { filter.apply(first, second); }, {"dst", "GPU 1", "GPU 0"}));
    EXPECT_TRUE(refused([&] { filter.apply(second, second, stream); }, {"stream is on GPU 0", "GPU 1"}));
    EXPECT_TRUE(refused([&] { gp::resize(first, second, second.size()); }, {"dst", "GPU 1", "GPU 0"}));

    filter.setResponse(gp::Response::bandStop(0.1, 0.2), stream);
    const Subject& same = functionNamed("bandStop");
    for (gp::DeviceMat array : {first, second}) {
        filter.apply(array, array);
        EXPECT_TRUE(same.agrees(hostCopy(array, {}), same.resultOnCpu(input)));
    }
    EXPECT_EQ(gp::gpu::currentDevice(), 0);
    EXPECT_TRUE(refused([] { gp::setDevice(1000); }, {"device is 1000"}));
}

}  // namespace
}  // namespace gpuproc_test
