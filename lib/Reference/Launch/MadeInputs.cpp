//===- MadeInputs.cpp - Inputs that come from no file ---------------------===//

#include "Reference/Launch/MadeInputs.h"
#include "Reference/Launch/Numbers.h"

#include <cerrno>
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
  size_t bytes = array.type->number->bytes;
  for (size_t at = 0; at < array.data.size(); at += bytes) {
    // Every machine that Sonde runs on stores the low bytes first.
    uint64_t bits = getBits(at % array.type->bytes != 0);
    std::memcpy(&array.data[at], &bits, bytes);
  }
  return array;
}

static bool holds(const record::ElementType &type, int64_t number) {
  int64_t width = type.bits;
  if (type.kind != record::ElementType::Signed)
    return number >= 0 && number >> (width - 1) <= 1;
  return (number < 0 ? ~number : number) >> (width - 1) == 0;
}

/// Rounding is fine, unless it gives zero, or what is not finite.
static std::optional<uint64_t> encodeReal(const record::ElementType &type,
                                          const std::string &text) {
  errno = 0;
  std::optional<double> real = parseReal(text);
  if (!real || (errno == ERANGE && (*real == 0 || std::isinf(*real))))
    return std::nullopt;
  bool isLost = *real != 0 && encode(type, std::abs(*real)) == encode(type, 0);
  bool lacksInfinity =
      std::isinf(*real) && encode(type, INFINITY) == encode(type, NAN);
  if (isLost || lacksInfinity || overflows(type, *real))
    return std::nullopt;
  return encode(type, *real);
}

static std::optional<uint64_t> encodeInteger(const record::ElementType &type,
                                             const std::string &text) {
  std::optional<int64_t> integer = parseInteger(text);
  if (!integer || !holds(type, *integer))
    return std::nullopt;
  return *integer;
}

std::optional<record::Array> launch::makeConstant(const Port &argument,
                                                  const std::string &text) {
  const record::ElementType &type = *argument.elementType->number;
  std::optional<uint64_t> bits =
      type.isFloat() ? encodeReal(type, text) : encodeInteger(type, text);
  if (!bits)
    return std::nullopt;
  return fill(argument,
              [&](bool isImaginary) { return isImaginary ? 0 : *bits; });
}

std::optional<record::Array> launch::makeRandom(const Port &argument,
                                                size_t position,
                                                std::optional<double> scale,
                                                int64_t seed) {
  // The standard fixes this generator's output, but not that of a distribution.
  std::string digits = std::to_string(position);
  std::mt19937_64 generator(XXH3_64bits(digits.data(), digits.size()) + seed);
  auto draw = [&] { return static_cast<double>(generator() >> 11) * 0x1p-53; };
  const record::ElementType &type = *argument.elementType->number;
  if (!type.isFloat()) {
    double limit =
        type.kind == record::ElementType::Boolean ? 2 : scale.value_or(2);
    if (!holds(type, static_cast<int64_t>(std::ceil(limit)) - 1))
      return std::nullopt;
    return fill(argument, [&](bool) { return encode(type, draw() * limit); });
  }

  bool fits = true;
  record::Array array = fill(argument, [&](bool) {
    double radius = std::sqrt(-2 * std::log(1 - draw()));
    double number = scale.value_or(1) * radius * std::cos(2 * M_PI * draw());
    // Small numbers fit every type, and testing costs as much as drawing.
    fits &= std::abs(number) < 8 || !overflows(type, number);
    return encode(type, number);
  });
  return fits ? std::optional(std::move(array)) : std::nullopt;
}
