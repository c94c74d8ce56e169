#include <cfloat>
#include <cmath>

#include <opencv2/gpuproc/circulant.hpp>
#include <opencv2/gpuproc/runtime.hpp>

#include "commands/commands.hpp"
#include "program/console.hpp"

namespace app {
namespace {

/// Leaves out the last digits, which are the FFT's rounding, so that 0.25 and 0 print as such.
std::string numbersText(const std::vector<double>& numbers) {
    const double noise = 8 * DBL_EPSILON * cv::norm(numbers, cv::NORM_INF);
    std::string line;
    for (const double number : numbers) {
        line += cv::format(line.empty() ? "%.13g" : " %.13g", std::abs(number) <= noise ? 0.0 : number);
    }
    return line;
}

cv::Mat asRow(std::vector<double>& numbers) { return {1, static_cast<int>(numbers.size()), CV_64F, numbers.data()}; }

int run(const Arguments& arguments) {
    arguments.requireAnyOf({"--column", "--row"});
    arguments.allowOneOf({"--column", "--row"});
    const bool byRow = arguments.has("--row");
    auto generator = arguments.required(byRow ? "--row" : "--column", parseNumbers);
    auto b = arguments.get("--solve", parseNumbers);
    if (b && b->size() != generator.size()) {
        throw UsageError(text("--solve has ", counted(b->size(), "number"), ", but the matrix has ",
                              counted(generator.size(), "row")));
    }
    requireUsable(arguments.backend());

    gp::CirculantOptions options;
    options.form = byRow ? gp::CirculantForm::FirstRow : gp::CirculantForm::FirstColumn;
    options.ifSingular = gp::IfSingular::LeastSquares;  // refused below, in the command line's own terms
    std::vector<double> result(generator.size());
    cv::Mat row = asRow(result);
    const gp::CirculantReport report =
        b ? gp::solveCirculant(asRow(generator), asRow(*b), row, options, arguments.backend())
          : gp::invertCirculant(asRow(generator), row, options, arguments.backend());
    const auto dropped = static_cast<size_t>(report.droppedBins);
    if (dropped > 0) {
        const std::string cause = text("the matrix is singular, with ", counted(dropped, "eigenvalue"), " of zero; ");
        if (!arguments.has("--least-squares"))
            throw std::runtime_error(cause + "--least-squares gives the nearest answer");
        printMessage(cause + "this is the least-squares answer");
    }
    Json json;
    json.add(b ? "solution" : "inverse", result).add("condition_number", report.conditionNumber);
    json.add("dropped_bins", dropped).add("backend", backendName(gp::lastBackend()));
    printResult(arguments.has("--json") ? json.line() : numbersText(result));
    return kDone;
}

}  // namespace

Command circulantCommand() {
    return {"circulant",
            "Print the generator of a circulant matrix's inverse, or solve a system with it",
            {"gpuproc circulant --column 2,2,4", "gpuproc circulant --row 2,4,2 --solve 1,2,3"},
            {{"--column", "C,C,...", "The matrix's first column"},
             {"--row", "C,C,...", "Or its first row; the inverse is then given by its first row too"},
             {"--solve", "B,B,...", "Solve C x = b and print x"},
             {"--least-squares", nullptr, "Use the pseudo-inverse of a singular matrix"}},
            run};
}

}  // namespace app
