#include "files/metadata/georeference.hpp"

#include <tuple>
#include <utility>

#include <pugixml.hpp>

#include "text/text.hpp"

namespace app {
namespace {

constexpr uint16_t kPixelScale = 33550;
constexpr uint16_t kTiePoints = 33922;
constexpr uint16_t kMatrix = 34264;
constexpr uint16_t kKeys = 34735;
constexpr uint16_t kKeyTexts = 34737;
constexpr uint16_t kGdalMetadata = 42112;
constexpr uint16_t kCameraModel = 50844;

/// Tells whether coordinates count from the first pixel's centre rather than from its corner.
bool countsFromCentre(const Tags& tags) {
    constexpr int kRasterType = 1025;
    constexpr int kPixelIsPoint = 2;
    const std::vector<double> keys = numbersOf(tags, kKeys);  // in fours: id, place, count, value
    for (size_t at = 4; at + 3 < keys.size(); at += 4) {
        if (keys[at] == kRasterType) return keys[at + 3] == kPixelIsPoint;
    }
    return false;
}

/// Returns the map for GeoTIFF's raster space.
cv::Matx33d inRasterSpace(const PixelMap& map, const Tags& tags) {
    const double centre = countsFromCentre(tags) ? 0 : 0.5;
    cv::Matx33d moved = map.homogeneous();
    for (const int axis : {0, 1}) moved(axis, 2) += centre * (1 - moved(axis, 0) - moved(axis, 1));
    return moved;
}

/// The rational camera model counts from the first pixel's centre, and has the row before the column.
void moveCamera(std::vector<double>& camera, const PixelMap& map) {
    constexpr int kColumnOffset = 3;
    constexpr int kColumnScale = 8;
    for (const int axis : {0, 1}) {
        camera[kColumnOffset - axis] = camera[kColumnOffset - axis] * map.matrix(axis, axis) + map.matrix(axis, 2);
        camera[kColumnScale - axis] *= map.matrix(axis, axis);
    }
}

}  // namespace

bool isGeoreference(uint16_t id) {
    return id == kPixelScale || id == kTiePoints || id == kMatrix || (id >= kKeys && id <= kKeyTexts) ||
           id == kGdalMetadata || id == kCameraModel;
}

bool hasPlace(const Tags& tags) { return tags.size() > tags.count(kGdalMetadata); }

void replacePlace(Tags& tags, const Tags& other) {
    auto ofBands = tags.extract(kGdalMetadata);
    tags = other;
    tags.erase(kGdalMetadata);
    tags.insert(std::move(ofBands));
}

void moveGeoreference(Tags& tags, const PixelMap& map, std::vector<std::string>& lost) {
    if (map.matrix == PixelMap().matrix) return;
    std::vector<double> scale = numbersOf(tags, kPixelScale);
    std::vector<double> ties = numbersOf(tags, kTiePoints);  // in sixes: column, row, 0, x, y, z
    std::vector<double> matrix = numbersOf(tags, kMatrix);   // 4x4, from the raster to the ground
    std::vector<double> camera = numbersOf(tags, kCameraModel);
    const cv::Matx33d moved = inRasterSpace(map, tags);
    const bool isGrid = scale.size() >= 2 && ties.size() == 6;
    if (isGrid && map.keepsAxes()) {
        // Many programs expect the one tie point at the raster's origin, so it is its ground that moves.
        for (const int axis : {0, 1}) {
            ties[axis] *= moved(axis, axis);
            ties[3 + axis] -= moved(axis, 2) / moved(axis, axis) * (axis == 0 ? scale[0] : -scale[1]);
        }
    } else if (isGrid) {
        scale.resize(3);
        cv::Matx44d grid = cv::Matx44d::diag({scale[0], -scale[1], scale[2], 1});
        for (const int axis : {0, 1, 2}) grid(axis, 3) = ties[3 + axis] - ties[axis] * grid(axis, axis);
        matrix.assign(std::begin(grid.val), std::end(grid.val));
        scale = ties = {};
    } else {
        for (size_t at = 0; at + 1 < ties.size(); at += 6) {
            std::copy_n((moved * cv::Vec3d(ties[at], ties[at + 1], 1)).val, 2, &ties[at]);
        }
    }
    if (scale.size() >= 2 && scale[0] != 0 && scale[1] != 0) {
        const cv::Point2d zoom = map.zoom(std::abs(scale[1] / scale[0]));
        scale[0] /= zoom.x;
        scale[1] /= zoom.y;
    }
    for (size_t row = 0; matrix.size() == 16 && row < 12; row += 4) {
        const cv::Matx13d terms = cv::Matx13d(matrix[row], matrix[row + 1], matrix[row + 3]) * moved.inv();
        std::tie(matrix[row], matrix[row + 1], matrix[row + 3]) = std::tuple(terms(0), terms(1), terms(2));
    }
    if (camera.size() == 92 && map.keepsAxes()) {
        moveCamera(camera, map);
    } else if (!std::exchange(camera, {}).empty()) {
        lost.emplace_back("the rational camera model, which does not fit the moved pixels");
    }
    const auto store = [&](uint16_t id, const std::vector<double>& numbers) {
        tags.erase(id);
        if (!numbers.empty()) tags[id] = Tag::ofNumbers(Tag::Double, numbers);
    };
    store(kPixelScale, scale);
    store(kTiePoints, ties);
    store(kMatrix, matrix);
    store(kCameraModel, camera);
}

void forgetOldValues(Tags& tags, bool hasSameUnits, Notes& notes) {
    pugi::xml_document document;
    if (!document.load_string(textOf(tags, kGdalMetadata).c_str())) return;
    const auto remove = [&](const char* query) {
        const pugi::xpath_node_set found = document.select_nodes(query);
        for (const pugi::xpath_node& item : found) item.parent().remove_child(item.node());
        return !found.empty();
    };
    const bool losesUnits = !hasSameUnits && remove("/*/Item[@role='scale' or @role='offset' or @role='unittype']");
    if (losesUnits) notes.add("not kept: GDAL's scale, offset and unit; the result is of the stored values");
    if (!remove("/*/Item[starts-with(@name, 'STATISTICS_')]") && !losesUnits) return;
    std::ostringstream xml;
    document.save(xml, "  ", pugi::format_indent | pugi::format_no_declaration);
    tags[kGdalMetadata] = Tag::ofText(xml.str());
}

}  // namespace app
