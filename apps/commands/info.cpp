#include <opencv2/gpuproc/runtime.hpp>

#include "commands/commands.hpp"
#include "program/console.hpp"

namespace app {
namespace {

void printJson(const gp::CudaInfo& cuda) {
    Json json;
    json.add("version", gp::version()).add("opencv", cv::getVersionString()).add("cpu_threads", cv::getNumThreads());
    json.add("cuda_usable", cuda.usable).add("reason", cuda.reason).add("devices", cuda.deviceCount);
    json.add("device", cuda.deviceName).add("compute_capability", cuda.computeCapability);
    json.add("total_bytes", cuda.totalBytes).add("free_bytes", cuda.freeBytes).add("driver", cuda.driverVersion);
    printResult(json.add("runtime", cuda.runtimeVersion).add("cufft", cuda.cufftVersion).line());
}

void printText(const gp::CudaInfo& cuda) {
    const auto row = [](const char* label, const std::string& value) {
        if (!value.empty()) printResult(cv::format("%-13s %s", label, value.c_str()));
    };
    row("gpuproc", gp::version());
    row("OpenCV", cv::getVersionString());
    row("CPU", counted(cv::getNumThreads(), "thread"));
    row("CUDA", cuda.usable ? "usable" : "unusable: " + cuda.reason);
    if (cuda.usable) {
        row("GPU", text(cuda.deviceName, ", compute capability ", cuda.computeCapability, " (",
                        counted(cuda.deviceCount, "device"), " in all)"));
        row("GPU memory", text(cuda.freeBytes >> 20, " of ", cuda.totalBytes >> 20, " MiB free"));
    }
    row("CUDA driver", cuda.driverVersion);
    row("CUDA runtime", cuda.runtimeVersion);
    row("cuFFT", cuda.cufftVersion);
}

int run(const Arguments& arguments) {
    arguments.has("--json") ? printJson(gp::cudaInfo()) : printText(gp::cudaInfo());
    requireUsable(arguments.backend());
    return kDone;
}

}  // namespace

Command infoCommand() {
    return {"info", "Print the versions, and the GPU or why CUDA is unusable", {"gpuproc info"}, {}, run};
}

}  // namespace app
