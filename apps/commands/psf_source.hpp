// From the description of a PSF on the command line to its weights, and from those to a file.
#pragma once

#include <filesystem>

#include <opencv2/gpuproc/psf.hpp>

#include "program/command.hpp"
#include "text/notes.hpp"

namespace app {

inline constexpr Flag kVoxel = {"--voxel", "X,Y,Z", "A voxel's size in nanometres, for optics [the file's]"};

class PsfSource {
public:
    /// Reads the file that is named, if any. `voxel` overrides that of the images.
    PsfSource(PsfDescription description, std::optional<cv::Point3d> voxel);

    /// 0 for optics, whose PSF has any number.
    int slices() const { return isOptical() ? 0 : psf_.slices; }
    /// Warnings about a file that is no PSF as it stands.
    const Notes& notes() const { return notes_; }
    std::optional<cv::Point3d> voxelFor(std::optional<cv::Point3d> images) const { return voxel_ ? voxel_ : images; }

    /// `extent` is what optics are to give, with 0 for a side that they may choose.
    const gp::VolumePsf& psfFor(std::optional<cv::Point3d> imagesVoxel, cv::Point3i extent);

private:
    bool isOptical() const;

    PsfDescription description_;
    std::optional<cv::Point3d> voxel_;
    Notes notes_;
    gp::VolumePsf psf_;
    std::pair<cv::Point3d, cv::Point3i> madeFor_;
};

/// Writes floats with their calibration, or where the format has none, integers with a peak of white.
void writePsf(const std::filesystem::path& path, const gp::VolumePsf& psf, std::optional<cv::Point3d> voxel,
              bool replace);

}  // namespace app
