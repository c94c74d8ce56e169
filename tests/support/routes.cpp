#include "support/routes.hpp"

#include <cstdlib>
#include <iostream>

#include "support/checks.hpp"

namespace gpuproc_test {
namespace {

int gpuCasesRun = 0;
int gpuCasesSkipped = 0;

void requireGpu() {
    if (gp::cudaUsable()) {
        ++gpuCasesRun;
        return;
    }
    ++gpuCasesSkipped;
    const char* required = std::getenv("GPUPROC_REQUIRE_GPU");
    if (required && std::string(required) == "1") FAIL() << "a GPU is required, but " << gp::cudaInfo().reason;
    GTEST_SKIP();
}

bool onDevice(Kind kind) { return kind == Kind::DeviceMat || kind == Kind::GpuMatRoi; }

bool isRoi(Kind kind) { return kind == Kind::MatRoi || kind == Kind::GpuMatRoi; }

/// Every float in it is a NaN, so that one which is read or left unwritten shows.
cv::Mat poison(cv::Size size, int type) {
    cv::Mat mat(size, type);
    for (size_t at = 0; at < mat.total() * mat.elemSize(); ++at) mat.data[at] = CV_ELEM_SIZE1(type) < 4 ? 0xa5 : 0xff;
    return mat;
}

}  // namespace

bool Route::needsGpu() const { return backend == gp::Backend::Cuda || onDevice(source) || onDevice(destination); }

std::ostream& operator<<(std::ostream& out, const Route& route) { return out << route.name; }

std::vector<Route> allRoutes() {
    return {{"Cpu", gp::Backend::Cpu, Kind::Mat, Kind::Mat},
            {"CpuRoi", gp::Backend::Cpu, Kind::MatRoi, Kind::MatRoi},
            {"CpuOnDeviceArrays", gp::Backend::Cpu, Kind::GpuMatRoi, Kind::DeviceMat},
            {"Cuda", gp::Backend::Auto, Kind::DeviceMat, Kind::DeviceMat},
            {"CudaRoi", gp::Backend::Cuda, Kind::GpuMatRoi, Kind::GpuMatRoi},
            {"CudaOnHostArrays", gp::Backend::Cuda, Kind::MatRoi, Kind::Mat}};
}

std::vector<Route> backendRoutes() { return {allRoutes()[0], allRoutes()[3]}; }

TestArray::TestArray(Kind kind, const cv::Mat& content) : kind_(kind) {
    if (content.empty()) return;
    if (kind == Kind::Mat) host_ = content.clone();
    if (kind == Kind::DeviceMat) device_.upload(content);
    if (!isRoi(kind)) return;

    roi_ = {{1, 2}, content.size()};
    guarded_ = poison({(content.cols + 2) | 1, content.rows + 3}, content.type());
    hostParent_ = guarded_.clone();
    content.copyTo(hostParent_(roi_));
    host_ = hostParent_(roi_);
    if (kind == Kind::GpuMatRoi) {
        device_.upload(hostParent_);
        deviceRoi_ = device_(roi_);
    }
}

TestArray::TestArray(Kind kind, cv::Size size, int type)
    : TestArray(kind, isRoi(kind) ? poison(size, type) : cv::Mat()) {}

cv::_OutputArray TestArray::array() {
    if (kind_ == Kind::DeviceMat) return device_;
    if (kind_ == Kind::GpuMatRoi) return deviceRoi_;
    return host_;
}

cv::Mat TestArray::read() const {
    if (guarded_.empty() && !onDevice(kind_)) return host_.clone();
    cv::Mat whole = hostParent_.clone();
    if (onDevice(kind_) && !device_.empty()) device_.download(whole);
    if (guarded_.empty()) return whole;

    cv::Mat content = host_.clone();
    if (kind_ == Kind::GpuMatRoi) gp::copy(deviceRoi_, content);
    guarded_(roi_).copyTo(whole(roi_));
    EXPECT_TRUE(identical(whole, guarded_)) << "values around the ROI have changed";
    return content;
}

bool isEmulated() { return GPUPROC_EMULATED != 0; }

void GpuTest::SetUp() { requireGpu(); }

void RouteTest::SetUp() {
    if (GetParam().needsGpu()) requireGpu();
}

void RouteTest::expectUnchanged(const TestArray& array, const cv::Mat& content) {
    EXPECT_TRUE(identical(array.read(), content)) << "the input has changed";
}

void printGpuCounts() {
    std::cout << "GPU cases: " << gpuCasesRun << (isEmulated() ? " emulated, " : " run, ") << gpuCasesSkipped
              << " skipped\n";
}

}  // namespace gpuproc_test
