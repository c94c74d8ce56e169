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

#include <functional>
#include <list>
#include <vector>

#include "core/array.hpp"
#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/site_choice.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {

/// Whether the work may write over an input that is the very same array. If not, it gets a temporary.
enum class InPlace { Unsafe, Safe };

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

    Stage(const Site& site, const Site& arrays, const std::list<Array>& inputs)
        : site_(site), arrays_(arrays), inputs_(inputs) {}

    View temporaryLike(const View& view);
    bool isInput(const View& view) const;
    bool overwritesHostInput() const;
    void finish();

    Site site_;
    Site arrays_;  // the stream that orders device arrays, even when the work is on the CPU
    const std::list<Array>& inputs_;
    std::vector<Buffer> temporaries_;
    std::vector<Result> results_;
};

class Operation {
public:
    /// Refuses Backend::Cuda where it is unusable. `name` is a literal, shown in errors and in Nsight.
    Operation(const char* name, const Executor& executor);

    const Array& input(InputArray array, const std::string& name, const Accepts& accepts = {});

    /// Call it after the inputs: it refuses an output that overlaps one of them in part.
    Destination& output(OutputArray array, const std::string& name, Size size, int type);

    /// Runs `work` on the chosen side. `cpuSeconds` is roughly what one core would take, for Backend::Auto, which
    /// also runs `work` again on the CPU if the arrays are on the host and the GPU fails.
    void run(double cpuSeconds, const std::function<void(Stage&)>& work);

    /// Runs `work` on a given GPU, or with -1 on the host, for objects whose state lives there.
    void runOn(int device, const std::function<void(Stage&)>& work);

    /// Counts an array that needs no staging among the call's, so that the work runs where it can reach it.
    void note(const PlainArray& array, const char* name) { choice_.note(array, name); }

private:
    void attempt(Backend side, const std::function<void(Stage&)>& work);
    bool hasDeviceArrays() const;
    size_t bytesMoved() const;

    ErrorContext context_;
    gpu::ProfilerRange range_;
    Executor executor_;
    SiteChoice choice_;
    bool overwritesInput_ = false;  // from then on, the work cannot be tried again
    std::list<Array> inputs_;
    std::list<Destination> outputs_;
};

/// Calls `prepare` on the site that a prepared object gets ready for: the GPU, unless the executor or the machine rule
/// it out. If the GPU fails, Backend::Auto calls it again for the host.
void prepareOrFallBack(const Executor& executor, const std::function<void(const Site&)>& prepare);

}  // namespace cv::gpuproc
