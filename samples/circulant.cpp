// Solves a circulant system, and a singular one by least squares.
#include <iostream>

#include <opencv2/gpuproc.hpp>

namespace gp = cv::gpuproc;

int main() {
    const cv::Mat1d column(cv::Matx31d(2, 2, 4));
    const cv::Mat1d b(cv::Matx31d(1, 2, 3));
    cv::Mat x;
    const gp::CirculantReport report = gp::solveCirculant(column, b, x);  // 0.75, -0.25, 0.25
    std::cout << x.t() << ", condition number " << report.conditionNumber << '\n';

    gp::CirculantOptions options;
    options.ifSingular = gp::IfSingular::LeastSquares;
    cv::Mat pseudoInverse;
    const int64_t dropped = gp::invertCirculant(cv::Matx41d(1, 1, 0, 0), pseudoInverse, options).droppedBins;  // 1
    std::cout << pseudoInverse.t() << ", " << dropped << " eigenvalue dropped\n";

    cv::Mat product;
    gp::multiplyCirculant(column, x, product);
    return cv::norm(product, b) < 1e-12 && dropped == 1 ? 0 : 1;
}
