// What an image command is to the batch runner and to the viewer: a function from one page to one result.
#pragma once

#include "files/formats.hpp"
#include "pictures/sheet.hpp"
#include "program/command.hpp"
#include "text/json.hpp"

namespace app {

struct Task {
    cv::Mat image;
    int slices = 1;  ///< Of a volume, one below the other.
    gp::Backend backend = gp::Backend::Auto;
    std::optional<int> depth = {};   ///< What --depth asks for. The runner converts the result to it.
    const Format* format = nullptr;  ///< Of the output.
    bool wantsDetail = false;
    /// May be empty. It gets the share that is done, and returns false to cancel.
    std::function<bool(double)> progress = {};

    /// Returns the image as it is if the frequency operations can keep its depth. Else, and where --depth is given,
    /// it returns floats, so that the result is rounded only once.
    cv::Mat filterable() const;
};

struct Outcome {
    /// `depth` is what the file gets unless --depth says otherwise. Call this straight after the library.
    Outcome(cv::Mat image, int depth);

    cv::Mat image;
    int depth;
    gp::Backend backend;
    bool inInputUnits = true;  ///< Whether the input's black and white suit it too.
    Json facts;
    std::vector<std::string> results;  ///< The same for people, on standard output.
    std::vector<std::string> notes;    ///< For standard error.
    Panel detail;                      ///< What was applied, such as the mask or the PSF, if the task wants it.
};

struct Operation {
    std::function<Outcome(const Task&)> apply;
    bool takesVolumes = false;        ///< It gets all pages at once.
    const char* extension = nullptr;  ///< Of files written to a folder. Null keeps each input's.
};

struct ImageCommand {
    const char* name;
    const char* summary;
    std::vector<const char*> examples;
    std::vector<Flag> flags;  ///< Besides those of every batch.
    Operation (*prepare)(const Arguments&);
};

/// Returns the result as it would be written, as a picture on the same scale as the input's.
cv::Mat resultPicture(const cv::Mat& input, const Outcome& outcome);

}  // namespace app
