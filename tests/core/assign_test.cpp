#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

const std::vector<int> kDepths{CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F, CV_16F};

cv::Mat onHost(const gp::DeviceMat& array) {
    cv::Mat host;
    array.download(host);
    return host;
}

cv::Mat valuesOf(cv::Size size, int type, uint64_t seed = 1) {
    cv::Mat values = randomImage(size, CV_32FC(CV_MAT_CN(type)), seed);
    values.convertTo(values, type, 700, -300);
    return values;
}

/// DeviceMat's members, judged by cv::Mat's.
class DeviceMatMembers : public GpuTest {
protected:
    static constexpr gp::Backend kBackends[] = {gp::Backend::Auto, gp::Backend::Cpu};
};

TEST_F(DeviceMatMembers, SetToFillsAnyRoiThroughAnyMask) {
    const cv::Scalar value(300.5, -2.5, 17, 1.5);
    for (const int type : {CV_8UC1, CV_8UC3, CV_8SC2, CV_16UC3, CV_16SC4, CV_32SC1, CV_32FC3, CV_64FC3, CV_64FC4}) {
        for (const cv::Rect roi : {cv::Rect(0, 0, 64, 9), cv::Rect(1, 2, 37, 5)}) {
            for (const int maskChannels : {0, 1, CV_MAT_CN(type)}) {
                const cv::Mat mask = maskChannels ? randomImage(roi.size(), CV_8UC(maskChannels)) / 255 : cv::Mat();
                for (const gp::Backend backend : kBackends) {
                    cv::Mat expected = valuesOf({64, 9}, type);
                    const gp::DeviceMat whole(expected);
                    whole(roi).setTo(value, mask, backend);
                    expected(roi).setTo(value, mask);
                    EXPECT_TRUE(identical(onHost(whole), expected)) << type << roi << maskChannels;
                }
            }
        }
    }
}

TEST_F(DeviceMatMembers, SetToTakesOneValueForManyChannels) {
    gp::DeviceMat array(3, 5, CV_16UC(7));
    for (const gp::Backend backend : kBackends) {
        const int value = 9 + int(backend);
        array.setTo(cv::Scalar::all(value), backend);
        EXPECT_TRUE(identical(onHost(array).reshape(1), cv::Mat(3, 35, CV_16U, cv::Scalar(value))));
    }
    EXPECT_TRUE(refused([&] { array.setTo({1, 2}); }, {"value", "7 channels"}));
    EXPECT_TRUE(refused([&] { array.setTo({}, cv::Mat(3, 4, CV_8U)); }, {"mask", "4x3", "5x3"}));
}

TEST_F(DeviceMatMembers, MaskedCopyKeepsOldPixelsAndClearsNewOnes) {
    for (const int type : {CV_8UC3, CV_32FC4}) {
        const cv::Mat image = valuesOf({33, 7}, type);
        const cv::Mat mask = randomImage(image.size(), CV_8U) > 128;
        const gp::DeviceMat src(image);
        for (const gp::Backend backend : kBackends) {
            for (const cv::Mat& before : {cv::Mat(), valuesOf(image.size(), type, 2), valuesOf({2, 2}, type)}) {
                cv::Mat expected = before.clone();
                image.copyTo(expected, mask);
                for (const Kind kind : {Kind::Mat, Kind::DeviceMat}) {
                    TestArray dst(kind, before);
                    src.copyTo(dst.array(), gp::DeviceMat(mask), backend);
                    EXPECT_TRUE(identical(dst.read(), expected));
                }
            }
        }
        gp::DeviceMat copy;
        src.copyTo(copy);
        EXPECT_TRUE(identical(onHost(copy), image));
        gp::DeviceMat().copyTo(copy);
        EXPECT_TRUE(copy.empty());
    }
}

TEST_F(DeviceMatMembers, ConvertToJoinsAnyTwoDepths) {
    for (const int from : kDepths) {
        const cv::Mat image = valuesOf({21, 4}, CV_MAKETYPE(from, 3));
        for (const int to : kDepths) {
            // Powers of two, since OpenCV fuses the multiply and the add only on some processors.
            for (const auto& [alpha, beta] : {std::pair(1.0, 0.0), {0.25, -8}}) {
                cv::Mat expected;
                image.convertTo(expected, to, alpha, beta);
                gp::DeviceMat inPlace(image);
                inPlace.convertTo(inPlace, to, alpha, beta);
                cv::Mat result = onHost(inPlace);
                const bool wide = from == CV_32S || to == CV_64F;  // where OpenCV's choice of float or double varies
                EXPECT_TRUE(wide ? within(result, expected, 1e-4) : identical(result, expected)) << from << ' ' << to;
                EXPECT_EQ(result.type(), expected.type());
            }
        }
    }
}

}  // namespace
}  // namespace gpuproc_test
