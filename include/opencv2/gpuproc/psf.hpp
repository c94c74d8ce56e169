#pragma once

#include <functional>
#include <optional>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** Returns a Gaussian point spread function (PSF), cut off at 4 sigma.
 *
 * Like the next two it is 32FC1 with odd sides, is centred, and sums to 1.
 */
CV_EXPORTS Mat gaussianPsf(double sigma);

/** Returns the PSF of defocus: a disk, each pixel weighted by how much of it is covered. */
CV_EXPORTS Mat diskPsf(double diameter);

/** Returns the PSF of steady motion over `length` pixels, at `angle` degrees from +x towards +y (down). */
CV_EXPORTS Mat motionPsf(double length, double angle);

/** A PSF in three dimensions. Give `weights` to deconvolve(), and `slices` as DeconvolveOptions::psfSlices. */
struct VolumePsf {
    Mat weights;  //!< 32FC1, each slice below the one before. It is centred and sums to 1.
    int slices = 1;
};

/** Returns a Gaussian PSF for volumes, cut off at 4 sigma. The sigmas are in voxels. */
CV_EXPORTS VolumePsf gaussianVolumePsf(double sigmaXY, double sigmaZ);

/** A fluorescence microscope and its sample. Lengths are nanometres. */
struct Optics {
    double aperture = 0;    //!< The objective's numerical aperture.
    double wavelength = 0;  //!< Of the emitted light.
    double index = 1.515;   //!< The immersion's refractive index: 1 for air, 1.33 for water and 1.515 for oil.
    std::optional<double> sampleIndex = {};  //!< By default the immersion's.
    double depth = 0;                        //!< Of the point below the cover glass. Later slices lie deeper.
    std::optional<double> excitation = {};   //!< Confocal only: the laser's wavelength, by default the emitted one.
    double pinhole = 1;                      //!< Confocal only: its diameter in Airy units, or 0 for a point.
};

/** Returns a widefield microscope's PSF, by the scalar model of Gibson and Lanni (1992), averaged over each pixel.
 *
 * Its middle slice is the one where the point is brightest.
 *
 * @param optics The cover glass and the immersion are taken to be those that the objective was made for.
 * @param voxel A pixel's width and height, and the step of the focus from slice to slice.
 * @param size Of a slice. By default it holds the cone of light in the outermost ones.
 * @param slices By default they reach six times the depth of the focus each way. With 1 the PSF suits a flat sample.
 */
CV_EXPORTS VolumePsf widefieldPsf(const Optics& optics, Point3d voxel, Size size = {}, int slices = 0);

/** The same for a confocal microscope: the laser's PSF times the share of emitted light that passes the pinhole. */
CV_EXPORTS VolumePsf confocalPsf(const Optics& optics, Point3d voxel, Size size = {}, int slices = 0);

/** Turns an image of a bead into a PSF: removes the background and the noise around it, centres it and crops it.
 *
 * @param bead One channel of any depth, with the slices one below the other. The brightest bead is taken.
 * @param slices How many there are.
 * @param executor Orders the reading of a device array.
 */
CV_EXPORTS VolumePsf psfFromBead(InputArray bead, int slices = 1, const Executor& executor = {});

/** Values of `gamma`, besides an exponent such as 2.2: samples are proportional to light, or follow sRGB's curve. */
constexpr double GAMMA_LINEAR = 1;
constexpr double GAMMA_SRGB = -1;

/** Thrown when a progress callback returns false. The output is untouched. */
class CV_EXPORTS Cancelled : public Exception {
public:
    Cancelled();
    ~Cancelled() noexcept override;
};

enum class BlurKind { Motion, Defocus };

/** The likeliest blur of an image. Check isReliable() before using it. */
struct CV_EXPORTS BlurEstimate {
    BlurKind kind = BlurKind::Defocus;
    double size = 1;        //!< The motion's length or the disk's diameter, in pixels.
    double angle = 0;       //!< Of the motion, in degrees from 0 up to 180.
    double confidence = 0;  //!< From 0 to 1. It is low for sharp images and for other kinds of blur.

    bool isReliable() const { return confidence >= 0.5; }
    /** Returns motionPsf(size, angle) or diskPsf(size). */
    Mat psf() const;
};

/** Finds linear motion or defocus from the zeros that they leave in an image's spectrum.
 *
 * @param src As for deconvolve(), and at least 64x64. Blurs from 5 pixels to a fifth of the shorter side, and at
 *            most 100, can be found.
 */
CV_EXPORTS BlurEstimate estimateBlur(InputArray src, const Executor& executor = {});

struct PsfOptions {
    /** Where to look, at least 64x64. By default anywhere. Of a large area, the part with most edges is used. */
    Rect region = {};
    /** As in DeconvolveOptions. */
    double gamma = GAMMA_LINEAR;
    std::optional<double> white = {};
    /** As in DeconvolveOptions. */
    std::function<bool(int done, int total)> progress = {};
};

struct PsfEstimate {
    /** From 0 to 1. It is low for a sharp image, and for a PSF that explains the image little better than no blur. */
    double confidence = 0;
    /** Set if the PSF is estimateBlur()'s line or disk, since that explains the image best. */
    std::optional<BlurEstimate> shape;
    /** The part of the image that was used. */
    Rect region;

    bool isReliable() const { return confidence >= 0.5; }
};

/** Finds the PSF of a blurred photo, whatever its shape: camera shake, motion or defocus. It waits for the stream.
 *
 * From coarse to fine, it alternates between a scene of few and sharp edges (Xu, Zheng and Jia 2013) and the PSF that
 * turns those into the photo's. So the photo needs edges in several directions, and the same blur all over the region.
 *
 * @param src As for deconvolve(), and at least 64x64. The PSF may span a fifth of the shorter side, and 101 pixels.
 * @param psf 32FC1 with odd sides and a sum of 1, about its centroid. Check isReliable() before using it.
 */
CV_EXPORTS PsfEstimate estimatePsf(InputArray src, OutputArray psf, const PsfOptions& options = {},
                                   const Executor& executor = {});

}  // namespace cv::gpuproc
