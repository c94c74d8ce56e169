#include "core/array.hpp"

#include "core/operation.hpp"
#include "core/transfer.hpp"
#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

/// The smallest operation: the upper half of an image.
void upperHalf(cv::InputArray src, cv::OutputArray dst, const gp::Executor& executor) {
    gp::Operation operation("upperHalf", executor);
    const gp::Array& in = operation.input(src, "src");
    gp::Destination& out = operation.output(dst, "dst", {in.view.width, in.view.height / 2}, in.type());
    operation.run(0, [&](gp::Stage& stage) {
        gp::copyWithin(stage.site(), stage.read(in).rows(0, in.view.height / 2), stage.write(out));
    });
}

class AnyArrays : public RouteTest {};

TEST_P(AnyArrays, ReachTheWorkAndComeBack) {
    // The last two pass through the staging slots and reuse them, one with rows longer than a slot.
    for (const cv::Size size : {cv::Size(1, 2), cv::Size(37, 22), cv::Size(1500, 2000), cv::Size(750'000, 6)}) {
        const cv::Mat image = randomImage(size, CV_32FC3);
        const cv::Mat expected = image.rowRange(0, size.height / 2);
        EXPECT_TRUE(identical(run(image, expected.size(), image.type(), upperHalf), expected)) << size;
    }
    const bool onGpu = GetParam().backend != gp::Backend::Cpu;
    EXPECT_EQ(gp::lastBackend(), onGpu ? gp::Backend::Cuda : gp::Backend::Cpu);
}

TEST_P(AnyArrays, RefusalLeavesTheOutputAlone) {
    const cv::Mat before = randomImage({4, 2}, CV_8UC1);
    TestArray dst(GetParam().destination, before);
    TestArray wrongDepth = source(randomImage({4, 4}, CV_32SC1));
    TestArray manyChannels = source(randomImage({4, 4}, CV_8UC(5)));
    TestArray empty = source({});
    const auto from = [&](TestArray& src) { return [&] { upperHalf(src.array(), dst.array(), executor()); }; };
    EXPECT_TRUE(refused(from(wrongDepth), {"src", "32SC1", "8U, 16U, 16S or 32F"}));
    EXPECT_TRUE(refused(from(manyChannels), {"src", "5 channels", "4"}));
    EXPECT_TRUE(refused(from(empty), {"src", "empty"}));
    EXPECT_TRUE(identical(dst.read(), before));
}

GPUPROC_ON_ROUTES(AnyArrays, allRoutes());

TEST(HostArrays, ExtraDimensionsAndHugeSidesAreRefused) {
    cv::Mat dst;
    EXPECT_TRUE(refused([&] { upperHalf(cv::Mat({2, 2, 2}, CV_8U), dst, {}); }, {"src", "3 dimensions"}));
    EXPECT_TRUE(refused([&] { upperHalf(cv::Mat(2, gp::kMaxSide + 1, CV_8U), dst, {}); }, {"src", "1048576"}));
    EXPECT_TRUE(refused([&] { upperHalf(cv::Mat(65536, 65536, CV_8U, &dst), dst, {}); }, {"src", "2147483648"}));
}

TEST(HostArrays, FixedOutputsMustFit) {
    const cv::Mat image = randomImage({4, 4}, CV_8UC1);
    cv::Mat_<float> typed;
    cv::Mat canvas = cv::Mat::zeros(4, 4, CV_8U);
    EXPECT_TRUE(refused([&] { upperHalf(image, typed, {}); }, {"dst", "32FC1", "8UC1"}));
    EXPECT_TRUE(refused([&] { upperHalf(image, canvas.rowRange(0, 3), {}); }, {"dst", "4x2"}));
    upperHalf(image, canvas.rowRange(2, 4), {});
    EXPECT_TRUE(identical(canvas.rowRange(2, 4), image.rowRange(0, 2)));
}

TEST(HostArrays, UMatWorksOnBothSides) {
    const cv::Mat image = randomImage({5, 4}, CV_8UC3);
    cv::UMat both;
    image.copyTo(both);
    upperHalf(both, both, {});
    EXPECT_TRUE(identical(both.getMat(cv::ACCESS_READ), image.rowRange(0, 2)));
}

TEST(HostArrays, OnlySharedBytesCountAsOverlap) {
    cv::Mat canvas = randomImage({8, 8}, CV_8UC1);
    const cv::Mat left = canvas.colRange(0, 4);
    upperHalf(left, canvas(cv::Rect(4, 2, 4, 4)), {});
    EXPECT_TRUE(identical(canvas(cv::Rect(4, 2, 4, 4)), left.rowRange(0, 4)));
    EXPECT_TRUE(refused([&] { upperHalf(left, canvas(cv::Rect(3, 2, 4, 4)), {}); }, {"dst overlaps src"}));
}

TEST(HostArrays, CudaNeverFallsBack) {
    const cv::Mat image = randomImage({4, 4}, CV_8UC1);
    cv::Mat dst;
    const auto call = [&] { upperHalf(image, dst, gp::Backend::Cuda); };
    if (gp::cudaUsable()) {
        call();
        EXPECT_EQ(gp::lastBackend(), gp::Backend::Cuda);
    } else {
        EXPECT_TRUE(refused(call, {"CUDA is unusable", gp::cudaInfo().reason.c_str()}));
    }
}

class DeviceArrays : public GpuTest {};

TEST_F(DeviceArrays, OutputMayBeTheInputThatItReplaces) {
    const cv::Mat image = randomImage({33, 20}, CV_16UC2);
    gp::DeviceMat both(image);
    upperHalf(both, both, {});
    cv::Mat result;
    both.download(result);
    EXPECT_TRUE(identical(result, image.rowRange(0, 10)));
}

TEST_F(DeviceArrays, RoisShareAndKeepThePixelsWhileClonesDoNot) {
    const cv::Mat image = randomImage({9, 8}, CV_8UC3);
    const cv::Rect roi(2, 3, 4, 5);
    gp::DeviceMat whole(image);
    gp::DeviceMat part = whole(roi);
    const gp::DeviceMat clone = part.clone();
    EXPECT_EQ(part.data, whole.ptr(3) + 6);
    whole.release();
    EXPECT_TRUE(whole.empty());
    part.upload(cv::Mat::zeros(roi.size(), CV_8UC3));
    cv::Mat result;
    clone.download(result);
    EXPECT_TRUE(identical(result, image(roi)));
    EXPECT_TRUE(refused([&] { part(roi); }, {"roi", "4x5"}));
}

TEST_F(DeviceArrays, PlainGpuMatAllocatesOnlyIfOpenCvCan) {
    const cv::Mat image = randomImage({6, 4}, CV_8UC1);
    const gp::DeviceMat src(image);
    cv::cuda::GpuMat dst = src;  // a view, which must not be taken for the DeviceMat
    if (!cv::cuda::GpuMat::defaultAllocator()) {
        EXPECT_TRUE(refused([&] { upperHalf(src, dst, {}); }, {"dst", "DeviceMat"}));
        return;
    }
    const cv::cuda::Stream stream;
    upperHalf(src, dst, stream);
    cv::Mat result;
    gp::copy(dst, result, stream);
    EXPECT_TRUE(identical(result, image.rowRange(0, 2)));
}

TEST_F(DeviceArrays, GpuMatWithItsOwnAllocatorGetsItsMemoryFromThere) {
    struct Arena : cv::cuda::GpuMat::Allocator {
        gp::DeviceMat memory{16, 16, CV_8UC1};
        bool allocate(cv::cuda::GpuMat* mat, int, int, size_t) override {
            mat->data = memory.data;
            mat->step = memory.step;
            return true;
        }
        void free(cv::cuda::GpuMat*) override {}
    } arena;
    const cv::Mat image = randomImage({6, 4}, CV_8UC1);
    cv::cuda::GpuMat dst(&arena);
    upperHalf(image, dst, {});
    cv::Mat result;
    arena.memory({0, 0, 6, 2}).download(result);
    EXPECT_EQ(dst.data, arena.memory.data);
    EXPECT_TRUE(identical(result, image.rowRange(0, 2)));
}

TEST_F(DeviceArrays, HostMemoryOrAMisalignedStepInAGpuMatIsRefused) {
    cv::Mat host(4, 4, CV_16UC1);
    const gp::DeviceMat device(4, 16, CV_16UC1);
    cv::Mat dst;
    EXPECT_TRUE(refused([&] { upperHalf(cv::cuda::GpuMat(4, 4, CV_16UC1, host.data), dst, {}); }, {"src", "no GPU"}));
    EXPECT_TRUE(
        refused([&] { upperHalf(cv::cuda::GpuMat(4, 4, CV_16UC1, device.data, 9), dst, {}); }, {"src", "step"}));
}

TEST_F(DeviceArrays, AreRefusedOnceTheyPointElsewhere) {
    const cv::Mat host = randomImage({8, 8}, CV_8UC1);
    const gp::DeviceMat owner(host);
    cv::cuda::GpuMat repointed = owner;
    repointed.data = host.data;
    gp::DeviceMat dst;
    EXPECT_TRUE(refused([&] { upperHalf(repointed, dst, {}); }, {"src", "no GPU can reach"}));
}

TEST_F(DeviceArrays, PinnedMatsAreFreeToChangeOnReturn) {
    const cv::Mat image = randomImage({2000, 1000}, CV_8UC3);
    cv::Mat pinned = gp::pinnedMat(image.size(), image.type());
    EXPECT_TRUE(gp::gpu::kindOf(pinned.data).pinned);
    image.copyTo(pinned);
    const gp::Stream stream;
    const gp::DeviceMat device(pinned, stream);
    pinned.setTo(0);
    device.download(pinned, stream);
    EXPECT_TRUE(identical(pinned, image));
}

}  // namespace
}  // namespace gpuproc_test
