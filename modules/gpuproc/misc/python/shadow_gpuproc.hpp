// What cv2.gpuproc offers. OpenCV's generator reads this file, and the code that it writes is compiled against the real
// headers, which hold the values, defaults and documentation. It derives no GpuMat overloads outside cv::cuda, so they
// are spelled out. A field's type here only names it in cv2's type stubs, which have no word for an optional value or
// for a callback. tests/python/test_cv2_declarations.py checks that no argument, field or enumerator is missing.

namespace cv {
namespace gpuproc {

enum class Backend { Auto, Cpu, Cuda };

class CV_EXPORTS_W_SIMPLE Executor {
public:
    CV_WRAP Executor(Backend backend = Backend::Auto);
    CV_WRAP Executor(const cuda::Stream& stream);
};

CV_EXPORTS_W Backend lastBackend();

enum PillowInterpolation {
    INTER_PILLOW_NEAREST,
    INTER_PILLOW_BOX,
    INTER_PILLOW_BILINEAR,
    INTER_PILLOW_HAMMING,
    INTER_PILLOW_BICUBIC,
    INTER_PILLOW_LANCZOS,
    INTER_PILLOW_ACROSS_FIRST,
};

CV_EXPORTS_W void resize(InputArray src, OutputArray dst, Size dsize, double fx = 0, double fy = 0,
                         int interpolation = INTER_LINEAR, const Executor& executor = Executor());
CV_EXPORTS_W void resize(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, Size dsize, double fx = 0, double fy = 0,
                         int interpolation = INTER_LINEAR, const Executor& executor = Executor());

enum class PixelFormat { Plain, Gray, BGRA, NV12, I420, P010, YUYV, UYVY, BayerRGGB, BayerGRBG, BayerGBRG, BayerBGGR };
enum class YuvEncoding { BT601, BT709, BT601Full, BT709Full };

class CV_EXPORTS_W VideoFrame {
public:
    CV_WRAP VideoFrame(const Mat& image);
    CV_WRAP VideoFrame(const cuda::GpuMat& image);
    CV_WRAP VideoFrame(PixelFormat format, const Mat& pixels, YuvEncoding encoding = YuvEncoding::BT601);
    CV_WRAP VideoFrame(PixelFormat format, const Mat& y, const Mat& uv, YuvEncoding encoding = YuvEncoding::BT601);
    CV_WRAP VideoFrame(PixelFormat format, const Mat& y, const Mat& u, const Mat& v,
                       YuvEncoding encoding = YuvEncoding::BT601);
    CV_WRAP VideoFrame(PixelFormat format, const cuda::GpuMat& pixels, YuvEncoding encoding = YuvEncoding::BT601);
    CV_WRAP VideoFrame(PixelFormat format, const cuda::GpuMat& y, const cuda::GpuMat& uv,
                       YuvEncoding encoding = YuvEncoding::BT601);
    CV_WRAP VideoFrame(PixelFormat format, const cuda::GpuMat& y, const cuda::GpuMat& u, const cuda::GpuMat& v,
                       YuvEncoding encoding = YuvEncoding::BT601);
    CV_WRAP PixelFormat format() const;
    CV_WRAP YuvEncoding encoding() const;
};

// A frame's planes may lie on either side, so its result is a NumPy array unless a GpuMat is passed for it.
CV_EXPORTS_W void convertFrame(const gpuproc::VideoFrame& frame, CV_OUT Mat& dst,
                               const Executor& executor = Executor());
CV_EXPORTS_W void convertFrame(const gpuproc::VideoFrame& frame, CV_OUT cuda::GpuMat& dst,
                               const Executor& executor = Executor());

enum class BlobFit { Stretch, Letterbox, CenterCrop, DnnCrop, DnnLetterbox, ShortSide };
enum class BlobAnchor { Center, TopLeft };
enum class BlobLayout { NCHW, NHWC };

struct CV_EXPORTS_W_SIMPLE BlobOptions {
    CV_WRAP BlobOptions();
    CV_PROP_RW BlobFit fit;
    CV_PROP_RW BlobLayout layout;
    CV_PROP_RW int depth;
    CV_PROP_RW bool swapRB;
    CV_PROP_RW Scalar mean;
    CV_PROP_RW Scalar scale;
    CV_PROP_RW Scalar padValue;
    CV_PROP_RW int interpolation;
    CV_PROP_RW std::vector<Rect> crops;
    CV_PROP_RW BlobAnchor anchor;
    CV_PROP_RW bool truncate;
    CV_PROP_RW bool enlarge;
    CV_PROP_RW int shortSide;
};

struct CV_EXPORTS_W_SIMPLE BlobRegion {
    CV_WRAP BlobRegion();
    CV_PROP_RW int frame;
    CV_PROP_RW Rect rect;
};

struct CV_EXPORTS_W_SIMPLE BlobMapping {
    CV_PROP Point2d scale;
    CV_PROP Point2d offset;
    CV_WRAP Point2d toSource(Point2d point) const;
    CV_WRAP Rect2d toSource(const Rect2d& box) const;
};

CV_EXPORTS_W BlobMapping blobFromImage(const Mat& image, CV_OUT Mat& blob, Size size,
                                       const BlobOptions& options = BlobOptions(),
                                       const Executor& executor = Executor());
CV_EXPORTS_W BlobMapping blobFromImage(const cuda::GpuMat& image, CV_OUT cuda::GpuMat& blob, Size size,
                                       const BlobOptions& options = BlobOptions(),
                                       const Executor& executor = Executor());
CV_EXPORTS_W BlobMapping blobFromImage(const gpuproc::VideoFrame& image, CV_OUT Mat& blob, Size size,
                                       const BlobOptions& options = BlobOptions(),
                                       const Executor& executor = Executor());
CV_EXPORTS_W BlobMapping blobFromImage(const gpuproc::VideoFrame& image, CV_OUT cuda::GpuMat& blob, Size size,
                                       const BlobOptions& options = BlobOptions(),
                                       const Executor& executor = Executor());
CV_EXPORTS_W std::vector<BlobMapping> blobFromImages(const std::vector<Mat>& images, CV_OUT Mat& blob, Size size,
                                                     const BlobOptions& options = BlobOptions(),
                                                     const Executor& executor = Executor());
CV_EXPORTS_W std::vector<BlobMapping> blobFromImages(const std::vector<GpuMat>& images, CV_OUT cuda::GpuMat& blob,
                                                     Size size, const BlobOptions& options = BlobOptions(),
                                                     const Executor& executor = Executor());
CV_EXPORTS_W std::vector<BlobMapping> blobFromFrames(const std::vector<VideoFrame>& frames, CV_OUT Mat& blob, Size size,
                                                     const BlobOptions& options = BlobOptions(),
                                                     const Executor& executor = Executor());
CV_EXPORTS_W std::vector<BlobMapping> blobFromFrames(const std::vector<VideoFrame>& frames, CV_OUT cuda::GpuMat& blob,
                                                     Size size, const BlobOptions& options = BlobOptions(),
                                                     const Executor& executor = Executor());
CV_EXPORTS_W std::vector<BlobMapping> blobFromRegions(const std::vector<VideoFrame>& frames,
                                                      const std::vector<BlobRegion>& regions, CV_OUT Mat& blob,
                                                      Size size, const BlobOptions& options = BlobOptions(),
                                                      const Executor& executor = Executor());
CV_EXPORTS_W std::vector<BlobMapping> blobFromRegions(const std::vector<VideoFrame>& frames,
                                                      const std::vector<BlobRegion>& regions, CV_OUT cuda::GpuMat& blob,
                                                      Size size, const BlobOptions& options = BlobOptions(),
                                                      const Executor& executor = Executor());

enum class FilterShape { Ideal, Butterworth, Gaussian };
enum class FilterBorder { Wrap, Reflect };
enum class FilterAlpha { Fourth, Last, None };

class CV_EXPORTS_W_SIMPLE Response {
public:
    CV_WRAP Response();
    CV_WRAP static Response lowPass(double cutoff, FilterShape shape = FilterShape::Butterworth, int order = 2);
    CV_WRAP static Response highPass(double cutoff, FilterShape shape = FilterShape::Butterworth, int order = 2);
    CV_WRAP static Response bandPass(double low, double high, FilterShape shape = FilterShape::Butterworth,
                                     int order = 2);
    CV_WRAP static Response bandStop(double low, double high, FilterShape shape = FilterShape::Butterworth,
                                     int order = 2);
    CV_WRAP static Response notch(double fx, double fy, double radius, FilterShape shape = FilterShape::Butterworth,
                                  int order = 2);
    CV_WRAP static Response stripes(double angle, double width = Response::kStripeWidth,
                                    double keepBelow = Response::kStripeKeepBelow,
                                    FilterShape shape = FilterShape::Butterworth, int order = 2);
    CV_WRAP static Response fromImage(InputArray gain);
    CV_WRAP static Response fromImage(const cuda::GpuMat& gain, const Executor& executor);
    CV_WRAP Mat toImage(Size size) const;
};

struct CV_EXPORTS_W_SIMPLE FilterOptions {
    CV_WRAP FilterOptions();
    CV_PROP_RW FilterBorder border;
    CV_PROP_RW FilterAlpha alpha;
    CV_PROP_RW double maximum;
    CV_PROP_RW int depth;
};

CV_EXPORTS_W void applyFilter(InputArray src, OutputArray dst, const Response& response,
                              const FilterOptions& options = FilterOptions(), const Executor& executor = Executor());
CV_EXPORTS_W void applyFilter(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, const Response& response,
                              const FilterOptions& options = FilterOptions(), const Executor& executor = Executor());
CV_EXPORTS_W void applyFilterMasked(InputArray src, InputArray invalid, OutputArray dst, const Response& response,
                                    const FilterOptions& options = FilterOptions(),
                                    const Executor& executor = Executor());
CV_EXPORTS_W void applyFilterMasked(const cuda::GpuMat& src, const cuda::GpuMat& invalid, CV_OUT cuda::GpuMat& dst,
                                    const Response& response, const FilterOptions& options = FilterOptions(),
                                    const Executor& executor = Executor());

struct CV_EXPORTS_W_SIMPLE BandOptions {
    CV_WRAP BandOptions();
    CV_PROP_RW FilterShape shape;
    CV_PROP_RW int order;
    CV_PROP_RW FilterBorder border;
    CV_PROP_RW FilterAlpha alpha;
    CV_PROP_RW double maximum;
    CV_PROP_RW int depth;
};

CV_EXPORTS_W void bandStop(InputArray src, OutputArray dst, double low, double high,
                           const BandOptions& options = BandOptions(), const Executor& executor = Executor());
CV_EXPORTS_W void bandStop(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, double low, double high,
                           const BandOptions& options = BandOptions(), const Executor& executor = Executor());

struct CV_EXPORTS_W_SIMPLE StripeOptions {
    CV_WRAP StripeOptions();
    CV_PROP_RW double angle;
    CV_PROP_RW double strength;
    CV_PROP_RW int depth;
};

struct CV_EXPORTS_W_SIMPLE Stripes {
    CV_PROP double angle;
    CV_PROP double amplitude;
    CV_PROP int deadLines;
};

CV_EXPORTS_W std::vector<Stripes> removeStripes(InputArray src, OutputArray dst,
                                                const StripeOptions& options = StripeOptions(),
                                                const Executor& executor = Executor());
CV_EXPORTS_W std::vector<Stripes> removeStripes(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst,
                                                const StripeOptions& options = StripeOptions(),
                                                const Executor& executor = Executor());
CV_EXPORTS_W std::vector<Stripes> removeStripesMasked(InputArray src, InputArray invalid, OutputArray dst,
                                                      const StripeOptions& options = StripeOptions(),
                                                      const Executor& executor = Executor());
CV_EXPORTS_W std::vector<Stripes> removeStripesMasked(const cuda::GpuMat& src, const cuda::GpuMat& invalid,
                                                      CV_OUT cuda::GpuMat& dst,
                                                      const StripeOptions& options = StripeOptions(),
                                                      const Executor& executor = Executor());

struct CV_EXPORTS_W_SIMPLE SpectrumOptions {
    CV_WRAP SpectrumOptions();
    CV_PROP_RW bool window;
};

CV_EXPORTS_W void spectrum(InputArray src, OutputArray dst, const SpectrumOptions& options = SpectrumOptions(),
                           const Executor& executor = Executor());
CV_EXPORTS_W void spectrum(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst,
                           const SpectrumOptions& options = SpectrumOptions(), const Executor& executor = Executor());

CV_EXPORTS_W void mulSpectrums(InputArray a, InputArray b, OutputArray c, int flags, bool conjB = false,
                               const Executor& executor = Executor());
CV_EXPORTS_W void mulSpectrums(const cuda::GpuMat& a, const cuda::GpuMat& b, CV_OUT cuda::GpuMat& c, int flags,
                               bool conjB = false, const Executor& executor = Executor());
CV_EXPORTS_W void dft(InputArray src, OutputArray dst, int flags = 0, int nonzeroRows = 0,
                      const Executor& executor = Executor());
CV_EXPORTS_W void dft(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, int flags = 0, int nonzeroRows = 0,
                      const Executor& executor = Executor());
CV_EXPORTS_W void idft(InputArray src, OutputArray dst, int flags = 0, int nonzeroRows = 0,
                       const Executor& executor = Executor());
CV_EXPORTS_W void idft(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, int flags = 0, int nonzeroRows = 0,
                       const Executor& executor = Executor());

// cv::cuda::dft's form.
CV_EXPORTS_W void dft(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, Size dftSize, int flags = 0,
                      const Executor& executor = Executor());

enum class DftAxes { Both, Rows, Columns };
enum class DftSpectrum { Full, Half };

struct CV_EXPORTS_W_SIMPLE DftOptions {
    CV_WRAP DftOptions();
    CV_PROP_RW DftAxes axes;
    CV_PROP_RW DftSpectrum spectrum;
    CV_PROP_RW bool scale;
    CV_PROP_RW int batch;
    CV_PROP_RW bool realOutput;
    CV_PROP_RW int length;
};

CV_EXPORTS_W void dft(InputArray src, OutputArray dst, const DftOptions& options,
                      const Executor& executor = Executor());
CV_EXPORTS_W void dft(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, const DftOptions& options,
                      const Executor& executor = Executor());
CV_EXPORTS_W void idft(InputArray src, OutputArray dst, const DftOptions& options,
                       const Executor& executor = Executor());
CV_EXPORTS_W void idft(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, const DftOptions& options,
                       const Executor& executor = Executor());

CV_EXPORTS_W void filter2D(InputArray src, OutputArray dst, int ddepth, InputArray kernel, Point anchor = Point(-1, -1),
                           double delta = 0, int borderType = BORDER_DEFAULT, const Executor& executor = Executor());
CV_EXPORTS_W void filter2D(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, int ddepth, InputArray kernel,
                           Point anchor = Point(-1, -1), double delta = 0, int borderType = BORDER_DEFAULT,
                           const Executor& executor = Executor());
CV_EXPORTS_W void matchTemplate(InputArray image, InputArray templ, OutputArray result, int method,
                                InputArray mask = noArray(), const Executor& executor = Executor());
CV_EXPORTS_W void matchTemplate(const cuda::GpuMat& image, InputArray templ, CV_OUT cuda::GpuMat& result, int method,
                                InputArray mask = noArray(), const Executor& executor = Executor());
CV_EXPORTS_W void matchTemplate(const cuda::GpuMat& image, const cuda::GpuMat& templ, CV_OUT cuda::GpuMat& result,
                                int method, InputArray mask = noArray(), const Executor& executor = Executor());

enum class ShiftMethod { Centroid, Accurate };

CV_EXPORTS_W Point2d phaseCorrelate(InputArray src1, InputArray src2, InputArray window = noArray(),
                                    CV_OUT double* response = 0, ShiftMethod method = ShiftMethod::Centroid,
                                    const Executor& executor = Executor());
CV_EXPORTS_W Point2d phaseCorrelate(const cuda::GpuMat& src1, const cuda::GpuMat& src2, InputArray window = noArray(),
                                    CV_OUT double* response = 0, ShiftMethod method = ShiftMethod::Centroid,
                                    const Executor& executor = Executor());

enum class WalshOrder { Sequency, Natural, Dyadic };
enum class WalshNorm { Ortho, Forward, Backward };
enum class WalshAxes { Both, Rows, Columns };
enum class WalshPadding { None, Zero, Replicate };

struct CV_EXPORTS_W_SIMPLE WalshOptions {
    CV_WRAP WalshOptions();
    CV_PROP_RW WalshOrder order;
    CV_PROP_RW WalshNorm norm;
    CV_PROP_RW WalshAxes axes;
    CV_PROP_RW int block;
    CV_PROP_RW int count;
    CV_PROP_RW int depth;
    CV_PROP_RW WalshPadding padding;
    CV_PROP_RW Size crop;
};

CV_EXPORTS_W void walsh(InputArray src, OutputArray dst, const WalshOptions& options = WalshOptions(),
                        const Executor& executor = Executor());
CV_EXPORTS_W void walsh(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, const WalshOptions& options = WalshOptions(),
                        const Executor& executor = Executor());
CV_EXPORTS_W void inverseWalsh(InputArray src, OutputArray dst, const WalshOptions& options = WalshOptions(),
                               const Executor& executor = Executor());
CV_EXPORTS_W void inverseWalsh(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst,
                               const WalshOptions& options = WalshOptions(), const Executor& executor = Executor());

enum class CirculantForm { FirstColumn, FirstRow };
enum class IfSingular { Throw, LeastSquares };

struct CV_EXPORTS_W_SIMPLE CirculantOptions {
    CV_WRAP CirculantOptions();
    CV_PROP_RW CirculantForm form;
    CV_PROP_RW IfSingular ifSingular;
    CV_PROP_RW double tolerance;
};

CV_EXPORTS_W void invertCirculant(InputArray generator, OutputArray dst,
                                  const CirculantOptions& options = CirculantOptions(),
                                  const Executor& executor = Executor());
CV_EXPORTS_W void invertCirculant(const cuda::GpuMat& generator, CV_OUT cuda::GpuMat& dst,
                                  const CirculantOptions& options = CirculantOptions(),
                                  const Executor& executor = Executor());
CV_EXPORTS_W void solveCirculant(InputArray generator, InputArray b, OutputArray x,
                                 const CirculantOptions& options = CirculantOptions(),
                                 const Executor& executor = Executor());
CV_EXPORTS_W void solveCirculant(const cuda::GpuMat& generator, const cuda::GpuMat& b, CV_OUT cuda::GpuMat& x,
                                 const CirculantOptions& options = CirculantOptions(),
                                 const Executor& executor = Executor());

// cv2's constants are integers. So BACKGROUND_AUTO is none of them: it is math.inf.
enum { GAMMA_LINEAR, GAMMA_SRGB };

enum class BlurKind { Motion, Defocus };

struct CV_EXPORTS_W_SIMPLE BlurEstimate {
    CV_PROP BlurKind kind;
    CV_PROP double size;
    CV_PROP double angle;
    CV_PROP double confidence;
    CV_WRAP bool isReliable() const;
    CV_WRAP Mat psf() const;
};

struct CV_EXPORTS_W_SIMPLE PsfOptions {
    CV_WRAP PsfOptions();
    CV_PROP_RW Rect region;
    CV_PROP_RW double gamma;
    CV_PROP_RW double white;
    CV_PROP_RW void* progress;
};

struct CV_EXPORTS_W_SIMPLE PsfEstimate {
    CV_PROP double confidence;
    CV_PROP BlurEstimate shape;
    CV_PROP Rect region;
    CV_WRAP bool isReliable() const;
};

CV_EXPORTS_W PsfEstimate estimatePsf(InputArray src, OutputArray psf, const PsfOptions& options = PsfOptions(),
                                     const Executor& executor = Executor());
// The PSF is a NumPy array, as deconvolve takes it.
CV_EXPORTS_W PsfEstimate estimatePsf(const cuda::GpuMat& src, CV_OUT Mat& psf, const PsfOptions& options = PsfOptions(),
                                     const Executor& executor = Executor());

enum class DeconvolveMethod { TotalVariation, Wiener, Lucy, Inverse };
enum class DeconvolveBorder { Unknown, Wrap };

struct CV_EXPORTS_W_SIMPLE DeconvolveOptions {
    CV_WRAP DeconvolveOptions();
    CV_PROP_RW DeconvolveMethod method;
    CV_PROP_RW DeconvolveBorder border;
    CV_PROP_RW double strength;
    CV_PROP_RW int iterations;
    CV_PROP_RW int slices;
    CV_PROP_RW int psfSlices;
    CV_PROP_RW double maximum;
    CV_PROP_RW double gamma;
    CV_PROP_RW double white;
    CV_PROP_RW bool accelerate;
    CV_PROP_RW double background;
    CV_PROP_RW size_t memoryLimit;
    CV_PROP_RW void* progress;
};

CV_EXPORTS_W Mat gaussianPsf(double sigma);
CV_EXPORTS_W Mat diskPsf(double diameter);
CV_EXPORTS_W Mat motionPsf(double length, double angle);
CV_EXPORTS_W void deconvolve(InputArray src, OutputArray dst, InputArray psf,
                             const DeconvolveOptions& options = DeconvolveOptions(),
                             const Executor& executor = Executor());
CV_EXPORTS_W void deconvolve(const cuda::GpuMat& src, CV_OUT cuda::GpuMat& dst, InputArray psf,
                             const DeconvolveOptions& options = DeconvolveOptions(),
                             const Executor& executor = Executor());

enum class Detrend { None, Mean, Linear };
enum class TimeWindow { None, Hann };

struct CV_EXPORTS_W_SIMPLE RunningDftOptions {
    CV_WRAP RunningDftOptions();
    CV_PROP_RW int sign;
    CV_PROP_RW double scale;
    CV_PROP_RW double damping;
    CV_PROP_RW double t0;
    CV_PROP_RW int64 firstFrame;
    CV_PROP_RW int channels;
    CV_PROP_RW int depth;
    CV_PROP_RW Detrend detrend;
    CV_PROP_RW TimeWindow window;
    CV_PROP_RW int64 windowLength;
};

class CV_EXPORTS_W RunningDft {
public:
    CV_WRAP RunningDft(Size size, const std::vector<double>& frequencies, double dt,
                       const RunningDftOptions& options = RunningDftOptions(), const Executor& executor = Executor());
    CV_WRAP void add(InputArray frame, const Executor& executor = Executor());
    CV_WRAP void add(const cuda::GpuMat& frame, const Executor& executor = Executor());
    CV_WRAP void read(int index, OutputArray real, OutputArray imaginary, const Executor& executor = Executor());
    CV_WRAP void read(int index, CV_OUT cuda::GpuMat& real, CV_OUT cuda::GpuMat& imaginary,
                      const Executor& executor = Executor());
};

}  // namespace gpuproc
}  // namespace cv
