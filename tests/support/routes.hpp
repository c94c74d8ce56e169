// One suite over back ends and kinds of array.
#pragma once

#include <optional>
#include <ostream>
#include <vector>

#include <gtest/gtest.h>
#include <opencv2/gpuproc/device_mat.hpp>
#include <opencv2/gpuproc/runtime.hpp>

namespace gp = cv::gpuproc;

namespace gpuproc_test {

enum class Kind {
    Mat,
    MatRoi,
    DeviceMat,  ///< Dense, and ending exactly where its allocation ends.
    GpuMatRoi,  ///< Misaligned, with an odd pitch.
};

struct Route {
    const char* name;
    gp::Backend backend;
    Kind source;
    Kind destination;

    bool needsGpu() const;
};

std::ostream& operator<<(std::ostream& out, const Route& route);

std::vector<Route> allRoutes();
/// One route for each back end, for tests that are slow or not about arrays.
std::vector<Route> backendRoutes();

/// An array of a given kind. ROIs lie within guard values.
class TestArray {
public:
    TestArray(Kind kind, const cv::Mat& content);
    /// An output: empty if it can allocate, else a poisoned ROI of this size and type.
    TestArray(Kind kind, cv::Size size, int type);

    /// Serves as an InputArray too.
    cv::_OutputArray array();

    /// Returns a host copy, and fails the test if a guard value has changed.
    cv::Mat read() const;

private:
    Kind kind_;
    cv::Rect roi_;
    cv::Mat guarded_;
    cv::Mat hostParent_;
    cv::Mat host_;
    gp::DeviceMat device_;
    cv::cuda::GpuMat deviceRoi_;
};

/// Whether kernels run in the CPU emulator, where tests keep their sizes small and have no graphs or concurrency.
bool isEmulated();

/// Skipped without a usable GPU, or failed if GPUPROC_REQUIRE_GPU=1.
class GpuTest : public testing::Test {
protected:
    void SetUp() override;
};

/// Derive a fixture from this, write TEST_P cases, and end with GPUPROC_ON_ROUTES(Fixture, allRoutes()).
class RouteTest : public testing::TestWithParam<Route> {
protected:
    void SetUp() override;

    static gp::Executor executor() { return GetParam().backend; }
    static TestArray source(const cv::Mat& content) { return {GetParam().source, content}; }
    static TestArray destination(cv::Size size, int type) { return {GetParam().destination, size, type}; }

    /// Calls `operation(src, dst, executor)` on this route's arrays, checks that `src` is unchanged, returns `dst`.
    template <class Operation>
    static cv::Mat run(const cv::Mat& input, cv::Size size, int type, const Operation& operation) {
        TestArray src = source(input);
        TestArray dst = destination(size, type);
        operation(src.array(), dst.array(), executor());
        expectUnchanged(src, input);
        return dst.read();
    }

    /// Calls `operation(array, array, executor)`.
    template <class Operation>
    static cv::Mat runInPlace(const cv::Mat& input, const Operation& operation) {
        TestArray both = source(input);
        operation(both.array(), both.array(), executor());
        return both.read();
    }

private:
    static void expectUnchanged(const TestArray& array, const cv::Mat& content);
};

/// Prints how many GPU cases ran and how many were skipped.
void printGpuCounts();

}  // namespace gpuproc_test

#define GPUPROC_ON_ROUTES(Fixture, routes) \
    INSTANTIATE_TEST_SUITE_P(, Fixture, testing::ValuesIn(routes), testing::PrintToStringParamName())
