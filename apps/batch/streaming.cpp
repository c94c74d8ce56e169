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
    Group(Task first, cv::Size slice, const fs::path& output)
        : task(std::move(first)), input(output, slice), result(output, slice) {}

    Task task;
    ScratchVolume input;
    ScratchVolume result;
    std::optional<Outcome> outcome;
};

std::runtime_error differing(int slice) {
    return std::runtime_error(text("slice ", slice + 1, " differs in size or type from the first"));
}

}  // namespace

Applied applyThroughDisk(const Operation& operation, const Request& request, Clipping& clipping, const fs::path& output,
                         const std::function<Image(int slice, int top)>& read,
                         const std::function<void(int slice, const Image&)>& write) {
    std::deque<Group> groups;
    Request ofSlice = request;
    ofSlice.slices = 1;
    ofSlice.progress = {};
    cv::Size sliceSize;
    // The runner splits each portion into the same groups of bands, and `visit` gets one after the other.
    const auto applyToPortions = [&](Clipping& counts, const auto& visit, const auto& take) {
        for (int slice = 0, top = 0;;) {
            Image portion = read(slice, top);
            if (sliceSize.empty()) sliceSize = portion.pageSize();
            if (portion.pageSize() != sliceSize) throw differing(slice);
            const cv::Rect area({0, top}, portion.pixels.size());
            Operation stepping = operation;
            size_t group = 0;
            stepping.apply = [&](const Task& task) { return visit(task, group++, slice, area); };
            Applied applied = applyOperation(stepping, std::move(portion), ofSlice, counts);
            take(slice, applied.image);
            top = area.br().y % sliceSize.height;
            if (top == 0 && ++slice == request.slices) return applied;
        }
    };

    Clipping ignored;
    const auto save = [&](const Task& task, size_t group, int slice, cv::Rect area) {
        if (slice == 0 && area.y == 0) groups.emplace_back(task, sliceSize, output);
        if (group >= groups.size() || task.image.type() != groups[group].task.image.type()) throw differing(slice);
        groups[group].input.write(slice, area, withHolesSet(converted(task.image, CV_32F), task.holes, NAN));
        return Outcome(task.image);
    };
    applyToPortions(ignored, save, [](int /*slice*/, const Image& /*portion*/) {});

    for (size_t index = 0; index < groups.size(); ++index) {
        Group& group = groups[index];
        Task task = group.task;
        const VolumeOnDisk volume{
            {sliceSize.width, sliceSize.height * request.slices},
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

    const auto restore = [&](const Task& task, size_t group, int slice, cv::Rect area) {
        Outcome outcome = *groups[group].outcome;
        outcome.image = cv::Mat(area.size(), CV_32FC(task.image.channels()));
        groups[group].result.read(slice, area, outcome.image);
        return outcome;
    };
    return applyToPortions(clipping, restore, write);
}

}  // namespace app
