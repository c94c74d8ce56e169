// The frame of every public call: check the arrays, choose a side, bring the data there, hand back the results.
//
//     Operation operation("negate", executor);
//     const Array& in = operation.input(src, "src");
//     Destination& out = operation.output(dst, "dst", in.size(), in.type());
//     operation.run(cpuSeconds, [&](Stage& stage) {
//         const View from = stage.read(in);
//         forEach(stage.site(), from.width, from.height, Negate{from, stage.write(out, InPlace::Safe)});
//     });
#pragma once

#include <climits>
#include <functional>
#include <vector>

#include "core/array.hpp"
#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/function_ref.hpp"
#include "core/site_choice.hpp"
#include "core/stable_list.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {

/// Whether the work may write over an input that is the very same array. If not, it gets a temporary.
enum class InPlace { Unsafe, Safe };

/// What becomes of an output that shares some but not all of an input's memory.
enum class PartialOverlap { Refused, ThroughTemporary };

/// Roughly what the CPU back end would take, for Backend::Auto.
struct CpuCost {
    CpuCost(double seconds, int mostThreads = INT_MAX) : seconds(seconds), mostThreads(mostThreads) {}

    double seconds;   ///< On one core.
    int mostThreads;  ///< That the work can be shared between.
};

/// One attempt at an operation on one site.
class Stage {
public:
    const Site& site() const { return site_; }

    /// Returns the array's pixels on this site, copied there if need be. Never write through it.
    View read(const Array& array);

    /// Returns where to put a result. It may be the caller's own memory, so write to it only once nothing can fail.
    View write(Destination& destination, InPlace inPlace = InPlace::Unsafe);

private:
    friend class Operation;

    struct Result {
        Destination* destination;
        View temporary;  // null data if it was written in its final place
    };

    Stage(const Site& site, const Site& arrays) : site_(site), arrays_(arrays) {}

    View temporaryLike(const View& view);
    void finish();

    Site site_;
    Site arrays_;  // the stream that orders device arrays, even when the work is on the CPU
    bool overwritesHostInput_ = false;
    std::vector<Buffer> temporaries_;
    StableList<Result> results_;
};

class Operation {
public:
    using Work = FunctionRef<void(Stage&)>;

    /// Refuses Backend::Cuda where it is unusable. `name` is a literal, shown in errors and in Nsight.
    Operation(const char* name, const Executor& executor);

    const Array& input(InputArray array, std::string_view name, const Accepts& accepts = {});

    /// An 8UC1 input of the size of `image`. It is null if `array` is.
    const Array* mask(const _InputArray* array, std::string_view name, const Array& image);

    /// Call it after the inputs, which it is compared with.
    Destination& output(OutputArray array, std::string_view name, Size size, int type,
                        PartialOverlap overlap = PartialOverlap::Refused);

    /// Runs `work` on the chosen side. Backend::Auto runs it again on the CPU if the arrays are on the host and the GPU
    /// fails.
    void run(CpuCost cost, Work work);

    /// Runs `work` on a given GPU, or with -1 on the host, for objects whose state lives there.
    void runOn(int device, Work work);

private:
    void attempt(Backend side, Work work);

    ErrorContext context_;
    gpu::ProfilerRange range_;
    Executor executor_;
    SiteChoice choice_;
    bool overwritesInput_ = false;  // from then on, the work cannot be tried again
    bool hasDeviceArrays_ = false;
    size_t bytesMoved_ = 0;
    StableList<Array> inputs_;
    StableList<Destination> outputs_;
};

/// Calls `prepare` on the site that a prepared object gets ready for: the GPU, unless the executor or the machine rule
/// it out. If the GPU fails, Backend::Auto calls it again for the host.
void prepareOrFallBack(const Executor& executor, const std::function<void(const Site&)>& prepare);

}  // namespace cv::gpuproc
