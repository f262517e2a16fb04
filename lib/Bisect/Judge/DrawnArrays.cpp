//===- DrawnArrays.cpp - Arrays of one kind of number ---------------------===//

#include "Bisect/Judge/DrawnArrays.h"
#include "Reference/Launch/Numbers.h"

#include <cmath>
#include <cstring>
#include <random>

using namespace sonde;
using namespace sonde::bisect;
using record::Array;
using record::ElementType;

namespace {
/// The standard fixes this generator's output, but not that of a distribution.
class Dice {
public:
  explicit Dice(std::seed_seq words) : generator(words) {}

  uint64_t getBits() { return generator(); }
  int64_t between(int64_t first, int64_t last) {
    return first + int64_t(generator() % (last - first + 1));
  }
  double getFraction() { return double(generator() >> 11) * 0x1p-53; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[generator() % choices.size()];
  }

private:
  std::mt19937_64 generator;
};
} // namespace

static uint64_t drawInteger(const ElementType &type, Numbers numbers,
                            Dice &dice) {
  if (type.kind == ElementType::Boolean)
    return numbers == Numbers::Ones || numbers == Numbers::Positive ||
           (numbers != Numbers::Zeros && dice.between(0, 1));
  // An index is a size or a position, and a huge one is only a long wait.
  bool isIndex = type.name == "index";
  uint64_t least = uint64_t(1) << (type.bits - 1);
  switch (numbers) {
  case Numbers::Usual:
    return dice.between(0, 1);
  case Numbers::Signed:
    return dice.between(-9, 9);
  case Numbers::Wide:
    return isIndex ? dice.between(0, 40) : dice.getBits();
  case Numbers::Ties:
    return dice.between(-2, 2);
  case Numbers::Positive:
    return dice.between(1, 7);
  case Numbers::Negative:
    return dice.between(-100, -1);
  case Numbers::Extremes:
    return isIndex ? dice.between(-1, 3)
                   : dice.pick<uint64_t>(
                         {least, least, least - 1, least + 1, ~0ULL, 0, 1, 2});
  case Numbers::Zeros:
    return 0;
  case Numbers::NotFinite:
    return isIndex ? dice.between(0, 3) : dice.between(-128, 127);
  case Numbers::Ones:
    break;
  }
  return 1;
}

static double drawReal(const ElementType &type, Numbers numbers,
                       const Interface &interface, Dice &dice) {
  double sign = dice.pick({-1.0, 1.0}), fraction = dice.getFraction();
  double zero = interface.ignoresSignOfZero ? 0 : sign * 0;
  // In a narrow type, a sum of large and small terms depends on its order.
  bool losesTerms = interface.mayReorder && interface.coarsestFloat &&
                    interface.coarsestFloat->bits < 32;
  int span = type.format.exponentBits < 8 || losesTerms ? 2 : 10;
  switch (numbers) {
  case Numbers::Wide:
    return sign * std::ldexp(1 + fraction, dice.between(-span, span));
  case Numbers::Ties:
    return dice.between(-5, 5) * 0.5;
  case Numbers::Positive:
    return 0.25 + 2 * fraction;
  case Numbers::Negative:
    return -0.25 - 2 * fraction;
  case Numbers::Extremes:
    // None is tiny, as approximations such as `log(1 + x)` for `log1p` lose all
    // its digits by design. Whether a sum overflows depends on its order.
    if (interface.mayReorder)
      return dice.pick({zero, sign, sign * std::ldexp(1, span)});
    return dice.pick(
        {zero, sign, sign * type.getLargest(), sign * std::ldexp(1, -span)});
  case Numbers::Zeros:
    return zero;
  case Numbers::NotFinite:
    return dice.pick<double>({NAN, sign * INFINITY, sign * fraction, sign});
  default:
    return sign * 4 * fraction;
  }
}

Array bisect::drawArray(const launch::Port &port, Numbers numbers,
                        const Interface &interface,
                        std::initializer_list<uint32_t> words) {
  Array array{port.elementType, *port.shape, {}};
  array.data.resize(*record::countBytes(*array.type, array.shape));
  const ElementType &type = *array.type->number;
  Dice dice(words);
  // In a long sum, a dense sprinkling would leave nothing but NaN.
  int64_t count = array.data.size() / type.bytes;
  for (int64_t at = 0; at < count; ++at) {
    bool isPlain = numbers == Numbers::NotFinite && interface.mayReorder &&
                   dice.between(0, count / 4) > 0;
    uint64_t bits =
        type.isFloat()
            ? launch::encode(type,
                             drawReal(type, isPlain ? Numbers::Signed : numbers,
                                      interface, dice))
            : drawInteger(type, numbers, dice);
    std::memcpy(&array.data[at * type.bytes], &bits, type.bytes);
  }
  return array;
}

Array bisect::fillArray(const launch::Port &port, double number) {
  const ElementType &type = *port.elementType->number;
  uint64_t bits =
      type.isFloat() ? launch::encode(type, number) : uint64_t(int64_t(number));
  Array array{port.elementType, *port.shape, {}};
  array.data.resize(*record::countBytes(*array.type, array.shape));
  for (size_t at = 0; at < array.data.size(); at += type.bytes)
    std::memcpy(&array.data[at], &bits, type.bytes);
  return array;
}
