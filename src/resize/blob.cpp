#include <climits>

#include <opencv2/gpuproc/resize.hpp>

#include "core/transfer.hpp"
#include "resize/crops.hpp"
#include "resize/geometry.hpp"

namespace cv::gpuproc {
namespace {

using resizing::BlobFormat;
using resizing::Geometry;

/// Where one image goes: the part `kept` of its resized self lands at `corner`.
struct Placement {
    Geometry geometry;
    Rect kept;
    Point corner;
};

Placement place(Size source, int type, Size blob, const BlobOptions& options) {
    Size size = blob;
    if (options.fit != BlobFit::Stretch) {
        const double across = double(blob.width) / source.width;
        const double down = double(blob.height) / source.height;
        const double scale = options.fit == BlobFit::Letterbox ? std::min(across, down) : std::max(across, down);
        const auto side = [scale](int length) { return int(std::clamp(std::rint(length * scale), 1.0, 1e9)); };
        size = {side(source.width), side(source.height)};
    }
    const Size kept(std::min(size.width, blob.width), std::min(size.height, blob.height));
    const auto centered = [&kept](Size outer) {
        return Point((outer.width - kept.width) / 2, (outer.height - kept.height) / 2);
    };
    return {{source, type, size, {}, options.interpolation, "an image scaled to cover size"},
            {centered(size), kept},
            centered(blob)};
}

BlobMapping mappingOf(const Placement& placement, const Rect& crop) {
    const Size size = placement.geometry.size();
    const Point2d scale(double(size.width) / crop.width, double(size.height) / crop.height);
    return {scale, Point2d(placement.corner - placement.kept.tl()) - Point2d(crop.x * scale.x, crop.y * scale.y)};
}

BlobFormat formatOf(Size size, int channels, const BlobOptions& options) {
    requireImageSize("size", size);
    if (options.depth != CV_8U && options.depth != CV_16F && options.depth != CV_32F) {
        refuse("options.depth is ", depthText(options.depth), ", but must be 8U, 16F or 32F");
    }
    if (options.fit < BlobFit::Stretch || options.fit > BlobFit::CenterCrop) {
        refuse("options.fit is ", int(options.fit), ", but must be Stretch, Letterbox or CenterCrop");
    }
    if (options.layout != BlobLayout::NCHW && options.layout != BlobLayout::NHWC) {
        refuse("options.layout is ", int(options.layout), ", but must be NCHW or NHWC");
    }
    BlobFormat format{
        size.width, size.height, options.depth, options.layout == BlobLayout::NCHW, options.swapRB && channels >= 3, {},
        {},         {}};
    for (int channel = 0; channel < channels; ++channel) {
        requireFinite("options.mean", options.mean[channel]);
        requireFinite("options.scale", options.scale[channel]);
        requireFinite("options.padValue", options.padValue[channel]);
        if (options.scale[channel] == 0) {
            refuse("options.scale is 0 for channel ", channel, "; for one factor on all channels write Scalar::all(x)");
        }
        format.mean[channel] = float(options.mean[channel]);
        format.scale[channel] = float(options.scale[channel]);
        format.pad[channel] = float(options.padValue[channel]);
    }
    return format;
}

/// Lets the operation see the caller's blob as a 2-D array, whatever its shape, and keeps a new one continuous.
class BlobArray {
public:
    BlobArray(Operation& operation, OutputArray blob, const BlobFormat& format, size_t count, int channels)
        : blob_(blob), depth_(format.depth) {
        const double values = double(count) * channels * format.height * format.width;
        if (values > INT_MAX) refuse("blob would hold ", values, " values, but may hold at most ", INT_MAX);
        shape_ = format.planar ? std::vector<int>{int(count), channels, format.height, format.width}
                               : std::vector<int>{int(count), format.height, format.width, channels};
        size_.width = format.planar ? format.width : format.width * channels;
        size_.height = int(values) / size_.width;
        const bool reusable =
            !blob.empty() && blob.depth() == depth_ && blob.total() * blob.channels() == values && blob.isContinuous();

        if (blob.isMat() && (reusable || !(blob.fixedSize() || blob.fixedType()))) {
            if (reusable) host_ = blob.getMat().reshape(1, {size_.height, size_.width});
            destination_ = &operation.output(host_, "blob", size_, depth_);
        } else if (blob.isGpuMat() && reusable) {
            destination_ = &operation.output(blob, "blob", blob.size(), blob.type());
        } else if (blob.isGpuMat() && !blob.fixedSize() && !owningDeviceMat(blob.getGpuMatRef())) {
            device_.allocator = blob.getGpuMatRef().allocator;
            destination_ = &operation.output(device_, "blob", {int(values), 1}, depth_);  // OpenCV pads rows
        } else {
            destination_ = &operation.output(blob, "blob", size_, depth_);
        }
    }

    View write(Stage& stage) const {
        const View view = stage.write(*destination_);
        return view.isDense() ? View::dense(view.data, size_.width, size_.height, depth_) : view;
    }

    void publish() {
        if (!host_.empty() && !blob_.fixedSize() && !blob_.fixedType()) blob_.getMatRef() = host_.reshape(1, shape_);
        if (!device_.empty()) blob_.getGpuMatRef() = device_.reshape(1, size_.height);
    }

private:
    _OutputArray blob_;
    int depth_;
    std::vector<int> shape_;
    Size size_;
    Mat host_;
    cuda::GpuMat device_;
    Destination* destination_;
};

void fillOnCpu(const View& src, const Placement& placement, const BlobFormat& format, const View& dst) {
    Mat resized;
    placement.geometry.runOnCpu(matOf(src), resized);
    const View kept = viewOf(resized(placement.kept));
    const int channels = src.channels;
    parallel_for_(Range(0, format.height), [&](const Range& rows) {
        Mat_<float> values(format.planar ? channels : 1, dst.width);
        for (int y = rows.start; y < rows.end; ++y) {
            const int row = y - placement.corner.y;
            for (int channel = 0; channel < channels; ++channel) {
                for (int x = 0; x < format.width; ++x) {
                    const int column = x - placement.corner.x;
                    const bool inside = row >= 0 && row < kept.height && column >= 0 && column < kept.width;
                    const float value = inside ? loadValue(kept, column * channels + format.swapped(channel), row)
                                               : format.pad[channel];
                    (format.planar ? values(channel, x) : values(0, x * channels + channel)) =
                        format.normalized(value, channel);
                }
            }
            for (int plane = 0; plane < values.rows; ++plane) {
                values.row(plane).convertTo(matOf(dst.rows(plane * format.height + y, 1)), format.depth);
            }
        }
    });
}

resizing::Job jobOf(const View& src, const Placement& placement, const View& dst) {
    resizing::Job job = placement.geometry.job(src, dst);
    job.x.first = placement.kept.x;
    job.y.first = placement.kept.y;
    job.x.count = placement.kept.width;
    job.y.count = placement.kept.height;
    job.x.margin = placement.corner.x;
    job.y.margin = placement.corner.y;
    return job;
}

}  // namespace

std::vector<BlobMapping> blobFromImages(const InputList& images, OutputArray blob, Size size,
                                        const BlobOptions& options, const Executor& executor) {
    Operation operation("blobFromImages", executor);
    const resizing::Crops crops(operation, images, options.crops, {depthSet(k8U, k16U, k32F)});
    const int channels = CV_MAT_CN(crops.type());
    const BlobFormat format = formatOf(size, channels, options);
    std::vector<Placement> placements;
    std::vector<BlobMapping> mappings;
    for (size_t index = 0; index < crops.size(); ++index) {
        placements.push_back(place(crops[index].size(), crops.type(), size, options));
        mappings.push_back(mappingOf(placements.back(), crops[index]));
    }

    BlobArray array(operation, blob, format, crops.size(), channels);
    constexpr double kCpuSecondsPerValue = 3e-9;
    operation.run(kCpuSecondsPerValue * size.area() * channels * crops.size(), [&](Stage& stage) {
        const std::vector<View> from = crops.read(stage);
        const View all = array.write(stage);
        const int rows = all.height / int(from.size());
        std::vector<resizing::Job> jobs;
        for (size_t index = 0; index < from.size(); ++index) {
            const View to = all.rows(int(index) * rows, rows);
            if (stage.site().onGpu()) {
                jobs.push_back(jobOf(from[index], placements[index], to));
            } else {
                fillOnCpu(from[index], placements[index], format, to);
            }
        }
        if constexpr (gpu::kBuilt) {
            if (!jobs.empty()) resizing::resizeOnGpu(stage.site().stream, jobs, from[0].depth, channels, &format);
        }
    });
    array.publish();
    return mappings;
}

}  // namespace cv::gpuproc
