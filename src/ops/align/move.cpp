#include "ops/align/move.hpp"

#include "core/operation.hpp"
#include "core/site_copy.hpp"
#include "core/steps.hpp"
#include "ops/align/motion.hpp"

namespace cv::gpuproc {
namespace ops::align {

Transport transportFor(const MoveOptions& options, const Extent& size) {
    if (options.borderMode < BORDER_CONSTANT || options.borderMode > BORDER_REFLECT_101) {
        refuse("borderMode is ", options.borderMode,
               "; it must be BORDER_CONSTANT, BORDER_REPLICATE, BORDER_REFLECT, BORDER_WRAP or BORDER_REFLECT_101");
    }
    return {{}, {}, size, Border(options.borderMode), options.borderValue, nullptr, {}};
}

void moveFrames(const Site& site, const Transport& job, bool wholePixels, void* filters) {
    const int count = job.src.height / job.size.rows();
    const int strips = stripsOf(job.size) * count;
    if (wholePixels || !filters) return forEach(site, job.src.width, strips, WarpFrames{job, wholePixels});
    forEach(site, 3, count, TabulateFilters{job.poses, static_cast<Lanczos*>(filters)});
    forEach(site, job.src.width * job.src.channels, strips, ShiftFrames{job, static_cast<const Lanczos*>(filters)});
}

namespace {

/// A caller's motions, checked and laid out for the steps.
struct GivenMotions {
    GivenMotions(const std::vector<Motion>& motions, Size frames) {
        if (motions.empty()) refuse("motions is empty; it must have one for each frame");
        const Motion& first = motions[0];
        requireImageSize("a motion's size", first.size);
        requireImageSize("src", {frames.width, divideUp(frames.height, int(motions.size()))});
        const int64_t rows = int64_t{first.size.height} * int64_t(motions.size());
        if (frames.width != first.size.width || frames.height % rows != 0) {
            refuse("src is ", sizeText(frames), "; it must be ", motions.size(), " frames of ", sizeText(first.size),
                   ", one below the other");
        }
        size = {first.size.width, first.size.height, int(frames.height / rows)};
        for (const Motion& motion : motions) {
            if (motion.size != first.size || motion.field.size() != first.field.size())
                refuse("motion ", poses.size(),
                       " differs from the first in its size or its field's; all must be alike");
            if (!motion.field.empty() && motion.field.type() != CV_32FC2)
                refuse("motion ", poses.size(), " has a field of ", typeText(motion.field.type()),
                       "; it must be 32FC2");
            if (!checkRange(motion.matrix) || !std::isfinite(motion.dz) || !checkRange(motion.field))
                refuse("motion ", poses.size(), " holds NaN or infinity; its numbers must be finite");
            onlyShift &= motion.field.empty() && motion.matrix.get_minor<2, 2>(0, 0) == Matx22d::eye();
            poses.push_back(poseOf(motion));
            nodes.push_back(motion.field);
        }
        if (size.slices > 1 && !onlyShift)
            refuse("src has volumes of ", size.slices, " slices; they can only be shifted");
    }

    Extent size;
    std::vector<Pose> poses;
    Mat nodes;
    bool onlyShift = true;
};

}  // namespace
}  // namespace ops::align

using namespace ops::align;

void moveBack(InputArray src, OutputArray dst, const std::vector<Motion>& motions, const MoveOptions& options,
              const Executor& executor) {
    Operation operation("moveBack", executor);
    const unsigned depths = kImageDepths | (options.wholePixels ? depthSet(k32S, k64F) : 0);
    const Array& in = operation.input(src, "src", {depths, 4, false});
    const GivenMotions given(motions, in.size());
    Transport job = transportFor(options, given.size);
    Destination& out = operation.output(dst, "dst", in.size(), in.type());
    const double secondsPerValue = given.onlyShift || options.wholePixels ? 1e-8 : 1e-7;
    operation.run(secondsPerValue * Size2d(in.size()).area() * in.view.channels, [&](Stage& stage) {
        const Site& site = stage.site();
        const Buffer poses = copyToSite(site, given.poses, Lifetime::Call);
        const SiteCopy nodes(site, given.nodes, Lifetime::Call);
        const Buffer filters = Buffer::scratch(site, kFilterBytes * motions.size());
        job.poses = poses.data<Pose>();
        job.fields =
            Fields::over(given.size, motions[0].field.cols, motions[0].field.rows, nodes.memory.data<Planar>());
        job.src = stage.read(in);
        job.dst = stage.write(out);
        moveFrames(site, job, options.wholePixels, given.onlyShift ? filters.data() : nullptr);
    });
}

}  // namespace cv::gpuproc
