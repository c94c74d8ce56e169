#include <opencv2/gpuproc/resize.hpp>

#include "core/transfer.hpp"
#include "resize/crops.hpp"
#include "resize/geometry.hpp"

namespace cv::gpuproc {
namespace {

using resizing::Geometry;

/// cv::resize is about as fast as the trip to the GPU and back, so Backend::Auto keeps host arrays on the host.
constexpr double kNeverWorthTheTrip = 0;

void resizeAll(const Site& site, const Geometry* geometries, const View* from, const View* to, size_t count) {
    if (!site.onGpu()) {
        for (size_t index = 0; index < count; ++index) geometries[index].runOnCpu(matOf(from[index]), matOf(to[index]));
    } else if constexpr (gpu::kBuilt) {
        if (count == 1)
            return resizing::resizeOnGpu(site.stream, geometries->job(*from, *to), from->depth, from->channels,
                                         nullptr);
        std::vector<resizing::Job> jobs;
        jobs.reserve(count);
        for (size_t index = 0; index < count; ++index) jobs.push_back(geometries[index].job(from[index], to[index]));
        resizing::resizeOnGpu(site.stream, jobs, from->depth, from->channels, nullptr);
    }
}

void resizeCrops(const InputList& images, const std::vector<Rect>& rects, const OutputList& dst,
                 const std::vector<Size>& sizes, int interpolation, const Executor& executor) {
    Operation operation("resizeBatch", executor);
    const resizing::Crops crops(operation, images, rects, resizing::kResizable);
    if (sizes.size() != 1 && sizes.size() != crops.size()) {
        refuse("sizes has ", sizes.size(), " entries, but must have one, or one for each of the ", crops.size(),
               " results");
    }
    std::vector<Geometry> geometries;
    geometries.reserve(crops.size());
    for (size_t index = 0; index < crops.size(); ++index) {
        geometries.emplace_back(crops[index].size(), crops.type(), sizes[sizes.size() == 1 ? 0 : index], Point2d(),
                                interpolation, "an entry of sizes");
    }

    // Until all is done the list only grows, so that a failure can leave it as it was.
    const std::vector<_OutputArray> arrays = dst.resize(std::max(dst.size(), crops.size()));
    try {
        std::vector<Destination*> outputs;
        outputs.reserve(crops.size());
        for (size_t index = 0; index < crops.size(); ++index) {
            const std::string name = "dst[" + std::to_string(index) + ']';
            outputs.push_back(&operation.output(arrays[index], name, geometries[index].size(), crops.type()));
        }
        operation.run(kNeverWorthTheTrip, [&](Stage& stage) {
            const std::vector<View> from = crops.read(stage);
            std::vector<View> to;
            to.reserve(outputs.size());
            for (Destination* output : outputs) to.push_back(stage.write(*output));
            resizeAll(stage.site(), geometries.data(), from.data(), to.data(), from.size());
        });
    } catch (...) {
        dst.resize(dst.size());
        throw;
    }
    dst.resize(crops.size());
}

}  // namespace

void resize(InputArray src, OutputArray dst, Size dsize, double fx, double fy, int interpolation,
            const Executor& executor) {
    Operation operation("resize", executor);
    const Array& in = operation.input(src, "src", resizing::kResizable);
    const Geometry geometry(in.size(), in.type(), dsize, {fx, fy}, interpolation, "dsize");
    Destination& out = operation.output(dst, "dst", geometry.size(), in.type(), PartialOverlap::ThroughTemporary);
    operation.run(kNeverWorthTheTrip, [&](Stage& stage) {
        const View from = stage.read(in);
        const View to = stage.write(out);
        resizeAll(stage.site(), &geometry, &from, &to, 1);
    });
}

void resizeBatch(const InputList& images, const OutputList& dst, const std::vector<Size>& sizes, int interpolation,
                 const Executor& executor) {
    if (images.size() == 0) {
        dst.resize(0);
    } else {
        resizeCrops(images, {}, dst, sizes, interpolation, executor);
    }
}

void resizeBatch(InputArray image, const std::vector<Rect>& crops, const OutputList& dst,
                 const std::vector<Size>& sizes, int interpolation, const Executor& executor) {
    if (crops.empty()) {  // a frame in which nothing was detected
        dst.resize(0);
    } else {
        resizeCrops({image}, crops, dst, sizes, interpolation, executor);
    }
}

}  // namespace cv::gpuproc
