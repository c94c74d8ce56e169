/** @file
 * @brief Filtering with a kernel, finding a template, and measuring the shift between images.
 */
#pragma once

#include <memory>
#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/imgproc.hpp>

namespace cv::gpuproc {

/** @defgroup gpuproc_correlation Convolution, matching and alignment
 * @brief OpenCV's filter2D, matchTemplate and phaseCorrelate, each with a prepared form for video.
 */

//! @addtogroup gpuproc_correlation
//! @{

/** @brief Replaces each pixel by a weighted sum of its neighbours, as cv::filter2D does.
 *
 * In each channel, `dst(x, y)` is `delta` plus the sum of `kernel(i, j) * src(x + i - anchor.x, y + j - anchor.y)`. As
 * in OpenCV this is a correlation: flip the kernel to convolve. Integer results are within 1 of the exact sums.
 *
 * Kernels up to about 11x11 are summed directly, and larger ones through the DFT. There one NaN or infinity would
 * spoil the whole result, so a cv::Mat that holds one is refused. A device array is not checked.
 *
 * @param src 8U, 16U, 16S, 32F or 64F, with 1 to 4 channels.
 * @param dst The result, of the same size and channels. It may share any memory with `src`.
 * @param ddepth The result's depth: any that `src` may have, or -1 to keep that of `src`.
 * @param kernel The weights: one channel, finite, of any size, even larger than `src`. A device array is downloaded,
 *     which waits for it.
 * @param anchor The point within the kernel that lies over the pixel being computed. -1 means the middle.
 * @param delta What is added to each result.
 * @param borderType BORDER_CONSTANT (zeros), BORDER_REPLICATE, BORDER_REFLECT, BORDER_WRAP or BORDER_REFLECT_101.
 *     Around a ROI of a cv::Mat or GpuMat the pixels of the whole array are used, unless BORDER_ISOLATED is added.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void filter2D(InputArray src, OutputArray dst, int ddepth, InputArray kernel, Point anchor = Point(-1, -1),
                         double delta = 0, int borderType = BORDER_DEFAULT, const Executor& executor = {});

/** @brief The prepared form of filter2D(), for many images of one size and type with one kernel.
 *
 * On device arrays apply() never waits and can be captured in a CUDA graph. It allocates nothing once `dst` has its
 * size, unless `dst` shares memory with `src`. Threads and streams may share a filter; they take turns.
 */
class CV_EXPORTS LinearFilter {
public:
    /** @brief Analyses the kernel, and makes the plans and work areas.
     *
     * @param size The size of the images.
     * @param type Their type: 8U, 16U, 16S, 32F or 64F, with 1 to 4 channels.
     * @param ddepth, kernel, anchor, delta, borderType As for filter2D().
     * @param executor The back end to prepare for now. The other one is prepared if and when it is first used.
     */
    LinearFilter(Size size, int type, int ddepth, InputArray kernel, Point anchor = Point(-1, -1), double delta = 0,
                 int borderType = BORDER_DEFAULT, const Executor& executor = {});
    /** Takes over the state of another filter, which must not be used afterwards. */
    LinearFilter(LinearFilter&& other) noexcept;
    /** Frees its own state and takes over that of another filter. */
    LinearFilter& operator=(LinearFilter&& other) noexcept;
    /** Frees what it holds. That is safe while its work is still queued on a stream. */
    ~LinearFilter();

    /** Filters an image as filter2D() does. A `src` of another size or type than was prepared for is refused. */
    void apply(InputArray src, OutputArray dst, const Executor& executor = {}) const;

    /** Returns the memory held in plans, spectra and work areas. */
    size_t bytes() const;

private:
    struct Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

/** @brief Scores how well a template matches at every position where it lies within the image, as cv::matchTemplate
 * does.
 *
 * Normalised scores are within 1e-4 of sums in double, and are never NaN. A score that would divide by zero is 0, or 1
 * for TM_SQDIFF_NORMED. A template of one flat colour scores 1 everywhere by TM_CCOEFF_NORMED.
 *
 * In 32F that accuracy holds where the standard deviation under the template is over 1e-5 of the whole image's. Under
 * about 3e-7 of it, the image counts as flat there.
 *
 * @param image 8U or 32F, with 1 to 4 channels. A cv::Mat that holds NaN or infinity is refused. A device array is not
 *     checked, and one such value may spoil the whole result.
 * @param templ The template, of the same type; in 8U, up to 32,768 pixels a side. Without a mask it may be larger than
 *     the image, and then the two swap roles. A device array is downloaded, which waits for it.
 * @param result 32FC1: the score for each position of the template's top left corner. Each side is the image's, minus
 *     the template's, plus 1.
 * @param method One of cv::TemplateMatchModes.
 * @param mask Optional, of the template's size, with one channel or as many as the template. An 8U mask chooses
 *     pixels, and a 32F mask weights them. One that is all zeros is refused.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void matchTemplate(InputArray image, InputArray templ, OutputArray result, int method,
                              InputArray mask = noArray(), const Executor& executor = {});

/** One place where TemplateMatcher::find() found a template. */
struct TemplateMatch {
    int index = 0;     //!< Which of the matcher's templates it is.
    Point position;    //!< Where the template's top left corner lies in the image.
    double score = 0;  //!< The score there, by the matcher's method.
};

/** @brief The prepared form of matchTemplate(), for many images of one size and for one or many templates.
 *
 * It can also pick the best matches, so that the scores need not leave the GPU. An image of another size or type than
 * was prepared for is refused.
 *
 * On device arrays apply() and findInto() allocate nothing once their result has its size, never wait, and can be
 * captured in a CUDA graph. Threads and streams may share a matcher; they take turns.
 */
class CV_EXPORTS TemplateMatcher {
public:
    /** @brief Prepares to look for one template.
     *
     * @param size The size of the images, which must have the template's type.
     * @param templ The template: 8U or 32F, with 1 to 4 channels. It must fit within `size`.
     * @param method, mask As for matchTemplate().
     * @param executor The back end to prepare for now. The other one is prepared if and when it is first used.
     */
    TemplateMatcher(Size size, InputArray templ, int method = TM_CCOEFF_NORMED, InputArray mask = noArray(),
                    const Executor& executor = {});

    /** @brief Prepares to look for several templates in each image.
     *
     * @param size The size of the images, which must have the templates' type.
     * @param templates At least one template. They have one type, and any sizes that fit within `size`.
     * @param method One of cv::TemplateMatchModes.
     * @param masks None, or one for each template. An empty entry leaves its template without a mask.
     * @param executor The back end to prepare for now. The other one is prepared if and when it is first used.
     */
    static TemplateMatcher ofMany(Size size, const InputList& templates, int method = TM_CCOEFF_NORMED,
                                  const InputList& masks = {}, const Executor& executor = {});

    /** Takes over the state of another matcher, which must not be used afterwards. */
    TemplateMatcher(TemplateMatcher&& other) noexcept;
    /** Frees its own state and takes over that of another matcher. */
    TemplateMatcher& operator=(TemplateMatcher&& other) noexcept;
    /** Frees what it holds. That is safe while its work is still queued on a stream. */
    ~TemplateMatcher();

    /** Writes the scores of the template with this `index` to `result`, as matchTemplate() does. */
    void apply(InputArray image, OutputArray result, int index = 0, const Executor& executor = {}) const;

    /** @brief Finds the best matches of each template. It waits for the stream, and downloads only the matches.
     *
     * The best score is the least for the TM_SQDIFF methods, and otherwise the greatest. Of equal scores, the first in
     * reading order wins. A match never overlaps a better one of the same template.
     *
     * @param image The image to search.
     * @param count The most matches to return for each template; at least 1.
     * @param executor The back end and the stream to use.
     * @return The first template's matches, best first, then the second's, and so on.
     */
    std::vector<TemplateMatch> find(InputArray image, int count = 1, const Executor& executor = {}) const;

    /** @brief Does what find() does, but writes an array, which may stay on the GPU.
     *
     * `matches` is 32FC1, with `count` rows for each template. A row holds x, y and the score. Where there is no room
     * for a further match, the row is -1, -1 and NaN.
     */
    void findInto(InputArray image, OutputArray matches, int count = 1, const Executor& executor = {}) const;

    /** Returns the memory held in plans, spectra and work areas. */
    size_t bytes() const;

private:
    struct Impl;
    explicit TemplateMatcher(std::unique_ptr<Impl> impl);
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

/** How a shift is found to less than a pixel. */
enum class ShiftMethod {
    /** @brief The centroid of 5x5 values around the peak of the correlation, as in cv::phaseCorrelate.
     *
     * It errs by tenths of a pixel. Along a side that cv::getOptimalDFTSize pads to an odd length, the shift is too
     * large by a further half pixel, as in OpenCV.
     */
    Centroid,
    /** @brief A fit that is within 0.02 pixel for sharp images of 256x256 or more that mostly overlap.
     *
     * The images are faded towards their edges by a Hann window. Their cross-power spectrum is weighted so that the
     * peak of the correlation is a Gaussian, which is then fitted. A side under 8 pixels is refused.
     */
    Accurate,
};

/** @brief Measures how far one image is shifted against another, as cv::phaseCorrelate does.
 *
 * It computes in float, leaves its inputs as they are, and waits for the executor's stream.
 *
 * @param src1 One channel of 8U, 16U, 16S, 32F or 64F. A cv::Mat that holds NaN or infinity is refused.
 * @param src2 Another such image, of the same size.
 * @param window Optional weights that both images are multiplied by: 32FC1 or 64FC1, of the same size.
 * @param response If not null, it gets the peak's strength: near 1 for a pure shift, and near 0 for unrelated images.
 * @param method How the fraction of a pixel is found.
 * @param executor The back end and the stream to use.
 * @return The shift (dx, dy): what is at (x, y) in `src1` is at (x + dx, y + dy) in `src2`.
 */
CV_EXPORTS Point2d phaseCorrelate(InputArray src1, InputArray src2, InputArray window = noArray(),
                                  double* response = nullptr, ShiftMethod method = ShiftMethod::Centroid,
                                  const Executor& executor = {});

/** Measures the shift by ShiftMethod::Centroid. This form takes an executor straight after OpenCV's arguments. */
CV_EXPORTS Point2d phaseCorrelate(InputArray src1, InputArray src2, InputArray window, double* response,
                                  const Executor& executor);

/** @brief The prepared form of phaseCorrelate(), for measuring many images against one reference.
 *
 * On device arrays apply() allocates nothing once `shift` has its size, never waits, and can be captured in a CUDA
 * graph. Threads and streams may share a correlator; they take turns.
 */
class CV_EXPORTS PhaseCorrelator {
public:
    /** @brief Transforms the reference, and makes the plans and work areas.
     *
     * @param reference The image that takes the place of `src1` in phaseCorrelate().
     * @param window, method As for phaseCorrelate().
     * @param executor The back end to prepare for now. The other one is prepared if and when it is first used.
     */
    explicit PhaseCorrelator(InputArray reference, InputArray window = noArray(),
                             ShiftMethod method = ShiftMethod::Centroid, const Executor& executor = {});
    /** Takes over the state of another correlator, which must not be used afterwards. */
    PhaseCorrelator(PhaseCorrelator&& other) noexcept;
    /** Frees its own state and takes over that of another correlator. */
    PhaseCorrelator& operator=(PhaseCorrelator&& other) noexcept;
    /** Frees what it holds. That is safe while its work is still queued on a stream. */
    ~PhaseCorrelator();

    /** @brief Measures how far an image is shifted against the reference. It waits for the executor's stream.
     *
     * @param src One channel of 8U, 16U, 16S, 32F or 64F, of the reference's size.
     * @param response If not null, it gets the peak's strength, as in phaseCorrelate().
     * @param executor The back end and the stream to use.
     * @return The shift (dx, dy): what is at (x, y) in the reference is at (x + dx, y + dy) in `src`.
     */
    Point2d find(InputArray src, double* response = nullptr, const Executor& executor = {}) const;

    /** Does what find() does, but writes dx, dy and the response as one row of 64FC1, which may stay on the GPU. */
    void apply(InputArray src, OutputArray shift, const Executor& executor = {}) const;

    /** Returns the memory held in plans, spectra and work areas. */
    size_t bytes() const;

private:
    struct Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

//! @}

}  // namespace cv::gpuproc
