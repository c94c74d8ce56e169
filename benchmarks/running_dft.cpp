#include <memory>

#include <opencv2/gpuproc/running_dft.hpp>

#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

enum class Feed { Stack, Singly };

struct Case {
    int type;
    int frames;
    cv::Size size;
    int frequencies;
    Feed feed = Feed::Stack;
    bool isFootage = false;  ///< With a linear trend and a window.

    cv::Size stackSize() const { return {size.width, size.height * frames}; }

    std::shared_ptr<gp::RunningDft> accumulator(const gp::Executor& executor) const {
        std::vector<double> tones(frequencies);
        for (int k = 0; k < frequencies; ++k) tones[k] = 3.7 * (k + 1);
        gp::RunningDftOptions options;
        if (isFootage) {
            options.detrend = gp::Detrend::Linear;
            options.window = gp::TimeWindow::Hann;
            options.windowLength = int64_t{1} << 40;
        }
        return std::make_shared<gp::RunningDft>(size, tones, 1e-3, options, executor);
    }

    template <class Stack>
    void add(gp::RunningDft& dft, const Stack& stack, const gp::Executor& executor) const {
        if (feed == Feed::Stack) return dft.addStack(stack, frames, executor);
        for (int n = 0; n < frames; ++n) dft.add(stack.rowRange(n * size.height, (n + 1) * size.height), executor);
    }
};

/// The copy beside it reads the frames and writes the fields, in float.
Comparison addCase(const Case& c) {
    const size_t bytes = bytesOf(c.stackSize(), c.type) + c.frequencies * bytesOf(c.size, CV_32FC2);
    Comparison comparison(
        cv::format("running-dft/%s/%dx%s-%d%s%s", typeName(c.type).c_str(), c.frames, nameOf(c.size).c_str(),
                   c.frequencies, c.feed == Feed::Stack ? "" : "-singly", c.isFootage ? "-detrended" : ""),
        bytes);
    return comparison.onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
        return [=, &stream, stacks = Ring(c.stackSize(), c.type, bytes), dft = c.accumulator(stream)](int turn) {
            c.add(*dft, stacks[turn], stream);
        };
    });
}

void addCases() {
    addCase({CV_32F, 256, {2048, 2048}, 8});
    addCase({CV_32F, 64, {2048, 2048}, 8, Feed::Singly});
    addCase({CV_16U, 256, {1920, 1080}, 1});
    addCase({CV_16U, 256, {1920, 1080}, 1, Feed::Stack, true});

    const Case small{CV_32F, 256, {512, 512}, 8};
    addCase(small).onHost("CPU", [=]() -> Call {
        return [=, stack = cv::repeat(randomImage(small.size, small.type), small.frames, 1),
                dft = small.accumulator(gp::Backend::Cpu)](int) { small.add(*dft, stack, {}); };
    });
}

const Suite suite(addCases);

}  // namespace
}  // namespace gpuproc_bench
