// Frequency-domain wavefields from a time-domain simulation, as in seismic inversion. No frame leaves the GPU.
#include <cmath>
#include <iostream>
#include <utility>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

namespace {

constexpr int kSide = 512;
constexpr int kCentre = kSide / 2;
constexpr int kSteps = 440;     // the pulse passes the receivers and has not yet come back from the walls
constexpr float kSpacing = 5;   // m
constexpr float kSpeed = 2500;  // m/s
constexpr float kDt = 1e-3F;    // s

/// One leapfrog step of the wave equation. `next` holds the field before `now`.
__global__ void advance(cv::cuda::PtrStepf now, cv::cuda::PtrStepf next, float source) {
    constexpr float kCourant = kSpeed * kDt / kSpacing;
    const int x = int(blockIdx.x * blockDim.x + threadIdx.x);
    const int y = int(blockIdx.y * blockDim.y + threadIdx.y);
    if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return;
    const float laplacian = now(y, x - 1) + now(y, x + 1) + now(y - 1, x) + now(y + 1, x) - 4 * now(y, x);
    next(y, x) = 2 * now(y, x) - next(y, x) + kCourant * kCourant * laplacian;
    if (x == kCentre && y == kCentre) next(y, x) += source;
}

/// A Ricker wavelet of 25 Hz.
float pulse(double time) {
    const double a = std::pow(CV_PI * 25 * (time - 0.05), 2);
    return float((1 - 2 * a) * std::exp(-a));
}

}  // namespace

int main() {
    if (!gp::cudaUsable()) return 77;
    const gp::Stream stream;
    const cv::Mat still = cv::Mat::zeros(kSide, kSide, CV_32F);
    gp::DeviceMat now(still, stream);
    gp::DeviceMat next(still, stream);
    const dim3 threads(32, 8);
    const dim3 blocks(kSide / threads.x, kSide / threads.y);

    gp::RunningDft dft(now.size(), {15, 20, 25}, kDt, {}, stream);
    for (int n = 0; n < kSteps; ++n) {
        dft.add(now, stream);
        advance<<<blocks, threads, 0, stream.handle()>>>(now, next, pulse(n * kDt));
        std::swap(now, next);
    }

    // Between two receivers the phase of each frequency falls by 2 pi f distance / speed.
    constexpr int kNear = kCentre + 80;
    constexpr int kApart = 5;
    bool right = true;
    for (int k = 0; k < 3; ++k) {
        cv::Mat1f phase;
        dft.readPolar(k, cv::noArray(), phase, stream);
        const double lag = std::remainder(phase(kCentre, kNear) - phase(kCentre, kNear + kApart), 2 * CV_PI);
        const double speed = 2 * CV_PI * dft.frequencies()[k] * kApart * kSpacing / lag;
        std::cout << dft.frequencies()[k] << " Hz travels at " << speed << " m/s\n";
        right = right && std::abs(speed / kSpeed - 1) < 0.02;
    }
    return right ? 0 : 1;
}
