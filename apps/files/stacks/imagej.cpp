// ImageJ describes a stack in lines of key=value, and keeps labels, colour tables and overlays in two tags of its own.
#include <algorithm>
#include <cstring>

#include <tiff.h>

#include "files/stacks/descriptions.hpp"
#include "files/stacks/stacks.hpp"
#include "text/text.hpp"

namespace app {
namespace {

constexpr std::pair<char, const char*> kAxisKeys[] = {
    {Axis::kChannel, "channels"}, {Axis::kSlice, "slices"}, {Axis::kTime, "frames"}};

std::string valueOf(const Properties& properties, const char* key, const std::string& fallback = "") {
    return properties.count(key) != 0 ? properties.at(key) : fallback;
}

double numberIn(const Properties& properties, const char* key, double fallback) {
    std::istringstream value(valueOf(properties, key));
    value.imbue(std::locale::classic());
    double number = 0;
    return value >> number ? number : fallback;
}

Series seriesOf(const Properties& properties) {
    const auto count = [&](const char* key) {
        return int(std::clamp<double>(numberIn(properties, key, 1), 1, INT_MAX));
    };
    std::string order = lowerCase(valueOf(properties, "order"));  // the fastest axis first
    if (order.size() != 3 || !std::is_permutation(order.begin(), order.end(), "czt")) order = "czt";
    Series series{std::vector<Axis>(3)};
    for (const auto& [name, key] : kAxisKeys) series.axes[2 - order.find(lowerCase({&name, 1}))] = {name, count(key)};
    if (series.pageCount() == 1) series.axes = {{Axis::kUnnamed, count("images")}};
    return series;
}

std::optional<cv::Point3d> voxelOf(const Properties& properties, const Tags& tags, const Series& series) {
    const std::string unit = valueOf(properties, "unit");
    const auto nanometres = [&](const char* key) { return nanometresIn(valueOf(properties, key, unit)); };
    // ImageJ leaves out a spacing of 1, and ignores the sign of one.
    const bool hasSlices = series.length(Axis::kSlice) > 1 || series.length(Axis::kUnnamed) > 1;
    const double spacing = std::abs(numberIn(properties, "spacing", hasSlices ? 1 : 0));
    return usableVoxel({nanometres("unit") / numberOf(tags, TIFFTAG_XRESOLUTION, 1),
                        nanometres("yunit") / numberOf(tags, TIFFTAG_YRESOLUTION, 1), nanometres("zunit") * spacing});
}

/// The first item is a header of 32-bit words: a mark, and then each block's kind and number of items.
std::vector<Layout::Block> readBlocks(const Tags& tags, bool bigEndian) {
    const std::string bytes = bytesOf(tags, kImageJBlocks);
    std::vector<std::string> items;
    size_t at = 0;
    for (const double size : numbersOf(tags, kImageJByteCounts)) {
        if (!(size >= 0 && size <= double(bytes.size() - at))) return {};
        at += items.emplace_back(bytes.substr(at, size_t(size))).size();
    }
    if (items.empty()) return {};
    std::string& header = items[0];
    if (bigEndian) swapBytes(header.data(), header.size(), 4);
    std::vector<Layout::Block> blocks;
    auto item = items.begin() + 1;
    for (size_t word = 4; word + 8 <= header.size(); word += 8) {
        std::string kind = header.substr(word, 4);
        std::reverse(kind.begin(), kind.end());
        uint32_t count = 0;
        std::memcpy(&count, &header[word + 4], 4);
        // Texts are UTF-16 and ranges doubles, in the file's byte order.
        const size_t width = kind == "info" || kind == "labl" || kind == "prop" ? 2 : kind == "rang" ? 8 : 1;
        Layout::Block& block = blocks.emplace_back(Layout::Block{kind, {}});
        for (; count > 0 && item != items.end(); --count, ++item) {
            if (bigEndian) swapBytes(item->data(), item->size(), width);
            block.items.push_back(std::move(*item));
        }
    }
    return blocks;
}

Tags writeBlocks(const Layout& layout, const SeriesSample& sample, Notes& notes) {
    std::string header = "JIJI";
    std::string bytes;
    std::vector<double> sizes = {0};
    for (const auto& [kind, items] : layout.blocks) {
        if ((kind == "rang" && !sample.hasSameUnits) || (kind == "labl" && !layout.hasSamePages)) continue;
        if ((kind == "roi " || kind == "over") && (sample.hasMoved() || !layout.hasSamePages)) {
            notes.add("not kept: ImageJ's selection and overlay, which no longer fit");
            continue;
        }
        header += std::string(kind.rbegin(), kind.rend()) + TagEncoding().number(items.size(), 4);
        for (const std::string& item : items) {
            bytes += item;
            sizes.push_back(double(item.size()));
        }
    }
    if (sizes.size() == 1) return {};
    sizes[0] = double(header.size());
    return {{kImageJByteCounts, Tag::ofNumbers(Tag::Long, sizes)}, {kImageJBlocks, {Tag::Byte, header + bytes}}};
}

}  // namespace

bool isImageJ(const std::string& description) {
    return startsWith(description, "ImageJ=") || startsWith(description, "SCIFIO=");
}

Layout readImageJ(const Tags& first, bool bigEndian) {
    const std::string description = textOf(first, TIFFTAG_IMAGEDESCRIPTION);
    const Properties properties = propertiesIn(description);
    Series series = seriesOf(properties);
    series.voxel = voxelOf(properties, first, series);
    return {{series}, Layout::Dialect::ImageJ, description, readBlocks(first, bigEndian)};
}

Tags writeImageJ(const Layout& layout, const SeriesSample& sample, Notes& notes) {
    const Series& series = layout.series[0];
    Properties properties = propertiesIn(layout.description);
    const auto forget = [&](std::initializer_list<const char*> keys) {
        for (const char* key : keys) properties.erase(key);
    };
    std::string description = "ImageJ=" + valueOf(properties, "ImageJ", "1.11a") + '\n';
    forget({"ImageJ", "SCIFIO", "images", "channels", "slices", "frames", "order"});
    const bool isFloat = sample.type->kind == SampleType::Float;
    if (isFloat && sample.bands > 1) notes.add("warning: ImageJ cannot open colours that are floats");
    // ImageJ applies this function only to integers. Its signed 16 bits are unsigned ones with such a function.
    if ((isFloat || !sample.hasSameUnits) && properties.erase("cf") != 0) {
        notes.add("not kept: ImageJ's calibration of the values; the result is of the stored ones");
        forget({"c0", "c1", "c2", "c3", "c4", "vunit"});
    }
    if (!sample.hasSameUnits) forget({"min", "max", "vunit"});
    if (!layout.hasSamePages) forget({"finterval", "fps", "tunit"});
    if (layout.hasOwnVoxel) {
        forget({"yunit", "zunit"});
        properties["unit"] = "micron";
        properties["spacing"] =
            exactText(series.voxel->z / nanometresIn("micron"));  // 0 if unknown, since none means 1
    }

    if (series.pageCount() > 1) description += text("images=", series.pageCount(), '\n');
    for (const auto& [name, key] : kAxisKeys) {
        if (series.length(name) > 1) description += text(key, '=', series.length(name), '\n');
    }
    std::string order;
    for (const Axis& axis : series.axes) order.insert(0, lowerCase({&axis.name, 1}));
    if (order.size() == 3 && order != "czt") properties["order"] = order;
    if (series.axesText().size() > 3) properties.emplace("hyperstack", "true");
    if (sample.hasMoved() && properties.count("xorigin") + properties.count("yorigin") != 0) {
        // ImageJ counts from the first pixel's corner.
        const cv::Vec2d origin = sample.moved * cv::Vec3d(numberIn(properties, "xorigin", 0) - 0.5,
                                                          numberIn(properties, "yorigin", 0) - 0.5, 1);
        properties["xorigin"] = exactText(origin[0] + 0.5);
        properties["yorigin"] = exactText(origin[1] + 0.5);
    }
    for (const auto& [key, value] : properties) description += text(key, '=', value, '\n');

    Tags tags = writeBlocks(layout, sample, notes);
    tags[TIFFTAG_IMAGEDESCRIPTION] = Tag::ofText(description);
    return tags;
}

}  // namespace app
