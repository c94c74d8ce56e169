#include "batch/apply.hpp"

#include "files/holes.hpp"
#include "files/metadata/georeference.hpp"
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

/// Returns a copy of `result` with the values that `original` has in the holes.
cv::Mat withHolesPutBack(const cv::Mat& result, const cv::Mat& original, const cv::Mat& holes) {
    if (holes.empty()) return result;
    cv::Mat copy = result.clone();
    converted(original, result.depth()).reshape(1).copyTo(copy.reshape(1), holes.reshape(1));
    return copy;
}

/// Runs the operation on some bands, by the rule of files/gaps.hpp. A picture's holes are then its no-data samples, and
/// other gaps are among its values.
Outcome applyAroundGaps(const Operation& operation, Task task, const Samples& samples, const Gaps& gaps,
                        const cv::Mat& noData, cv::Range bands) {
    const cv::Mat original = task.image;
    const cv::Mat missing = operation.picksValues ? noData : selectBands(gaps.missing, bands);
    task.holes = operation.takesAlpha ? missing : gaps.unusable(bands);
    // Premultiplied colours move with their alpha as they are. Under an alpha that stays, they are what it hides.
    const bool divides = samples.premultiplied && !operation.takesAlpha && !gaps.opacity.empty();
    if (!operation.picksValues && !(samples.premultiplied && operation.takesAlpha)) task.opacity = gaps.opacity;
    task.image = withHolesFilled(original, task.holes);
    if (divides) task.image = withHolesFilled(timesOpacity(original, gaps.opacity, -1), task.holes);

    Outcome outcome = operation.apply(task);
    if (outcome.kind != Kind::Picture) {
        outcome.holes.release();
        // Its inverse is promised to give the image back, and only the tag says that these values do not matter.
        if (outcome.kind == Kind::Transform && !missing.empty() && (noData.empty() || cv::norm(missing, noData) != 0))
            throw std::runtime_error("the image holds NaN, infinity or a float's limit, which has no transform");
        if (!missing.empty())
            outcome.notes.add(
                "no-data and NaN were filled from their surroundings, since this result cannot mark them");
        return outcome;
    }
    if (divides) outcome.image = timesOpacity(outcome.image, gaps.opacity, 1);
    if (outcome.holes.empty()) {
        outcome.image = withHolesPutBack(outcome.image, original, outcome.inInputUnits ? task.holes : missing);
        outcome.holes = noData;
    } else if (noData.empty() && !(samples.noData && missing.empty())) {
        outcome.image = withHolesSet(outcome.image, std::exchange(outcome.holes, {}), NAN);
    }
    return outcome;
}

/// Returns the outcome for all bands.
Outcome applyToBands(const Operation& operation, const Image& input, const Request& request) {
    Notes notes;
    const Gaps gaps(input, notes);
    const cv::Mat noData = gaps.missing.empty() ? cv::Mat() : findHoles(input);
    const std::optional<int> alpha = input.samples.alpha;
    const std::vector<cv::Range> groups = groupsOf(input, operation.takesAlpha);
    const bool namesBands = groups.size() > (alpha && !operation.takesAlpha ? 2 : 1);
    std::optional<Outcome> all;
    std::vector<cv::Mat> results;
    std::vector<cv::Mat> resultHoles;
    std::vector<Json> facts;
    for (const cv::Range bands : groups) {
        Task task{request, selectBands(input.pixels, bands), {}, input.samples.type};
        if (!operation.takesAlpha && bands.start == alpha) {
            results.push_back(converted(task.image, all->image.depth()));
            resultHoles.push_back(selectBands(noData, bands));
            continue;
        }
        if (alpha && *alpha >= bands.start && *alpha < bands.end) task.alphaBand = *alpha - bands.start;
        task.hasAlpha = alpha.has_value();
        task.isPremultiplied = input.samples.premultiplied;
        task.hasNoData = input.samples.noData.has_value();
        task.ownWhite = input.samples.ownWhite;
        task.settings = input.samples.settings;
        task.firstBand = bands.start - int(alpha.value_or(bands.start) < bands.start);
        task.dataBands = input.pixels.channels() - int(alpha.has_value());
        task.wantsDetail = request.wantsDetail && !all;
        if (request.progress && namesBands) {
            task.progress = [&](double share) {
                return request.progress((bands.start + share * bands.size()) / input.pixels.channels());
            };
        }
        const Outcome outcome =
            applyAroundGaps(operation, std::move(task), input.samples, gaps, selectBands(noData, bands), bands);
        if (!all) all.emplace(outcome).results.clear();
        addBand(*all, outcome, namesBands ? text("band ", bands.start + 1, ": ") : "");
        if (namesBands && !outcome.facts.empty()) facts.push_back(outcome.facts);
        results.push_back(outcome.image);
        resultHoles.push_back(outcome.holes);
    }
    all->image = merged(results);
    if (!all->holes.empty()) all->holes = merged(resultHoles);
    if (!facts.empty()) all->facts.add("per_band", facts);
    if (!operation.picksValues) all->notes.add(notes);
    return std::move(*all);
}

/// Returns null to keep the input's.
const SampleType* typeFor(const Outcome& outcome, const Request& request, const SampleType& input) {
    if (request.outputType != nullptr) return request.outputType;
    const SampleType& floats = sampleTypeOf(CV_32F);
    const bool outgrows = outcome.range != Outcome::Range::Input && input.kind != SampleType::Float;
    return outgrows && request.format->holds(floats) ? &floats : outcome.type;
}

/// Makes room for the negative half of a signed result, in samples that have no sign.
void moveZeroToMidGrey(Outcome& outcome, const Samples& samples, double scale) {
    const double grey = std::ceil(samples.white() / 2);
    std::vector<cv::Mat> bands = bandsOf(outcome.image);
    for (int band = 0; band < int(bands.size()); ++band) {
        if (band != samples.alpha) bands[band] = bands[band] + grey / scale;
    }
    outcome.image = merged(bands);
    outcome.notes.add(text("zero is mid-grey, ", grey, ", since ", samples.type->name,
                           " has no negative values; a TIFF keeps them as floats"));
}

Clipping::Concern concernFor(const Outcome& outcome, const Samples& result, const SampleType& input) {
    const SampleType& type = *result.type;
    if (outcome.kind != Kind::Picture || type.least > input.least || type.most < input.most)
        return Clipping::Concern::AnyValue;
    const bool isPhoto = outcome.range == Outcome::Range::Input && (type.bits == 8 || result.color);
    return isPhoto ? Clipping::Concern::Bulk : Clipping::Concern::Peaks;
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

/// Gives a map a no-data value if its type has one to spare. Returns false if it needs one and has none.
bool provideNoData(Image& page, const Request& request) {
    Samples& samples = page.samples;
    if (samples.noData || samples.alpha || !hasPlace(page.metadata.georeference)) return true;
    if (samples.type->kind == SampleType::Unsigned ||
        (request.outputType != nullptr && request.outputType->kind != SampleType::Float))
        return false;
    samples.noData = samples.type->kind == SampleType::Float ? NAN : samples.type->least;
    return true;
}

}  // namespace

Applied applyOperation(const Operation& operation, Image input, const Request& request, Clipping& clipping) {
    const bool blendsPalette = input.samples.palette && !input.samples.palette.isForDisplay && !operation.picksValues;
    if (blendsPalette) input.applyPalette();
    const bool lacksNoData = operation.uncovers && !provideNoData(input, request);
    Outcome outcome = applyToBands(operation, input, request);
    if (lacksNoData) outcome.notes.add("the ground beyond the image is 0, since the file names no value for no-data");
    if (blendsPalette)
        outcome.notes.add("the palette's numbers became colours; only a resize or warp by nearest keeps them");

    Image result = std::move(input);
    Samples& samples = result.samples;
    const SampleType& inputType = *samples.type;
    const double white = outcome.type != nullptr ? outcome.type->white() : samples.white();
    if (const SampleType* type = typeFor(outcome, request, inputType)) {
        if (outcome.range == Outcome::Range::Peaks && request.outputType == nullptr)
            clipping.noteSpared(outcome.image, inputType);
        samples.type = type;
        samples.ownWhite.reset();
        samples.areShares = false;
    }
    const double scale = request.rescale ? samples.white() / white : 1;
    // --depth alone promises to keep the values.
    if (outcome.range == Outcome::Range::Signed && samples.type->kind == SampleType::Unsigned &&
        (request.outputType == nullptr || request.rescale)) {
        moveZeroToMidGrey(outcome, samples, scale);
    }
    if (!std::exchange(samples.settings, outcome.settings).empty() && outcome.kind != Kind::Transform) {
        outcome.notes.add("not kept: the settings stored with the input, which do not describe this result");
    }
    if (outcome.kind == Kind::Chart) samples.whiteIsZero = false;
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

    result.pixels = clipping.convert(withHolesSet(std::exchange(outcome.image, {}), outcome.holes, 0), samples, scale,
                                     concernFor(outcome, samples, inputType));
    markHoles(result, outcome.holes);
    const bool takesGround = hasPlace(outcome.ground) && hasPlace(result.metadata.georeference);
    if (takesGround) replacePlace(result.metadata.georeference, {});
    result.move(outcome.map, request.place.voxel, outcome.notes);
    if (takesGround) replacePlace(result.metadata.georeference, outcome.ground);
    result.metadata.hasSameUnits = outcome.inInputUnits && scale == 1;
    if (outcome.kind == Kind::Chart) describeChart(result, *request.format);
    return {std::move(result), std::move(outcome)};
}

cv::Mat resultPicture(const cv::Mat& shownInput, const Image& result) {
    const cv::Mat shown = shownPixels(result);
    // Values with white at zero are shown mirrored, about a middle that depends on their type.
    const bool isMirroredApart = result.samples.whiteIsZero && shown.depth() != shownInput.depth();
    return toPicture(shown, levelsOf(result.metadata.hasSameUnits && !isMirroredApart ? shownInput : shown));
}

}  // namespace app
