#include "files/image.hpp"

#include <algorithm>

#include "files/holes.hpp"
#include "files/metadata/georeference.hpp"
#include "files/pixels.hpp"

namespace app {

bool Palette::isOpaque() const {
    return std::all_of(colors.begin(), colors.end(), [](const cv::Vec4w& color) { return color[3] == UINT16_MAX; });
}

void Palette::add(uchar red, uchar green, uchar blue, uchar alpha) {
    colors.push_back(cv::Vec4w(red, green, blue, alpha) * 257);
}

cv::Vec4b Palette::bytesAt(size_t index) const {
    if (index >= colors.size()) return {0, 0, 0, 255};
    const cv::Vec4w& color = colors[index];
    return {uchar(color[0] >> 8), uchar(color[1] >> 8), uchar(color[2] >> 8), uchar(color[3] >> 8)};
}

Image Image::plain(cv::Mat pixels) {
    Image image;
    image.samples.type = &sampleTypeOf(pixels.depth());
    image.samples.color = pixels.channels() >= 3;
    if (hasAlpha(pixels)) image.samples.alpha = pixels.channels() - 1;
    image.pixels = std::move(pixels);
    return image;
}

bool Image::isPlain() const { return pixels.channels() == (samples.color ? 3 : 1) + (samples.alpha ? 1 : 0); }

Image Image::slice(int index, int slices) const {
    const int rows = pixels.rows / slices;
    Image one{pixels.rowRange(index * rows, (index + 1) * rows), samples, metadata, storage, {}};
    if (!sliceTags.empty()) one.metadata.exif.main = sliceTags[index];
    return one;
}

cv::Mat Image::data() const {
    if (!samples.alpha) return pixels;
    std::vector<cv::Mat> bands = bandsOf(pixels);
    bands.erase(bands.begin() + *samples.alpha);
    return merged(bands);
}

void Image::setPalette(Palette palette) {
    constexpr int kLargestSmoothStep = 16;
    bool isIdentity = palette.colors.size() == 256;
    bool isSmooth = isIdentity && palette.isOpaque();
    for (int index = 0; index < 256 && (isIdentity || isSmooth); ++index) {
        const cv::Vec4i color = palette.bytesAt(index);
        const cv::Vec4i before = palette.bytesAt(std::max(index - 1, 0));
        isIdentity = isIdentity && color == cv::Vec4i(index, index, index, 255);
        isSmooth = isSmooth && cv::norm(color - before, cv::NORM_INF) <= kLargestSmoothStep;
    }
    if (isIdentity) return;
    palette.isForDisplay = palette.isForDisplay || isSmooth;
    samples.palette = std::move(palette);
}

void Image::move(const PixelMap& map, const std::optional<cv::Point3d>& voxel, Notes& notes) {
    const std::optional<double> aspect = voxel ? voxel->y / voxel->x : metadata.pixelAspect();
    metadata.resize(map.zoom(aspect.value_or(1)));
    metadata.moved = map.matrix;
    if (!map.isAffine && aspect) notes.add("after a perspective, the pixel's stated size holds only at the middle");
    if (!map.isAffine && !std::exchange(metadata.georeference, {}).empty())
        metadata.unread.emplace_back("the georeferencing, which cannot follow a perspective");
    moveGeoreference(metadata.georeference, map, metadata.unread);
}

void Image::applyWhiteIsZero() {
    if (!std::exchange(samples.whiteIsZero, false)) return;
    // A signed type's range is mirrored about its middle, so that no value leaves it.
    const double sum = samples.white() + (samples.type->kind == SampleType::Signed ? samples.type->least : 0);
    const cv::Mat holes = findHoles(*this);
    std::vector<cv::Mat> bands = bandsOf(pixels);
    bands[0] = cv::Mat(sum - bands[0]);
    pixels = merged(bands);
    if (samples.noData && bands.size() == (samples.alpha ? 2 : 1)) samples.noData = sum - *samples.noData;
    markHoles(*this, holes);
}

void Image::dropAlpha() {
    pixels = data();
    samples.alpha.reset();
    samples.premultiplied = false;
    for (cv::Vec4w& color : samples.palette.colors) color[3] = UINT16_MAX;
}

void Image::flatten(double grey) {
    if (!samples.palette.isOpaque() || samples.alpha) applyPalette();
    if (!samples.alpha) return;
    const cv::Mat holes = findHoles(*this);
    const cv::Mat opacity =
        converted(selectBands(pixels, {*samples.alpha, *samples.alpha + 1}), CV_64F, 1 / samples.white());
    const cv::Mat behind = (1 - opacity) * (samples.whiteIsZero ? 1 - grey : grey) * samples.white();
    std::vector<cv::Mat> bands = bandsOf(pixels);
    for (cv::Mat& band : bands) {
        const cv::Mat values = converted(band, CV_64F);
        band = converted((samples.premultiplied ? values : cv::Mat(values.mul(opacity))) + behind, band.depth());
    }
    pixels = merged(bands);
    markHoles(*this, holes);
    dropAlpha();
}

void Image::applyPalette() {
    if (!samples.palette) return;
    const Palette palette = std::exchange(samples.palette, {});
    const cv::Mat holes = selectBands(findHoles(*this), {0, 1});
    const bool addsAlpha = !samples.alpha && !palette.isOpaque();
    const std::vector<cv::Mat> old = bandsOf(pixels);
    std::vector<cv::Mat> bands(addsAlpha ? 4 : 3);
    for (int band = 0; band < int(bands.size()); ++band) {
        cv::Mat1b table(1, 256);
        for (int index = 0; index < table.cols; ++index) table(index) = palette.bytesAt(index)[band];
        cv::LUT(old[0], table, bands[band]);
    }
    Image colors = plain(merged(bands));
    colors.samples.noData = samples.noData;
    markHoles(colors, holes.empty() ? holes : merged(std::vector(bands.size(), holes)));
    bands = {colors.pixels};
    bands.insert(bands.end(), old.begin() + 1, old.end());
    pixels = merged(bands);
    samples.color = true;
    if (samples.alpha) *samples.alpha += 2;
    if (addsAlpha) samples.alpha = 3;
}

void Image::resolvePalette() {
    if (!samples.palette.isForDisplay) applyPalette();
}

}  // namespace app
