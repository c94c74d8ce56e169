// What the row and column kernels are told. They meet in the row spectra: each row's DFT, in a layout that suits both.
#pragma once

#include "spectral/cosine.hpp"
#include "spectral/line_plan.hpp"
#include "spectral/sink.hpp"
#include "spectral/source.hpp"

namespace cv::gpuproc::spectral {

/// An array [plane][slice][group][bin][row of the group]. A block of the row kernel owns a group and so moves one run
/// of memory, while a block of the column kernel finds whole sectors even if it owns only a column or two.
struct RowSpectra {
    Complex<float>* values = nullptr;
    int groupBits = 0;  ///< A group has 2^groupBits rows.
    int groups = 0;     ///< In a slice.
    int pitch = 0;      ///< Bins of a row, with zeros up to a whole tile of columns.

    GPUPROC_HD size_t groupValues() const { return size_t(pitch) << groupBits; }
    GPUPROC_HD size_t sliceValues() const { return groupValues() * groups; }
};

/// A gain in the order of a LinePlan's last pass: [value of a butterfly][butterfly]. Imaginary parts follow the real.
struct TileGain {
    const float* values = nullptr;
    float imaginarySign = 0;  ///< 0 for a real gain, and -1 for a complex one's conjugate.
};

/// A LinePlan with its tables on the GPU.
struct LineTransform {
    LinePlan plan;
    const uint16_t* binSlots = nullptr;  ///< Where each bin is once the line has been transformed.
    /// Only for a padded line: exp(-iπ n² / length), and the spectrum of its conjugate.
    const Complex<float>* chirp = nullptr;
    TileGain chirpGain;
};

struct RowJob {
    LineTransform rows;
    RowSpectra spectra;
    Extent grid;
    int planes = 0;
    bool folds = false;  ///< See spectral/cosine.hpp.
    float scale = 1;     ///< Of an inverse transform.
    int ahead = 0;       ///< A block has L2 fetch the input of the block this many after it.

    GPUPROC_HD unsigned blocks() const { return unsigned(planes) * grid.slices * spectra.groups; }
};

void transformRows(gpu::StreamHandle stream, const RowJob& job, const Source& source);
void restoreRows(gpu::StreamHandle stream, const RowJob& job, const Sink& sink);

/// An inverse transform, a step of spectral/steps.hpp's kind and a forward transform, for rows that have neither
/// padding nor a large radix. GPUPROC_UPDATE from spectral/rows.cuh makes its kernel.
template <class Update>
void updateRows(gpu::StreamHandle stream, const RowJob& job, const Update& update);

enum class ColumnWork {
    Filter,         ///< Forward, `gain` and inverse.
    FilterCosines,  ///< Forward, `cosines` and inverse.
    Forward,        ///< Into `half` if that has data, else in place.
    Inverse,        ///< From `half` if that has data, else in place.
    ArrangeGain,    ///< From the response in `half` to `gain`.
};

/// It serves the slices of a volume too: a column is then a line through all of them.
struct ColumnJob {
    LineTransform columns;
    RowSpectra spectra;
    Extent grid;
    bool alongSlices = false;
    int tiles = 0;   ///< Across a slice, or along slices across a plane.
    int sheets = 0;  ///< Those slices or planes.
    int ahead = 0;

    ColumnWork work = ColumnWork::Filter;
    View half;        ///< A half spectrum in its natural order.
    float scale = 1;  ///< Of the result, except that a filter's is in its gain.
    TileGain gain;
    int gainSheets = 1;  ///< 1 if all planes share the gain.
    CosineGain cosines;

    GPUPROC_HD int runBits() const { return alongSlices ? 0 : spectra.groupBits; }
    GPUPROC_HD int tileValues() const { return columns.plan.paddedLength << columns.plan.lineBits; }
};

void runColumns(gpu::StreamHandle stream, const ColumnJob& job);

}  // namespace cv::gpuproc::spectral
