#include "files/metadata/georeference.hpp"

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

}  // namespace

bool isGeoreference(uint16_t id) {
    return id == kPixelScale || id == kTiePoints || id == kMatrix || (id >= kKeys && id <= kKeyTexts) ||
           id == kGdalMetadata || id == kCameraModel;
}

void resizeGeoreference(Tags& tags, cv::Point2d factors) {
    std::vector<double> scale = numbersOf(tags, kPixelScale);
    std::vector<double> ties = numbersOf(tags, kTiePoints);  // in sixes: column, row, 0, x, y, z
    std::vector<double> matrix = numbersOf(tags, kMatrix);
    std::vector<double> camera = numbersOf(tags, kCameraModel);
    for (const size_t axis : {0, 1}) {
        const double factor = axis == 0 ? factors.x : factors.y;
        // Where the new first pixel's centre lies, in old pixels from the old one's.
        const double centreShift = 0.5 / factor - 0.5;
        const double shift = countsFromCentre(tags) ? centreShift : 0;
        if (scale.size() >= 2 && ties.size() == 6) {
            ties[axis] *= factor;
            ties[3 + axis] += shift * (axis == 0 ? scale[0] : -scale[1]);
        } else {
            for (size_t at = axis; at < ties.size(); at += 6) ties[at] = (ties[at] - shift) * factor;
        }
        if (scale.size() >= 2) scale[axis] /= factor;
        for (size_t row = 0; matrix.size() == 16 && row < 12; row += 4) {
            matrix[row + 3] += shift * matrix[row + axis];
            matrix[row + axis] /= factor;
        }
        if (camera.size() == 92) {  // it has the row's and the column's offset at 2 and 3, and their scales at 7 and 8
            camera[3 - axis] = (camera[3 - axis] - centreShift) * factor;
            camera[8 - axis] *= factor;
        }
    }
    const auto store = [&](uint16_t id, const std::vector<double>& numbers) {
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
