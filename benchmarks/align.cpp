// Finding and undoing the motion of frames that stay on the GPU, and the same on the CPU.
#include <opencv2/gpuproc/align.hpp>

#include "core/opencv_geometry.hpp"
#include "support/comparison.hpp"

namespace gpuproc_bench {
namespace {

/// Random pixels would match nothing, and frames that are not trusted are not interpolated.
struct Movie {
    Movie(cv::Size size, int type, gp::MotionModel model) {
        cv::Mat scene;
        cv::GaussianBlur(randomImage(size, type), scene, {}, 1.5);
        cv::normalize(scene, reference, 0, CV_MAT_DEPTH(type) == CV_8U ? 255 : 4095, cv::NORM_MINMAX);
        const bool turns = model == gp::MotionModel::Similarity;
        for (int i = 1; i <= (turns ? 1 : kDistinct); ++i) {
            cv::Mat1d matrix = cv::getRotationMatrix2D(cv::Point(size / 2), turns ? 20 : 0, turns ? 1.1 : 1);
            matrix(0, 2) += 6 * std::sin(i);
            matrix(1, 2) += 6 * std::cos(i);
            cv::warpAffine(reference, scene, matrix, size, cv::INTER_CUBIC, cv::BORDER_REFLECT);
            frames.push_back(scene);
        }
    }

    static constexpr int kDistinct = 10;
    cv::Mat reference;
    cv::Mat frames;
};

void addCase(const char* name, gp::MotionModel model, cv::Size size, int type, int count) {
    const size_t bytes = 2 * bytesOf(size, type) * count;
    const std::string stem = "align/" + typeName(type) + "/" + nameOf(size) + "-" + name;
    Comparison(count > 1 ? stem + cv::format("-%d", count) : stem, bytes)
        .onDevice(kOurs, [=](const gp::Stream& stream) -> Call {
            const Movie movie(size, type, model);
            gp::AlignOptions options{model};
            options.batch = count;
            const auto aligner = std::make_shared<gp::Aligner>(movie.reference, options, cv::noArray(), stream);
            for (const gp::Motion& motion : aligner->find(movie.frames, stream)) {
                if (!motion.isTrusted) CV_Error(cv::Error::StsError, "a frame was not matched");
            }
            const cv::Mat all =
                cv::repeat(movie.frames, 1 + count / Movie::kDistinct, 1).rowRange(0, count * size.height);
            const Ring src(all.size(), type, bytes);
            for (int turn = 0; turn == 0 || src[turn].data != src[0].data; ++turn) src[turn].upload(all, stream);
            return [aligner, &stream, src, dst = Ring(all.size(), type, bytes)](int turn) {
                aligner->apply(src[turn], dst[turn], stream);
            };
        });
}

void addHostCase(const char* name, gp::MotionModel model) {
    const cv::Size size(512, 512);
    Comparison(std::string("align/host/16UC1/512x512-") + name, 2 * bytesOf(size, CV_16U)).onHost(kOurs, [=]() -> Call {
        const Movie movie(size, CV_16U, model);
        const auto aligner =
            std::make_shared<gp::Aligner>(movie.reference, gp::AlignOptions{model}, cv::noArray(), gp::Backend::Cpu);
        return [aligner, frame = movie.frames.rowRange(0, size.height), dst = cv::Mat()](int /*turn*/) mutable {
            aligner->apply(frame, dst, gp::Backend::Cpu);
        };
    });
}

void addCases() {
    for (const int count : {1, 1000}) {
        addCase("shift", gp::MotionModel::Shift, {512, 512}, CV_16UC1, count);
        addCase("tiles", gp::MotionModel::Tiles, {512, 512}, CV_16UC1, count);
    }
    addCase("similarity", gp::MotionModel::Similarity, {1920, 1080}, CV_8UC3, 1);
    addHostCase("shift", gp::MotionModel::Shift);
    addHostCase("rigid", gp::MotionModel::Rigid);
    addHostCase("tiles", gp::MotionModel::Tiles);
}

const Suite kSuite(addCases);

}  // namespace
}  // namespace gpuproc_bench
