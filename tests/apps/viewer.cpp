#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "files/writer.hpp"
#include "viewer/screen.hpp"

namespace app {
namespace {

using Id = ViewerState::Id;

std::string flagsOf(const ViewerState& state) { return state.flags().toShell(); }

TEST(ViewerState, StartsWithoutAFilterAndMovingAnEdgeTurnsTheBandOn) {
    ViewerState state;
    EXPECT_FALSE(state.hasEffect());
    state.set(Id::Low, 0.051234);
    EXPECT_EQ(flagsOf(state), " --band-stop 0.0512:0.14");
}

TEST(ViewerState, OneEdgeOfTheBandPushesTheOther) {
    ViewerState state;
    state.slide(Id::Low, 1.5);
    EXPECT_EQ(flagsOf(state), " --band-stop 0.698:0.7");
    state.slide(Id::High, -1);
    EXPECT_EQ(flagsOf(state), " --band-stop 0.002:0.004");
}

TEST(ViewerState, ANotchGoesWhenItsMirrorIsClicked) {
    ViewerState state;
    state.toggleNotch({0.25, -0.125});
    state.toggleNotch({0.1, 0.1});
    state.toggleNotch({-0.101, -0.099});
    state.toggleAutomatic();
    EXPECT_EQ(flagsOf(state), " --notch 0.2500,-0.1250,0.01 --auto");
}

TEST(ViewerState, EstimatesThePsfInARegionAndOmitsAnAutomaticStrength) {
    ViewerState state;
    state.setMode(Mode::Deconvolve);
    state.setRegion({1, 2, 100, 80});
    state.toggleEstimate();
    EXPECT_EQ(flagsOf(state), " --psf auto --method tv --region 1,2,100,80");
    state.toggleEstimate();
    state.slide(Id::Strength, 0.5);
    EXPECT_EQ(flagsOf(state), " --psf motion:9,0 --method tv --strength 0.01");
}

TEST(ViewerDocument, TurnsThroughSlicesAndChannels) {
    const fs::path path = cv::tempfile(".tif");
    ImageWriter writer(path, {{{{{Axis::kSlice, 3}, {Axis::kChannel, 2}}}}, Layout::Dialect::ImageJ}, {});
    for (int page = 0; page < 6; ++page) writer.write(page, Image::plain(cv::Mat1b(8, 8, uchar(page))));
    writer.commit();
    Document document(path, gp::Backend::Cpu);
    for (const auto& [pages, channels, page] : {std::array{1, 0, 2}, {0, 1, 3}, {5, 5, 5}, {-1, -1, 2}}) {
        document.turn(pages, channels);
        EXPECT_EQ(document.shown().at<uchar>(0), page);
    }
    EXPECT_EQ(document.pageText(), "page 3 of 6, channel 1 of 2");
    fs::remove(path);
}

TEST(ViewerState, DestripesWithNoFlagsUntilOneIsChosen) {
    ViewerState state;
    state.setMode(Mode::Destripe);
    EXPECT_TRUE(state.hasEffect());
    EXPECT_EQ(flagsOf(state), "");
    state.set(Id::Direction, 1);
    EXPECT_EQ(flagsOf(state), " --angle 90");
    state.set(Id::Direction, 3);
    state.set(Id::StripeAngle, 72.5);
    state.set(Id::StripeStrength, 2);
    EXPECT_EQ(flagsOf(state), " --angle 72.5 --strength 2");
}

TEST(ViewerState, EveryPositionOfEveryControlGivesAValidCommand) {
    for (const Mode mode : kModes) {
        ViewerState state;
        state.setMode(mode);
        state.toggleNotch({0.5, -0.5});
        for (const double position : {0.0, 0.3, 0.5, 0.7, 1.0}) {
            for (const Id id : state.visibleControls()) {
                state.slide(id, position);
                EXPECT_NO_THROW(commandOf(mode).prepare(state.flags(Arguments().add("IN", "a.tif")))) << flagsOf(state);
            }
        }
    }
}

TEST(ViewerDocument, MovesEachPageOntoTheFirst) {
    cv::Mat1b scene(110, 110);
    cv::RNG().fill(scene, cv::RNG::UNIFORM, 0, 256);
    cv::GaussianBlur(scene, scene, {}, 1.2);
    const fs::path path = cv::tempfile(".tif");
    ImageWriter writer(path, Layout::plain(3), {});
    for (int page = 0; page < 3; ++page) writer.write(page, Image::plain(scene({2 * page, page, 100, 100}).clone()));
    writer.commit();
    Document document(path, gp::Backend::Cpu);
    ViewerState state;
    state.setMode(Mode::Align);
    document.turn(2, 0);
    const Rendering rendering = document.render(state, std::atomic(false));
    const cv::Mat difference = rendering.detail.picture(cv::Rect(10, 10, 80, 80));
    EXPECT_LE(cv::norm(difference, cv::Mat(difference.size(), difference.type(), cv::Scalar::all(128)), cv::NORM_INF),
              3)
        << rendering.status;
    fs::remove(path);
}

class ViewerOnImage : public testing::Test {
protected:
    /// Writes 12-bit stripes at (0.25, 0.125) cycles per pixel.
    static fs::path writeStripes() {
        cv::Mat_<ushort> image(64, 96);
        image.forEach([](ushort& value, const int* at) {
            value = cv::saturate_cast<ushort>(2000 + 1000 * std::cos(CV_PI * (at[1] / 2.0 + at[0] / 4.0)));
        });
        fs::path path = cv::tempfile(".png");
        writePicture(path, image, {});
        return path;
    }
    void TearDown() override { fs::remove(document.path()); }

    Rendering render() const { return document.render(state, std::atomic(false)); }

    Document document{writeStripes(), gp::Backend::Cpu};
    ViewerState state;
};

TEST_F(ViewerOnImage, TwelveBitsFillTheDisplaysRange) {
    EXPECT_EQ(cv::norm(render().result.picture, cv::NORM_INF), 255);
}

TEST_F(ViewerOnImage, AQuarterTurnExchangesTheSides) {
    state.setMode(Mode::Warp);
    state.set(Id::Turn, -90);
    EXPECT_EQ(render().result.picture.size(), cv::Size(64, 96));
}

TEST_F(ViewerOnImage, AClickNearAPeakNotchesThePeak) {
    Screen screen(document, {1920, 1080});
    const cv::Rect area = screen.panelArea(1);
    screen.press(area.tl() + cv::Point(area.width * 3 / 4 + 5, area.height * 5 / 8 - 2), state);
    EXPECT_EQ(flagsOf(state), " --notch 0.2500,0.1250,0.01");
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(render().result.picture, mean, deviation);
    EXPECT_LT(deviation[0], 1);
}

TEST_F(ViewerOnImage, ASliderFollowsThePointerUntilItIsReleased) {
    Screen screen(document, {1366, 768});
    screen.press(screen.tab(Mode::Walsh).tl(), state);
    screen.press(screen.track(0).tl(), state);
    EXPECT_EQ(flagsOf(state), " --keep 0.0005");
    screen.drag({5000, 0}, state);
    screen.release(state);
    screen.drag({0, 0}, state);
    EXPECT_EQ(flagsOf(state), " --keep 1");
    EXPECT_EQ(render().status.rfind("PSNR inf dB", 0), 0U);
}

TEST_F(ViewerOnImage, ADragOverTheInputIsTheRegionOfTheEstimate) {
    Screen screen(document, {1920, 1080});
    state.setMode(Mode::Deconvolve);
    state.toggleEstimate();
    const cv::Rect area = screen.panelArea(0);
    screen.press(area.tl() + cv::Point(area.width / 4, area.height / 2), state);
    screen.drag({5000, -100}, state);
    screen.release(state);
    EXPECT_EQ(state.region(), cv::Rect(24, 0, 72, 32));
}

TEST_F(ViewerOnImage, SearchesForAPsfOnlyOnceForEachPage) {
    // A search that is cancelled from the start gets no answer, and so gives another status.
    const auto statusWithoutSearch = [&] { return document.render(state, std::atomic(true)).status; };
    state.setMode(Mode::Deconvolve);
    state.toggleEstimate();
    const std::string cancelled = statusWithoutSearch();
    const std::string answer = render().status;
    ASSERT_NE(answer.find("give --psf"), std::string::npos) << answer;
    state.slide(Id::Strength, 0.5);
    EXPECT_EQ(statusWithoutSearch(), answer);
    document.turn(0, 0);
    EXPECT_EQ(statusWithoutSearch(), cancelled);
    EXPECT_NE(cancelled, answer);
}

TEST_F(ViewerOnImage, ResizeShowsItsDifferenceFromOpenCv) {
    state.setMode(Mode::Resize);
    EXPECT_EQ(render().detail.label, "difference from cv::resize: 0 of 1536 values");
}

TEST_F(ViewerOnImage, ARefusalBecomesTheStatusAndEveryScreenStillDraws) {
    state.setMode(Mode::Deconvolve);
    state.toggleEstimate();
    state.setRegion({0, 0, 10, 10});
    const Rendering refused = render();
    EXPECT_TRUE(refused.result.picture.empty());
    EXPECT_FALSE(refused.status.empty());
    for (const cv::Size desktop : {cv::Size(800, 600), cv::Size(3840, 2160)}) {
        Screen screen(document, desktop);
        screen.show(refused);
        screen.toggleZoom();
        const cv::Size drawn = screen.draw(state, "").size();
        EXPECT_TRUE(drawn.width <= desktop.width && drawn.height <= desktop.height);
    }
}

}  // namespace
}  // namespace app
