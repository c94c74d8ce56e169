// A series is measured as Suite2p does it: some of its frames are aligned and averaged in turn, and all are then
// measured against that mean. A frame of the mean is measured against the others alone, since its own noise would
// match it wherever it had been put.
#include "core/operation.hpp"
#include "ops/align/motion.hpp"
#include "ops/align/movie.hpp"
#include "ops/align/plan.hpp"
#include "ops/align/running_mean.hpp"
#include "ops/align/study.hpp"

namespace cv::gpuproc {
namespace ops::align {
namespace {

/// Gives each frame that is not trusted the motion between those of its nearest neighbours that are.
void fillFromNeighbours(std::vector<Motion>& motions) {
    const int count = int(motions.size());
    for (int before = -1, after = 0; after <= count; ++after) {
        if (after < count && !motions[after].isTrusted) continue;
        for (int i = before + 1; i < after && (before >= 0 || after < count); ++i) {
            const double response = motions[i].response;
            motions[i] = between(motions[before >= 0 ? before : after], motions[after < count ? after : before],
                                 double(i - before) / (after - before));
            motions[i].response = response;
            motions[i].isTrusted = false;
        }
        before = after;
    }
}

class SeriesSearch {
public:
    SeriesSearch(const Site& site, const Movie& movie)
        : site_(site), movie_(movie), setup_(movie.setup()), plan_(site, setup_, site.onGpu() ? movie.count() : 1) {}

    std::vector<Motion> fromFrameToFrame() {
        std::vector<Motion> motions(movie_.count(), unmoved(false));
        motions[0] = unmoved(true);
        for (int i = 1, anchor = 0; i < movie_.count(); ++i) {
            motions[i] = chained(motions[anchor], step(anchor, i));
            // After a cut, or a blank first frame, the chain goes on from where it was.
            if (!motions[i].isTrusted && anchor != i - 1) motions[i] = chained(motions[anchor], step(i - 1, i));
            if (motions[i].isTrusted) anchor = i;
            movie_.report(double(i) / movie_.count());
        }
        return motions;
    }

    /// Where the frames match each other but not the reference, a frame of the series, such as a dark first one, gives
    /// way to the first that matches. Any other image leaves all frames with no match.
    std::vector<Motion> fromReferenceOrStandIn() {
        if (measureSample()) return fromReference();
        for (int i = 0; i < movie_.count() && movie_.reference() >= 0; ++i) {
            if (i == movie_.reference() || !measure(movie_.frame(i)).isTrusted) continue;
            const Movie other = movie_.withReference(i);
            SeriesSearch search(site_, other);
            search.reported_ = reported_;
            search.measureSample();
            return search.fromReference();
        }
        return std::vector<Motion>(movie_.count(), unmoved(false));
    }

private:
    std::vector<Motion> fromReference() {
        std::vector<Motion> motions = measureAll();
        const Motion origin = ofSample_[movie_.reference()];
        for (int i = 0; i < movie_.count(); ++i) {
            if (motions[i].isTrusted) motions[i] = isReference_[i] ? unmoved(true) : relativeTo(origin, motions[i]);
        }
        for (const int direction : {1, -1}) linkToNeighbours(motions, direction);
        return motions;
    }

    Motion unmoved(bool isTrusted) const {
        return {setup_.sliceSize(), Matx23d::eye(), 0, Mat::zeros(setup_.nodes(), CV_32FC2),
                double(isTrusted),  isTrusted};
    }

    Motion measure(const Mat1f& frame, const Pose& expected = {}) {
        return plan_.find(site_, SiteCopy(site_, frame, Lifetime::Call).view, {}, expected)[0];
    }

    /// Returns the match nearest to the latest frame's instead, if it is about as good.
    Motion orNearerTo(const Motion& latest, const Motion& motion, const Mat1f& frame) {
        constexpr double kJump = 2;  // in pixels; peaks are no closer than this
        constexpr double kAboutAsGood = 0.9;
        const auto isFarFrom = [&](const Motion& other) {
            const Point2d far = Point(motion.size) * 3 / 4;
            return greater(norm(motion.shift() - other.shift()), norm(motion.map(far) - other.map(far))) > kJump;
        };
        if (!motion.isTrusted || !isFarFrom(latest)) return motion;
        Pose expected = poseOf(latest);
        expected.pull = 0.8F;
        const Motion nearer = measure(frame, expected);
        return nearer.isTrusted && isFarFrom(nearer) && nearer.response >= kAboutAsGood * motion.response ? nearer
                                                                                                          : motion;
    }

    void advance(double frames) {
        done_ += frames / double(movie_.count() + kTurns * movie_.sample().size());
        movie_.report(reported_ = greater(reported_, done_));
    }

    /// Returns the frame moved back, at the brightness of the reference where they overlap, so that the mean has no
    /// steps where a frame ends.
    Mat1f alignedScene(int index, const Mat1f& reference) const {
        Mat1f moved;
        moveBack(sceneOf(setup_, movie_.frame(index)), moved, {ofSample_.at(index)}, {false, BORDER_CONSTANT, kMissing},
                 site_.onGpu() ? Executor(site_.stream) : Backend::Cpu);
        const Mat1b overlap = isPresent(moved) & isPresent(reference);
        Scalar means[2];
        Scalar deviations[2];
        meanStdDev(moved, means[0], deviations[0], overlap);
        meanStdDev(reference, means[1], deviations[1], overlap);
        const double gain = deviations[0][0] > 0 && deviations[1][0] > 0 ? deviations[1][0] / deviations[0][0] : 1;
        return moved * gain + (means[1][0] - means[0][0] * gain);
    }

    /// Leaves the plan with the best reference that there is, and the sample's motions from it. Returns false if that
    /// is a mean which has nothing to do with the movie's reference.
    bool measureSample() {
        const Mat1f reference = sceneOf(setup_, movie_.frame(movie_.reference()));
        plan_.setReference(site_, reference);
        constexpr double kBeyondImproving = 0.9;
        bool needsMean = false;
        bool isReferenceFound = false;
        for (const auto& [index, frame] : movie_.sample()) {
            const Motion& motion = ofSample_[index] = index == movie_.reference() ? unmoved(true) : measure(frame);
            needsMean |= motion.response < kBeyondImproving;
            isReferenceFound |= motion.isTrusted && index != movie_.reference();
            advance(1);
        }
        if (!needsMean || movie_.sample().size() < 4) return true;

        // Frames that are too noisy to match each other may yet match their mean, so they count where they lie. Clear
        // ones that do not match show something else.
        constexpr double kAmpleEvidence = 15;
        const bool takesUnmatched = setup_.expectedEvidence() < kAmpleEvidence;
        RunningMean mean(reference.size());
        std::map<int, Mat1f> parts;
        const auto addPart = [&](int index) {
            const bool counts = takesUnmatched || ofSample_[index].isTrusted;
            mean.add(parts[index] = counts ? alignedScene(index, reference) : Mat1f());
        };
        for (const auto& [index, frame] : movie_.sample()) addPart(index);
        for (int turn = 1; turn < kTurns; ++turn) {
            for (const auto& [index, frame] : movie_.sample()) {
                mean.add(parts[index], -1);
                plan_.setReference(site_, mean.mean());
                const Motion found = measure(frame, poseOf(ofSample_[index]));
                isReferenceFound |= found.isTrusted && index == movie_.reference();
                if (found.isTrusted || !ofSample_[index].isTrusted) ofSample_[index] = found;
                addPart(index);
                advance(1);
            }
        }
        plan_.setReference(site_, mean.mean());
        return isReferenceFound || !takesUnmatched;
    }

    std::vector<Motion> measureAll() {
        const int rows = setup_.size.rows();
        Mat1f run(rows * plan_.capacity(), setup_.size.width);
        std::vector<Motion> motions;
        Motion latest = ofSample_[movie_.reference()];
        for (int first = 0; first < movie_.count(); first += plan_.capacity()) {
            const int count = lesser(plan_.capacity(), movie_.count() - first);
            const auto frame = [&](int item) { return Mat1f(run.rowRange(item * rows, (item + 1) * rows)); };
            for (int item = 0; item < count; ++item) {
                movie_.frame(first + item).copyTo(frame(item));
                isReference_.push_back(movie_.isReference(frame(item)));
            }
            const bool isKnown = count == 1 && ofSample_.count(first) != 0;
            std::vector<bool> areAmbiguous;
            const std::vector<Motion> found =
                isKnown ? std::vector<Motion>()
                        : plan_.find(site_, SiteCopy(site_, run.rowRange(0, count * rows), Lifetime::Call).view, {}, {},
                                     &areAmbiguous);
            for (int item = 0; item < count; ++item) {
                const auto known = ofSample_.find(isReference_[first + item] ? movie_.reference() : first + item);
                Motion motion = known != ofSample_.end() ? known->second : found[item];
                if (!isReference_[first + item] && (known != ofSample_.end() || areAmbiguous[item]))
                    motion = orNearerTo(latest, motion, frame(item));
                if (motion.isTrusted) latest = motion;
                motions.push_back(motion);
            }
            advance(count);
        }
        return motions;
    }

    /// Returns the motion from one frame to another.
    Motion step(int from, int to) {
        if (std::exchange(loaded_, from) != from) plan_.setReference(site_, sceneOf(setup_, movie_.frame(from)));
        return measure(movie_.frame(to));
    }

    /// Matches each frame that is not trusted to the last one that is, in this direction of time.
    void linkToNeighbours(std::vector<Motion>& motions, int direction) {
        const int count = movie_.count();
        for (int i = direction > 0 ? 0 : count - 1, anchor = -1; i >= 0 && i < count; i += direction) {
            if (!motions[i].isTrusted && anchor >= 0) {
                const Motion linked = chained(motions[anchor], step(anchor, i));
                const Vec3d shift(linked.shift().x, linked.shift().y, linked.dz);
                if (linked.isTrusted && norm(shift, NORM_INF) <= setup_.maxShift) motions[i] = linked;
                advance(0);
            }
            if (motions[i].isTrusted) anchor = i;
        }
    }

    static constexpr int kTurns = 3;  // through the sample

    Site site_;
    const Movie& movie_;
    const AlignSetup& setup_;
    AlignPlan plan_;
    std::map<int, Motion> ofSample_;
    std::vector<bool> isReference_;
    int loaded_ = -1;  // the frame that step() has given the plan
    double done_ = 0;
    double reported_ = 0;  // may be ahead, after a false start
};

void countFromMeanPosition(std::vector<Motion>& motions) {
    std::optional<Motion> average;
    int count = 0;
    for (const Motion& motion : motions) {
        if (motion.isTrusted) average = between(average.value_or(motion), motion, 1.0 / ++count);
    }
    for (Motion& motion : motions) motion = relativeTo(average.value_or(motion), motion);
}

}  // namespace
}  // namespace ops::align

using namespace ops::align;

std::vector<Motion> findMotions(int count, const std::function<Mat(int)>& read, const AlignOptions& options,
                                const SeriesOptions& series, const Executor& executor) {
    Operation operation("findMotions", executor);
    if (count < 1) refuse("count is ", count, "; it must be positive");
    if (!read) refuse("read is empty; it must return a frame for each index");
    if (series.anchor < Anchor::Reference || series.anchor > Anchor::Mean)
        refuse("series.anchor is ", int(series.anchor), "; it must be Anchor::Reference, Previous or Mean");
    if (series.anchor != Anchor::Reference && !series.reference.empty())
        refuse("series.reference is given; series.anchor must then be Anchor::Reference");
    const Movie movie(count, read, options, series);
    std::vector<Motion> motions;
    operation.run(movie.setup().secondsPerPixel() * double(movie.setup().size.points()) * count, [&](Stage& stage) {
        SeriesSearch search(stage.site(), movie);
        motions = series.anchor == Anchor::Previous ? search.fromFrameToFrame() : search.fromReferenceOrStandIn();
    });
    fillFromNeighbours(motions);
    if (series.anchor == Anchor::Mean) countFromMeanPosition(motions);
    movie.report(1);
    return motions;
}

}  // namespace cv::gpuproc
