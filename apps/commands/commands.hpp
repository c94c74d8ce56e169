#pragma once

#include "batch/operation.hpp"

namespace app {

ImageCommand resizeCommand();
ImageCommand filterCommand();
ImageCommand destripeCommand();
ImageCommand spectrumCommand();
ImageCommand walshCommand();
ImageCommand deconvolveCommand();
ImageCommand convolveCommand();
ImageCommand alignCommand();
Command matchCommand();
Command psfCommand();
Command circulantCommand();
Command runningDftCommand();
Command compareCommand();
Command infoCommand();

}  // namespace app
