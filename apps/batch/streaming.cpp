#include "batch/streaming.hpp"

#include <deque>

#include "files/holes.hpp"
#include "files/pixels.hpp"

namespace app {
namespace {

/// Slices of one size, as raw rows in a file.
class ScratchVolume {
public:
    ScratchVolume(const fs::path& beside, cv::Size slice) : file_(beside, true), slice_(slice) {}

    void write(int slice, cv::Rect area, const cv::Mat& pixels) const {
        for (int y = 0; y < area.height; ++y)
            file_.write({pixels.ptr<char>(y), area.width * pixels.elemSize()},
                        indexOf(slice, area, y) * pixels.elemSize());
    }

    void read(int slice, cv::Rect area, cv::Mat& pixels) const {
        for (int y = 0; y < area.height; ++y)
            file_.read(pixels.ptr<char>(y), area.width * pixels.elemSize(),
                       indexOf(slice, area, y) * pixels.elemSize());
    }

private:
    uint64_t indexOf(int slice, cv::Rect area, int y) const {
        return (uint64_t(slice) * slice_.height + area.y + y) * slice_.width + area.x;
    }

    PendingFile file_;
    cv::Size slice_;
};

/// The bands that the operation takes together.
struct Group {
    Group(const Task& first, const fs::path& output)
        : task(first), input(output, first.image.size()), result(output, first.image.size()) {}

    Task task;
    ScratchVolume input;
    ScratchVolume result;
    std::optional<Outcome> outcome;
};

}  // namespace

Applied applyThroughDisk(const Operation& operation, const Request& request, Clipping& clipping, const fs::path& output,
                         const std::function<Image(int slice)>& read,
                         const std::function<void(int slice, const Image&)>& write) {
    std::deque<Group> groups;
    Request ofSlice = request;
    ofSlice.slices = 1;
    ofSlice.progress = {};
    // The runner splits a slice into the same groups each time, and calls `visit` for one after the other.
    const auto applyToSlice = [&](int slice, Clipping& counts, const auto& visit) {
        Operation stepping = operation;
        size_t group = 0;
        stepping.apply = [&](const Task& task) { return visit(task, group++); };
        return applyOperation(stepping, read(slice), ofSlice, counts);
    };

    for (int slice = 0; slice < request.slices; ++slice) {
        Clipping ignored;
        applyToSlice(slice, ignored, [&](const Task& task, size_t group) {
            if (slice == 0) groups.emplace_back(task, output);
            if (group >= groups.size() || task.image.size() != groups[group].task.image.size() ||
                task.image.type() != groups[group].task.image.type()) {
                throw std::runtime_error(text("slice ", slice + 1, " differs in size or type from the first"));
            }
            groups[group].input.write(slice, {{}, task.image.size()},
                                      withHolesSet(converted(task.image, CV_32F), task.holes, NAN));
            return Outcome(task.image);
        });
    }

    for (size_t index = 0; index < groups.size(); ++index) {
        Group& group = groups[index];
        Task task = group.task;
        const VolumeOnDisk volume{
            {task.image.cols, task.image.rows * request.slices},
            [&](int slice, cv::Rect area, cv::Mat& pixels) { group.input.read(slice, area, pixels); },
            [&](int slice, cv::Rect area, cv::Mat& pixels) { group.result.write(slice, area, pixels); }};
        task.volume = &volume;
        task.slices = request.slices;
        if (request.progress)
            task.progress = [&](double share) {
                return request.progress((double(index) + share) / double(groups.size()));
            };
        group.outcome = operation.apply(task);
    }

    for (int slice = 0;; ++slice) {
        Applied applied = applyToSlice(slice, clipping, [&](const Task& task, size_t group) {
            Outcome outcome = *groups[group].outcome;
            outcome.image = cv::Mat(task.image.size(), CV_32FC(task.image.channels()));
            groups[group].result.read(slice, {{}, task.image.size()}, outcome.image);
            return outcome;
        });
        write(slice, applied.image);
        if (slice + 1 == request.slices) return applied;
    }
}

}  // namespace app
