#include "support/routes.hpp"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    // Suites named Heavy... take minutes and the whole GPU, so they run only if the filter names them.
    std::string& filter = testing::GTEST_FLAG(filter);
    if (filter.find("Heavy") == std::string::npos)
        filter += filter.find('-') == std::string::npos ? "-Heavy*" : ":Heavy*";
    cv::ipp::setUseIPP(false);  // oracles are OpenCV's own code
#ifdef __SANITIZE_THREAD__
    cv::setNumThreads(0);  // the sanitizer cannot see how OpenCV's own threads synchronise
#endif
    const int status = RUN_ALL_TESTS();
    gpuproc_test::printGpuCounts();
    return status;
}
