#include <future>

#include "alignment/course.hpp"
#include "alignment/motion_file.hpp"
#include "alignment/preview.hpp"
#include "commands/commands.hpp"
#include "commands/mask.hpp"
#include "files/metadata/georeference.hpp"
#include "files/writer.hpp"
#include "inputs/input_files.hpp"
#include "program/console.hpp"

namespace app {
namespace {

using SharedCourse = std::shared_ptr<const Course>;

/// A file that is written besides the results, and belongs to one series.
class SideFile {
public:
    SideFile(const Arguments& arguments, const char* flag) : replace_(arguments.has("--force")) {
        if (!arguments.has(flag)) return;
        path_ = arguments.required(flag);
        for (const char* other : {"-o", "--preview", "--save-motion"}) {
            if (other != std::string_view(flag) && arguments.has(other) &&
                isSamePlace(*path_, arguments.required(other)))
                throw UsageError(text(flag, " and ", other, " name the same file"));
        }
        if (arguments.has("--skip-existing") && fs::exists(*path_)) path_.reset();
        if (path_) requireWritable(*path_, replace_);
    }

    explicit operator bool() const { return path_.has_value(); }
    const fs::path& path() const { return *path_; }
    bool replaces() const { return replace_; }

private:
    std::optional<fs::path> path_;
    bool replace_;
};

class Alignment {
public:
    explicit Alignment(const Arguments& arguments)
        : asVolumes_(arguments.has("--volume")),
          crops_(arguments.has("--crop")),
          backend_(arguments.backend()),
          savedMotion_(arguments, "--save-motion"),
          preview_(arguments, "--preview") {
        for (const char* flag : {"--reference", "--model", "--mask", "--max-shift", "--save-motion"})
            arguments.allowOneOf({"--motion", flag});
        const Choices<gp::MotionModel> models = {{"shift", gp::MotionModel::Shift},
                                                 {"rigid", gp::MotionModel::Rigid},
                                                 {"similarity", gp::MotionModel::Similarity},
                                                 {"affine", gp::MotionModel::Affine},
                                                 {"tiles", gp::MotionModel::Tiles}};
        options_.model = arguments.choice("--model", models).value_or(gp::MotionModel::Shift);
        if (asVolumes_ && options_.model != gp::MotionModel::Shift)
            throw UsageError("--volume takes only --model shift");
        options_.maxShift = arguments.get("--max-shift", parsePositive);
        if (arguments.all("--mask") == std::vector<std::string>{"nan"})
            throw UsageError("--mask nan is not needed, since gaps are always left out");
        mask_ = Mask(arguments);
        if (const auto number = arguments.get("--channel", parseCount)) channel_ = *number - 1;
        const Choices<int> borders = {{"replicate", cv::BORDER_REPLICATE}, {"constant", cv::BORDER_CONSTANT}};
        moving_ = {arguments.has("--whole-pixels"),
                   arguments.choice("--border", borders).value_or(cv::BORDER_REPLICATE)};
        if (preview_) formatOf(preview_.path());
        if (arguments.has("--motion")) given_.emplace(arguments.required("--motion"));
        if (arguments.has("--reference")) takeReference(arguments.required("--reference"));

        groupInputs(findInputs(arguments));
        if (groups_.size() > 1 && (savedMotion_ || preview_))
            throw UsageError("each subfolder is a series, and --save-motion and --preview take only one");
    }

    bool uncovers() const { return moving_.borderMode == cv::BORDER_CONSTANT && !crops_; }

    Operation::Apply survey(const Survey& file) const {
        const auto moments = std::make_shared<Moments>(file.reader, asVolumes_, file.notes);
        const FrameSeries own = FrameSeries::ofFile(file.reader, *moments, channel_);
        if (reference_) own.requireLike(*reference_);
        const bool isOneOfMany = placeOf_.size() > 1;
        const bool isFrame = isOneOfMany && own.count == 1;
        if (isOneOfMany && !isFrame && (savedMotion_ || preview_))
            throw std::runtime_error("it is a series of its own, and --save-motion and --preview take only one");
        if (isFrame && channel_) own.frame(0);  // which fails if it has no such channel

        const auto [group, first] = isFrame ? placeOf_.at(file.path) : PlaceInGroup();
        const SharedCourse course = isFrame ? std::shared_future(group->course).get() : follow(own, file.progress);
        if (const std::string warning = course->warning(first, own.count); !warning.empty()) file.notes.add(warning);
        return [=, first = first, isStack = own.count > 1](const Task& task) {
            const int frame = first + moments->of(task.page);
            Outcome outcome = course->move(task, frame);
            // The pages of a stack share one calibration, which is the first's.
            outcome.map = course->mapOf(isStack ? 0 : frame);
            outcome.ground = course->ground;
            return outcome;
        };
    }

private:
    /// Files that make one series, as far as they have one frame each.
    struct Group {
        std::vector<fs::path> paths;
        std::shared_future<SharedCourse> course;  // measured when the first of them needs it
    };
    using PlaceInGroup = std::pair<const Group*, int>;

    /// A subfolder is a series of its own, unless it has only one file, as when each time point has a folder.
    void groupInputs(const std::vector<InputFile>& inputs) {
        std::map<fs::path, int> counts;
        for (const InputFile& input : inputs) ++counts[input.name.parent_path()];
        for (const InputFile& input : inputs) {
            const fs::path subfolder = input.name.parent_path();
            Group& group = groups_[counts[subfolder] > 1 ? subfolder : fs::path()];
            placeOf_.emplace(input.path, PlaceInGroup(&group, int(group.paths.size())));
            group.paths.push_back(input.path);
        }
        for (auto& [subfolder, group] : groups_)
            group.course =
                std::async(std::launch::deferred, [this, &paths = group.paths] { return surveyFiles(paths); });
    }

    void takeReference(const std::string& name) {
        if (lowerCase(name) == "first") return;
        if (lowerCase(name) == "previous" || lowerCase(name) == "mean") {
            series_.anchor = lowerCase(name) == "mean" ? gp::Anchor::Mean : gp::Anchor::Previous;
            return;
        }
        readNamedFile(name, [&](ImageReader& reader, Notes& notes) {
            const Moments moments(reader, asVolumes_, notes);
            reference_ = FrameSeries::ofFile(reader, moments, moments.channels() > 1 ? channel_ : std::nullopt);
            series_.reference = std::exchange(reference_->frame, {})(0);
        });
    }

    SharedCourse surveyFiles(const std::vector<fs::path>& paths) const {
        const FrameSeries frames =
            FrameSeries::ofFiles(paths, asVolumes_, channel_, reference_ ? &*reference_ : nullptr);
        Progress bar(paths.size(), "frames measured");
        double reached = 0;
        return follow(frames,
                      [&](double share) { bar.advance((share - std::exchange(reached, share)) * frames.count); });
    }

    std::vector<gp::Motion> measure(const FrameSeries& frames, const std::function<void(double)>& progress) const {
        gp::AlignOptions options = options_;
        options.mask = mask_.marked(frames.size);
        options.slices = frames.slices;
        gp::SeriesOptions series = series_;
        series.progress = [&](int done, int total) {
            progress(double(done) / total);
            return true;
        };
        return gp::findMotions(frames.count, frames.frame, options, series, backend_);
    }

    SharedCourse follow(const FrameSeries& frames, const std::function<void(double)>& progress) const {
        Course course{
            given_ ? given_->forFrames(frames.count, frames.size) : measure(frames, progress), moving_, {}, {}};
        course.kept = crops_ ? gp::commonArea(course.motions) : cv::Rect({}, frames.size);
        if (course.kept.empty()) throw std::runtime_error("--crop leaves nothing: no part was seen by all frames");

        const bool isOnReference = reference_ && hasPlace(reference_->georeference);
        course.ground = isOnReference ? reference_->georeference : reference_ ? Tags() : frames.georeference;
        std::vector<std::string> lost;
        moveGeoreference(course.ground, isOnReference ? course.cropping() : course.mapOf(0), lost);

        if (savedMotion_) writeMotions(savedMotion_.path(), course.motions, savedMotion_.replaces());
        if (preview_)
            writePicture(preview_.path(), alignmentSheet(frames, course.motions, backend_), {preview_.replaces()});
        return std::make_shared<Course>(std::move(course));
    }

    bool asVolumes_;
    bool crops_;
    gp::Backend backend_;
    SideFile savedMotion_;
    SideFile preview_;
    Mask mask_;
    gp::AlignOptions options_;
    gp::SeriesOptions series_;
    gp::MoveOptions moving_;
    std::optional<int> channel_;
    std::optional<SavedMotions> given_;
    std::optional<FrameSeries> reference_;
    std::map<fs::path, Group> groups_;
    std::map<fs::path, PlaceInGroup> placeOf_;
};

Operation prepare(const Arguments& arguments) {
    Operation operation;
    const auto alignment = std::make_shared<Alignment>(arguments);
    operation.survey = [alignment](const Survey& file) { return alignment->survey(file); };
    operation.takesAlpha = true;
    operation.uncovers = alignment->uncovers();
    operation.takesVolumes = arguments.has("--volume");
    operation.picksValues = arguments.has("--whole-pixels");
    return operation;
}

}  // namespace

ImageCommand alignCommand() {
    return {"align",
            "Move frames onto a reference, which steadies a movie, a time-lapse or a burst",
            {"gpuproc align stack.tif -o steady.tif",
             "gpuproc align stack.tif -o unbent.tif --model tiles --reference mean",
             "gpuproc align photos -o steady --reference photo.png --model similarity"},
            {{"--model", "MODEL", "shift, rigid, similarity, affine, or tiles for a scene that bends [shift]"},
             {"--reference", "FILE|first|previous|mean", "An image of the same size, or a stack's first frame [first]"},
             {"--channel", "N", "Measure on this one, from 1, and move all [their mean]"},
             {"--mask", "FILE", "Pixels to leave out of the measurement: those painted in FILE"},
             {"--max-shift", "N", "The largest shift along each axis [three quarters of the frame]"},
             {"--volume", nullptr, "Measure whole volumes, which drift along z too"},
             {"--crop", nullptr, "Keep only what all frames saw"},
             {"--border", "replicate|constant", "What fills the uncovered edge: its neighbours or zeros [replicate]"},
             {"--whole-pixels", nullptr, "Take the nearest pixel, so that no value is interpolated"},
             {"--save-motion", "FILE", "Also write the motions as CSV"},
             {"--motion", "FILE", "Apply saved motions instead of measuring"}},
            prepare};
}

}  // namespace app
