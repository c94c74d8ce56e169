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

/// Puts each show's result below what it started from.
cv::Mat beforeAndAfter(const std::vector<Show>& shows, int columns) {
    const size_t rows = 2 * ((shows.size() + columns - 1) / columns);
    std::vector<Panel> panels(rows * columns);
    for (size_t i = 0; i < shows.size(); ++i) {
        const size_t above = i / columns * 2 * columns + i % columns;
        panels[above] = shows[i].panels.front();
        panels[above + columns] = shows[i].panels.back();
    }
    return makeSheet(panels, columns, kPanelBox);
}

/// Fits an image into a panel, but stretches a side that would be too short for some operation.
cv::Mat atPanelSize(const cv::Mat& image) {
    constexpr int kLeastSide = 64;
    const cv::Size fitted = fitInto(image.size(), kPanelBox);
    return scaledTo(image, {std::max(fitted.width, kLeastSide), std::max(fitted.height, kLeastSide)});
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
    const cv::Mat truth = atPanelSize(original);
    const std::vector<Show> tasks = showTasks(original, truth, backend);
    std::vector<Show> shows = showOperations(original, truth, backend);
    shows.insert(shows.begin(), tasks.begin(), tasks.end());
    for (const Show& show : shows) {
        printResult(cv::format("  %-12s ran on %-4s  %s -> %s", show.name, backendName(show.backend),
                               show.panels.front().label.c_str(), show.panels.back().label.c_str()));
    }
    writer.write(0, imageOfPicture(beforeAndAfter(shows, 4)));
    writer.commit();
    printResult("Before and after: " + fs::absolute(output).string());

    if (arguments.has("--parts")) {
        const fs::path folder = arguments.required("--parts");
        fs::create_directories(folder);
        writePicture(folder / "scene.png", original, writing);
        writePicture(folder / "demo.png", beforeAndAfter(tasks, static_cast<int>(tasks.size())), writing);
        for (const Show& show : shows) {
            writePicture(folder / text(show.name, ".png"),
                         makeSheet(show.panels, static_cast<int>(show.panels.size()), kPanelBox), writing);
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
