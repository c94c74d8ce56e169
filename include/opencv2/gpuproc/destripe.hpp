#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

struct StripeOptions {
    static constexpr double kLeastStrength = 0.01;
    static constexpr double kMostStrength = 100;

    /** The direction in which the stripes run, in degrees from +x towards +y: 0 is horizontal, 90 vertical.
     * Without it, stripes are looked for in two directions at right angles. */
    std::optional<double> angle;
    /** A factor on the amplitude that is measured. More takes fainter and wider stripes, and more of the scene. */
    double strength = 1;
    int depth = -1;  //!< Of the result: CV_8U, CV_16U, CV_16S or CV_32F; -1 keeps the input's.
};

/** What was removed in one direction. */
struct Stripes {
    double angle = 0;      //!< From 0 to 180.
    double amplitude = 0;  //!< The root mean square over pixels and channels, in the image's units.
    int deadLines = 0;     //!< Lines that followed no model and were interpolated, in the channel with the most.
};

/** Finds stripes and removes them, keeping the scene's edges, bright objects and shading.
 *
 * Each line of pixels may have an offset, a gain, and a part that changes slowly along it. These are measured between
 * neighbouring lines, mostly where the scene is quiet, and shrunk by how certain they are. With no stripes, `dst` has
 * the values of `src`. A thin line of the scene that runs from edge to edge cannot be told from a stripe.
 *
 * @param src 8U, 16U, 16S or 32F, with 1 to 4 channels. Each has its own stripes, and a fourth is copied. NaN and
 *            infinity are copied too, and reach no other pixel. An image with a side under 16 pixels has no stripes.
 * @param dst Of the same size and channels. It may be `src`.
 * @return The directions that had stripes. It waits for the executor's stream; a StripeRemover does not.
 */
CV_EXPORTS std::vector<Stripes> removeStripes(InputArray src, OutputArray dst, const StripeOptions& options = {},
                                              const Executor& executor = {});

/** @param invalid 8UC1, of the size of `src`. Where it is non-zero, pixels are copied and reach no other pixel. */
CV_EXPORTS std::vector<Stripes> removeStripesMasked(InputArray src, InputArray invalid, OutputArray dst,
                                                    const StripeOptions& options = {}, const Executor& executor = {});

/** removeStripes() prepared for frames of one size and type. Each frame's stripes are measured anew.
 *
 * Without `options.angle` it treats columns and rows; removeStripes() on one frame gives the angle of slanted stripes.
 * On device arrays apply() allocates nothing once `dst` has its size, never waits, and can be captured in a CUDA
 * graph. Threads and streams may share a remover; they take turns.
 */
class CV_EXPORTS StripeRemover {
public:
    /** @param executor The side to get ready for. The other side is prepared if and when it is first used. */
    StripeRemover(Size size, int type, const StripeOptions& options = {}, const Executor& executor = {});
    StripeRemover(StripeRemover&& other) noexcept;
    StripeRemover& operator=(StripeRemover&& other) noexcept;
    ~StripeRemover();

    void apply(InputArray src, OutputArray dst, const Executor& executor = {}) const;
    void applyMasked(InputArray src, InputArray invalid, OutputArray dst, const Executor& executor = {}) const;

    /** Returns the memory held in work areas. */
    size_t bytes() const;

private:
    class Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

}  // namespace cv::gpuproc
