//===- Numbers.cpp - The bits of an element -------------------------------===//

#include "Launch/Numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace sonde;
using record::ElementType;

namespace {
struct FloatFormat {
  std::string_view name;
  int numFractionBits, bias;
  /// The bits of the largest number, of what a larger one becomes, and of NaN.
  uint64_t largest, overflow, nan;
};
} // namespace

static constexpr FloatFormat kFormats[] = {
    {"f32", 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000},
    {"f16", 10, 15, 0x7bff, 0x7c00, 0x7e00},
    {"bf16", 7, 127, 0x7f7f, 0x7f80, 0x7fc0},
    {"f8E5M2", 2, 15, 0x7b, 0x7c, 0x7e},
    {"f8E4M3", 3, 7, 0x77, 0x78, 0x7c},
    {"f8E3M4", 4, 3, 0x6f, 0x70, 0x78},
    {"f8E4M3FN", 3, 7, 0x7e, 0x7f, 0x7f},
    {"f8E4M3FNUZ", 3, 8, 0x7f, 0x80, 0x80},
    {"f8E5M2FNUZ", 2, 16, 0x7f, 0x80, 0x80},
    {"f8E4M3B11FNUZ", 3, 11, 0x7f, 0x80, 0x80},
    {"f8E8M0FNU", 0, 127, 0xfe, 0xff, 0xff},
};

ElementType launch::getNumberType(const ElementType &element) {
  constexpr std::string_view kComplex = "complex<";
  return element.name.substr(0, kComplex.size()) == kComplex
             ? *ElementType::find(&ElementType::name,
                                  element.name.substr(kComplex.size(), 3))
             : element;
}

static uint64_t encodeFloat(const FloatFormat &format, uint64_t signBit,
                            double value) {
  if (std::isnan(value))
    return format.nan;
  uint64_t magnitude = format.overflow;
  if (std::isfinite(value)) {
    // A format with no fraction has no subnormals either.
    int minField = std::min(format.numFractionBits, 1);
    int field =
        std::max(value == 0 ? 0 : std::ilogb(value) + format.bias, minField);
    auto significand = static_cast<int64_t>(std::nearbyint(std::ldexp(
        std::abs(value), format.numFractionBits + format.bias - field)));
    // The leading one, and any carry, add to the exponent.
    magnitude = std::max<int64_t>(
        (field - 1) * (int64_t(1) << format.numFractionBits) + significand, 0);
    if (magnitude > format.largest)
      magnitude = format.overflow;
  }
  bool hasSign =
      format.largest < signBit && (magnitude > 0 || format.nan != signBit);
  return magnitude | (hasSign && std::signbit(value) ? signBit : 0);
}

uint64_t launch::encode(const ElementType &number, double value) {
  if (!record::holdsFloats(number.name))
    return static_cast<uint64_t>(value);
  for (const FloatFormat &format : kFormats)
    if (format.name == number.name)
      return encodeFloat(format, uint64_t(1) << (8 * number.bytes - 1), value);
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

bool launch::overflows(const ElementType &number, double value) {
  for (const FloatFormat &format : kFormats)
    if (format.name == number.name)
      return std::isfinite(value) &&
             encode(number, std::abs(value)) > format.largest;
  return false;
}
