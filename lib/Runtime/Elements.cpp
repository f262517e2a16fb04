//===- Elements.cpp - Reads scalars of any MLIR type ----------------------===//

#include "Runtime/Elements.h"
#include "Runtime/Probes/Scans.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

using namespace sonde::runtime;

namespace {
/// Which bit patterns are not finite numbers.
enum class Encoding : uint8_t {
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
  Encoding encoding;
  /// x87 stores the leading bit of the significand, above the fraction.
  bool storesLeadingBit = false;
};

static constexpr FloatFormat kFormats[] = {
    {"f32", 8, 23, 127, Encoding::Ieee},
    {"f64", 11, 52, 1023, Encoding::Ieee},
    {"f16", 5, 10, 15, Encoding::Ieee},
    {"bf16", 8, 7, 127, Encoding::Ieee},
    {"f80", 15, 63, 16383, Encoding::Ieee, true},
    {"f128", 15, 112, 16383, Encoding::Ieee},
    {"f8E5M2", 5, 2, 15, Encoding::Ieee},
    {"f8E4M3", 4, 3, 7, Encoding::Ieee},
    {"f8E3M4", 3, 4, 3, Encoding::Ieee},
    {"f8E4M3FN", 4, 3, 7, Encoding::AllOnesIsNan},
    {"f8E8M0FNU", 8, 0, 127, Encoding::AllOnesIsNan},
    {"f8E5M2FNUZ", 5, 2, 16, Encoding::NegativeZeroIsNan},
    {"f8E4M3FNUZ", 4, 3, 8, Encoding::NegativeZeroIsNan},
    {"f8E4M3B11FNUZ", 4, 3, 11, Encoding::NegativeZeroIsNan},
    {"f6E2M3FN", 2, 3, 1, Encoding::None},
    {"f6E3M2FN", 3, 2, 3, Encoding::None},
    {"f4E2M1FN", 2, 1, 1, Encoding::None},
};

static constexpr const FloatFormat *kF32 = &kFormats[0], *kF64 = &kFormats[1],
                                   *kF16 = &kFormats[2], *kBF16 = &kFormats[3];

static bool consumePrefix(std::string_view &text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

ElementReader::ElementReader(std::string_view type) {
  isComplex = consumePrefix(type, "complex<");
  if (isComplex)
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
  if (format.encoding == Encoding::Ieee && isTopExponent)
    return fraction == 0 ? sign * INFINITY : NAN;
  if (format.encoding == Encoding::AllOnesIsNan && isTopExponent &&
      fraction == unit - 1)
    return NAN;
  if (format.encoding == Encoding::NegativeZeroIsNan && isNegative &&
      exponent == 0 && fraction == 0)
    return NAN;
  if (exponent == 0 && !isScale)
    return sign * std::ldexp(fraction / unit, 1 - format.bias);
  return sign * std::ldexp(1 + (fraction / unit), exponent - format.bias);
}

template <typename T>
static T load(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

double ElementReader::operator()(const void *element) const {
  if (format == kF32)
    return load<float>(element);
  if (format == kF64)
    return load<double>(element);
  const auto *bytes = static_cast<const uint8_t *>(element);
  if (format)
    return readFloat(*format, bytes);
  if (integerBits == 0)
    return NAN;
  if (isSigned && readBits(bytes, integerBits - 1, 1) != 0)
    return -readBits(bytes, 0, integerBits, /*complement=*/true) - 1;
  return readBits(bytes, 0, integerBits);
}

const float *ElementReader::readFloats(const char *elements, int64_t count,
                                       float *buffer) const {
  if (isComplex || (format != kF32 && format != kF16 && format != kBF16))
    return nullptr;
  if (format == kF32)
    return reinterpret_cast<const float *>(elements);
  bool isHalf = format == kF16;
  for (int64_t index = 0; index < count; ++index) {
    uint32_t bits = load<uint16_t>(elements + 2 * index), wide = bits << 16;
    // In place in an f32, an f16 is only too small by the difference in bias.
    if (isHalf)
      wide = (wide & 0x80000000) | (bits & 0x7fff) << 13 |
             ((bits & 0x7c00) == 0x7c00 ? 0x7f800000 : 0);
    buffer[index] = load<float>(&wide) * (isHalf ? 0x1p112F : 1);
  }
  return buffer;
}

/// Returns the value of each byte, in a format that takes no more.
static const std::array<double, 256> &getTable(const FloatFormat &format) {
  static const auto tables = [] {
    std::array<std::array<double, 256>, std::size(kFormats)> all{};
    for (size_t index = 0; index < all.size(); ++index)
      for (unsigned byte = 0;
           byte < 256 &&
           kFormats[index].exponentBits + kFormats[index].fractionBits <= 8;
           ++byte) {
        auto bits = static_cast<uint8_t>(byte);
        all[index][byte] = readFloat(kFormats[index], &bits);
      }
    return all;
  }();
  return tables[&format - kFormats];
}

template <typename Signed>
static void readIntegers(const char *elements, int64_t count, bool isSigned,
                         double *numbers) {
  for (int64_t index = 0; index < count; ++index) {
    auto bits = load<Signed>(elements + index * sizeof(Signed));
    numbers[index] = isSigned
                         ? static_cast<double>(bits)
                         : static_cast<double>(
                               static_cast<std::make_unsigned_t<Signed>>(bits));
  }
}

void ElementReader::readMagnitudes(const char *elements, int64_t count,
                                   int64_t bytes, double *numbers) const {
  auto readEach = [&](auto read) {
    for (int64_t index = 0; index < count; ++index)
      numbers[index] = read(elements + index * bytes);
  };
  if (isComplex)
    return readEach([&](const char *element) {
      double real = (*this)(element), imaginary = (*this)(element + bytes / 2);
      return std::isnan(real) || std::isnan(imaginary)
                 ? NAN
                 : std::hypot(real, imaginary);
    });
  if (format == kF64)
    return readEach(load<double>);
  if (format && bytes == 1)
    return readEach([&table = getTable(*format)](const char *element) {
      return table[static_cast<uint8_t>(*element)];
    });
  switch (integerBits) {
  case 1:
    return readEach([](const char *element) { return *element & 1; });
  case 8:
    return readIntegers<int8_t>(elements, count, isSigned, numbers);
  case 16:
    return readIntegers<int16_t>(elements, count, isSigned, numbers);
  case 32:
    return readIntegers<int32_t>(elements, count, isSigned, numbers);
  case 64:
    return readIntegers<int64_t>(elements, count, isSigned, numbers);
  default:
    return readEach(*this);
  }
}

Specials ElementReader::findSpecials(const char *elements, int64_t count,
                                     int64_t bytes) const {
  if (isComplex) {
    count *= 2;
    bytes /= 2;
  }
  if (format == kF32 || format == kF64 || format == kF16 || format == kBF16) {
    uint64_t infinity = ((uint64_t(1) << format->exponentBits) - 1)
                        << format->fractionBits;
    uint64_t negative = infinity | uint64_t(1) << (8 * bytes - 1);
    GreatestBits greatest = findGreatestBits(elements, count, bytes);
    auto positive = static_cast<uint64_t>(greatest.asSigned);
    return {positive > infinity || greatest.asUnsigned > negative,
            positive == infinity, greatest.asUnsigned == negative};
  }
  Specials found;
  for (int64_t index = 0; format && index < count; ++index) {
    const char *element = elements + index * bytes;
    double number = bytes == 1
                        ? getTable(*format)[static_cast<uint8_t>(*element)]
                        : (*this)(element);
    found |= {std::isnan(number), number == INFINITY, number == -INFINITY};
  }
  return found;
}

int64_t ElementReader::countSpecials(const char *elements, int64_t count,
                                     int64_t bytes, bool countsNans) const {
  auto countIn = [&](const auto *numbers) {
    int32_t nans = 0, infinities = 0;
    for (int64_t index = 0; index < count; ++index) {
      nans += std::isnan(numbers[index]);
      infinities += std::abs(numbers[index]) == INFINITY;
    }
    return countsNans ? nans : infinities;
  };
  if (float narrow[kBlockSize];
      const float *floats = readFloats(elements, count, narrow))
    return countIn(floats);
  double wide[kBlockSize];
  readMagnitudes(elements, count, bytes, wide);
  return countIn(wide);
}
