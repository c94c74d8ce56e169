#include "spectral/chirp.hpp"
#include "spectral/engine.hpp"

namespace cv::gpuproc::spectral {
namespace {

/// A LineTransform and the memory of its tables.
class LineTables {
public:
    LineTables(const Site& site, const LinePlan& plan) : transform_{plan, nullptr, nullptr, {}} {
        if (plan.isPadded()) {
            makeChirp(site, plan);
            return;
        }
        std::vector<uint16_t> slots(plan.length);
        for (int k = 0; k < plan.length; ++k) slots[k] = uint16_t(plan.slotOfBin(k));
        transform_.binSlots = keep(site, slots);
    }

    const LineTransform& transform() const { return transform_; }

    size_t bytes() const {
        size_t total = 0;
        for (const Buffer& table : tables_) total += table.bytes();
        return total;
    }

private:
    template <class T>
    const T* keep(const Site& site, const std::vector<T>& values) {
        const Buffer& table = tables_.emplace_back(Buffer::lasting(site, values.size() * sizeof(T)));
        upload(site, bytesAt(values.data(), table.bytes()), bytesAt(table.data(), table.bytes()));
        return table.data<T>();
    }

    void makeChirp(const Site& site, const LinePlan& plan) {
        const Chirp chirp(plan.length, plan.paddedLength);
        std::vector<Complex<float>> values(plan.length);
        std::transform(chirp.values.begin(), chirp.values.end(), values.begin(), narrowed<float>);

        std::vector<int> binInSlot(plan.linePitch);
        for (int k = 0; k < plan.paddedLength; ++k) binInSlot[plan.slotOfBin(k)] = k;
        const int radix = int(plan.lastPass().radix.value);
        const int butterflies = plan.lastPass().butterflies;
        std::vector<float> gain(size_t{2} * radix * butterflies);
        for (int index = 0; index < butterflies; ++index) {
            const unsigned slot = plan.place(plan.passCount - 1, index).slot % plan.linePitch;
            for (int q = 0; q < radix; ++q) {
                const Complex<double> bin = chirp.gain[binInSlot[slot + q]];
                gain[index + q * butterflies] = float(bin.re);
                gain[index + (radix + q) * butterflies] = float(bin.im);
            }
        }
        transform_.chirp = keep(site, values);
        transform_.chirpGain = {keep(site, gain), 1};
    }

    LineTransform transform_;
    std::vector<Buffer> tables_;
};

/// The image is its RowSpectra, times a factor that is known here and applied on the way out.
class TiledEngine final : public Pipeline::Engine {
public:
    TiledEngine(const Site& site, const Shape& shape, Purpose purpose, const TilePlans& plans)
        : shape_(shape),
          folds_(purpose == Purpose::Cosines),
          rows_(site, plans.rows),
          columns_(site, plans.columns),
          spectra_(plans.spectra) {
        if (plans.slices) slices_.emplace(site, *plans.slices);
        memory_ = Buffer::lasting(site, spectra_.sliceValues() * shape.slices * shape.batch * sizeof(Complex<float>));
        fillZero(site, memory_.data(), memory_.bytes());  // for the padding, which is transformed with the rest
        spectra_.values = memory_.data<Complex<float>>();
    }

    void reserve(const Site& /*site*/) override {}

    size_t bytes() const override {
        return memory_.bytes() + rows_.bytes() + columns_.bytes() + (slices_ ? slices_->bytes() : 0);
    }

    size_t gainValues() const override {
        const ColumnJob job = lastAxis(ColumnWork::Filter);
        return size_t(job.tiles) * job.tileValues();
    }

    void setGain(const Site& site, const View& response, Gain& gain) const override {
        ColumnJob job = withGain(lastAxis(ColumnWork::ArrangeGain), gain, GainUse::Plain);
        job.sheets = gain.planes;
        job.half = response;
        job.scale = float(1.0 / job.columns.plan.paddedLength / (slices_ ? shape_.height : 1));
        runColumns(site.stream, job);
    }

    void load(const Site& site, const Source& source) override {
        planes_ = source.count;
        transformRows(site.stream, beginUpdate(), source);
    }

    void filter(const Site& site, const Gain& gain, GainUse use) override {
        if (slices_) runColumns(site.stream, downColumns(ColumnWork::Forward));
        runColumns(site.stream, withGain(lastAxis(ColumnWork::Filter), gain, use));
        if (slices_) runColumns(site.stream, downColumns(ColumnWork::Inverse));
    }

    void filter(const Site& site, const CosineGain& gain) override {
        ColumnJob job = downColumns(ColumnWork::FilterCosines);
        job.cosines = gain;
        job.scale = 1 / float(shape_.height);
        runColumns(site.stream, job);
    }

    void store(const Site& site, const Sink& sink) override { restoreRows(site.stream, rowJob(), sink); }

    void emit(const Site& site, const View& half, float scale) override {
        if (slices_) runColumns(site.stream, downColumns(ColumnWork::Forward));
        ColumnJob job = lastAxis(ColumnWork::Forward);
        job.half = half;
        job.scale = float(scale * inverseScale_ * shape_.width);
        runColumns(site.stream, job);
    }

    void absorb(const Site& site, const View& half, float scale) override {
        planes_ = half.height / shape_.planeRows();
        inverseScale_ = scale;
        ColumnJob job = lastAxis(ColumnWork::Inverse);
        job.half = half;
        runColumns(site.stream, job);
        if (slices_) runColumns(site.stream, downColumns(ColumnWork::Inverse));
    }

    bool updatesRows() const override {
        return !rows_.transform().plan.isPadded() && !rows_.transform().plan.hasLargeRadix();
    }

    RowJob beginUpdate() override {
        const RowJob job = rowJob();
        inverseScale_ = 0.5 / shape_.width;  // a forward transform leaves the spectra doubled
        return job;
    }

private:
    RowJob rowJob() const {
        const LineTransform& rows = rows_.transform();
        return {rows, spectra_, shape_.extent(), planes_, folds_, float(inverseScale_), rows.plan.blocksAtOnce};
    }

    ColumnJob columnJob(const LineTransform& lines, bool alongSlices, ColumnWork work) const {
        ColumnJob job;
        job.columns = lines;
        job.spectra = spectra_;
        job.grid = shape_.extent();
        job.alongSlices = alongSlices;
        job.tiles = int((alongSlices ? spectra_.sliceValues() : spectra_.pitch) >> lines.plan.lineBits);
        job.sheets = planes_ * (alongSlices ? 1 : shape_.slices);
        job.ahead = lines.plan.blocksAtOnce;
        job.work = work;
        return job;
    }

    ColumnJob downColumns(ColumnWork work) const { return columnJob(columns_.transform(), false, work); }
    ColumnJob lastAxis(ColumnWork work) const {
        return slices_ ? columnJob(slices_->transform(), true, work) : downColumns(work);
    }

    static ColumnJob withGain(ColumnJob job, const Gain& gain, GainUse use) {
        job.gain = {gain.values.data<float>(), !gain.isComplex ? 0.F : use == GainUse::Conjugate ? -1.F : 1.F};
        job.gainSheets = gain.planes;
        return job;
    }

    Shape shape_;
    bool folds_;
    LineTables rows_;
    LineTables columns_;
    std::optional<LineTables> slices_;
    Buffer memory_;
    RowSpectra spectra_;
    int planes_ = 0;
    double inverseScale_ = 1;
};

}  // namespace

std::unique_ptr<Pipeline::Engine> makeTiledEngine(const Site& site, const Shape& shape, Purpose purpose,
                                                  const TilePlans& plans) {
    return std::make_unique<TiledEngine>(site, shape, purpose, plans);
}

}  // namespace cv::gpuproc::spectral
