// Only two pages are written, so the file is sparse and the test quick.
#include <fstream>

#include <gtest/gtest.h>
#include <tiffio.h>
#include <unistd.h>

#include "files/writer.hpp"
#include "text/text.hpp"

namespace app {
namespace {

TEST(LargeFiles, AnImageJStackIsClassicTiffWithOneDirectoryBeforeItsPixels) {
    constexpr int kFrames = 5000;
    constexpr int kSide = 1024;
    const fs::path path = fs::path(testing::TempDir()) / text("gpuproc-large-", getpid(), ".tif");
    ImageWriter writer(path, {{{{{Axis::kTime, kFrames}}}}, Layout::Dialect::ImageJ}, {/*replace=*/true});
    writer.write(kFrames - 1, Image::plain(cv::Mat1b(kSide, kSide, 9)));
    writer.write(0, Image::plain(cv::Mat1b(kSide, kSide, 7)));
    writer.commit();
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), "rm"), TIFFClose);
    std::ifstream file(path, std::ios::binary);
    fs::remove(path);

    ASSERT_TRUE(tiff);
    EXPECT_EQ(TIFFIsBigTIFF(tiff.get()), 0);
    EXPECT_EQ(TIFFNumberOfDirectories(tiff.get()), 1U);
    const char* description = "";
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, &description);
    EXPECT_STREQ(description, "ImageJ=1.11a\nimages=5000\nframes=5000\n");
    const auto start = std::streamoff(TIFFGetStrileOffset(tiff.get(), 0));
    EXPECT_EQ(file.seekg(start).get(), 7);
    EXPECT_EQ(file.seekg(start + std::streamoff{kFrames} * kSide * kSide - 1).get(), 9);
    EXPECT_EQ(file.get(), EOF);
}

}  // namespace
}  // namespace app
