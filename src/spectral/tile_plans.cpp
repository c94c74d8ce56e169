#include "spectral/tile_plans.hpp"

namespace cv::gpuproc::spectral {
namespace {

constexpr int kWarp = 32;

std::vector<int> radicesFor(int length, LineUse use, const gpu::DeviceLimits& device) {
    // A little of shared memory is left for the gaps against bank conflicts.
    const int longest = device.sharedBytesPerBlock / int(sizeof(Complex<float>)) * 63 / 64;
    return length > 1 ? chooseRadices(length, longest, use) : std::vector<int>();
}

std::optional<LinePlan> withThreads(std::optional<LinePlan> plan, int multiple, const gpu::DeviceLimits& device) {
    if (!plan) return {};
    constexpr int kReservedBytes = 1024;  // of shared memory, by the driver for each block
    const int blocks = lesser((device.sharedBytesPerBlock + kReservedBytes) / (int(plan->sharedBytes()) + kReservedBytes), 6);
    plan->threads = greater(kMostThreads / blocks / multiple, 1) * multiple;
    plan->blocksAtOnce = blocks * device.multiprocessors;
    plan->scouts = device.runsHopperCode ? device.multiprocessors / 4 : 0;
    return plan;
}

}  // namespace

std::optional<TilePlans> planTiles(const Shape& shape, Purpose purpose, const gpu::DeviceLimits& device, int rowBits,
                                   int columnBits, int groupBits) {
    const LineUse lastUse = purpose == Purpose::Filter || purpose == Purpose::Iterate ? LineUse::Filter : LineUse::Transform;
    const auto plan = [&](int length, LineUse use, int bits, int multiple) {
        return withThreads(planLines(length, radicesFor(length, use, device), bits, device), multiple, device);
    };
    const auto rows = plan(shape.width, LineUse::Transform, rowBits, kWarp << rowBits);
    const auto columns = plan(shape.height, shape.slices == 1 ? lastUse : LineUse::Transform, columnBits, kWarp);
    if (!rows || !columns) return {};
    TilePlans plans{*rows, *columns, {},
        {nullptr, groupBits, divideUp(shape.height, 1 << groupBits), roundUp(shape.halfWidth(), 1 << columnBits)}};
    if (shape.slices == 1) return plans;
    const int sliceBits = shape.slices <= 128 ? 5 : shape.slices <= 512 ? 3 : 1;
    plans.spectra.pitch = roundUp(plans.spectra.pitch, 1 << greater(sliceBits - groupBits, 0));
    plans.slices = plan(shape.slices, lastUse, sliceBits, kWarp);
    return plans.slices ? std::optional(plans) : std::nullopt;
}

std::optional<TilePlans> planTiles(const Shape& shape, Purpose purpose, const gpu::DeviceLimits& device) {
    const int rowBits = shape.width < 1000 ? 1 : 0;
    return planTiles(shape, purpose, device, rowBits, shape.height < 1500 ? 2 : shape.height < 3000 ? 1 : 0, rowBits + 1);
}

}  // namespace cv::gpuproc::spectral
