#include "ops/align/motion.hpp"

#include "core/errors.hpp"

namespace cv::gpuproc {
namespace ops::align {
namespace {

Point2d centreOf(Size size) { return {(size.width - 1) / 2.0, (size.height - 1) / 2.0}; }
Matx22d linearOf(const Motion& motion) { return motion.matrix.get_minor<2, 2>(0, 0); }

Matx23d matrixOf(const Matx22d& linear, Point2d shift, Size size) {
    const Point2d origin = shift + (centreOf(size) - linear * centreOf(size));
    return {linear(0, 0), linear(0, 1), origin.x, linear(1, 0), linear(1, 1), origin.y};
}

Matx33d squareOf(const Motion& motion) {
    Matx33d square = Matx33d::eye();
    std::copy_n(motion.matrix.val, 6, square.val);
    return square;
}

Point2d bent(const Motion& motion, Point2d point) {
    const Mat& field = motion.field;
    if (field.empty()) return point;
    if (field.type() != CV_32FC2 || field.dims != 2 || !field.isContinuous())
        refuse("a motion's field is ", typeText(field.type()), "; it must be 32FC2, with no gaps between its rows");
    const Planar rounded{float(point.x), float(point.y)};
    const Fields fields = Fields::over({motion.size.width, motion.size.height}, field.cols, field.rows,
                                       reinterpret_cast<Planar*>(field.data));
    const Planar step = FieldColumn(fields, 0, rounded.x).bend(rounded.y) - rounded;
    return point + Point2d(step.x, step.y);
}

/// The reference's point that is at `point` in the frame. A smooth field is undone by iteration.
Point2d unmapped(const Motion& motion, Point2d point) {
    const Vec3d straight = squareOf(motion).inv() * Vec3d(point.x, point.y, 1);
    const Point2d target(straight[0], straight[1]);
    point = target;
    for (int i = 0; i < 8; ++i) point += target - bent(motion, point);
    return point;
}

/// Gives a motion, whose matrix only shifts, the field that makes it `map`.
template <class Map>
void fitField(Motion& motion, const Map& map) {
    Mat2f nodes(motion.field.size());
    const Point2d shift = motion.shift();
    for (int y = 0; y < nodes.rows; ++y) {
        for (int x = 0; x < nodes.cols; ++x) {
            const Point2d node(x * (motion.size.width - 1.0) / (nodes.cols - 1),
                               y * (motion.size.height - 1.0) / (nodes.rows - 1));
            nodes(y, x) = Point2f(map(node) - shift - node);
        }
    }
    setField(motion, nodes);
}

}  // namespace

Motion motionOf(const Pose& pose, const Extent& size) {
    const Size slice(size.width, size.height);
    const Matx22d linear(pose.linear.first.x, pose.linear.first.y, pose.linear.second.x, pose.linear.second.y);
    return {slice, matrixOf(linear, {pose.shift.x, pose.shift.y}, slice), pose.dz, {}, pose.response, pose.isTrusted};
}

Pose poseOf(const Motion& motion) {
    const Matx23f matrix = motion.matrix;
    const Point2f shift = motion.shift();
    return {{{matrix(0, 0), matrix(0, 1)}, {matrix(1, 0), matrix(1, 1)}}, {shift.x, shift.y}, float(motion.dz)};
}

void setField(Motion& motion, const Mat2f& nodes) {
    const Scalar average = mean(nodes);
    motion.field = Mat();  // it may share its memory with another motion's
    subtract(nodes, average, motion.field);
    const Point2d shift = motion.shift() + linearOf(motion) * Point2d(average[0], average[1]);
    motion.matrix = matrixOf(linearOf(motion), shift, motion.size);
}

Motion chained(const Motion& first, const Motion& second) {
    Motion both = second;
    both.matrix = (squareOf(second) * squareOf(first)).get_minor<2, 3>(0, 0);
    both.dz += first.dz;
    if (!both.field.empty()) fitField(both, [&](Point2d point) { return second.map(first.map(point)); });
    return both;
}

Motion relativeTo(const Motion& origin, const Motion& motion) {
    Motion relative = motion;
    relative.matrix = (squareOf(motion) * squareOf(origin).inv()).get_minor<2, 3>(0, 0);
    relative.dz -= origin.dz;
    if (!relative.field.empty()) fitField(relative, [&](Point2d point) { return motion.map(unmapped(origin, point)); });
    return relative;
}

Motion between(const Motion& one, const Motion& other, double share) {
    Motion blend = share <= 0.5 ? one : other;
    blend.matrix = matrixOf(linearOf(blend), one.shift() + (other.shift() - one.shift()) * share, one.size);
    blend.dz = one.dz + (other.dz - one.dz) * share;
    blend.field = Mat();
    if (!one.field.empty()) addWeighted(one.field, 1 - share, other.field, share, 0, blend.field);
    return blend;
}

}  // namespace ops::align

Point2d Motion::map(Point2d point) const {
    point = ops::align::bent(*this, point);
    return Point2d(matrix * Vec3d(point.x, point.y, 1));
}

Point2d Motion::shift() const {
    const Point2d middle = ops::align::centreOf(size);
    return (ops::align::linearOf(*this) - Matx22d::eye()) * middle + Point2d(matrix(0, 2), matrix(1, 2));
}

}  // namespace cv::gpuproc
