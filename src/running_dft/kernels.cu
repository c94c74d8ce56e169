// A thread owns four neighbouring values and follows them through a run of frames, with the sums of up to eight
// frequencies in registers, so a frame is read once and the totals once a run. It asks for the next few frames before
// it sums those in hand. With more frequencies, neighbouring blocks share the same values, which L2 then serves.
#include "core/steps.cuh"
#include "running_dft/steps.hpp"

namespace cv::gpuproc {
namespace running {
namespace {

constexpr int kThreads = 128;
constexpr int kBlocksPerMultiprocessor = 3;
constexpr int kAhead = 8;

/// One quad in each frame of a run.
template <class Pixel, bool kPacked>
class Track {
public:
    using Quad = Pack<Pixel, kQuad>;

    __device__ __forceinline__ Track(const Run& run, size_t quad) : frameStep_(run.frames.step * run.height) {
        const int x = int(quad % run.totals.quadsAcross) * kQuad;
        first_ = reinterpret_cast<const unsigned char*>(&run.frames.at<Pixel>(x, int(quad / run.totals.quadsAcross)));
        lastValue_ = run.frames.width - 1 - x;
    }

    __device__ __forceinline__ Quad operator[](unsigned frame) const {
        const unsigned char* at = first_ + frame * frameStep_;
        Quad quad;
        if constexpr (kPacked) {
            quad = *reinterpret_cast<const Quad*>(at);
        } else {
            GPUPROC_UNROLL
            for (int i = 0; i < kQuad; ++i) quad[i] = reinterpret_cast<const Pixel*>(at)[lesser(i, lastValue_)];
        }
        return quad;
    }

private:
    size_t frameStep_;
    const unsigned char* first_;
    int lastValue_;
};

template <int kTones>
struct SharedTables {
    Complex<double> turns[kTones];
    Pack<Complex<float>, kTones> weights[kMaxRun];
};

template <class Pixel, bool kPacked, int kTones>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor) addRunKernel(const __grid_constant__ Run run) {
    const int groups = divideUp(run.frequencies, kTones);
    const int firstTone = int(blockIdx.x % groups) * kTones;
    const int tones = lesser(kTones, run.frequencies - firstTone);
    const size_t quad = size_t(blockIdx.x / groups) * kThreads + threadIdx.x;
    const Track<Pixel, kPacked> track(run, lesser(quad, run.totals.quads - 1));
    const int last = run.count - 1;
    gpu::awaitPredecessor();

    Pack<Pixel, kQuad> ahead[kAhead];
    GPUPROC_UNROLL
    for (int j = 0; j < kAhead; ++j) ahead[j] = track[lesser(j, last)];
    const auto closing = track[last];

    // Frames past the end of the run repeat the last one, with no weight.
    auto& tables = *gpu::dynamicShared<SharedTables<kTones>>();
    for (int frame = threadIdx.x; frame < roundUp(run.count, kAhead); frame += kThreads) {
        Pack<Complex<float>, kTones> weights{};
        GPUPROC_UNROLL
        for (int k = 0; k < kTones; ++k) {
            if (k < tones && frame <= last) weights[k] = run.weights[(firstTone + k) * kMaxRun + frame];
        }
        tables.weights[frame] = weights;
    }
    if (int(threadIdx.x) < tones) {
        tables.turns[threadIdx.x] = run.tones[firstTone + threadIdx.x].at(run.first) * run.envelope;
    }
    __syncthreads();
    if (quad >= run.totals.quads) return;

    float baseline[kQuad];
    GPUPROC_UNROLL
    for (int i = 0; i < kQuad; ++i) baseline[i] = baselineOf(float(ahead[0][i]), float(closing[i]));

    Complex<float> partial[kTones][kQuad] = {};
    // A loop that might not run has the compiler convert all sums to double at once, and spill.
    int frame = 0;
    do {
        float values[kAhead][kQuad];
        GPUPROC_UNROLL
        for (int j = 0; j < kAhead; ++j) {
            GPUPROC_UNROLL
            for (int i = 0; i < kQuad; ++i) values[j][i] = float(ahead[j][i]) - baseline[i];
            ahead[j] = track[lesser(frame + kAhead + j, last)];
        }
        GPUPROC_UNROLL
        for (int j = 0; j < kAhead; ++j) {
            const auto weights = tables.weights[frame + j];
            GPUPROC_UNROLL
            for (int k = 0; k < kTones; ++k) {
                GPUPROC_UNROLL
                for (int i = 0; i < kQuad; ++i) partial[k][i] = partial[k][i] + weights[k] * values[j][i];
            }
        }
        frame += kAhead;
    } while (frame <= last);

    GPUPROC_UNROLL
    for (int k = 0; k < kTones; ++k) {
        if (k >= tones) break;
        Complex<double> totals[kQuad];
        GPUPROC_UNROLL
        for (int i = 0; i < kQuad; ++i) {
            totals[i] = run.totals.ofQuad(firstTone + k, quad, i) +
                        run.gain(firstTone + k, tables.turns[k], partial[k][i], baseline[i]);
        }
        GPUPROC_UNROLL
        for (int i = 0; i < kQuad; ++i) run.totals.ofQuad(firstTone + k, quad, i) = totals[i];
    }
}

template <class Pixel, int kTones>
void launchRun(gpu::StreamHandle stream, const Run& run) {
    const bool packed = run.frames.width % kQuad == 0 && run.frames.isAligned(kQuad * sizeof(Pixel));
    const size_t blocks = divideUp<size_t>(run.totals.quads, kThreads) * divideUp(run.frequencies, kTones);
    gpu::launch(packed ? addRunKernel<Pixel, true, kTones> : addRunKernel<Pixel, false, kTones>,
                {dim3(unsigned(blocks)), dim3(kThreads), sizeof(SharedTables<kTones>)}, stream, run);
}

}  // namespace

void addRunOnGpu(gpu::StreamHandle stream, const Run& run) {
    constexpr int kFewTones = 2;
    constexpr int kManyTones = 8;
    visitDepth<uint8_t, uint16_t, int16_t, float>(run.frames.depth, [&](auto pixel) {
        using Pixel = decltype(pixel);
        (run.frequencies <= kFewTones ? launchRun<Pixel, kFewTones> : launchRun<Pixel, kManyTones>)(stream, run);
    });
}

}  // namespace running

GPUPROC_STEP(running::HoldFrames);
GPUPROC_STEP(running::ReadField);
GPUPROC_STEP(running::AddField);
GPUPROC_STEP(running::AddTotals);

}  // namespace cv::gpuproc
