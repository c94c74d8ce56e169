// gpuproc from MATLAB and Octave:
//   F = gpuproc('rfft2', A)                 the first floor(M / 2) + 1 rows of fft2(A)
//   B = gpuproc('bandstop', A, low, high)   in cycles per pixel
//
// A column-major M x N x C array is, to OpenCV, C transposed images of N rows, one below the other. The DFT and a round
// filter both commute with transposing, so nothing is rearranged.
#include <climits>
#include <string>
#include <vector>

#include <mex.h>
#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

namespace {

void require(bool condition, const char* message) {
    if (!condition) CV_Error(cv::Error::StsBadArg, message);
}

int depthOf(const mxArray* array) {
    switch (mxGetClassID(array)) {
    case mxUINT8_CLASS: return CV_8U;
    case mxUINT16_CLASS: return CV_16U;
    case mxINT16_CLASS: return CV_16S;
    case mxSINGLE_CLASS: return CV_32F;
    case mxDOUBLE_CLASS: return CV_64F;
    default: CV_Error(cv::Error::StsBadArg, "A must be uint8, uint16, int16, single or double");
    }
}

cv::Mat transposedView(const mxArray* array, bool imaginary = false) {
    require(!mxIsSparse(array) && !mxIsEmpty(array), "A must be full and not empty");
    require(mxGetNumberOfElements(array) <= INT_MAX, "A must have fewer than 2^31 elements");
    return {int(mxGetN(array)), int(mxGetM(array)), depthOf(array),
            imaginary ? mxGetImagData(array) : mxGetData(array)};
}

mxArray* arrayLike(const mxArray* array, mwSize rows, mxComplexity complexity) {
    std::vector<mwSize> shape(mxGetDimensions(array), mxGetDimensions(array) + mxGetNumberOfDimensions(array));
    shape[0] = rows;
    return mxCreateNumericArray(shape.size(), shape.data(), mxGetClassID(array), complexity);
}

mxArray* realFft(const mxArray* array) {
    const cv::Mat images = transposedView(array);
    require(images.depth() >= CV_32F, "A must be single or double");
    gp::DftOptions options;
    options.spectrum = gp::DftSpectrum::Half;
    options.batch = images.rows / int(mxGetDimensions(array)[1]);
    cv::Mat spectrum;
    gp::dft(images, spectrum, options);
    // Separate parts, because Octave 7 gives interleaved complex arrays half the memory that they need.
    mxArray* result = arrayLike(array, spectrum.cols, mxCOMPLEX);
    cv::Mat parts[] = {transposedView(result), transposedView(result, true)};
    cv::split(spectrum, parts);
    return result;
}

mxArray* bandStop(const mxArray* array, double low, double high) {
    const cv::Mat images = transposedView(array);
    require(images.depth() != CV_64F, "A is double; filter single(A)");
    mxArray* result = arrayLike(array, images.cols, mxREAL);
    const int rows = int(mxGetDimensions(array)[1]);
    for (int top = 0; top < images.rows; top += rows) {
        gp::bandStop(images.rowRange(top, top + rows), transposedView(result).rowRange(top, top + rows), low, high);
    }
    return result;
}

double numberOf(const mxArray* array) {
    require(mxIsNumeric(array) && mxGetNumberOfElements(array) == 1, "low and high must be numbers");
    return mxGetScalar(array);
}

mxArray* run(int count, const mxArray* arguments[]) {
    const std::string name = count >= 2 && mxIsChar(arguments[0]) ? mxArrayToString(arguments[0]) : "";
    require((name == "rfft2" && count == 2) || (name == "bandstop" && count == 4),
            "the arguments must be ('rfft2', A) or ('bandstop', A, low, high)");
    require(!mxIsComplex(arguments[1]), "A must be real");
    if (name == "rfft2") return realFft(arguments[1]);
    return bandStop(arguments[1], numberOf(arguments[2]), numberOf(arguments[3]));
}

}  // namespace

void mexFunction(int, mxArray* results[], int count, const mxArray* arguments[]) {
    mexAtExit(gp::clearCache);  // `clear mex` unloads the library
    try {
        results[0] = run(count, arguments);
    } catch (const cv::Exception& error) {
        mexErrMsgIdAndTxt("gpuproc:failed", "%s", error.err.c_str());
    }
}
