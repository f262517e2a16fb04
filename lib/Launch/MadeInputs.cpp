//===- MadeInputs.cpp - Inputs that come from no file ---------------------===//

#include "Launch/MadeInputs.h"
#include "Launch/Numbers.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <random>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

using namespace sonde;
using namespace sonde::launch;

std::optional<double> launch::parseReal(const std::string &text) {
  char *end = nullptr;
  double number = std::strtod(text.c_str(), &end);
  return text.empty() || *end ? std::nullopt : std::optional(number);
}

std::optional<int64_t> launch::parseInteger(const std::string &text) {
  int64_t number = strcasecmp(text.c_str(), "true") == 0;
  if (number == 1 || strcasecmp(text.c_str(), "false") == 0)
    return number;
  auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number);
  return error != std::errc() || *end ? std::nullopt : std::optional(number);
}

/// `getBits` is told whether it is asked for an imaginary part.
template <typename Function>
static record::Array fill(const Port &argument, Function getBits) {
  record::Array array{argument.elementType, *argument.shape, {}};
  array.data.resize(*record::countBytes(*array.type, array.shape));
  size_t bytes = getNumberType(*array.type).bytes;
  for (size_t at = 0; at < array.data.size(); at += bytes) {
    // Every machine that Sonde runs on stores the low bytes first.
    uint64_t bits = getBits(at % array.type->bytes != 0);
    std::memcpy(&array.data[at], &bits, bytes);
  }
  return array;
}

static bool holds(const record::ElementType &type, int64_t number) {
  int64_t width = type.name == "i1" ? 1 : 8 * type.bytes;
  if (type.name[0] == 'u' || width == 1)
    return number >= 0 && number >> (width - 1) <= 1;
  return (number < 0 ? ~number : number) >> (width - 1) == 0;
}

std::optional<record::Array> launch::makeConstant(const Port &argument,
                                                  const std::string &text) {
  record::ElementType type = getNumberType(*argument.elementType);
  std::optional<uint64_t> bits;
  if (std::optional<double> real = parseReal(text);
      real && record::holdsFloats(type.name))
    bits = encode(type, *real);
  else if (std::optional<int64_t> integer = parseInteger(text);
           integer && !record::holdsFloats(type.name) && holds(type, *integer))
    bits = *integer;
  if (!bits)
    return std::nullopt;
  return fill(argument,
              [&](bool isImaginary) { return isImaginary ? 0 : *bits; });
}

record::Array launch::makeRandom(const Port &argument, size_t position,
                                 std::optional<double> scale, int64_t seed) {
  // The standard fixes this generator's output, but not that of a distribution.
  std::string digits = std::to_string(position);
  std::mt19937_64 generator(XXH3_64bits(digits.data(), digits.size()) + seed);
  auto draw = [&] { return static_cast<double>(generator() >> 11) * 0x1p-53; };
  record::ElementType type = getNumberType(*argument.elementType);
  return fill(argument, [&](bool) {
    if (!record::holdsFloats(type.name))
      return encode(type, draw() * (type.name == "i1" ? 2 : scale.value_or(2)));
    double radius = std::sqrt(-2 * std::log(1 - draw()));
    return encode(type,
                  scale.value_or(1) * radius * std::cos(2 * M_PI * draw()));
  });
}
