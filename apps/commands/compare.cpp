#include "commands/commands.hpp"
#include "files/reader.hpp"
#include "pictures/difference.hpp"
#include "program/console.hpp"

namespace app {
namespace {

std::string shapeText(const cv::Mat& page) {
    return text(sizeText(page.size()), " with ", counted(page.channels(), "channel"));
}

Difference compareFiles(const std::string& nameA, const std::string& nameB) {
    ImageReader a = namingFile(nameA, [&] { return ImageReader(nameA); });
    ImageReader b = namingFile(nameB, [&] { return ImageReader(nameB); });
    const auto requireSame = [&](const std::string& ofA, const std::string& ofB) {
        if (ofA != ofB) throw std::runtime_error(text("cannot compare ", nameA, ", ", ofA, ", to ", nameB, ", ", ofB));
    };
    requireSame(counted(a.pageCount(), "page"), counted(b.pageCount(), "page"));
    Difference difference;
    for (int page = 0; page < a.pageCount(); ++page) {
        const cv::Mat pageA = namingFile(nameA, [&] { return a.read(); });
        const cv::Mat pageB = namingFile(nameB, [&] { return b.read(); });
        requireSame(shapeText(pageA), shapeText(pageB));
        if (page == 0 && pageA.depth() != pageB.depth()) {
            printMessage(text("the depths are ", depthText(pageA.depth()), " and ", depthText(pageB.depth()),
                              "; values are compared as they are"));
        }
        difference.add(pageA, pageB);
    }
    return difference;
}

int run(const Arguments& arguments) {
    const std::string a = arguments.required("A");
    const std::string b = arguments.required("B");
    const Difference difference = compareFiles(a, b);
    if (arguments.has("--json")) {
        Json json;
        json.add("a", a).add("b", b).add("identical", difference.differing() == 0);
        json.add("largest_difference", difference.largest()).add("differing_share", difference.differingShare());
        json.add("differing_values", difference.differing()).add("values", difference.values());
        printResult(json.add("psnr", difference.psnr()).add("peak", difference.peak()).line());
        return kDone;
    }
    printResult(text("largest difference: ", difference.largest()));
    printResult(cv::format("differing values: %.4g%% (%zu of %zu)", 100 * difference.differingShare(),
                           difference.differing(), difference.values()));
    printResult(cv::format("PSNR: %.2f dB (peak %g)", difference.psnr(), difference.peak()));
    return kDone;
}

}  // namespace

Command compareCommand() {
    return {"compare",
            "Print the largest difference, the share of differing values and the PSNR of two images",
            {"gpuproc compare photo.png copy.png"},
            {{"A", "", "The reference"}, {"B", "", "An image with the same size, channels and pages"}},
            run};
}

}  // namespace app
