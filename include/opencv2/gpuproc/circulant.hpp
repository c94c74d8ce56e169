/** @file
 * @brief Multiplying by, inverting and solving circulant matrices.
 */
#pragma once

#include <cstdint>
#include <optional>

#include <opencv2/gpuproc/device_mat.hpp>

namespace cv::gpuproc {

/** @defgroup gpuproc_circulant Circulant matrices
 * @brief Algebra with circulant matrices, in O(n log n) for any order n.
 *
 * In a circulant matrix each column is the one before it, rotated down by one place. So one vector c, the generator,
 * gives the whole matrix: `C[i][j] = c[(i - j) mod n]`. The product C x is the periodic convolution of c and x. A 2-D
 * generator stands for the matrix that convolves an image of its size in that way, which is block-circulant with
 * circulant blocks. Nothing is padded or normalised.
 *
 * Arrays are 32F or 64F, with one channel (real) or two (complex). A result is 64F if any input is, and complex if any
 * input is. A vector may have up to 2^29 values, which is more than an image's side.
 *
 * The operand, which is the x of a product or the b of a system, may hold several vectors. The result has its size.
 *
 * | Generator | Operand |
 * |---|---|
 * | A column of n values | n rows; each column is a vector |
 * | A row of n values | n columns; each row is a vector |
 * | A column or a row | One vector of n values, as a column or a row |
 * | W x H values | Images of W x H, one below the other |
 */

//! @addtogroup gpuproc_circulant
//! @{

/** Which part of its matrix a generator is. */
enum class CirculantForm {
    FirstColumn,  //!< The first column, as in SciPy: `C[i][j] = c[(i - j) mod n]`.
    FirstRow,     //!< The first row: `C[i][j] = c[(j - i) mod n]`, so that C x is a correlation.
};

/** What to do with a singular matrix: one with eigenvalues that are zero to within CirculantOptions::tolerance. */
enum class IfSingular {
    Throw,         //!< Refuse it, and leave the output as it was.
    LeastSquares,  //!< Drop those eigenvalues: the pseudo-inverse, and the least-squares solution of least norm.
};

/** Settings of the circulant functions. Only inverting and solving use `ifSingular` and `tolerance`. */
struct CirculantOptions {
    CirculantForm form = CirculantForm::FirstColumn;  //!< Which part of the matrix the generator is.
    IfSingular ifSingular = IfSingular::Throw;        //!< What to do if the matrix has no inverse.
    /** @brief An eigenvalue counts as zero if its magnitude is at most this fraction of the largest.
     *
     * It is at least 0 and under 1. The default covers the FFT's rounding: log2(4n) times the epsilon of the
     * generator's depth.
     */
    std::optional<double> tolerance;
};

/** How close to singular the matrix was. */
struct CirculantReport {
    double conditionNumber = 0;  //!< The largest magnitude of an eigenvalue over the smallest; infinite if that is 0.
    int64_t droppedBins = 0;     //!< How many of the n eigenvalues counted as zero.
};

/** @brief Computes the eigenvalues of a circulant matrix, which are the DFT of its first column.
 *
 * @param generator The vector or 2-D array that gives the matrix.
 * @param dst The eigenvalues: complex, with the generator's size and depth.
 * @param options The generator's form.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void circulantEigenvalues(InputArray generator, OutputArray dst, const CirculantOptions& options = {},
                                     const Executor& executor = {});

/** @brief Computes the product C x, which is a periodic convolution.
 *
 * @param generator The vector or 2-D array that gives C.
 * @param x One or more vectors or images, laid out as the table in @ref gpuproc_circulant shows.
 * @param dst The products, of the size of `x`. It may be either input.
 * @param options The generator's form.
 * @param executor The back end and the stream to use.
 */
CV_EXPORTS void multiplyCirculant(InputArray generator, InputArray x, OutputArray dst,
                                  const CirculantOptions& options = {}, const Executor& executor = {});

/** @brief Inverts a circulant matrix. The inverse is circulant too, so the result is its generator.
 *
 * The call waits once for the stream, to learn whether the matrix is singular before it writes `dst`.
 *
 * @param generator The vector or 2-D array that gives the matrix. NaN and infinity are refused.
 * @param dst The inverse's generator, of the same size and in the same form. It may be `generator`.
 * @param options The generator's form, and what to do if the matrix is singular.
 * @param executor The back end and the stream to use.
 * @return The condition number, and how many eigenvalues were dropped.
 */
CV_EXPORTS CirculantReport invertCirculant(InputArray generator, OutputArray dst, const CirculantOptions& options = {},
                                           const Executor& executor = {});

/** @brief Solves C x = b for x, as scipy.linalg.solve_circulant does.
 *
 * The call waits once for the stream, to learn whether C is singular before it writes `x`.
 *
 * @param generator The vector or 2-D array that gives C. NaN and infinity are refused.
 * @param b One or more right-hand sides, laid out as the table in @ref gpuproc_circulant shows.
 * @param x The solutions, of the size of `b`. It may be either input.
 * @param options The generator's form, and what to do if C is singular.
 * @param executor The back end and the stream to use.
 * @return The condition number, and how many eigenvalues were dropped.
 */
CV_EXPORTS CirculantReport solveCirculant(InputArray generator, InputArray b, OutputArray x,
                                          const CirculantOptions& options = {}, const Executor& executor = {});

//! @}

}  // namespace cv::gpuproc
