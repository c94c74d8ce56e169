#include "deconvolve/solver.hpp"

#include "spectral/cached_fft.hpp"

namespace cv::gpuproc::deconvolution {
namespace {

spectral::Shape shapeOf(const Extent& extent, int batch) { return {extent.width, extent.height, extent.slices, batch}; }

/// The mean squared distance of a PSF's weight from its centroid.
double spreadOf(const Problem& problem) {
    Vec3d first;
    double second = 0;
    double total = 0;
    for (int row = 0; row < problem.psf.rows; ++row) {
        const int slice = row / problem.psfSize.height;
        for (int x = 0; x < problem.psf.cols; ++x) {
            const Vec3d at(x, row % problem.psfSize.height, slice);
            const double weight = std::abs(problem.psf(row, x));
            total += weight;
            first += weight * at;
            second += weight * at.dot(at);
        }
    }
    return second / total - first.dot(first) / (total * total);
}

double taperEnergy(int length) {
    double energy = 0;
    for (int at = 0; at < length; ++at) energy += taper(at, length) * taper(at, length);
    return energy;
}

}  // namespace

Workspace::Workspace(const Site& site, const Grid& grid) : grid_(grid), convolver_(site, shapeOf(grid, grid.planes)) {}

size_t Workspace::bytes() const {
    size_t total = convolver_.bytes();
    for (const Buffer& buffer : buffers_) total += buffer.bytes();
    for (const spectral::Gain& gain : gains_) total += gain.bytes();
    return total;
}

void* Workspace::allocateBytes(const Site& site, size_t bytes) {
    void* memory = buffers_.emplace_back(Buffer::lasting(site, bytes)).data();
    fillZero(site, memory, bytes);
    return memory;
}

float* Workspace::allocatePlanes(const Site& site) {
    return allocate<float>(site, greater(size_t{4} * kQuadsPerRow * quadRows(), 2 * bins() * grid_.planes));
}

spectral::Gain& Workspace::allocateGain(const Site& site, bool isReal) {
    const int channels = isReal ? 1 : 2;
    const Buffer zeros = Buffer::scratch(site, bins() * channels * sizeof(float));
    fillZero(site, zeros.data(), zeros.bytes());
    return gains_.emplace_back(
        convolver_.makeGain(site, zeros.view(grid_.width / 2 + 1, grid_.rows(), k32F, channels)));
}

Transfer Workspace::transform(const Site& site, const Problem& problem, void* values) const {
    const Mat1f& psf = problem.psf;
    const Buffer weights = Buffer::scratch(site, psf.total() * sizeof(float));
    upload(site, viewOf(psf), weights.view(psf.cols, psf.rows, k32F));
    const Buffer plane = Buffer::scratch(site, grid_.points() * sizeof(float));
    fillZero(site, plane.data(), plane.bytes());
    forEach(site, psf.cols, psf.rows, PlacePsf{weights.data<float>(), problem.psfSize, grid_, plane.data<float>()});
    spectral::cachedFft(site, shapeOf(grid_, 1), k32F, spectral::Domain::Real)->forward(site, plane.data(), values);
    return {static_cast<const Complex<float>*>(values), grid_};
}

void Workspace::convolve(const Site& site, float* from, float* to, const spectral::Gain& gain, spectral::GainUse use) {
    const int rows = grid_.rows() * grid_.planes;
    convolver_.apply(site, View::dense(from, grid_.width, rows, k32F), View::dense(to, grid_.width, rows, k32F), gain,
                     use);
}

Frame::Frame(const Site& site, Workspace& workspace, Zero zero)
    : grid_(workspace.grid()),
      zero_(zero),
      observed_(workspace.allocatePlanes(site)),
      moments_(workspace.allocate<SumMoments::Result>(site, kReductionSlots)),
      units_(workspace.allocate<Units>(site, 1)) {}

void Frame::load(const Site& site, const View& src, float* filled) const {
    const SumMoments sum{src, grid_.planes};
    reduceInto(site, sum.runs(), src.height, sum, moments_);
    forEach(site, 1, 1, ChooseUnits{moments_, grid_.planes, zero_, units_});
    forEach(site, grid_.width, grid_.rows(), Load{src, grid_, units_, observed_, filled});
}

void Frame::store(const Site& site, const float* values, float maximum, const View& src, const View& dst) const {
    forEach(site, dst.width, dst.height, Store{values, grid_, units_, maximum, src, dst});
}

int samplingStride(size_t values) {
    constexpr double kEnough = 1 << 16;
    return greater(int(std::sqrt(double(values) / kEnough)), 1);
}

NoiseMeter::NoiseMeter(const Site& site, Workspace& workspace, Pooling pooling)
    : grid_(workspace.grid()),
      pooling_(pooling),
      fft_(site, shapeOf(grid_, grid_.planes), k32F, spectral::Domain::Real),
      logModel_(workspace.allocate<Ladder>(site, kReductionSlots)),
      powerOverModel_(workspace.allocate<Ladder>(site, kReductionSlots)),
      levels_(workspace.allocate<Levels>(site, 1)) {}

void NoiseMeter::adopt(const Site& site, const Problem& problem, const Transfer& transfer) {
    constexpr double kBandwidthTimesSpread = 20;
    constexpr double kLeastSpread = 0.01;
    probe_ = {transfer, samplingStride(transfer.bins()),
              float(kBandwidthTimesSpread / greater(spreadOf(problem), kLeastSpread))};
    reduceInto(site, probe_.width(), probe_.height(), SumLogModel{{}, probe_}, logModel_);

    const Extent& image = grid_.image;
    const double energy = grid_.hasMargin()
                              ? taperEnergy(image.width) * taperEnergy(image.height) * taperEnergy(image.slices)
                              : double(image.points());
    powerScale_ = float(1 / (energy * grid_.planes));
}

void NoiseMeter::measure(const Site& site, const float* filled, float* spare, float* spectra) {
    // A periodic image has no edges. If it is only said to be periodic, they are an error to count with the noise.
    if (grid_.hasMargin()) forEach(site, grid_.width, grid_.rows(), Taper{filled, grid_, spare});
    fft_.forward(site, grid_.hasMargin() ? spare : filled, spectra);
    const auto* bins = reinterpret_cast<const Complex<float>*>(spectra);
    reduceInto(site, probe_.width(), probe_.height(),
               SumPowerOverModel{{}, probe_, pooling_, bins, grid_.planes, powerScale_}, powerOverModel_);
    forEach(site, 1, 1, FitLevels{logModel_, powerOverModel_, levels_});
}

}  // namespace cv::gpuproc::deconvolution
