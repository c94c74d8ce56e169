// From the description of a PSF on the command line to its weights, and from those to a file.
#pragma once

#include <filesystem>

#include <opencv2/gpuproc/psf.hpp>

#include "program/command.hpp"
#include "text/notes.hpp"

namespace app {

inline constexpr Flag kVoxel = {"--voxel", "X,Y,Z", "A voxel's size in nanometres [the file's]"};

/// What a PSF was used with, and its file keeps.
struct PsfSettings {
    std::optional<double> gamma;
    double uncertainty = 0;
};

class PsfSource {
public:
    /// Reads the file that is named, if any.
    explicit PsfSource(PsfDescription description);

    /// 0 for optics, whose PSF has any number.
    int slices() const { return isOptical() ? 0 : given_.slices; }
    bool isWidefield() const { return description_.kind == PsfDescription::Kind::Widefield; }
    /// What a file says of itself.
    std::optional<cv::Point3d> voxel() const { return voxel_; }
    const PsfSettings& settings() const { return settings_; }
    /// On a file that is no PSF as it stands, and on what the latest call made of it.
    Notes notes() const;

    /// The PSF for images with this voxel. `extent` is what optics are to give, with 0 for a side that they may choose.
    const gp::VolumePsf& psfOfSize(std::optional<cv::Point3d> voxel, cv::Point3i extent);
    /// The same, as large as a stack needs.
    const gp::VolumePsf& psfForStack(std::optional<cv::Point3d> voxel, cv::Point3i stack,
                                     std::optional<size_t> memoryLimit);

private:
    bool isOptical() const;
    const gp::VolumePsf& make(std::optional<cv::Point3d> voxel, cv::Point3i extent,
                              const std::function<gp::VolumePsf(cv::Point3d)>& model);
    void resampleFor(cv::Point3d voxel);

    PsfDescription description_;
    gp::VolumePsf given_;
    std::optional<cv::Point3d> voxel_;
    PsfSettings settings_;
    Notes notes_;

    gp::VolumePsf made_;
    std::pair<cv::Point3d, cv::Point3i> madeFor_;
    std::string madeNote_;
};

/// Writes floats with their calibration and their settings, or where the format has neither, integers
/// with a peak of white. Returns what the file could not keep.
Notes writePsf(const std::filesystem::path& path, const gp::VolumePsf& psf, std::optional<cv::Point3d> voxel,
               const PsfSettings& settings, bool replace);

}  // namespace app
