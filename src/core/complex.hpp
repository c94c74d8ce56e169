#pragma once

#include "gpu/portable.hpp"

namespace cv::gpuproc {

inline constexpr double kPi = 3.14159265358979323846;

/// Laid out and aligned as cuFFT's types. A user's two-channel array may be less aligned: read it value by value.
template <class T>
struct alignas(2 * sizeof(T)) Complex {
    T re;
    T im;

    friend GPUPROC_HD constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
    friend GPUPROC_HD constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
    friend GPUPROC_HD constexpr Complex operator*(Complex a, T b) { return {a.re * b, a.im * b}; }
    friend GPUPROC_HD constexpr Complex operator*(Complex a, Complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    friend GPUPROC_HD constexpr Complex conjugate(Complex a) { return {a.re, -a.im}; }
    friend GPUPROC_HD constexpr T squaredMagnitude(Complex a) { return a.re * a.re + a.im * a.im; }
};

}  // namespace cv::gpuproc
