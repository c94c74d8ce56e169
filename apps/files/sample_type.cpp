#include "files/sample_type.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace app {
namespace {

/// A double holds every whole number up to this.
constexpr int64_t kLargestExact = int64_t{1} << 53;

template <class From, class To>
void convert(const uchar* from, uchar* to, size_t count) {
    if constexpr (std::is_same_v<From, To>) {
        std::memcpy(to, from, count * sizeof(To));
    } else {
        const auto* values = reinterpret_cast<const From*>(from);
        for (size_t i = 0; i < count; ++i) {
            if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
                if (std::abs(static_cast<long double>(values[i])) > kLargestExact) {
                    throw std::runtime_error("64-bit integers beyond 2^53 are not supported");
                }
            }
            reinterpret_cast<To*>(to)[i] = static_cast<To>(values[i]);  // NOLINT(bugprone-signed-char-misuse)
        }
    }
}

template <int FromDepth, int ToDepth>
void convertDepth(const uchar* from, uchar* to, size_t count) {
    const cv::Size size(static_cast<int>(count), 1);
    cv::Mat(size, FromDepth, const_cast<uchar*>(from)).convertTo(cv::Mat(size, ToDepth, to), ToDepth);
}

template <class Stored, class Held = Stored>
constexpr SampleType typeOf(const char* name, const char* omeName) {
    using Limits = std::numeric_limits<Stored>;
    constexpr bool kIsCapped = Limits::is_integer && sizeof(Stored) == 8;
    return {name,
            omeName,
            !Limits::is_integer ? SampleType::Float : (Limits::is_signed ? SampleType::Signed : SampleType::Unsigned),
            8 * sizeof(Stored),
            cv::traits::Depth<Held>::value,
            kIsCapped && Limits::is_signed ? -double(kLargestExact) : double(Limits::lowest()),
            kIsCapped ? double(kLargestExact) : double(Limits::max()),
            convert<Stored, Held>,
            convert<Held, Stored>};
}

// OpenCV's own depths come first, for sampleTypeOf(). OME has no names for the last three.
constexpr SampleType kTypes[] = {
    typeOf<uint8_t>("8u", "uint8"),
    typeOf<uint16_t>("16u", "uint16"),
    typeOf<int16_t>("16s", "int16"),
    typeOf<int32_t>("32s", "int32"),
    typeOf<float>("32f", "float"),
    typeOf<double>("64f", "double"),
    typeOf<int8_t, int16_t>("8s", "int8"),
    typeOf<uint32_t, double>("32u", "uint32"),
    typeOf<uint64_t, double>("64u", nullptr),
    typeOf<int64_t, double>("64s", nullptr),
    {"16f", nullptr, SampleType::Float, 16, CV_32F, -65504, 65504, convertDepth<CV_16F, CV_32F>,
     convertDepth<CV_32F, CV_16F>},
};

}  // namespace

bool SampleType::holds(double value) const {
    if (!std::isfinite(value)) return kind == Float;
    return value >= least && value <= most && (kind == Float || value == std::round(value));
}

const SampleType* findSampleType(int kind, int bits) {
    for (const SampleType& type : kTypes) {
        if (type.kind == kind && type.bits == bits) return &type;
    }
    return nullptr;
}

const SampleType& sampleTypeOf(int depth) {
    for (const SampleType& type : kTypes) {
        if (type.depth == depth) return type;
    }
    throw std::runtime_error("this kind of sample is not supported");
}

}  // namespace app
