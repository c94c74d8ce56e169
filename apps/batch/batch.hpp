#pragma once

#include "batch/operation.hpp"

namespace app {

inline constexpr Flag kForce = {"--force", nullptr, "Replace an output that exists"};

/// Gives an image command its inputs, its outputs and the other flags of a batch.
Command batchCommand(const ImageCommand& command);

}  // namespace app
