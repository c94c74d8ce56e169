// The pointwise work around a Convolver's transforms.
#pragma once

#include "core/complex.hpp"
#include "core/view.hpp"

namespace cv::gpuproc::spectral {

/// Runs over values rather than pixels. `from` and `to` may be the same.
template <class T>
struct ScaleValues {
    View from;
    View to;
    T scale;

    GPUPROC_HD void operator()(int x, int y) const { to.at<T>(x, y) = from.at<T>(x, y) * scale; }
};

/// Runs over one half spectrum's bins, and multiplies that bin of every plane.
struct MultiplyByGain {
    View spectra;
    View gain;
    float imaginarySign;

    GPUPROC_HD void operator()(int x, int y) const {
        const Complex<float> factor =
            gain.channels == 2 ? gain.at<Complex<float>>(x, y) : Complex<float>{gain.at<float>(x, y), 0};
        for (int row = y; row < spectra.height; row += gain.height) {
            auto& bin = spectra.at<Complex<float>>(x, row);
            bin = bin * Complex<float>{factor.re, imaginarySign * factor.im};
        }
    }
};

/// Conversions take this many pixels at a time, so that both sides move whole words.
inline constexpr int kPixelRun = 4;

/// An interleaved image, and float planes for its first `planes.height / image.height` channels.
template <class T, int Channels>
struct PlanarImage {
    View image;
    View planes;

    GPUPROC_HD bool hasPlane(int channel) const { return channel * image.height < planes.height; }
    GPUPROC_HD float* planeRun(int channel, int run, int y) const {
        return planes.row<float>(channel * image.height + y) + run * kPixelRun;
    }
    GPUPROC_HD bool movesWords() const {
        return image.width % kPixelRun == 0 && image.isAligned(sizeof(Pack<T, kPixelRun>));
    }
    GPUPROC_HD int pixelsIn(int run) const { return lesser(kPixelRun, image.width - run * kPixelRun); }
};

template <class T, int Channels>
struct SplitIntoPlanes : PlanarImage<T, Channels> {
    GPUPROC_HD void operator()(int run, int y) const {
        const T* pixels = this->image.template row<T>(y) + run * kPixelRun * Channels;
        if (!this->movesWords()) {
            for (int c = 0; c < Channels && this->hasPlane(c); ++c) {
                for (int x = 0; x < this->pixelsIn(run); ++x) this->planeRun(c, run, y)[x] = pixels[x * Channels + c];
            }
            return;
        }
        Pack<T, kPixelRun> words[Channels];
        GPUPROC_UNROLL
        for (int c = 0; c < Channels; ++c) words[c] = reinterpret_cast<const Pack<T, kPixelRun>*>(pixels)[c];
        GPUPROC_UNROLL
        for (int c = 0; c < Channels; ++c) {
            Pack<float, kPixelRun> values;
            GPUPROC_UNROLL
            for (int x = 0; x < kPixelRun; ++x) {
                values[x] = words[(x * Channels + c) / kPixelRun][(x * Channels + c) % kPixelRun];
            }
            if (this->hasPlane(c)) *reinterpret_cast<Pack<float, kPixelRun>*>(this->planeRun(c, run, y)) = values;
        }
    }
};

template <class T, int Channels>
struct MergePlanes : PlanarImage<T, Channels> {
    View original;  ///< Has the channels that have no plane.
    float maximum;

    GPUPROC_HD T convert(float value) const { return saturate<T>(value > maximum ? maximum : value); }

    GPUPROC_HD void operator()(int run, int y) const {
        T* pixels = this->image.template row<T>(y) + run * kPixelRun * Channels;
        const T* kept = original.row<T>(y) + run * kPixelRun * Channels;
        if (!this->movesWords()) {
            for (int x = 0; x < this->pixelsIn(run); ++x) {
                for (int c = 0; c < Channels; ++c) {
                    const int at = x * Channels + c;
                    pixels[at] = this->hasPlane(c) ? convert(this->planeRun(c, run, y)[x]) : kept[at];
                }
            }
            return;
        }
        Pack<float, kPixelRun> values[Channels] = {};
        GPUPROC_UNROLL
        for (int c = 0; c < Channels; ++c) {
            if (this->hasPlane(c)) values[c] = *reinterpret_cast<Pack<float, kPixelRun>*>(this->planeRun(c, run, y));
        }
        Pack<T, kPixelRun> words[Channels];
        GPUPROC_UNROLL
        for (int at = 0; at < kPixelRun * Channels; ++at) {
            const int c = at % Channels;
            words[at / kPixelRun][at % kPixelRun] = this->hasPlane(c) ? convert(values[c][at / Channels]) : kept[at];
        }
        GPUPROC_UNROLL
        for (int c = 0; c < Channels; ++c) reinterpret_cast<Pack<T, kPixelRun>*>(pixels)[c] = words[c];
    }
};

}  // namespace cv::gpuproc::spectral
