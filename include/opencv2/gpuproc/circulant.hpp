#pragma once

#include <cstdint>
#include <optional>

#include <opencv2/gpuproc/device_mat.hpp>

/** @file
 * Algebra with circulant matrices, in O(n log n) for any order n. Nothing is padded or normalised.
 *
 * A matrix is given by its generator c. A vector stands for C[i][j] = c[(i - j) mod n], so that C x is the periodic
 * convolution of c and x. A 2-D generator stands for the block-circulant matrix with circulant blocks that convolves
 * an image of its size.
 *
 * Arrays are 32F or 64F, with one channel (real) or two (complex). A result is 64F if any input is, and complex if
 * any input is. A vector may be longer than an image's side.
 *
 * An operand holds one or more right-hand sides, and the result has its size:
 *
 * | Generator | Operand |
 * |---|---|
 * | a column of n | n rows; each column is a vector |
 * | a row of n | n columns; each row is a vector |
 * | either | one vector of n, lying either way |
 * | W x H | images of W x H, one below the other |
 */

namespace cv::gpuproc {

/** Which part of its matrix a generator is. */
enum class CirculantForm {
    FirstColumn,  //!< As in SciPy.
    FirstRow,     //!< C[i][j] = c[(j - i) mod n], so that C x is a correlation.
};

/** What to do with a matrix that has eigenvalues within the tolerance of zero. */
enum class IfSingular {
    Throw,
    LeastSquares,  //!< Drop those eigenvalues: the pseudo-inverse, and the least-squares solution of least norm.
};

struct CirculantOptions {
    CirculantForm form = CirculantForm::FirstColumn;
    IfSingular ifSingular = IfSingular::Throw;
    /** An eigenvalue counts as zero if its magnitude is at most this fraction of the largest. The default covers the
     *  FFT's rounding: log2(4n) times the epsilon of the generator's depth. */
    std::optional<double> tolerance;
};

struct CirculantReport {
    double conditionNumber = 0;  //!< The largest magnitude of an eigenvalue over the smallest; infinite if that is 0.
    int64_t droppedBins = 0;     //!< How many of the n eigenvalues counted as zero.
};

/** Computes the eigenvalues, which are the DFT of the first column. They are complex, with the generator's size. */
CV_EXPORTS void circulantEigenvalues(InputArray generator, OutputArray dst, const CirculantOptions& options = {},
                                     const Executor& executor = {});

/** Computes C x. `dst` may be either input. */
CV_EXPORTS void multiplyCirculant(InputArray generator, InputArray x, OutputArray dst,
                                  const CirculantOptions& options = {}, const Executor& executor = {});

/** Computes the generator of C's inverse, in the same form.
 *
 * The call waits once for the stream, to learn whether C is singular before it writes `dst`.
 */
CV_EXPORTS CirculantReport invertCirculant(InputArray generator, OutputArray dst, const CirculantOptions& options = {},
                                           const Executor& executor = {});

/** Solves C x = b, as scipy.linalg.solve_circulant does. It waits as invertCirculant() does. */
CV_EXPORTS CirculantReport solveCirculant(InputArray generator, InputArray b, OutputArray x,
                                          const CirculantOptions& options = {}, const Executor& executor = {});

}  // namespace cv::gpuproc
