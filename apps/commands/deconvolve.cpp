#include <opencv2/gpuproc/deconvolve.hpp>
#include <opencv2/gpuproc/runtime.hpp>

#include "commands/commands.hpp"
#include "commands/psf_source.hpp"
#include "files/holes.hpp"
#include "files/pending_file.hpp"
#include "files/pixels.hpp"
#include "pictures/display.hpp"

namespace app {
namespace {

using Method = gp::DeconvolveMethod;

double parseBackground(const std::string& value) {
    return lowerCase(value) == "auto" ? gp::BACKGROUND_AUTO : parseNumber(value);
}

gp::DeconvolveOptions readOptions(const Arguments& arguments) {
    using Border = gp::DeconvolveBorder;
    const bool volume = arguments.has("--volume");
    const Choices<Method> methods = {{"tv", Method::TotalVariation},
                                     {"wiener", Method::Wiener},
                                     {"lucy", Method::Lucy},
                                     {"inverse", Method::Inverse}};
    const Choices<Border> borders = {{"unknown", Border::Unknown}, {"wrap", Border::Wrap}};
    gp::DeconvolveOptions options;
    options.accelerate = arguments.has("--accelerate");
    options.background = arguments.get("--background", parseBackground);
    const bool needsLucy = options.accelerate || options.background;
    options.method =
        arguments.choice("--method", methods).value_or(volume || needsLucy ? Method::Lucy : Method::TotalVariation);
    options.border = arguments.choice("--border", borders).value_or(Border::Unknown);
    options.strength = arguments.get("--strength", parseNonNegative);
    options.iterations = arguments.get("--iterations", parseCount);
    options.maximum = arguments.get("--maximum", parsePositive);
    if (volume && options.method == Method::TotalVariation) throw UsageError("--volume needs --method lucy or wiener");
    if (needsLucy && options.method != Method::Lucy)
        throw UsageError("--accelerate and --background need --method lucy");
    if (options.strength >= 0.1 && options.method == Method::Lucy) {
        throw UsageError("--strength must be less than 0.1 for --method lucy; try 0.003");
    }
    return options;
}

std::string asFlagValue(const gp::BlurEstimate& blur) {
    return blur.kind == gp::BlurKind::Motion ? cv::format("motion:%.1f,%.1f", blur.size, blur.angle)
                                             : cv::format("disk:%.1f", blur.size);
}

bool isPhoto(const Task& task) { return task.type->depth == CV_8U && task.image.channels() == 3; }

/// Reports the library's progress as a stretch of the task's.
std::function<bool(int, int)> reporting(const Task& task, double from, double to) {
    if (!task.progress) return {};
    return [&task, from, to](int done, int total) { return task.progress(from + (to - from) * done / total); };
}

FoundPsf findPsf(const Task& task, const cv::Mat& image, const gp::PsfOptions& options) {
    const std::string key = text(task.firstBand, options.region, options.gamma, ' ', options.white.value_or(0));
    if (task.foundPsfs != nullptr && task.foundPsfs->count(key) != 0) return task.foundPsfs->at(key);
    FoundPsf found;
    found.estimate = gp::estimatePsf(image, found.weights, options, task.backend);
    if (task.foundPsfs != nullptr) task.foundPsfs->emplace(key, found);
    return found;
}

class Deconvolution {
public:
    explicit Deconvolution(const Arguments& arguments)
        : options_(readOptions(arguments)),
          gamma_(arguments.get("--gamma", parseGamma)),
          region_(arguments.get("--region", parseRegion).value_or(cv::Rect())),
          memory_(arguments.get("--memory", parseBytes)),
          replace_(arguments.has("--force")) {
        const bool volume = arguments.has("--volume");
        arguments.required("--psf");
        for (const PsfDescription& description : arguments.getAll("--psf", parsePsf)) {
            if (description.kind == PsfDescription::Kind::Auto) {
                if (volume) throw UsageError("--psf auto cannot estimate the blur of a --volume");
                if (arguments.all("--psf").size() > 1) throw UsageError("--psf auto takes no other --psf");
                continue;
            }
            const PsfSource& source = sources_.emplace_back(description);
            if (!volume && source.slices() > 1)
                throw UsageError(text("--psf has ", source.slices(), " pages, which needs --volume"));
        }
        if (arguments.has("--region") && !estimatesPsf()) throw UsageError("--region needs --psf auto");
        if (memory_ && arguments.has("--preview"))
            throw UsageError("--preview needs whole images, and so takes no --memory");
        if (!arguments.has("--save-psf")) return;
        if (arguments.all("IN").size() > 1 || fs::is_directory(arguments.required("IN")))
            throw UsageError("--save-psf takes a single input");
        savedPsf_ = arguments.required("--save-psf");
        formatOf(*savedPsf_);
        if (isSamePlace(*savedPsf_, arguments.required("-o"))) throw UsageError("--save-psf and -o name the same file");
        requireWritable(*savedPsf_, replace_);
    }

    std::optional<double> memory() const { return memory_; }
    bool estimatesPsf() const { return sources_.empty(); }

    Outcome apply(const Task& task) {
        // The library takes NaN for a missing sample.
        const cv::Mat image = withHolesSet(converted(task.image, CV_32F), task.holes, NAN);
        gp::DeconvolveOptions options = optionsFor(task);
        Outcome outcome{cv::Mat()};
        std::vector<gp::VolumePsf> psfs;
        if (estimatesPsf()) {
            psfs.push_back({estimate(task, image, options, outcome)});
        } else {
            psfs = givenPsfs(task, options, outcome.notes);
        }
        savePsf(psfs[0], task, options, outcome.notes);
        if (task.wantsDetail) outcome.detail = psfPanel(psfs[0]);

        const double start = estimatesPsf() ? kEstimatesShare : 0;
        const auto count = static_cast<int>(psfs.size());
        std::vector<cv::Mat> results(count);
        for (int index = 0; index < count; ++index) {
            options.psfSlices = psfs[index].slices;
            options.progress =
                reporting(task, start + (1 - start) * index / count, start + (1 - start) * (index + 1) / count);
            if (const VolumeOnDisk* volume = task.volume) {
                if (count > 1)
                    throw std::runtime_error("--memory takes a PSF for each colour only if they are channels");
                gp::deconvolveTiles(volume->size, image.type(), volume->read, volume->write, psfs[0].weights, options,
                                    task.backend);
            } else {
                gp::deconvolve(count == 1 ? image : selectBands(image, {index, index + 1}), results[index],
                               psfs[index].weights, options, task.backend);
            }
        }
        outcome.image = merged(results);
        outcome.backend = gp::lastBackend();
        // Gathered light makes peaks many times as bright. In a photo those are lamps, which stay white.
        const bool gathersLight = options.method == Method::Lucy || task.slices > 1;
        if (gathersLight && options.gamma == gp::GAMMA_LINEAR && !isPhoto(task) &&
            options.maximum.value_or(HUGE_VAL) > task.type->most)
            outcome.range = Outcome::Range::Peaks;
        return outcome;
    }

private:
    static constexpr double kEstimatesShare = 0.4;

    gp::DeconvolveOptions optionsFor(const Task& task) const {
        gp::DeconvolveOptions options = options_;
        options.slices = task.slices;
        const double usual = estimatesPsf() && task.type->depth == CV_8U ? gp::GAMMA_AUTO : gp::GAMMA_LINEAR;
        options.gamma = gamma_.value_or(estimatesPsf() ? usual : sources_[0].settings().gamma.value_or(usual));
        if (!estimatesPsf()) options.psfUncertainty = sources_[0].settings().uncertainty;
        const double white = task.ownWhite.value_or(task.type->white());
        if (task.type->kind != SampleType::Float) options.white = std::min(white, options.maximum.value_or(white));
        if (!memory_) return options;

        // The program itself, and the copies of a page, or of some of its rows, on their way from file to file.
        constexpr double kProgram = 96 << 20;
        constexpr double kCopies = 5;
        const double held = kProgram + kCopies * sizeof(float) * double(task.image.total()) * task.dataBands;
        if (*memory_ <= held) {
            throw std::runtime_error(text("--memory is too little: the program and the ", sizeText(task.image.size()),
                                          " pixels that are read at a time take ", cvCeil(held / (1 << 20)),
                                          "M before any work"));
        }
        options.memoryLimit = size_t(*memory_ - held);
        return options;
    }

    /// It also settles the options' gamma and uncertainty.
    cv::Mat estimate(const Task& task, const cv::Mat& image, gp::DeconvolveOptions& options, Outcome& outcome) const {
        const auto [psf, found] =
            findPsf(task, image, {region_, options.gamma, options.white, reporting(task, 0, kEstimatesShare)});
        if (!found.isReliable()) {
            const char* reason = found.seemsSharp ? "the image seems sharp" : "the blur could not be found";
            throw std::runtime_error(
                cv::format("%s (confidence %.2f); give --psf, or a --region in which all is blurred alike", reason,
                           found.confidence));
        }
        const std::string name = found.shape ? asFlagValue(*found.shape) : "free-form, " + sizeText(psf.size());
        const cv::Rect area = found.region;
        outcome.facts.add("psf", name).add("confidence", found.confidence);
        outcome.facts.add("region",
                          std::vector<double>{1.0 * area.x, 1.0 * area.y, 1.0 * area.width, 1.0 * area.height});
        std::string line = cv::format("PSF %s, confidence %.2f", name.c_str(), found.confidence);
        if (options.gamma == gp::GAMMA_AUTO) {
            const bool isSrgb = found.gamma == gp::GAMMA_SRGB;
            outcome.facts.add("gamma", std::string(isSrgb ? "srgb" : "linear"));
            line += text("; decoded as ", isSrgb ? "sRGB" : "linear", ", which --gamma changes");
        }
        outcome.results.push_back(line);
        options.gamma = found.gamma;
        options.psfUncertainty = found.uncertainty;
        return psf;
    }

    /// One for the task, or one for each of its colours.
    std::vector<gp::VolumePsf> givenPsfs(const Task& task, const gp::DeconvolveOptions& options, Notes& notes) {
        const int channels = task.place.channels * task.dataBands;
        const bool isShared = sources_.size() == 1;
        if (!isShared && sources_.size() != size_t(channels)) {
            throw std::runtime_error(
                text("--psf is given ", sources_.size(), " times, and the file has ", counted(channels, "channel")));
        }
        const int first = isShared ? 0 : task.place.channel * task.dataBands + task.firstBand;
        const cv::Size whole = task.volume != nullptr ? task.volume->size : task.image.size();
        const cv::Point3i stack(whole.width, whole.height / task.slices, task.slices);
        if (!gamma_ && options.gamma != gp::GAMMA_LINEAR)
            notes.add("the image was decoded by the gamma that the PSF's file states, which --gamma changes");
        std::vector<gp::VolumePsf> psfs;
        for (int index = first; index < first + (isShared ? 1 : task.image.channels()); ++index) {
            psfs.push_back(sources_[index].psfForStack(task.place.voxel, stack, options.memoryLimit));
            notes.add(sources_[index].notes());
            if (memory_ && sources_[index].isWidefield() && psfs.back().slices < 2 * task.slices - 1) {
                notes.add(text("the PSF has ", psfs.back().slices, " slices; with more --memory it may reach further"));
            }
            if (task.slices > 1 && psfs.back().slices == 1) {
                notes.add(
                    "warning: the PSF is flat, so no light moves between slices; for a volume give "
                    "gaussian:SIGMA_XY,SIGMA_Z, widefield:, confocal: or bead:");
            }
        }
        return psfs;
    }

    void savePsf(const gp::VolumePsf& psf, const Task& task, const gp::DeconvolveOptions& options, Notes& notes) {
        if (!savedPsf_) return;
        if (std::exchange(hasSaved_, true)) return notes.add("--save-psf has only the PSF of the first page and band");
        const auto voxel = task.place.voxel || estimatesPsf() ? task.place.voxel : sources_[0].voxel();
        const auto gamma = options.gamma == gp::GAMMA_LINEAR ? std::nullopt : std::optional(options.gamma);
        notes.add(writePsf(*savedPsf_, psf, voxel, {gamma, options.psfUncertainty}, replace_),
                  savedPsf_->string() + ": ");
    }

    static Panel psfPanel(const gp::VolumePsf& psf) {
        const cv::Mat view = psf.slices > 1 ? project(converted(psf.weights, CV_32F), psf.slices).side : psf.weights;
        return {(psf.slices > 1 ? "PSF from the side, " : "PSF, ") + sizeText(view.size()),
                toPicture(view, {0, cv::norm(view, cv::NORM_INF)})};
    }

    gp::DeconvolveOptions options_;
    std::optional<double> gamma_;
    cv::Rect region_;
    std::optional<double> memory_;
    bool replace_;
    std::vector<PsfSource> sources_;  // none for "auto"
    std::optional<fs::path> savedPsf_;
    bool hasSaved_ = false;
};

Operation prepare(const Arguments& arguments) {
    const auto work = std::make_shared<Deconvolution>(arguments);
    Operation operation{[work](const Task& task) { return work->apply(task); }};
    operation.takesVolumes = arguments.has("--volume");
    operation.voxel = arguments.get("--voxel", parseVoxel);
    operation.memory = work->memory();
    operation.streams = operation.memory && !work->estimatesPsf();  // which looks at the whole page
    return operation;
}

}  // namespace

ImageCommand deconvolveCommand() {
    return {"deconvolve",
            "Undo blur, given its point spread function (PSF) or by finding it",
            {"gpuproc deconvolve shaken.jpg -o sharp.jpg --psf auto",
             "gpuproc deconvolve photo.png -o sharp.png --psf motion:15,30",
             "gpuproc deconvolve stack.tif -o restored.tif --volume --accelerate --voxel 200,200,600 --psf "
             "widefield:na=1.4,wavelength=520,index=1.515"},
            {{"--psf", "PSF", "auto, or as for the psf command; repeat it to give each channel its own",
              /*repeatable=*/true},
             {"--region", "X,Y,W,H", "Where --psf auto looks [the part with most edges]"},
             {"--save-psf", "FILE", "Also write the PSF"},
             {"--gamma", "linear|srgb|NUMBER",
              "How values encode light [a saved PSF's; --psf auto chooses for 8 bits; else linear]"},
             {"--method", "METHOD", "tv, wiener, lucy or inverse [tv; lucy for a volume]"},
             {"--strength", "X", "More is smoother [chosen from the image's noise; 0 for lucy]"},
             {"--iterations", "N", "[50 for tv, 30 for lucy]"},
             {"--accelerate", nullptr, "Lucy goes as far in 50 iterations as otherwise in 350"},
             {"--background", "VALUE|auto", "For lucy, the value of no light, such as the camera's offset"},
             {"--border", "unknown|wrap", "What lies outside the frame [unknown]"},
             {"--volume", nullptr, "Work in 3-D, on the slices of each channel and time point"},
             kVoxel,
             {"--memory", "AMOUNT", "Stay within this much, such as 4G, by tiles and scratch files beside the output"},
             {"--maximum", "VALUE", "Cap the result, as at 4095 for a 12-bit sensor"}},
            prepare};
}

}  // namespace app
