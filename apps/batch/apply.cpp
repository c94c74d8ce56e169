#include "batch/apply.hpp"

#include "files/holes.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

using Kind = Outcome::Kind;

/// Returns the bands that go through the operation together, with alpha left out or on its own.
std::vector<cv::Range> groupsOf(const Image& image, bool takesAlpha) {
    const int count = image.pixels.channels();
    if (takesAlpha && count <= 4) return {{0, count}};
    std::vector<cv::Range> groups = {{0, image.samples.color ? 3 : 1}};
    for (int band = groups[0].end; band < count; ++band) groups.emplace_back(band, band + 1);
    return groups;
}

void addBand(Outcome& all, const Outcome& band, const std::string& name) {
    for (const std::string& line : band.results) all.results.push_back(name + line);
    all.notes.add(band.notes);
}

/// Returns the outcome for all bands, with holes in any case if it is a picture and the input has them.
Outcome applyToBands(const Operation& operation, const Image& input, const Request& request) {
    const cv::Mat holes = findHoles(input);
    const std::vector<cv::Range> groups = groupsOf(input, operation.takesAlpha);
    const bool namesBands = groups.size() > (input.samples.alpha && !operation.takesAlpha ? 2 : 1);
    std::optional<Outcome> all;
    std::vector<cv::Mat> results;
    std::vector<cv::Mat> resultHoles;
    std::vector<Json> facts;
    for (const cv::Range bands : groups) {
        Task task{request, selectBands(input.pixels, bands), selectBands(holes, bands), input.samples.type};
        if (!operation.takesAlpha && bands.start == input.samples.alpha) {
            results.push_back(converted(task.image, all->image.depth()));
            resultHoles.push_back(task.holes);
            continue;
        }
        task.image = withHolesFilled(task.image, task.holes);
        task.endsInAlpha = bands.end - 1 == input.samples.alpha;
        task.ownWhite = input.samples.ownWhite;
        task.firstBand = bands.start - int(input.samples.alpha.value_or(bands.start) < bands.start);
        task.dataBands = input.pixels.channels() - int(input.samples.alpha.has_value());
        task.wantsDetail = request.wantsDetail && !all;
        if (request.progress && namesBands) {
            task.progress = [&](double share) {
                return request.progress((bands.start + share * bands.size()) / input.pixels.channels());
            };
        }
        const Outcome outcome = operation.apply(task);
        if (!all) all.emplace(outcome).results.clear();
        addBand(*all, outcome, namesBands ? text("band ", bands.start + 1, ": ") : "");
        if (namesBands && !outcome.facts.empty()) facts.push_back(outcome.facts);
        results.push_back(outcome.image);
        resultHoles.push_back(outcome.holes.empty() ? task.holes : outcome.holes);
    }
    all->image = merged(results);
    all->holes = holes.empty() || all->kind != Kind::Picture ? cv::Mat() : merged(resultHoles);
    if (!facts.empty()) all->facts.add("per_band", facts);
    if (!holes.empty() && all->kind != Kind::Picture) {
        all->notes.add("the no-data pixels were filled from their surroundings, since this result cannot mark them");
    }
    return std::move(*all);
}

/// A chart has nothing transparent, and says nothing about the scene.
void describeChart(Image& chart, const Format& format) {
    if (!chart.samples.alpha) return;
    std::vector<cv::Mat> bands = bandsOf(chart.pixels);
    bands[*chart.samples.alpha] = chart.samples.white();
    chart.pixels = merged(bands);
    if (!format.has(Format::kAlpha)) chart.dropAlpha();
}

/// Returns the no-data value for samples of another type: the same if possible.
std::optional<double> noDataAs(const SampleType& type, double marker, double scale, bool isNeeded) {
    if (type.holds(marker)) return marker;
    if (type.kind == SampleType::Float) return NAN;
    if (scale != 1 && type.holds(std::round(marker * scale))) return std::round(marker * scale);
    if (!isNeeded) return std::nullopt;
    throw std::runtime_error(text(type.name, " cannot hold the no-data value ", marker, "; --depth 32f can"));
}

}  // namespace

Applied applyOperation(const Operation& operation, Image input, const Request& request, Clipping& clipping) {
    const bool blendsPalette = input.samples.palette && !input.samples.palette.isForDisplay && !operation.picksValues;
    if (blendsPalette) input.applyPalette();
    Outcome outcome = applyToBands(operation, input, request);
    if (blendsPalette) outcome.notes.add("the palette's numbers became colours; only a resize by nearest keeps them");

    Image result = std::move(input);
    Samples& samples = result.samples;
    const SampleType& inputType = *samples.type;
    const double white = outcome.type != nullptr ? outcome.type->white() : samples.white();
    if (request.outputType != nullptr || outcome.type != nullptr) {
        samples.type = request.outputType != nullptr ? request.outputType : outcome.type;
        samples.ownWhite.reset();
        samples.areShares = false;
    }
    const double scale = request.rescale ? samples.white() / white : 1;
    if (outcome.kind != Kind::Picture) {
        samples.noData.reset();
        samples.palette = {};
    }
    if (const std::optional<double> old = samples.noData; old && samples.type != &inputType) {
        samples.noData = noDataAs(*samples.type, *old, scale, !outcome.holes.empty());
        if (!samples.type->holds(*old)) {
            outcome.notes.add(text(samples.type->name, " cannot hold the no-data value ", *old, ", which ",
                                   samples.noData ? text("becomes ", *samples.noData) : "no pixel has"));
        }
    }
    if (samples.type->kind == SampleType::Float && inputType.kind != SampleType::Float) result.storage.predicts = false;
    if (inputType.depth > CV_16S && inputType.depth != CV_32F && outcome.image.depth() == CV_32F) {
        outcome.notes.add(text("the ", inputType.name, " values were computed as 32-bit floats, with 7 digits"));
    }

    result.pixels = clipping.convert(withHolesSet(std::exchange(outcome.image, {}), outcome.holes, 0), samples, scale);
    markHoles(result, outcome.holes);
    result.metadata.resize(outcome.zoom);
    result.metadata.hasSameUnits = outcome.inInputUnits && scale == 1;
    if (outcome.kind == Kind::Chart) describeChart(result, *request.format);
    return {std::move(result), std::move(outcome)};
}

cv::Mat resultPicture(const cv::Mat& shownInput, const Image& result) {
    const cv::Mat shown = shownPixels(result);
    return toPicture(shown, levelsOf(result.metadata.hasSameUnits ? shownInput : shown));
}

}  // namespace app
