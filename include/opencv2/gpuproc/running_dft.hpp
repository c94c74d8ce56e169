#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <opencv2/gpuproc/executor.hpp>

namespace cv::gpuproc {

/** What is fitted to each pixel's values over time, by least squares, and taken off before the window. */
enum class Detrend { None, Mean, Linear };

enum class TimeWindow {
    None,
    Hann,  //!< w_n = (1 - cos(2 pi n / windowLength)) / 2. Its mean is 1/2, so it halves a tone's amplitude.
};

struct RunningDftOptions {
    int sign = -1;  //!< -1 or 1.
    double scale = 1;
    double damping = 0;      //!< Per unit of time; not negative.
    double t0 = 0;           //!< The time of frame 0.
    int64_t firstFrame = 0;  //!< The index n of the first frame added, for a record that is split into ranges.
    int channels = 1;        //!< Of the frames and the fields: 1 to 4.
    int depth = CV_32F;      //!< Of the fields that are read: CV_32F or CV_64F.
    /** Keeps the still picture and its drift from leaking into the frequencies. The fit is over all frames so far. */
    Detrend detrend = Detrend::None;
    TimeWindow window = TimeWindow::None;
    int64_t windowLength = 0;  //!< With a window, the frames of the whole record, from n = 0. Later ones are refused.
};

/** Each pixel's spectrum at a few frequencies, over any number of frames, in constant memory:
 *
 *     X_k = scale * sum_n w_n * (u_n - trend_n) * exp(-damping * t_n) * exp(sign * 2 pi i * f_k * t_n),
 *     t_n = t0 + n * dt.
 *
 * Weights come from the integer n and totals are kept in double, so the error does not grow with the record.
 *
 * The sums live on the side that the constructor's executor chooses; Backend::Auto is the GPU if there is one.
 * Later executors name a stream, and are refused if they demand the other side. Arrays may be on either side.
 * With device arrays no call allocates or waits. Calls take effect in the order they are made, whatever their
 * streams and threads. They cannot be captured in a CUDA graph, whose replays would repeat the same n.
 * A call that is refused leaves the sums as they were.
 */
class CV_EXPORTS RunningDft {
public:
    /** @param frequencies In cycles per unit of time. Those beyond 1 / (2 dt) alias.
     *  @param dt The time from frame to frame.
     */
    RunningDft(Size size, const std::vector<double>& frequencies, double dt, const RunningDftOptions& options = {},
               const Executor& executor = {});
    RunningDft(RunningDft&& other) noexcept;
    RunningDft& operator=(RunningDft&& other) noexcept;
    ~RunningDft();

    /** Adds the next frame: 8U, 16U, 16S or 32F. Work queued on the stream afterwards may overwrite it. */
    void add(InputArray frame, const Executor& executor = {});
    /** Adds the next `count` frames, which lie one below the other in `frames`. */
    void addStack(InputArray frames, int count, const Executor& executor = {});

    /** Reads the field of `frequencies()[index]` so far. Either output may be noArray(). */
    void read(int index, OutputArray real, OutputArray imaginary, const Executor& executor = {}) const;
    /** Reads it as |X| and arg X, in radians from -pi to pi. */
    void readPolar(int index, OutputArray amplitude, OutputArray phase, const Executor& executor = {}) const;

    /** Adds the sums of an accumulator on any side, whose settings differ at most in `firstFrame` and `depth`.
     *
     * It is refused if both hold the same frame. The next frame is then the later of their next frames.
     */
    void merge(const RunningDft& other, const Executor& executor = {});

    /** Copies out all sums, to send to another process or to save: 64F, the real and then the imaginary field of
     * each frequency, one below the other. Such arrays over different frames may be added up, as by MPI_Reduce.
     * With `detrend` they still hold the trend, and two more fields follow: the sums of u_n and of n * u_n.
     */
    void exportSums(OutputArray sums, const Executor& executor = {}) const;
    /** Merges exported sums that cover `frameCount` frames from `firstFrame` on. */
    void mergeSums(InputArray sums, int64_t firstFrame, int64_t frameCount, const Executor& executor = {});

    /** Forgets all frames. The next one added has the index `firstFrame`. */
    void reset(int64_t firstFrame = 0, const Executor& executor = {});

    Size size() const;
    const std::vector<double>& frequencies() const;
    /** Returns how many frames the sums hold, merged ones included. */
    int64_t frameCount() const;
    /** Returns the index n that the next frame gets. */
    int64_t nextFrame() const;
    /** Returns where the sums live: Backend::Cpu or Backend::Cuda. */
    Backend backend() const;

private:
    class Impl;
    Impl& impl() const;

    std::unique_ptr<Impl> impl_;
};

}  // namespace cv::gpuproc
