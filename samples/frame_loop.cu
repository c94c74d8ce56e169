// A video pipeline's work on each frame, as one CUDA graph: a decoder's NV12 surface is converted, freed of stripes and
// made a network's input. It needs no CUDA in OpenCV.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) CV_Error(cv::Error::GpuApiCallError, cudaGetErrorString(status));
}

/// Stands in for a decoder, with grey frames in which every fourth column is too bright.
__global__ void decode(cv::cuda::PtrStepb luma, cv::cuda::PtrStepb chroma, int grey) {
    const int x = int(blockIdx.x * blockDim.x + threadIdx.x);
    const int y = int(blockIdx.y);
    luma(y, x) = x % 4 == 0 ? grey + 30 : grey - 10;
    if (y % 2 == 0) chroma(y / 2, x) = 128;
}

}  // namespace

int main() {
    if (!gp::cudaUsable()) return 77;

    // The decoder's memory, with the chroma after a height that it has rounded up, and the inference engine's.
    const cv::Size size(1920, 1080);
    constexpr int kSurfaceRows = 1088;
    uchar* surface = nullptr;
    size_t pitch = 0;
    float* engineInput = nullptr;
    check(cudaMallocPitch(&surface, &pitch, size.width, kSurfaceRows * 3 / 2));
    check(cudaMalloc(&engineInput, 3 * 224 * 224 * sizeof(float)));

    const cv::cuda::GpuMat luma(size, CV_8UC1, surface, pitch);
    const cv::cuda::GpuMat chroma(size / 2, CV_8UC2, surface + kSurfaceRows * pitch, pitch);
    const gp::VideoFrame frame(gp::PixelFormat::NV12, luma, chroma, gp::YuvEncoding::BT709Full);
    const cv::cuda::GpuMat input(1, 3 * 224 * 224, CV_32F, engineInput);

    gp::BlobOptions options;  // torchvision's Resize(256), CenterCrop(224), ToTensor and Normalize
    options.fit = gp::BlobFit::ShortSide;
    options.shortSide = 256;
    options.interpolation = gp::INTER_PILLOW_BILINEAR;
    options.swapRB = true;
    options.mean = cv::Scalar(0.485, 0.456, 0.406) * 255;
    options.scale = {1 / (0.229 * 255), 1 / (0.224 * 255), 1 / (0.225 * 255)};

    const gp::Stream stream;
    const gp::FrequencyFilter filter(size, CV_8UC3, gp::Response::stripes(90), {}, stream);
    gp::DeviceMat image(size, CV_8UC3);

    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream.handle(), cudaStreamCaptureModeThreadLocal));
    gp::convertFrame(frame, image, stream);
    filter.apply(image, image, stream);
    gp::blobFromImage(image, input, {224, 224}, options, stream);
    check(cudaStreamEndCapture(stream.handle(), &graph));
    cudaGraphExec_t perFrame = nullptr;
    check(cudaGraphInstantiate(&perFrame, graph));

    double largestError = 0;
    for (int grey = 50; grey <= 200; grey += 50) {
        decode<<<dim3(size.width / 128, size.height), 128, 0, stream.handle()>>>(luma, chroma, grey);
        check(cudaGraphLaunch(perFrame, stream.handle()));

        cv::Mat red;  // here the engine would run
        gp::copy(input.colRange(0, 224 * 224), red, stream);
        largestError =
            std::max(largestError, cv::norm(red / options.scale[0] + (options.mean[0] - grey), cv::NORM_INF));
    }
    check(cudaGraphExecDestroy(perFrame));
    check(cudaGraphDestroy(graph));
    check(cudaFree(engineInput));
    check(cudaFree(surface));
    std::cout << "largest error, in grey levels: " << largestError << '\n';
    return largestError < 0.01 ? 0 : 1;
}
