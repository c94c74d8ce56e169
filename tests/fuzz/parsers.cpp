// Gives one text to every parser. Each must throw UsageError, or return what it promises and can read back.
// scripts/fuzz links this with libFuzzer. Otherwise it replays the files that it is given.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "text/parse.hpp"

namespace {

using namespace app;

std::string_view input;

void require(bool holds, const char* promise) {
    if (holds) return;
    std::fprintf(stderr, "'%.*s' breaks the promise that %s\n", int(input.size()), input.data(), promise);
    std::abort();
}

std::string spelled(double value) {
    char digits[32];
    std::snprintf(digits, sizeof(digits), "%.17g", value);
    return digits;
}

void checkNumber(double value) {
    require(std::isfinite(value), "numbers are finite");
    require(parseNumber(spelled(value)) == value, "numbers read back");
}

void checkList(const std::vector<double>& values) {
    require(!values.empty(), "lists are not empty");
    for (const double value : values) checkNumber(value);
}

void checkSize(cv::Size size, int leastSide) {
    for (const int side : {size.width, size.height})
        require(side >= leastSide && side <= kMaxSide, "sides are in range");
    const auto side = [](int length) { return length == 0 ? std::string() : std::to_string(length); };
    require(parseOpenSize(side(size.width) + 'x' + side(size.height)) == size, "sizes read back");
}

/// Only the parser may refuse: a check that throws ends the program.
template <class Parse, class Check>
void tryParser(const Parse& parse, const Check& check) {
    decltype(parse(input)) value{};
    try {
        value = parse(input);
    } catch (const UsageError& error) {
        return require(error.what()[0] == '\'', "errors quote the text");
    }
    check(value);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    input = {reinterpret_cast<const char*>(data), size};
    tryParser(parseNumber, [](double value) {
        checkNumber(value);
        if (input.find_first_of(",−") != std::string_view::npos) return;  // which it does not know
        require(std::strtod(std::string(input).c_str(), nullptr) == value, "the C library reads the same number");
    });
    tryParser(parsePositive, [](double value) { require(value > 0, "the number is positive"); });
    tryParser(parseFactor, [](double value) { require(value > 0, "the factor is positive"); });
    tryParser(parseAngle, checkNumber);
    tryParser(parseNonNegative, [](double value) { require(value >= 0, "the number is not negative"); });
    tryParser(parseCount,
              [](int count) { require(count >= 1 && count == parseNumber(input), "counts are numbers from 1"); });
    tryParser(parseFrequency, checkNumber);
    tryParser(parseNumbers, checkList);
    tryParser(parseFrequencies, checkList);
    tryParser(parseSize, [](cv::Size sides) { checkSize(sides, 1); });
    tryParser(parseOpenSize, [](cv::Size sides) { checkSize(sides, 0); });
    tryParser(parseBand, [](const Band& band) { checkList({band.low, band.high}); });
    tryParser(parseNotch, [](const Notch& notch) { checkList({notch.frequency.x, notch.frequency.y, notch.radius}); });
    tryParser(parsePsf, [](const PsfDescription& psf) {
        checkList({psf.size, psf.angle, psf.sigmaZ, psf.optics.wavelength, psf.optics.depth});
        const bool hasSize = psf.kind >= PsfDescription::Kind::Gaussian;
        require(hasSize == (psf.size > 0), "a described PSF has a size");
    });
    tryParser(parseGamma, [](double gamma) { checkList({gamma}); });
    tryParser(parseBytes, [](double bytes) { require(bytes >= 1 && bytes < 1e18, "memory fits a size_t"); });
    tryParser(parseRegion, [](cv::Rect region) { checkSize(region.size(), 1); });
    tryParser(parseVoxel, [](cv::Point3d voxel) { checkList({voxel.x, voxel.y, voxel.z}); });
    tryParser(parseExtent, [](cv::Point3i sides) { checkSize({sides.x, sides.z}, 1); });
    tryParser(parseShard, [](const Shard& shard) {
        require(shard.index >= 0 && shard.index < shard.count, "shards are in range");
    });
    return 0;
}

#ifndef GPUPROC_LIBFUZZER
/// Each line of each file is one text.
int main(int argc, char** argv) {
    int count = 0;
    for (int index = 1; index < argc; ++index) {
        std::ifstream file(argv[index]);
        for (std::string line; std::getline(file, line); ++count) {
            LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(line.data()), line.size());
        }
    }
    std::printf("%d texts replayed\n", count);
    return count > 0 ? 0 : 1;
}
#endif
