#pragma once

#include "batch/operation.hpp"

namespace app {

ImageCommand resizeCommand();
ImageCommand filterCommand();
ImageCommand destripeCommand();
ImageCommand spectrumCommand();
ImageCommand walshCommand();
ImageCommand deconvolveCommand();
Command circulantCommand();
Command runningDftCommand();
Command compareCommand();
Command infoCommand();

}  // namespace app
