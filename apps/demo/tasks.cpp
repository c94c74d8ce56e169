#include <opencv2/gpuproc.hpp>

#include "commands/commands.hpp"
#include "demo/scene.hpp"
#include "demo/shows.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

using gp::Backend;

/// Returns a picture as a decoder would, in one array: the luma, and below it the pairs of U and V.
cv::Mat asNv12(const cv::Mat& picture) {
    const cv::Size half = fitInto(picture.size(), {640, 480});
    cv::Mat planes;
    cv::cvtColor(scaledTo(picture, half * 2), planes, cv::COLOR_BGR2YUV_I420);
    const cv::Mat chroma = planes.rowRange(2 * half.height, planes.rows);
    const cv::Mat pairs = chroma.reshape(1, 2).t();
    pairs.reshape(1, chroma.rows).copyTo(chroma);
    return planes;
}

/// Returns the images of an 8-bit NHWC blob, one below the other.
cv::Mat pictureOfBlob(const cv::Mat& blob) { return blob.reshape(3, {blob.size[0] * blob.size[1], blob.size[2]}); }

Show showBlob(const cv::Mat& original, Backend backend) {
    const cv::Mat planes = asNv12(original);
    const gp::VideoFrame frame(gp::PixelFormat::NV12, planes);
    gp::BlobOptions options;
    options.fit = gp::BlobFit::Letterbox;
    options.padValue = cv::Scalar::all(114);
    options.interpolation = gp::INTER_PILLOW_BILINEAR;
    options.layout = gp::BlobLayout::NHWC;
    options.depth = CV_8U;
    cv::Mat blob;
    const gp::BlobMapping mapping = gp::blobFromImage(frame, blob, {300, 300}, options, backend);
    cv::Mat picture = pictureOfBlob(blob);

    // No detector runs here. These are three things in the painted scene's blob.
    std::vector<gp::BlobRegion> regions;
    for (const cv::Rect box : {cv::Rect(14, 56, 48, 42), cv::Rect(199, 71, 58, 58), cv::Rect(40, 120, 80, 80)}) {
        const cv::Rect2d source = mapping.toSource(cv::Rect2d(box));
        regions.push_back({0, source});
        cv::rectangle(picture, box, kAccent);
    }
    options.fit = gp::BlobFit::Stretch;
    cv::Mat patches;
    gp::blobFromRegions({frame}, regions, patches, {100, 100}, options, backend);
    cv::hconcat(picture, pictureOfBlob(patches), picture);
    return {"blob",
            {{"NV12 planes, " + sizeText({planes.cols, planes.rows * 2 / 3}), toPicture(planes, {})},
             {"a blob by Pillow's filter, and 3 regions", picture}},
            gp::lastBackend()};
}

Show showScan(const cv::Mat& truth, Backend backend) {
    const Page page = printPage(truth);
    const cv::Mat scan = photographed(page.printed);
    const Outcome clean = run(filterCommand(), Arguments().add("--auto"), scan, backend);
    const cv::Mat meant = converted(page.meant, CV_8U);
    return {"scan", {scored("a halftone", scan, meant), scored("filter --auto", clean.image, meant)}, clean.backend};
}

/// Draws a PSF with odd sides into the lower right corner of a panel. All of up to 25x25 are enlarged alike.
Panel withPsf(Panel panel, const cv::Mat& psf) {
    const int reach = std::max({psf.cols, psf.rows, 25}) / 2;
    const cv::Point margin(reach - psf.cols / 2, reach - psf.rows / 2);
    cv::Mat square;
    cv::copyMakeBorder(psf, square, margin.y, margin.y, margin.x, margin.x, cv::BORDER_CONSTANT);
    const int side = std::min(panel.picture.cols, panel.picture.rows) / 3;
    const cv::Rect corner(panel.picture.cols - side, panel.picture.rows - side, side, side);
    panel.picture = panel.picture.clone();
    scaledTo(toPicture(square, {0, cv::norm(psf, cv::NORM_INF)}), corner.size()).copyTo(panel.picture(corner));
    cv::rectangle(panel.picture, corner, kAccent);
    return panel;
}

Show showShake(const cv::Mat& truth, Backend backend) {
    constexpr double kGamma = 2.2;
    // A blur can be found only if it spans less than a fifth of the shorter side.
    const cv::Mat path = paintShake(std::min(8, std::min(truth.cols, truth.rows) / 20));
    cv::Mat flipped;
    cv::flip(path, flipped, -1);  // since filter2D correlates
    cv::Mat light;
    cv::pow(converted(truth, CV_32F, 1 / 255.), kGamma, light);
    cv::filter2D(light, light, -1, flipped);
    cv::pow(cv::max(light, 0), 1 / kGamma, light);
    const cv::Mat shaken = photographed(light * 255);
    const Panel before = withPsf(scored("camera shake, and its path", shaken, truth), path);

    cv::Mat psf;
    const gp::PsfEstimate found = gp::estimatePsf(shaken, psf, {{}, kGamma}, backend);
    if (!found.isReliable())
        return {"shake", {before, {"no clear shake found, so left as it is", shaken}}, gp::lastBackend()};
    gp::DeconvolveOptions options;
    options.gamma = kGamma;
    options.psfUncertainty = found.uncertainty;
    cv::Mat sharp;
    gp::deconvolve(shaken, sharp, psf, options, backend);
    return {"shake", {before, withPsf(scored("result, and the path found", sharp, truth), psf)}, gp::lastBackend()};
}

/// Shows a volume's brightest values from above and from the side, and how well it correlates with the truth.
Panel volumePanel(const char* label, const cv::Mat& volume, const Cell& cell) {
    cv::Mat likeness;
    cv::matchTemplate(volume, cell.dye, likeness, cv::TM_CCOEFF_NORMED);
    const Projections views = project(volume, Cell::kSlices, Cell::kVoxelDepth / Cell::kVoxelWidth);
    const Levels levels = levelsOf(views.above);
    cv::Mat picture = toHeatMap(views.above, levels);
    picture.push_back(cv::Mat(1, picture.cols, CV_8UC3, kFaintInk));
    picture.push_back(toHeatMap(views.side, levels));
    return {cv::format("%s: correlation %.2f", label, likeness.at<float>(0)), picture};
}

Show showVolume(Backend backend) {
    const Cell cell = paintCell();
    Arguments flags;
    flags.add("--volume").add("--accelerate").add("--iterations", "25").add("--background", "auto");
    flags.add("--psf", text("widefield:na=", cell.optics.aperture, ",wavelength=", cell.optics.wavelength,
                            ",index=", cell.optics.index));
    flags.add("--voxel", text(Cell::kVoxelWidth, ',', Cell::kVoxelWidth, ',', Cell::kVoxelDepth));
    const Outcome sharp = run(deconvolveCommand(), flags, cell.stack, backend, Cell::kSlices);
    return {
        "volume",
        {volumePanel("a stack, top and side", cell.stack, cell), volumePanel("deconvolve --volume", sharp.image, cell)},
        sharp.backend};
}

cv::Mat movedBy(const cv::Mat& image, cv::Point2d shift) {
    cv::Mat moved;
    cv::warpAffine(converted(image, CV_32F), moved, cv::Matx23d(1, 0, shift.x, 0, 1, shift.y), image.size(),
                   cv::INTER_LANCZOS4, cv::BORDER_REPLICATE);
    return moved;
}

/// Averaging noisy frames lowers the noise, but smears the scene unless their drift is undone first.
Show showAlign(const cv::Mat& truth, Backend backend) {
    constexpr int kFrames = 12;
    std::vector<cv::Mat> frames(kFrames);
    for (int n = 0; n < kFrames; ++n)
        frames[n] = photographed(movedBy(truth, {0.9 * n, 4 * std::sin(0.5 * n)}), /*deviation=*/12, /*seed=*/n + 1);
    const auto frameAt = [&](int index) { return frames[index]; };
    const std::vector<gp::Motion> motions = gp::findMotions(kFrames, frameAt, {}, {}, backend);
    cv::Mat drifting = cv::Mat::zeros(truth.size(), CV_32FC3);
    cv::Mat aligned = drifting.clone();
    for (int n = 0; n < kFrames; ++n) {
        cv::accumulate(frames[n], drifting);
        gp::moveBack(frames[n], frames[n], {motions[n]}, {}, backend);
        cv::accumulate(frames[n], aligned);
    }
    return {"align",
            {scored(text("mean of ", kFrames, " drifting frames"), drifting / kFrames, truth),
             scored("their mean once aligned", aligned / kFrames, truth)},
            gp::lastBackend()};
}

}  // namespace

std::vector<Show> showTasks(const cv::Mat& original, const cv::Mat& truth, Backend backend) {
    return {showBlob(original, backend), showScan(truth, backend), showShake(truth, backend), showVolume(backend),
            showAlign(truth, backend)};
}

}  // namespace app
