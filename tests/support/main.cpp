#include "support/routes.hpp"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    cv::ipp::setUseIPP(false);  // oracles are OpenCV's own code
    const int status = RUN_ALL_TESTS();
    gpuproc_test::printGpuCounts();
    return status;
}
