#include "spectral/fft.hpp"

#include "spectral/fixture.hpp"

namespace gpuproc_test {
namespace {

using gp::spectral::Domain;
using gp::spectral::Fft;

class Transforms : public Spectral {};

TEST_P(Transforms, EqualTheDefinitionAndInvert) {
    const std::vector<Shape> shapes{{1},       {1, 5},         {2, 1, 1, 3},    {12, 7},         {9, 4, 3, 2},
                                    {53, 47},  {211, 1, 1, 2}, {7, 1, 1, 3, 5}, {8, 1, 1, 1, 6}, {1, 1, 1, 2, 3},
                                    {6, 1, 4}, {1, 3, 4}};
    for (const Shape& shape : shapes) {
        for (const int type : {CV_32FC1, CV_32FC2, CV_64FC1, CV_64FC2}) {
            SCOPED_TRACE(
                cv::format("%dx%dx%d, %d lanes, type %d", shape.width, shape.height, shape.slices, shape.lanes, type));
            const int depth = CV_MAT_DEPTH(type);
            const Domain domain = CV_MAT_CN(type) == 1 ? Domain::Real : Domain::Complex;
            const cv::Mat signal = randomImage({shape.width * shape.lanes, shape.rows()}, type);
            const cv::Size kept((domain == Domain::Real ? shape.halfWidth() : shape.width) * shape.lanes, shape.rows());
            const double tolerance = depth == CV_32F ? 2e-6 : 1e-13;

            const cv::Mat spectrum = onSite(signal, kept, CV_MAKETYPE(depth, 2), [&](auto site, auto from, auto to) {
                Fft(site, shape, depth, domain).forward(site, from.data, to.data);
            });
            EXPECT_LT(relativeError(spectrum, directDft(asComplex(signal), shape).colRange(0, kept.width)), tolerance);

            const cv::Mat back = onSite(spectrum, signal.size(), type, [&](auto site, auto from, auto to) {
                const gp::Buffer copy = gp::Buffer::scratch(site, from.bytes());
                gp::copyWithin(site, from, copy.view(from.width, from.height, depth, 2));
                Fft(site, shape, depth, domain).inverse(site, copy.data(), to.data);
            });
            EXPECT_LT(relativeError(back / double(shape.length()), signal), tolerance);
        }
    }
}

GPUPROC_ON_ROUTES(Transforms, backendRoutes());

/// Rows go in vectors, and a lone one by itself.
TEST(CpuFft, EqualsOpenCvsAtEveryLengthAndGivesTheSameBitsAloneAndInLanes) {
    std::vector<int> lengths{3 * 61, 67, 59 * 61, 4001, 4096, 2 * 3 * 5 * 7 * 11};
    for (int length = 1; length <= 130; ++length) lengths.push_back(length);
    for (const int length : lengths) {
        const cv::Mat rows = randomImage({length, 3}, CV_32FC2);
        cv::Mat bins(rows.size(), rows.type());
        cv::Mat lone(1, length, rows.type());
        cv::Mat expected;
        Fft({}, {length, 1, 1, rows.rows}, CV_32F, Domain::Complex).forward({}, rows.data, bins.data);
        Fft({}, {length}, CV_32F, Domain::Complex).forward({}, rows.data, lone.data);
        cv::dft(asComplex(rows), expected, cv::DFT_ROWS);
        EXPECT_LT(relativeError(bins, expected), 1e-6) << length;
        EXPECT_TRUE(within(lone, bins.row(0), 0)) << length;
    }
}

}  // namespace
}  // namespace gpuproc_test
