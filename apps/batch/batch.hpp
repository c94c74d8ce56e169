#pragma once

#include "batch/operation.hpp"

namespace app {

inline constexpr Flag kForce = {"--force", nullptr, "Replace an output that exists"};
inline constexpr Flag kCompression = {"--compression", "METHOD",
                                      "Of TIFF: none, deflate, lzw, zstd, packbits, lzma or group4 [the input's]"};
inline constexpr Flag kStrip = {"--strip", nullptr, "Leave out metadata: profile, EXIF, resolution, georeferencing"};

/// Gives an image command its inputs, its outputs and the other flags of a batch.
Command batchCommand(const ImageCommand& command);

}  // namespace app
