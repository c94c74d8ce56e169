#include <opencv2/gpuproc/runtime.hpp>

#include "batch/batch.hpp"
#include "demo/scene.hpp"
#include "demo/shows.hpp"
#include "files/reader.hpp"
#include "files/writer.hpp"
#include "pictures/display.hpp"
#include "program/console.hpp"

namespace app {
namespace {

constexpr int kColumns = 5;
constexpr int kShowsInSummary = 4;

/// Puts each show's result below what it started from.
cv::Mat beforeAndAfter(const std::vector<Show>& shows, size_t count, int columns, cv::Size box) {
    std::vector<Panel> panels;
    for (size_t first = 0; first < count; first += columns) {
        for (size_t i = first; i < first + columns; ++i)
            panels.push_back(i < count ? shows[i].panels.front() : Panel());
        for (size_t i = first; i < first + columns; ++i) panels.push_back(i < count ? shows[i].panels.back() : Panel());
    }
    return makeSheet(panels, columns, box);
}

cv::Mat readPicture(const fs::path& path) {
    const cv::Mat image = shownPixels(namingFile(path, [&] { return ImageReader(path).read(); }));
    return toPicture(image, levelsOf(image));
}

int demo(const Arguments& arguments) {
    const fs::path output = arguments.required("-o");
    const WriteOptions writing{arguments.has("--force"), {}};
    ImageWriter writer(output, Layout::plain(1), writing);
    gp::Backend backend = arguments.backend();
    requireUsable(backend);
    if (backend == gp::Backend::Auto) backend = gp::cudaUsable() ? gp::Backend::Cuda : gp::Backend::Cpu;
    const cv::Mat original = arguments.has("IMAGE") ? readPicture(arguments.required("IMAGE")) : paintScene();

    const gp::CudaInfo cuda = gp::cudaInfo();
    printResult(cuda.usable ? "GPU: " + cuda.deviceName : "No usable GPU: " + cuda.reason);
    const std::vector<Show> shows = runShows(original, backend);
    for (const Show& show : shows) {
        printResult(cv::format("  %-12s ran on %-4s  %s -> %s", show.name, backendName(show.backend),
                               show.panels.front().label.c_str(), show.panels.back().label.c_str()));
    }
    const cv::Size box(400, std::max(fitInto(original.size(), {400, 300}).height, 64));
    writer.write(0, imageOfPicture(beforeAndAfter(shows, shows.size(), kColumns, box)));
    writer.commit();
    printResult("Before and after: " + fs::absolute(output).string());

    if (arguments.has("--parts")) {
        const fs::path folder = arguments.required("--parts");
        fs::create_directories(folder);
        writePicture(folder / "scene.png", original, writing);
        writePicture(folder / "demo.png", beforeAndAfter(shows, kShowsInSummary, kShowsInSummary, box), writing);
        for (const Show& show : shows) {
            writePicture(folder / text(show.name, ".png"),
                         makeSheet(show.panels, static_cast<int>(show.panels.size()), box), writing);
        }
    }
    return kDone;
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
    return app::runProgram(argc, argv,
                           {"gpuproc-demo",
                            "Runs every operation, on the GPU if one is usable, and writes a before-and-after picture",
                            {"gpuproc-demo photo.png -o demo.png"},
                            {{"IMAGE", "", "The image to work on [a painted scene]"},
                             {"-o", "OUT", "The picture to write"},
                             {"--parts", "FOLDER", "Also write a picture of each operation there"},
                             app::kForce},
                            app::demo});
}
