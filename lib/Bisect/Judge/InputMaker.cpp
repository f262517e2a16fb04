//===- InputMaker.cpp - Makes inputs that find faults ---------------------===//

#include "Bisect/Judge/InputMaker.h"
#include "Reference/Launch/MadeInputs.h"
#include "Reference/Launch/Numbers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>
#include <cstring>
#include <random>
#include <unistd.h>

using namespace sonde;
using namespace sonde::bisect;
using record::Array;
using record::ElementType;

enum class bisect::Numbers : uint8_t {
  /// As `sonde run --random-inputs` makes them.
  Usual,
  Signed,
  Wide,
  Ties,
  Positive,
  Negative,
  Extremes,
  Zeros,
  NotFinite,
  /// For integers only.
  Ones,
};

namespace {
struct InputKind {
  const char *name;
  Numbers numbers;
  /// Of the dynamic dimensions.
  int64_t size;
};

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

static constexpr InputKind kInputKinds[kNumInputKinds] = {
    {"random numbers", Numbers::Usual, 5},
    {"small numbers of both signs", Numbers::Signed, 8},
    {"numbers of all sizes", Numbers::Wide, 3},
    {"positive numbers", Numbers::Positive, 17},
    {"ties and zeros", Numbers::Ties, 4},
    {"extremes", Numbers::Extremes, 7},
    {"negative numbers", Numbers::Negative, 1},
    {"infinities and NaN", Numbers::NotFinite, 6},
    {"zeros", Numbers::Zeros, 2},
    {"small numbers of both signs", Numbers::Signed, 33},
    {"numbers of all sizes", Numbers::Wide, 16},
    {"extremes", Numbers::Extremes, 9},
};

struct InputMaker::Recipe {
  explicit Recipe(unsigned number)
      : number(number), size(kInputKinds[number % kNumInputKinds].size) {}

  unsigned number;
  int64_t size;
  /// Whether each dynamic dimension of an array is one longer than the last.
  bool isRagged = number % 2 == 1;
  /// Whether each argument's dynamic sizes are one less than the last one's.
  bool isStaggered = number % kNumInputKinds == 10;
  /// The integers of these arguments are of another kind.
  std::vector<size_t> tamed;
  Numbers tame = Numbers::Usual;
};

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

static std::vector<int64_t> chooseShape(const Port &port, int64_t size,
                                        bool isRagged) {
  std::vector<int64_t> shape = *port.shape;
  for (int64_t &dimension : shape)
    if (dimension == launch::kDynamic)
      dimension = isRagged ? size++ : size;
  return shape;
}

/// Each threshold has an input at it, and one on each side.
static constexpr double kThresholdOffsets[] = {0, -1, 1};
/// They are numbered apart, so that the others do not depend on the program.
static constexpr unsigned kFirstAtThreshold = kNumInputKinds << 24;

/// Returns the number that fills this input, if it is one at a threshold.
static std::optional<double> getThreshold(const Interface &interface,
                                          unsigned number) {
  if (number < kFirstAtThreshold)
    return std::nullopt;
  number -= kFirstAtThreshold;
  size_t which = number / std::size(kThresholdOffsets);
  if (which >= interface.thresholds.size())
    return std::nullopt;
  return interface.thresholds[which] +
         kThresholdOffsets[number % std::size(kThresholdOffsets)];
}

static Array makeFilled(const launch::Port &port, double number) {
  const ElementType &type = *port.elementType->number;
  uint64_t bits =
      type.isFloat() ? launch::encode(type, number) : uint64_t(int64_t(number));
  Array array{port.elementType, *port.shape, {}};
  array.data.resize(*record::countBytes(*array.type, array.shape));
  for (size_t at = 0; at < array.data.size(); at += type.bytes)
    std::memcpy(&array.data[at], &bits, type.bytes);
  return array;
}

Input InputMaker::make(const Recipe &recipe) const {
  const InputKind &kind = kInputKinds[recipe.number % kNumInputKinds];
  Input input{varies() ? kind.name : "", given, recipe.number};
  std::optional<double> threshold = getThreshold(interface, recipe.number);
  if (threshold && varies())
    input.kind = "a number at or next to one that the program compares with";
  int64_t size = recipe.size;
  for (auto [index, array] : llvm::enumerate(input.arrays)) {
    if (array.type)
      continue;
    launch::Port port = interface.arguments[index];
    port.shape = chooseShape(interface.arguments[index], size, recipe.isRagged);
    if (recipe.isStaggered && !interface.arguments[index].hasStaticShape())
      size = std::max<int64_t>(size - 1, 1);
    bool isTamed = llvm::is_contained(recipe.tamed, index);
    if (threshold && !isTamed && port.elementType->name != "index" &&
        port.elementType->kind != ElementType::Boolean) {
      array = makeFilled(port, *threshold);
      continue;
    }
    Numbers numbers = isTamed ? recipe.tame : kind.numbers;
    if (numbers == Numbers::Usual) {
      if (auto usual = launch::makeRandom(port, index, std::nullopt,
                                          seed + recipe.number)) {
        array = std::move(*usual);
        continue;
      }
    }

    array = {port.elementType, *port.shape, {}};
    array.data.resize(*record::countBytes(*array.type, array.shape));
    const ElementType &type = *array.type->number;
    Dice dice(
        {uint32_t(seed), uint32_t(seed >> 32), recipe.number, uint32_t(index)});
    // In a long sum, a dense sprinkling would leave nothing but NaN.
    int64_t count = array.data.size() / type.bytes;
    for (int64_t at = 0; at < count; ++at) {
      bool isPlain = numbers == Numbers::NotFinite && interface.mayReorder &&
                     dice.between(0, count / 4) > 0;
      uint64_t bits =
          type.isFloat()
              ? launch::encode(
                    type, drawReal(type, isPlain ? Numbers::Signed : numbers,
                                   interface, dice))
              : drawInteger(type, numbers, dice);
      std::memcpy(&array.data[at * type.bytes], &bits, type.bytes);
    }
  }
  return input;
}

Input InputMaker::make(unsigned number) const { return make(Recipe(number)); }

std::vector<Input> InputMaker::makeAll(unsigned count) const {
  if (!varies())
    return {make(0)};
  std::vector<Input> inputs;
  inputs.reserve(count);
  for (unsigned number = 0; number < count; ++number)
    inputs.push_back(make(number));
  if (count >= kNumInputKinds)
    for (unsigned number = kFirstAtThreshold; getThreshold(interface, number);
         ++number)
      inputs.push_back(make(number));
  return inputs;
}

std::vector<Input> InputMaker::makeTamer(unsigned number) const {
  constexpr size_t kMaxChoices = 4;
  std::vector<size_t> integers;
  llvm::SetVector<int64_t> sizes;
  bool isDynamic = false;
  Recipe plain(number);
  sizes.insert(plain.size);
  for (auto [index, port] : llvm::enumerate(interface.arguments)) {
    bool isMade = !given[index].type;
    if (isMade && !port.elementType->number->isFloat())
      integers.push_back(index);
    isDynamic |= isMade && !port.hasStaticShape();
    for (int64_t size : isMade ? *port.shape : given[index].shape)
      if (size != launch::kDynamic)
        sizes.insert(size);
  }

  std::vector<Input> inputs;
  plain.isRagged = plain.isStaggered = false;
  if (isDynamic) {
    // A dynamic size often has to agree with another.
    for (int64_t size : sizes.getArrayRef().take_front(kMaxChoices)) {
      Recipe resized = plain;
      resized.size = size;
      inputs.push_back(make(resized));
    }
  }
  auto tame = [&](std::vector<size_t> tamed, Numbers numbers) {
    plain.tamed = std::move(tamed);
    plain.tame = numbers;
    inputs.push_back(make(plain));
  };
  if (integers.size() > 1)
    for (size_t index : llvm::ArrayRef(integers).take_back(kMaxChoices))
      for (Numbers numbers : {Numbers::Positive, Numbers::Usual})
        tame({index}, numbers);
  if (!integers.empty())
    for (Numbers numbers :
         {Numbers::Positive, Numbers::Usual, Numbers::Ones, Numbers::Zeros})
      tame(integers, numbers);
  return inputs;
}

bool InputMaker::varies() const {
  return llvm::any_of(given, [](const Array &array) { return !array.type; });
}

record::Status InputMaker::check() const {
  constexpr int64_t kLargestSize = 40;
  for (auto [port, array] : llvm::zip_equal(interface.arguments, given)) {
    if (array.type)
      continue;
    std::string start = "argument '" + port.name + "' is " + port.describe();
    if (!port.shape)
      return record::Error{start + ", so only a file can give its sizes"};
    std::optional<int64_t> bytes = record::countBytes(
        *port.elementType, chooseShape(port, kLargestSize, false));
    if (!bytes || *bytes / getpagesize() > sysconf(_SC_PHYS_PAGES))
      return record::Error{start +
                           ", which is more than this machine's memory"};
  }
  return record::Status::success();
}
