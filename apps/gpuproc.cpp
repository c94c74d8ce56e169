#include "batch/batch.hpp"
#include "commands/commands.hpp"

namespace {

app::Command asCommand(const app::ImageCommand& command) { return app::batchCommand(command); }
app::Command asCommand(app::Command command) { return command; }

}  // namespace

int main(int argc, char** argv) {
    using namespace app;
    const Command program = {
        "gpuproc",
        "Resizes, warps, filters, transforms and deconvolves images, on an NVIDIA GPU or on the CPU",
        {"gpuproc resize photos -o small --size 640x --interpolation area", "gpuproc filter --help"},
        {},
        [](const Arguments&) -> int { throw UsageError("a subcommand is required; see --help"); }};
#define GPUPROC_MAKE(Kind, function) asCommand(function()),
    return runProgram(argc, argv, program, {GPUPROC_COMMANDS(GPUPROC_MAKE)});
}
