#include "spectral/chirp.hpp"

#include <opencv2/core.hpp>

#include "core/without_ipp.hpp"
#include "spectral/shape.hpp"

namespace cv::gpuproc::spectral {

Chirp::Chirp(int length, int paddedLength) : values(length), gain(paddedLength) {
    for (int n = 0; n < length; ++n) {
        const double angle = -kPi * double(int64_t{n} * n % (2 * int64_t{length})) / length;
        values[n] = {std::cos(angle), std::sin(angle)};
        gain[n] = gain[mirrorBin(n, paddedLength)] = conjugate(values[n]);
    }
    const WithoutIpp scope;
    Mat bins(1, paddedLength, CV_64FC2, gain.data());
    dft(bins, bins, DFT_SCALE);
}

}  // namespace cv::gpuproc::spectral
