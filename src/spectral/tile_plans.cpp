#include "spectral/tile_plans.hpp"

#include <functional>
#include <numeric>

namespace cv::gpuproc::spectral {
namespace {

struct Axis {
    Axis(int side, const gpu::DeviceLimits& device, RadixChoice choice = RadixChoice::Any) : length(side) {
        // A sixteenth of shared memory is left for the gaps against bank conflicts.
        const int longest = device.sharedBytesPerBlock / int(sizeof(Complex<float>)) * 63 / 64;
        if (side > 1) radices = chooseRadices(side, longest, choice);
    }

    int paddedLength() const { return std::accumulate(radices.begin(), radices.end(), 1, std::multiplies<>()); }

    int length;
    std::vector<int> radices;
};

struct Axes {
    Axes(const Shape& shape, Purpose purpose, const gpu::DeviceLimits& device)
        : across(shape.width, device, purpose == Purpose::Iterate ? RadixChoice::SmallIfPossible : RadixChoice::Any),
          down(shape.height, device),
          through(shape.slices, device) {}

    bool fit() const {
        return !across.radices.empty() && !down.radices.empty() && (through.length == 1 || !through.radices.empty());
    }

    Axis across;
    Axis down;
    Axis through;
};

/// The most lines, as a power of two up to `mostBits`, whose values stay within `values`.
int bitsWithin(const Axis& axis, int values, int mostBits) {
    int bits = 0;
    while (bits < mostBits && axis.paddedLength() << (bits + 1) <= values) ++bits;
    return bits;
}

std::optional<TilePlans> layOut(const Shape& shape, const Axes& axes, const gpu::DeviceLimits& device, int rowBits,
                                int columnBits) {
    const int groupBits = rowBits + 1;
    const auto rows = planLines(shape.width, axes.across.radices, rowBits, 4, device);
    const auto columns = planLines(shape.height, axes.down.radices, columnBits, groupBits, device);
    if (!rows || !columns) return {};
    TilePlans plans{
        *rows,
        *columns,
        {},
        {nullptr, groupBits, divideUp(shape.height, 1 << groupBits), roundUp(shape.halfWidth(), 1 << columnBits)}};
    if (shape.slices == 1) return plans;
    const int sliceBits = bitsWithin(axes.through, 4096, kWidestTileBits + 1);
    plans.spectra.pitch = roundUp(plans.spectra.pitch, 1 << greater(sliceBits - groupBits, 0));
    plans.slices = planLines(shape.slices, axes.through.radices, sliceBits, 0, device);
    return plans.slices ? std::optional(plans) : std::nullopt;
}

}  // namespace

std::optional<TilePlans> planTiles(const Shape& shape, Purpose purpose, const gpu::DeviceLimits& device, int rowBits,
                                   int columnBits) {
    const Axes axes(shape, purpose, device);
    return axes.fit() ? layOut(shape, axes, device, rowBits, columnBits) : std::nullopt;
}

std::optional<TilePlans> planTiles(const Shape& shape, Purpose purpose, const gpu::DeviceLimits& device) {
    const Axes axes(shape, purpose, device);
    if (!axes.fit()) return {};
    const int fitting = device.sharedBytesPerBlock / 9;
    return layOut(shape, axes, device, bitsWithin(axes.across, 4096, 2),
                  bitsWithin(axes.down, lesser(fitting, 9000), 2));
}

}  // namespace cv::gpuproc::spectral
