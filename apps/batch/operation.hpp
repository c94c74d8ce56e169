// What an image command is to the batch runner and to the viewer: a function from some bands of a page to a result.
// The runner (apply.hpp) sees to all else that a file means: further bands, alpha, palettes, holes and sample types.
#pragma once

#include <map>

#include <opencv2/gpuproc/deconvolve.hpp>

#include "files/formats.hpp"
#include "files/gaps.hpp"
#include "files/reader.hpp"
#include "pictures/sheet.hpp"
#include "program/command.hpp"
#include "text/json.hpp"

namespace app {

struct FoundPsf {
    cv::Mat weights;
    gp::PsfEstimate estimate;
};
/// The PSFs that were estimated from one page, under the settings that they depend on.
using FoundPsfs = std::map<std::string, FoundPsf>;

/// How a page is to be treated, besides the command's own flags.
struct Request {
    int slices = 1;  ///< Of a volume, one below the other.
    gp::Backend backend = gp::Backend::Auto;
    const SampleType* outputType = nullptr;  ///< What --depth asks for, if anything. The runner converts to it.
    bool rescale = false;
    const Format* format = nullptr;  ///< Of the output.
    bool wantsDetail = false;
    /// May be empty. It gets the share that is done, and returns false to cancel.
    std::function<bool(double)> progress = {};
    Place place = {};                ///< Of the page in its file.
    int page = 0;                    ///< Its index there; of a volume, the first slice's.
    FoundPsfs* foundPsfs = nullptr;  ///< For a caller that tries many settings on the same page.
};

/// A page or volume of floats on disk, with NaN at its holes, and room for the result.
struct VolumeOnDisk {
    cv::Size size;  ///< Of all slices, one below the other.
    gp::TileAccess read;
    gp::TileAccess write;
};

struct Task : Request {
    /// The three colours or one other band; with Operation::takesAlpha, up to four of any kind. Holes are filled.
    cv::Mat image;
    cv::Mat holes;  ///< Where they were: the samples that have no weight, by the rule of files/gaps.hpp.
    const SampleType* type = nullptr;
    cv::Mat opacity = {};               ///< How much the other samples weigh, if that differs.
    std::optional<int> alphaBand = {};  ///< Of `image`.
    bool hasAlpha = false;              ///< Whether the page has, if only among other bands.
    bool isPremultiplied = false;
    bool hasNoData = false;  ///< Whether the page has a value for Outcome::holes, even if no sample has it.
    std::optional<double> ownWhite = {};  ///< As in Samples.
    int firstBand = 0;
    int dataBands = 1;       ///< Of the page, without alpha.
    Settings settings = {};  ///< What the command that wrote the input stored with it.
    /// If set, `image` is only some rows of it, and the Outcome needs no pixels.
    const VolumeOnDisk* volume = nullptr;

    /// Returns the image as it is if the frequency operations take its depth, and else as floats.
    cv::Mat filterable() const;

    /// Returns the plain average of `image`, given as `result`, with holes and opacity weighed in.
    cv::Mat reweighed(const cv::Mat& result, const Average& average, WhereNoneCounts none) const;
};

struct Outcome {
    enum class Kind {
        Picture,    ///< It shows what the input shows, and has its holes.
        Transform,  ///< Coefficients, or the image from them. Metadata goes there and back, but holes do not.
        Chart,      ///< It is for looking at, and has neither.
    };

    /// Where a picture's values lie. Beyond the input's range they are floats, if the format holds those.
    enum class Range {
        Input,   ///< Within it, but for some overshoot.
        Signed,  ///< Around zero. Other formats get mid-grey for zero.
        Peaks,   ///< Far above it, where light was gathered.
    };

    /// Call this straight after the library. Give floats where values may leave the range, so that the runner can
    /// report what it clips.
    explicit Outcome(cv::Mat image);

    cv::Mat image;
    gp::Backend backend;
    Kind kind = Kind::Picture;
    Range range = Range::Input;
    const SampleType* type = nullptr;  ///< What the file gets unless --depth says otherwise. Null is the input's.
    bool inInputUnits = true;          ///< Whether the input's black and white suit it too.
    PixelMap map;                      ///< Where the pixels went.
    Tags ground;                       ///< If the input is a map, and this places one: the result's place instead.
    cv::Mat holes;                     ///< Where the task's holes went, if the pixels moved.
    Settings settings;                 ///< Stored with the result, in the place of the input's.
    Json facts;
    std::vector<std::string> results;  ///< The same for people, on standard output.
    Notes notes;                       ///< For standard error.
    Panel detail;                      ///< What was applied, such as the mask or the PSF, if the task wants it.
};

/// A file that is about to be worked on.
struct Survey {
    const fs::path& path;
    ImageReader& reader;
    Notes& notes;
    std::function<void(double)> progress;  ///< It gets the share of the survey that is done.
};

struct Operation {
    using Apply = std::function<Outcome(const Task&)>;

    Apply apply;
    /// For work on a page that depends on the others: it looks at a whole file, and gives `apply` for that file. It
    /// also sees to --preview.
    std::function<Apply(const Survey&)> survey = {};
    bool takesVolumes = false;  ///< It gets all slices of a channel and time point at once.
    bool takesAlpha = false;    ///< As a band like any other. Else alpha is copied, and hides what is under it.
    bool picksValues = false;   ///< It makes no new values, so it can work on a palette's numbers.
    bool uncovers = false;      ///< Its result has pixels beyond the input, for which a map needs a no-data value.
    const char* extension = nullptr;        ///< Of files written to a folder. Null keeps each input's.
    std::optional<cv::Point3d> voxel = {};  ///< Takes the place of each file's, in the result too.
    /// The bytes that the process may use, which makes it take one file at a time.
    std::optional<double> memory = {};
    bool streams = false;  ///< It takes each page or volume as a VolumeOnDisk. This needs `memory`.
};

struct ImageCommand {
    const char* name;
    const char* summary;
    std::vector<const char*> examples;
    std::vector<Flag> flags;  ///< Besides those of every batch.
    Operation (*prepare)(const Arguments&);
};

}  // namespace app
