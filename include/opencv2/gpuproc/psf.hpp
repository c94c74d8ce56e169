/** @file
 * @brief Point spread functions: making them from a model, and finding them in an image.
 */
#pragma once

#include <functional>
#include <optional>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** @defgroup gpuproc_psf Point spread functions
 * @brief Describing a blur, or finding it from a blurred image.
 *
 * A point spread function (PSF) is the image into which a blur turns a single point of light. deconvolve() needs one.
 * Make it from a model if you know the blur, or find it with estimatePsf() if you do not.
 */

//! @addtogroup gpuproc_psf
//! @{

/** @brief Makes a Gaussian PSF, cut off at 4 sigma.
 *
 * @param sigma The standard deviation in pixels: above 0 and at most 512.
 * @return 32FC1 with odd sides. It is centred and sums to 1.
 */
CV_EXPORTS Mat gaussianPsf(double sigma);

/** @brief Makes the PSF of a lens out of focus: a disk, with each pixel weighted by how much of it is covered.
 *
 * @param diameter In pixels: above 0 and at most 4096.
 * @return 32FC1 with odd sides. It is centred and sums to 1.
 */
CV_EXPORTS Mat diskPsf(double diameter);

/** @brief Makes the PSF of steady motion along a straight line.
 *
 * @param length In pixels: above 0 and at most 4096.
 * @param angle The direction of the motion, in degrees from +x towards +y, which points down.
 * @return 32FC1 with odd sides. It is centred and sums to 1.
 */
CV_EXPORTS Mat motionPsf(double length, double angle);

/** A PSF in three dimensions. Give `weights` to deconvolve(), and `slices` as DeconvolveOptions::psfSlices. */
struct VolumePsf {
    Mat weights;     //!< 32FC1, each slice below the one before. It is centred and sums to 1.
    int slices = 1;  //!< How many slices `weights` holds.
};

/** @brief Makes a Gaussian PSF for volumes, cut off at 4 sigma.
 *
 * @param sigmaXY The standard deviation within a slice, in pixels: above 0 and at most 64.
 * @param sigmaZ The standard deviation across the slices, in slices: above 0 and at most 64.
 */
CV_EXPORTS VolumePsf gaussianVolumePsf(double sigmaXY, double sigmaZ);

/** A fluorescence microscope and its sample. Lengths are nanometres. */
struct Optics {
    double aperture = 0;    //!< The objective's numerical aperture, from 0.01 to `index`. It must be set.
    double wavelength = 0;  //!< The emitted light's wavelength, from 100 to 5000. It must be set.
    double index = 1.515;   //!< The immersion's refractive index, from 1 to 2: air is 1, water 1.33 and oil 1.515.
    /** The sample's refractive index, from 1 to 2. By default it is the immersion's. */
    std::optional<double> sampleIndex = {};
    /** How far the point lies below the cover glass, up to a millimetre. Later slices lie deeper. */
    double depth = 0;
    /** For confocalPsf() only: the laser's wavelength, from 100 to 5000. By default it is the emitted one. */
    std::optional<double> excitation = {};
    /** For confocalPsf() only: the pinhole's diameter in Airy units, up to 20. 0 is an ideal point. */
    double pinhole = 1;
};

/** @brief Computes a widefield microscope's PSF, by the scalar model of Gibson and Lanni (1992).
 *
 * The light is averaged over each pixel. The middle slice is the one in which the point is brightest.
 *
 * @param optics The microscope. Its cover glass and immersion are taken to be those that the objective was made for.
 * @param voxel A pixel's width and height, and the step of the focus from slice to slice. They are in nanometres, and
 *     at least 5.
 * @param size The size of a slice, up to 4096 a side. By default it holds the cone of light in the outermost slices.
 * @param slices Their number, up to 4096. By default they reach six times the depth of focus each way. With 1, the PSF
 *     suits a flat sample.
 */
CV_EXPORTS VolumePsf widefieldPsf(const Optics& optics, Point3d voxel, Size size = {}, int slices = 0);

/** @brief Computes a widefield microscope's PSF at the size that a stack needs. Use this form to deconvolve.
 *
 * A point's haze reaches every slice, and only what the PSF holds can be taken back. So it is up to twice as deep as
 * the stack. It ends sooner where its cone of light outgrows the frame or 511 pixels, or where memory does not allow
 * more.
 *
 * @param optics, voxel As for the other form.
 * @param stack The stack's width, height and number of slices.
 * @param memoryLimit What DeconvolveOptions::memoryLimit will be. It leaves the PSF at least the other form's slices.
 */
CV_EXPORTS VolumePsf widefieldPsf(const Optics& optics, Point3d voxel, Point3i stack,
                                  std::optional<size_t> memoryLimit = {});

/** @brief Computes a confocal microscope's PSF. The arguments are those of widefieldPsf().
 *
 * It is the laser's PSF times the share of the emitted light that passes the pinhole.
 */
CV_EXPORTS VolumePsf confocalPsf(const Optics& optics, Point3d voxel, Size size = {}, int slices = 0);

/** Computes a confocal microscope's PSF at the size that a stack needs: as deep as the pinhole passes light. */
CV_EXPORTS VolumePsf confocalPsf(const Optics& optics, Point3d voxel, Point3i stack,
                                 std::optional<size_t> memoryLimit = {});

/** @brief Turns an image of a fluorescent bead into a PSF.
 *
 * It removes the background and the noise around the brightest bead, centres it and crops it. A PSF that is stored
 * around its corner, in an FFT's order, is centred too. It refuses an image in which nothing stands out from the
 * background, or whose frame cuts that bead off.
 *
 * @param bead One channel of any depth, finite, with the slices one below the other.
 * @param slices How many slices there are. It must divide the rows of `bead`.
 * @param executor Names the stream in whose order a device array is read.
 */
CV_EXPORTS VolumePsf psfFromBead(InputArray bead, int slices = 1, const Executor& executor = {});

/** The `gamma` of samples that are proportional to light, as in raw and scientific images. */
constexpr double GAMMA_LINEAR = 1;
/** The `gamma` of samples that follow the sRGB curve, as in most 8-bit photos. */
constexpr double GAMMA_SRGB = -1;
/** Give this as PsfOptions::gamma to have estimatePsf() choose between #GAMMA_LINEAR and #GAMMA_SRGB. */
constexpr double GAMMA_AUTO = -2;

/** Thrown when a progress callback returns false. The output is untouched. */
class CV_EXPORTS Cancelled : public Exception {
public:
    /** Makes the exception. The library throws it; a callback only returns false. */
    Cancelled();
    /** Destroys the exception. */
    ~Cancelled() noexcept override;
};

/** The kinds of blur that estimateBlur() can find. */
enum class BlurKind {
    Motion,  //!< Steady motion along a straight line, as motionPsf() models it.
    Defocus  //!< A lens out of focus, as diskPsf() models it.
};

/** The likeliest blur of an image. Check isReliable() before using it. */
struct CV_EXPORTS BlurEstimate {
    BlurKind kind = BlurKind::Defocus;  //!< Whether it is motion or defocus.
    double size = 1;                    //!< The motion's length or the disk's diameter, in pixels.
    double angle = 0;                   //!< The motion's direction, in degrees from 0 up to 180.
    double confidence = 0;              //!< From 0 to 1. It is low for sharp images and for other kinds of blur.

    /** Tells whether the estimate can be used: whether `confidence` is at least 0.5. */
    bool isReliable() const { return confidence >= 0.5; }
    /** Returns motionPsf(size, angle) or diskPsf(size). */
    Mat psf() const;
};

/** @brief Finds straight motion or defocus from the frequencies that they wipe out of an image's spectrum.
 *
 * It finds blurs from 5 pixels up to a fifth of the shorter side, and at most 100. For other shapes, such as camera
 * shake, use estimatePsf().
 *
 * @param src Of a type that deconvolve() takes, and at least 64x64.
 * @param executor The back end and the stream to use.
 * @return The likeliest blur, even for a sharp image. Check BlurEstimate::isReliable() before using it.
 */
CV_EXPORTS BlurEstimate estimateBlur(InputArray src, const Executor& executor = {});

/** Settings of estimatePsf(). */
struct PsfOptions {
    /** @brief Where to look: a rectangle of at least 64x64 within the image, or by default all of it.
     *
     * Of a large area, the part with the most edges is used.
     */
    Rect region = {};
    /** How samples encode light, as DeconvolveOptions::gamma, or #GAMMA_AUTO if you do not know. */
    double gamma = GAMMA_LINEAR;
    /** The sample value of full light, as DeconvolveOptions::white. */
    std::optional<double> white = {};
    /** Called as the search advances, with `done` counting up to `total`. Returning false throws Cancelled. */
    std::function<bool(int done, int total)> progress = {};
};

/** What estimatePsf() learnt besides the PSF itself. */
struct PsfEstimate {
    /** From 0 to 1: how clearly the evidence says that deconvolving by the PSF will make the photo better. */
    double confidence = 0;
    /** Set if the line or disk that estimateBlur() finds explains the image best, and so is the PSF. */
    std::optional<BlurEstimate> shape;
    /** The part of the image that was used. */
    Rect region;
    /** The gamma that the PSF goes with: the one that was given or chosen. Pass it on as DeconvolveOptions::gamma. */
    double gamma = GAMMA_LINEAR;
    /** Why a PSF is not reliable: true if there seems to be no blur to undo, and false if it could not be found. */
    bool seemsSharp = false;
    /** @brief The error to allow for in the PSF's blur, as a fraction of the image's standard deviation.
     *
     * It grows as the confidence falls. Pass it on as DeconvolveOptions::psfUncertainty, against echoes.
     */
    double uncertainty = 0;

    /** Tells whether the PSF can be used: whether `confidence` is at least 0.5. */
    bool isReliable() const { return confidence >= 0.5; }
};

/** @brief Finds the PSF of a blurred photo, whatever its shape: camera shake, motion or defocus.
 *
 * It guesses a scene with few and sharp edges (Xu, Zheng and Jia 2013), fits the PSF that turns those edges into the
 * photo's, and repeats that from a coarse scale to a fine one. Of several such PSFs, a line and a disk, it takes the
 * one that makes the photo likeliest. The photo needs edges in several directions, and the same blur all over the
 * region. The call waits for the executor's stream.
 *
 * @param src Of a type that deconvolve() takes, and at least 64x64.
 * @param psf The result: 32FC1 with odd sides and a sum of 1, centred on its centroid. The blur may span up to a fifth
 *     of the shorter side, and at most 101 pixels.
 * @param options Where to look, and how samples encode light.
 * @param executor The back end and the stream to use.
 * @return How far to trust `psf`. Check PsfEstimate::isReliable() before using it.
 */
CV_EXPORTS PsfEstimate estimatePsf(InputArray src, OutputArray psf, const PsfOptions& options = {},
                                   const Executor& executor = {});

//! @}

}  // namespace cv::gpuproc
