#include "batch/batch.hpp"
#include "commands/commands.hpp"
#include "commands/psf_source.hpp"
#include "files/pending_file.hpp"
#include "files/pixels.hpp"
#include "program/console.hpp"

namespace app {
namespace {

/// Crops or pads a PSF about its middle, and restores its sum.
gp::VolumePsf withExtent(const gp::VolumePsf& psf, cv::Point3i extent) {
    const cv::Size old(psf.weights.cols, psf.weights.rows / psf.slices);
    const cv::Point shift(extent.x / 2 - old.width / 2, extent.y / 2 - old.height / 2);
    const cv::Rect kept = cv::Rect(shift, old) & cv::Rect(0, 0, extent.x, extent.y);
    cv::Mat weights = allocateImage(extent.x, extent.y * extent.z, CV_32F).setTo(0);
    for (int slice = 0; slice < psf.slices; ++slice) {
        const int z = slice + extent.z / 2 - psf.slices / 2;
        if (z < 0 || z >= extent.z) continue;
        psf.weights(kept - shift + cv::Point(0, slice * old.height))
            .convertTo(weights(kept + cv::Point(0, z * extent.y)), CV_32F);
    }
    const double total = cv::sum(weights)[0];
    if (!(total > 0 && std::isfinite(total)))
        throw std::runtime_error(text("the PSF sums to ", total, " at this size"));
    return {weights / total, extent.z};
}

int run(const Arguments& arguments) {
    const PsfDescription description = arguments.required("PSF", parsePsf);
    if (description.kind == PsfDescription::Kind::Auto)
        throw UsageError("for an estimated PSF, use deconvolve --save-psf");
    const fs::path output = arguments.required("-o");
    formatOf(output);
    const auto voxel = arguments.get("--voxel", parseVoxel);
    const auto size = arguments.get("--size", parseExtent);
    requireWritable(output, arguments.has("--force"));

    PsfSource source(description);
    const gp::VolumePsf& made =
        source.psfOfSize(voxel, size.value_or(cv::Point3i(0, 0, voxel && voxel->z == 0 ? 1 : 0)));
    const cv::Point3i extent =
        size.value_or(cv::Point3i(made.weights.cols, made.weights.rows / made.slices, made.slices));
    Notes notes = source.notes();
    notes.add(writePsf(output, withExtent(made, extent), voxel ? voxel : source.voxel(), source.settings(),
                       arguments.has("--force")));
    printNotes(notes);
    Json json;
    json.add("output", output.string()).add("width", extent.x).add("height", extent.y).add("pages", extent.z);
    if (arguments.has("--json")) printResult(json.add("notes", notes.list()).line());
    return kDone;
}

}  // namespace

Command psfCommand() {
    return {"psf",
            "Write a point spread function (PSF) to a file",
            {"gpuproc psf widefield:na=1.4,wavelength=520,index=1.515 -o model.tif --voxel 65,65,200",
             "gpuproc psf bead:beads.tif -o measured.tif"},
            {{"PSF", "",
              "FILE, gaussian:SIGMA[,SIGMA_Z], disk:DIAMETER, motion:LENGTH,ANGLE, bead:FILE, or widefield: or "
              "confocal: with na=, wavelength=, index= and perhaps sample=, depth=, excitation=, pinhole="},
             {"-o", "OUT", "The file; a TIFF keeps floats and slices"},
             kVoxel,
             {"--size", "WxH|WxHxD", "[what holds the PSF]"},
             kForce},
            run};
}

}  // namespace app
