//===- Elements.cpp - Reads scalars of any MLIR type ----------------------===//

#include "Record/Scans/Elements.h"
#include "Record/Scans/Scans.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

using namespace sonde::scans;

using sonde::record::ElementType;
using sonde::record::FloatFormat;

ElementReader::ElementReader(const ElementType &type) : type(type) {
  if (!type.isFloat())
    return;
  if (type.bits == 16)
    shortcut = type.format.exponentBits == 5 ? F16 : BF16;
  else if (type.bits == 32)
    shortcut = F32;
  else if (type.bits == 64)
    shortcut = F64;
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
  if (format.encoding == FloatFormat::Ieee && isTopExponent)
    return fraction == 0 ? sign * INFINITY : NAN;
  if (format.encoding == FloatFormat::AllOnesIsNan && isTopExponent &&
      fraction == unit - 1)
    return NAN;
  if (format.encoding == FloatFormat::NegativeZeroIsNan && isNegative &&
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
  if (shortcut == F32)
    return load<float>(element);
  if (shortcut == F64)
    return load<double>(element);
  const auto *bytes = static_cast<const uint8_t *>(element);
  if (type.isFloat())
    return readFloat(type.format, bytes);
  if (type.kind == ElementType::Unknown)
    return NAN;
  if (type.kind == ElementType::Signed &&
      readBits(bytes, type.bits - 1, 1) != 0)
    return -readBits(bytes, 0, type.bits, /*complement=*/true) - 1;
  return readBits(bytes, 0, type.bits);
}

const float *ElementReader::readFloats(const char *elements, int64_t count,
                                       float *buffer) const {
  if (type.isComplex() ||
      (shortcut != F32 && shortcut != F16 && shortcut != BF16))
    return nullptr;
  if (shortcut == F32)
    return reinterpret_cast<const float *>(elements);
  bool isHalf = shortcut == F16;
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

/// Reads floats that take a byte each.
static void readSmallFloats(const FloatFormat &format, const char *elements,
                            int64_t count, double *numbers) {
  // Each of the 256 is decoded when it is first met.
  std::array<std::optional<double>, 256> decoded;
  for (int64_t index = 0; index < count; ++index) {
    auto byte = static_cast<uint8_t>(elements[index]);
    if (!decoded[byte])
      decoded[byte] = readFloat(format, &byte);
    numbers[index] = *decoded[byte];
  }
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
                                   double *numbers) const {
  int64_t bytes = type.bytes;
  auto readEach = [&](auto read) {
    for (int64_t index = 0; index < count; ++index)
      numbers[index] = read(elements + index * bytes);
  };
  if (type.isComplex())
    return readEach([&](const char *element) {
      double real = (*this)(element), imaginary = (*this)(element + bytes / 2);
      return std::isnan(real) || std::isnan(imaginary)
                 ? NAN
                 : std::hypot(real, imaginary);
    });
  if (shortcut == F64)
    return readEach(load<double>);
  if (type.isFloat() && bytes == 1)
    return readSmallFloats(type.format, elements, count, numbers);
  bool isSigned = type.kind == ElementType::Signed;
  switch (type.isFloat() ? 0 : type.bits) {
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

Specials ElementReader::findSpecials(const char *elements,
                                     int64_t count) const {
  if (!type.isFloat())
    return {};
  if (type.isComplex())
    return ElementReader(*type.number).findSpecials(elements, 2 * count);
  int64_t bytes = type.bytes;
  if (shortcut != None) {
    uint64_t infinity = ((uint64_t(1) << type.format.exponentBits) - 1)
                        << type.format.fractionBits;
    uint64_t negative = infinity | uint64_t(1) << (8 * bytes - 1);
    GreatestBits greatest = findGreatestBits(elements, count, bytes);
    auto positive = static_cast<uint64_t>(greatest.asSigned);
    return {positive > infinity || greatest.asUnsigned > negative,
            positive == infinity, greatest.asUnsigned == negative};
  }
  Specials found;
  double numbers[kBlockSize];
  for (int64_t start = 0; start < count; start += kBlockSize) {
    int64_t size = std::min<int64_t>(count - start, kBlockSize);
    readMagnitudes(elements + start * bytes, size, numbers);
    for (int64_t index = 0; index < size; ++index)
      found |= {std::isnan(numbers[index]), numbers[index] == INFINITY,
                numbers[index] == -INFINITY};
  }
  return found;
}

int64_t ElementReader::countSpecials(const char *elements, int64_t count,
                                     bool countsNans) const {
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
  readMagnitudes(elements, count, wide);
  return countIn(wide);
}
