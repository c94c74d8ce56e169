#pragma once

#include <complex>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

/** How a gain falls with a distance u that is 1 at the filter's edge. */
enum class FilterShape {
    Ideal,        //!< P = 1 for |u| <= 1, else 0.
    Butterworth,  //!< P = 1 / (1 + u^(2 * order)).
    Gaussian,     //!< P = 2^(-u^2).
};

/** A gain for every frequency. It is real, unless fromImage() was given a complex one.
 *
 * Frequencies are in cycles per pixel, from -0.5 to 0.5 on each axis, so a period of 8 pixels is 0.125. Below,
 * f = hypot(fx, fy), which reaches 0.7071 in the corners. A Response is a cheap, immutable value.
 */
class CV_EXPORTS Response {
public:
    enum class Kind { LowPass, HighPass, BandPass, BandStop, Notch, Stripes, Image };

    /** One factor of the product. */
    struct Term {
        Kind kind;
        std::vector<double> parameters;  //!< In the order of the function that made it.
        FilterShape shape;
        int order;
    };

    static constexpr double kStripeWidth = 0.004;
    static constexpr double kStripeKeepBelow = 0.01;

    /** A gain of 1 everywhere. */
    Response() = default;

    /** P and 1 - P, with u = f / cutoff. */
    static Response lowPass(double cutoff, FilterShape shape = FilterShape::Butterworth, int order = 2);
    static Response highPass(double cutoff, FilterShape shape = FilterShape::Butterworth, int order = 2);

    /** P and 1 - P, with u = (f^2 - low * high) / (f * (high - low)). */
    static Response bandPass(double low, double high, FilterShape shape = FilterShape::Butterworth, int order = 2);
    static Response bandStop(double low, double high, FilterShape shape = FilterShape::Butterworth, int order = 2);

    /** The product of 1 - P for (fx, fy) and for (-fx, -fy), with u = distance to the point / radius. */
    static Response notch(double fx, double fy, double radius, FilterShape shape = FilterShape::Butterworth,
                          int order = 2);

    /** Removes stripes of any spacing: 1 - P(frequency along the stripes / width) * (1 - P(f / keepBelow)).
     *
     * @param angle The direction in which they run, in degrees from +x towards +y: 0 is horizontal, 90 vertical.
     * @param width Larger for stripes that are short or not quite straight.
     * @param keepBelow Slower changes than this count as the scene's shading.
     */
    static Response stripes(double angle, double width = kStripeWidth, double keepBelow = kStripeKeepBelow,
                            FilterShape shape = FilterShape::Butterworth, int order = 2);

    /** A copy of the caller's gains: 32F or 64F, centred like spectrum(), of the size of the images to filter.
     *
     * Two channels are complex gains, which shift phases too and need FilterBorder::Wrap. A real image stays real, so
     * each frequency gets the mean of its gain and the conjugate of its mirror's.
     * A device array is read in the order of the executor's stream; with no executor, once all streams are done.
     */
    static Response fromImage(InputArray gain);
    static Response fromImage(InputArray gain, const Executor& executor);

    /** Both filters, one after the other. */
    Response operator*(const Response& other) const;
    Response& operator*=(const Response& other) { return *this = *this * other; }

    bool isComplex() const;
    /** A complex response is refused. */
    double gain(double fx, double fy) const;
    std::complex<double> complexGain(double fx, double fy) const;

    /** Returns the gains at the bins of an image of this size, centred like spectrum(): 32FC1, or 32FC2 if complex. */
    Mat toImage(Size size) const;

    std::vector<Term> terms() const;

    /** Returns the C++ that makes it, such as "Response::bandStop(0.1, 0.14) * Response::stripes(90)". */
    std::string toString() const;

    struct Factor;

private:
    friend class ResponseAccess;

    std::vector<std::shared_ptr<const Factor>> factors_;
};

enum class FilterBorder {
    Wrap,     //!< The plain DFT of the image: opposite edges are neighbours.
    Reflect,  //!< As cv::BORDER_REFLECT, without end. It takes a third longer, or more if the gain is oblique.
};

/** Which channel is alpha, and so is copied rather than filtered. */
enum class FilterAlpha {
    Fourth,  //!< The fourth, if there are four.
    Last,    //!< The last, if there are several.
    None,
};

/** How results are stored. They keep the input's units, and are rounded and saturated once. */
struct FilterOutput {
    FilterAlpha alpha = FilterAlpha::Fourth;
    double maximum = std::numeric_limits<double>::infinity();  //!< Caps filtered values: 4095 for a 12-bit sensor.
    int depth = -1;  //!< CV_8U, CV_16U, CV_16S or CV_32F; -1 keeps the input's. A high-pass wants a signed one.
};

struct FilterOptions : FilterOutput {
    FilterBorder border = FilterBorder::Wrap;
};

struct BandOptions : FilterOptions {
    FilterShape shape = FilterShape::Butterworth;
    int order = 2;
};

/** Multiplies each channel's DFT by the response and transforms back, in float.
 *
 * @param src 8U, 16U, 16S or 32F, with 1 to 4 channels, of any size. A cv::Mat that holds NaN or infinity is refused.
 *            A device array is not checked, since that would mean waiting for it: one such value spoils the whole
 *            result. Use applyFilterMasked() for images with holes.
 * @param dst Of the same size and channels. It may be `src`.
 */
CV_EXPORTS void applyFilter(InputArray src, OutputArray dst, const Response& response,
                            const FilterOptions& options = {}, const Executor& executor = {});

/** Filters an image with holes. They are filled smoothly from their surroundings first, and copied to `dst` as they
 * were, so that their values, which may be NaN, reach no other pixel.
 *
 * @param invalid 8UC1, of the size of `src`, non-zero at the holes. Other pixels are checked for NaN only if
 *                both arrays are on the host.
 */
CV_EXPORTS void applyFilterMasked(InputArray src, InputArray invalid, OutputArray dst, const Response& response,
                                  const FilterOptions& options = {}, const Executor& executor = {});

/** applyFilter() with the Response of the same name. */
CV_EXPORTS void lowPass(InputArray src, OutputArray dst, double cutoff, const BandOptions& options = {},
                        const Executor& executor = {});
CV_EXPORTS void highPass(InputArray src, OutputArray dst, double cutoff, const BandOptions& options = {},
                         const Executor& executor = {});
CV_EXPORTS void bandPass(InputArray src, OutputArray dst, double low, double high, const BandOptions& options = {},
                         const Executor& executor = {});
CV_EXPORTS void bandStop(InputArray src, OutputArray dst, double low, double high, const BandOptions& options = {},
                         const Executor& executor = {});

/** applyFilter() prepared for images of one size and type.
 *
 * On device arrays apply() allocates nothing once `dst` has its size, never waits, and can be captured in a CUDA
 * graph. Threads and streams may share a filter; they take turns.
 */
class CV_EXPORTS FrequencyFilter {
public:
    /** @param executor The side to get ready for. The other side is prepared if and when it is first used. */
    FrequencyFilter(Size size, int type, const Response& response, const FilterOptions& options = {},
                    const Executor& executor = {});
    FrequencyFilter(FrequencyFilter&& other) noexcept;
    FrequencyFilter& operator=(FrequencyFilter&& other) noexcept;
    ~FrequencyFilter();

    void apply(InputArray src, OutputArray dst, const Executor& executor = {}) const;

    /** As applyFilterMasked(). The first such call allocates, so make it before capturing a graph. */
    void applyMasked(InputArray src, InputArray invalid, OutputArray dst, const Executor& executor = {}) const;

    /** Changes the gain and keeps the plans. Graphs captured earlier use the new gain too.
     *
     * It may be complex only if the constructor's was.
     */
    void setResponse(const Response& response, const Executor& executor = {});

    Size size() const;
    int type() const;

    /** Returns the memory held in plans, gains and work areas. */
    size_t bytes() const;

private:
    class Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

/** A pattern that repeats across the image. Its mirror at -frequency is not listed. */
struct PeriodicPeak {
    Point2d frequency;     //!< In cycles per pixel, with x >= 0.
    double period = 0;     //!< In pixels: 1 / |frequency|.
    double angle = 0;      //!< Of `frequency`, in degrees from -90 to 90. The stripes run at right angles to it.
    double strength = 0;   //!< How far it stands above the scene at its frequency, in dB.
    double amplitude = 0;  //!< Of the sinusoid, in the image's units: the root mean square over the channels.
    double radius = 0;     //!< Of a broad peak, such as a halftone's, in cycles per pixel; 0 for a pure tone.
    Rect region{};         //!< Around a halftone picture on a page; empty for a pattern all over the image.
};

struct PeriodicNoiseOptions : FilterOutput {
    double threshold = 24;       //!< The least strength that counts as noise, in dB.
    double minFrequency = 0.02;  //!< Slower patterns count as the scene.
    int maxPeaks = 1024;         //!< From 1 to 1024.
};

/** Finds interference, scan lines and halftone screens, strongest first. It waits for the executor's stream.
 *
 * @param src As for applyFilter(), but NaN and infinity are refused in device arrays too. An image with a side
 *            under 16 pixels has no peaks.
 */
CV_EXPORTS std::vector<PeriodicPeak> findPeriodicNoise(InputArray src, const PeriodicNoiseOptions& options = {},
                                                       const Executor& executor = {});

/** Removes what findPeriodicNoise() finds, and returns it. With no peak, `dst` has the values of `src`.
 *
 * A pure tone is fitted and subtracted, which leaves the scene at its frequency alone. A broad peak is notched out.
 * Noise lies on the blank parts too, so the rhythm of text, tables and grids stays. A halftone picture on a page is
 * smoothed, and the text around it is not touched. A texture with no blank parts that repeats from edge to edge, such
 * as a close-up of cloth, cannot be told from noise.
 */
CV_EXPORTS std::vector<PeriodicPeak> removePeriodicNoise(InputArray src, OutputArray dst,
                                                         const PeriodicNoiseOptions& options = {},
                                                         const Executor& executor = {});

/** @param invalid 8UC1, of the size of `src`. Where it is non-zero, pixels are left out, and may hold anything. */
CV_EXPORTS std::vector<PeriodicPeak> findPeriodicNoiseMasked(InputArray src, InputArray invalid,
                                                             const PeriodicNoiseOptions& options = {},
                                                             const Executor& executor = {});

/** Removes what findPeriodicNoiseMasked() finds. Invalid pixels are copied. */
CV_EXPORTS std::vector<PeriodicPeak> removePeriodicNoiseMasked(InputArray src, InputArray invalid, OutputArray dst,
                                                               const PeriodicNoiseOptions& options = {},
                                                               const Executor& executor = {});

}  // namespace cv::gpuproc
