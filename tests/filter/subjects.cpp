#include <opencv2/gpuproc/filter.hpp>

#include "reliability/calls.hpp"

namespace gpuproc_test::calls {
namespace {

Call bandStop() { return callOf(gp::bandStop, 0.1, 0.2, gp::BandOptions()); }

void filterWithHoles(In src, Out dst, On on) {
    gp::FilterOptions options;
    options.border = gp::FilterBorder::Reflect;
    gp::applyFilterMasked(src, randomImage(operandSize(src), CV_8U) > 230, dst, gp::Response::lowPass(0.2), options,
                          on);
}

// Left out: bandPass, which differs from bandStop only in its response.
std::vector<Subject> functions() {
    return {
        {"bandStop", CV_32FC1, kRounding, bandStop(), kLinear},
        {"highPass", CV_16SC3, kRounding, callOf(gp::highPass, 0.1, gp::BandOptions()), kLinear},
        {"applyFilterMasked", CV_8UC4, kRounding, filterWithHoles, kLinear | kHostOperand},
    };
}

void addTrials(std::vector<Trial>& trials) {
    for (const int depth : {CV_8U, CV_16U, CV_16S, CV_32F}) {
        for (int channels = 1; channels <= 4; ++channels) {
            trials.push_back({{"bandStop", CV_MAKETYPE(depth, channels), kRounding, bandStop()}, {20, 12}});
        }
    }
    gp::BandOptions capped;
    capped.maximum = 0.6;
    trials.push_back({{"capped", CV_32FC1, kRounding, callOf(gp::lowPass, 0.2, capped)}, {20, 12}});
    // Squares that one block filters, and a batch in colour that is copied to planes.
    gp::BandOptions two;
    two.batch = 2;
    for (const int side : {16, 32, 48, 64, 96, 128, 256, 20}) {
        trials.push_back(
            {{"a batch", side < 32 ? CV_8UC4 : CV_32FC1, kRounding, callOf(gp::lowPass, 0.2, two)}, {side, 2 * side}});
    }
    // Each radix of the row and column kernels, two to four passes, padded lines, and a side that only an Fft takes.
    const std::vector<cv::Size> sizes{{45, 135}, {38, 80}, {64, 72}, {77, 91},  {34, 46},  {58, 62},   {74, 82},
                                      {86, 94},  {53, 67}, {512, 6}, {6, 4032}, {2401, 4}, {12, 2000}, {1, 30}};
    gp::FilterOptions reflected;
    reflected.border = gp::FilterBorder::Reflect;
    for (const cv::Size size : sizes) {
        trials.push_back({functionNamed("bandStop"), size});
        trials.push_back(
            {{"reflected", CV_32FC1, kRounding, callOf(gp::applyFilter, gp::Response::stripes(30, 0.1), reflected)},
             size});
    }
}

std::vector<Subject> objects(cv::Size size, On executor) {
    const gp::Response response = gp::Response::bandStop(0.1, 0.2);
    gp::FilterOptions reflected;
    reflected.border = gp::FilterBorder::Reflect;
    return {
        {"FrequencyFilter", CV_32FC1, kRounding, applying(gp::FrequencyFilter(size, CV_32FC1, response, {}, executor))},
        {"reflecting FrequencyFilter", CV_8UC3, kRounding,
         applying(gp::FrequencyFilter(size, CV_8UC3, response, reflected, executor))}};
}

const Listing kListing(functions, addTrials, objects);

}  // namespace
}  // namespace gpuproc_test::calls
