// Processes that reset the GPU, or make CUDA contexts of their own as video decoders do.
#if GPUPROC_WITH_CUDA

#include <future>
#include <optional>

#include <cuda_runtime_api.h>
#include <opencv2/gpuproc.hpp>

#include "gpu/driver.hpp"
#include "gpu/runtime.hpp"
#include "reliability/subjects.hpp"
#include "support/cuda_hooks.hpp"
#include "support/process.hpp"

namespace gpuproc_test {
namespace {

using gp::gpu::driver;

cv::Size smallSize() { return {24, 18}; }

CUcontext currentContext() {
    CUcontext context = nullptr;
    driver().currentContext(&context);
    return context;
}

bool hasPrimaryContext(int device) {
    unsigned flags = 0;
    int active = 0;
    driver().primaryState(device, &flags, &active);
    return active != 0;
}

/// A context on GPU 0 that is current only while it is asked to do something.
class OwnContext {
public:
    OwnContext() {
        gp::gpu::check(driver().createContext(&handle_, nullptr, 0, 0, 0), "making a context");
        driver().popContext(nullptr);
    }
    OwnContext(const OwnContext&) = delete;
    OwnContext& operator=(const OwnContext&) = delete;
    ~OwnContext() { driver().destroyContext(handle_); }

    template <class Work>
    auto run(const Work& work) const {
        const gp::gpu::ContextScope scope(handle_);
        return work();
    }

private:
    CUcontext handle_ = nullptr;
};

template <class Work>
void onNewThread(const Work& work) {
    std::async(std::launch::async, work).get();
}

/// Every function, and prepared objects that live as long as this.
class Calls {
public:
    Calls() : subjects_(preparedObjects(smallSize(), gp::Backend::Cuda)) {
        for (const Subject& subject : everyFunction()) {
            if (!subject.is(kSlow)) subjects_.push_back(subject);
        }
        for (const Subject& subject : subjects_)
            expected_.push_back(subject.resultOf(subject.input(smallSize()), Kind::DeviceMat, {}));
    }

    void expectRight(const gp::Executor& executor = gp::Backend::Cuda) const {
        for (size_t i = 0; i < subjects_.size(); ++i) {
            const Subject& subject = subjects_[i];
            EXPECT_TRUE(
                identical(subject.resultOf(subject.input(smallSize()), Kind::DeviceMat, executor), expected_[i]))
                << subject.name;
        }
        // Large enough to pass through page-locked memory.
        const cv::Mat large = randomImage({1100, 1000}, CV_8UC1);
        cv::Mat back;
        gp::DeviceMat(large, executor).download(back, executor);
        EXPECT_TRUE(identical(back, large));
    }

private:
    std::vector<Subject> subjects_;
    std::vector<cv::Mat> expected_;
};

class Contexts : public GpuTest {};

TEST_F(Contexts, CallsAndPreparedObjectsWorkAfterAReset) {
    const Calls calls;
    calls.expectRight();
    cudaDeviceReset();
    calls.expectRight();
    onNewThread([] { cudaDeviceReset(); });
    gp::clearCache();
    onNewThread([&] { calls.expectRight(gp::Stream()); });
    calls.expectRight();
    cudaDeviceReset();
    gp::setCacheLimit(gp::cacheLimit());
    EXPECT_FALSE(hasPrimaryContext(0));
}

TEST_F(Contexts, WhatAResetDestroyedIsRefusedAndMayBeDropped) {
    const cv::Mat image = randomImage({600, 500}, CV_32FC1);
    std::optional<gp::DeviceMat> lost(image);
    gp::DeviceMat recreated(image);
    std::optional<gp::Stream> stream(std::in_place);
    cv::Mat pinned = gp::pinnedMat(image.size(), image.type());
    std::optional<gp::RunningDft> sums(std::in_place, image.size(), std::vector{0.1}, 1);
    gp::clearCache();
    gp::lowPass(*lost, *lost, 0.1);
    cudaDeviceReset();

    cv::Mat result;
    EXPECT_EQ(gp::cacheBytes(), 0U);
    EXPECT_TRUE(refused([&] { lost->download(result); }, {"src", "destroyed CUDA context"}));
    EXPECT_TRUE(refused([&] { stream->synchronize(); }, {"Stream", "destroyed"}));
    EXPECT_TRUE(refused([&] { sums->add(image); }, {"sums were lost"}));

    // New arrays get the old ones' addresses, which dropping those must not free.
    const gp::DeviceMat fresh(image);
    cv::Mat freshPinned = gp::pinnedMat(image.size(), image.type());
    EXPECT_TRUE(refused([&] { lost->download(result); }, {"src", "destroyed CUDA context"}));
    recreated.upload(cv::Mat::zeros(image.size(), image.type()));
    lost.reset();
    stream.reset();
    sums.reset();
    pinned.release();
    fresh.download(freshPinned);
    EXPECT_TRUE(identical(freshPinned, image));
}

TEST_F(Contexts, SeveralTakeTurnsAndOneMayEndAtAnyTime) {
    const Calls calls;
    CUcontext primary = currentContext();
    std::optional<OwnContext> first(std::in_place);
    const OwnContext second;
    for (int round = 0; round < 2; ++round) {
        first->run([&] { calls.expectRight(); });
        calls.expectRight();
        second.run([&] { calls.expectRight(gp::Stream()); });
        first.emplace();  // likely with the same handle
    }
    gp::clearCache();
    EXPECT_EQ(currentContext(), primary);
}

TEST_F(Contexts, ThreadsInDifferentOnesShareObjects) {
    const Calls calls;
    const OwnContext contexts[2];
    std::vector<std::future<void>> running;
    for (const OwnContext* context : {contexts, contexts, contexts + 1}) {
        running.push_back(
            std::async(std::launch::async, [&, context] { context->run([&] { calls.expectRight(gp::Stream()); }); }));
    }
    calls.expectRight();
    gp::clearCache();
    for (std::future<void>& one : running) one.get();
}

TEST_F(Contexts, AStreamBringsItsOwnToAnyThread) {
    const Calls calls;
    const OwnContext decoder;
    const gp::Stream stream = decoder.run([] { return gp::Stream(); });
    calls.expectRight(stream);
    onNewThread([&] {
        const Subject& subject = functionNamed("bandStop");
        const cv::Mat input = subject.input(smallSize());
        EXPECT_TRUE(subject.agrees(subject.resultOf(input, Kind::DeviceMat, stream), subject.resultOnCpu(input)));
        stream.synchronize();
        EXPECT_EQ(currentContext(), nullptr);
    });
}

TEST_F(Contexts, ArraysOfOneServeInAnotherInTheOrderOfTheCalls) {
    const Subject& subject = functionNamed("bandStop");
    const cv::Mat input = subject.input(smallSize());
    const cv::Mat expected = subject.resultOf(input, Kind::DeviceMat, {});
    const OwnContext decoder;
    const gp::DeviceMat decoded = decoder.run([&] { return gp::DeviceMat(input); });
    gp::DeviceMat frame = decoder.run([&] { return gp::DeviceMat(cv::Mat::zeros(input.size(), input.type())); });
    gp::DeviceMat filtered(input);
    gp::RunningDft sums(input.size(), {0.0}, 1);

    decoder.run([&] {
        stall(nullptr, 30);
        gp::copy(decoded, frame);
    });
    subject.call(frame, filtered, {});
    cv::Mat result;
    decoder.run([&] { sums.add(filtered); });
    sums.read(0, result, cv::noArray());
    EXPECT_TRUE(within(result, expected, 1e-6));
    onNewThread([&] {
        subject.call(frame, frame, {});
        frame.download(result);
        EXPECT_EQ(currentContext(), nullptr);
    });
    EXPECT_TRUE(identical(result, expected));
}

TEST_F(Contexts, ANewResponseReachesEach) {
    const Subject& same = functionNamed("bandStop");
    const cv::Mat input = same.input(smallSize());
    gp::FrequencyFilter filter(input.size(), input.type(), {});
    const Subject subject{"", input.type(), 0, [&](auto& src, auto& dst, auto& on) { filter.apply(src, dst, on); }};
    const auto result = [&] { return subject.resultOf(input, Kind::DeviceMat, {}); };
    const OwnContext living;
    living.run(result);
    OwnContext().run(result);
    filter.setResponse(gp::Response::bandStop(0.1, 0.2), gp::Stream());
    EXPECT_TRUE(same.agrees(result(), same.resultOnCpu(input)));
    EXPECT_TRUE(same.agrees(living.run(result), same.resultOnCpu(input)));
}

/// Limits are read when a context is first used.
TEST_F(Contexts, WithNoMemoryPoolsEverythingWorks) {
    const Calls calls;
    const ScopedVariable noPools("GPUPROC_MEMORY_POOLS", "0");
    OwnContext().run([&] {
        EXPECT_FALSE(gp::gpu::limits().hasMemoryPools);
        calls.expectRight(gp::Stream());
    });
}

TEST_F(Contexts, ImposedLimitsHoldAndNonsenseIsRefused) {
    const ScopedVariable shared("GPUPROC_MAX_SHARED_KB", "48");
    const gp::gpu::DeviceLimits limits = OwnContext().run(gp::gpu::limits);
    EXPECT_EQ(limits.sharedBytesPerBlock, 48 * 1024);
    const ScopedVariable nonsense("GPUPROC_MAX_SHARED_KB", "64k");
    EXPECT_TRUE(refused([] { OwnContext().run(gp::gpu::limits); }, {"GPUPROC_MAX_SHARED_KB", "64k", "from 48"}));
}

void useCurrentGpu() {
    Calls().expectRight(gp::Stream());
    onNewThread(gp::clearCache);
}

TEST_F(Contexts, AskingAboutGpusLeavesNone) {
    expectCleanExit([] {
        const gp::CudaInfo info = gp::cudaInfo();
        EXPECT_TRUE(info.usable && gp::cudaUsable());
        EXPECT_GT(info.freeBytes, 0U);
        gp::clearCache();
        EXPECT_FALSE(hasPrimaryContext(0));
        EXPECT_EQ(currentContext(), nullptr);
    });
}

TEST_F(Contexts, WorkingInOneMakesNoOther) {
    expectCleanExit([] {
        OwnContext().run(useCurrentGpu);
        gp::clearCache();
        EXPECT_FALSE(hasPrimaryContext(0));
    });
}

void useSecondGpu() {
    gp::setDevice(1);
    EXPECT_TRUE(gp::cudaUsable());
    useCurrentGpu();
    const Subject& subject = functionNamed("bandStop");
    const cv::Mat input = subject.input(smallSize());
    onNewThread([&, array = gp::DeviceMat(input)]() {
        gp::DeviceMat filtered;
        cv::Mat result;
        subject.call(array, filtered, gp::Backend::Cuda);
        filtered.download(result);
        EXPECT_TRUE(subject.agrees(result, subject.resultOnCpu(input)));
    });
    EXPECT_FALSE(hasPrimaryContext(0));
}

TEST_F(Contexts, UsingTheSecondGpuLeavesNoneOnTheFirst) {
    if (gp::gpu::deviceCount() < 2) GTEST_SKIP();
    expectCleanExit(useSecondGpu);
}

void passOverFirstGpu() {
    EXPECT_FALSE(gp::cudaUsable());
    EXPECT_TRUE(refused([] { gp::DeviceMat(4, 4, CV_8U); }, {"no code for this GPU"}));
    const Subject& subject = functionNamed("deconvolve by Lucy");
    const cv::Mat input = subject.input({120, 100});
    EXPECT_TRUE(identical(subject.resultOf(input, Kind::Mat, gp::Backend::Auto), subject.resultOnCpu(input)));
    useSecondGpu();
}

TEST(UnusableGpu, ThatIsTooOldLeavesTheOthersUsable) {
    if (!isEmulated()) GTEST_SKIP();
    const ScopedVariable maxwell("GPUPROC_EMULATED_GPU0", "5");
    expectCleanExit(passOverFirstGpu);
}

TEST(UnusableGpu, ThatIsTooNewLeavesTheOthersUsable) {
    if (!isEmulated()) GTEST_SKIP();
    const ScopedVariable blackwell("GPUPROC_EMULATED_GPU0", "12");
    expectCleanExit(passOverFirstGpu);
}

}  // namespace
}  // namespace gpuproc_test

#endif
