// The values that users type on the command line. Every parser returns finite values or throws UsageError.
// Words and units are taken in either case, and a decimal comma wherever it is not a list's.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core/types.hpp>
#include <opencv2/gpuproc/psf.hpp>

namespace app {

/// The command line is wrong, whatever the files hold: exit status 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline constexpr int kMaxSide = 1 << 20;

double parseNumber(std::string_view text);
double parsePositive(std::string_view text);
double parseNonNegative(std::string_view text);
double parseFactor(std::string_view text);  ///< Above 0: "0.25" or "25%".
double parseAngle(std::string_view text);   ///< "45" or "45°".
int parseInteger(std::string_view text, int least, int most);
int parseCount(std::string_view text);  ///< 1 or more.

/// "1,2.5,-3". Spaces may stand for the commas, so that one command's output is another's argument.
std::vector<double> parseNumbers(std::string_view text);
std::vector<double> parseFrequencies(std::string_view text);

/// "640x480".
cv::Size parseSize(std::string_view text);

/// Also "640x" and "x480", where the missing side is 0.
cv::Size parseOpenSize(std::string_view text);

/// Cycles per pixel, "0.125", or a period, "8px".
double parseFrequency(std::string_view text);

struct Band {
    double low = 0;
    double high = 0;
};

/// "LO:HI". Two periods may come in either order, since the longer one is the lower frequency.
Band parseBand(std::string_view text);

struct Notch {
    cv::Point2d frequency;
    double radius = 0;
};

/// "FX,FY,RADIUS".
Notch parseNotch(std::string_view text);

struct PsfDescription {
    enum class Kind { File, Auto, Bead, Widefield, Confocal, Gaussian, Disk, Motion };
    Kind kind = Kind::File;
    double size = 0;  ///< Sigma, diameter or length.
    double angle = 0;
    double sigmaZ = 0;  ///< Of a Gaussian for volumes.
    std::string file = {};
    cv::gpuproc::Optics optics = {};
};

/// "gaussian:SIGMA[,SIGMA_Z]", "disk:DIAMETER", "motion:LENGTH,ANGLE", "widefield:KEY=VALUE,...", the same for
/// "confocal:", "bead:FILE", "auto", or the name of a file, which has an extension.
PsfDescription parsePsf(std::string_view text);

/// "linear", "srgb" or an exponent, as DeconvolveOptions::gamma.
double parseGamma(std::string_view text);

/// "X,Y,W,H".
cv::Rect parseRegion(std::string_view text);

/// "X,Y,Z" or "X,Y", where z is 0. They are nanometres, unless they end in "um" or "µm".
cv::Point3d parseVoxel(std::string_view text);

/// "WxH" or "WxHxD". The depth is 1 in the first.
cv::Point3i parseExtent(std::string_view text);

/// "4G", "512M" or "1.5GiB". The units are powers of 1024.
double parseBytes(std::string_view text);

struct Shard {
    int index = 0;  ///< From 0 to count - 1.
    int count = 1;
};

/// "I/N". N/N is 0/N, so that counting from 0, as Slurm may, and from 1, as GNU parallel does, both cover everything.
Shard parseShard(std::string_view text);

}  // namespace app
