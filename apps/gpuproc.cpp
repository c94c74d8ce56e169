#include "batch/batch.hpp"
#include "commands/commands.hpp"

int main(int argc, char** argv) {
    using namespace app;
    const Command program = {"gpuproc",
                             "Resizes, filters, transforms and deconvolves images, on an NVIDIA GPU or on the CPU",
                             {"gpuproc resize photos -o small --size 640x", "gpuproc filter --help"},
                             {},
                             [](const Arguments&) -> int { throw UsageError("a subcommand is required; see --help"); }};
    return runProgram(argc, argv, program,
                      {batchCommand(resizeCommand()), batchCommand(filterCommand()), batchCommand(destripeCommand()),
                       batchCommand(spectrumCommand()), batchCommand(walshCommand()), batchCommand(deconvolveCommand()),
                       batchCommand(convolveCommand()), batchCommand(alignCommand()), matchCommand(), psfCommand(),
                       circulantCommand(), runningDftCommand(), compareCommand(), infoCommand()});
}
