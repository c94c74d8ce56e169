#include "text/parse.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "text/text.hpp"

namespace app {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kPeriodSuffix = "px";

template <class... Parts>
[[noreturn]] void reject(std::string_view given, const Parts&... expected) {
    throw UsageError(text('\'', given, "' is not ", expected...));
}

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
    return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(std::min(end + 1, text.size()))) {
        end = text.find_first_of(separators);
        parts.push_back(trim(text.substr(0, end)));
    }
    return parts;
}

/// Replaces the signs that word processors and other keyboards give.
std::string inAscii(std::string_view given) {
    constexpr std::pair<std::string_view, std::string_view> kSigns[] = {{"×", "x"}, {"*", "x"}, {"−", "-"}};
    std::string plain(given);
    for (const auto& [sign, ascii] : kSigns) {
        for (size_t at = 0; (at = plain.find(sign, at)) != std::string::npos;) plain.replace(at, sign.size(), ascii);
    }
    return plain;
}

/// Takes a decimal comma, except where it could be marking thousands, as in 1,500.
void takeDecimalComma(std::string& number) {
    const size_t comma = number.find(',');
    if (comma == std::string::npos || comma == 0 || comma + 1 == number.size()) return;
    const bool mayBeThousands = number.size() - comma == 4 && number.find_first_of("123456789") < comma;
    if (!mayBeThousands) number[comma] = '.';
}

template <class Number>
std::optional<Number> read(std::string_view given) {
    std::string plain = inAscii(trim(given));
    takeDecimalComma(plain);
    std::string_view text = plain;
    if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
    Number value = 0;
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
    return value;
}

/// Returns the text before a unit in either case, or all of it.
std::string_view withoutUnit(std::string_view text, std::string_view unit) {
    text = trim(text);
    const size_t length = text.size() - std::min(unit.size(), text.size());
    return length > 0 && lowerCase(text.substr(length)) == unit ? text.substr(0, length) : text;
}

bool isPeriod(std::string_view text) { return withoutUnit(text, kPeriodSuffix) != trim(text); }

/// Returns the sides of "WxH", with 0 for one that is left out.
std::optional<cv::Size> readSides(std::string_view text) {
    const std::string plain = inAscii(withoutUnit(text, kPeriodSuffix));
    const auto parts = split(plain, "xX");
    if (parts.size() != 2) return std::nullopt;
    int sides[2] = {};
    for (int i = 0; i < 2; ++i) {
        if (parts[i].empty()) continue;
        sides[i] = read<int>(parts[i]).value_or(0);
        if (sides[i] < 1 || sides[i] > kMaxSide) return std::nullopt;
    }
    return cv::Size(sides[0], sides[1]);
}

std::vector<double> parseList(std::string_view text, double (*parse)(std::string_view)) {
    const bool hasCommas = text.find(',') != std::string_view::npos;
    std::vector<double> numbers;
    for (const std::string_view part : split(text, hasCommas ? "," : kSpaces)) {
        if (hasCommas || !part.empty()) numbers.push_back(parse(part));
    }
    if (numbers.empty()) reject(text, "a list of numbers, such as 1,2.5,3");
    return numbers;
}

double parseNanometres(std::string_view text) {
    for (const std::string_view unit : {"um", "µm", "μm"}) {
        if (withoutUnit(text, unit) != trim(text))
            return std::min(1000 * parseNonNegative(withoutUnit(text, unit)), std::numeric_limits<double>::max());
    }
    return parseNonNegative(withoutUnit(text, "nm"));
}

cv::gpuproc::Optics parseOptics(const std::vector<std::string_view>& settings, bool isConfocal) {
    cv::gpuproc::Optics optics;
    bool hasIndex = false;
    for (const std::string_view setting : settings) {
        const auto parts = split(setting, "=");
        const std::string key = parts.size() == 2 ? lowerCase(parts[0]) : "";
        const std::string_view value = parts.back();
        if (key == "na") {
            optics.aperture = parsePositive(value);
        } else if (key == "wavelength") {
            optics.wavelength = parseNanometres(value);
        } else if (key == "index") {
            optics.index = parsePositive(value);
            hasIndex = true;
        } else if (key == "sample") {
            optics.sampleIndex = parsePositive(value);
        } else if (key == "depth") {
            optics.depth = parseNanometres(value);
        } else if (key == "excitation" && isConfocal) {
            optics.excitation = parseNanometres(value);
        } else if (key == "pinhole" && isConfocal) {
            optics.pinhole = parseNonNegative(value);
        } else {
            reject(setting, "KEY=VALUE with one of the keys na, wavelength, index, sample, depth",
                   isConfocal ? ", excitation and pinhole" : "");
        }
    }
    if (optics.aperture == 0 || optics.wavelength == 0 || !hasIndex)
        throw UsageError(
            "the optics need na, wavelength and the immersion's index, as in na=1.4,wavelength=520,index=1.515");
    return optics;
}

}  // namespace

double parseNumber(std::string_view text) {
    const auto value = read<double>(text);
    if (!value) reject(text, "a finite number, such as 0.25");
    return *value;
}

double parsePositive(std::string_view text) {
    const double value = parseNumber(text);
    if (value <= 0) reject(text, "a number above 0");
    return value;
}

double parseNonNegative(std::string_view text) {
    const double value = parseNumber(text);
    if (value < 0) reject(text, "a number of 0 or more");
    return value;
}

double parseFactor(std::string_view text) {
    const std::string_view number = withoutUnit(text, "%");
    const double value = read<double>(number).value_or(0) / (number == trim(text) ? 1 : 100);
    if (value <= 0) reject(text, "a number above 0, such as 0.25 or 25%");
    return value;
}

double parseAngle(std::string_view text) {
    const auto value = read<double>(withoutUnit(withoutUnit(text, "°"), "deg"));
    if (!value) reject(text, "an angle in degrees, such as 45");
    return *value;
}

int parseInteger(std::string_view text, int least, int most) {
    const auto value = read<int>(text);
    if (!value || *value < least || *value > most) reject(text, "a whole number from ", least, " to ", most);
    return *value;
}

int parseCount(std::string_view text) { return parseInteger(text, 1, std::numeric_limits<int>::max()); }

std::vector<double> parseNumbers(std::string_view text) { return parseList(text, parseNumber); }
std::vector<double> parseFrequencies(std::string_view text) { return parseList(text, parseFrequency); }

cv::Size parseSize(std::string_view text) {
    const auto size = readSides(text);
    if (!size || size->empty()) reject(text, "a size such as 640x480, with sides from 1 to ", kMaxSide);
    return *size;
}

cv::Size parseOpenSize(std::string_view text) {
    const auto size = readSides(text);
    if (!size || *size == cv::Size()) {
        reject(text, "a size such as 640x480, 640x or x480, with sides from 1 to ", kMaxSide);
    }
    return *size;
}

double parseFrequency(std::string_view text) {
    text = trim(text);
    const bool period = isPeriod(text);
    const auto value = read<double>(withoutUnit(text, kPeriodSuffix));
    if (!value || (period && !std::isnormal(*value))) {
        reject(text, "a frequency in cycles per pixel, such as 0.125, or a period, such as 8px");
    }
    return period ? 1 / *value : *value;
}

Band parseBand(std::string_view text) {
    const auto parts = split(text, ":");
    if (parts.size() != 2) reject(text, "a band LO:HI, such as 0.10:0.14 (cycles per pixel) or 7px:10px (periods)");
    Band band{parseFrequency(parts[0]), parseFrequency(parts[1])};
    if (isPeriod(parts[0]) && isPeriod(parts[1]) && band.low > band.high) std::swap(band.low, band.high);
    return band;
}

Notch parseNotch(std::string_view text) {
    const auto parts = split(text, ",");
    if (parts.size() != 3) reject(text, "a notch FX,FY,RADIUS in cycles per pixel, such as 0.14,-0.14,0.01");
    return {{parseFrequency(parts[0]), parseFrequency(parts[1])}, parseFrequency(parts[2])};
}

PsfDescription parsePsf(std::string_view text) {
    using Kind = PsfDescription::Kind;
    if (lowerCase(text) == "auto") return {Kind::Auto};
    const size_t colon = text.find(':');
    if (colon != std::string_view::npos) {
        const std::string name = lowerCase(text.substr(0, colon));
        const auto values = split(text.substr(colon + 1), ",");
        const auto size = [&] { return parsePositive(withoutUnit(values[0], kPeriodSuffix)); };
        if (name == "gaussian" && values.size() == 1) return {Kind::Gaussian, size()};
        if (name == "gaussian" && values.size() == 2)
            return {Kind::Gaussian, size(), 0, parsePositive(withoutUnit(values[1], kPeriodSuffix))};
        if (name == "bead" && colon + 1 < text.size())
            return {Kind::Bead, 0, 0, 0, std::string(text.substr(colon + 1))};
        if (name == "widefield") return {Kind::Widefield, 0, 0, 0, {}, parseOptics(values, false)};
        if (name == "confocal") return {Kind::Confocal, 0, 0, 0, {}, parseOptics(values, true)};
        if (name == "disk" && values.size() == 1) return {Kind::Disk, size()};
        if (name == "motion" && values.size() == 2) {
            return {Kind::Motion, size(), parseAngle(values[1])};
        }
    }
    const size_t dot = text.rfind('.');
    const bool hasExtension = dot != std::string_view::npos && dot + 1 < text.size() && text[dot + 1] > '9';
    if (!hasExtension) {
        reject(text,
               "an image file, gaussian:SIGMA, disk:DIAMETER, motion:LENGTH,ANGLE, bead:FILE, widefield:OPTICS, "
               "confocal:OPTICS or auto");
    }
    return {Kind::File, 0, 0, 0, std::string(text)};
}

double parseGamma(std::string_view text) {
    const std::string word = lowerCase(trim(text));
    if (word == "linear") return cv::gpuproc::GAMMA_LINEAR;
    if (word == "srgb") return cv::gpuproc::GAMMA_SRGB;
    const double gamma = read<double>(text).value_or(0);
    if (gamma < 0.2 || gamma > 5) reject(text, "linear, srgb or a number from 0.2 to 5, such as 2.2");
    return gamma;
}

cv::Rect parseRegion(std::string_view text) {
    const auto parts = split(text, ",");
    if (parts.size() != 4) reject(text, "X,Y,W,H, such as 100,50,400,300");
    return {parseInteger(parts[0], 0, kMaxSide), parseInteger(parts[1], 0, kMaxSide),
            parseInteger(parts[2], 1, kMaxSide), parseInteger(parts[3], 1, kMaxSide)};
}

cv::Point3d parseVoxel(std::string_view text) {
    const std::vector<double> lengths = parseList(text, parseNanometres);
    if (lengths.size() < 2 || lengths.size() > 3) reject(text, "X,Y,Z in nanometres, such as 65,65,200");
    return {lengths[0], lengths[1], lengths.size() == 3 ? lengths[2] : 0};
}

cv::Point3i parseExtent(std::string_view text) {
    const std::string plain = inAscii(text);
    const auto parts = split(plain, "xX");
    if (parts.size() < 2 || parts.size() > 3) reject(text, "WxH or WxHxD, such as 129x129x41");
    constexpr int kLongest = 4096;
    return {parseInteger(parts[0], 1, kLongest), parseInteger(parts[1], 1, kLongest),
            parts.size() == 3 ? parseInteger(parts[2], 1, kLongest) : 1};
}

double parseBytes(std::string_view text) {
    const std::string_view amount = withoutUnit(withoutUnit(text, "b"), "i");
    double factor = 1;
    for (const std::string_view unit : {"k", "m", "g", "t"}) {
        factor *= 1024;
        if (withoutUnit(amount, unit) == amount) continue;
        const double bytes = factor * read<double>(withoutUnit(amount, unit)).value_or(0);
        if (bytes >= 1 && bytes < 1e18) return bytes;
    }
    reject(text, "an amount of memory, such as 4G or 512M");
}

Shard parseShard(std::string_view text) {
    const auto parts = split(text, "/");
    const int index = read<int>(parts.front()).value_or(-1);
    const int count = read<int>(parts.back()).value_or(0);
    if (parts.size() != 2 || count < 1 || index < 0 || index > count) {
        reject(text, "a shard I/N, such as 3/8, with I from 1 to N or from 0 to N-1");
    }
    return {index % count, count};
}

}  // namespace app
