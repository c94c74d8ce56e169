// What holds for any input, on seeded sizes and pixels.
#include <numeric>

#include <opencv2/gpuproc.hpp>

#include "gpu/portable.hpp"
#include "reliability/subjects.hpp"
#include "support/cuda_hooks.hpp"

namespace gpuproc_test {
namespace {

constexpr int kSeeds = 3;
constexpr double kRounding = 1e-5;

cv::Size seededSize(uint64_t seed) {
    cv::RNG random(seed * 7919);
    return {random.uniform(4, 48), random.uniform(4, 48)};
}

double energyOf(const cv::Mat& values) { return cv::norm(values, cv::NORM_L2SQR); }

class Properties : public RouteTest {
protected:
    static cv::Mat resultOf(const cv::Mat& input, const Call& call) {
        return Subject{"", input.type(), 0, call}.resultOf(input, GetParam().source, backend());
    }

    static gp::Backend backend() { return GetParam().needsGpu() ? gp::Backend::Cuda : gp::Backend::Cpu; }

    /// Calls `check(subject, size, seed)` for each function that does not search, on a different size each time.
    template <class Check>
    static void forEachFunction(const Check& check) {
        for (const Subject& subject : everyFunction()) {
            // From the name, so that a new subject changes no other's sizes.
            uint64_t seed = std::accumulate(subject.name.begin(), subject.name.end(), 0);
            for (int round = 0; round < kSeeds && !subject.is(kSlow); ++round) {
                const cv::Size size = seededSize(++seed);
                SCOPED_TRACE(testing::Message() << subject.name << ' ' << size);
                check(subject, size, seed);
            }
        }
    }
};

TEST_P(Properties, LinearOperationsAreLinear) {
    forEachFunction([](const Subject& subject, cv::Size size, uint64_t seed) {
        if (!subject.is(kLinear)) return;
        const int type = CV_32FC(CV_MAT_CN(subject.type));
        const cv::Mat x = subject.makeInput(size, type, seed);
        const cv::Mat y = subject.makeInput(size, type, seed + 1000);
        const cv::Mat sum = 3 * resultOf(x, subject.call) - 0.5 * resultOf(y, subject.call);
        EXPECT_LE(relativeError(resultOf(3 * x - 0.5 * y, subject.call), sum), kRounding);
    });
}

TEST_P(Properties, ARoiGivesWhatItsCopyGivesAndTheGpuWhatTheCpuGives) {
    forEachFunction([](const Subject& subject, cv::Size size, uint64_t seed) {
        const cv::Mat input = subject.input(size, seed);
        const cv::Mat ofCopy = resultOf(input, subject.call);
        const Kind roi = GetParam().needsGpu() ? Kind::GpuMatRoi : Kind::MatRoi;
        EXPECT_TRUE(identical(subject.resultOnRois(input, ofCopy, roi, backend()), ofCopy));
        if (GetParam().needsGpu()) {
            EXPECT_TRUE(subject.agrees(ofCopy, subject.resultOnCpu(input)));
        }
    });
}

TEST_P(Properties, FourierTransformsKeepEnergyAndInvert) {
    for (int seed = 1; seed <= 4 * kSeeds; ++seed) {
        const cv::Mat image = randomImage(seededSize(seed), CV_32FC(1 + seed % 2), seed);
        gp::DftOptions options;
        options.axes = gp::DftAxes(seed % 3);
        const int terms = (options.axes == gp::DftAxes::Columns ? 1 : image.cols) *
                          (options.axes == gp::DftAxes::Rows ? 1 : image.rows);
        const cv::Mat bins = resultOf(image, [&](auto& src, auto& dst, auto& on) { gp::dft(src, dst, options, on); });
        EXPECT_NEAR(energyOf(bins) / terms / energyOf(image), 1, kRounding) << seed;
        options.scale = true;
        options.realOutput = image.channels() == 1;
        const cv::Mat back = resultOf(bins, [&](auto& src, auto& dst, auto& on) {
            gp::fftShift(src, dst, {}, on);
            gp::ifftShift(dst, dst, {}, on);
            gp::idft(dst, dst, options, on);
        });
        EXPECT_LE(relativeError(back, image), kRounding) << seed;
    }
}

TEST_P(Properties, WalshTransformsKeepEnergyAndInvert) {
    for (int seed = 1; seed <= 4 * kSeeds; ++seed) {
        const cv::Mat image = randomImage(seededSize(seed), CV_32FC(1 + seed % 4), seed);
        gp::WalshOptions options;
        options.order = gp::WalshOrder(seed % 3);
        options.padding = gp::WalshPadding::Zero;
        options.crop = image.size();
        const cv::Mat sums = resultOf(image, [&](auto& src, auto& dst, auto& on) { gp::walsh(src, dst, options, on); });
        EXPECT_NEAR(energyOf(sums) / energyOf(image), 1, kRounding) << seed;
        const cv::Mat back =
            resultOf(sums, [&](auto& src, auto& dst, auto& on) { gp::inverseWalsh(src, dst, options, on); });
        EXPECT_LE(relativeError(back, image), kRounding) << seed;
    }
}

TEST_P(Properties, ARunningDftAtEveryBinKeepsEnergy) {
    for (int seed = 1; seed <= kSeeds; ++seed) {
        const cv::Mat frames = randomImage(seededSize(seed), CV_32FC1, seed);
        std::vector<double> bins(frames.rows);
        for (int k = 0; k < frames.rows; ++k) bins[k] = double(k) / frames.rows;
        const cv::Mat fields = resultOf(frames, [&](auto& src, auto& dst, auto& on) {
            gp::RunningDft sums({frames.cols, 1}, bins, 1, {}, on);
            sums.addStack(src, frames.rows, on);
            sums.exportSums(dst, on);
        });
        EXPECT_NEAR(energyOf(fields) / frames.rows / energyOf(frames), 1, kRounding) << seed;
    }
}

TEST_P(Properties, SolvingUndoesMultiplyingAndAPassAndAStopAddUp) {
    for (int seed = 1; seed <= kSeeds; ++seed) {
        const cv::Mat image = randomImage(seededSize(seed), CV_32FC1, seed);
        const cv::Mat generator = functionNamed("invertCirculant").input(image.size(), seed);
        const cv::Mat back = resultOf(image, [&](auto& src, auto& dst, auto& on) {
            gp::multiplyCirculant(generator, src, dst, {}, on);
            gp::solveCirculant(generator, dst, dst, {}, on);
        });
        EXPECT_LE(relativeError(back, image), kRounding) << seed;

        const cv::Mat passed =
            resultOf(image, [](auto& src, auto& dst, auto& on) { gp::bandPass(src, dst, 0.1, 0.2, {}, on); });
        EXPECT_LE(relativeError(passed + resultOf(image, functionNamed("bandStop").call), image), kRounding) << seed;
    }
}

GPUPROC_ON_ROUTES(Properties, backendRoutes());

/// What scripts/check-gpu runs under compute-sanitizer.
class Kernels : public GpuTest {
protected:
    static void check(const Subject& subject, cv::Size size) {
        SCOPED_TRACE(testing::Message() << subject.name << ' ' << cv::typeToString(subject.type) << ' ' << size);
        const cv::Mat input = subject.input(size);
        const cv::Mat dense = subject.resultOf(input, Kind::DeviceMat, gp::Backend::Cuda);
        EXPECT_TRUE(subject.agrees(dense, subject.resultOnCpu(input)));
        EXPECT_TRUE(identical(subject.resultOnRois(input, dense, Kind::GpuMatRoi, gp::Backend::Cuda), dense));
    }
};

TEST_F(Kernels, AllRunWithinTheirArraysAndAgreeWithTheCpu) {
    for (const auto& [subject, size] : kernelTrials()) check(subject, size);
    constexpr int kLargestKernelsBytes = 200 * 1024;
    const gp::gpu::DeviceLimits& device = gp::gpu::limits();
    // A lesser GPU has no use for some.
    if (isEmulated() || !device.runsHopperCode || device.sharedBytesPerBlock < kLargestKernelsBytes) return;
    const std::vector<std::string> missed = kernelsNeverLaunched();
    std::cout << "Kernels launched: " << kernelCount() - missed.size() << " of " << kernelCount() << '\n';
    EXPECT_GT(kernelCount(), 0U);
    for (const std::string& name : missed) {
        // The empty kernel is only ever loaded, to learn whether the library has code for the GPU.
        if (name.find("emptyKernel") == std::string::npos) ADD_FAILURE() << "no trial launches " << name;
    }
}

TEST_F(Kernels, AWholePsfSearchDoesSoToo) {
    if (isEmulated()) GTEST_SKIP();
    check(functionNamed("estimatePsf"), kWidePhoto);
}

}  // namespace
}  // namespace gpuproc_test
