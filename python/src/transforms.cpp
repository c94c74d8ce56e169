#include "binding.hpp"

GPUPROC_CHOICES(DftAxes, "'both', 'rows', 'columns'");
GPUPROC_CHOICES(WalshAxes, "'both', 'rows', 'columns'");
GPUPROC_CHOICES(WalshOrder, "'sequency', 'natural', 'dyadic'");
GPUPROC_CHOICES(WalshNorm, "'ortho', 'forward', 'backward'");
GPUPROC_CHOICES(WalshPadding, "'none', 'zero', 'replicate'");
GPUPROC_CHOICES(Detrend, "'none', 'mean', 'linear'");
GPUPROC_CHOICES(TimeWindow, "'none', 'hann'");

namespace cv::gpuproc::python {
namespace {

/// Calls a function whose options count the images that lie one below the other.
template <class Options>
Array transformAll(void (*function)(InputArray, OutputArray, const Options&, const Executor&), Options options,
                   int Options::*count, const Array& src, Layout layout, const Out& out, Backend backend) {
    Call call(backend);
    const Input& in = call.input(src, "src", layout);
    Output& dst = call.output(out, in);
    options.*count = in.count;
    call.run(function, in, dst, options);
    return dst.result();
}

void defineFourier(nb::module_& module) {
    const auto axes = "axes"_a = DftAxes::Both;
    const auto spectrumOf = [](bool half) { return half ? DftSpectrum::Half : DftSpectrum::Full; };

    defineOperation(
        module, "dft",
        [=](const Array& src, DftAxes axes, bool half, bool scale, const Out& out, Backend backend) {
            return transformAll<DftOptions>(dft, {axes, spectrumOf(half), scale}, &DftOptions::batch, src, Layout::Rows,
                                            out, backend);
        },
        "The DFT over the last two axes of a real or complex array, as numpy.fft.fft2, or with `half` as rfft2.\n\n"
        "`scale` divides by the number of values in one transform. An array of shape (H, W, 2), in which cv2.dft\n"
        "would see complex numbers, is real here: pass `array[..., 0] + 1j * array[..., 1]`.",
        "src"_a, nb::kw_only(), axes, "half"_a = false, "scale"_a = false);
    defineOperation(
        module, "idft",
        [=](const Array& src, DftAxes axes, bool half, bool scale, bool real, int length, const Out& out,
            Backend backend) {
            return transformAll<DftOptions>(idft, {axes, spectrumOf(half), scale, 1, real, length}, &DftOptions::batch,
                                            src, Layout::Rows, out, backend);
        },
        "The inverse DFT. As with cv2.idft, it undoes dft() if one of the two has `scale`.\n\n"
        "The result is real with `real` or `half`. `length` is the size that was halved; 0 means the even one.",
        "src"_a, nb::kw_only(), axes, "half"_a = false, "scale"_a = false, "real"_a = false, "length"_a = 0);

    defineOperation(
        module, "mul_spectrums",
        [](const Array& a, const Any& b, bool rows, bool conjB, const Out& out, Backend backend) -> Array {
            Call call(backend);
            const Input& first = call.input(a, "a", Layout::Rows);
            if (first.count > 1 && !rows && first.operator _InputArray().channels() == 1) {
                throw nb::value_error(
                    "a is real, so it must be one packed spectrum; complex ones need a complex dtype");
            }
            Output& dst = call.output(out, first);
            call.run(mulSpectrums, first, call.input(b, "b", Layout::Rows), dst, rows ? int(DFT_ROWS) : 0, conjB);
            return dst.result();
        },
        "cv2.mulSpectrums: a * b or a * conj(b), for complex arrays or for real ones that cv2.dft has packed.", "a"_a,
        "b"_a, nb::kw_only(), "rows"_a = false, "conj_b"_a = false);

    const auto defineShift = [&](const char* name, decltype(&fftShift) shift, const char* doc) {
        defineOperation(
            module, name,
            [shift](const Array& src, DftAxes axes, const Out& out, Backend backend) {
                return transformAll(shift, {axes}, &FftShiftOptions::batch, src, Layout::Rows, out, backend);
            },
            doc, "src"_a, nb::kw_only(), axes);
    };
    defineShift("fft_shift", fftShift, "Moves frequency zero to the middle of the last two axes.");
    defineShift("ifft_shift", ifftShift, "Undoes fft_shift().");

    defineOperation(
        module, "spectrum",
        [](const Array& src, bool window, const Out& out, Backend backend) -> Array {
            return onImage(backend, src, out, spectrum, SpectrumOptions{window});
        },
        "The centred log(1 + |X|) of each channel, for looking at; with `window`, after a Hann window.", "src"_a,
        nb::kw_only(), "window"_a = false);
}

void defineWalsh(nb::module_& module) {
    const auto define = [&](const char* name, const auto& function, const char* doc, const auto& last) {
        defineOperation(module, name, function, doc, "src"_a, nb::kw_only(), "order"_a = WalshOrder::Sequency,
                        "norm"_a = WalshNorm::Ortho, "axes"_a = WalshAxes::Both, "block"_a = 0, "batch"_a = false,
                        "dtype"_a = nb::none(), last);
    };
    define(
        "walsh",
        [](const Array& src, WalshOrder order, WalshNorm norm, WalshAxes axes, int block, bool batch, const Any& dtype,
           WalshPadding padding, const Out& out, Backend backend) {
            return transformAll(walsh, {order, norm, axes, block, 1, depthOf(dtype, CV_32F), padding},
                                &WalshOptions::count, src, batch ? Layout::Stack : Layout::Image, out, backend);
        },
        "The Walsh-Hadamard transform of each channel, or of each block of it, by default as float32.\n\n"
        "With `batch`, the first axis counts images.",
        "padding"_a = WalshPadding::None);
    define(
        "inverse_walsh",
        [](const Array& src, WalshOrder order, WalshNorm norm, WalshAxes axes, int block, bool batch, const Any& dtype,
           std::optional<SizePair> crop, const Out& out, Backend backend) {
            return transformAll(inverseWalsh,
                                {order, norm, axes, block, 1, depthOf(dtype, CV_32F), WalshPadding::None,
                                 sizeOf(crop.value_or(SizePair{}))},
                                &WalshOptions::count, src, batch ? Layout::Stack : Layout::Image, out, backend);
        },
        "Undoes walsh() with the same options, and crops to `crop` = (width, height).", "crop"_a = nb::none());

    defineOperation(
        module, "keep_largest",
        [](const Array& src, double fraction, const Out& out, Backend backend) -> Array {
            return onImage(backend, src, out, keepLargest, fraction);
        },
        "Keeps this share of the values, those of largest magnitude, and sets the rest to zero.", "src"_a, "fraction"_a,
        nb::kw_only());
}

/// A RunningDft that remembers its channels, which the shape of its fields needs.
struct Accumulator : RunningDft {
    Accumulator(Size size, const std::vector<double>& frequencies, double dt, const RunningDftOptions& options,
                const Executor& executor)
        : RunningDft(size, frequencies, dt, options, executor), channels(options.channels) {}

    int channels;
};

template <auto Method>
std::pair<Any, Any> readField(const Accumulator& self, int index, const Any& like) {
    Call call;
    const Input& kind = call.like(like, self.channels);
    Output& first = call.output({}, kind);
    Output& second = call.output({}, kind);
    call.run(Method, self, index, first, second);
    return {first.result(), second.result()};
}

void defineRunningDft(nb::module_& module) {
    const nb::call_guard<nb::gil_scoped_release> withoutGil;
    const auto like = "like"_a = nb::none();
    nb::class_<Accumulator>(
        module, "RunningDft",
        "Each pixel's spectrum at a few frequencies, over any number of frames, in constant memory:\n\n"
        "X_k = scale * sum_n u_n * exp(-damping * t_n) * exp(sign * 2j * pi * f_k * t_n), with t_n = t0 + n * dt.\n\n"
        "`detrend` first takes each pixel's mean or line off u, and `window` weighs frames 0 to window_length - 1.\n"
        "`shape` is a frame's, and `dtype` that of the fields. Results are NumPy arrays, or of the kind of `like`.")
        .def(
            "__init__",
            [](Accumulator* self, const std::vector<int>& shape, const std::vector<double>& frequencies, double dt,
               int sign, double scale, double damping, double t0, int64_t firstFrame, Detrend detrend,
               TimeWindow window, int64_t windowLength, const Any& dtype, Backend backend) {
                const auto [size, type] = formatOf(shape, depthOf(dtype, CV_32F));
                const RunningDftOptions options{
                    sign,    scale,  damping,     t0, firstFrame, CV_MAT_CN(type), CV_MAT_DEPTH(type),
                    detrend, window, windowLength};
                Call(backend).construct(self, size, frequencies, dt, options);
            },
            "shape"_a, "frequencies"_a, "dt"_a, nb::kw_only(), "sign"_a = -1, "scale"_a = 1., "damping"_a = 0.,
            "t0"_a = 0., "first_frame"_a = 0, "detrend"_a = Detrend::None, "window"_a = TimeWindow::None,
            "window_length"_a = 0, "dtype"_a = nb::none(), "backend"_a = Backend::Auto)
        .def(
            "add",
            [](Accumulator& self, const Any& frame) {
                Call call;
                call.run(&RunningDft::add, self, call.input(frame, "frame"));
            },
            "Adds the next frame.", "frame"_a)
        .def(
            "add_stack",
            [](Accumulator& self, const Any& frames) {
                Call call;
                const Input& in = call.input(frames, "frames", Layout::Stack);
                call.run(&RunningDft::addStack, self, in, in.count);
            },
            "Adds the frames along the first axis.", "frames"_a)
        .def("read", readField<&RunningDft::read>, "Returns the real and imaginary field of frequencies[index].",
             "index"_a, nb::kw_only(), like)
        .def("read_polar", readField<&RunningDft::readPolar>, "Returns that field's amplitude and phase.", "index"_a,
             nb::kw_only(), like)
        .def(
            "merge", [](Accumulator& self, const Accumulator& other) { self.merge(other); }, withoutGil,
            "Adds the sums of an accumulator that holds other frames.", "other"_a)
        .def(
            "export_sums",
            [](const Accumulator& self, const Any& like) {
                Call call;
                Output& sums = call.output({}, call.like(like, self.channels));
                call.run(&RunningDft::exportSums, self, sums);
                return sums.result();
            },
            "Returns all sums as float64. Those over different frames may be added up.", nb::kw_only(), like)
        .def(
            "merge_sums",
            [](Accumulator& self, const Any& sums, int64_t firstFrame, int64_t frameCount) {
                Call call;
                call.run(&RunningDft::mergeSums, self, call.input(sums, "sums"), firstFrame, frameCount);
            },
            "Adds exported sums that cover these frames.", "sums"_a, "first_frame"_a, "frame_count"_a)
        .def(
            "reset", [](Accumulator& self, int64_t firstFrame) { self.reset(firstFrame); }, withoutGil,
            "Forgets all frames.", "first_frame"_a = 0)
        .def_prop_ro("frequencies", &RunningDft::frequencies)
        .def_prop_ro("frame_count", &RunningDft::frameCount, withoutGil)
        .def_prop_ro("next_frame", &RunningDft::nextFrame, withoutGil)
        .def_prop_ro("backend", &RunningDft::backend, "Where the sums live.");
}

}  // namespace

void defineTransforms(nb::module_& module) {
    defineFourier(module);
    defineWalsh(module);
    defineRunningDft(module);
}

}  // namespace cv::gpuproc::python
