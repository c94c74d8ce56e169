#include "commands/psf_source.hpp"

#include <algorithm>

#include "commands/psf_resampling.hpp"
#include "files/pixels.hpp"
#include "files/reader.hpp"
#include "files/weights.hpp"
#include "files/writer.hpp"

namespace app {
namespace {

using Kind = PsfDescription::Kind;

constexpr const char* kGammaSetting = "gamma";
constexpr const char* kUncertaintySetting = "uncertainty";

std::string voxelText(cv::Point3d voxel, bool hasDepth) {
    return cv::format("%.4g x %.4g", voxel.x, voxel.y) + (hasDepth ? cv::format(" x %.4g nm", voxel.z) : " nm");
}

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

PsfSource::PsfSource(PsfDescription description) : description_(std::move(description)) {
    const double size = description_.size;
    if (description_.kind == Kind::Gaussian)
        given_ = description_.sigmaZ > 0 ? gp::gaussianVolumePsf(size, description_.sigmaZ)
                                         : gp::VolumePsf{gp::gaussianPsf(size)};
    if (description_.kind == Kind::Disk) given_ = {gp::diskPsf(size)};
    if (description_.kind == Kind::Motion) given_ = {gp::motionPsf(size, description_.angle)};
    if (description_.file.empty()) return;

    const Weights file(description_.file);
    notes_ = file.notes;
    voxel_ = file.voxel;
    given_ = {file.values, file.slices};
    if (const auto gamma = file.settings.find(kGammaSetting); gamma != file.settings.end())
        settings_.gamma = namingFile(description_.file, [&] { return parseGamma(gamma->second); });
    if (const auto uncertainty = file.settings.find(kUncertaintySetting); uncertainty != file.settings.end())
        settings_.uncertainty = namingFile(description_.file, [&] { return parseNonNegative(uncertainty->second); });
    if (description_.kind == Kind::Bead) {
        given_ = namingFile(description_.file, [&] { return gp::psfFromBead(given_.weights, given_.slices); });
    } else if (const std::string flaw = flawOf(given_); !flaw.empty()) {
        notes_.add(text("warning: the PSF ", description_.file, ' ', flaw,
                        "; if it shows a bead, give --psf bead:", description_.file));
    }
}

bool PsfSource::isOptical() const {
    return description_.kind == Kind::Widefield || description_.kind == Kind::Confocal;
}

Notes PsfSource::notes() const {
    Notes all = notes_;
    if (!madeNote_.empty()) all.add(madeNote_);
    return all;
}

const gp::VolumePsf& PsfSource::psfOfSize(std::optional<cv::Point3d> voxel, cv::Point3i extent) {
    return make(voxel, extent, [&](cv::Point3d known) {
        const cv::Size size(extent.x, extent.y);
        return isWidefield() ? gp::widefieldPsf(description_.optics, known, size, extent.z)
                             : gp::confocalPsf(description_.optics, known, size, extent.z);
    });
}

const gp::VolumePsf& PsfSource::psfForStack(std::optional<cv::Point3d> voxel, cv::Point3i stack,
                                            std::optional<size_t> memoryLimit) {
    return make(voxel, stack, [&](cv::Point3d known) {
        return isWidefield() ? gp::widefieldPsf(description_.optics, known, stack, memoryLimit)
                             : gp::confocalPsf(description_.optics, known, stack, memoryLimit);
    });
}

const gp::VolumePsf& PsfSource::make(std::optional<cv::Point3d> voxel, cv::Point3i extent,
                                     const std::function<gp::VolumePsf(cv::Point3d)>& model) {
    if (isOptical() && (!voxel || (voxel->z == 0 && extent.z != 1))) {
        throw std::runtime_error(text("the optics need the ", voxel ? "step between slices" : "size of a voxel",
                                      ", and no file gives it; add --voxel X,Y,Z in nanometres"));
    }
    const std::pair wanted(voxel.value_or(cv::Point3d()), extent);
    if (!made_.weights.empty() && madeFor_ == wanted) return made_;
    madeNote_.clear();
    made_ = {};
    if (isOptical()) {
        made_ = model(wanted.first);
    } else {
        resampleFor(wanted.first);
    }
    madeFor_ = wanted;
    return made_;
}

void PsfSource::resampleFor(cv::Point3d voxel) {
    constexpr double kSame = 0.02;    // files round their calibration
    constexpr double kFarthest = 20;  // beyond this one calibration is in the wrong unit
    const cv::Vec3d own = voxel_.value_or(cv::Point3d());
    const cv::Vec3d wanted = voxel;
    cv::Vec3d steps(1, 1, 1);
    for (int axis = 0; axis < (given_.slices > 1 ? 3 : 2); ++axis) {
        if (own[axis] > 0 && wanted[axis] > 0 && std::abs(wanted[axis] / own[axis] - 1) > kSame)
            steps[axis] = wanted[axis] / own[axis];
    }
    if (steps == cv::Vec3d(1, 1, 1)) {
        made_ = given_;
        return;
    }
    const bool hasDepth = given_.slices > 1 && own[2] > 0 && wanted[2] > 0;
    const std::string change =
        text(" from its voxel of ", voxelText(own, hasDepth), " to ", voxelText(voxel, hasDepth));
    if (std::any_of(steps.val, steps.val + 3, [](double step) { return std::max(step, 1 / step) > kFarthest; })) {
        throw std::runtime_error(text("the PSF ", description_.file, " cannot be resampled", change,
                                      "; correct its calibration, or give the image's with --voxel"));
    }
    made_ = resampled(given_, steps);
    madeNote_ = text("the PSF ", description_.file, " was resampled", change);
}

Notes writePsf(const fs::path& path, const gp::VolumePsf& psf, std::optional<cv::Point3d> voxel,
               const PsfSettings& settings, bool replace) {
    const Format& format = formatOf(path);
    const int depth = format.holds(sampleTypeOf(CV_32F)) ? CV_32F : format.holds(sampleTypeOf(CV_16U)) ? CV_16U : CV_8U;
    const double scale = depth == CV_32F ? 1 : sampleTypeOf(depth).white() / cv::norm(psf.weights, cv::NORM_INF);
    Image image = Image::plain(converted(psf.weights, depth, scale));
    Layout layout = Layout::plain(psf.slices);
    if (psf.slices > 1) layout = {{{{{Axis::kSlice, psf.slices}}}}, Layout::Dialect::ImageJ};
    if (voxel) layout.setVoxel(*voxel);
    const auto& [gamma, uncertainty] = settings;
    if (uncertainty > 0) image.samples.settings[kUncertaintySetting] = text(uncertainty);
    if (gamma) image.samples.settings[kGammaSetting] = *gamma == gp::GAMMA_SRGB ? "srgb" : text(*gamma);
    ImageWriter writer(path, layout, {replace});
    const int height = psf.weights.rows / psf.slices;
    const cv::Mat all = image.pixels;
    for (int slice = 0; slice < psf.slices; ++slice) {
        image.pixels = all.rowRange(slice * height, (slice + 1) * height);
        writer.write(slice, image);
    }
    return writer.commit();
}

}  // namespace app
