#include "commands/psf_source.hpp"

#include <algorithm>

#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "files/writer.hpp"

namespace app {
namespace {

using Kind = PsfDescription::Kind;

/// Returns what is wrong with an image that was given as a PSF, or nothing. Small ones are made by hand, as they are
/// meant.
std::string flawOf(const gp::VolumePsf& psf) {
    constexpr int kLeastSide = 9;
    const cv::Mat1f weights = converted(psf.weights, CV_32F);
    const int height = weights.rows / psf.slices;
    if (std::min(weights.cols, height) < kLeastSide || !cv::checkRange(weights)) return {};

    std::vector<float> sorted(weights.begin(), weights.end());
    const auto low = sorted.begin() + static_cast<ptrdiff_t>(sorted.size() / 10);
    std::nth_element(sorted.begin(), low, sorted.end());
    double peak = 0;
    cv::Point at;
    cv::minMaxLoc(weights, nullptr, &peak, nullptr, &at);
    const double offsetShare = *low * static_cast<double>(weights.total()) / cv::sum(weights)[0];
    if (offsetShare > 0.5 && peak > 1.5 * *low) return text("is ", cvRound(100 * offsetShare), "% constant offset");

    const auto isOutermost = [](int place, int length) { return place == 0 || place == length - 1; };
    const int top = at.y / height * height;
    if (isOutermost(at.x, weights.cols) && isOutermost(at.y - top, height) &&
        weights(top + height / 2, weights.cols / 2) < peak / 100)
        return "is stored around its corner, not its middle";

    // Of the bright part alone, since a long streak's peak may lie at its end, and a wide veil anywhere.
    const cv::Vec3d sides(weights.cols, height, psf.slices);
    cv::Vec3d centroid;
    double total = 0;
    for (auto weight = weights.begin(); weight != weights.end(); ++weight) {
        const double bright = std::max(*weight - *low - (peak - *low) / 20, 0.0);
        const cv::Point place = weight.pos();
        const int slice = place.y / height;
        centroid += bright * cv::Vec3d(place.x, place.y % height, slice);
        total += bright;
    }
    for (int axis = 0; axis < 3 && total > 0; ++axis) {
        const double distance = std::abs(centroid[axis] / total - std::floor(sides[axis] / 2));
        if (distance > std::max(2.0, sides[axis] / 6))
            return text("lies ", cvRound(distance), " pixels off centre along ", "xyz"[axis],
                        ", which moves the result");
    }
    return {};
}

}  // namespace

PsfSource::PsfSource(PsfDescription description, std::optional<cv::Point3d> voxel)
    : description_(std::move(description)), voxel_(voxel) {
    const double size = description_.size;
    if (description_.kind == Kind::Gaussian)
        psf_ = description_.sigmaZ > 0 ? gp::gaussianVolumePsf(size, description_.sigmaZ)
                                       : gp::VolumePsf{gp::gaussianPsf(size)};
    if (description_.kind == Kind::Disk) psf_ = {gp::diskPsf(size)};
    if (description_.kind == Kind::Motion) psf_ = {gp::motionPsf(size, description_.angle)};
    if (description_.file.empty()) return;

    const Stack stack = readStack(description_.file);
    notes_ = stack.notes;
    psf_ = {meanOfChannels(stack.image), stack.pages};
    if (description_.kind == Kind::Bead) {
        psf_ = namingFile(description_.file, [&] { return gp::psfFromBead(psf_.weights, psf_.slices); });
    } else if (const std::string flaw = flawOf(psf_); !flaw.empty()) {
        notes_.add(text("warning: the PSF ", description_.file, ' ', flaw,
                        "; if it shows a bead, give --psf bead:", description_.file));
    }
}

bool PsfSource::isOptical() const {
    return description_.kind == Kind::Widefield || description_.kind == Kind::Confocal;
}

const gp::VolumePsf& PsfSource::psfFor(std::optional<cv::Point3d> imagesVoxel, cv::Point3i extent) {
    if (!isOptical()) return psf_;
    const std::optional<cv::Point3d> voxel = voxelFor(imagesVoxel);
    if (!voxel || (voxel->z == 0 && extent.z != 1)) {
        throw std::runtime_error(text("the optics need the ", voxel ? "step between slices" : "size of a voxel",
                                      ", and no file gives it; add --voxel X,Y,Z in nanometres"));
    }
    if (psf_.weights.empty() || madeFor_ != std::pair(*voxel, extent)) {
        const auto make = description_.kind == Kind::Widefield ? gp::widefieldPsf : gp::confocalPsf;
        psf_ = make(description_.optics, *voxel, {extent.x, extent.y}, extent.z);
        madeFor_ = {*voxel, extent};
    }
    return psf_;
}

void writePsf(const fs::path& path, const gp::VolumePsf& psf, std::optional<cv::Point3d> voxel, bool replace) {
    const Format& format = formatOf(path);
    const int depth = format.holds(sampleTypeOf(CV_32F)) ? CV_32F : format.holds(sampleTypeOf(CV_16U)) ? CV_16U : CV_8U;
    const double scale = depth == CV_32F ? 1 : sampleTypeOf(depth).white() / cv::norm(psf.weights, cv::NORM_INF);
    Image image = Image::plain(converted(psf.weights, depth, scale));
    Layout layout = Layout::plain(psf.slices);
    if (depth == CV_32F && (voxel || psf.slices > 1)) {
        layout = {{{{{Axis::kSlice, psf.slices}}}}, Layout::Dialect::ImageJ};
        constexpr double kMicron = 1000;
        if (voxel) {
            layout.description = "unit=micron\n" + (voxel->z > 0 ? text("spacing=", voxel->z / kMicron, '\n') : "");
            image.metadata.resolution = Resolution{{kMicron / voxel->x, kMicron / voxel->y}};
        }
    }
    ImageWriter writer(path, layout, {replace});
    const int height = psf.weights.rows / psf.slices;
    const cv::Mat all = image.pixels;
    for (int slice = 0; slice < psf.slices; ++slice) {
        image.pixels = all.rowRange(slice * height, (slice + 1) * height);
        writer.write(slice, image);
    }
    writer.commit();
}

}  // namespace app
