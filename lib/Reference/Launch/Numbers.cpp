//===- Numbers.cpp - The bits of an element -------------------------------===//

#include "Reference/Launch/Numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace sonde;
using record::ElementType;

using record::FloatFormat;

namespace {
/// The bits of a format's largest number, of what a larger one becomes, and of
/// NaN.
struct Limits {
  explicit Limits(const FloatFormat &format) {
    uint64_t end = uint64_t(1) << (format.exponentBits + format.fractionBits);
    uint64_t unit = uint64_t(1) << format.fractionBits;
    overflow = nan =
        format.encoding == FloatFormat::AllOnesIsNan ? end - 1 : end;
    if (format.encoding == FloatFormat::Ieee) {
      overflow = end - unit;
      nan = overflow + unit / 2;
    }
    largest = overflow - 1;
  }

  uint64_t largest, overflow, nan;
};
} // namespace

static uint64_t encodeFloat(const FloatFormat &format, uint64_t signBit,
                            double value) {
  Limits limits(format);
  auto fractionBits = static_cast<int>(format.fractionBits);
  if (std::isnan(value))
    return limits.nan;
  uint64_t magnitude = limits.overflow;
  if (std::isfinite(value)) {
    // A format with no fraction has no subnormals either.
    int minField = std::min(fractionBits, 1);
    int field =
        std::max(value == 0 ? 0 : std::ilogb(value) + format.bias, minField);
    auto significand = static_cast<int64_t>(std::nearbyint(
        std::ldexp(std::abs(value), fractionBits + format.bias - field)));
    // The leading one, and any carry, add to the exponent.
    magnitude = std::max<int64_t>(
        (field - 1) * (int64_t(1) << fractionBits) + significand, 0);
    if (magnitude > limits.largest)
      magnitude = limits.overflow;
  }
  bool hasSign =
      limits.largest < signBit && (magnitude > 0 || limits.nan != signBit);
  return magnitude | (hasSign && std::signbit(value) ? signBit : 0);
}

uint64_t launch::encode(const ElementType &number, double value) {
  if (!number.isFloat())
    return static_cast<uint64_t>(value);
  if (number.bits < 64)
    return encodeFloat(number.format, uint64_t(1) << (8 * number.bytes - 1),
                       value);
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

bool launch::overflows(const ElementType &number, double value) {
  return number.isFloat() && std::isfinite(value) &&
         encode(number, std::abs(value)) > Limits(number.format).largest;
}
