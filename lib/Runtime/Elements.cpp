//===- Elements.cpp - Reads scalars of any MLIR type ----------------------===//

#include "Runtime/Elements.h"

#include <algorithm>
#include <charconv>
#include <cmath>

using namespace sonde::runtime;

namespace {
/// Which bit patterns are not finite numbers.
enum class Specials : uint8_t {
  Ieee,
  /// No infinity, and only all ones is NaN.
  AllOnesIsNan,
  /// No infinity, and NaN takes the place of negative zero.
  NegativeZeroIsNan,
  None,
};
} // namespace

struct sonde::runtime::FloatFormat {
  std::string_view name;
  unsigned exponentBits, fractionBits;
  int bias;
  Specials specials;
  /// x87 stores the leading bit of the significand, above the fraction.
  bool storesLeadingBit = false;
};

static constexpr FloatFormat kFormats[] = {
    {"f32", 8, 23, 127, Specials::Ieee},
    {"f64", 11, 52, 1023, Specials::Ieee},
    {"f16", 5, 10, 15, Specials::Ieee},
    {"bf16", 8, 7, 127, Specials::Ieee},
    {"f80", 15, 63, 16383, Specials::Ieee, true},
    {"f128", 15, 112, 16383, Specials::Ieee},
    {"f8E5M2", 5, 2, 15, Specials::Ieee},
    {"f8E4M3", 4, 3, 7, Specials::Ieee},
    {"f8E3M4", 3, 4, 3, Specials::Ieee},
    {"f8E4M3FN", 4, 3, 7, Specials::AllOnesIsNan},
    {"f8E8M0FNU", 8, 0, 127, Specials::AllOnesIsNan},
    {"f8E5M2FNUZ", 5, 2, 16, Specials::NegativeZeroIsNan},
    {"f8E4M3FNUZ", 4, 3, 8, Specials::NegativeZeroIsNan},
    {"f8E4M3B11FNUZ", 4, 3, 11, Specials::NegativeZeroIsNan},
    {"f6E2M3FN", 2, 3, 1, Specials::None},
    {"f6E3M2FN", 3, 2, 3, Specials::None},
    {"f4E2M1FN", 2, 1, 1, Specials::None},
};

static bool consumePrefix(std::string_view &text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

ElementReader::ElementReader(std::string_view type) {
  if (consumePrefix(type, "complex<"))
    type.remove_suffix(1);
  if (type == "index")
    type = "i64";
  for (const FloatFormat &candidate : kFormats)
    if (candidate.name == type)
      format = &candidate;
  isSigned = type != "i1" && !consumePrefix(type, "u");
  consumePrefix(type, "s");
  if (consumePrefix(type, "i"))
    std::from_chars(type.begin(), type.end(), integerBits);
}

/// Returns a field of a little-endian number, or of its complement.
static double readBits(const uint8_t *bytes, unsigned first, unsigned count,
                       bool complement = false) {
  double value = 0;
  for (unsigned end = first + count; end > first;) {
    unsigned start = std::max(first, (end - 1) / 8 * 8);
    unsigned byte = bytes[start / 8] ^ (complement ? 0xFFU : 0U);
    unsigned limit = 1U << (end - start);
    value = (value * limit) + ((byte >> (start % 8)) % limit);
    end = start;
  }
  return value;
}

static double readFloat(const FloatFormat &format, const uint8_t *bytes) {
  unsigned exponentStart = format.fractionBits + format.storesLeadingBit;
  double fraction = readBits(bytes, 0, format.fractionBits);
  auto exponent =
      static_cast<int>(readBits(bytes, exponentStart, format.exponentBits));
  // A format that is all exponent has no sign, and no zero.
  bool isScale = format.fractionBits == 0;
  bool isNegative =
      !isScale && readBits(bytes, exponentStart + format.exponentBits, 1) != 0;
  double sign = isNegative ? -1 : 1;
  double unit = std::ldexp(1, static_cast<int>(format.fractionBits));

  bool isTopExponent = exponent == (1 << format.exponentBits) - 1;
  if (format.specials == Specials::Ieee && isTopExponent)
    return fraction == 0 ? sign * INFINITY : NAN;
  if (format.specials == Specials::AllOnesIsNan && isTopExponent &&
      fraction == unit - 1)
    return NAN;
  if (format.specials == Specials::NegativeZeroIsNan && isNegative &&
      exponent == 0 && fraction == 0)
    return NAN;
  if (exponent == 0 && !isScale)
    return sign * std::ldexp(fraction / unit, 1 - format.bias);
  return sign * std::ldexp(1 + (fraction / unit), exponent - format.bias);
}

double ElementReader::operator()(const void *element) const {
  const auto *bytes = static_cast<const uint8_t *>(element);
  if (format)
    return readFloat(*format, bytes);
  if (integerBits == 0)
    return NAN;
  if (isSigned && readBits(bytes, integerBits - 1, 1) != 0)
    return -readBits(bytes, 0, integerBits, /*complement=*/true) - 1;
  return readBits(bytes, 0, integerBits);
}
