// OME-TIFF describes any number of images in XML. The document is kept whole, and only what has changed is rewritten.
#include <algorithm>
#include <fstream>
#include <set>

#include <pugixml.hpp>
#include <tiff.h>

#include "files/stacks/descriptions.hpp"
#include "files/stacks/stacks.hpp"
#include "text/text.hpp"

namespace app {
namespace {

using Node = pugi::xml_node;

constexpr unsigned kParsing = pugi::parse_default | pugi::parse_comments | pugi::parse_ws_pcdata_single;

/// Lists the elements of a name, whatever their namespace's prefix.
std::vector<Node> select(Node parent, const char* name, const char* where = "child") {
    std::vector<Node> nodes;
    for (const pugi::xpath_node& found : parent.select_nodes(text(where, "::*[local-name()='", name, "']").c_str())) {
        nodes.push_back(found.node());
    }
    return nodes;
}

bool removeAll(Node parent, const char* name) {
    const std::vector<Node> nodes = select(parent, name, "descendant");
    for (const Node& node : nodes) node.parent().remove_child(node);
    return !nodes.empty();
}

void set(Node node, const std::string& name, const std::string& value) {
    pugi::xml_attribute attribute = node.attribute(name.c_str());
    (attribute ? attribute : node.append_attribute(name.c_str())).set_value(value.c_str());
}

std::string xmlOf(const pugi::xml_document& document) {
    std::ostringstream xml;
    xml << R"(<?xml version="1.0" encoding="UTF-8"?>)";
    document.save(xml, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
    return xml.str();
}

Series seriesOf(Node pixels) {
    std::string order = pixels.attribute("DimensionOrder").value();
    if (order.size() != 5 || !std::is_permutation(order.begin() + 2, order.end(), "CZT")) order = "XYCZT";
    // SizeC counts the bands within a page too.
    const std::vector<Node> channels = select(pixels, "Channel");
    const int bands = channels.empty() ? 1 : std::max(1, channels[0].attribute("SamplesPerPixel").as_int(1));
    Series series;
    for (const char name : {order[4], order[3], order[2]}) {
        const int size = pixels.attribute(text("Size", name).c_str()).as_int(1);
        series.axes.push_back({name, name == Axis::kChannel ? size / bands : size});
    }
    const auto nanometres = [&](char axis) {
        const std::string key = text("PhysicalSize", axis);
        return pixels.attribute(key.c_str()).as_double() *
               nanometresIn(pixels.attribute((key + "Unit").c_str()).as_string("µm"));
    };
    const char sideY = pixels.attribute("PhysicalSizeY") ? 'Y' : 'X';
    series.voxel = usableVoxel({nanometres('X'), nanometres(sideY), std::abs(nanometres('Z'))});
    return series;
}

/// Reads XML in the encoding that it declares.
bool load(pugi::xml_document& document, const std::string& bytes) {
    return document.load_buffer(bytes.data(), bytes.size(), kParsing);
}

/// Loads the description of a set of files from the one that has it: a companion, or one of the TIFFs.
bool loadFrom(pugi::xml_document& document, const std::filesystem::path& path) try {
    if (!std::filesystem::is_regular_file(path)) return false;
    std::ifstream file(path, std::ios::binary);
    const bool isTiff = file.peek() == 'I' || file.peek() == 'M';
    if (!isTiff) return document.load(file, kParsing);
    TagReader reader(file);
    return load(document, textOf(reader.read(reader.firstDirectory()).tags, TIFFTAG_IMAGEDESCRIPTION));
} catch (const std::runtime_error&) {
    return false;
}

/// Tells apart the files that UUID elements name. Some writers give all of them one UUID, or none.
std::string keyOf(Node id) { return text(id.child_value(), ' ', id.attribute("FileName").value()); }

/// Returns the keys of this file, even if it was renamed: those with the UUID that the file gives itself, with its
/// name, or best with both. Planes that name only one file name this one.
std::set<std::string> keysOfFile(Node document, const std::string& ownId, const std::string& fileName) {
    std::map<int, std::set<std::string>> byLikeness;
    for (const Node& id : select(document, "UUID", "descendant")) {
        const bool hasId = !ownId.empty() && ownId == id.child_value();
        const std::filesystem::path name = id.attribute("FileName").as_string(hasId ? fileName.c_str() : "");
        byLikeness[2 * int(hasId) + int(name.filename() == fileName)].insert(keyOf(id));
    }
    if (byLikeness.empty()) return {};
    const auto& [likeness, keys] = *byLikeness.rbegin();
    return likeness > 0 || keys.size() == 1 ? keys : std::set<std::string>();
}

/// Maps those planes of a series that lie in this file to their directories.
std::map<int, int> planesHere(Node pixels, const Series& series, const std::set<std::string>& fileKeys,
                              int directories) {
    std::map<int, int> planes;
    for (const Node& data : select(pixels, "TiffData")) {
        const std::vector<Node> id = select(data, "UUID");
        if (!id.empty() && fileKeys.count(keyOf(id[0])) == 0) continue;
        int64_t plane = 0;
        for (const auto& [name, length] : series.axes) {
            plane = plane * length + std::clamp(data.attribute(text("First", name).c_str()).as_int(), 0, length);
        }
        int directory = std::max(0, data.attribute("IFD").as_int());
        int count = data.attribute("PlaneCount").as_int(data.attribute("IFD") ? 1 : directories);
        while (count-- > 0 && plane < series.pageCount() && directory < directories) planes[int(plane++)] = directory++;
    }
    return planes;
}

/// Shrinks a series to the planes that are here, as when each channel has its own file. They must fill a grid.
bool shrink(Series& series, Node pixels, const std::map<int, int>& planes) {
    int step = series.pageCount();
    for (Axis& axis : series.axes) {
        step /= axis.length;
        std::set<int> present;
        for (const auto& [plane, directory] : planes) present.insert(plane / step % axis.length);
        const std::vector<Node> channels =
            axis.name == Axis::kChannel ? select(pixels, "Channel") : std::vector<Node>();
        for (size_t index = 0; index < channels.size(); ++index) {
            if (present.count(int(index)) == 0) pixels.remove_child(channels[index]);
        }
        axis.length = int(present.size());
    }
    removeAll(pixels, "Plane");
    return series.pageCount() == int(planes.size());
}

/// Makes the least document that names the axes.
void startAnew(pugi::xml_document& document, const Layout& layout) {
    Node root = document.append_child("OME");
    set(root, "xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06");
    for (size_t index = 0; index < layout.series.size(); ++index) {
        Node image = root.append_child("Image");
        set(image, "ID", text("Image:", index));
        Node pixels = image.append_child("Pixels");
        set(pixels, "ID", text("Pixels:", index));
        for (int channel = 0; channel < layout.series[index].length(Axis::kChannel); ++channel) {
            set(pixels.append_child("Channel"), "ID", text("Channel:", index, ':', channel));
        }
        pixels.append_child("TiffData");
    }
}

void calibrate(Node pixels, cv::Point3d voxel) {
    for (const auto& [axis, nanometres] : {std::pair('X', voxel.x), {'Y', voxel.y}, {'Z', voxel.z}}) {
        if (nanometres == 0) continue;
        set(pixels, text("PhysicalSize", axis), exactText(nanometres / nanometresIn("µm")));
        pixels.remove_attribute(text("PhysicalSize", axis, "Unit").c_str());  // which leaves µm
    }
}

void describe(Node pixels, const Series& series, const SeriesSample& sample, int firstPage) {
    std::string order = "XY";
    for (const auto& [name, length] : series.axes) {
        order.insert(2, 1, name);
        set(pixels, text("Size", name), text(name == Axis::kChannel ? length * sample.bands : length));
    }
    set(pixels, "DimensionOrder", order);
    set(pixels, "SizeX", text(sample.size.width));
    set(pixels, "SizeY", text(sample.size.height));
    const bool keepsType =
        sample.type->omeName != nullptr && std::string(sample.type->omeName) == pixels.attribute("Type").value();
    if (!keepsType || !sample.hasSameUnits ||
        sample.largest >= std::exp2(pixels.attribute("SignificantBits").as_int())) {
        pixels.remove_attribute("SignificantBits");
    }
    if (sample.type->omeName != nullptr) set(pixels, "Type", sample.type->omeName);
    set(pixels, "BigEndian", "false");
    if (sample.bands > 1) set(pixels, "Interleaved", sample.hasPlanes ? "false" : "true");
    for (const Node& channel : select(pixels, "Channel")) set(channel, "SamplesPerPixel", text(sample.bands));
    for (const auto& [key, zoom] :
         {std::pair("PhysicalSizeX", sample.zoom.x), std::pair("PhysicalSizeY", sample.zoom.y)}) {
        if (pixels.attribute(key) && zoom != 1) set(pixels, key, exactText(pixels.attribute(key).as_double() / zoom));
    }
    // The pages now lie in order in this one file.
    const std::vector<Node> old = select(pixels, "TiffData");
    const Node data = pixels.insert_child_before(old.at(0).name(), old[0]);
    set(data, "IFD", text(firstPage));
    set(data, "PlaneCount", text(series.pageCount()));
    for (const Node& node : old) pixels.remove_child(node);
}

}  // namespace

bool isOme(const std::string& description) {
    return description.find("</OME>") != std::string::npos || description.find(":OME>") != std::string::npos;
}

std::optional<Layout> readOme(const std::string& description, const std::filesystem::path& file, int directories,
                              std::vector<int>& order, Notes& notes) {
    if (!isOme(description)) return std::nullopt;
    pugi::xml_document document;
    if (!load(document, description)) return Layout{{}, Layout::Dialect::Ome};
    const std::string ownId = document.document_element().attribute("UUID").value();
    if (const std::vector<Node> pointer = select(document.document_element(), "BinaryOnly"); !pointer.empty()) {
        const std::string name = pointer[0].attribute("MetadataFile").value();
        if (!loadFrom(document, file.parent_path() / name)) {
            notes.add(text("warning: the axes and calibration are in '", name,
                           "', which cannot be read, so the pages are taken as they come"));
            return std::nullopt;
        }
    }
    const std::set<std::string> fileKeys = keysOfFile(document, ownId, file.filename().string());
    Layout layout{{}, Layout::Dialect::Ome};
    for (const Node& pixels : select(document, "Pixels", "descendant")) {
        Series series = seriesOf(pixels);
        const auto planes = planesHere(pixels, series, fileKeys, directories);
        if (int(planes.size()) != series.pageCount()) {
            notes.add("the OME description names planes that are not in this file; only those in it are read");
            if (planes.empty()) {
                pixels.parent().parent().remove_child(pixels.parent());
                continue;
            }
            if (!shrink(series, pixels, planes)) return Layout{{}, Layout::Dialect::Ome};
        }
        for (const auto& [plane, directory] : planes) order.push_back(directory);
        layout.series.push_back(series);
    }
    layout.description = xmlOf(document);
    return layout;
}

std::string writeOme(const Layout& layout, const std::vector<SeriesSample>& samples, Notes& notes) {
    pugi::xml_document document;
    if (!load(document, layout.description)) startAnew(document, layout);
    document.document_element().remove_attribute("UUID");  // which names the input
    const std::vector<Node> all = select(document, "Pixels", "descendant");
    int firstPage = 0;
    for (size_t index = 0; index < layout.series.size(); ++index) {
        Node pixels = all.at(index);
        if (layout.hasOwnVoxel) calibrate(pixels, *layout.series[index].voxel);
        describe(pixels, layout.series[index], samples[index], firstPage);
        firstPage += layout.series[index].pageCount();
        if (!layout.hasSamePages) {
            removeAll(pixels, "Plane");
            pixels.remove_attribute("TimeIncrement");
            pixels.remove_attribute("TimeIncrementUnit");
        }
        if ((samples[index].hasMoved() || !layout.hasSamePages) && removeAll(document, "ROI")) {
            removeAll(document, "ROIRef");
            notes.add("not kept: OME's regions of interest, which no longer fit");
        }
    }
    return xmlOf(document);
}

}  // namespace app
