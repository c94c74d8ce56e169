#include "text/parse.hpp"

#include <gtest/gtest.h>

#include "program/arguments.hpp"

namespace app {
namespace {

template <class Parse>
void expectRefused(Parse parse, std::initializer_list<const char*> texts) {
    for (const char* text : texts) EXPECT_THROW(parse(text), UsageError) << text;
}

TEST(Parse, Sizes) {
    EXPECT_EQ(parseSize("640X480"), cv::Size(640, 480));
    EXPECT_EQ(parseOpenSize("640x"), cv::Size(640, 0));
    EXPECT_EQ(parseOpenSize("x480"), cv::Size(0, 480));
    expectRefused(parseSize, {"640x"});
    expectRefused(parseOpenSize, {"", "x", "640", "0x4", "-1x4", "4x4x4", "4.5x4", "1048577x1", "99999999999x1"});
}

TEST(Parse, FrequenciesAndPeriods) {
    EXPECT_EQ(parseFrequency("8px"), 0.125);
    EXPECT_EQ(parseFrequency(" +1e-1 "), 0.1);
    EXPECT_EQ(parseBand("4px:8px").low, 0.125);
    EXPECT_EQ(parseBand("8px:4px").low, 0.125);
    EXPECT_EQ(parseNotch("-8px, 0.25, 0.01").frequency, cv::Point2d(-0.125, 0.25));
    expectRefused(parseFrequency, {"", "px", "0px", "1e-320px", "nan", "inf", "1e999", "1,000", "+-1", "8 pixels"});
    expectRefused(parseBand, {"0.1", "0.1:", ":0.2", "0.1:0.2:0.3", "0.1-0.2"});
    expectRefused(parseNotch, {"0.1,0.2", "0,1,0,2,0,01"});
}

TEST(Parse, FormsThatCannotBeMisread) {
    EXPECT_EQ(parseSize("640 × 480 px"), cv::Size(640, 480));
    EXPECT_EQ(parseFrequency("8PX"), 0.125);
    EXPECT_EQ(parseBand("0,125:0,25").low, 0.125);
    EXPECT_EQ(parseFactor("50%"), 0.5);
    EXPECT_EQ(parseFactor("1,5"), 1.5);
    EXPECT_EQ(parseAngle("−45°"), -45);
    EXPECT_EQ(parsePsf("Motion:9px,30°").angle, 30);
    EXPECT_EQ(parseNumbers("0,5"), (std::vector{0.0, 5.0}));
    EXPECT_EQ(Arguments().add("--depth", "16U").choice<int>("--depth", {{"16u", 16}}), 16);
    expectRefused(parseFactor, {"%", "0%", "1,500", "1,2,3", "1.000,5", "5,", "45°"});
}

TEST(Parse, Lists) {
    EXPECT_EQ(parseNumbers("1, -2.5,3"), (std::vector{1.0, -2.5, 3.0}));
    EXPECT_EQ(parseNumbers(" 1  2\n"), (std::vector{1.0, 2.0}));
    expectRefused(parseNumbers, {"", " ", "1,,2", "1,", "1;2", "1,5 2,5"});
}

TEST(Parse, Psfs) {
    using Kind = PsfDescription::Kind;
    EXPECT_EQ(parsePsf("motion:22,-45").angle, -45);
    EXPECT_EQ(parsePsf("disk:1.5").kind, Kind::Disk);
    EXPECT_EQ(parsePsf("beads 12:30.tif").kind, Kind::File);
    expectRefused(parsePsf, {"", "disk", "disk:0", "gauss:1.5", "gaussian:1,2,3", "motion:9", "motion:9,nan"});
    EXPECT_EQ(parsePsf("gaussian:1,2").sigmaZ, 2);
    EXPECT_EQ(parsePsf("Bead:my beads, 2:1.tif").file, "my beads, 2:1.tif");
    const auto optics = parsePsf("confocal: NA=1.4, wavelength=520nm, index=1.515, depth=12µm, pinhole=0.5").optics;
    EXPECT_EQ(cv::Vec4d(optics.aperture, optics.wavelength, optics.depth, optics.pinhole),
              cv::Vec4d(1.4, 520, 12000, 0.5));
    expectRefused(parsePsf,
                  {"bead:", "widefield:na=1.4,wavelength=520", "widefield:na=1,wavelength=520,index=1,pinhole=1"});
    EXPECT_EQ(parseVoxel("65, 65nm, 0.2um"), cv::Point3d(65, 65, 200));
    EXPECT_EQ(parseBytes("1,5 GiB"), 1.5 * (1 << 30));
    expectRefused(parseBytes, {"4", "G", "-1G", "4X"});
}

TEST(Parse, Shards) {
    EXPECT_EQ(parseShard("3/8").index, 3);
    EXPECT_EQ(parseShard("8/8").index, 0);
    expectRefused(parseShard, {"1", "9/8", "-1/8", "0/0", "1/2/3", "a/b"});
}

TEST(Arguments, StayTextInAShell) {
    const Arguments arguments = Arguments().add("IN", "-a.png").add("-o", "it's $(mine).png").add("--force");
    EXPECT_EQ(arguments.toShell(), R"( ./-a.png -o 'it'\''s $(mine).png' --force)");
}

}  // namespace
}  // namespace app
