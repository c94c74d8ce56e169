#pragma once

#include <memory>
#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/imgproc.hpp>

namespace cv::gpuproc {

/** cv::filter2D: dst(x, y) = delta + the sum of kernel(i, j) * src(x + i - anchor.x, y + j - anchor.y) in each channel.
 *
 * Kernels up to about 11x11 are summed directly, and larger ones through the DFT. Integer results are within 1 of the
 * exact sums. As in OpenCV this is a correlation: flip the kernel to convolve.
 *
 * @param src 8U, 16U, 16S, 32F or 64F, with 1 to 4 channels. Through the DFT one NaN or infinity would spoil the whole
 *            result, so there a cv::Mat that holds one is refused. A device array is not checked.
 * @param dst Of the same size and channels. It may share any memory with `src`.
 * @param ddepth Any of those depths; -1 keeps that of `src`.
 * @param kernel One channel of any size, even larger than `src`. A device array is downloaded, which waits for it.
 * @param anchor A point of the kernel; -1 is its middle.
 * @param borderType BORDER_CONSTANT (zeros), _REPLICATE, _REFLECT, _WRAP or _REFLECT_101. Around a ROI of a cv::Mat or
 *                   GpuMat the pixels of the whole array are used, unless BORDER_ISOLATED is added.
 */
CV_EXPORTS void filter2D(InputArray src, OutputArray dst, int ddepth, InputArray kernel, Point anchor = Point(-1, -1),
                         double delta = 0, int borderType = BORDER_DEFAULT, const Executor& executor = {});

/** filter2D() prepared for images of one size and type.
 *
 * On device arrays apply() allocates nothing once `dst` has its size and is apart from `src`, never waits, and can be
 * captured in a CUDA graph. Threads and streams may share a filter; they take turns.
 */
class CV_EXPORTS LinearFilter {
public:
    /** @param executor The side to get ready for. The other side is prepared if and when it is first used. */
    LinearFilter(Size size, int type, int ddepth, InputArray kernel, Point anchor = Point(-1, -1), double delta = 0,
                 int borderType = BORDER_DEFAULT, const Executor& executor = {});
    LinearFilter(LinearFilter&& other) noexcept;
    LinearFilter& operator=(LinearFilter&& other) noexcept;
    ~LinearFilter();

    void apply(InputArray src, OutputArray dst, const Executor& executor = {}) const;

    /** Returns the memory held in plans, spectra and work areas. */
    size_t bytes() const;

private:
    struct Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

/** cv::matchTemplate: scores the template at every position where it lies within the image.
 *
 * Normalised scores are within 1e-4 of sums in double, and never NaN. Where one would divide by zero it is 0, or 1 for
 * TM_SQDIFF_NORMED; a flat template scores 1 everywhere by TM_CCOEFF_NORMED. In 32F that accuracy holds for windows
 * whose standard deviation is over 1e-5 of the image's, and those under about 3e-7 of it count as flat.
 *
 * @param image 8U or 32F, with 1 to 4 channels. A cv::Mat that holds NaN or infinity is refused. A device array is not
 *              checked, and one such value may spoil the whole result.
 * @param templ Of the same type. Without a mask it may be the larger of the two, and then they swap roles.
 *              A device array is downloaded, which waits for it.
 * @param result 32FC1, of the image's size less the template's plus 1.
 * @param method One of cv::TemplateMatchModes.
 * @param mask Of the template's size, with one channel or as many: 8U to choose pixels, or 32F to weight them.
 */
CV_EXPORTS void matchTemplate(InputArray image, InputArray templ, OutputArray result, int method,
                              InputArray mask = noArray(), const Executor& executor = {});

struct TemplateMatch {
    int index = 0;   //!< Of the template.
    Point position;  //!< Of its top left corner.
    double score = 0;
};

/** matchTemplate() prepared for images of one size, and for one or many templates.
 *
 * On device arrays apply() and findInto() allocate nothing once their result has its size, never wait, and can be
 * captured in a CUDA graph. Threads and streams may share a matcher; they take turns.
 */
class CV_EXPORTS TemplateMatcher {
public:
    /** @param size Of the images, which have the template's type.
     *  @param executor The side to get ready for. The other side is prepared if and when it is first used.
     */
    TemplateMatcher(Size size, InputArray templ, int method = TM_CCOEFF_NORMED, InputArray mask = noArray(),
                    const Executor& executor = {});

    /** Templates of one type and any sizes. `masks` is empty or has an entry, which may be empty, for each. */
    static TemplateMatcher ofMany(Size size, const InputList& templates, int method = TM_CCOEFF_NORMED,
                                  const InputList& masks = {}, const Executor& executor = {});

    TemplateMatcher(TemplateMatcher&& other) noexcept;
    TemplateMatcher& operator=(TemplateMatcher&& other) noexcept;
    ~TemplateMatcher();

    /** Writes the scores of the template with this index. */
    void apply(InputArray image, OutputArray result, int index = 0, const Executor& executor = {}) const;

    /** Returns up to `count` matches of each template in turn, the best first. Only they are downloaded.
     *
     * The best score is the least for the TM_SQDIFF methods, and else the greatest. Of equal ones the first in reading
     * order wins. A match never overlaps a better one of the same template.
     */
    std::vector<TemplateMatch> find(InputArray image, int count = 1, const Executor& executor = {}) const;

    /** The same as a 32FC1 array, which may stay on the device: `count` rows of x, y and score for each template.
     *
     * Where no further match has room, a row is -1, -1 and NaN.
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
    /** As cv::phaseCorrelate: the centroid of 5x5 values around the peak. It errs by tenths of a pixel, and along a
     * side that cv::getOptimalDFTSize makes odd it is too large by half a pixel more. */
    Centroid,
    /** Within 0.02 pixel for sharp images of 256x256 or more that mostly overlap. The images are faded by a Hann
     * window, and their cross-power spectrum is weighted so that its peak is a Gaussian, which is then fitted. Sides
     * must be at least 8. */
    Accurate,
};

/** cv::phaseCorrelate: returns the shift by which the content of `src2` lies moved from that of `src1`.
 *
 * It computes in float, leaves its inputs as they are, and waits for the executor's stream.
 *
 * @param src1 One channel of 8U, 16U, 16S, 32F or 64F. A cv::Mat that holds NaN or infinity is refused.
 * @param src2 Of the same size.
 * @param window 32FC1 or 64FC1, of the same size. Both images are multiplied by it.
 * @param response If not null, it gets the peak's strength: near 1 for a pure shift, and near 0 for unrelated images.
 */
CV_EXPORTS Point2d phaseCorrelate(InputArray src1, InputArray src2, InputArray window = noArray(),
                                  double* response = nullptr, ShiftMethod method = ShiftMethod::Centroid,
                                  const Executor& executor = {});

/** The same with ShiftMethod::Centroid. */
CV_EXPORTS Point2d phaseCorrelate(InputArray src1, InputArray src2, InputArray window, double* response,
                                  const Executor& executor);

/** phaseCorrelate() prepared for one reference, which takes the place of `src1`.
 *
 * On device arrays apply() allocates nothing once `shift` has its size, never waits, and can be captured in a CUDA
 * graph. Threads and streams may share a correlator; they take turns.
 */
class CV_EXPORTS PhaseCorrelator {
public:
    /** @param executor The side to get ready for. The other side is prepared if and when it is first used. */
    explicit PhaseCorrelator(InputArray reference, InputArray window = noArray(),
                             ShiftMethod method = ShiftMethod::Centroid, const Executor& executor = {});
    PhaseCorrelator(PhaseCorrelator&& other) noexcept;
    PhaseCorrelator& operator=(PhaseCorrelator&& other) noexcept;
    ~PhaseCorrelator();

    /** Returns the shift by which `src` lies moved. It has the reference's size, and any of the depths. */
    Point2d find(InputArray src, double* response = nullptr, const Executor& executor = {}) const;

    /** Writes dx, dy and the response as one row of 64FC1, which may stay on the device. */
    void apply(InputArray src, OutputArray shift, const Executor& executor = {}) const;

    /** Returns the memory held in plans, spectra and work areas. */
    size_t bytes() const;

private:
    struct Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

}  // namespace cv::gpuproc
