#include "ops/match/match_plan.hpp"

#include <cstring>

namespace cv::gpuproc::ops::match {
namespace {

bool isSmall(const Pattern& pattern) {
    return !pattern.scoring.hasMask && Size2d(pattern.size).area() <= kMostSmallPixels;
}

template <class Pixel>
void scoreSmall(const Site& site, const Pattern& pattern, const View& image, const View& result) {
    const Size size = pattern.size;
    ScoreSmall<Pixel> step{
        pattern.scoring,          image, result, size.width, size.height, float(pattern.scoring.measure.perUnit),
        1.F / float(size.area()), {}};
    float* next = step.varying;
    for (int channel = 0; channel < image.channels; ++channel) {
        for (int x = 0; x < size.width; ++x) {
            for (int y = 0; y < size.height; ++y) *next++ = float(pattern.varying.ptr<double>(y, x)[channel]);
        }
    }
    forEach(site, result.width, divideUp(result.height, step.kRows), step);
}

int maskedSumsOf(const Pattern& pattern) { return !pattern.scoring.hasMask ? 0 : pattern.maskValues.empty() ? 2 : 3; }

/// Some of an image's rows, evenly spread.
View someRows(View image) {
    constexpr int kRows = 32;
    const int stride = divideUp(image.height, kRows);
    image.step *= stride;
    image.height = divideUp(image.height, stride);
    return image;
}

/// Cuts a side into equal pieces that overlap by a power of two, so that templates of like sizes share a plan.
int pieceSide(int image, int templ, int usualSide) {
    int overlap = usualSide / 16;
    while (overlap < templ) overlap *= 2;
    const int longest = greater(usualSide, 4 * overlap);
    if (image <= longest) return image;
    return divideUp(image - overlap, divideUp(image - overlap, longest - overlap)) + overlap;
}

/// Both are continuous and of one type.
bool areEqual(const Mat& a, const Mat& b) {
    return a.size() == b.size() && std::memcmp(a.data, b.data, viewOf(a).bytes()) == 0;
}

void growTo(const Site& site, size_t bytes, Buffer& buffer) {
    if (buffer.bytes() < bytes) buffer = Buffer::lasting(site, bytes);
}

}  // namespace

void MatchNeeds::add(const Pattern& pattern) {
    if (isSmall(pattern)) return;
    runningSums |= !pattern.scoring.hasMask;
    maskedSums = greater(maskedSums, maskedSumsOf(pattern));
    largest = {greater(largest.width, pattern.size.width), greater(largest.height, pattern.size.height)};
}

Size MatchNeeds::pieceOn(const Site& site) const {
    // A GPU needs large pieces to keep busy, and a CPU is fastest on those that its caches hold.
    const int usualSide = site.onGpu() ? 4096 : 1024;
    return {pieceSide(image.width, largest.width, usualSide), pieceSide(image.height, largest.height, usualSide)};
}

int MatchNeeds::depthOn(const Site& site) const {
    const bool canBeMended = maskedSums == 0 && greater(largest.width, largest.height) <= ExactCorrelator::kLongestSide;
    return site.onGpu() && canBeMended ? k32F : k64F;
}

std::string MatchNeeds::keyOn(const Site& site) const {
    const Size piece = pieceOn(site);
    return planKey(piece.width, piece.height, depthOn(site), type, runningSums, maskedSums);
}

double cpuSecondsToMatch(Size image, const Pattern& pattern) {
    const double perValue = isSmall(pattern) ? 1e-8 + 1e-9 * pattern.size.area() : 3e-8 * (1 + maskedSumsOf(pattern));
    return perValue * Size2d(image).area() * pattern.scoring.channels;
}

size_t MatchPlan::Template::bytes() const {
    size_t total = exact.spectrum.bytes();
    for (const Spectrum* spectrum : {&varying, &maskSquares, &maskValues}) total += spectrum->kernel.bytes();
    return total;
}

MatchPlan::MatchPlan(const Site& site, const MatchNeeds& needs) : pieceSize_(needs.pieceOn(site)) {
    if (needs.largest.empty()) return;
    const int channels = CV_MAT_CN(needs.type);
    const size_t values = size_t(pieceSize_.width) * pieceSize_.height * channels;
    correlator_.emplace(site, pieceSize_, channels, needs.depthOn(site));
    sums_ = correlator_->makeSums(site);
    for (int i = 0; i < needs.maskedSums; ++i) maskedSums_[i] = correlator_->makeSums(site);
    if (needs.runningSums) {
        work_ = Buffer::lasting(
            site, values * (CV_MAT_DEPTH(needs.type) == CV_8U ? sizeof(Sums<int>) : sizeof(Sums<double>)));
    }
    windows_ = Buffer::lasting(site, values * sizeof(WindowStats));
    moments_ = Buffer::lasting(site, kReductionSlots * sizeof(SumMoments::Result));
    levels_ = Buffer::lasting(site, sizeof(ImageLevels));
    if (correlator_->depth() != k32F) return;
    exact_.emplace(site, pieceSize_, needs.type);
    largest_ = Buffer::lasting(site, kReductionSlots * sizeof(float));
    bound_ = Buffer::lasting(site, sizeof(ErrorBound));
}

void MatchPlan::prepare(const Site& site, const Pattern& pattern, Template& templ) {
    if (isSmall(pattern)) return;
    if (exact_ && !areEqual(pattern.varying, templ.varying.weights)) {
        templ.varying.weights.release();
        exact_->prepare(site, pattern, templ.exact);
        growTo(site, exact_->workBytes(templ.exact), work_);
        growTo(site, templ.exact.tiling.count(), marks_);
    }
    transform(site, pattern.varying, templ.varying);
    transform(site, pattern.maskSquares, templ.maskSquares);
    transform(site, pattern.maskValues, templ.maskValues);
}

void MatchPlan::transform(const Site& site, const Mat& weights, Spectrum& spectrum) {
    if (weights.empty() || areEqual(weights, spectrum.weights)) return;
    spectrum.weights.release();  // so that after a failure it is not taken for done
    if (spectrum.kernel.bytes() == 0)
        spectrum.kernel = correlator_->makeKernel(site, weights.channels(), Lifetime::Object);
    correlator_->prepare(site, SiteCopy(site, weights, Lifetime::Call).view, spectrum.kernel);
    spectrum.weights = weights;
}

void MatchPlan::specialize(const Site& site, const Template& templ) {
    if (templ.varying.weights.empty()) return;
    correlator_->specialize(
        [&] { correlator_->correlate(site, templ.varying.kernel, correlator_->viewOfSums(sums_)); });
}

void MatchPlan::setImage(const View& image) {
    image_ = image;
    piece_ = {};
}

void MatchPlan::score(const Site& site, const Pattern& pattern, const Template& templ, const View& result) {
    if (isSmall(pattern)) {
        return visitDepth<uint8_t, float>(
            image_.depth, [&](auto pixel) { scoreSmall<decltype(pixel)>(site, pattern, image_, result); });
    }
    const Size step = pieceSize_ - pattern.size + Size(1, 1);
    for (int y = 0; y < result.height; y += step.height) {
        for (int x = 0; x < result.width; x += step.width) {
            // The last pieces move back to end with the image.
            const Point corner(lesser(x, result.width - step.width), lesser(y, result.height - step.height));
            const View piece = image_.crop(corner.x, corner.y, pieceSize_.width, pieceSize_.height);
            if (std::exchange(piece_, piece).data != piece.data) {
                isLoaded_ = false;
                summed_ = nullptr;
            }
            scorePiece(site, pattern, templ, result.crop(corner.x, corner.y, step.width, step.height));
        }
    }
}

void MatchPlan::scorePiece(const Site& site, const Pattern& pattern, const Template& templ, const View& result) {
    if (!isLoaded_) loadPiece(site);
    const Scoring& scoring = pattern.scoring;
    const View sums = correlator_->viewOfSums(sums_);
    WindowMap windows{{windows_.data<float>(), result.width, result.height}, nullptr};
    if (!scoring.measure.subtractsMean || !pattern.maskValues.empty())
        windows.levels = windows.energies.row(0, piece_.channels);
    ScoreFromSums scores{scoring, windows, sums, sums.height / piece_.channels, float(scoring.measure.perUnit), result};
    correlator_->correlate(site, templ.varying.kernel, sums);

    if (exact_ && scoring.isNormalised) {
        const int runs = sums.width / 2 * (sums.height / 2);  // both sides of the grid are even
        reduceInto(site, runs, 1, LargestSum{sums_.data<LargestSum::Run>()}, largest_.data<float>());
        scores.bound = bound_.data<ErrorBound>();
        scores.tiling = templ.exact.tiling;
        scores.tiling.marks = marks_.data<uint8_t>();
        forEach(site, scores.tiling.count(), 1,
                BoundError{largest_.data<float>(), levels_.data<ImageLevels>(), scoring.deviation,
                           bound_.data<ErrorBound>(), scores.tiling.marks});
    }
    if (scoring.hasMask) {
        correlateWindows(site, pattern, templ, windows);
    } else {
        visitDepth<uint8_t, float>(piece_.depth,
                                   [&](auto pixel) { sumWindows<decltype(pixel)>(site, pattern, windows); });
    }
    forEach(site, result.width, divideUp(result.height, ScoreFromSums::kBatch), scores);
    if (scores.bound) exact_->rescore(site, templ.exact, piece_, levels_.data<ImageLevels>(), scores, work_.data());
}

void MatchPlan::loadPiece(const Site& site) {
    // In float, an outlier that the sample misses still shows in the largest sum.
    const bool isRough = correlator_->depth() == k32F;
    const SumMoments moments{isRough ? someRows(piece_) : piece_, piece_.channels};
    reduceInto(site, moments.runs(), moments.image.height, moments, moments_.data<SumMoments::Result>());
    forEach(site, 1, 1,
            SetLevels{moments_.data<SumMoments::Result>(), piece_.depth == k8U, levels_.data<ImageLevels>()});
    correlator_->load(site, {piece_}, {levels_.data<ImageLevels>()->offset});
    isLoaded_ = true;
}

template <class Pixel>
void MatchPlan::sumWindows(const Site& site, const Pattern& pattern, const WindowMap& windows) {
    if (summed_ && summed_->size == pattern.size && summed_->scoring.unit == pattern.scoring.unit) return;
    summed_ = &pattern;
    using T = Wide<Pixel>;
    const Stacked<Sums<T>> columns{work_.data<Sums<T>>(), piece_.width, windows.energies.height};
    const SumColumns<Pixel> down{piece_, levels_.data<ImageLevels>(), pattern.size.height, columns};
    forEach(site, piece_.width * piece_.channels, down.strips(), down);

    const SumRows<T> along{
        columns, piece_.channels, pattern.size.width, down.length, down.levels, pattern.scoring.measure, windows};
    if (site.onGpu()) {
        if constexpr (gpu::kBuilt) slideAlongRows(site.stream, along);
        return;
    }
    parallel_for_(Range(0, windows.energies.height * piece_.channels), [&](const Range& rows) {
        for (int row = rows.start; row < rows.end; ++row)
            along.slide(row % windows.energies.height, row / windows.energies.height);
    });
}

void MatchPlan::correlateWindows(const Site& site, const Pattern& pattern, const Template& templ,
                                 const WindowMap& windows) {
    MeasureMasked step{correlator_->viewOfSums(maskedSums_[0]),
                       correlator_->viewOfSums(maskedSums_[1]),
                       {},
                       {},
                       piece_.channels,
                       levels_.data<ImageLevels>(),
                       pattern.scoring.measure,
                       windows};
    correlator_->correlate(site, templ.maskSquares.kernel, step.values);
    if (!pattern.maskValues.empty()) {
        step.byMask = correlator_->viewOfSums(maskedSums_[2]);
        correlator_->correlate(site, templ.maskValues.kernel, step.byMask);
        for (int channel = 0; channel < piece_.channels; ++channel) {
            step.perMaskSum[channel] = pattern.maskSum[channel] == 0 ? 0 : 1 / pattern.maskSum[channel];
        }
    }
    isLoaded_ = false;
    summed_ = nullptr;
    correlator_->load(site, {piece_}, {step.levels->offset, true});
    correlator_->correlate(site, templ.maskSquares.kernel, step.squares);
    forEach(site, windows.energies.width, windows.energies.height, step);
}

size_t MatchPlan::bytes() const {
    size_t total = (correlator_ ? correlator_->bytes() : 0) + (exact_ ? exact_->bytes() : 0);
    for (const Buffer* buffer : {&sums_, &work_, &windows_, &moments_, &levels_, &largest_, &bound_, &marks_})
        total += buffer->bytes();
    for (const Buffer& buffer : maskedSums_) total += buffer.bytes();
    return total;
}

}  // namespace cv::gpuproc::ops::match
