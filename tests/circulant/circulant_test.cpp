#include <complex>

#include <opencv2/gpuproc/circulant.hpp>

#include "support/checks.hpp"
#include "support/routes.hpp"

namespace gpuproc_test {
namespace {

using Complex = std::complex<double>;
using ComplexMat = cv::Mat_<Complex>;
using Form = gp::CirculantForm;

constexpr int kTypes[] = {CV_32FC1, CV_32FC2, CV_64FC1, CV_64FC2};
const gp::CirculantOptions kLeastSquares{Form::FirstColumn, gp::IfSingular::LeastSquares, {}};

ComplexMat toComplex(const cv::Mat& array) {
    cv::Mat wide;
    array.convertTo(wide, CV_64F);
    if (wide.channels() == 1) cv::merge(std::vector<cv::Mat>{wide, cv::Mat::zeros(wide.size(), CV_64F)}, wide);
    return wide;
}

/// The matrix that acts on an array of the generator's size, read row by row.
ComplexMat denseMatrix(const cv::Mat& generator, Form form = Form::FirstColumn) {
    const ComplexMat c = toComplex(generator);
    const int order = int(c.total());
    ComplexMat matrix(order, order);
    for (int i = 0; i < order; ++i) {
        for (int j = 0; j < order; ++j) {
            matrix(i, j) = c((i / c.cols - j / c.cols + c.rows) % c.rows, (i % c.cols - j % c.cols + c.cols) % c.cols);
        }
    }
    return form == Form::FirstColumn ? matrix : ComplexMat(matrix.t());
}

/// Multiplies every right-hand side of an operand by a dense matrix.
cv::Mat product(const cv::Mat& generator, const cv::Mat& operand, Form form) {
    const cv::Mat matrix = denseMatrix(generator, form);
    const cv::Mat values = toComplex(operand);
    if (generator.cols == 1 && operand.rows == generator.rows) return matrix * values;
    const cv::Mat rows = values.reshape(2, int(values.total()) / matrix.rows) * matrix.t();
    return rows.reshape(2, operand.rows);
}

/// Random, but far from singular.
cv::Mat dominantGenerator(cv::Size size, int type) {
    cv::Mat generator = randomImage(size, type, 3) - cv::Scalar::all(0.5);
    generator(cv::Rect(0, 0, 1, 1)) += 2 * std::sqrt(size.area());
    return generator;
}

cv::Mat vectorOf(const std::vector<double>& values) { return cv::Mat(values, true).reshape(1, int(values.size())); }

double toleranceOf(int type) { return CV_MAT_DEPTH(type) == CV_32F ? 3e-6 : 1e-13; }

struct Layout {
    cv::Size generator;
    cv::Size operand;
};

const Layout kLayouts[] = {{{1, 1}, {1, 1}},   {{1, 2}, {1, 2}},   {{1, 12}, {5, 12}}, {{1, 7}, {7, 7}},
                           {{13, 1}, {13, 3}}, {{10, 1}, {1, 10}}, {{1, 9}, {9, 1}},   {{6, 5}, {6, 5}},
                           {{5, 4}, {5, 12}},  {{1, 67}, {2, 67}}};

class Circulant : public RouteTest {
protected:
    static cv::Mat solve(const cv::Mat& generator, const cv::Mat& b, int type, const gp::CirculantOptions& options,
                         gp::CirculantReport* report = nullptr) {
        TestArray c = source(generator);
        return run(b, b.size(), type, [&](auto src, auto dst, auto executor) {
            const gp::CirculantReport result = gp::solveCirculant(c.array(), src, dst, options, executor);
            if (report) *report = result;
        });
    }

    static cv::Mat invert(const cv::Mat& generator, const gp::CirculantOptions& options = {}) {
        return run(generator, generator.size(), generator.type(),
                   [&](auto src, auto dst, auto executor) { gp::invertCirculant(src, dst, options, executor); });
    }
};

TEST_P(Circulant, MultipliesAndSolvesAsTheDenseMatrix) {
    for (const Layout& layout : kLayouts) {
        for (const int type : kTypes) {
            for (const Form form : {Form::FirstColumn, Form::FirstRow}) {
                SCOPED_TRACE(testing::Message() << layout.generator << layout.operand << type << " " << int(form));
                const cv::Mat generator = dominantGenerator(layout.generator, type);
                const cv::Mat operand = randomImage(layout.operand, type);
                gp::CirculantOptions options;
                options.form = form;
                TestArray c = source(generator);
                const cv::Mat result = run(operand, operand.size(), type, [&](auto src, auto dst, auto executor) {
                    gp::multiplyCirculant(c.array(), src, dst, options, executor);
                });
                EXPECT_LT(relativeError(toComplex(result), product(generator, operand, form)), toleranceOf(type));
                const cv::Mat x = solve(generator, operand, type, options);
                EXPECT_LT(relativeError(product(generator, x, form), toComplex(operand)), toleranceOf(type));
            }
        }
    }
}

TEST_P(Circulant, InverseTimesTheMatrixIsTheIdentity) {
    for (const Layout& layout : kLayouts) {
        for (const int type : kTypes) {
            const cv::Mat generator = dominantGenerator(layout.generator, type);
            const cv::Mat unit = denseMatrix(invert(generator)) * denseMatrix(generator);
            EXPECT_TRUE(within(unit, cv::Mat::eye(unit.size(), CV_64FC2), toleranceOf(type))) << layout.generator;
        }
    }
}

TEST_P(Circulant, EigenvaluesBelongToTheFourierVectors) {
    const cv::Size size(5, 3);
    for (const int type : kTypes) {
        for (const Form form : {Form::FirstColumn, Form::FirstRow}) {
            const cv::Mat generator = randomImage(size, type);
            const ComplexMat values = toComplex(
                run(generator, size, CV_MAKETYPE(CV_MAT_DEPTH(type), 2), [&](auto src, auto dst, auto executor) {
                    gp::circulantEigenvalues(src, dst, {form, {}, {}}, executor);
                }));
            for (int k = 0; k < size.area(); ++k) {
                const cv::Point bin(k % size.width, k / size.width);
                ComplexMat wave(size);
                wave.forEach([&](Complex& value, const int* at) {
                    const double turns = double(bin.x * at[1]) / size.width + double(bin.y * at[0]) / size.height;
                    value = std::polar(1.0, 2 * CV_PI * turns);
                });
                ComplexMat scaled = wave.clone();
                for (Complex& value : scaled) value *= values(bin);
                EXPECT_TRUE(within(product(generator, wave, form), scaled, toleranceOf(type)));
            }
        }
    }
}

TEST_P(Circulant, PromotesToTheWiderPrecisionAndToComplex) {
    const cv::Mat generator = dominantGenerator({1, 10}, CV_32FC2);
    const cv::Mat b = randomImage({3, 10}, CV_64FC1);
    const cv::Mat x = solve(generator, b, CV_64FC2, {});
    EXPECT_LT(relativeError(product(generator, x, Form::FirstColumn), toComplex(b)), 1e-13);
}

TEST_P(Circulant, SolvesSciPysExamples) {
    gp::CirculantReport report;
    EXPECT_TRUE(within(solve(vectorOf({2, 2, 4}), vectorOf({1, 2, 3}), CV_64F, {}, &report),
                       vectorOf({0.75, -0.25, 0.25}), 1e-14));
    EXPECT_NEAR(report.conditionNumber, 4, 1e-13);
    EXPECT_EQ(report.droppedBins, 0);

    const cv::Mat singular = vectorOf({1, 1, 0, 0});
    const cv::Mat b = vectorOf({1, 2, 3, 4});
    EXPECT_TRUE(within(solve(singular, b, CV_64F, kLeastSquares, &report), vectorOf({0.25, 1.25, 2.25, 1.25}), 1e-14));
    EXPECT_GT(report.conditionNumber, 1e15);
    EXPECT_EQ(report.droppedBins, 1);
}

TEST_P(Circulant, LeastSquaresIsThePseudoInverseInBothPrecisions) {
    // A 3x5 box has zeros wherever either of its factors has: all but 10 * 11 of the bins.
    cv::Mat box = cv::Mat::zeros(15, 12, CV_64F);
    box(cv::Rect(0, 0, 3, 5)) = 1.0 / 15;
    cv::Mat dense;
    cv::extractChannel(denseMatrix(box), dense, 0);
    const cv::Mat b = randomImage(box.size(), CV_64F);
    const cv::Mat expected = cv::Mat(dense.inv(cv::DECOMP_SVD) * b.reshape(1, dense.rows)).reshape(1, b.rows);
    gp::CirculantReport report;
    EXPECT_LT(relativeError(solve(box, b, CV_64F, kLeastSquares, &report), expected), 1e-10);
    EXPECT_EQ(report.droppedBins, 70);
    EXPECT_LT(relativeError(solve(cv::Mat1f(box), cv::Mat1f(b), CV_32F, kLeastSquares, &report), expected), 1e-5);
    EXPECT_EQ(report.droppedBins, 70);
}

TEST_P(Circulant, TheToleranceDecidesWhatIsZero) {
    const cv::Mat generator = vectorOf({1, 0.999});  // eigenvalues 1.999 and 0.001
    gp::CirculantOptions options = kLeastSquares;
    options.tolerance = 1e-3;
    EXPECT_TRUE(within(invert(generator, options), vectorOf({0.5 / 1.999, 0.5 / 1.999}), 1e-14));
    options.tolerance = 1e-4;
    EXPECT_GT(cv::norm(invert(generator, options)), 500);
}

TEST_P(Circulant, TheScaleOfTheGeneratorDoesNotMatter) {
    const cv::Mat generator = dominantGenerator({1, 16}, CV_32F);
    for (const double scale : {1e-25, 1e25}) {
        EXPECT_LT(relativeError(invert(generator * scale) * scale, invert(generator)), 1e-6);
    }
}

TEST_P(Circulant, RefusesASingularOrNonFiniteGeneratorAndLeavesTheOutput) {
    const std::pair<cv::Mat, const char*> cases[] = {{vectorOf({1, 1, 0, 0}), "singular"},
                                                     {vectorOf({0, 0, 0, 0}), "singular"},
                                                     {vectorOf({1, NAN, 0, 0}), "NaN"},
                                                     {vectorOf({1, HUGE_VAL, 0, 0}), "infinity"}};
    for (const auto& [generator, word] : cases) {
        const cv::Mat before = vectorOf({1, 2, 3, 4});
        TestArray c = source(generator);
        TestArray b = source(before);
        EXPECT_TRUE(refused([&] { gp::invertCirculant(c.array(), b.array(), {}, executor()); }, {"generator", word}));
        EXPECT_TRUE(refused([&] { gp::solveCirculant(c.array(), b.array(), b.array(), {}, executor()); }, {word}));
        EXPECT_TRUE(identical(b.read(), before));
    }
}

TEST_P(Circulant, WorksInPlace) {
    const cv::Mat generator = dominantGenerator({8, 6}, CV_32F);
    const auto inversion = [](auto src, auto dst, auto executor) { gp::invertCirculant(src, dst, {}, executor); };
    EXPECT_TRUE(within(runInPlace(generator, inversion), invert(generator), 1e-7));
    const auto square = [](auto src, auto dst, auto executor) { gp::multiplyCirculant(src, src, dst, {}, executor); };
    EXPECT_LT(relativeError(toComplex(runInPlace(generator, square)), product(generator, generator, Form::FirstColumn)),
              1e-6);
}

GPUPROC_ON_ROUTES(Circulant, allRoutes());

class LongCirculant : public Circulant {};

TEST_P(LongCirculant, InvertsAVectorLongerThanAnImageSide) {
    // The inverse of I - S / 2, for the shift S, is the geometric series.
    cv::Mat1f generator = cv::Mat1f::zeros(5 << 18, 1);
    generator(0) = 1;
    generator(1) = -0.5F;
    cv::Mat1f series = cv::Mat1f::zeros(generator.size());
    for (int i = 0; i < 40; ++i) series(i) = std::ldexp(1.F, -i);
    EXPECT_TRUE(within(invert(generator), series, 1e-6));
}

GPUPROC_ON_ROUTES(LongCirculant, backendRoutes());

TEST(CirculantArguments, AreRefusedByName) {
    const cv::Mat c = vectorOf({2, 2, 4});
    cv::Mat dst;
    EXPECT_TRUE(refused([&] { gp::invertCirculant(cv::Mat(), dst); }, {"generator", "empty"}));
    EXPECT_TRUE(refused([&] { gp::circulantEigenvalues(cv::Mat1b(3, 1), dst); }, {"generator", "8U"}));
    EXPECT_TRUE(refused([&] { gp::multiplyCirculant(c, cv::Mat3f(3, 1), dst); }, {"x", "32FC3"}));
    EXPECT_TRUE(refused([&] { gp::solveCirculant(c, cv::Mat1d(6, 1), dst); }, {"b is 1x6", "3 rows"}));
    EXPECT_TRUE(refused([&] { gp::solveCirculant(c.t(), cv::Mat1d(3, 2), dst); }, {"b is 2x3", "3 columns"}));
    EXPECT_TRUE(refused([&] { gp::solveCirculant(cv::Mat1d(2, 3), cv::Mat1d(5, 3), dst); }, {"multiple of 2"}));
    EXPECT_TRUE(refused([&] { gp::invertCirculant(c, dst, {Form(2), {}, {}}); }, {"options.form"}));
    EXPECT_TRUE(refused([&] { gp::invertCirculant(c, dst, {{}, gp::IfSingular(2), {}}); }, {"options.ifSingular"}));
    for (const double tolerance : {-1.0, 1.0, double(NAN)}) {
        EXPECT_TRUE(refused([&] { gp::invertCirculant(c, dst, {{}, {}, tolerance}); }, {"options.tolerance"}));
    }
    EXPECT_TRUE(dst.empty());
}

}  // namespace
}  // namespace gpuproc_test
